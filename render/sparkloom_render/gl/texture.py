"""Textures that are filled from arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL


class Texture:
    def __init__(self, kind: int = GL.GL_TEXTURE_2D) -> None:
        self.kind, self.name = kind, int(GL.glGenTextures(1))

    def bind(self, unit: int) -> int:
        """Returns the unit, as the value for a sampler uniform."""
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(self.kind, self.name)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        return unit

    def set_filter(self, shrinking: int, growing: int = GL.GL_LINEAR) -> None:
        self.bind(0)
        GL.glTexParameteri(self.kind, GL.GL_TEXTURE_MIN_FILTER, shrinking)
        GL.glTexParameteri(self.kind, GL.GL_TEXTURE_MAG_FILTER, growing)
        for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R):
            GL.glTexParameteri(self.kind, axis, GL.GL_CLAMP_TO_EDGE)

    def upload_image(self, light: NDArray[Any]) -> None:
        """`light` is shaped (height, width, 4)."""
        height, width, _ = light.shape
        require_fit(width, height, "textures of")
        self.set_filter(GL.GL_LINEAR_MIPMAP_LINEAR)
        halves = np.ascontiguousarray(light, np.float16)
        GL.glTexImage2D(self.kind, 0, GL.GL_RGBA16F, width, height, 0, GL.GL_RGBA, GL.GL_HALF_FLOAT, halves)
        GL.glGenerateMipmap(self.kind)

    def upload_volume(self, values: NDArray[Any]) -> None:
        """`values` is indexed by z, y and x."""
        self.set_filter(GL.GL_LINEAR)
        floats = np.ascontiguousarray(values, np.float32)
        depth, height, width = values.shape
        GL.glTexImage3D(self.kind, 0, GL.GL_R32F, width, height, depth, 0, GL.GL_RED, GL.GL_FLOAT, floats)

    def release(self) -> None:
        GL.glDeleteTextures(1, [self.name])


def require_fit(width: int, height: int, what: str) -> None:
    largest = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE))
    if max(width, height) > largest:
        raise GraphicsError(
            f"This driver cannot draw {what} {width}x{height} pixels.", f"Keep each side within {largest}."
        )
