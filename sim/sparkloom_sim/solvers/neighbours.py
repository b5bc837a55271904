"""Finds the points that are near each point.

Space is cut into square tubes along x, as wide as the search radius, and each tube into thin slices. Points
are sorted by slice, so a point's candidates are nine runs of memory. Slices are numbered modulo the size of a
table that fits most of the points: the rest share slices with them, and cost a distance test, not memory.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, append_lanes, bits_below, load
from sparkloom_sim.solvers.native import in_parallel, inline, native
from sparkloom_sim.solvers.operator import Floats, Ints

_SLICES = 4  # in the length of one radius
_SLICES_FOR_EACH = 16  # the most that the table has for each point
_MARGIN = 1.001  # of a tube over the radius, for rounding
_TUBES = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (1, -1), (-1, 1))  # nearest first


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
        return self.order[np.stack([one, other])[:, one < other]]


def find_neighbours(
    places: Floats, radius: float, cap: int, threads: int = 1, reuse: Neighbours | None = None
) -> Neighbours:
    """Lists the points nearer than `radius` to each of the (3, n) `places`.

    A list stops at `cap`, so a pile of points costs no more than its size. Only then may one point list
    another that does not list it. `reuse` is an earlier result, whose memory this one may take over.
    """
    places = np.ascontiguousarray(places, np.float32)
    count, scale = places.shape[1], 1 / (max(float(radius), 1e-18) * _MARGIN)
    shape = count, cap + WIDTH
    found = Neighbours(
        np.empty(count, np.int32),
        np.zeros((3, count + WIDTH), np.float32),
        np.empty(count, np.int32),
        reuse.lists if reuse and reuse.lists.shape == shape else np.empty(shape, np.int32),
    )
    if count:
        grid = _fit_grid(places, scale)
        starts = np.zeros(grid.size + 2, np.int32)
        _sort(places, grid, np.empty(count, np.int32), starts, found.order, found.places)
        squared = np.float32(min(float(radius), 1e18) ** 2)
        in_parallel(threads, count, 1024, _search, grid, starts, squared, *found[1:])
    return found


class _Grid(NamedTuple):
    x: float  # its lowest corner
    y: float
    z: float
    scale: float  # tubes in a metre
    tube: int  # slices in a tube
    layer: int  # in all the tubes that have the same z
    size: int  # in the table


def _fit_grid(places: Floats, scale: float) -> _Grid:
    count = places.shape[1]
    sample = np.sort(np.nan_to_num(places[:, :: (count // 256) | 1]).astype(np.float64))
    strays = sample.shape[1] // 32
    low, high = sample[:, strays], sample[:, -1 - strays]
    spare = (high - low) / 16 + 1.5 / scale
    sizes = [int(size) + 1 for size in np.minimum((high - low + 2 * spare) * scale, 2**30)]
    while sizes[0] * sizes[1] * sizes[2] * _SLICES > _SLICES_FOR_EACH * count + 1024:
        longest = sizes.index(max(sizes))
        sizes[longest] = max(sizes[longest] * 2 // 3, 4)
    tube = max(sizes[0], 4) * _SLICES
    layer = tube * max(sizes[1], 4)
    x, y, z = (low - spare).tolist()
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


@native
def _search(
    first: int,
    past: int,
    grid: _Grid,
    starts: Ints,
    squared: float,
    places: Floats,
    counts: Ints,
    lists: Ints,
) -> None:
    stride, cap = places.shape[1], lists.shape[1] - WIDTH
    for one in range(first, past):
        x, y, z = places[0, one], places[1, one], places[2, one]
        home, part_x, part_y, part_z = _locate(grid, x, y, z)
        start = end = one * lists.shape[1]
        for up, back in _TUBES:
            gap_y, gap_z = up * (max(up, 0) - part_y), back * (max(back, 0) - part_z)
            left = 1 - gap_y * gap_y - gap_z * gap_z
            if left <= 0:
                continue
            reach = np.sqrt(left) * _SLICES
            behind = int(reach - part_x + 1)
            low = _wrapped(home + up * grid.tube + back * grid.layer - behind, grid.size)
            high = low + behind + int(reach + part_x) + 1
            while True:
                other, last = np.intp(starts[low]), np.intp(starts[min(high, grid.size)])
                while other < last and end - start < cap:
                    dx, dy = load(places, other) - x, load(places, stride + other) - y
                    dz = load(places, 2 * stride + other) - z
                    near = bits_below(dx * dx + dy * dy + dz * dz, squared)
                    near &= (1 << min(last - other, WIDTH)) - 1
                    near &= ~(1 << min((one - other) & 0xFFFFFFFF, WIDTH))
                    end = append_lanes(lists, end, near, other)
                    other += WIDTH
                if high <= grid.size:
                    break
                low, high = 0, high - grid.size
        counts[one] = min(end - start, cap)
        append_lanes(lists, start + counts[one], 0, one)
