"""Maths for structures, whose bits must not depend on the processor.

numpy's matrix products, its norm of one vector, and functions such as `tan` choose their code by processor,
and differ in the last bit. A simulation would grow that into a different picture.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def plain_product(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    return (left[:, :, None] * right).sum(axis=1)  # type: ignore[no-any-return]


def plain_length(vector: ArrayLike) -> float:
    return math.sqrt(np.square(vector).sum())


def plain_tan(angles: NDArray[Any]) -> NDArray[Any]:
    distinct, places = np.unique(angles, return_inverse=True)
    return np.array([math.tan(angle) for angle in distinct])[places.reshape(angles.shape)]


def steadied(points: NDArray[Any]) -> NDArray[np.float32]:
    """As float32, which hides the last bits, and with 0 for what is only rounding error."""
    return np.where(np.abs(points) > np.abs(points).max() * 1e-12, points, 0).astype(np.float32)


def first_greatest(values: NDArray[Any]) -> Any:
    """Its place along the last axis. Those that only rounding parts, as in a symmetric shape, tie."""
    return values.astype(np.float32).argmax(axis=-1)
