"""What acts between particles: a folder for each solver, and beside them what they share.

Nodes may import `operator`, `compiling` and each folder's `__init__`. The rest loads Numba, so import it only
once it is needed.
"""
