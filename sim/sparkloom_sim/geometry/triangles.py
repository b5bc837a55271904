"""Triangle meshes as tables for kernels: a bounding-volume hierarchy, and areas to sample by."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.trace import Table


def _areas(corners: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each triangle, a vector along its normal, twice its area in length."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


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
        self.corners = corners[np.linalg.norm(_areas(corners), axis=1) > 0]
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
        normals = [_areas(self.corners)]
        normals += [
            np.cross(self.corners[:, (edge + 1) % 3] - self.corners[:, edge], normals[0]) for edge in range(3)
        ]
        fields = []
        for normal, corner in zip(normals, (0, 0, 1, 2), strict=True):
            unit = normal / np.linalg.norm(normal, axis=1, keepdims=True)
            fields += unit, np.sum(unit * self.corners[:, corner], axis=1, keepdims=True)
        return Table(np.hstack(fields))

    def _by_area(self, scale: tuple[float, ...]) -> Table:
        return Table(chances(np.linalg.norm(_areas(self.corners * scale), axis=1))[:, None])

    @cached_property
    def tree(self) -> Table:
        """Boxes in depth-first order, so that a walk needs no stack.

        A row is the low corner, the high corner, the row that follows its subtree, and its triangle, or -1
        if it has children instead. The first child is the next row. One level is built at a time.
        """
        count = len(self.corners)
        lows, highs = self.corners.min(axis=1), self.corners.max(axis=1)
        centres = lows + highs
        rows = np.empty((2 * count - 1, 8))
        members, sizes, nodes = np.arange(count), np.array([count]), np.array([0])
        while len(nodes):
            starts = np.cumsum(sizes) - sizes
            rows[nodes, 0:3] = np.minimum.reduceat(lows[members], starts)
            rows[nodes, 3:6] = np.maximum.reduceat(highs[members], starts)
            rows[nodes, 6] = nodes + 2 * sizes - 1
            rows[nodes, 7] = np.where(sizes == 1, members[starts], -1)

            placed = centres[members]
            widest = np.argmax(
                np.maximum.reduceat(placed, starts) - np.minimum.reduceat(placed, starts), axis=1
            )
            owner = np.repeat(np.arange(len(nodes)), sizes)
            order = np.lexsort((placed[np.arange(len(members)), widest[owner]], owner))
            members = members[order][sizes[owner] > 1]
            nodes, sizes = nodes[sizes > 1], sizes[sizes > 1]
            first = sizes // 2
            nodes = np.column_stack([nodes + 1, nodes + 2 * first]).ravel()
            sizes = np.column_stack([first, sizes - first]).ravel()
        return Table(rows)
