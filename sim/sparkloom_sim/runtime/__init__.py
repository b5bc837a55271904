"""Runs a compiled effect: particle pools, checkpoints, and the frames that come out."""
