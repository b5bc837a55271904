"""A picture in GIF's 256 colours."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

CLEAR = 255


def _bayer(doublings: int) -> NDArray[np.int_]:
    inner = 4 * _bayer(doublings - 1) if doublings else None
    return np.zeros((1, 1), int) if inner is None else np.block([[inner, inner + 2], [inner + 3, inner + 1]])


_THRESHOLDS = (_bayer(3) * 7 // 2 + 18).astype(np.uint8)  # the faintest glow would be only specks


def indexed(pixels: NDArray[np.uint8], *, transparent: bool) -> Image.Image:
    """Partial alpha becomes a fixed pattern of dots: cut at a half, thin smoke would vanish."""
    image = Image.fromarray(pixels).convert("RGB").quantize(CLEAR, Image.Quantize.MEDIANCUT)
    image.putpalette(bytes(image.getpalette() or ()).ljust(3 * 256, b"\0"))
    if transparent:
        height, width, _ = pixels.shape
        thresholds = np.tile(_THRESHOLDS, (height // 8 + 1, width // 8 + 1))[:height, :width]
        image.paste(CLEAR, mask=Image.fromarray(pixels[..., 3] < thresholds))
        image.info["transparency"] = CLEAR
    return image
