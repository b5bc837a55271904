"""Wire outlines of shapes, as (n, 2, 3) segments in the shape's own space."""

import itertools
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from sparkloom_editor.viewport.lens import Floats
from sparkloom_sim.geometry.triangles import Triangles

NOTHING = np.empty((0, 2, 3))
UP = np.array([0.0, 1.0, 0.0])
MOST_WIRED_TRIANGLES = 200
MOST_SEGMENTS = 1500
SLICES = 5
PLANE_WIDTH = 4  # metres of an endless plane

_TURNS = np.linspace(0, 2 * np.pi, 41)
CIRCLE = np.column_stack([np.cos(_TURNS), 0 * _TURNS, np.sin(_TURNS)])
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_CUBE = np.array(
    [pair for pair in itertools.combinations(_CORNERS, 2) if np.abs(pair[0] - pair[1]).sum() == 1]
)


def polyline(points: Floats) -> Floats:
    return np.stack([points[:-1], points[1:]], axis=1)


def circle(radius: float, level: float = 0) -> Floats:
    return polyline(CIRCLE * radius + UP * level)


def lathed(profile: Floats, *rings: tuple[float, float]) -> Floats:
    """Four copies of a line of (radius, level) points round Y, and a circle for each of the rings."""
    ribs = [polyline(np.outer(profile[:, 0], side) + np.outer(profile[:, 1], UP)) for side in CIRCLE[:-1:10]]
    return np.concatenate([*ribs, *(circle(*ring) for ring in rings)])


def _straight(*corners: tuple[float, float]) -> Floats:
    return lathed(np.array(corners), *(corner for corner in corners if corner[0]))


def capsule(radius: float, height: float = 0) -> Floats:
    quarter = CIRCLE[:11, ::2] * radius + (0, height / 2)
    return lathed(
        np.concatenate([quarter[::-1], quarter * (1, -1)]), *{(radius, height / 2), (radius, -height / 2)}
    )


def cone(spread: float, length: float) -> Floats:
    """The rays that leave the origin at `spread` degrees from Y."""
    return _straight((0, 0), (length * np.sin(np.radians(spread)), length * np.cos(np.radians(spread))))


def _rectangle(size: Floats) -> Floats:
    return np.asarray(_CUBE[(_CUBE[:, :, 1] > 0).all(axis=1)] * size * (1, 0, 1))


def plane() -> Floats:
    """A patch of it, with its normal."""
    return np.concatenate([_rectangle(np.full(3, PLANE_WIDTH)), [[0 * UP, UP * PLANE_WIDTH / 8]]])


def frustum(fov: float, length: float) -> Floats:
    """Looking along Y."""
    rim = _rectangle(np.array([16 / 9, 0, 1]) * 2 * length * np.tan(np.radians(fov) / 2)) + UP * length
    return np.concatenate([rim, rim * [[0], [1]], rim * [[1], [0]]])


def _torus(radius: float, tube: float) -> Floats:
    return lathed(CIRCLE[::2, ::2] * tube + (radius, 0), (radius - tube, 0), (radius + tube, 0))


SHAPES: Mapping[str, Callable[[Mapping[str, Any]], Floats]] = {
    "line": lambda of: np.array([[(-0.5, 0, 0), (0.5, 0, 0)]]) * of["width"],
    "triangle": lambda of: polyline(np.array([of[f"corner_{letter}"] for letter in "abca"])),
    "rectangle": lambda of: _rectangle(of["extent"]),
    "plane": lambda of: _rectangle(of["extent"]) if "extent" in of else plane(),
    "grid": lambda of: _rectangle(np.array([of["width"], 0, of["height"]]))[..., [0, 2, 1]],
    "disc": lambda of: circle(of["radius"]),
    "ring": lambda of: np.concatenate(
        [circle(of["radius"] + side * of["thickness"]) for side in (-0.5, 0.5)]
    ),
    "box": lambda of: _CUBE * of["extent"],
    "cylinder": lambda of: _straight((of["radius"], -of["height"] / 2), (of["radius"], of["height"] / 2)),
    "cone": lambda of: _straight((of["radius"], -of["height"] / 2), (0, of["height"] / 2)),
    "sphere": lambda of: capsule(of["radius"]),
    "blob": lambda of: capsule(of["radius"]),
    "capsule": lambda of: capsule(of["radius"], of["height"]),
    "torus": lambda of: _torus(of["radius"], min(of["thickness"] / 2, of["radius"])),
    "image": lambda of: _rectangle(np.full(3, of["width"])),
}


@lru_cache(maxsize=16)
def mesh(triangles: Triangles) -> Floats:
    """A small mesh's edges, or the contours where planes cut a large one."""
    edges = np.stack([triangles.corners, np.roll(triangles.corners, 1, axis=1)], axis=2)
    if len(edges) <= MOST_WIRED_TRIANGLES:
        return edges.reshape(-1, 2, 3)
    contours = [NOTHING]
    for axis in range(3):
        for level in np.linspace(triangles.low[axis], triangles.high[axis], SLICES + 2)[1:-1]:
            above = edges[..., axis] > level
            start, end = edges[above[..., 0] != above[..., 1]].transpose(1, 0, 2)  # two for each triangle cut
            share = (level - start[:, axis]) / (end - start)[:, axis]
            contours.append((start + (end - start) * share[:, None]).reshape(-1, 2, 3))
    segments = np.concatenate(contours)
    return segments[:: len(segments) // MOST_SEGMENTS + 1]
