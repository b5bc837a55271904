"""Which part of a picture a thing, or its shadow, can touch. The rest need not be drawn again."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL
from sparkloom_render.stage import Stage
from sparkloom_render.view import Floats, Size

MARGIN = 2  # pixels, for the thinnest hair and for rounding
_CORNERS = np.array(list(itertools.product((False, True), repeat=3)))


class Patch(NamedTuple):
    """A rectangle of pixels, from the bottom left. It is false if it is empty."""

    left: int = 0
    bottom: int = 0
    right: int = 0
    top: int = 0

    @classmethod
    def whole(cls, size: Size) -> Patch:
        return cls(0, 0, *size)

    @classmethod
    def round(cls, points: Floats, stage: Stage) -> Patch:
        """It holds all that lies between the points."""
        x, y, _, w = stage.world_to_clip @ np.vstack([points.T, np.ones(len(points))])
        if not (np.isfinite(points).all() and (w > 1e-9).all()):
            return cls.whole(stage.size)
        pixels = (0.5 + 0.5 * np.array([x, y]) / w).T * stage.size
        low, high = (pixels.min(axis=0) - MARGIN).tolist(), (pixels.max(axis=0) + MARGIN).tolist()
        return cls(*map(math.floor, low), *map(math.ceil, high)) & cls.whole(stage.size)

    def __bool__(self) -> bool:
        return self.left < self.right and self.bottom < self.top

    def __and__(self, other: Patch) -> Patch:
        return Patch(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def __or__(self, other: Patch) -> Patch:
        if not (self and other):
            return self or other
        return Patch(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    @contextmanager
    def only(self) -> Iterator[None]:
        """Meanwhile, drawing and clearing keep to this patch."""
        GL.glScissor(self.left, self.bottom, self.right - self.left, self.top - self.bottom)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        try:
            yield
        finally:
            GL.glDisable(GL.GL_SCISSOR_TEST)


class Box(NamedTuple):
    """From `low` to `high` along its own axes, which are the columns of a rotation."""

    low: Floats
    high: Floats
    position: Floats = np.zeros(3)
    axes: Floats = np.eye(3)

    @classmethod
    def round(cls, points: NDArray[Any], reach: float = 0) -> Box:
        low, high = (np.array([end(part) for part in points.T], float) for end in (np.min, np.max))
        return cls(low, high).grown(reach)

    @property
    def corners(self) -> Floats:
        return self.position + np.where(_CORNERS, self.high, self.low) @ self.axes.T

    def grown(self, reach: float) -> Box:
        return self._replace(low=self.low - reach, high=self.high + reach)

    def is_clear_of(self, points: Floats) -> bool:
        """Whether one of its sides has all the points beyond it."""
        local = (points - self.position) @ self.axes
        return bool((local < self.low).all(axis=0).any() or (local > self.high).all(axis=0).any())

    def shadow_on(self, other: Box, away_from_sun: Floats, stage: Stage) -> Patch:
        """The shadow lies between each pair of the other's sides, so it lies where those patches meet."""
        patch, corners = Patch.round(other.corners, stage), self.corners
        local, heading = (corners - other.position) @ other.axes, away_from_sun @ other.axes
        for axis in np.flatnonzero(abs(heading) > 1e-6):
            travel = (np.array([[other.low[axis]], [other.high[axis]]]) - local[:, axis]) / heading[axis]
            patch &= Patch.round((corners + travel[..., None] * away_from_sun).reshape(-1, 3), stage)
        return patch
