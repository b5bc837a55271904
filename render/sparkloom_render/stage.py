"""What every pass of one picture shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

from sparkloom_render.gl.programs import Programs, Uniforms
from sparkloom_render.view import Size, View, axes_along
from sparkloom_sim.colour import to_linear

Params = Mapping[str, Any]


class Unit(IntEnum):
    """Texture units. Filling a texture uses the first, so nothing stays there."""

    SOURCE, SECOND_SOURCE, TABLE, ORDER, ATLAS, SOLID_DEPTHS, SUNLIGHT = range(7)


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
        self.programs.use(name, (self.purpose, *defines), {**self._uniforms, **uniforms})

    @cached_property
    def _uniforms(self) -> Uniforms:
        view, picture = self.view, self.picture
        return {
            "world_to_clip": view.matrix(self.size),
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
