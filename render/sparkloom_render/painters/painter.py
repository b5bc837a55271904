"""What all types of renderer node share: uploading, blending, sorting, and naming a picked row."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL
from sparkloom_render.gl.table import Column, Table
from sparkloom_render.stage import Stage
from sparkloom_render.view import View
from sparkloom_sim import Layer, Particles

# The target holds light and coverage, so blend modes differ only in how much of what lies behind they hide.
HIDING = {"additive": 0.0, "alpha": 1.0}
ROW_ATTRIBUTE = 0  # `sorted_row` in particle.glsl


class Painter(ABC):
    """Draws, in one call, all the layers that have the same node type and parameters."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        self.params = params
        self.hiding = HIDING[params["blend"]]
        self.depth = 0.0  # of the median particle when last sorted, in metres from the eye
        self._layers: Sequence[Layer] = ()
        self._sorted_for: View | None = None
        self._table = Table()
        self._order = int(GL.glGenBuffers(1))
        self._vertices = int(GL.glGenVertexArrays(1))

    @abstractmethod
    def columns(self, particles: Particles) -> Sequence[Column]:
        """What the vertex shader reads from the table."""

    @abstractmethod
    def shader(self) -> tuple[str, ...]:
        """The program's name, then the names to define in it."""

    def draw_instances(self, count: int) -> None:
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)

    def load(self, layers: Sequence[Layer]) -> None:
        self._layers, self._sorted_for = layers, None
        self._table.upload([self.columns(layer.particles) for layer in layers])

    def sort(self, view: View) -> None:
        """Orders the rows from back to front, where the blend makes that matter."""
        if not self.hiding or view == self._sorted_for:
            return
        back = view.axes[2].astype(np.float32)
        with np.errstate(all="ignore"):  # a particle may have flown off to infinity
            nearness = np.concatenate(
                [np.einsum("ij,j->i", layer.particles.position, back) for layer in self._layers]
            )
        order = ascending_rows(nearness)
        self.depth = view.depth((0, 0, 0)) - float(nearness[order[len(order) // 2]])
        self._sorted_for = view
        GL.glBindVertexArray(self._vertices)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._order)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, order.nbytes, order, GL.GL_STREAM_DRAW)
        GL.glVertexAttribIPointer(ROW_ATTRIBUTE, 1, GL.GL_INT, 0, None)
        GL.glVertexAttribDivisor(ROW_ATTRIBUTE, 1)
        GL.glEnableVertexAttribArray(ROW_ATTRIBUTE)

    def draw(self, stage: Stage, number: int) -> None:
        """`number` is what the picking pass writes to say that this painter drew a pixel."""
        order = "SORTED" if self._sorted_for else "UNSORTED"
        uniforms = {**self._table.bind(), "hiding": self.hiding, "painter": number}
        stage.use(*self.shader(), order, uniforms=uniforms)
        GL.glBindVertexArray(self._vertices)
        self.draw_instances(self._table.rows)

    def identify(self, row: int) -> tuple[str, int]:
        """The emitter and particle id of a row of the table."""
        for layer in self._layers:
            if row < len(layer.particles):
                return layer.emitter, int(layer.particles.id[row])
            row -= len(layer.particles)
        raise IndexError(row)

    def release(self) -> None:
        self._table.release()
        GL.glDeleteBuffers(1, [self._order])
        GL.glDeleteVertexArrays(1, [self._vertices])


def ascending_rows(values: Column) -> NDArray[np.int32]:
    """A stable argsort, so that particles at one depth keep their birth order and do not flicker.

    Sorting integers that hold the value above the row is several times quicker than numpy's own.
    """
    bits = values.view(np.int32)
    keys = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits).astype(np.int64) << 32
    keys |= np.arange(len(values))
    keys.sort()
    return keys.astype(np.int32)
