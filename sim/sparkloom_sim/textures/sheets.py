"""A material's texture as linear light, whether it is built in or an image file."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sparkloom_sim.cache import remembered
from sparkloom_sim.colour import to_linear
from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.assets import MOST_IMAGE_PIXELS, load_image
from sparkloom_sim.geometry.image_files import Pixels
from sparkloom_sim.nodes.materials import TEXTURES, Material, Sheet
from sparkloom_sim.textures import clouds, creatures, glows

Light = NDArray[np.float32]

# `soft` and `square` are formulas in the shader. A cloud makes one tile, given its number and their count.
GLOWS = {
    "disc": glows.disc,
    "spark": glows.spark,
    "star": glows.star,
    "ring": glows.ring,
    "flare": glows.flare,
}
CLOUDS: dict[str, Callable[[int, int], Light]] = {
    "smoke": clouds.smoke,
    "flame": clouds.flame,
    "puff": clouds.puff,
    "bird": creatures.bird,
}
LARGEST_TILE = 2048
PLACEHOLDER: NDArray[np.uint8] = np.array([(255, 0, 255, 255), (40, 0, 40, 255)], np.uint8)[
    (np.indices((64, 64)) // 16).sum(0) % 2
]


def image_or_placeholder(path: str) -> Pixels:
    try:
        return load_image(path)
    except EffectError:  # the simulation reports it on the node
        return PLACEHOLDER


def image_light(pixels: Pixels, *, premultiplied: bool = False, srgb: bool = False) -> Light:
    """Pixels as light and coverage, which filter without dark fringes. `srgb` leaves colours encoded."""
    white = np.iinfo(pixels.dtype).max
    levels = np.arange(white + 1) / white
    light: Light = (levels.astype(np.float32) if srgb else to_linear(levels))[pixels]
    light[..., 3] = pixels[..., 3] / white
    if not premultiplied:
        light[..., :3] *= light[..., 3:]
    return light


@dataclass(frozen=True)
class Source:
    texture: str
    sheet: Sheet
    premultiplied: bool = False
    version: int = 0
    pixels: Pixels | None = field(default=None, compare=False)

    @staticmethod
    def of(params: Mapping[str, Any]) -> Source | None:
        texture, sheet = params["texture"], Material.sheet(params)
        if texture in TEXTURES:
            return Source(texture, sheet) if texture in GLOWS or texture in CLOUDS else None
        pixels = image_or_placeholder(texture)
        sheet = Sheet() if pixels is PLACEHOLDER else sheet
        return Source(texture, sheet, params["blend"] == "premultiplied", id(pixels), pixels)

    def light(self, *, srgb: bool = False) -> Light:
        """The sheet, with square tiles whose side is a power of two, so that mipmaps keep them apart."""
        if self.pixels is None:
            return built_in(self.texture)
        (height, width, _), (columns, rows, _) = self.pixels.shape, self.sheet
        most = min(LARGEST_TILE, 2 ** math.floor(math.log2(MOST_IMAGE_PIXELS / max(columns, rows))))
        side = min(power_of_two(max(width / columns, height / rows)), most)
        light = image_light(self.pixels, premultiplied=self.premultiplied, srgb=srgb)
        lefts, tops = np.arange(columns + 1) * width // columns, np.arange(rows + 1) * height // rows
        tiles = [
            _resized(light[top : max(bottom, top + 1), left : max(right, left + 1)], side)
            for top, bottom in pairwise(tops)
            for left, right in pairwise(lefts)
        ]
        return _tiled(tiles, columns)

    @property
    def aspect(self) -> float:
        """A tile's height over its width, before it was made square."""
        columns, rows, _ = self.sheet
        return 1.0 if self.pixels is None else self.pixels.shape[0] / self.pixels.shape[1] * columns / rows

    @property
    def has_relief(self) -> bool:
        """Whether it holds grey in red, and the slope of its surface in green and blue."""
        return self.texture in CLOUDS


@cache
def built_in(name: str) -> Light:
    if name in GLOWS:
        return GLOWS[name]().clip(0, 1).astype(np.float32)[..., None].repeat(4, axis=2)
    columns, rows, _ = TEXTURES[name]

    def generate() -> bytes:
        tiles = [CLOUDS[name](index, columns * rows) for index in range(columns * rows)]
        np.save(stream := io.BytesIO(), _tiled(tiles, columns))
        return stream.getvalue()

    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    recipe = b"".join([f"{name} {columns} {rows} {np.__version__}".encode(), *code])
    return np.load(io.BytesIO(remembered("textures", recipe, generate)))  # type: ignore[no-any-return]


def _tiled(tiles: Sequence[Light], columns: int) -> Light:
    return np.vstack([np.hstack(tiles[first : first + columns]) for first in range(0, len(tiles), columns)])


def _resized(tile: Light, side: int) -> Light:
    channels = [Image.fromarray(np.ascontiguousarray(tile[..., channel])) for channel in range(4)]
    return np.dstack(
        [np.asarray(channel.resize((side, side), Image.Resampling.BILINEAR)) for channel in channels]
    )


def power_of_two(least: float) -> int:
    return int(2 ** math.ceil(math.log2(max(least, 1))))
