"""Work on a thread of its own, which may draw, so that the window never waits."""

import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QOffscreenSurface

import sparkloom_sim as sl
from sparkloom_editor.offscreen import offscreen_context, offscreen_surface
from sparkloom_render import GraphicsError
from sparkloom_render.gl import GL
from sparkloom_render.gl.headless import headless_context
from sparkloom_sim.exchange.job import ExportError, Job

Post = Callable[..., None]  # calls a function with some arguments, on the window's thread


class Lane(QObject):
    """One piece of work at a time. What has been abandoned stops, and is heard from no more."""

    _posted = Signal(threading.Event, partial)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "export")
        self._surface: QOffscreenSurface | None = None
        self._abandoned = threading.Event()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self, job: Job, work: Callable[[Post], object], failed: Callable[[Exception], object], *, draws: bool
    ) -> None:
        """Abandoning the work interrupts its `job`."""
        self.abandon()
        self._abandoned = abandoned = threading.Event()
        interrupt = job.interrupt
        job.interrupt = lambda: abandoned.is_set() or interrupt()
        if draws and self._surface is None:
            self._surface = offscreen_surface()

        def post(function: Callable[..., object], *arguments: object) -> None:
            self._posted.emit(abandoned, partial(function, *arguments))

        def serve() -> None:
            try:
                job.check_interrupt()
                with _own_context(self._surface) if self._surface and draws else nullcontext():
                    work(post)
            except Exception as error:
                if not isinstance(error, sl.Interrupted | ExportError | sl.EffectError | GraphicsError):
                    traceback.print_exception(error)
                post(failed, error.with_traceback(None))

        self._thread.submit(serve)

    def abandon(self) -> None:
        self._abandoned.set()

    def close(self) -> None:
        """Waits until the work has tidied up."""
        self.abandon()
        self._thread.shutdown()

    def _deliver(self, abandoned: threading.Event, call: Callable[[], object]) -> None:
        if not abandoned.is_set():
            call()


@contextmanager
def _own_context(surface: QOffscreenSurface) -> Iterator[None]:
    """Mesa's software renderer draws one thing at a time for each display, so the window would wait for
    every frame. EGL has a display apart.
    """
    with ExitStack() as held:
        held.enter_context(offscreen_context(surface))
        if GL.glGetString(GL.GL_RENDERER).startswith(b"llvmpipe"):
            held.close()
            try:
                held.enter_context(headless_context())
            except GraphicsError:
                held.enter_context(offscreen_context(surface))
        yield


def described(error: Exception) -> str:
    if isinstance(error, ExportError | sl.EffectError | GraphicsError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    return f"Sparkloom ran into an error of its own ({type(error).__name__}: {error})."
