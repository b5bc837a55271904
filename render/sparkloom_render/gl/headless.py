"""An OpenGL context that needs no display: Mesa's surfaceless EGL platform, so Linux only."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from OpenGL.error import Error as OpenGLError

from sparkloom_render.errors import GraphicsError

PLATFORM_SURFACELESS = 0x31DD  # EGL_MESA_platform_surfaceless


@contextmanager
def headless_context() -> Iterator[None]:
    """Keeps a new OpenGL 3.3 core context current for the length of the block."""
    with ExitStack() as cleanup:
        try:
            _make_current(cleanup)
        except (ImportError, OpenGLError) as error:
            raise GraphicsError("EGL gave no OpenGL context to draw with.") from error
        yield


def _make_current(cleanup: ExitStack) -> None:
    from OpenGL import EGL  # fails where there is no EGL library

    display = EGL.eglGetPlatformDisplay(PLATFORM_SURFACELESS, EGL.EGL_DEFAULT_DISPLAY, None)
    EGL.eglInitialize(display, None, None)  # never terminated: the whole process shares this display
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    wanted = [
        *(EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3),
        *(EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT),
        EGL.EGL_NONE,
    ]
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, wanted)
    cleanup.callback(EGL.eglDestroyContext, display, context)
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
    cleanup.callback(EGL.eglMakeCurrent, display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, EGL.EGL_NO_CONTEXT)
