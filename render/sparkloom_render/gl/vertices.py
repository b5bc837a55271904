"""Vertex arrays, with the buffers that they draw from."""

import ctypes
from collections.abc import Sequence
from typing import Any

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
        self.low, self.high = vertices[:, :3].min(axis=0), vertices[:, :3].max(axis=0)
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


class Mesh:
    """Triangles that change from frame to frame."""

    def __init__(self) -> None:
        self._array, self._buffers = int(GL.glGenVertexArrays(1)), GL.glGenBuffers(2).tolist()
        self._indices = 0

    def upload(self, attributes: Sequence[NDArray[Any]], faces: NDArray[Any]) -> None:
        """Each attribute has a row for each corner."""
        table = np.concatenate(attributes, axis=1, dtype=np.float32)
        GL.glBindVertexArray(self._array)
        bindings = GL.GL_ARRAY_BUFFER, GL.GL_ELEMENT_ARRAY_BUFFER
        contents = np.ascontiguousarray(table), np.ascontiguousarray(faces, np.uint32)
        for binding, buffer, content in zip(bindings, self._buffers, contents, strict=True):
            GL.glBindBuffer(binding, buffer)
            GL.glBufferData(binding, content.nbytes, content, GL.GL_STREAM_DRAW)
        offset, stride = 0, 4 * table.shape[1]
        for place, width in enumerate(attribute.shape[1] for attribute in attributes):
            GL.glVertexAttribPointer(place, width, GL.GL_FLOAT, False, stride, ctypes.c_void_p(offset))
            GL.glEnableVertexAttribArray(place)
            offset += 4 * width
        self._indices = faces.size

    def draw(self, copies: int = 1) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawElementsInstanced(GL.GL_TRIANGLES, self._indices, GL.GL_UNSIGNED_INT, None, copies)

    def release(self) -> None:
        GL.glDeleteVertexArrays(1, [self._array])
        GL.glDeleteBuffers(2, self._buffers)
