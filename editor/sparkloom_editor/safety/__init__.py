"""Keeping work safe from crashes, errors and other programs."""
