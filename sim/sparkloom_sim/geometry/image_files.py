"""Reads the pixels of an image file."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8] | NDArray[np.uint16]  # RGBA, top row first

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".tif", ".tiff", ".bmp", ".gif")
# Pillow goes by content, not by name, and would hand some other kinds to an outside program.
IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "TGA")
MOST_PIXELS = 150_000_000
_BITS_PER_SAMPLE, _ORIENTATION = 258, 274  # TIFF and Exif tags


def read_image(path: Path, longest_side: int, *, deep: bool = False) -> Pixels:
    """Averaged down to `longest_side`. With `deep`, a file of 16 bits a channel keeps them."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    too_large = EffectError(f"has more than {MOST_PIXELS:,} pixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=IMAGE_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            if deep and max(image.size) <= longest_side and (pixels := _deep_pixels(image, path)) is not None:
                return pixels
            ImageOps.exif_transpose(image, in_place=True)
            rgba = as_rgba(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise EffectError(f"cannot be read: it is not one of {', '.join(IMAGE_SUFFIXES)}.") from None
    rgba.thumbnail((longest_side, longest_side), Image.Resampling.BOX)
    return np.asarray(rgba)


def as_rgba(image: Image) -> Image:
    from PIL import Image

    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        image = Image.fromarray((np.asarray(image) // 257).astype(np.uint8))
    elif image.mode == "F":  # and would take white to be 255
        image = Image.fromarray(np.rint(np.nan_to_num(np.asarray(image)).clip(0, 1) * 255).astype(np.uint8))
    return image.convert("RGBA")


def _deep_pixels(image: Any, path: Path) -> NDArray[np.uint16] | None:
    """Those of a 16-bit PNG or TIFF. Pillow has no mode for them in colour, so FFmpeg decodes them."""
    if image.format == "PNG":
        is_deep = ";16" in image.tile[0].args
    else:
        is_deep = image.format == "TIFF" and 16 in image.tag_v2.get(_BITS_PER_SAMPLE, ())
    if not is_deep or image.mode == "CMYK" or image.getexif().get(_ORIENTATION, 1) != 1:
        return None
    import av

    try:
        decoder = av.CodecContext.create(image.format.lower(), "r")
        frame: Any = decoder.decode(av.Packet(path.read_bytes()))[0]
    except (av.FFmpegError, IndexError):  # a rare compression, which Pillow may know
        return None
    plane, channels = frame.planes[0], len(frame.format.components)
    if len(frame.planes) > 1 or frame.format.components[0].bits != 16:
        return None
    rows = np.frombuffer(plane, ">u2" if frame.format.is_big_endian else "<u2").reshape(frame.height, -1)
    samples = rows[:, : frame.width * channels].reshape(frame.height, frame.width, channels)
    pixels = np.full((frame.height, frame.width, 4), 65535, np.uint16)
    pixels[..., :3] = samples[..., : 3 if channels > 2 else 1]
    if channels % 2 == 0:
        pixels[..., 3] = samples[..., -1]
    return pixels
