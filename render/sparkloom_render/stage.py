"""What every pass of one picture shares."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from sparkloom_render.gl.programs import Programs, Uniforms
from sparkloom_render.view import Floats, Size, View, as_point, axes_along
from sparkloom_sim.colour import to_linear

Params = Mapping[str, Any]
SHADOW_SIDE = 1024  # pixels
SHADOW_REACH = 1.5  # from the view's target, in distances to the picture's corner


class Unit(IntEnum):
    """Texture units. Filling a texture uses the first, so nothing stays there."""

    SOURCE, SECOND_SOURCE, TABLE, ORDER, ATLAS, SOLID_DEPTHS, SUNLIGHT = range(7)
    SHADOWS, LIQUID_DEPTHS, BEHIND, TILES, CRESTS = range(7, 12)


@dataclass(frozen=True)
class Stage:
    programs: Programs
    view: View
    size: Size
    picture: Params  # of the Picture node
    lamps: Sequence[Params]
    scale: int = 1  # pixels drawn across each pixel that is shown
    purpose: str = "DRAWING"  # or PICKING, OVERDRAW or MOTION

    def use(self, name: str, *defines: str, uniforms: Uniforms) -> None:
        """Makes a program current, with the uniforms of stage.glsl and lights.glsl set as well as its own."""
        lighting = ["SHADOWS"] * bool(self.sun) + ["LAMPS"] * bool(self.lamps)
        shared = (self.purpose, *lighting, *["SRGB"] * self.blends_in_srgb)
        self.programs.use(name, (*shared, *defines), {**self._uniforms, **uniforms})

    @property
    def blends_in_srgb(self) -> bool:
        return self.purpose != "OVERDRAW" and self.picture["blending"] == "srgb"

    @cached_property
    def sun(self) -> Stage | None:
        """What the sun sees, if there are shadows. It follows the view, so still shadows do not crawl."""
        if self.purpose != "DRAWING" or not self.picture["shadows"]:
            return None
        view, side = self.view, SHADOW_SIDE * min(self.scale, 2)
        reach = SHADOW_REACH * math.hypot(*self.size) / 2 / view.pixels_per_metre(view.target, self.size)
        position = as_point(view.target + axes_along(self.picture["sun_direction"])[2] * reach)
        seen = View(position, view.target, fov=90, orthographic=True)
        return replace(self, view=seen, size=(side, side), scale=1, purpose="PICKING")

    @cached_property
    def world_to_clip(self) -> Floats:
        return self.view.matrix(self.size)

    @cached_property
    def near_corners(self) -> Floats:
        """Those of the near plane, which cuts open whatever it meets."""
        on_screen = [(x, y, -1, 1) for x in (-1, 1) for y in (-1, 1)]
        corners = np.linalg.solve(self.world_to_clip, np.transpose(on_screen))
        return np.asarray(corners[:3] / corners[3], float).T

    @property
    def shadow_texel(self) -> float:
        """In metres, or 0 without shadows."""
        return 1 / self.sun.view.focal_length(self.sun.size) if self.sun else 0

    @cached_property
    def _uniforms(self) -> Uniforms:
        view, picture, sun = self.view, self.picture, self.sun
        shadows: Uniforms = {}
        if sun:
            shadows = {
                "shadows": picture["shadows"],
                "sun_depths": Unit.SHADOWS,
                "world_to_sun": sun.world_to_clip,
                "shadow_texel": (1 / sun.size[0], self.shadow_texel),
            }
        return {
            **shadows,
            "world_to_clip": self.world_to_clip,
            "picture_size": self.size,
            "focal_length": view.focal_length(self.size),
            "pixel_scale": self.scale,
            "orthographic": view.orthographic,
            "eye": view.position,
            **dict(zip(("eye_right", "eye_up", "eye_back"), view.axes, strict=True)),
            "sun_direction": axes_along(picture["sun_direction"])[2],
            "sun_light": to_linear(picture["sun_colour"][:3]) * picture["sun_intensity"],
            "ambient_light": to_linear(picture["ambient"][:3]),
            "lamp_count": len(self.lamps),
            "lamp_places": [(*lamp["position"], lamp["radius"]) for lamp in self.lamps],
            "lamp_lights": [to_linear(lamp["colour"][:3]) * lamp["intensity"] for lamp in self.lamps],
        }
