"""The linear, half-float picture that particles are drawn into, and its conversion to sRGB."""

from typing import Literal

import numpy as np

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import draw_quad
from sparkloom_render.gl.target import LIGHT, Target
from sparkloom_render.stage import Stage

Alpha = Literal["straight", "premultiplied"]
BACKGROUND = (14, 15, 19)  # sRGB bytes


class Picture:
    """Colour is the light that reaches the eye. Alpha is how much of the background is hidden."""

    def __init__(self) -> None:
        self._target = Target(LIGHT)

    def begin(self, stage: Stage) -> None:
        self._target.bind(stage.size)
        GL.glClearBufferfv(GL.GL_COLOR, 0, np.zeros(4, np.float32))
        GL.glEnable(GL.GL_BLEND)

    def develop(self, stage: Stage, framebuffer: int, alpha: Alpha | None) -> None:
        """Replaces what is in `framebuffer`. With no `alpha`, the picture goes over the background."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glDisable(GL.GL_BLEND)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._target.texture)
        uniforms = {"picture": 0, "background": np.divide(BACKGROUND, 255)}
        stage.use("develop", (alpha or "opaque").upper(), uniforms=uniforms)
        draw_quad()

    def release(self) -> None:
        self._target.release()
