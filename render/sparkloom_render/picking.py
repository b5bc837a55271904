"""Finding the particle under the pointer, by drawing row numbers in place of light."""

import math
from typing import NamedTuple

import numpy as np

from sparkloom_render.gl import GL
from sparkloom_render.gl.target import DEPTH, INTEGERS, Target
from sparkloom_render.scene import Scene
from sparkloom_render.skins import FIRST_GARMENT
from sparkloom_render.stage import Stage

REACH = 6  # pixels by which a click may miss
NOTHING = -1


class Pick(NamedTuple):
    """Names one particle, in whichever frames it is alive."""

    emitter: str
    id: int


class Picker:
    def __init__(self) -> None:
        self._target = Target(INTEGERS, DEPTH)

    def pick(self, scene: Scene, stage: Stage, x: float, y: float) -> Pick | None:
        width, height = stage.size
        if not (0 <= x < width and 0 <= y < height):
            return None
        self._target.bind((2 * REACH + 1, 2 * REACH + 1))
        # The whole picture is laid over the small target, with the clicked pixel at its centre.
        GL.glViewport(REACH - math.floor(x), REACH - (height - 1 - math.floor(y)), width, height)
        GL.glClearBufferiv(GL.GL_COLOR, 0, np.full(4, NOTHING, np.int32))
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_DEPTH_TEST)
        scene.solids.draw(stage, scene.uniforms)
        scene.liquids.draw_drops(stage, scene.uniforms)
        scene.draw_quads(stage)
        GL.glDisable(GL.GL_DEPTH_TEST)

        pixels = self._target.read()
        miss = np.hypot(*np.ogrid[-REACH : REACH + 1, -REACH : REACH + 1])
        hit = (pixels[..., 0] != NOTHING) & (miss <= REACH)
        if not hit.any():
            return None
        number, row = pixels[hit][miss[hit].argmin(), :2].tolist()
        if number >= FIRST_GARMENT:  # then `row` is a face
            garment = scene.solids.skins.garments[number - FIRST_GARMENT]
            layer = garment.layer
            return Pick(layer.emitter, int(layer.particles.id[garment.row_near(row, stage, (x, y))]))
        run = scene.runs[number]
        return Pick(run.layer.emitter, run.particle_id(row))

    def release(self) -> None:
        self._target.release()
