"""Rigid bodies: their particles move as one, and their contacts and joints are solved together."""
