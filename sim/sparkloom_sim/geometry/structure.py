"""Particles that are made together, and how they are joined for solving and for drawing."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _none(dtype: type[np.generic], *shape: int) -> Callable[[], Any]:
    return lambda: np.empty((0, *shape), dtype)


@dataclass(frozen=True, eq=False)
class Structure:
    """Every field is an array. A site's number is its particle's id."""

    sites: NDArray[np.float32]  # (n, 3), in the world, at birth
    # The sites of each triangle of its surface.
    faces: NDArray[np.int32] = field(default_factory=_none(np.int32, 3))
    # Of each site, if it has faces. (0, 0) is the top left.
    uv: NDArray[np.float32] = field(default_factory=_none(np.float32, 2))
    # The first site of each, and the one past its last.
    strands: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))

    # Rigid bodies. Each is drawn as part of one mesh, posed to fit its particles.
    # The first site of each, and the one past its last.
    bodies: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))
    # In the world, at birth.
    body_corners: NDArray[np.float32] = field(default_factory=_none(np.float32, 3))
    # Of corners.
    body_faces: NDArray[np.int32] = field(default_factory=_none(np.int32, 3))
    # The body that each corner belongs to.
    corner_bodies: NDArray[np.int32] = field(default_factory=_none(np.int32))

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.blake2b()
        for each in fields(self):
            array = getattr(self, each.name)
            digest.update(repr(array.shape).encode() + array.tobytes())
        return digest.digest()
