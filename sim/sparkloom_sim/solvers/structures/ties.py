"""Solves ties, eight at a time. Each bounds the length of a weighted sum of a few points."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.lanes import WIDTH, if_below, larger, load, root, smaller, spread
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.triples import dot, gather_points, scatter, triple

_COLOURS = 62


class Ties(NamedTuple):
    """In slots, as `batched` lays them out. An empty slot has a spare point, with no inverse mass."""

    points: Ints  # (corners, n)
    weights: Floats  # (corners, n)
    bounds: Floats  # (2, n)
    gives: Floats  # compliance, for a stiffness of 1


def batched(ties: Ints, point_count: int) -> Ints:
    """The tie in each slot, or -1. Those in one batch of lanes share no point."""
    colours = _colours(np.ascontiguousarray(ties, np.int32), point_count)
    counts = np.bincount(colours)
    padding = -counts % WIDTH
    order, slots = np.argsort(colours, kind="stable"), np.full(len(ties) + padding.sum(), -1, np.int32)
    slots[np.arange(len(ties)) + (padding.cumsum() - padding).repeat(counts)] = order
    return slots


@native
def _colours(ties: Ints, point_count: int) -> Ints:
    colours, used, alone = np.empty(len(ties), np.int32), np.zeros(point_count, np.int64), _COLOURS
    for tie in range(len(ties)):
        taken = colour = 0
        for corner in range(ties.shape[1]):
            taken |= used[ties[tie, corner]]
        while colour < _COLOURS and taken >> colour & 1:
            colour += 1
        for corner in range(ties.shape[1]):
            used[ties[tie, corner]] |= 1 << colour
        colours[tie] = colour if colour < _COLOURS else alone
        alone += colour == _COLOURS
    return colours


def whole_ties(structure: Structure, slots: Ints, left: Remains, spare: int) -> Ties:
    points = left.rows.take(structure.ties.take(slots, 0).T)
    needs = left.faces.take(structure.tie_faces.take(slots, 0).T) if len(structure.tie_faces) else points >= 0
    parts = structure.tie_weights, structure.tie_bounds, structure.tie_gives
    return Ties(
        np.ascontiguousarray(np.where(needs.all(axis=0) & (slots >= 0), points, spare), np.int32),
        *(np.ascontiguousarray(part.take(slots, 0).T) for part in parts),
    )


@native
def solve_ties(points: Floats, ties: Ties, compliance: float) -> None:
    """`points` has rows of a position and an inverse mass. Time is in substeps."""
    numbers, weights, bounds, gives = ties
    size = len(gives)
    for at in range(0, size, WIDTH):
        origin, total, lightness = gather_points(points, numbers, at)[0], triple(0, 0, 0), spread(0)
        for corner in range(at, numbers.size, size):
            place, light = gather_points(points, numbers, corner)
            weight = load(weights, corner)
            total, lightness = total + (place - origin) * weight, lightness + light * weight * weight
        length = root(dot(total, total))
        excess = length - smaller(larger(length, load(bounds, at)), load(bounds, at + size))
        pull = excess / ((lightness + load(gives, at) * compliance) * length)
        total = total * if_below(1e-20, lightness * length, pull, 0)
        for corner in range(at, numbers.size, size):
            place, light = gather_points(points, numbers, corner)
            scatter(points, numbers, corner, place - total * (light * load(weights, corner)), light)
