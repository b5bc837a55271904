"""Images as linear light."""

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.colour import to_linear

Light = NDArray[np.float32]


def image_light(pixels: NDArray[np.uint8], *, premultiplied: bool = False) -> Light:
    """RGBA bytes as light and coverage, which filter without dark fringes."""
    light: Light = to_linear(np.arange(256) / 255)[pixels]
    light[..., 3] = pixels[..., 3] / 255
    if not premultiplied:
        light[..., :3] *= light[..., 3:]
    return light
