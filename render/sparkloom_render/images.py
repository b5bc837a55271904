"""Still image files."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sparkloom_sim.files import replacing


class ImageFormat(NamedTuple):
    name: str  # as Pillow knows it
    holds_alpha: bool
    options: dict[str, Any]


_JPEG = ImageFormat("JPEG", False, {"quality": 95, "subsampling": 0})
_TIFF = ImageFormat("TIFF", True, {"compression": "tiff_adobe_deflate"})
IMAGE_FORMATS = {
    ".png": ImageFormat("PNG", True, {}),
    ".tga": ImageFormat("TGA", True, {}),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    # Without `exact`, WebP drops the colour of transparent pixels, which is all of a premultiplied glow.
    ".webp": ImageFormat("WEBP", True, {"lossless": True, "exact": True}),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".bmp": ImageFormat("BMP", False, {}),
}


def save_image(pixels: NDArray[np.uint8], path: Path, *, keep_alpha: bool) -> None:
    """Writes RGBA bytes in the format that the extension names, all or nothing."""
    kind = IMAGE_FORMATS[path.suffix.lower()]
    image = Image.fromarray(pixels).convert("RGBA" if keep_alpha else "RGB")
    with replacing(path) as stream:
        image.save(stream, kind.name, **kind.options)
