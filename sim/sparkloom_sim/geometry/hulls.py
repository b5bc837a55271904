"""A mesh as a rigid body: balls along its surface, and a field of distances to it."""

from functools import lru_cache
from itertools import product

import numpy as np

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.facets import area_vectors, welded
from sparkloom_sim.geometry.mesh_limits import check_simulable
from sparkloom_sim.geometry.skin import unit
from sparkloom_sim.geometry.solids import CELLS, FIELD, THINNEST, Array, Solid, balanced, moments, solid
from sparkloom_sim.geometry.steady import first_greatest
from sparkloom_sim.geometry.triangles import Triangles

_SAMPLES = 4096
_MOST_MEASURED = 10_000  # of the triangles too small to have a sample
_BALL = 0.01  # of its longest side
_INNER_SITES = 8
_WAYS = np.array([way for way in product(range(-2, 3), repeat=3) if np.gcd.reduce(way) == 1], float)


@lru_cache(maxsize=8)
def is_watertight(triangles: Triangles) -> bool:
    """Whether each edge is used as often one way as the other, round some volume."""
    size = (triangles.high - triangles.low).max()
    corners = (triangles.corners - triangles.low) / size
    _, starts = welded(corners)
    ends = np.roll(starts, 1, axis=1)
    is_paired = np.array_equal(np.sort(starts << 32 | ends, None), np.sort(ends << 32 | starts, None))
    return is_paired and bool(abs(np.linalg.det(corners).sum()) > 1e-5)


@lru_cache(maxsize=8)
def from_mesh(triangles: Triangles, scale: tuple[float, ...], count: int) -> tuple[Solid, Array]:
    """With `count` balls. Also where its own origin is in the mesh. One that is not watertight is a shell."""
    check_simulable(len(triangles.corners))
    origin = (triangles.low + triangles.high) / 2 * scale
    corners, half = triangles.corners * scale - origin, np.abs((triangles.high - triangles.low) / 2 * scale)
    if np.median(half) < THINNEST / 2:
        raise EffectError("the mesh is less than 1 mm across: give it a larger scale.")
    is_solid = is_watertight(triangles) and half.min() > 0
    if is_solid and moments(corners)[0] < 0:
        corners = corners[:, ::-1]
    points, faces = _samples(corners)

    radius = min(2 * half.max() * _BALL, np.median(half) / 4)
    vertices = corners.reshape(-1, 3)
    tips = vertices[[first_greatest(vertices @ way) for way in _WAYS / np.maximum(half, radius)]]
    tips = tips[_far_apart(tips, 0, count * 2 // 3)]  # what it can rest on comes first
    candidates = np.concatenate([tips, points])
    balls = candidates[_far_apart(candidates, len(tips), count)]
    reach = np.linalg.norm(points - balls[_nearest(points, balls)], axis=1).max()

    others = np.arange(0, len(corners), len(corners) // _MOST_MEASURED + 1)
    middles = corners[others].mean(axis=1)
    box = half + half.max() * 4 / CELLS
    nodes = (np.indices([CELLS + 1] * 3).reshape(3, -1).T * (2 / CELLS) - 1) * box
    distances, sides = _field(
        corners, np.concatenate([faces, others]), np.concatenate([points, middles]), nodes
    )
    if is_solid:
        distances *= sides
        _, centre, spread = moments(corners)
    else:
        centre, spread = points.mean(axis=0), np.cov(points.T)

    deep = nodes[distances < min(distances.min() / 2, -2 * radius)] if is_solid else nodes[:0]
    inner = deep[_far_apart(deep, 0, _INNER_SITES)] if len(deep) else deep
    padding = 0 if is_solid else box.max() / CELLS  # any thinner, and a shell would fall between the nodes
    shape = {"kind": FIELD, "half": box, "reach": reach, "rounding": padding}
    body = solid(shape, balls * (1 - radius / np.maximum(half, radius)), radius, inner, corners)
    body = body._replace(field=distances.astype(np.float32))
    return (balanced(body, centre, spread) if len(inner) else body), origin


def _samples(corners: Array) -> tuple[Array, Array]:
    """Points spread evenly over the surface, and their triangles."""
    areas, steps = np.linalg.norm(area_vectors(corners), axis=1).cumsum(), np.arange(_SAMPLES) + 0.5
    faces = np.searchsorted(areas, steps / _SAMPLES * areas[-1])
    weights = steps[:, None] * (0.7548776662, 0.5698402910) % 1  # the R2 sequence
    weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)
    a, b, c = corners[faces].transpose(1, 0, 2)
    return a + (b - a) * weights[:, :1] + (c - a) * weights[:, 1:], faces


def _field(corners: Array, faces: Array, points: Array, nodes: Array) -> tuple[Array, Array]:
    """Each node's distance, which is exact beside the surface, and its side: -1 inside.

    `points` cover the surface, and lie on `faces`.
    """
    from trimesh.triangles import closest_point

    size = nodes[-1].max()  # trimesh's tolerances suit a size of about 1
    strides = np.array([(CELLS + 1) ** 2, CELLS + 1, 1])
    homes = np.round((points / nodes[-1] + 1) * (CELLS / 2)).astype(np.int64) @ strides
    round_about = np.array(list(product((-1, 0, 1), repeat=3))) @ strides
    pairs = np.unique(np.unique(faces * len(nodes) + homes)[:, None] + round_about)
    face, node = np.divmod(pairs, len(nodes))
    with np.errstate(all="ignore"):
        closest = closest_point(corners[face] / size, nodes[node] / size)  # type: ignore[no-untyped-call]
    offsets = nodes[node] - closest * size
    lengths, facing = (
        np.linalg.norm(offsets, axis=1),
        (unit(offsets) * unit(area_vectors(corners))[face]).sum(axis=1),
    )
    # Of triangles that share the nearest edge, the one that faces the node tells its side best.
    order = np.lexsort((lengths - np.abs(facing) * size * 1e-6, node))
    best = order[np.unique(node[order], return_index=True)[1]]

    few = points[:_SAMPLES:8]
    distances = np.linalg.norm(nodes - few[_nearest(nodes, few)], axis=1)
    distances[node[best]] = np.fmin(distances[node[best]], lengths[best])
    # A node that is far from the surface is on the same side as the one before it.
    sides, known = np.ones(len(nodes)), np.arange(len(nodes)) % (CELLS + 1) == 0
    sides[node[best]], known[node[best]] = np.where(facing[best] < -1e-6, -1, 1), True
    return distances, sides[np.maximum.accumulate(np.arange(len(nodes)) * known)]


def _nearest(points: Array, others: Array) -> Array:
    halves = (others**2).sum(axis=1) / 2
    batches = np.array_split(points, len(points) // 64 + 1)
    return np.concatenate([first_greatest(batch @ others.T - halves) for batch in batches])


def _far_apart(points: Array, kept: int, most: int) -> list[int]:
    """The first `kept`, then again and again the point that is furthest from all so far."""
    chosen: list[int] = []
    distances = np.full(len(points), np.inf)
    while len(chosen) < most and distances.max() > 0:
        chosen.append(len(chosen) if len(chosen) < kept else int(distances.argmax()))
        distances = np.minimum(distances, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
    return chosen
