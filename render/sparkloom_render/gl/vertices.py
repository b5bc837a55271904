"""Vertex arrays, each with the one buffer that it draws from."""

import ctypes

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL


class _Vertices:
    def __init__(self, binding: int, content: NDArray[np.generic]) -> None:
        self._array, self._buffer = int(GL.glGenVertexArrays(1)), int(GL.glGenBuffers(1))
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(binding, self._buffer)
        GL.glBufferData(binding, content.nbytes, content, GL.GL_STATIC_DRAW)

    def release(self) -> None:
        GL.glDeleteVertexArrays(1, [self._array])
        GL.glDeleteBuffers(1, [self._buffer])


class Model(_Vertices):
    def __init__(self, vertices: NDArray[np.float32]) -> None:
        """A row is a position and a normal. Each three rows make a triangle."""
        super().__init__(GL.GL_ARRAY_BUFFER, vertices)
        self.vertices = vertices
        for attribute in range(2):
            GL.glVertexAttribPointer(attribute, 3, GL.GL_FLOAT, False, 24, ctypes.c_void_p(12 * attribute))
            GL.glEnableVertexAttribArray(attribute)

    def draw(self, copies: int = 1) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLES, 0, len(self.vertices), copies)


class QuadBatch(_Vertices):
    """Draws any number of quads in one call. Instances of a single quad would leave vector lanes idle."""

    QUADS = 128

    def __init__(self) -> None:
        indices = 4 * np.arange(self.QUADS)[:, None] + (0, 1, 2, 2, 1, 3)
        super().__init__(GL.GL_ELEMENT_ARRAY_BUFFER, indices.astype(np.uint16))

    def draw(self, quads: int) -> None:
        """The shader must hide those that the last instance has to spare."""
        GL.glBindVertexArray(self._array)
        indices, instances = 6 * min(quads, self.QUADS), -(-quads // self.QUADS)
        GL.glDrawElementsInstanced(GL.GL_TRIANGLES, indices, GL.GL_UNSIGNED_SHORT, None, instances)
