"""The half-float picture that everything is drawn into, and its conversion to sRGB."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.bloom import Bloom
from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import draw_quad
from sparkloom_render.gl.target import FLOATS, LIGHT, Target
from sparkloom_render.gl.texture import Texture
from sparkloom_render.stage import Stage, Unit
from sparkloom_sim.colour import to_linear
from sparkloom_sim.nodes import scene
from sparkloom_sim.textures.sheets import image_light, image_or_placeholder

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
        self._image = Texture()
        self._image_pixels: NDArray[np.uint8] | None = None
        self._image_is_srgb = False

    def begin(self, stage: Stage, *, background: bool) -> None:
        self._target.bind(stage.size)
        self._moments = 0
        params = stage.picture
        behind = params["background"][:3]
        colour = np.array([*(behind if stage.blends_in_srgb else to_linear(behind)), 1]) * background
        GL.glClearBufferfv(GL.GL_COLOR, 0, colour.astype(np.float32))
        if background and (params["sky"] or params["image"]):
            uniforms = {
                "bottom": params["background"][:3],
                "top": (params["sky"] or params["background"])[:3],
            }
            if params["image"]:
                uniforms |= self._image_uniforms(stage)
            stage.use("background", *(["IMAGE"] if params["image"] else []), uniforms=uniforms)
            draw_quad()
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
        for owner in (self._target, self._mean, self._bloom, self._image):
            owner.release()

    def _image_uniforms(self, stage: Stage) -> dict[str, Any]:
        """The image fills the picture, cropped evenly on two sides."""
        pixels = image_or_placeholder(stage.picture["image"])
        if pixels is not self._image_pixels or stage.blends_in_srgb != self._image_is_srgb:
            self._image.upload_image(image_light(pixels, srgb=stage.blends_in_srgb))
            self._image_pixels, self._image_is_srgb = pixels, stage.blends_in_srgb
        fit = np.divide(stage.size, pixels.shape[1::-1])
        return {"source": self._image.bind(Unit.SOURCE), "crop": fit / fit.max()}
