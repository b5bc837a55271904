"""The order of the passes, for the viewport and for files alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL, require_context
from sparkloom_render.gl.programs import Programs
from sparkloom_render.gl.target import BYTES, Target
from sparkloom_render.guides import draw_grid, draw_ring
from sparkloom_render.picking import Pick, Picker
from sparkloom_render.picture import Alpha, Picture
from sparkloom_render.runs import SHADER_CONSTANTS
from sparkloom_render.scene import Scene
from sparkloom_render.stage import Stage
from sparkloom_render.view import Size, View
from sparkloom_sim import Frame
from sparkloom_sim.runtime.props import default_params

Mode = Literal["picture", "overdraw", "velocity"]


class Renderer:
    """Belongs to the OpenGL context that is current when it is made, which every call needs current."""

    def __init__(self) -> None:
        require_context()
        self._programs = Programs(SHADER_CONSTANTS)
        self._scene = Scene()
        self._picture = Picture()
        self._picker = Picker()
        self._image = Target(BYTES)
        self._no_vertices = int(GL.glGenVertexArrays(1))  # the core profile draws nothing without one
        GL.glBindVertexArray(0)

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
        mode: Mode = "picture",
        share: float = 1.0,
    ) -> None:
        """Fills `framebuffer` with the picture in sRGB, opaque unless `alpha` says how to store coverage.

        A `share` below 1 draws only that part of the particles: the same ones in every frame.
        """
        if min(size) < 1:
            return
        with self._own_state():
            scene, is_overdraw = self._scene, mode == "overdraw"
            scene.load(frame, share, velocities=mode == "velocity")
            shown = self._stage(view, size, "OVERDRAW" if is_overdraw else "DRAWING")
            if mode == "velocity":  # its colours are data, which bloom and exposure would falsify
                shown = replace(shown, picture=default_params("picture"))
            scale = 2 if shown.picture["anti_aliasing"] == "supersample" else 1
            stage = replace(shown, size=(size[0] * scale, size[1] * scale), scale=scale)
            has_solids = bool(scene.solids) and not is_overdraw
            if has_solids:
                scene.solids.prepare(stage, scene.uniforms)
            GL.glBindVertexArray(self._no_vertices)
            self._picture.begin(stage, background=alpha is None and not is_overdraw)
            if grid and not is_overdraw:
                draw_grid(stage)
            scene.draw_quads(stage, scene.solids.overlay(stage) if has_solids else None)
            self._picture.develop(stage, framebuffer, alpha)
            if frame is not None and highlight is not None:
                GL.glEnable(GL.GL_BLEND)
                draw_ring(shown, frame, highlight)

    def image(self, frame: Frame | None, view: View, size: Size, **options: Any) -> NDArray[np.uint8]:
        """What `draw` gives with these options, as RGBA bytes shaped (height, width, 4), top row first."""
        with self._own_state():
            self._image.bind(size)
            self.draw(frame, view, size, framebuffer=self._image.framebuffer, **options)
            return self._image.read()

    def pick(
        self, frame: Frame | None, view: View, size: Size, x: float, y: float, *, mode: Mode = "picture"
    ) -> Pick | None:
        """The nearest visible particle at, or a few pixels from, a point counted from the top left."""
        with self._own_state():
            self._scene.load(frame, velocities=mode == "velocity")
            return self._picker.pick(self._scene, self._stage(view, size, "PICKING"), x, y)

    @property
    def triangles(self) -> int:
        """How many the particles of the last picture took."""
        return 2 * sum(run.quads for run in self._scene.runs) + self._scene.solids.triangles

    @staticmethod
    def finish() -> None:
        """Waits until all that was drawn is done, so that it can be timed."""
        GL.glFinish()

    def release(self) -> None:
        """Frees everything that the renderer holds in its context."""
        for owner in (self._programs, self._scene, self._picture, self._picker, self._image):
            owner.release()
        GL.glDeleteVertexArrays(1, [self._no_vertices])

    def _stage(self, view: View, size: Size, purpose: str) -> Stage:
        return Stage(self._programs, view, size, self._scene.picture, self._scene.lamps, purpose=purpose)

    @contextmanager
    def _own_state(self) -> Iterator[None]:
        """Sets the state that the passes assume, since a toolkit may paint with the same context."""
        framebuffer = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        for switch in (
            GL.GL_BLEND,
            GL.GL_DEPTH_TEST,
            GL.GL_SCISSOR_TEST,
            GL.GL_STENCIL_TEST,
            GL.GL_DITHER,
            GL.GL_CULL_FACE,
        ):
            GL.glDisable(switch)
        GL.glDepthMask(GL.GL_TRUE)
        GL.glDepthFunc(GL.GL_LEQUAL)  # at equal depths the last one drawn is picked, as it is on top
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
