"""From sRGB to linear light."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def to_linear(srgb: ArrayLike) -> NDArray[np.float32]:
    value = np.asarray(srgb, np.float32)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
