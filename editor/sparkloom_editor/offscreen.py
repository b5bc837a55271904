"""An OpenGL context with no window, through Qt, for the systems that have no EGL."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from sparkloom_render import GraphicsError


@contextmanager
def offscreen_context() -> Iterator[None]:
    """Keeps a new OpenGL 3.3 core context current for the length of the block."""
    if QGuiApplication.instance() is None:
        QGuiApplication([])  # PySide keeps it alive
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface = QOffscreenSurface()
    surface.setFormat(wanted)
    surface.create()
    context = QOpenGLContext()
    context.setFormat(wanted)
    if not (context.create() and context.makeCurrent(surface)):
        raise GraphicsError("Qt gave no OpenGL context to draw with.")
    try:
        yield
    finally:
        context.doneCurrent()
