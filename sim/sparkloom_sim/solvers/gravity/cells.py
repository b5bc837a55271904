"""A binary tree of bodies. Each cell is cut across the middle of the longest side of its bodies' own box.

So one cut sets a far-flung body apart, and empty space costs nothing.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, larger, load, smaller, spread, store
from sparkloom_sim.solvers.native import Index, Real, inline, native
from sparkloom_sim.solvers.operator import Floats, Ints

LEAF = 32  # the most bodies in a cell that is not cut
FIRST, PAST, CHILD = range(3)  # the columns of `links`. The second child follows the first. A leaf has 0

_ZERO, _HALF, _TINY, _HUGE = map(np.float32, (0, 0.5, 1e-30, 1e30))


class Cells(NamedTuple):
    """Cell 0 is the root. The last has no mass, and pads lists. Rows of four suit `lanes.gather`."""

    order: Ints  # (n,): the body that has each rank
    bodies: Floats  # (n + 1, 4), by rank: place and mass
    links: Ints  # (m, 3)
    boxes: Floats  # (m, 2, 4): the lowest and highest corner
    balls: Floats  # (m, 4): the centre of mass, and a radius about it that holds every body
    moments: Floats  # (m, 4): mass, then the variances of place along x, y and z
    products: Floats  # (m, 4): the covariances xy, xz and yz, then 1 for a leaf


def divide(places: Floats, mass: Floats) -> Cells:
    count = len(mass)
    order, bodies = np.arange(count, dtype=np.int32), np.zeros((count + 1, 4), np.float32)
    bodies[:count, :3], bodies[:count, 3] = places.T, mass
    links, boxes = np.empty((2 * count, 3), np.int32), np.empty((2 * count, 2, 4), np.float32)
    used = _cut(order, bodies, links, boxes, np.empty(count, np.int32), np.empty(WIDTH * 2, np.float32))
    cells = Cells(order, bodies, links[:used], boxes[:used], *np.zeros((3, used + 1, 4), np.float32))
    _weigh(cells)
    return cells


@inline
def _bound(bodies: Floats, first: Index, past: Index, box: Floats, cell: int, both: Floats) -> None:
    """Eight lanes hold two bodies."""
    if past - first == 1:
        low = high = load(bodies, 4 * first)
    else:
        low, high = spread(_HUGE), spread(-_HUGE)
        for rank in range(first, past, 2):
            pair = load(bodies, 4 * min(rank, past - 2))
            low, high = smaller(pair, low), larger(pair, high)
    store(both, 0, low)
    store(both, WIDTH, high)
    second = 4 * (past - first > 1)
    for axis in range(3):
        box[cell, 0, axis] = min(both[axis], both[second + axis])
        box[cell, 1, axis] = max(both[WIDTH + axis], both[WIDTH + second + axis])


@inline
def _part(
    order: Ints, bodies: Floats, first: Index, past: Index, axis: int, middle: Real, strays: Ints
) -> Index:
    """Moves the bodies below `middle` to the front, with no branch to mispredict. Returns where they end."""
    low, high = first, past
    for rank in range(first, past):
        is_low = bodies[np.uintp(rank), np.uintp(axis)] < middle
        strays[np.uintp(low if is_low else high - 1)] = rank
        low, high = low + is_low, high - 1 + is_low
    # The last of the low bodies lie just before `low` in the list, and the first of the high ones at its end.
    one, other = low - 1, past - 1
    while one >= first and strays[one] >= low:
        here, there = np.uintp(strays[np.uintp(one)]), np.uintp(strays[np.uintp(other)])
        order[here], order[there] = order[there], order[here]
        for column in range(4):
            bodies[here, column], bodies[there, column] = bodies[there, column], bodies[here, column]
        one, other = one - 1, other - 1
    return low


@native
def _cut(order: Ints, bodies: Floats, links: Ints, boxes: Floats, strays: Ints, both: Floats) -> int:
    """Depth first, so that a branch is finished while it is in the cache. Returns the number of cells."""
    waiting = np.empty(len(order), np.int32)
    links[0, FIRST], links[0, PAST], waiting[0] = 0, len(order), 0
    used = depth = 1
    while depth:
        depth -= 1
        cell = waiting[depth]
        first, past = np.intp(links[cell, FIRST]), np.intp(links[cell, PAST])
        _bound(bodies, first, past, boxes, cell, both)
        links[cell, CHILD] = 0
        if past - first <= LEAF:
            continue
        axis, longest = 0, _ZERO
        for each in range(3):
            if boxes[cell, 1, each] - boxes[cell, 0, each] > longest:
                axis, longest = each, boxes[cell, 1, each] - boxes[cell, 0, each]
        cut = _part(order, bodies, first, past, axis, boxes[cell, 0, axis] + longest * _HALF, strays)
        if not first < cut < past:  # they coincide
            cut = (first + past) // 2
        links[cell, CHILD] = used
        links[used, FIRST], links[used, PAST] = first, cut
        links[used + 1, FIRST], links[used + 1, PAST] = cut, past
        waiting[depth], waiting[depth + 1] = used + 1, used
        used, depth = used + 2, depth + 2
    return used


@native
def _weigh(cells: Cells) -> None:
    """A leaf sums its bodies, and any other cell its children, which come after it."""
    _, bodies, links, boxes, balls, moments, products = cells
    for cell in range(len(links) - 1, -1, -1):
        child = links[cell, CHILD]
        first, past = (child, child + 2) if child else (links[cell, FIRST], links[cell, PAST])
        parts, weights, column = (balls, moments, 0) if child else (bodies, bodies, 3)
        corner_x, corner_y, corner_z = boxes[cell, 0, 0], boxes[cell, 0, 1], boxes[cell, 0, 2]
        mass, x, y, z = _TINY, _ZERO, _ZERO, _ZERO
        for part in range(first, past):
            weight = weights[part, column]
            mass, x = mass + weight, x + weight * (parts[part, 0] - corner_x)
            y, z = y + weight * (parts[part, 1] - corner_y), z + weight * (parts[part, 2] - corner_z)
        x, y, z = corner_x + x / mass, corner_y + y / mass, corner_z + z / mass
        radius = xx = yy = zz = xy = xz = yz = _ZERO
        for part in range(first, past):
            share = weights[part, column] / mass
            dx, dy, dz = parts[part, 0] - x, parts[part, 1] - y, parts[part, 2] - z
            reach = np.sqrt(dx * dx + dy * dy + dz * dz)
            xx, yy, zz = xx + share * dx * dx, yy + share * dy * dy, zz + share * dz * dz
            xy, xz, yz = xy + share * dx * dy, xz + share * dx * dz, yz + share * dy * dz
            if child:
                reach += balls[part, 3]
                xx, yy = xx + share * moments[part, 1], yy + share * moments[part, 2]
                zz, xy = zz + share * moments[part, 3], xy + share * products[part, 0]
                xz, yz = xz + share * products[part, 1], yz + share * products[part, 2]
            radius = max(radius, reach)
        dx, dy = max(x - corner_x, boxes[cell, 1, 0] - x), max(y - corner_y, boxes[cell, 1, 1] - y)
        dz = max(z - corner_z, boxes[cell, 1, 2] - z)
        balls[cell, 0], balls[cell, 1], balls[cell, 2] = x, y, z
        balls[cell, 3] = min(radius, np.sqrt(dx * dx + dy * dy + dz * dz))
        moments[cell, 0], moments[cell, 1], moments[cell, 2], moments[cell, 3] = mass, xx, yy, zz
        products[cell, 0], products[cell, 1], products[cell, 2], products[cell, 3] = xy, xz, yz, child == 0
