"""The joints between rigid bodies. Their frames reach the solver unrounded, so their maths is `steady`."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sparkloom_sim.geometry.solids import Array
from sparkloom_sim.geometry.steady import plain_length, plain_product

# Places and frames are in each body's own coordinates. A frame's first column is the axis.
JOINT = np.dtype(
    [
        ("one", "i8"),
        ("other", "i8"),
        ("place", "f8", 3),
        ("other_place", "f8", 3),
        ("frame", "f8", 9),
        ("other_frame", "f8", 9),  # in the middle of the limits
        ("swing", "f8", 2),  # the cosine and sine of half the limit. With none, zeros
        ("twist", "f8", 2),
        ("friction", "f8"),
        ("loads", "f8", 9),
        ("is_hinge", "?"),
        ("collides", "?"),
    ],
    align=True,
)


def turned(axis: ArrayLike, degrees: float) -> Array:
    skew, angle = np.cross(np.eye(3), np.divide(axis, plain_length(axis))), np.radians(degrees)
    return np.eye(3) + np.sin(angle) * skew + plain_product((1 - np.cos(angle)) * skew, skew)  # type: ignore[no-any-return]


class Joining(NamedTuple):
    """A joint as a user gives it. Angles are in degrees, from the pose that its bodies have."""

    position: tuple[float, ...]
    axis: tuple[float, ...]
    is_hinge: bool
    swing: float | None = None
    twist: tuple[float, float] | None = None
    lean: tuple[float, ...] | None = None  # the middle of the swing, if not the axis
    collides: bool = False
    to_world: bool = False
    reach: float = 0


def joint_between(joining: Joining, ends: ArrayLike, origins: Array, axes: Array) -> Array:
    """One JOINT, between two bodies that have these poses."""
    made = np.zeros(1, JOINT)
    frame, middle, made["swing"], made["twist"] = _frames(joining)
    made["one"], made["other"] = np.asarray(ends)
    made["place"], made["other_place"] = ((joining.position - origins)[:, :, None] * axes).sum(axis=1)
    made["frame"] = plain_product(frame.T, axes[0]).ravel()
    made["other_frame"] = plain_product(middle.T, axes[1]).ravel()
    made["is_hinge"], made["collides"] = joining.is_hinge, joining.collides
    return made


@lru_cache(maxsize=256)
def _frames(joining: Joining) -> tuple[Array, Array, ArrayLike, ArrayLike]:
    def limit(degrees: float | None) -> ArrayLike:
        is_free = degrees is None or degrees >= 180
        return (0, 0) if is_free else (np.cos(half := np.radians(degrees or 0) / 2), np.sin(half))

    axis = np.divide(joining.axis, plain_length(joining.axis))
    mark = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    mark /= plain_length(mark)
    frame, (low, high) = np.column_stack([axis, mark, np.cross(axis, mark)]), joining.twist or (-180, 180)
    middle = plain_product(turned(axis, (low + high) / 2), frame)
    if joining.lean:
        about = np.cross(axis, joining.lean)
        angle = math.atan2(plain_length(about), (axis * joining.lean).sum())
        middle = plain_product(turned(about, float(np.degrees(angle))), middle)
    return frame, middle, limit(joining.swing), limit((high - low) / 2)
