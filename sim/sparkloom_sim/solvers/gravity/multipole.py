"""Gravity among many bodies, in time proportional to their number: a fast multipole method.

A walk goes down the tree with a list of the cells that have yet to pull on the one it is in. Those far enough
away join that cell's field, which its children inherit. At a leaf, near cells act on each body in turn, and
the nearest are summed directly.

"Far enough" weighs a cell's error against all the pull that is felt there, so a heavy star is opened sooner
than the dust beside it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sparkloom_sim.solvers.gravity.cells import CHILD, FIRST, LEAF, PAST, Cells, divide
from sparkloom_sim.solvers.gravity.pulls import (
    TERMS,
    add_to_bodies,
    add_to_field,
    move_centre,
    pull_of_field,
    pull_of_points,
)
from sparkloom_sim.solvers.lanes import (
    WIDTH,
    append_lanes,
    bits_below,
    gather,
    larger,
    load,
    spread,
    store,
    total,
)
from sparkloom_sim.solvers.native import Index, Real, in_parallel, inline, native
from sparkloom_sim.solvers.operator import Floats, Ints

_BRANCH = 2048  # the most bodies that one walk serves. Threads share out whole walks
_BATCH = 1024  # of points that are summed at once

_TOLERANCE = np.float32(1.3e-3)  # the error of one cell, as a share of all the pull
_SOURCE_ERROR = np.float32(0.08)  # the share of the error that remains when a cell acts on each body in turn
_LOPSIDED = np.float32(2)  # a cell errs as much on a tiny one as on one of its own size
_ZERO = np.float32(0)

# The rows of a walk's lists.
_QUEUE, _FAR, _NEAR, _KEPT, _OPENED = range(5)


def tree_sum(places: Floats, mass: Floats, blur: np.float32, threads: int = 1) -> Floats:
    """The (3, n) accelerations, with G = 1."""
    cells, pull = divide(places, mass), np.empty_like(places)
    links = cells.links
    is_large = links[:, PAST] - links[:, FIRST] > _BRANCH
    children = np.concatenate([links[is_large, CHILD], links[is_large, CHILD] + 1])
    branches = children[~is_large[children]] if is_large[0] else [0]
    in_parallel(threads, len(branches), 1, _walk, np.array(branches, np.int32), cells, blur, pull)
    return pull


@inline
def _all_pull(cells: Cells, cell: int, blur: Real) -> Real:
    """Roughly the sum of mass over squared distance, from the branches that the way down to a cell passes."""
    links, balls, found, above = cells.links, cells.balls, _ZERO, 0
    while above != cell:
        child = links[above, CHILD]
        is_second = links[cell, FIRST] >= links[child, PAST]
        above, other = child + is_second, child + 1 - is_second
        squared = balls[cell, 3] * balls[cell, 3] + balls[other, 3] * balls[other, 3]
        for axis in range(3):
            apart = balls[other, axis] - balls[cell, axis]
            squared += apart * apart
        found += cells.moments[other, 0] / (squared + blur) * np.sqrt(squared / (squared + blur))
    return found


@inline
def _is_far_enough(reach: Any, erring: Any, area: Any, weight: Any) -> Any:
    """Bits of lanes. A series converges beyond `reach`, and errs as (`erring` / distance) cubed."""
    width, share = erring * erring * area, weight * area
    return bits_below(reach * reach * area, 1) & bits_below(width * width * width * share * share, 1)


@inline
def _sort_out(cells: Cells, cell: int, lists: Ints, queued: int, blur: Real) -> tuple[int, int, int]:
    """Empties the queue into the far cells, the near and the kept, opening cells as needed. Counts them."""
    balls, box, row = cells.balls, cells.boxes[cell], lists.shape[1]
    x, y, z, own_radius = balls[cell, 0], balls[cell, 1], balls[cell, 2], balls[cell, 3]
    is_leaf = cells.links[cell, CHILD] == 0
    strictness = np.float32(1) / (_TOLERANCE * _all_pull(cells, cell, blur) + np.float32(1e-30))
    far, near, kept, done = _FAR * row, _NEAR * row, _KEPT * row, 0
    while done < queued:
        opened = _OPENED * row
        for lane in range(WIDTH):
            lists[_QUEUE, queued + lane] = 0
        for at in range(done, queued, WIDTH):
            u, v, w, radius = gather(balls, lists, at)
            weight = gather(cells.moments, lists, at)[0] * strictness
            dx, dy, dz = u - x, v - y, w - z
            area = 1 / (dx * dx + dy * dy + dz * dz + blur)
            both = radius + own_radius
            left = (1 << min(queued - at, WIDTH)) - 1
            bits = left & _is_far_enough(both, larger(both, radius * _LOPSIDED), area, weight)
            far, left = append_lanes(lists, far, bits, at), left & ~bits
            opens = bits_below(gather(cells.products, lists, at)[3], 1)
            if is_leaf:
                dx = larger(larger(box[0, 0] - u, u - box[1, 0]), 0)
                dy = larger(larger(box[0, 1] - v, v - box[1, 1]), 0)
                dz = larger(larger(box[0, 2] - w, w - box[1, 2]), 0)
                area = 1 / (dx * dx + dy * dy + dz * dz + blur)
                # Most bodies of a wide leaf are further off than its box.
                erring = larger(radius, radius * _LOPSIDED - (own_radius + own_radius))
                bits = left & _is_far_enough(radius, erring, area, weight * _SOURCE_ERROR)
                near, left = append_lanes(lists, near, bits, at), left & ~bits
            else:
                opens &= bits_below(own_radius, radius)
            opened = append_lanes(lists, opened, left & opens, at)
            kept = append_lanes(lists, kept, left & ~opens, at)
        done = queued
        for index in range(opened - _OPENED * row):
            child = cells.links[np.uintp(lists[_QUEUE, np.uintp(lists[_OPENED, index])]), CHILD]
            lists[_QUEUE, np.uintp(queued)], lists[_QUEUE, np.uintp(queued + 1)] = child, child + 1
            queued += 2
    counts = far - _FAR * row, near - _NEAR * row, kept - _KEPT * row
    for kind in range(3):  # so far they hold places in the queue
        for index in range(counts[kind]):
            lists[_FAR + kind, index] = lists[_QUEUE, np.uintp(lists[_FAR + kind, index])]
    for lane in range(WIDTH):
        lists[_FAR, counts[0] + lane] = lists[_NEAR, counts[1] + lane] = len(cells.links)
    return counts


@inline
def _add_directly(
    sums: Floats,
    cells: Cells,
    first: Index,
    past: Index,
    leaves: Ints,
    count: Index,
    blur: Real,
    batch: Floats,
) -> None:
    """Adds the bodies of some leaves to a run of bodies, in batches that stay in the cache."""
    links, bodies, filled = cells.links, cells.bodies, np.uintp(0)
    for index in range(count):
        leaf = np.uintp(leaves[index])
        for rank in range(np.uintp(links[leaf, FIRST]), np.uintp(links[leaf, PAST])):
            for column in range(4):
                batch[column, filled] = bodies[rank, column]
            filled += np.uintp(1)
        if filled >= _BATCH or index == count - 1:
            store(batch, 3 * batch.shape[1] + np.intp(filled), spread(0))
            for rank in range(first, past):
                x, y, z = bodies[rank, 0], bodies[rank, 1], bodies[rank, 2]
                found = pull_of_points(batch, np.intp(filled), x, y, z, blur)
                for axis in range(3):
                    sums[rank - first, axis, 0] += found[axis]
            filled = np.uintp(0)


@native
def _walk(first: int, past: int, branches: Ints, cells: Cells, blur: Real, pull: Floats) -> None:
    links, balls, bodies = cells.links, cells.balls, cells.bodies
    lists = np.empty((5, len(links) + WIDTH), np.int32)
    batch, sums = np.zeros((4, _BATCH + LEAF + WIDTH), np.float32), np.empty((LEAF, 3, WIDTH), np.float32)
    # Cells that wait their turn, each with its field, and the span of `inherited` that has yet to pull on it.
    waiting, fields = np.empty((_BRANCH, 3), np.intp), np.empty((_BRANCH, TERMS), np.float32)
    inherited = np.empty(4 * len(links), np.int32)
    for branch in range(first, past):
        waiting[0, 0], waiting[0, 1], waiting[0, 2], inherited[0], depth = branches[branch], 0, 1, 0, 1
        for term in range(TERMS):
            fields[0, term] = 0
        while depth:
            depth -= 1
            cell, start, end, field = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2], fields[depth]
            for index in range(end - start):
                lists[_QUEUE, index] = inherited[np.uintp(start + index)]
            far, near, kept = _sort_out(cells, cell, lists, end - start, blur)
            add_to_field(field, cells, cell, lists[_FAR], far, blur)
            x, y, z, child = balls[cell, 0], balls[cell, 1], balls[cell, 2], links[cell, CHILD]
            if child:
                if end + kept > len(inherited):
                    old, inherited = inherited, np.empty(2 * len(inherited), np.int32)
                    for index in range(end):
                        inherited[index] = old[index]
                for index in range(kept):
                    inherited[np.uintp(end + index)] = lists[_KEPT, index]
                for term in range(TERMS):
                    fields[depth + 1, term] = field[term]
                for each in range(child + 1, child - 1, -1):
                    move_centre(fields[depth], balls[each, 0] - x, balls[each, 1] - y, balls[each, 2] - z)
                    waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = each, end, end + kept
                    depth += 1
                continue
            low, high = np.intp(links[cell, FIRST]), np.intp(links[cell, PAST])
            for at in range(3 * (high - low)):
                store(sums, at * WIDTH, spread(0))
            add_to_bodies(sums, cells, low, high, lists[_NEAR], near, blur)
            _add_directly(sums, cells, low, high, lists[_KEPT], kept, blur, batch)
            for rank in range(low, high):
                found = pull_of_field(field, bodies[rank, 0] - x, bodies[rank, 1] - y, bodies[rank, 2] - z)
                for axis in range(3):
                    own = total(load(sums, (3 * (rank - low) + axis) * WIDTH))
                    pull[axis, cells.order[rank]] = found[axis] + own
