"""Columns of numbers that a shader reads by index, in any order."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL

WORD_BYTES = 4


class Table:
    """A buffer texture of 32-bit words, holding one column after another.

    Columns upload as the simulation stores them, with no interleaving. Unlike vertex attributes they can be
    read in any order, so sorting sends row numbers only.
    """

    def __init__(self) -> None:
        self._capacity = 0  # in words
        self._most = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_BUFFER_SIZE))
        self._buffer = int(GL.glGenBuffers(1))
        self._texture = int(GL.glGenTextures(1))

    def upload(self, columns: Sequence[NDArray[Any]]) -> None:
        self._reserve(sum(column.size for column in columns))
        offset = 0
        for column in columns:
            GL.glBufferSubData(GL.GL_TEXTURE_BUFFER, offset, column.nbytes, column)
            offset += column.nbytes

    def bind(self, unit: int) -> int:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, GL.GL_R32I, self._buffer)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        return unit

    def release(self) -> None:
        GL.glDeleteTextures(1, [self._texture])
        GL.glDeleteBuffers(1, [self._buffer])

    def _reserve(self, needed: int) -> None:
        if needed > self._most:
            raise GraphicsError(
                "This driver cannot draw so many particles at once.",
                f"Use at most {self._most * 100 // needed}% as many, or fewer trail points.",
            )
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        if needed > self._capacity:  # fresh memory costs ten times the copy, so it is kept
            self._capacity = min(needed * 3 // 2, self._most)
            GL.glBufferData(GL.GL_TEXTURE_BUFFER, self._capacity * WORD_BYTES, None, GL.GL_STREAM_DRAW)
