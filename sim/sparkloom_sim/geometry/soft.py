"""The skins of soft bodies: closed surfaces of nearly even triangles."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.facets import chequered_faces
from sparkloom_sim.geometry.sheets import from_triangles
from sparkloom_sim.geometry.steady import plain_tan
from sparkloom_sim.geometry.structure import Structure

SOFT_SHAPES = ("sphere", "box", "capsule", "cylinder", "torus")
_Array = NDArray[Any]


@lru_cache(maxsize=8)
def soft_shape(
    shape: str, radius: float, height: float, extent: tuple[float, ...], thickness: float, resolution: int
) -> Structure:
    """About `resolution` cells span its longest side."""
    if shape == "torus":
        return from_triangles(_torus(radius, min(thickness / 2, radius * 0.95), resolution))
    top = {"sphere": radius, "capsule": radius + height / 2}.get(shape, height / 2)
    half = np.abs(extent) / 2 if shape == "box" else np.array([radius, top, radius])
    corners = _box(half, resolution)
    if shape == "cylinder":
        level = corners[..., ::2]
        level *= np.abs(level).max(axis=-1, keepdims=True) / np.maximum(_length(level), 1e-30)
    elif shape != "box":
        core = corners.clip(radius - top, top - radius) * (0, 1, 0)
        outward = plain_tan((corners - core) / radius * np.pi / 4)  # equal angles, for even cells
        corners = core + outward / _length(outward) * radius
    return from_triangles(corners)


def _length(vectors: _Array) -> _Array:
    return np.linalg.norm(vectors, axis=-1, keepdims=True)  # type: ignore[no-any-return]


def _triangles(grid: _Array) -> _Array:
    return grid.reshape(-1, 3)[chequered_faces(len(grid), grid.shape[1])]


def _box(half: _Array, resolution: int) -> _Array:
    ticks = [np.linspace(-side, side, max(round(resolution * side / half.max()), 2) + 1) for side in half]
    sides = []
    for axis in range(3):
        one, other = np.meshgrid(ticks[axis - 2], ticks[axis - 1], indexing="ij")
        for sign in (1, -1):
            grid = np.roll(np.stack([np.full_like(one, half[axis] * sign), one, other], axis=2), axis, axis=2)
            sides.append(_triangles(grid)[:, ::sign])
    return np.concatenate(sides)


def _torus(radius: float, tube: float, resolution: int) -> _Array:
    counts = 4 * resolution, 2 * max(round(2 * resolution * tube / radius), 3)
    turn, roll = np.meshgrid(*[np.arange(n + 1) % n * (2 * np.pi / n) for n in counts], indexing="ij")
    reach = radius + tube * np.cos(roll)
    return _triangles(np.stack([reach * np.sin(turn), tube * np.sin(roll), reach * np.cos(turn)], axis=2))
