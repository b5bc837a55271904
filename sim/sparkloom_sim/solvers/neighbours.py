"""Finds the points that are near each point.

Space is cut into square tubes along x, as wide as the search radius, and each tube into thin slices. Points
are sorted by slice, so a point's candidates are nine runs of memory. Slices are numbered modulo the size of a
table that fits most of the points: the rest share slices with them, and cost a distance test, not memory.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, append_lanes, bits_below, load
from sparkloom_sim.solvers.native import in_parallel, inline, native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.sampling import bound, evenly

_SLICES = 4  # in the length of one radius
_SLICES_FOR_EACH = 16  # the most that the table has for each point
_MARGIN = 1.001  # of a tube over the radius, for rounding
_SLACK = 1.0005  # the part of that by which a search overreaches
_USUAL_CHUNKS = 3  # of eight candidates, in a run
_LEAST_CHUNKS = 32  # that are looked at in a run, however low the cap


class Neighbours(NamedTuple):
    """Points go by rank, their place in `order`. Work in that order: near points are then near in memory.

    The neighbours of rank `i` are the ranks `lists[i, :counts[i]]`, which leave out `i` itself. Copies of `i`
    follow them, up to a whole number of lanes.
    """

    order: Ints  # (n,): the point that has each rank
    places: Floats  # (3, n + some spare), by rank
    counts: Ints  # (n,)
    lists: Ints  # (n, cap + some spare)

    def pairs(self) -> Ints:
        """(2, m): each pair once, as points rather than ranks."""
        one = np.repeat(np.arange(len(self.order), dtype=np.int32), self.counts)
        other = self.lists[np.arange(self.lists.shape[1]) < self.counts[:, None]]
        return self.order.take(np.stack([one, other])[:, one < other])


def find_neighbours(
    places: Floats, radius: float, cap: int, threads: int = 1, reuse: Neighbours | None = None
) -> Neighbours:
    """Lists the points nearer than `radius` to each of the (3, n) `places`.

    Where more than `cap` crowd together, a list is a sample of them, so a pile costs no more than its size.
    Only there may one point list another that does not list it.
    `reuse` is an earlier result, whose memory this one may take over.
    """
    grid, starts, order, ranked = _sorted(places, radius)
    shape = len(order), cap + WIDTH
    lists = reuse.lists if reuse and reuse.lists.shape == shape else np.empty(shape, np.int32)
    counts, squared = np.empty_like(order), np.float32(min(float(radius), 1e18) ** 2)
    in_parallel(threads, len(order), 1024, _list_neighbours, grid, starts, ranked, squared, counts, lists)
    return Neighbours(order, ranked, counts, lists)


def find_overlaps(centres: Floats, radii: Floats, cap: int) -> Ints:
    """(m, 2): each pair of balls that overlap, once. Their sizes may differ widely.

    A ball of the usual size looks at no more than `cap` others, and a larger one at more.
    """
    if not len(radii):
        return np.empty((0, 2), np.int32)
    usual = max(bound(radii[evenly(len(radii), 256)], 0.7), 1e-18)
    grid, starts, order, ranked = _sorted(centres, 2 * usual)
    pairs, near = np.empty((len(order) * cap, 2), np.int32), np.empty(len(order) + WIDTH, np.int32)
    chunks = np.empty((len(order) + _LEAST_CHUNKS, 2), np.int32)
    return pairs[: _list_overlaps(grid, starts, ranked, order, radii[order], cap, chunks, near, pairs)]


class _Grid(NamedTuple):
    x: float  # its lowest corner
    y: float
    z: float
    scale: float  # tubes in a metre
    tube: int  # slices in a tube
    layer: int  # in all the tubes that have the same z
    size: int  # in the table


def _sorted(places: Floats, radius: float) -> tuple[_Grid, Ints, Ints, Floats]:
    """The grid, the first rank in each of its slices, the order, and the places by rank."""
    places, count = np.ascontiguousarray(places, np.float32), places.shape[1]
    order, ranked = np.empty(count, np.int32), np.zeros((3, count + WIDTH), np.float32)
    grid = _fit_grid(places if count else ranked, 1 / (max(float(radius), 1e-18) * _MARGIN))
    starts = np.zeros(grid.size + 2, np.int32)
    _sort(places, grid, np.empty_like(order), starts, order, ranked)
    return grid, starts, order, ranked


def _fit_grid(places: Floats, scale: float) -> _Grid:
    count = places.shape[1]
    sample = np.sort(places[:, evenly(count, 256)])
    strays = sample.shape[1] // 32
    corner, sizes = [], []
    for ends in sample[:, [strays, -1 - strays]].tolist():
        low, high = (end if math.isfinite(end) else 0.0 for end in ends)
        spare = abs(high - low) / 16 + 1.5 / scale
        corner.append(low - spare)
        sizes.append(int(min((abs(high - low) + 2 * spare) * scale, 2**30)) + 1)
    while sizes[0] * sizes[1] * sizes[2] * _SLICES > _SLICES_FOR_EACH * count + 1024:
        longest = sizes.index(max(sizes))
        sizes[longest] = max(sizes[longest] * 2 // 3, 4)
    tube = max(sizes[0], 4) * _SLICES
    layer = tube * max(sizes[1], 4)
    x, y, z = corner
    return _Grid(x, y, z, scale, tube, layer, layer * max(sizes[2], 4))


@inline
def _split(coordinate: float) -> tuple[int, float]:
    held = coordinate if abs(coordinate) < 1e15 else 0.0
    whole = np.floor(held)
    return int(whole), held - whole


@inline
def _wrapped(number: int, size: int) -> int:
    return number if 0 <= number < size else number % size


@inline
def _locate(grid: _Grid, x: float, y: float, z: float) -> tuple[int, float, float, float]:
    """A point's slice, and how far through it the point is on each axis."""
    along, part_x = _split((x - grid.x) * grid.scale * _SLICES)
    up, part_y = _split((y - grid.y) * grid.scale)
    back, part_z = _split((z - grid.z) * grid.scale)
    return _wrapped(along + up * grid.tube + back * grid.layer, grid.size), part_x, part_y, part_z


