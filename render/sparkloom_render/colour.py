"""From sRGB to linear light."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Light = NDArray[np.float32]


def to_linear(srgb: ArrayLike) -> Light:
    value = np.asarray(srgb, np.float32)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def image_light(pixels: NDArray[np.uint8], *, premultiplied: bool = False) -> Light:
    """RGBA bytes as light and coverage, which filter without dark fringes."""
    light: Light = to_linear(np.arange(256) / 255)[pixels]
    light[..., 3] = pixels[..., 3] / 255
    if not premultiplied:
        light[..., :3] *= light[..., 3:]
    return light
