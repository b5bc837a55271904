"""Seeing why: the picked particle, the table of all particles, and what each emitter costs."""
