"""Columns of numbers that a shader reads by row, in any order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms

Column = NDArray[np.float32]
FLOAT_BYTES = 4


class Table:
    """A buffer texture holding one column after another.

    Columns upload as the simulation stores them, with no interleaving. Unlike vertex attributes they can be
    read in any order, so sorting sends row numbers only.
    """

    def __init__(self) -> None:
        self.rows = 0
        self._capacity = 0  # in floats
        self._most = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_BUFFER_SIZE))
        self._buffer = int(GL.glGenBuffers(1))
        self._texture = int(GL.glGenTextures(1))

    def upload(self, parts: Sequence[Sequence[Column]]) -> None:
        """Each part has the same columns, and its rows follow those of the part before."""
        self.rows = sum(len(part[0]) for part in parts)
        self._reserve(len(parts[0]))
        offset = 0
        for column in zip(*parts, strict=True):
            for run in column:
                GL.glBufferSubData(GL.GL_TEXTURE_BUFFER, offset, run.nbytes, run)
                offset += run.nbytes

    def bind(self) -> Uniforms:
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, GL.GL_R32F, self._buffer)
        return {"table": 0, "table_rows": self.rows}

    def release(self) -> None:
        GL.glDeleteTextures(1, [self._texture])
        GL.glDeleteBuffers(1, [self._buffer])

    def _reserve(self, columns: int) -> None:
        needed = columns * self.rows
        if needed > self._most:
            raise GraphicsError(
                f"This driver cannot draw {self.rows:,} particles at once.",
                f"Keep those that share a look under {self._most // columns:,}.",
            )
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        if needed > self._capacity:  # fresh memory costs ten times the copy, so it is kept
            self._capacity = min(needed * 3 // 2, self._most)
            GL.glBufferData(GL.GL_TEXTURE_BUFFER, self._capacity * FLOAT_BYTES, None, GL.GL_STREAM_DRAW)
