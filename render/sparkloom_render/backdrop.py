"""What the quads and liquids are drawn over: the background, the grid and the solids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import draw_quad
from sparkloom_render.gl.target import LIGHT, Target
from sparkloom_render.gl.texture import Texture
from sparkloom_render.guides import draw_grid
from sparkloom_render.patches import Patch
from sparkloom_render.solids import Solids
from sparkloom_render.stage import Stage, Unit
from sparkloom_sim.colour import to_linear
from sparkloom_sim.textures.sheets import image_light, image_or_placeholder


class Backdrop:
    """It is kept as a picture, which is far quicker to copy than to draw."""

    def __init__(self) -> None:
        self._target = Target(LIGHT)
        self._drawn: object = None  # all that the picture depends on, but for the solids
        self._image = Texture()
        self._image_pixels: NDArray[Any] | None = None
        self._image_is_srgb = False

    def draw(self, stage: Stage, solids: Solids, picture: Target, *, background: bool, grid: bool) -> None:
        """Replaces what is in `picture`, and sends drawing there. The solids must have been prepared."""
        params = stage.picture
        is_graded = background and bool(params["sky"] or params["image"])
        has_solids = bool(solids) and stage.purpose == "DRAWING"
        if not (is_graded or grid or has_solids):
            _clear(picture, stage, background)
            return
        if background and params["image"]:
            self._load_image(stage)
        wanted = stage, background, grid, has_solids
        patch = solids.take_changes()
        if wanted != self._drawn:
            patch = Patch.whole(stage.size)
        if patch:
            self._drawn = None
            with patch.only():
                _clear(self._target, stage, background)
                if is_graded:
                    self._draw_background(stage)
                GL.glEnable(GL.GL_BLEND)
                if grid:
                    draw_grid(stage)
                if has_solids:
                    solids.overlay(stage)
            self._drawn = wanted
        picture.bind(stage.size)
        self._target.copy_to(picture.framebuffer, stage.size)

    def release(self) -> None:
        self._target.release()
        self._image.release()

    def _load_image(self, stage: Stage) -> None:
        pixels = image_or_placeholder(stage.picture["image"])
        if pixels is not self._image_pixels or stage.blends_in_srgb != self._image_is_srgb:
            self._image.upload_image(image_light(pixels, srgb=stage.blends_in_srgb))
            self._image_pixels, self._image_is_srgb, self._drawn = pixels, stage.blends_in_srgb, None

    def _draw_background(self, stage: Stage) -> None:
        """An image fills the picture, cropped evenly on two sides."""
        params = stage.picture
        uniforms: dict[str, Any] = {
            "bottom": params["background"][:3],
            "top": (params["sky"] or params["background"])[:3],
        }
        if params["image"] and self._image_pixels is not None:
            fit = np.divide(stage.size, self._image_pixels.shape[1::-1])
            uniforms |= {"source": self._image.bind(Unit.SOURCE), "crop": fit / fit.max()}
        stage.use("background", *(["IMAGE"] if params["image"] else []), uniforms=uniforms)
        draw_quad()


def _clear(target: Target, stage: Stage, background: bool) -> None:
    target.bind(stage.size)
    behind = stage.picture["background"][:3]
    colour = np.array([*(behind if stage.blends_in_srgb else to_linear(behind)), 1]) * background
    GL.glClearBufferfv(GL.GL_COLOR, 0, colour.astype(np.float32))
