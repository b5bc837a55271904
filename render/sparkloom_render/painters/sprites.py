"""Quads that face the camera."""

from collections.abc import Sequence

from sparkloom_render.gl.table import Column
from sparkloom_render.painters.painter import Painter
from sparkloom_sim import Particles


class Sprites(Painter):
    def columns(self, particles: Particles) -> Sequence[Column]:
        return [*particles.position.T, *particles.colour.T, particles.size, particles.rotation]

    def shader(self) -> tuple[str, ...]:
        return "sprites", f"TEXTURE_{self.params['texture'].upper()}"
