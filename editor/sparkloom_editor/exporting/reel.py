"""The frames of a preview, made on a thread and small enough to keep."""

from collections.abc import Generator
from contextlib import closing
from typing import cast

from PySide6.QtCore import QObject, QSize, Signal

import sparkloom_sim as sl
from sparkloom_editor.exporting.lane import Lane, Post, described
from sparkloom_editor.exporting.request import Request
from sparkloom_editor.exporting.slide import Pixels, Slide
from sparkloom_render import Renderer, Size, View, effect_view
from sparkloom_render.pictures.format import PictureFormat
from sparkloom_sim.exchange.job import Job

MOST_BYTES = 320 << 20


class Reel(QObject):
    """A picture format's own frames. For any other format, the effect as the viewport would play it."""

    grew = Signal()
    warned = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lane = Lane(self)
        self._subject: object = None
        self.slides: list[Slide] = []
        self.warnings: list[sl.Diagnostic] = []
        self.size: Size | None = None  # of the frames that would be written, if they are pictures
        self.fps = 30.0
        self.is_growing = self.is_cut_short = False
        self.failure = ""

    def load(self, request: Request, job: Job, room: QSize) -> None:
        subject: object = (job.effect, request.frames)
        if request.draws:
            subject = (subject, request.format, request.options, job.path.suffix, job.is_numbered)
        if subject != self._subject:
            self.clear()
            self._subject, self.is_growing = subject, True
            self._lane.start(job, lambda post: self._make(request, job, room, post), self._fail, draws=True)
            self.grew.emit()

    def stop(self) -> None:
        """An unfinished preview is left as a still, and the next `load` starts it again."""
        self._lane.abandon()
        if self.is_growing:
            self._subject, self.is_growing, self.slides = None, False, self.slides[-1:]
            self.failure = "The preview waits for the export."
            self.grew.emit()

    def clear(self) -> None:
        self._lane.abandon()
        self._subject, self.slides, self.warnings, self.failure = None, [], [], ""
        self.is_growing = self.is_cut_short = False
        self.warned.emit()

    def close(self) -> None:
        self._lane.close()

    def _make(self, request: Request, job: Job, room: QSize, post: Post) -> None:
        job.warn = lambda warning: post(self._warn, warning)
        alpha, blending, fps = None, "linear", job.effect.settings.fps
        if request.draws:
            export = cast(PictureFormat, request.export(job))
            frames, alpha, blending, fps = export.preview(), export.alpha, export.blending, export.fps
        else:
            frames = _playing(job, room.toTuple())
        kept = 0
        with closing(frames):  # while its context is current
            for pixels in frames:
                job.check_interrupt()
                slide = Slide.of(pixels, alpha, room, blending)
                post(self._add, slide, fps, pixels.shape[1::-1] if request.draws else None)
                kept += 4 * slide.image.width * slide.image.height
                if kept > MOST_BYTES:
                    break
        post(self._end, kept > MOST_BYTES)

    def _add(self, slide: Slide, fps: float, size: Size | None) -> None:
        self.slides.append(slide)
        self.fps, self.size = fps, size
        self.grew.emit()

    def _warn(self, warning: sl.Diagnostic) -> None:
        self.warnings.append(warning)
        self.warned.emit()

    def _end(self, is_cut_short: bool) -> None:
        self.is_growing, self.is_cut_short = False, is_cut_short
        self.grew.emit()

    def _fail(self, error: Exception) -> None:
        self.slides, self.failure = [], described(error)
        self._end(False)


def _playing(job: Job, size: Size) -> Generator[Pixels]:
    renderer, fitted = Renderer(), None
    for frame in map(job.seek, job.numbers()):
        if frame.camera is None:
            fitted = fitted or effect_view(job.simulation, size[0] / size[1])
        yield renderer.image(frame, View.of(frame.camera) if frame.camera else cast(View, fitted), size)
