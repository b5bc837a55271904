"""Triangle meshes as tables for kernels: a bounding-volume hierarchy, and areas to sample by."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.trace import Table
from sparkloom_sim.geometry.facets import area_vectors

_NOWHERE = 1e17  # where the box of an empty leaf is


class Tree(NamedTuple):
    """A complete binary tree of boxes. Node 1 is the root, and node n has the children 2n and 2n + 1."""

    children: Table  # for each inner node, the low and high corners of both its children
    leaves: Table  # the triangle of each leaf, whose node numbers follow those of the inner nodes


def chances(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where each item's share of the range from 0 to 1 begins."""
    total = np.cumsum(weights)
    return (total - weights) / total[-1]  # type: ignore[no-any-return]


class Triangles:
    """A soup: it need not be closed, connected or wound one way."""

    def __init__(self, corners: NDArray[np.float64]) -> None:
        """`corners` has the shape (triangles, 3 corners, 3 axes)."""
        if not np.all(np.abs(corners) < 1e9):
            raise EffectError("has vertices that are not finite or are beyond 1e9.")
        corners = corners.astype(np.float32).astype(np.float64)
        self.corners = corners[np.linalg.norm(area_vectors(corners), axis=1) > 0]
        if not len(self.corners):
            raise EffectError("has no triangles.")
        self.low, self.high = self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))
        self.by_area = lru_cache(maxsize=2)(self._by_area)

    @cached_property
    def vertices(self) -> Table:
        return Table(self.corners.reshape(-1, 9))

    @cached_property
    def planes(self) -> Table:
        """For each triangle, four of (normal, offset): its own plane, then its edges', facing outwards."""
        normals = [area_vectors(self.corners)]
        normals += [
            np.cross(self.corners[:, (edge + 1) % 3] - self.corners[:, edge], normals[0]) for edge in range(3)
        ]
        fields: list[NDArray[np.float64]] = []
        for normal, corner in zip(normals, (0, 0, 1, 2), strict=True):
            unit = normal / np.linalg.norm(normal, axis=1, keepdims=True)
            fields += unit, np.sum(unit * self.corners[:, corner], axis=1, keepdims=True)
        return Table(np.hstack(fields))

    def _by_area(self, scale: tuple[float, ...]) -> Table:
        return Table(chances(np.linalg.norm(area_vectors(self.corners * scale), axis=1))[:, None])

    @cached_property
    def tree(self) -> Tree:
        """Halves each group of triangles along its widest axis, one whole level at a time."""
        count = len(self.corners)
        depth = max(1, (count - 1).bit_length())
        lows, highs = self.corners.min(axis=1), self.corners.max(axis=1)
        centres, order = lows + highs, np.arange(count)
        for level in range(depth):
            edges = np.arange(2**level + 1) * count // 2**level
            placed, group = centres[order], np.repeat(np.arange(2**level), np.diff(edges))
            extents = np.maximum.reduceat(placed, edges[:-1]) - np.minimum.reduceat(placed, edges[:-1])
            order = order[np.lexsort((placed[np.arange(count), extents.argmax(axis=1)[group]], group))]

        edges = np.arange(2**depth + 1) * count // 2**depth
        leaves, used = order[edges[:-1]], (np.diff(edges) > 0)[:, None]
        level_boxes = np.hstack(
            [np.where(used, lows[leaves], np.inf), np.where(used, highs[leaves], -np.inf)]
        )
        rows = []
        for _ in range(depth):
            rows.append(np.nan_to_num(level_boxes, posinf=_NOWHERE, neginf=_NOWHERE).reshape(-1, 12))
            pairs = level_boxes.reshape(-1, 2, 6)
            level_boxes = np.hstack([pairs[:, :, :3].min(axis=1), pairs[:, :, 3:].max(axis=1)])
        return Tree(Table(np.vstack([np.zeros(12), *reversed(rows)])), Table(leaves[:, None]))
