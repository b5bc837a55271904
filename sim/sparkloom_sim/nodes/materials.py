"""The parameters that say what a drawn thing is made of."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from sparkloom_sim.expr.trace import floor, minimum, uniform
from sparkloom_sim.expr.vectors import Value
from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, load_image
from sparkloom_sim.nodes.roles import Presented, Renderer
from sparkloom_sim.nodes.shapes import Placed
from sparkloom_sim.params import FIXED, OVER_TIME, Asset, Choice, Colour, Number, Param, Range, Toggle


class Sheet(NamedTuple):
    """How a texture is cut into tiles, and how they play."""

    columns: int = 1
    rows: int = 1
    play: str = "random"


TEXTURES = {
    **dict.fromkeys(("soft", "square", "disc", "spark", "star", "ring", "flare"), Sheet()),
    "smoke": Sheet(2, 2),
    "flame": Sheet(8, 4, "loop"),
    "puff": Sheet(8, 4, "over_life"),
    "bird": Sheet(4, 2, "loop"),
}


def setting(default: float, help: str, **options: Any) -> Number:
    """A number that all of a node's particles share."""
    return Number(default, help, modes=OVER_TIME, **options)


def share(default: float, help: str, **options: Any) -> Number:
    return setting(default, help, low=0, high=1, **options)


def hiding(params: Mapping[str, Any]) -> float:
    """How much of what lies behind a renderer's blend covers. 0 only adds light."""
    blend = params.get("blend")
    return float(params["cover"] if blend == "premultiplied" else blend != "additive")


def _tile_count(help: str) -> Number:
    return Number(1, help, low=1, high=64, slider=(1, 16), whole=True, modes=FIXED, group="Sheet")


class Emissive(Renderer):
    intensity = Number(
        1, "Multiplies its light. Above 1 it feeds the bloom. A range or a wire sets it for each particle.",
        low=0, high=1000, slider=(0, 10), group="Material",
    )  # fmt: skip

    @property
    def _intensity_differs(self) -> bool:
        return isinstance(self.held("intensity"), Range) or self.graph.is_wired(self.id, "intensity")

    def setting(self, name: str) -> Any:
        return 1.0 if name == "intensity" and self._intensity_differs else super().setting(name)

    def extras(self) -> dict[str, Value]:
        return super().extras() | ({"drawn.intensity": self.intensity} if self._intensity_differs else {})


class Material(Emissive):
    """What all the renderers of see-through quads share."""

    blend = Choice(
        "additive",
        "Additive glows, like fire. Alpha covers, like smoke. Premultiplied does both. Multiply tints.",
        options=("additive", "alpha", "premultiplied", "multiply"),
        group="Material",
    )
    texture = Asset(
        "Built in, or an image file. The particle's colour multiplies it.",
        suffixes=IMAGE_SUFFIXES,
        built_in=TEXTURES,
        group="Material",
    )
    cover = share(
        1, "How much it hides: 0 only adds light.", group="Material", when={"blend": ("premultiplied",)}
    )
    lit = Toggle(False, "Shades it by the sun and by Lights, which gives smoke its form.", group="Material")
    shadow = setting(
        0.5, "How much the cloud of particles shades itself.",
        low=0, high=10, slider=(0, 2), group="Material", when={"lit": (True,)},
    )  # fmt: skip
    softness = setting(
        0.5, "The depth over which it fades into a solid.", unit="× size", low=0, slider=(0, 2), group="Depth"
    )
    sort = Choice(
        "depth",
        "Each particle by its depth; or all at their mean depth, newest on top, so that none ever swap.",
        options=("depth", "birth"),
        group="Depth",
    )
    sort_offset = setting(
        0,
        "Sorts as if this much nearer, to keep flames before smoke.",
        unit="m",
        slider=(-2, 2),
        group="Depth",
    )
    columns = _tile_count("Tiles across the image. They count in reading order.")
    rows = _tile_count("Tiles down the image.")
    play = Choice(
        "over_life",
        "Once over life; round and round from a random tile; or one random tile for life.",
        options=("over_life", "loop", "random"),
        group="Sheet",
    )
    tile_rate = Number(
        24, "Tiles in a second.", unit="1/s", low=0, high=1e4, slider=(0, 60), modes=FIXED, group="Sheet"
    )
    blend_tiles = Toggle(True, "Fades from each tile into the next.", group="Sheet")

    @classmethod
    def sheet(cls, params: Mapping[str, Any]) -> Sheet:
        return TEXTURES.get(params["texture"]) or Sheet(*(params[name] for name in Sheet._fields))

    @classmethod
    def relevant(cls, params: Mapping[str, Any], wired: frozenset[str]) -> list[Param[Any]]:
        columns, rows, play = cls.sheet(params)
        is_file, has_tiles = params["texture"] not in TEXTURES, columns * rows > 1
        matters = {
            "columns": is_file,
            "rows": is_file,
            "play": is_file and has_tiles,
            "tile_rate": play == "loop" and has_tiles,
            "blend_tiles": play != "random" and has_tiles,
        }
        return [param for param in super().relevant(params, wired) if matters.get(param.name, True)]

    def check_files(self) -> None:
        if self.texture not in TEXTURES:
            load_image(self.texture)

    def extras(self) -> dict[str, Value]:
        """`drawn.tile` has a fraction while one tile fades into the next."""
        columns, rows, play = self.sheet({name: self.stored(name) for name in ("texture", *Sheet._fields)})
        if columns * rows == 1:
            return super().extras()
        count = uniform((self.id, "tiles"), columns * rows)
        tile = floor(self.dice("tile").unit() * count)
        if play == "over_life":
            tile = minimum(self.particle.life * count, count - 1)
        elif play == "loop":
            tile = tile + self.particle.age * self.tile_rate
            tile = tile - floor(tile / count) * count
        return super().extras() | {"drawn.tile": tile if self.blend_tiles else floor(tile)}


class Finish(Presented):
    """What all solid surfaces share."""

    gloss = share(0.25, "From matt to polished.", group="Surface")
    glow = setting(
        0, "Its own light, as a multiple of its colour.", low=0, high=1000, slider=(0, 5), group="Surface"
    )
    mottle = share(0, "Rough patches, as on rock or earth.", group="Surface")
    mottle_size = setting(
        0.5, "The width of the largest patches.", unit="m", low=1e-4, slider=(0.05, 5), group="Surface"
    )


class Solid(Placed, Finish):
    """A shape that is drawn as scenery."""

    colour = Colour(
        "#59606e", "The colour of its surface. Alpha is ignored.", modes=OVER_TIME, group="Surface"
    )

    def presented(self) -> dict[str, Any]:
        # A collider's response may be wired to attributes that only particles have.
        return {name: self.setting(name) for name, param in self.params.items() if param.group != "Response"}
