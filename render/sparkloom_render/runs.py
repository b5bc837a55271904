"""Turns what a renderer node draws of one emitter into columns and settings for the shaders."""

from __future__ import annotations

from enum import IntFlag, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.atlas import Placement
from sparkloom_render.gl.vertices import QuadBatch
from sparkloom_sim import Layer
from sparkloom_sim.nodes.materials import hiding
from sparkloom_sim.nodes.scene import MOST_LIGHTS
from sparkloom_sim.runtime.bands import bands_of
from sparkloom_sim.runtime.props import RAMP_SAMPLES

Column = NDArray[np.float32]
Rows = NDArray[np.intp]

FEWEST_THINNED = 200  # a layer of fewer is cheap, and each of its particles is likely to matter
FEWEST_THINNED_DROPS = 30_000  # with fewer, a liquid would turn lumpy and be little quicker
_GOLDEN = np.uint32(0x9E3779B9)  # its multiples spread evenly, however many are taken


class Style(IntFlag):
    """What a run needs of the quad shaders. They are compiled with only what their runs need."""

    SPRITES, STREAKS, TRAILS, RIBBONS = auto(), auto(), auto(), auto()
    ORIENTED, PIXELS, OWN_INTENSITY = auto(), auto(), auto()
    SOFT, EDGED, TEXTURED, TILES_BLEND, RELIEF, REPEATS = auto(), auto(), auto(), auto(), auto(), auto()
    LIT, MULTIPLY, OBLONG = auto(), auto(), auto()


_SHAPES = {
    "sprites": Style.SPRITES,
    "points": Style.SPRITES,
    "streaks": Style.STREAKS,
    "trails": Style.TRAILS | Style.REPEATS,
    "ribbons": Style.RIBBONS | Style.REPEATS,
}
_FACINGS = ("camera", "velocity", "axis", "upright", "tumble")
_ATTRIBUTES = (
    "position", "colour", "size", "rotation", "velocity", "age", "intensity", "tile", "ticks", "history",
    "along", "joined", "chance", "ramp", "motion",
)  # fmt: skip
_WHOLES = ("rows", "first_quad", "quads_each", "style", "facing", "points", "sheet_columns", "tile_count")
_NUMBERS = (
    "intensity", "hiding", "softness", "pixel_width", "aspect", "pivot_x", "pivot_y", "shutter", "fade",
    "lead", "length", "interval", "repeat", "slide", "sheet_top", "tile_side", "axis", "axis_y", "axis_z",
)  # fmt: skip
_SETTINGS = (*(f"at_{name}" for name in _ATTRIBUTES), *_WHOLES, *_NUMBERS)

SHADER_CONSTANTS = {
    **{name.upper(): place for place, name in enumerate(_SETTINGS)},
    **{f"STYLE_{flag.name}": flag.value for flag in Style},
    **{f"FACING_{name.upper()}": place for place, name in enumerate(_FACINGS)},
    "SETTING_COUNT": len(_SETTINGS),
    "MOST_LIGHTS": MOST_LIGHTS,
    "RAMP_SAMPLES": RAMP_SAMPLES,
    "QUADS_IN_INSTANCE": QuadBatch.QUADS,
}


