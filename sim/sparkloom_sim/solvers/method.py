"""What a source tells the constraint solver. It does not load Numba."""

from typing import NamedTuple

SOLVER_RATE = 240  # the usual number of substeps in a second


class Method(NamedTuple):
    tethered: bool = False  # only right for what neither stretches nor tears
    convex: bool = False  # whether every straight line between two sites lies in the material
