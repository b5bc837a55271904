"""Between the world and the viewport's pixels, for many points at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_render import Size, View

Floats = NDArray[Any]
NEAREST = 1e-2  # what is closer than this share of the view's distance is cut off


@dataclass(frozen=True)
class Lens:
    view: View
    size: Size  # in the pixels that the pointer moves by

    @cached_property
    def _matrix(self) -> Floats:
        """Gives x and y in pixels, each times w; w; and the depth."""
        x, y, _, w = self.view.matrix(self.size)
        depth = np.append(-self.back, self.back @ self.view.position)
        return np.array([(w + x) * self.size[0] / 2, (w - y) * self.size[1] / 2, w, depth])

    @cached_property
    def back(self) -> Floats:
        return np.asarray(self.view.axes[2])

    @property
    def _least_w(self) -> float:
        return 0 if self.view.orthographic else NEAREST * self.view.distance

    def _transform(self, points: Floats, matrix: Floats | None = None) -> Floats:
        matrix = (self._matrix if matrix is None else matrix).astype(np.result_type(points, np.float32))
        # Unlike a matrix product, this does not wake a pool of threads.
        rows: Floats = np.einsum("ij,jk->ik", matrix[:, :3], points.T)
        rows += matrix[:, 3:]
        return rows

    def project(self, points: Floats) -> Floats:
        """Four rows for (n, 3) points: x, y, pixels for each metre, and depth. Behind the eye, x is NaN."""
        rows = self._transform(points)
        rows[2, rows[2] <= self._least_w] = np.nan
        rows[:2] /= rows[2]
        np.divide(self.view.focal_length(self.size), rows[2], out=rows[2])
        return rows

    def near_column(self, points: Floats, widths: Floats, x: float, reach: float) -> NDArray[np.bool_]:
        """Which discs come within `reach` of a column of pixels. It is far quicker than projecting them."""
        offset, slack = self._transform(points, np.array([(1, 0, -x, 0), (0, 0, reach, 0)]) @ self._matrix)
        return np.asarray(abs(offset) - slack <= abs(widths) * (self.view.focal_length(self.size) / 2))

    def pixel(self, point: ArrayLike) -> Floats:
        return self.project(np.array([point], float))[:2, 0]

    def metres_per_pixel(self, point: ArrayLike) -> float:
        return 1 / float(self.project(np.array([point], float))[2, 0])

    def lines(self, segments: Floats) -> Floats:
        """The parts of (n, 2, 3) segments that are in front of the eye, as (m, 2, 3): x, y and depth."""
        ends = self._transform(segments.reshape(-1, 3)).T.reshape(-1, 2, 4)
        ends = ends[(ends[:, :, 2] > self._least_w).any(axis=1)]
        for end, other in ((ends[:, 0], ends[:, 1]), (ends[:, 1], ends[:, 0])):
            cut = end[:, 2] < self._least_w
            end[cut] += (other - end)[cut] * ((self._least_w - end[cut, 2]) / (other - end)[cut, 2])[:, None]
        return np.concatenate([ends[:, :, :2] / ends[:, :, 2:3], ends[:, :, 3:]], axis=2)

    def on_plane(self, pixel: Floats, point: Floats, normal: Floats) -> Floats | None:
        """Where a pixel's ray meets a plane, unless that is behind the eye or almost at infinity."""
        planes = np.array(
            [*(self._matrix[:2] - np.outer(pixel, self._matrix[2])), [*normal, -normal @ point]]
        )
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        if abs(np.linalg.det(planes[:, :3])) < 1e-2:
            return None
        found: Floats = np.linalg.solve(planes[:, :3], -planes[:, 3])
        return None if np.isnan(self.pixel(found)[0]) else found

    def along(self, pixel: Floats, point: Floats, axis: Floats) -> float | None:
        """How far along a line the place nearest to a pixel is."""
        origin = self.pixel(point)
        heading = self.pixel(point + axis * self.metres_per_pixel(point)) - origin
        if not heading @ heading > 1e-4:
            return None
        foot = origin + heading * ((pixel - origin) @ heading) / (heading @ heading)
        eye = self.towards_eye(point)
        found = self.on_plane(foot, point, eye - axis * (axis @ eye))
        return None if found is None else float((found - point) @ axis)

    def towards_eye(self, point: Floats) -> Floats:
        return self.back if self.view.orthographic else unit(self.view.position - point)


def unit(vector: Floats) -> Floats:
    """Up, for a vector of no length."""
    length = float(np.linalg.norm(vector))
    return vector / length if length else np.array([0.0, 1.0, 0.0])


def distances(lines: Floats, pixel: Floats) -> Floats:
    """From a pixel to each of (n, 2, 2 or more) lines."""
    start, run = lines[:, 0, :2], lines[:, 1, :2] - lines[:, 0, :2]
    share = ((pixel - start) * run).sum(axis=1) / np.maximum((run * run).sum(axis=1), 1e-9)
    return np.asarray(np.linalg.norm(start + run * share.clip(0, 1)[:, None] - pixel, axis=1))


def surrounds(points: Floats, pixel: Floats) -> bool:
    """Whether a pixel is inside the convex hull of (n, 2) points."""
    angles = np.sort(np.arctan2(*(points - pixel).T))
    return len(angles) > 2 and bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi)
