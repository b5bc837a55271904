"""Still image files."""

import io
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class ImageKind(NamedTuple):
    name: str  # as Pillow knows it
    holds_alpha: bool
    options: dict[str, Any]


EXR = ImageKind("EXR", True, {})
_JPEG = ImageKind("JPEG", False, {"quality": 95, "subsampling": 0})
_TIFF = ImageKind("TIFF", True, {"compression": "tiff_adobe_deflate"})
IMAGE_KINDS = {
    ".png": ImageKind("PNG", True, {}),
    ".exr": EXR,
    ".tga": ImageKind("TGA", True, {}),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    # Without `exact`, WebP drops the colour of transparent pixels, which is all of a premultiplied glow.
    ".webp": ImageKind("WEBP", True, {"lossless": True, "exact": True}),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".bmp": ImageKind("BMP", False, {}),
}


def save_image(pixels: NDArray[Any], path: Path, *, keep_alpha: bool) -> None:
    """Writes RGBA bytes, or floats for EXR, as the extension says. The same pixels give the same bytes."""
    kind = IMAGE_KINDS[path.suffix.lower()]
    encoded = io.BytesIO()  # given a file, an encoder may miss that the disk is full
    if kind is EXR:
        import OpenEXR

        channels = {"RGBA": pixels} if keep_alpha else {"RGB": np.ascontiguousarray(pixels[..., :3])}
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(encoded)
    else:
        from PIL import Image

        image = Image.fromarray(pixels).convert("RGBA" if keep_alpha else "RGB")
        image.save(encoded, kind.name, **kind.options)
    path.write_bytes(encoded.getbuffer())
