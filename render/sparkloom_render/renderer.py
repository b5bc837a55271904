"""The order of the passes, for the viewport and for files alike."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL, require_context
from sparkloom_render.gl.programs import Programs
from sparkloom_render.gl.target import BYTES, Target
from sparkloom_render.guides import draw_grid, draw_ring
from sparkloom_render.picking import Pick, Picker
from sparkloom_render.picture import Alpha, Picture
from sparkloom_render.scene import Scene
from sparkloom_render.stage import Stage
from sparkloom_render.view import Size, View
from sparkloom_sim import Frame


class Renderer:
    """Belongs to the OpenGL context that is current when it is made, which every call needs current."""

    def __init__(self) -> None:
        require_context()
        self._programs = Programs()
        self._scene = Scene()
        self._picture = Picture()
        self._picker = Picker()
        self._image = Target(BYTES)
        self._no_vertices = int(GL.glGenVertexArrays(1))  # the core profile draws nothing without one

    def draw(
        self,
        frame: Frame | None,
        view: View,
        size: Size,
        *,
        framebuffer: int = 0,
        grid: bool = False,
        highlight: Pick | None = None,
        alpha: Alpha | None = None,
    ) -> None:
        """Fills `framebuffer` with the picture in sRGB, opaque unless `alpha` says how to store coverage."""
        if min(size) < 1:
            return
        stage = Stage(self._programs, view, size)
        with self._own_state():
            self._scene.load(frame)
            self._picture.begin(stage)
            if grid:
                draw_grid(stage)
            self._scene.draw(stage)
            GL.glBindVertexArray(self._no_vertices)
            self._picture.develop(stage, framebuffer, alpha)
            if frame is not None and highlight is not None:
                GL.glEnable(GL.GL_BLEND)
                draw_ring(stage, frame, highlight)

    def image(
        self,
        frame: Frame | None,
        view: View,
        size: Size,
        *,
        grid: bool = False,
        highlight: Pick | None = None,
        alpha: Alpha | None = None,
    ) -> NDArray[np.uint8]:
        """What `draw` gives, as RGBA bytes shaped (height, width, 4), top row first."""
        with self._own_state():
            self._image.bind(size)
            framebuffer = self._image.framebuffer
            self.draw(frame, view, size, framebuffer=framebuffer, grid=grid, highlight=highlight, alpha=alpha)
            return self._image.read()

    def pick(self, frame: Frame | None, view: View, size: Size, x: float, y: float) -> Pick | None:
        """The nearest visible particle at, or a few pixels from, a point counted from the top left."""
        with self._own_state():
            self._scene.load(frame)
            return self._picker.pick(self._scene, Stage(self._programs, view, size, picking=True), x, y)

    def release(self) -> None:
        """Frees everything that the renderer holds in its context."""
        for owner in (self._programs, self._scene, self._picture, self._picker, self._image):
            owner.release()
        GL.glDeleteVertexArrays(1, [self._no_vertices])

    @contextmanager
    def _own_state(self) -> Iterator[None]:
        """Sets the state that the passes assume, since a toolkit may paint with the same context."""
        framebuffer = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        for switch in (GL.GL_BLEND, GL.GL_DEPTH_TEST, GL.GL_SCISSOR_TEST, GL.GL_STENCIL_TEST, GL.GL_DITHER):
            GL.glDisable(switch)
        GL.glDepthMask(GL.GL_TRUE)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindVertexArray(self._no_vertices)
        try:
            yield
        finally:
            GL.glDisable(GL.GL_BLEND)
            GL.glUseProgram(0)
            GL.glBindVertexArray(0)
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
