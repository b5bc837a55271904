"""What a source tells the constraint solver. It does not load Numba."""

from typing import NamedTuple

SOLVER_RATE = 240  # substeps in a second, unless a node asks for more


class Method(NamedTuple):
    tethered: bool = False  # only right for what neither stretches nor tears
    convex: bool = False  # whether every straight line between two sites lies in the material
    tie_passes: int = 1
