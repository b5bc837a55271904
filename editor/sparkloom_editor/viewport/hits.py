"""What lies under the pointer, or inside a box."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import sparkloom_sim as sl
from sparkloom_editor.preview.worker import Chosen
from sparkloom_editor.viewport.figures import Figure
from sparkloom_editor.viewport.lens import Floats, Lens, distances, surrounds
from sparkloom_render import Pick
from sparkloom_render.framing import FAINTEST_ALPHA

ICON_RADIUS = 9  # pixels
REACH, SMALLEST_RADIUS = 5, 2
MOST_PARTICLES = 12  # that repeated clicks go through
BLOCK = 1 << 15  # particles that stay in the processor's cache


class Hit(NamedTuple):
    target: str | Pick  # a node's id, or a particle
    rank: tuple[int, float]  # icons lie on top, and near misses come last; then by depth
    pixel: Floats | None = None
    radius: float = 0


def node_hits(figures: Sequence[Figure], lens: Lens, pixel: Floats) -> list[Hit]:
    hits = []
    for figure in figures:
        *centre, _, depth = lens.project(figure.position[None])[:, 0]
        lines = lens.lines(figure.body)
        misses = distances(lines, pixel)
        is_filled = figure.is_drawn_solid or figure.has_mesh
        if np.linalg.norm(centre - pixel) <= ICON_RADIUS:
            hits.append(Hit(figure.node.id, (0, depth)))
        elif figure.is_always_outlined and len(lines) and misses.min() <= REACH:
            hits.append(Hit(figure.node.id, (1, lines[misses.argmin(), :, 2].mean())))
        elif is_filled and surrounds(lines[:, :, :2].reshape(-1, 2), pixel):
            is_flat = "normal" in figure.values or figure.shape == "plane"  # all else stands on it
            hits.append(Hit(figure.node.id, (3 if is_flat else 1, depth)))
    return hits


def _drawn(frame: sl.Frame) -> dict[str, sl.Particles]:
    return {layer.emitter: layer.particles for layer in frame.layers}


def particle_hits(frame: sl.Frame, lens: Lens, pixel: Floats) -> list[Hit]:
    """It takes each particle for a disc."""
    hits = []
    for emitter, particles in _drawn(frame).items():
        rows = _rows_near(particles, lens, pixel)
        rows = rows[particles.colour[rows, 3] >= FAINTEST_ALPHA]
        x, y, scale, depth = lens.project(particles.position[rows])
        radius, miss = abs(particles.size[rows]) / 2 * scale, np.hypot(x - pixel[0], y - pixel[1])
        is_covering = miss <= np.maximum(radius, SMALLEST_RADIUS)
        order = np.where(is_covering, depth, miss)
        for at in np.lexsort((order, ~is_covering))[:MOST_PARTICLES]:
            pick, rank = Pick(emitter, int(particles.id[rows[at]])), (1 if is_covering[at] else 2, order[at])
            hits.append(Hit(pick, rank, np.array([x[at], y[at]]), float(radius[at])))
    return sorted(hits, key=lambda hit: hit.rank)[:MOST_PARTICLES]


def _rows_near(particles: sl.Particles, lens: Lens, pixel: Floats) -> NDArray[np.intp]:
    found, (left, top) = [np.empty(0, np.intp)], pixel.tolist()
    for first in range(0, len(particles), BLOCK):
        block = slice(first, first + BLOCK)
        is_near = lens.near_column(particles.position[block], particles.size[block], left, REACH)
        found.append(first + np.flatnonzero(is_near))
    rows = np.concatenate(found)
    x, y, scale, _ = lens.project(np.array([part[rows] for part in particles.position.T]).T)
    with np.errstate(over="ignore"):
        is_near = (x - left) ** 2 + (y - top) ** 2 <= (abs(particles.size[rows]) * scale / 2 + REACH) ** 2
    return rows[np.flatnonzero(is_near)]


def inside(points: Floats, lens: Lens, low: Floats, high: Floats) -> NDArray[np.bool_]:
    (left, top), (right, bottom), parts = low.tolist(), high.tolist(), [np.empty(0, bool)]
    for first in range(0, len(points), BLOCK):
        x, y, *_ = lens.project(points[first : first + BLOCK])
        parts.append((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
    return np.concatenate(parts)


def particles_inside(frame: sl.Frame, lens: Lens, low: Floats, high: Floats) -> Chosen:
    found = {
        emitter: particles.id[inside(particles.position, lens, low, high)]
        for emitter, particles in _drawn(frame).items()
    }
    return {emitter: ids for emitter, ids in found.items() if len(ids)}
