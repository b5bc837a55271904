"""An OpenGL context with no window, through Qt: for the editor's exports, and where there is no EGL."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from sparkloom_render import GraphicsError


def offscreen_surface() -> QOffscreenSurface:
    """Only the main thread can make one. Any thread can then draw with it."""
    if QGuiApplication.instance() is None:
        QGuiApplication([])  # PySide keeps it alive
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface = QOffscreenSurface()
    surface.setFormat(wanted)
    surface.create()
    return surface


@contextmanager
def offscreen_context(surface: QOffscreenSurface | None = None) -> Iterator[None]:
    """Keeps a new OpenGL 3.3 core context current for the length of the block."""
    surface = surface or offscreen_surface()
    context = QOpenGLContext()
    context.setFormat(surface.requestedFormat())
    if not (context.create() and context.makeCurrent(surface)):
        raise GraphicsError("Qt gave no OpenGL context to draw with.")
    try:
        yield
    finally:
        context.doneCurrent()
        del context  # on its own thread, and not wherever an error's traceback is dropped
