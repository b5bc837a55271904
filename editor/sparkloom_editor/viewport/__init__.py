"""The picture of the effect, and picking and handling things in it."""
