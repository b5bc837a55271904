"""Cuts up the concave faces of a mesh, which a fan of triangles from one corner would overflow."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError

MOST_CORNERS = 20_000  # of one concave face


def recut(vertices: NDArray[Any], faces: Sequence[Any] | NDArray[Any]) -> dict[int, list[Any]]:
    """By its place, each face whose fan would fold over itself, as faces whose fans do not."""
    by_size = defaultdict(list)
    for place, face in enumerate(faces):
        if len(face) > 3:
            by_size[len(face)].append(place)
    found = {}
    for size, places in by_size.items():
        corners = np.array([faces[place] for place in places])
        spokes = vertices[corners] - vertices[corners[:, :1]]
        fans = np.cross(spokes[:, 1:-1], spokes[:, 2:])
        normals = fans.sum(axis=1)
        areas = np.einsum("fta,fa->ft", fans, normals)
        # Corners in a straight line, and faces that are slightly bent, are left as they are.
        for row in np.flatnonzero(areas.min(axis=1) < -1e-3 * areas.sum(axis=1)):
            face = corners[row]
            found[places[row]] = (
                [np.roll(face, 1)] if size == 4 else list(face[_ears(spokes[row], normals[row])])
            )
    return found


def _ears(points: NDArray[Any], normal: NDArray[Any]) -> NDArray[np.uint32]:
    from mapbox_earcut import triangulate_float64

    if len(points) > MOST_CORNERS:
        raise EffectError(f"has a concave face of more than {MOST_CORNERS:,} corners.")
    flat = np.ascontiguousarray(np.delete(points, np.abs(normal).argmax(), axis=1), np.float64)
    ears = np.asarray(triangulate_float64(flat, np.array([len(flat)], np.uint32))).reshape(-1, 3)
    a, b, c = points[ears.T]
    return np.where((np.cross(b - a, c - a) @ normal < 0)[:, None], ears[:, ::-1], ears)
