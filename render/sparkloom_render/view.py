"""Where the picture is seen from, and the gestures that move it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim import Camera

Point = tuple[float, float, float]
Size = tuple[int, int]  # width and height in device pixels
Floats = NDArray[np.float64]

STEEPEST_PITCH = 89.0
CLOSEST, FARTHEST = 1e-3, 1e6  # metres from the eye to its target, when zooming
NEAR_PLANE = 1e-3  # as a fraction of that distance, so that effects of any scale draw alike
ORTHOGRAPHIC_REACH = 100  # how far such a view sees either side of its target, in distances or heights


@dataclass(frozen=True)
class View:
    """A camera with Y up. `fov` is vertical, in degrees.

    An orthographic one spans, at every depth, what that angle spans at the target.
    """

    position: Point = (2.5, 2.5, 6.5)
    target: Point = (0.0, 1.0, 0.0)
    fov: float = 40.0
    orthographic: bool = False

    @classmethod
    def of(cls, camera: Camera) -> View:
        view = cls(as_point(camera.position), as_point(camera.target), float(camera.fov))
        if camera.projection == "perspective":
            return view
        return replace(
            view, fov=2 * math.degrees(math.atan2(camera.height / 2, view.distance)), orthographic=True
        )

    @property
    def distance(self) -> float:
        return math.dist(self.position, self.target) or CLOSEST

    @property
    def half_height(self) -> float:
        """Half of what the picture spans from bottom to top, one metre from the eye."""
        return math.tan(math.radians(self.fov) / 2)

    @property
    def axes(self) -> Floats:
        """Three rows: the unit vectors to the right, upwards, and from the target to the eye."""
        return _axes(*self._angles())

    def orbit(self, yaw_degrees: float, pitch_degrees: float) -> View:
        """Carries the eye round the target: to its right for a positive yaw, up for a positive pitch."""
        yaw, pitch = self._angles()
        steepest = math.radians(STEEPEST_PITCH)
        pitch = min(max(pitch + math.radians(pitch_degrees), -steepest), steepest)
        back = _axes(yaw + math.radians(yaw_degrees), pitch)[2]
        return replace(self, position=as_point(back * self.distance + self.target))

    def pan(self, dx: float, dy: float) -> View:
        """Slides the scene right by `dx` and down by `dy`, in heights of the picture."""
        right, up, _ = self.axes
        shift = (up * dy - right * dx) * 2 * self.half_height * self.distance
        return replace(self, position=as_point(shift + self.position), target=as_point(shift + self.target))

    def zoom(self, factor: float) -> View:
        """Multiplies the distance to the target."""
        distance = min(max(self.distance * factor, CLOSEST), FARTHEST)
        return replace(self, position=as_point(self.axes[2] * distance + self.target))

    def project(self, point: ArrayLike, size: Size) -> tuple[float, float] | None:
        """Pixels from the top left, or None for a point behind the eye."""
        x, y, z, w = self.matrix(size) @ (*as_point(point), 1.0)
        if not z > -w:
            return None
        return float(1 + x / w) * size[0] / 2, float(1 - y / w) * size[1] / 2

    def depth(self, point: ArrayLike) -> float:
        """Metres in front of the eye."""
        return float(self.axes[2] @ np.subtract(self.position, point))

    def focal_length(self, size: Size) -> float:
        """The pixels that one metre covers: one metre from the eye or, if orthographic, anywhere."""
        return size[1] / 2 / self.half_height / (self.distance if self.orthographic else 1)

    def pixels_per_metre(self, point: ArrayLike, size: Size) -> float:
        return self.focal_length(size) / (1 if self.orthographic else self.depth(point) or CLOSEST)

    def matrix(self, size: Size) -> Floats:
        """From world space to clip space. In perspective there is no far plane."""
        right, up, back = np.column_stack([self.axes, -self.axes @ self.position])
        scale, one = 2 * self.focal_length(size), np.array([0, 0, 0, 1])
        if self.orthographic:
            z, w = (-back - one * self.distance) / self._reach, one
        else:
            z, w = -back - one * 2 * NEAR_PLANE * self.distance, -back
        return np.array([right * scale / size[0], up * scale / size[1], z, w])

    @property
    def depth_to_metres(self) -> tuple[float, float, float, float]:
        """With these, (a d + b) / (c d + e) turns d, a value in the depth buffer, into a `depth`."""
        if self.orthographic:
            return 2 * self._reach, self.distance - self._reach, 0, 1
        return 0, NEAR_PLANE * self.distance, -1, 1

    @property
    def _reach(self) -> float:
        return ORTHOGRAPHIC_REACH * self.distance * max(1, 2 * self.half_height)

    def _angles(self) -> tuple[float, float]:
        """Yaw and pitch, which stay defined when looking straight down or at the eye itself."""
        x, y, z = np.subtract(self.position, self.target) + 0.0  # atan2 would turn -0.0 half way round
        return math.atan2(x, z), math.atan2(y, math.hypot(x, z))


def as_point(values: ArrayLike) -> Point:
    x, y, z = np.asarray(values, dtype=float).tolist()
    return x, y, z


def axes_along(direction: ArrayLike) -> Floats:
    """Three rows at right angles, the last along `direction`, or up if that is zero."""
    return View(as_point(direction) if np.any(direction) else (0, 1, 0), (0, 0, 0)).axes


def _axes(yaw: float, pitch: float) -> Floats:
    sin_yaw, cos_yaw, sin_pitch, cos_pitch = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
    return np.array(
        [
            (cos_yaw, 0, -sin_yaw),
            (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch),
            (sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch),
        ]
    )
