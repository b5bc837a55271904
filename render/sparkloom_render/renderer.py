"""The order of the passes, for the viewport and for files alike."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL, require_context
from sparkloom_render.gl.programs import Programs
from sparkloom_render.gl.target import BYTES, LIGHT, Target
from sparkloom_render.guides import draw_ring
from sparkloom_render.motion import Motion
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
        self._image, self._linear_image = Target(BYTES), Target(LIGHT)
        self._blurred = Target(BYTES)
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
        sharpness: float = 1.0,
    ) -> None:
        """Fills `framebuffer` with the picture in sRGB, opaque unless `alpha` says how to store coverage.

        A `share` below 1 draws only that part of the particles: the same ones in every frame.
        A `sharpness` below 1 draws at that part of the width and height, and stretches the result.
        """
        if min(size) < 1:
            return
        with self._own_state():
            self._scene.load(frame, share, velocities=mode == "velocity")
            shown = self._stage(view, size, "OVERDRAW" if mode == "overdraw" else "DRAWING")
            if mode == "velocity":  # its colours are data, which bloom and exposure would falsify
                shown = replace(shown, picture=default_params("picture"))
            drawn = math.ceil(size[0] * sharpness), math.ceil(size[1] * sharpness)
            stage = self._draw_light(replace(shown, size=drawn), background=alpha is None, grid=grid)
            if drawn == size:
                self._picture.develop(stage, framebuffer, alpha)
            else:
                self._blurred.bind(drawn)
                self._picture.develop(stage, self._blurred.framebuffer, alpha)
                self._blurred.copy_to(framebuffer, size)
            if frame is not None and highlight is not None:
                GL.glEnable(GL.GL_BLEND)
                draw_ring(shown, frame, highlight)

    def image(self, frame: Frame | None, view: View, size: Size, **options: Any) -> NDArray[np.uint8]:
        """What `draw` gives with these options, as RGBA bytes shaped (height, width, 4), top row first."""
        with self._own_state():
            self._image.bind(size)
            self.draw(frame, view, size, framebuffer=self._image.framebuffer, **options)
            return self._image.read()

    def exposure(
        self,
        moments: Iterable[tuple[Frame, View]],
        size: Size,
        *,
        alpha: Alpha | None = None,
        supersample: int = 1,
        blurred: bool = False,
        linear: bool = False,
    ) -> NDArray[Any]:
        """An `image` of one moment or, if `blurred`, of the mean light of several. `linear` gives floats."""
        for count, (frame, view) in enumerate(moments, 1):
            with self._own_state():
                self._scene.load(frame)
                shown = self._stage(view, size, "DRAWING")
                stage = self._draw_light(shown, background=alpha is None, supersample=supersample)
                if blurred:
                    self._picture.gather(stage, count)
        with self._own_state():
            image = self._linear_image if linear else self._image
            image.bind(size)
            self._picture.develop(stage, image.framebuffer, alpha, linear=linear)
            return image.read()

    def motion(self, frame: Frame, view: View, later: Frame, later_view: View, size: Size) -> NDArray[Any]:
        """The pixels right and down that quads move by `later`, and then how strongly they show."""
        with self._own_state():
            self._scene.load(frame, motion=Motion(frame, later))
            stage = self._stage(view, size, "MOTION")
            self._picture.begin(stage, self._scene.solids, background=False)
            self._scene.draw_quads(stage, later_world_to_clip=later_view.matrix(size))
            sums = self._picture.read().astype(np.float32)
        return np.dstack([sums[..., :2] / np.maximum(sums[..., 2:3], 1e-6) * size, sums[..., 2]])

    def pick(
        self, frame: Frame | None, view: View, size: Size, x: float, y: float, *, mode: Mode = "picture"
    ) -> Pick | None:
        """The nearest visible particle at, or a few pixels from, a point counted from the top left."""
        with self._own_state():
            self._scene.load(frame, velocities=mode == "velocity")
            return self._picker.pick(self._scene, self._stage(view, size, "PICKING"), x, y)

    @property
    def triangles(self) -> int:
        """How many the particles of the last picture took, but for surfaces that no `share` would thin."""
        return self._scene.triangles

    @staticmethod
    def finish() -> None:
        """Waits until all that was drawn is done, so that it can be timed."""
        GL.glFinish()

    def release(self) -> None:
        """Frees everything that the renderer holds in its context."""
        for owner in (
            self._programs,
            self._scene,
            self._picture,
            self._picker,
            self._image,
            self._linear_image,
            self._blurred,
        ):
            owner.release()
        GL.glDeleteVertexArrays(1, [self._no_vertices])

    def _draw_light(
        self, shown: Stage, *, background: bool, grid: bool = False, supersample: int = 1
    ) -> Stage:
        """Draws the loaded scene into the picture. Returns the stage at the size that was drawn."""
        scene, is_overdraw = self._scene, shown.purpose == "OVERDRAW"
        scale = max(supersample, 2 if shown.picture["anti_aliasing"] == "supersample" else 1)
        stage = replace(shown, size=(shown.size[0] * scale, shown.size[1] * scale), scale=scale)
        scene.prepare(stage)
        GL.glBindVertexArray(self._no_vertices)
        self._picture.begin(
            stage, scene.solids, background=background and not is_overdraw, grid=grid and not is_overdraw
        )
        scene.draw(stage)
        return stage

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
