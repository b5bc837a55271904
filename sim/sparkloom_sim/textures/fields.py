"""What the built-in textures are made from."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.floating[Any]]
PERIOD = 32  # noise repeats after this many cells


def centres(count: int) -> Field:
    """Of `count` cells between -1 and 1."""
    return ((np.arange(count) + 0.5) * 2 / count - 1).astype(np.float32)


def smoothstep(start: float, end: float, value: Field) -> Field:
    part = np.clip((value - start) / (end - start), 0, 1)
    eased: Field = part * part * (3 - 2 * part)
    return eased


def noise(seed: int, *axes: ArrayLike, period: int = PERIOD) -> Field:
    """Smooth noise of about unit deviation, on the grid that has these coordinates along each axis."""
    field = np.random.default_rng(seed).standard_normal((period,) * len(axes), np.float32)
    for coordinates in axes:
        apart = (np.subtract.outer(coordinates, np.arange(period)) + period / 2) % period - period / 2
        field = np.tensordot(field, np.exp(-1.4 * apart**2).astype(np.float32), (0, 1))
    return field
