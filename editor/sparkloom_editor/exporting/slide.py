"""One frame of a preview, and how it looks over a background."""

from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage

from sparkloom_render import Alpha, Size
from sparkloom_sim.colour import to_linear

Pixels = NDArray[np.uint8]
Background = tuple[int, int]  # the greys of a checker's squares, which may be the same
SQUARE = 12  # pixels
MODES = {None: "RGBX", "straight": "RGBA", "premultiplied": "RGBa"}  # so that Pillow resamples each rightly


class Slide(NamedTuple):
    image: Image.Image
    alpha: Alpha | None
    blending: str = "linear"

    @classmethod
    def of(cls, pixels: Pixels, alpha: Alpha | None, room: QSize, blending: str = "linear") -> Self:
        """No larger than `room`."""
        whole = QSize(pixels.shape[1], pixels.shape[0])
        image = Image.frombytes(MODES[alpha], whole.toTuple(), pixels.tobytes())
        kept = whole.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).boundedTo(whole).expandedTo(QSize(1, 1))
        return cls(image.resize(kept.toTuple(), Image.Resampling.HAMMING), alpha, blending)

    @property
    def size(self) -> QSize:
        return QSize(*self.image.size)

    def over(self, background: Background, size: Size) -> QImage:
        """As the files are meant. Qt blends only in sRGB, and a glow would overflow."""
        if self.alpha is None:
            return QImage(self.image.tobytes(), *self.image.size, QImage.Format.Format_RGBX8888).copy()
        resized = self.image.resize(size, Image.Resampling.BILINEAR)
        pixels = np.frombuffer(resized.tobytes(), np.uint8).reshape(-1, 4)
        table = _table(background, self.alpha, self.blending)
        rows = _squares(size) | pixels[:, 3].astype(np.int32) << 8
        shown = np.full_like(pixels, 255)
        for channel in range(3):
            shown[:, channel] = table.take(rows | pixels[:, channel])
        return QImage(shown.tobytes(), *size, QImage.Format.Format_RGBX8888).copy()


@cache
def _table(background: Background, alpha: Alpha, blending: str) -> Pixels:
    """The byte that shows, by the square, the alpha and the stored byte."""
    decoded = to_linear if blending == "linear" else np.asarray
    cover, light = np.arange(256)[:, None] / 255, decoded(np.arange(256) / 255)
    behind = light[list(background), None, None] * (1 - cover)
    boundaries = decoded(np.arange(0.5, 255) / 255)
    return boundaries.searchsorted(light * (cover if alpha == "straight" else 1) + behind).astype(np.uint8)


@lru_cache(maxsize=1)
def _squares(size: Size) -> NDArray[np.int32]:
    """Where each pixel's square starts in the table."""
    x, y = (np.arange(side, dtype=np.int32) // SQUARE for side in size)
    return ((x + y[:, None]) % 2 << 16).ravel()
