"""Arithmetic on triangles, which are (n, 3, 3) corners, and the ways to cut a grid into them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def area_vectors(corners: NDArray[Any]) -> NDArray[Any]:
    """For each triangle, a vector along its normal, twice its area in length."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def welded(corners: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Points and faces, in which corners within about a millionth of the whole's size have become one."""
    points = corners.reshape(-1, 3)
    cells = np.round((points - points.min(axis=0)) / np.ptp(points, axis=0).max() * 2**20).astype(np.int64)
    _, chosen, faces = np.unique(cells @ [1 << 42, 1 << 21, 1], return_index=True, return_inverse=True)
    return points[chosen], faces.reshape(-1, 3).astype(np.int64)


def chequered_faces(rows: int, columns: int) -> NDArray[np.intp]:
    """Of a grid of points in reading order. Each cell's diagonal runs against its neighbours'."""
    numbers = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    falls = np.indices(a.shape).sum(axis=0) % 2 == 0
    return np.where(falls, [a, b, c, a, c, d], [a, b, d, b, c, d]).transpose(1, 2, 0).reshape(-1, 3)


def ring_triangles(rings: NDArray[Any]) -> NDArray[Any]:
    """Joins each ring of corners to the next. A ring's last corner lies on its first."""
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, rings.shape[2])
