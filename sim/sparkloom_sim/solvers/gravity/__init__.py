"""Mutual gravity: a direct sum among few bodies, and a tree among many."""
