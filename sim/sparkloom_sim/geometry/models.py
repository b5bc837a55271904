"""Triangles for scenery and mesh particles, as rows of a position and a normal, wound anticlockwise."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.assets import load_mesh
from sparkloom_sim.geometry.facets import area_vectors, ring_triangles
from sparkloom_sim.geometry.skin import unit
from sparkloom_sim.geometry.triangles import Triangles

Floats = NDArray[np.float64]
Vertices = NDArray[np.float32]
FINE, COARSE = 96, 16  # sides of a circle, for scenery and for particles
SHARPEST_SMOOTH = np.cos(np.radians(32))  # a face that leans further from its corner's mean stays flat


def scenery(params: Mapping[str, Any]) -> tuple[Vertices, ArrayLike]:
    """A shape's triangles, and their scale along each axis."""
    shape = params.get("shape", "mesh" if "mesh" in params else "plane")
    match shape:
        case "mesh":
            return _smoothed(load_mesh(params["mesh"]), fitted=False), params["scale"]
        case "plane":
            return _square(), (1, 1, 1)
        case "box" | "rectangle":
            return _cube() if shape == "box" else _square(), np.maximum(np.abs(params["extent"]), 1e-6)
        case "triangle":
            return _flat(np.array([[params[f"corner_{name}"] for name in "abc"]])), (1, 1, 1)
    return _revolved(shape, params["radius"], params["height"], params.get("thickness", 0), FINE), (1, 1, 1)


def particle_model(mesh: str) -> Vertices:
    """Centred, and one metre along its longest side. A file that cannot be read gives a cube."""
    if mesh in _MODELS:
        return _MODELS[mesh]()
    try:
        return _smoothed(load_mesh(mesh), fitted=True)
    except EffectError:
        return _cube()


def _flat(corners: Floats) -> Vertices:
    normals = unit(area_vectors(corners))
    return np.column_stack([corners.reshape(-1, 3), normals.repeat(3, axis=0)]).astype(np.float32)


@lru_cache(maxsize=16)
def _smoothed(triangles: Triangles, *, fitted: bool) -> Vertices:
    low, high = triangles.low, triangles.high
    return creased((triangles.corners - (low + high) / 2) / max(high - low) if fitted else triangles.corners)


def creased(corners: Floats) -> Vertices:
    """Triangles, shaped (n, 3, 3), made smooth but for their sharp edges."""
    vertices = _flat(corners)
    _, shared = np.unique(vertices[:, :3] + 0.0, axis=0, return_inverse=True)
    shared, normals = shared.ravel(), vertices[:, 3:]
    mean = unit(np.column_stack([np.bincount(shared, part) for part in normals.T]))[shared]
    smooth = np.sum(mean * normals, axis=1) > SHARPEST_SMOOTH
    normals[smooth] = mean[smooth]
    return vertices


@cache
def _square() -> Vertices:
    corners = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) / 2
    return _flat(corners[[(0, 1, 2), (0, 2, 3)], :])


@cache
def _cube() -> Vertices:
    top = _square()[:, :3].reshape(2, 3, 3) + np.array([0, 0.5, 0])
    sides = [np.roll(face, turn, axis=2) for face in (top, -top[:, ::-1]) for turn in range(3)]
    return _flat(np.concatenate(sides))


def _arc(radius: float, centre: tuple[float, float], start: float, end: float, sides: int) -> Floats:
    """Part of a profile: rows of distance from the axis, height, and the normal's two parts."""
    angles = np.radians(np.linspace(start, end, round(sides * (end - start) / 360) + 1))
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.hstack([centre + radius * normals, normals])


def _straight(*points: tuple[float, float]) -> Floats:
    ends = np.array(points, float).repeat(2, axis=0)[1:-1]
    normals = unit((ends[1::2] - ends[::2])[:, ::-1] * (1, -1))
    return np.hstack([ends, normals.repeat(2, axis=0)])


@lru_cache(maxsize=64)
def _revolved(shape: str, radius: float, height: float, thickness: float, sides: int) -> Vertices:
    top, half = height / 2, thickness / 2
    profile = {
        "sphere": _arc(radius, (0, 0), -90, 90, sides),
        "capsule": np.vstack([_arc(radius, (0, -top), -90, 0, sides), _arc(radius, (0, top), 0, 90, sides)]),
        "torus": _arc(min(half, radius), (radius, 0), -180, 180, sides // 3),
        "cylinder": _straight((0, -top), (radius, -top), (radius, top), (0, top)),
        "cone": _straight((0, -top), (radius, -top), (0, top)),
        "disc": _straight((radius, 0), (0, 0)),
        "ring": _straight((radius + half, 0), (max(radius - half, 0), 0)),
    }[shape]
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    turn = np.column_stack([np.sin(angles), np.ones_like(angles), np.cos(angles)])
    grid = profile[:, None, [0, 1, 0, 2, 3, 2]] * np.tile(turn, 2)
    return ring_triangles(grid).reshape(-1, 6).astype(np.float32)


@cache
def _rock() -> Vertices:
    """A lumpy ball, with sides chipped flat."""
    from trimesh.creation import icosphere

    ball, random = icosphere(1), np.random.default_rng(4)
    points = np.array(ball.vertices) + random.normal(0, 0.1, (len(ball.vertices), 3))
    for normal in unit(random.normal(size=(9, 3))):
        points -= np.maximum(points @ normal - 0.62, 0)[:, None] * normal
    return _flat((points / np.ptp(points, axis=0).max())[ball.faces])


@cache
def _shard() -> Vertices:
    """A splinter along Y."""
    waist = np.array([(0.17, -0.1, 0.02), (0.01, -0.2, -0.11), (-0.15, -0.04, -0.01), (-0.03, -0.15, 0.13)])
    tip, foot = np.broadcast_to((0.02, 0.5, 0), (4, 3)), np.broadcast_to((-0.02, -0.5, 0), (4, 3))
    after = np.roll(waist, -1, axis=0)
    return _flat(np.concatenate([np.stack([waist, after, tip], 1), np.stack([after, waist, foot], 1)]))


@cache
def _figure() -> Vertices:
    """A person as a playing piece, who faces +Z."""
    body = _revolved("capsule", 0.15, 0.48, 0, 12)[:, :3].astype(float)
    body[:, ::2] *= (0.8 + 0.75 * body[:, 1:2]) * (1, 0.68)
    body[:, 2] += 0.05 * body[:, 1]
    parts = (
        body + np.array([0, -0.11, 0]),
        _revolved("sphere", 0.1, 0, 0, 12)[:, :3] + np.array([0, 0.4, 0.03]),
    )
    return creased(np.concatenate(parts).reshape(-1, 3, 3))


_MODELS: dict[str, Callable[[], Vertices]] = {
    "rock": _rock,
    "shard": _shard,
    "figure": _figure,
    "cube": _cube,
    "sphere": lambda: _revolved("sphere", 0.5, 0, 0, COARSE),
    "cone": lambda: _revolved("cone", 0.5, 1, 0, COARSE),
}
