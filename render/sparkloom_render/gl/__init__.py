"""Thin owners of OpenGL objects, which know nothing of particles. Import `GL` from here."""

import os

# With debug output on, PyOpenGL stops reporting errors once a context has been recreated.
os.environ.setdefault("PYOPENGL_ERROR_DEBUG_OUTPUT", "0")

from OpenGL import GL, platform

from sparkloom_render.errors import GraphicsError

__all__ = ["GL", "has_context", "require_context"]


def has_context() -> bool:
    return bool(platform.GetCurrentContext())


def require_context() -> None:
    """Raises GraphicsError unless a context of version 3.3 or later is current."""
    if not (has_context() and bool(GL.glGetString)):  # false with no GL library
        raise GraphicsError("There is no OpenGL context to draw with.")
    version = GL.glGetString(GL.GL_VERSION).decode().split()[0]
    if not version[0].isdigit() or [int(part) for part in version.split(".")[:2]] < [3, 3]:
        raise GraphicsError(f"This machine's OpenGL is version {version}.")
