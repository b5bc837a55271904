"""Agents that walk on a plane, and avoid each other ahead of time."""
