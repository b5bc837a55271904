"""Traced geometry: where shapes are, points on them, and what a moving point meets."""