@native
def _sort(places: Floats, grid: _Grid, slices: Ints, starts: Ints, order: Ints, ranked: Floats) -> None:
    for point in range(len(slices)):
        slices[point] = _locate(grid, places[0, point], places[1, point], places[2, point])[0]
        starts[slices[point] + 2] += 1
    running = 0
    for index in range(len(starts)):
        running += starts[index]
        starts[index] = running
    for point in range(len(slices)):
        rank = starts[slices[point] + 1]
        starts[slices[point] + 1] = rank + 1
        order[rank] = point
        for axis in range(3):
            ranked[axis, rank] = places[axis, point]


@inline
def _add_run(chunks: Ints, count: Any, first: Any, past: Any, most: int) -> Any:
    """Cuts a run of ranks into chunks, each a first rank and a length. Of too many, it takes a sample."""
    needed, at = (past - first + WIDTH - 1) >> 3, np.uintp(count)
    for chunk in range(_USUAL_CHUNKS):  # whether needed or not: a branch here could not be predicted
        chunks[at + np.uintp(chunk), 0] = first + chunk * WIDTH
        chunks[at + np.uintp(chunk), 1] = past - first - chunk * WIDTH
    if needed <= _USUAL_CHUNKS:
        return count + needed
    stride = WIDTH if needed <= most else WIDTH * (needed // most + 1)
    while first < past:
        chunks[count, 0], chunks[count, 1] = first, past - first
        first, count = first + stride, count + 1
    return count


@inline
def _candidates(
    grid: _Grid, starts: Ints, places: Floats, one: int, radius: float, tubes: int, chunks: Ints, most: int
) -> Any:
    """Lists the chunks of the square of `tubes` round a rank that a radius, in tubes, may reach."""
    home, part_x, part_y, part_z = _locate(grid, places[0, one], places[1, one], places[2, one])
    count = np.intp(0)  # a literal would have what it is passed to compiled twice
    for back in range(-(tubes >> 1), (tubes >> 1) + 1):
        gap_z = back - part_z if back > 0 else part_z - back - 1 if back < 0 else 0.0
        for up in range(-(tubes >> 1), (tubes >> 1) + 1):
            gap_y = up - part_y if up > 0 else part_y - up - 1 if up < 0 else 0.0
            left = radius * radius - gap_y * gap_y - gap_z * gap_z
            reach = np.sqrt(np.float32(abs(left) * _SLICES**2))
            behind = int(reach + (1 - part_x))
            low = _wrapped(home + up * grid.tube + back * grid.layer - behind, grid.size)
            high = low + (behind + int(reach + part_x) + 1) * (left > 0)
            if high > grid.size:
                count = _add_run(chunks, count, np.intp(0), np.intp(starts[high - grid.size]), most)
                high = grid.size
            first, past = np.intp(starts[np.uintp(low)]), np.intp(starts[np.uintp(high)])
            count = _add_run(chunks, count, first, past, most)
    return count


@inline
def _sift(
    places: Floats, one: int, squared: float, chunks: Ints, count: int, near: Ints, start: int, cap: int
) -> int:
    """Writes the candidates that are near, from `start` on, and returns how many."""
    stride, x, y, z = places.shape[1], places[0, one], places[1, one], places[2, one]
    chunk, step = 0, 1
    while True:
        end = start
        for _ in range(count):
            other, length = chunks[np.uintp(chunk), 0], chunks[np.uintp(chunk), 1]
            dx, dy = load(places, other) - x, load(places, stride + other) - y
            dz = load(places, 2 * stride + other) - z
            bits = bits_below(dx * dx + dy * dy + dz * dz, squared) & ((1 << min(length, WIDTH)) - 1)
            end = append_lanes(near, end, bits & ~(1 << min((one - other) & 0xFFFFFFFF, WIDTH)), other)
            if end > start + cap:
                break
            chunk += step
            chunk -= count * (chunk >= count)
        if end <= start + cap or step > 1 or count < 3:
            return min(end - start, cap)
        # Too many: start again in a scattered order, so that those that fit lie on all sides.
        chunk, step = one % count, max(count * 5 // 8, 2)
        while math.gcd(step, count) > 1:
            step += 1


@native
def _list_neighbours(
    first: int,
    past: int,
    grid: _Grid,
    starts: Ints,
    places: Floats,
    squared: float,
    counts: Ints,
    lists: Ints,
) -> None:
    cap = lists.shape[1] - WIDTH
    most = max(cap, _LEAST_CHUNKS)
    chunks = np.empty((11 * most, 2), np.int32)
    for one in range(first, past):
        count = _candidates(grid, starts, places, one, 1.0, 3, chunks, most)
        counts[one] = _sift(places, one, squared, chunks, count, lists, one * lists.shape[1], cap)
        append_lanes(lists, one * lists.shape[1] + counts[one], 0, one)


@native
def _list_overlaps(
    grid: _Grid,
    starts: Ints,
    places: Floats,
    order: Ints,
    radii: Floats,
    cap: int,
    chunks: Ints,
    near: Ints,
    pairs: Ints,
) -> int:
    """The larger of two balls finds the smaller."""
    count = 0
    for one in range(len(order)):
        radius = radii[one]
        diameter, reach = radius + radius, 2.0 * radius * grid.scale * _SLACK
        most = int(min(cap * max(reach * reach * reach, 1.0), len(order), len(pairs) - count))
        tubes = 2 * int(min(reach, 1e4)) + 3
        if min(grid.tube // _SLICES, grid.layer // grid.tube, grid.size // grid.layer) > tubes:
            listed = _candidates(grid, starts, places, one, reach, tubes, chunks, max(most, _LEAST_CHUNKS))
        else:  # it would wrap round and meet itself
            listed = _add_run(chunks, np.intp(0), np.intp(0), len(order), len(order))
        for index in range(_sift(places, one, diameter * diameter, chunks, listed, near, 0, most)):
            other = near[index]
            dx, dy = places[0, one] - places[0, other], places[1, one] - places[1, other]
            dz, both = places[2, one] - places[2, other], radius + radii[other]
            is_larger = (radii[other] < radius) | ((radii[other] == radius) & (other < one))
            pairs[count, 0], pairs[count, 1] = order[one], order[other]
            count += is_larger & (dx * dx + dy * dy + dz * dz < both * both)
    return count
