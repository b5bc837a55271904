"""Off-screen framebuffers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from OpenGL.error import GLError

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL
from sparkloom_render.gl.texture import Texture, require_fit


class PixelFormat(NamedTuple):
    """As OpenGL stores it, and as it is read back."""

    internal: int
    layout: int
    component: int
    dtype: str


LIGHT = PixelFormat(GL.GL_RGBA16F, GL.GL_RGBA, GL.GL_HALF_FLOAT, "float16")
FLOATS = PixelFormat(GL.GL_RGBA32F, GL.GL_RGBA, GL.GL_FLOAT, "float32")
BYTES = PixelFormat(GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, "uint8")
INTEGERS = PixelFormat(GL.GL_RGBA32I, GL.GL_RGBA_INTEGER, GL.GL_INT, "int32")
DEPTH = PixelFormat(GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, "float32")


class Target:
    """Textures to draw into: one for each format, with any DEPTH last."""

    def __init__(self, *formats: PixelFormat, samples: int = 0, smooth: bool = False) -> None:
        self._formats, self._samples = formats, samples
        self._filter = GL.GL_LINEAR if smooth else GL.GL_NEAREST
        self.size = (0, 0)
        self.framebuffer = int(GL.glGenFramebuffers(1))
        self.textures = [
            Texture(GL.GL_TEXTURE_2D_MULTISAMPLE if samples else GL.GL_TEXTURE_2D) for _ in formats
        ]

    def bind(self, size: tuple[int, int]) -> None:
        """Sends drawing here, first resizing if need be."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        if size != self.size:
            self.size = (0, 0)
            require_fit(*size, "a picture of")
            try:
                self._allocate(*size)
            except GLError as error:
                raise GraphicsError("The driver has no room for this picture.", "Make it smaller.") from error
            self.size = size
        GL.glViewport(0, 0, *size)

    def read(self) -> NDArray[Any]:
        """The first texture, shaped (height, width, 4), top row first."""
        (width, height), (_, layout, component, dtype) = self.size, self._formats[0]
        pixels = np.empty((height, width, 4), dtype)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        GL.glReadPixels(0, 0, width, height, layout, component, pixels)
        return pixels[::-1]

    def copy_to(self, framebuffer: int, size: tuple[int, int]) -> None:
        """Stretches the first texture over a framebuffer, and sends drawing there."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.framebuffer)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        smoothing = GL.GL_NEAREST if size == self.size else GL.GL_LINEAR
        GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, smoothing)
        GL.glViewport(0, 0, *size)

    def release(self) -> None:
        GL.glDeleteFramebuffers(1, [self.framebuffer])
        for texture in self.textures:
            texture.release()

    def _allocate(self, width: int, height: int) -> None:
        colours = [
            GL.GL_COLOR_ATTACHMENT0 + place for place, each in enumerate(self._formats) if each != DEPTH
        ]
        places = [*colours, GL.GL_DEPTH_ATTACHMENT]
        for texture, pixels, place in zip(self.textures, self._formats, places, strict=False):
            texture.bind(0)
            if self._samples:
                GL.glTexImage2DMultisample(texture.kind, self._samples, pixels.internal, width, height, True)
            else:
                internal, layout, component, _ = pixels
                GL.glTexImage2D(texture.kind, 0, internal, width, height, 0, layout, component, None)
                texture.set_filter(self._filter, self._filter)
            GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, place, texture.name, 0)
        GL.glDrawBuffers(len(colours) or 1, colours or [GL.GL_NONE])
        GL.glReadBuffer(colours[0] if colours else GL.GL_NONE)
