"""How much of the sun gets through a cloud of lit particles, on a coarse grid."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparkloom_render.runs import Run
from sparkloom_render.view import Floats, Point, axes_along

CELLS = 24  # along each side
REACH = 2.8  # standard deviations from the cloud's middle to the grid's edge
COVERAGE = 0.3  # the share of its square that a puff hides
SPREAD = 0.25  # a puff's standard deviation, in widths


class Sunlight(NamedTuple):
    shares: Floats  # indexed by z, y and x, with z towards the sun
    world_to_grid: Floats  # to coordinates from 0 to 1


UNSHADED = Sunlight(np.ones((1, 1, 1)), np.eye(4))


def sunlight_through(runs: Sequence[Run], sun: Point) -> Sunlight:
    """The grid follows weighted means, not extremes, so it does not jump when a particle comes or goes."""
    casters = [run for run in runs if run.count and run.params["lit"] and "size" in run.arrays]
    if not casters:
        return UNSHADED
    axes = axes_along(sun)
    points = axes @ np.concatenate([run.arrays["position"] for run in casters]).T
    sizes = np.concatenate([run.arrays["size"] for run in casters]).astype(float)
    areas = COVERAGE * sizes**2 * np.concatenate([_opacity(run) for run in casters])
    if not areas.sum() > 0:
        return UNSHADED

    size, middle = np.average(sizes, weights=areas), np.average(points, axis=1, weights=areas)
    deviation = np.sqrt(np.average((points - middle[:, None]) ** 2, axis=1, weights=areas))
    extent = 2 * REACH * deviation + 1.5 * size
    cell, corner = extent / CELLS, middle - extent / 2
    grid = _deposited((points - corner[:, None]) / cell[:, None] - 0.5, areas)
    for axis in range(3):
        apart = np.subtract.outer(np.arange(CELLS), np.arange(CELLS)) * cell[axis] / (SPREAD * size)
        blur = np.exp(-0.5 * apart**2)
        grid = np.tensordot(grid, blur / blur.sum(axis=1, keepdims=True), (0, 0))

    thickness = (np.cumsum(grid[..., ::-1], axis=2)[..., ::-1] - grid / 2) / (cell[0] * cell[1])
    shares = 1 / (1 + thickness)  # slower than exp, because scattered light reaches deep into a cloud
    to_grid = np.column_stack([axes, -corner]) / extent[:, None]
    return Sunlight(shares.T, np.vstack([to_grid, (0, 0, 0, 1)]))


def _opacity(run: Run) -> Floats:
    stands_for = len(run.layer.particles) / run.count
    opacity: Floats = run.arrays["colour"][:, 3] * (run.params["shadow"] * stands_for)
    return opacity


def _deposited(places: Floats, amounts: Floats) -> Floats:
    """Shares each amount among the eight cells round its place."""
    places = places.clip(0, CELLS - 1.001)
    below = places.astype(np.intp)
    shares, index = (below + 1 - places, places - below), (CELLS**2, CELLS, 1) @ below
    grid = np.zeros(CELLS**3)
    for x, y, z in itertools.product(range(2), repeat=3):
        weights = amounts * shares[x][0] * shares[y][1] * shares[z][2]
        grid += np.bincount(index + (x * CELLS + y) * CELLS + z, weights, CELLS**3)
    return grid.reshape(CELLS, CELLS, CELLS)
