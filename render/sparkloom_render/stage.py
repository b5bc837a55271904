"""What every pass of one picture shares."""

from dataclasses import dataclass
from functools import cached_property

from sparkloom_render.gl.programs import Programs, Uniforms
from sparkloom_render.view import Size, View


@dataclass(frozen=True)
class Stage:
    programs: Programs
    view: View
    size: Size
    picking: bool = False  # painters then write which particle covers a pixel, not its light

    def use(self, name: str, *defines: str, uniforms: Uniforms) -> None:
        """Makes a program current, with the uniforms of stage.glsl set as well as its own."""
        purpose = "PICKING" if self.picking else "DRAWING"
        self.programs.use(name, purpose, *defines, uniforms={**self._uniforms, **uniforms})

    @cached_property
    def _uniforms(self) -> Uniforms:
        return {
            "world_to_clip": self.view.matrix(self.size),
            "picture_size": self.size,
            "focal_length": self.view.focal_length(self.size),
        }
