"""All of a frame's textures in one, so that a single draw call can use them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparkloom_render.gl.texture import Texture
from sparkloom_render.stage import Params
from sparkloom_sim import Frame
from sparkloom_sim.textures.sheets import CLOUDS, GLOWS, Light, Source, built_in, power_of_two


class Placement(NamedTuple):
    sheet_top: int
    tile_side: int
    sheet_columns: int
    tile_count: int
    aspect: float  # a tile's height over its width, before it was made square
    plays: bool
    has_relief: bool  # grey in red, and the slope of its surface in green and blue
    is_image: bool  # and not built in


def _placed(source: Source, top: int, side: int) -> Placement:
    columns, rows, play = source.sheet
    plays = play != "random" and columns * rows > 1
    is_image = source.pixels is not None
    return Placement(top, side, columns, columns * rows, source.aspect, plays, source.has_relief, is_image)


class Atlas:
    """Sheets one below another, those with the largest tiles first, which keeps every tile aligned."""

    def __init__(self) -> None:
        self.texture, self.size = Texture(), (1, 1)
        self._placements: dict[Source, Placement] = {}
        self._srgb = False

    def load(self, materials: Sequence[Params], *, srgb: bool) -> list[Placement | None]:
        """Where each material's texture is, or None if it needs none. A changed file is read again."""
        sources = [Source.of(params) for params in materials]
        needed = dict.fromkeys(filter(None, sources))
        if srgb != self._srgb:
            self._placements, self._srgb = {}, srgb
        if not needed.keys() <= self._placements.keys():
            self._build({source: source.light(srgb=srgb) for source in needed})
        return [self._placements[source] if source else None for source in sources]

    def _build(self, sheets: dict[Source, Light]) -> None:
        self._placements = {}
        width = power_of_two(max(light.shape[1] for light in sheets.values()))
        height = power_of_two(sum(map(len, sheets.values())))
        whole, placements, top = np.zeros((height, width, 4), np.float16), {}, 0
        sides = {source: len(light) // source.sheet.rows for source, light in sheets.items()}
        for source in sorted(sheets, key=lambda source: -sides[source]):
            light = sheets[source]
            whole[top : top + len(light), : light.shape[1]] = light
            placements[source] = _placed(source, top, sides[source])
            top += len(light)
        self.texture.upload_image(whole)
        self.size, self._placements = (width, height), placements


def generate_textures(frame: Frame) -> None:
    """Makes the built-in textures that a frame uses, on any thread. Smoke takes most of a second, once."""
    for layer in frame.layers:
        if (name := layer.params.get("texture")) in GLOWS or name in CLOUDS:
            built_in(name)
