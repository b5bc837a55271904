"""Off-screen framebuffers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL


class PixelFormat(NamedTuple):
    """Four channels, as OpenGL stores them and as they are read back."""

    internal: int
    layout: int
    component: int
    dtype: str


LIGHT = PixelFormat(GL.GL_RGBA16F, GL.GL_RGBA, GL.GL_HALF_FLOAT, "float16")
BYTES = PixelFormat(GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, "uint8")
INTEGERS = PixelFormat(GL.GL_RGBA32I, GL.GL_RGBA_INTEGER, GL.GL_INT, "int32")


class Target:
    """A texture to draw into, with a depth buffer if asked."""

    def __init__(self, pixels: PixelFormat, *, depth: bool = False) -> None:
        self._pixels = pixels
        self._size = (0, 0)
        self.framebuffer = int(GL.glGenFramebuffers(1))
        self.texture = int(GL.glGenTextures(1))
        self._depth = int(GL.glGenRenderbuffers(1)) if depth else 0

    def bind(self, size: tuple[int, int]) -> None:
        """Sends drawing here, first resizing if need be."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        if size != self._size:
            self._allocate(*size)
            self._size = size
        GL.glViewport(0, 0, *size)

    def read(self) -> NDArray[Any]:
        """Shaped (height, width, 4), top row first."""
        width, height = self._size
        pixels = np.empty((height, width, 4), self._pixels.dtype)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        GL.glReadPixels(0, 0, width, height, self._pixels.layout, self._pixels.component, pixels)
        return pixels[::-1]

    def release(self) -> None:
        GL.glDeleteFramebuffers(1, [self.framebuffer])
        GL.glDeleteTextures(1, [self.texture])
        GL.glDeleteRenderbuffers(1, [self._depth])

    def _allocate(self, width: int, height: int) -> None:
        largest = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE))
        if max(width, height) > largest:
            raise GraphicsError(
                f"This driver cannot draw {width}x{height} pixels.", f"Keep each side within {largest}."
            )
        internal, layout, component, _ = self._pixels
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.texture)
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, internal, width, height, 0, layout, component, None)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, self.texture, 0)
        if self._depth:
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._depth)
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH_COMPONENT24, width, height)
            GL.glFramebufferRenderbuffer(
                GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_RENDERBUFFER, self._depth
            )
