"""Triangles that follow particles, and the vector maths of making them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


class Skin(NamedTuple):
    """All but `faces` have a row for each corner."""

    faces: NDArray[Any]  # (n, 3) corners, anticlockwise from outside
    points: Floats
    normals: Floats
    uv: Floats
    rows: Indices  # the particle that it belongs to
    colour: Floats  # sRGB with straight alpha
    grain: Floats  # what a pattern follows: its place at birth or, on a strand, the way along it


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """A zero vector stays zero."""
    units: NDArray[Any] = vectors / np.maximum(lengths(vectors), 1e-18)[..., None]
    return units


def lengths(vectors: NDArray[Any]) -> NDArray[Any]:
    roots: NDArray[Any] = np.sqrt(dots(vectors, vectors))
    return roots


def dots(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    products: NDArray[Any] = np.einsum("...i,...i", first, second)
    return products


def smooth_normals(points: Floats, faces: NDArray[Any]) -> Floats:
    """The mean of the faces at each point, by area."""
    columns, corners = np.ascontiguousarray(points.T), np.ascontiguousarray(faces.T, np.intp)
    first, second, third = (columns.take(corner, axis=1) for corner in corners)
    areas = np.cross(second - first, third - first, axis=0)
    sums = [sum(np.bincount(corner, part, len(points)) for corner in corners) for part in areas]
    return unit(np.array(sums, float).T).astype(np.float32)


def grid_faces(rings: Indices, later_rings: Indices, sides: int) -> Indices:
    """Joins rings of `sides` + 1 corners, whose last corner lies on their first."""
    a, b = (each[:, None] * (sides + 1) + np.arange(sides) for each in (rings, later_rings))
    return np.stack([a, a + 1, b + 1, a, b + 1, b], axis=2).reshape(-1, 3)