class Run:
    """One layer, or the stable `share` of it that a hurried viewport draws."""

    def __init__(self, layer: Layer, share: float = 1.0) -> None:
        self.layer, self.params = layer, layer.params
        self.arrays: dict[str, NDArray[Any]] = {}  # by attribute, with a row for each particle drawn
        self._rows: Rows | None = None  # those of the layer's that are drawn, unless it is all, in order
        if layer.type == "ribbons":
            self._rows, joined, along = bands_of(layer)
            self.arrays |= {"joined": joined.astype(np.float32), "along": along}
        elif share < 1 and self.can_thin:
            self._rows = np.flatnonzero(layer.particles.id.view(np.uint32) * _GOLDEN < int(share * 2**32))
        for name in layer.attributes:
            self.arrays[name.removeprefix("drawn.")] = self.read(name)
        self.count = len(self.arrays["position"])
        # A trail's first quad rounds off its head.
        self.quads_each = (
            1 + self.params["points"] * 3 // 2 if layer.type == "trails" else int("blend" in self.params)
        )
        self.quads = self.count * self.quads_each
        self.settings = np.zeros(len(_SETTINGS), np.int32)

    @property
    def can_thin(self) -> bool:
        fewest = FEWEST_THINNED_DROPS if self.layer.type == "liquid" else FEWEST_THINNED
        return len(self.layer.particles) > fewest

    def read(self, attribute: str) -> NDArray[Any]:
        values = self.layer.particles.attribute(attribute)
        return values if self._rows is None else values.T.take(self._rows, axis=-1).T

    def particle_id(self, row: int) -> int:
        return int(self.read("id")[row])

    @property
    def hiding(self) -> float:
        """The target holds light and coverage, so blends differ mainly in how much they hide."""
        return hiding(self.params)

    @property
    def is_grainy(self) -> bool:
        """Whether it draws crisp, lit balls, which cast shadows as solids do."""
        params = self.params
        return bool(
            self.layer.type == "sprites"
            and self.count
            and params["lit"]
            and params["blend"] == "alpha"
            and params["texture"] == "disc"
        )

    def style(self, placement: Placement | None) -> Style:
        params = self.params
        needs = {
            Style.ORIENTED: self.layer.type == "sprites" and params["facing"] != "camera",
            Style.PIXELS: params.get("pixels") is not None,
            Style.OWN_INTENSITY: "intensity" in self.arrays,
            Style.SOFT: params["texture"] == "soft",
            Style.EDGED: params["texture"] != "soft",
            Style.TEXTURED: placement is not None,
            Style.TILES_BLEND: placement is not None and placement.plays and params["blend_tiles"],
            Style.RELIEF: placement is not None and placement.has_relief,
            Style.OBLONG: placement is not None
            and placement.is_image
            and (placement.aspect != 1 or params.get("aspect", 1) != 1),
            Style.LIT: params["lit"],
            Style.MULTIPLY: params["blend"] == "multiply",
        }
        return _SHAPES[self.layer.type] | sum(flag for flag, needed in needs.items() if needed)

    def lay_out(self, start: int, first_quad: int, placement: Placement | None) -> list[Column]:
        """Fills in `settings` for columns that begin at `start` in the table, and returns those columns."""
        params, columns = self.params, []
        starts: dict[str, int] = {}
        for name, values in self.arrays.items():
            starts.setdefault(name.partition(".")[0], start)  # the places of a history follow one another
            columns += list(np.atleast_2d(values.T))
            start += values.size
        if "gradient" in params:
            starts["ramp"] = start
            columns += [*params["width"], *params["gradient"]]

        given = {"aspect": 1.0, **params, "hiding": self.hiding, "rows": self.count}
        given |= dict(zip(("axis", "axis_y", "axis_z"), params.get("axis", (0, 1, 0)), strict=True))
        given |= {
            "first_quad": first_quad,
            "quads_each": self.quads_each,
            "facing": _FACINGS.index(params.get("facing", "camera")),
            "pixel_width": -1 if params.get("pixels") is None else params["pixels"],
            "style": self.style(placement) if "blend" in params else 0,
            "tile_side": 1,
        }
        if placement:
            given |= {**placement._asdict(), "aspect": given["aspect"] * placement.aspect}
        wholes = [starts.get(name, -1) for name in _ATTRIBUTES] + [given.get(name, 0) for name in _WHOLES]
        self.settings[: len(wholes)] = wholes
        self.settings[len(wholes) :].view(np.float32)[:] = [given.get(name, 0) for name in _NUMBERS]
        return columns

    def nearness(self, back: NDArray[np.float32]) -> Column:
        """What each quad sorts by: metres along the direction towards the eye."""
        with np.errstate(all="ignore"):
            nearness: Column = np.einsum("ij,j->i", self.arrays["position"], back)
            if self.params["sort"] == "birth":
                nearness[:] = nearness.mean()
            nearness += np.float32(self.params["sort_offset"])
        return nearness if self.quads_each == 1 else nearness.repeat(self.quads_each)
