"""The half-float picture that everything is drawn into, and its conversion to sRGB."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.backdrop import Backdrop
from sparkloom_render.bloom import Bloom
from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import draw_quad
from sparkloom_render.gl.target import FLOATS, LIGHT, Target
from sparkloom_render.solids import Solids
from sparkloom_render.stage import Stage, Unit
from sparkloom_sim.nodes import scene

Alpha = Literal["straight", "premultiplied"]
BACKGROUND = tuple(bytes.fromhex(scene.Picture.background.default[1:7]))  # the default, in sRGB bytes


class Picture:
    """Colour is the light that reaches the eye. Alpha is how much of the background is hidden.

    The light is linear, unless the Picture node blends in sRGB. See blending.glsl.
    """

    def __init__(self) -> None:
        self._target, self._bloom = Target(LIGHT, smooth=True), Bloom()
        self._mean = Target(FLOATS, smooth=True)
        self._moments = 0  # in the mean
        self._backdrop = Backdrop()

    def begin(self, stage: Stage, solids: Solids, *, background: bool, grid: bool = False) -> None:
        self._moments = 0
        self._backdrop.draw(stage, solids, self._target, background=background, grid=grid)
        GL.glEnable(GL.GL_BLEND)

    def gather(self, stage: Stage, moments: int) -> None:
        """Takes what was drawn into a running mean, which is then of that many `moments`."""
        self._mean.bind(stage.size)
        (GL.glEnable if moments > 1 else GL.glDisable)(GL.GL_BLEND)
        GL.glBlendColor(0, 0, 0, 1 / moments)
        GL.glBlendFunc(GL.GL_CONSTANT_ALPHA, GL.GL_ONE_MINUS_CONSTANT_ALPHA)
        stage.use("overlay", uniforms={"source": self._target.textures[0].bind(Unit.SOURCE)})
        draw_quad()
        self._moments = moments

    def develop(self, stage: Stage, framebuffer: int, alpha: Alpha | None, *, linear: bool = False) -> None:
        """Replaces what is in `framebuffer`. Light that stays `linear` is not tone mapped or clipped."""
        GL.glDisable(GL.GL_BLEND)
        source = self._mean if self._moments else self._target
        params, gain = stage.picture, 2 ** stage.picture["exposure"]
        tones = "linear" if linear else params["tone_mapping"]
        defines = [(alpha or "opaque").upper(), tones.upper(), f"SCALE {stage.scale}"]
        uniforms = {"gain": gain}
        if params["bloom"] is not None and stage.purpose == "DRAWING":
            glow = self._bloom.spread(stage, source, gain)
            uniforms |= {
                "bloom": glow.textures[0].bind(Unit.SECOND_SOURCE),
                "bloom_gain": params["bloom"] * gain,
            }
            defines.append("BLOOM")
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glViewport(0, 0, *(side // stage.scale for side in stage.size))
        stage.use("develop", *defines, uniforms={**uniforms, "source": source.textures[0].bind(Unit.SOURCE)})
        draw_quad()

    def read(self) -> NDArray[np.float16]:
        """What was drawn, undeveloped."""
        return self._target.read()

    def release(self) -> None:
        for owner in (self._target, self._mean, self._bloom, self._backdrop):
            owner.release()
