"""Rope, hair, cloth, soft bodies and springs, which one position-based solver holds together."""

from typing import NamedTuple

SOLVER_RATE = 240  # the usual number of substeps in a second


class Tethering(NamedTuple):
    """Whether a structure's pins may take its weight directly, and how to measure its reach from them."""

    allowed: bool = False  # only right for what neither stretches nor tears
    convex: bool = False  # whether every straight line between two sites lies in the material
