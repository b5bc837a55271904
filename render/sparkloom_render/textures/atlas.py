"""All of a frame's textures in one, so that a single draw call can use them all."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sparkloom_render.colour import Light, image_light
from sparkloom_render.gl.texture import Texture
from sparkloom_render.stage import Params
from sparkloom_render.textures import clouds, glows
from sparkloom_sim import EffectError, Frame
from sparkloom_sim.geometry.assets import MOST_IMAGE_PIXELS, load_image
from sparkloom_sim.nodes.materials import TEXTURES, Material, Sheet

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
}
LARGEST_TILE = 2048
PLACEHOLDER: NDArray[np.uint8] = np.array([(255, 0, 255, 255), (40, 0, 40, 255)], np.uint8)[
    (np.indices((64, 64)) // 16).sum(0) % 2
]


def image_or_placeholder(path: str) -> NDArray[np.uint8]:
    try:
        return load_image(path)
    except EffectError:  # the simulation reports it on the node
        return PLACEHOLDER


class Placement(NamedTuple):
    sheet_top: int
    tile_side: int
    sheet_columns: int
    tile_count: int
    aspect: float  # a tile's height over its width, before it was made square
    plays: bool
    has_relief: bool  # grey in red, and the slope of its surface in green and blue


@dataclass(frozen=True)
class _Source:
    texture: str
    sheet: Sheet
    premultiplied: bool = False
    version: int = 0
    pixels: NDArray[np.uint8] | None = field(default=None, compare=False)

    @staticmethod
    def of(params: Params) -> _Source | None:
        texture, sheet = params["texture"], Material.sheet(params)
        if texture in TEXTURES:
            return _Source(texture, sheet) if texture in GLOWS or texture in CLOUDS else None
        pixels = image_or_placeholder(texture)
        sheet = Sheet() if pixels is PLACEHOLDER else sheet
        return _Source(texture, sheet, params["blend"] == "premultiplied", id(pixels), pixels)

    def light(self) -> Light:
        """The sheet, with square tiles whose side is a power of two, so that mipmaps keep them apart."""
        if self.pixels is None:
            return _built_in(self.texture)
        (height, width, _), (columns, rows, _) = self.pixels.shape, self.sheet
        most = min(LARGEST_TILE, 2 ** math.floor(math.log2(MOST_IMAGE_PIXELS / max(columns, rows))))
        side = min(_power_of_two(max(width / columns, height / rows)), most)
        light = image_light(self.pixels, premultiplied=self.premultiplied)
        lefts, tops = np.arange(columns + 1) * width // columns, np.arange(rows + 1) * height // rows
        tiles = [
            _resized(light[top : max(bottom, top + 1), left : max(right, left + 1)], side)
            for top, bottom in pairwise(tops)
            for left, right in pairwise(lefts)
        ]
        return _tiled(tiles, columns)

    def placed(self, top: int, side: int) -> Placement:
        columns, rows, play = self.sheet
        aspect = 1.0 if self.pixels is None else self.pixels.shape[0] / self.pixels.shape[1] * columns / rows
        plays = play != "random" and columns * rows > 1
        return Placement(top, side, columns, columns * rows, aspect, plays, self.texture in CLOUDS)


class Atlas:
    """Sheets one below another, those with the largest tiles first, which keeps every tile aligned."""

    def __init__(self) -> None:
        self.texture, self.size = Texture(), (1, 1)
        self._placements: dict[_Source, Placement] = {}

    def load(self, materials: Sequence[Params]) -> list[Placement | None]:
        """Where each material's texture is, or None if it needs none. A changed file is read again."""
        sources = [_Source.of(params) for params in materials]
        needed = dict.fromkeys(filter(None, sources))
        if not needed.keys() <= self._placements.keys():
            self._build({source: source.light() for source in needed})
        return [self._placements[source] if source else None for source in sources]

    def _build(self, sheets: dict[_Source, Light]) -> None:
        self._placements = {}
        width = _power_of_two(max(light.shape[1] for light in sheets.values()))
        height = _power_of_two(sum(map(len, sheets.values())))
        whole, placements, top = np.zeros((height, width, 4), np.float16), {}, 0
        sides = {source: len(light) // source.sheet.rows for source, light in sheets.items()}
        for source in sorted(sheets, key=lambda source: -sides[source]):
            light = sheets[source]
            whole[top : top + len(light), : light.shape[1]] = light
            placements[source] = source.placed(top, sides[source])
            top += len(light)
        self.texture.upload_image(whole)
        self.size, self._placements = (width, height), placements


def generate_textures(frame: Frame) -> None:
    """Makes the built-in textures that a frame uses, on any thread. Smoke takes most of a second, once."""
    for layer in frame.layers:
        if (name := layer.params.get("texture")) in GLOWS or name in CLOUDS:
            _built_in(name)


@cache
def _built_in(name: str) -> Light:
    if name in GLOWS:
        return GLOWS[name]().clip(0, 1).astype(np.float32)[..., None].repeat(4, axis=2)
    columns, rows, _ = TEXTURES[name]
    return _tiled([CLOUDS[name](index, columns * rows) for index in range(columns * rows)], columns)


def _tiled(tiles: Sequence[Light], columns: int) -> Light:
    return np.vstack([np.hstack(tiles[first : first + columns]) for first in range(0, len(tiles), columns)])


def _resized(tile: Light, side: int) -> Light:
    channels = [Image.fromarray(np.ascontiguousarray(tile[..., channel])) for channel in range(4)]
    return np.dstack(
        [np.asarray(channel.resize((side, side), Image.Resampling.BILINEAR)) for channel in channels]
    )


def _power_of_two(least: float) -> int:
    return int(2 ** math.ceil(math.log2(max(least, 1))))
