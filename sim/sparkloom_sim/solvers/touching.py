"""The names that the contact solver shares with its nodes, which must not load Numba."""

NEAR = 0.1  # of a radius: a smaller gap may bear a load
SLOTS = 6  # the contacts that a particle remembers. Either of two can remember theirs

# A particle's hardest impact in the step.
HIT = ("hit speed", "hit time", *(f"hit {what} {axis}" for what in ("place", "normal") for axis in "xyz"))
# Each contact's partner and force.
LOADS = tuple(f"contact {slot} {part}" for slot in range(SLOTS) for part in ("partner", "x", "y", "z"))
MEMORIES = (*HIT, *LOADS)

WALL = ("wall gap", "wall normal", "wall velocity", "wall friction")  # each followed by the wall's number
