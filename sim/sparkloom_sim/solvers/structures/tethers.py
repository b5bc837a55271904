"""Keeps each point within reach of its nearest pin, which so takes the weight of a whole sheet at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.lanes import WIDTH, if_below, larger, load, root
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.triples import dot, gather_points, scatter

_OUT_OF_REACH = 1e18
_OVERSTRETCHED = 1.005


class Tethers(NamedTuple):
    anchors: Ints  # for each point
    reaches: Floats
    # Pairs of pins whose points meet, and the length of material between them.
    rivals: Ints
    spans: Floats


def tethered(
    structure: Structure, left: Remains, held: NDArray[np.bool_], size: int, *, convex: bool
) -> Tethers:
    """For `size` points. A reach is measured along links, unless a straight line stays in the material."""
    ends, lengths = left.rows.take(structure.links.compress(left.links, 0)), structure.lengths[left.links]
    anchors, reaches = np.arange(size, dtype=np.int32), np.full(size, _OUT_OF_REACH, np.float32)
    reaches[: len(held)][held] = 0
    _spread(ends, lengths, anchors, reaches)
    if convex and left.links.all():
        reaches[: len(held)] = np.linalg.norm(structure.sites - structure.sites[anchors[: len(held)]], axis=1)
    meet = np.flatnonzero(np.not_equal(*anchors.take(ends).T))
    rivals, spans = anchors[ends[meet]], reaches[ends[meet]].sum(axis=1) + lengths[meet]
    shortest_first = np.argsort(spans, kind="stable")
    kept = shortest_first[np.unique(rivals[shortest_first].view(np.int64), return_index=True)[1]]
    return Tethers(anchors, reaches, rivals[kept], spans[kept])


@native
def _spread(ends: Ints, lengths: Floats, anchors: Ints, reaches: Floats) -> None:
    """Shortest paths, from a ring of the points whose reach has just shrunk."""
    count = len(anchors)
    newest, older = np.full(count, -1, np.int32), np.empty(ends.size, np.int32)  # lists each point's links
    for arrow in range(ends.size):
        point = ends[arrow >> 1, arrow & 1]
        older[arrow], newest[point] = newest[point], arrow
    ring, waits = np.empty(count, np.int32), np.zeros(count, np.bool_)
    first = past = 0
    for point in range(count):
        if reaches[point] == 0:
            ring[past], waits[point] = point, True
            past += 1
    while first < past:
        point = ring[first % count]
        first, waits[point] = first + 1, False
        arrow = newest[point]
        while arrow >= 0:
            other, reach = ends[arrow >> 1, 1 - (arrow & 1)], reaches[point] + lengths[arrow >> 1]
            arrow = older[arrow]
            if reach < reaches[other] * 0.99999:
                reaches[other], anchors[other] = reach, anchors[point]
                if not waits[other]:
                    ring[past % count], waits[other] = other, True
                    past += 1


@native
def solve_tethers(points: Floats, numbers: Ints, tethers: Tethers) -> bool:
    """Does nothing, and returns False, if the pins are further apart than the material reaches."""
    anchors, reaches, rivals, spans = tethers
    for pair in range(len(spans)):
        squared = 0.0
        for axis in range(3):
            squared += (points[rivals[pair, 0], axis] - points[rivals[pair, 1], axis]) ** 2
        if squared > (spans[pair] * _OVERSTRETCHED) ** 2:
            return False
    for at in range(0, len(anchors), WIDTH):
        place, light = gather_points(points, numbers, at)
        anchor, anchor_light = gather_points(points, anchors, at)
        gap = place - anchor
        excess = larger(1 - load(reaches, at) / root(dot(gap, gap) + 1e-30), 0)
        excess = if_below(0, anchor_light, 0, if_below(0, light, excess, 0))  # a pin may let go within a step
        scatter(points, numbers, at, place - gap * excess, light)
    return True
