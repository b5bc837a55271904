"""The glow round bright light: a sum of ever wider blurs, each at half the size of the last."""

import itertools
import math

import numpy as np

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import draw_quad
from sparkloom_render.gl.target import LIGHT, Target
from sparkloom_render.stage import Stage, Unit

FINEST = 1 / 150  # of the picture's height. Finer blurs count for less, so all sizes glow alike.


class Bloom:
    def __init__(self) -> None:
        self._levels: list[Target] = []

    def spread(self, stage: Stage, picture: Target, gain: float) -> Target:
        """The glow of a picture that is to be multiplied by `gain`. It holds as much light as its sources."""
        width, height = stage.size
        count = max(2, math.floor(math.log2(height)) - 1)
        self._levels += [Target(LIGHT, smooth=True) for _ in range(count - len(self._levels))]
        levels = self._levels[:count]
        blurs = 2.0 ** np.arange(-8, count + 1) / height
        weights = np.minimum(blurs / FINEST, 1) / (1 + (blurs / stage.picture["bloom_radius"]) ** 2)
        # The first level stands in for those too fine to have pixels.
        weights = np.append(weights[: 1 - count].sum(), weights[1 - count :]) / weights.sum()

        threshold = stage.picture["bloom_threshold"] / gain
        for index, (source, level) in enumerate(itertools.pairwise([picture, *levels]), start=1):
            level.bind((math.ceil(width / 2**index), math.ceil(height / 2**index)))
            _resample(
                stage, source, 0.75, 1, *(["BRIGHT_ONLY"] if source is picture else []), threshold=threshold
            )
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_CONSTANT_ALPHA)
        for index in reversed(range(count - 1)):
            levels[index].bind(levels[index].size)
            GL.glBlendColor(0, 0, 0, weights[index])
            _resample(stage, levels[index + 1], 0.6, weights[-1] if index == count - 2 else 1)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glDisable(GL.GL_BLEND)
        return levels[0]

    def release(self) -> None:
        while self._levels:
            self._levels.pop().release()


def _resample(
    stage: Stage, source: Target, texels: float, weight: float, *defines: str, threshold: float = 0
) -> None:
    taps = {"source": source.textures[0].bind(Unit.SOURCE), "reach": np.divide(texels, source.size)}
    stage.use("bloom", *defines, uniforms={**taps, "weight": weight, "threshold": threshold})
    draw_quad()
