"""Solves ties one after another. Each bounds the length of a weighted sum of four points."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints


class Ties(NamedTuple):
    points: Ints  # (n, 4)
    weights: Floats  # (n, 4)
    bounds: Floats  # (n, 2)
    gives: Floats  # compliance, for a stiffness of 1


def whole_ties(structure: Structure, left: Remains) -> Ties:
    points = left.rows[structure.ties]
    whole = (left.faces[structure.tie_faces] if len(structure.tie_faces) else points >= 0).all(axis=1)
    return Ties(
        points[whole], structure.tie_weights[whole], structure.tie_bounds[whole], structure.tie_gives[whole]
    )


@native
def solve_ties(points: Floats, ties: Ties, compliance: float, passes: int) -> None:
    """`points` has rows of a position and an inverse mass. Time is in substeps.

    Ties that give act on the first pass only, so further passes stiffen none of them.
    """
    numbers, weights, bounds, gives = ties
    zero, tiny = np.float32(0), np.float32(1e-20)
    for turn in range(passes):
        for tie in range(len(gives)):
            if turn and gives[tie] > 0:
                continue
            x = y = z = lightness = zero
            for corner in range(4):
                point, weight = np.uint32(numbers[tie, corner]), weights[tie, corner]
                x, y, z = (
                    x + points[point, 0] * weight,
                    y + points[point, 1] * weight,
                    z + points[point, 2] * weight,
                )
                lightness += points[point, 3] * weight * weight
            length = np.sqrt(x * x + y * y + z * z)
            excess = length - min(max(length, bounds[tie, 0]), bounds[tie, 1])
            if lightness == 0 or length < tiny:
                continue
            pull = excess / ((lightness + gives[tie] * np.float32(compliance)) * length)
            for corner in range(4):
                point = np.uint32(numbers[tie, corner])
                share = pull * weights[tie, corner] * points[point, 3]
                points[point, 0] -= x * share
                points[point, 1] -= y * share
                points[point, 2] -= z * share
