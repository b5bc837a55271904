"""Marbles and sand: particles that collide with each other as balls."""

NEAR = 0.1  # of a radius: a smaller gap may bear a load
SLOTS = 6  # the contacts that a particle remembers. Either of two can remember theirs

# A particle's hardest impact in the step.
HIT = ("hit speed", "hit time", *(f"hit {what} {axis}" for what in ("place", "normal") for axis in "xyz"))
LOADS = (
    *(f"partner {slot}" for slot in range(SLOTS)),
    *(f"force {slot} {part}" for slot in range(SLOTS) for part in (*"xyz", "usual")),
)
MEMORIES = (*HIT, *LOADS)

WALLS = tuple(
    tuple(f"wall {number} {part}" for part in ("gap", "normal", "velocity", "friction"))
    for number in range(3)
)
