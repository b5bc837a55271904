"""The playhead. It asks the worker for the frame under it whenever that could have changed."""

import math
import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sparkloom_editor.document import Document
from sparkloom_editor.preview.worker import Request, Result, Worker
from sparkloom_render import Pick

TICK_MS = 16
LONGEST_STRIDE = (
    0.1  # seconds; an effect too heavy for real time slows down instead of falling ever further behind
)


class Player(QObject):
    moved = Signal()
    playing_changed = Signal()
    answered = Signal(Result)
    cache_changed = Signal(range)  # frame numbers

    def __init__(self, document: Document, backend: str) -> None:
        super().__init__(document)
        self._document = document
        self.backend = backend
        self.number = 0.0  # fractional only while playing
        self.speed = 1.0
        self.repeats = True
        self.pick: Pick | None = None
        self.result: Result | None = None
        self._newest: Request | None = None
        self._opening = 0
        self._last_tick = 0.0
        self._result_at_last_tick: Result | None = None
        self._clock = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._worker = Worker(self)
        self._worker.answered.connect(self._receive)
        self._worker.progressed.connect(self.cache_changed)
        document.changed.connect(self._follow_document)
        document.drag_ended.connect(self._follow_document)
        document.opened.connect(self._start_over)

    @property
    def last_frame(self) -> int:
        return self._document.effect.settings.last_frame

    @property
    def fps(self) -> float:
        return self._document.effect.settings.fps

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    @property
    def is_waiting(self) -> bool:
        """Whether what shows is older than what was asked for."""
        return self._newest is not (self.result and self.result.request)

    def play(self) -> None:
        if self.number >= self.last_frame:
            self.seek(0)
        self._last_tick, self._result_at_last_tick = time.monotonic(), self.result
        self._clock.start()
        self.playing_changed.emit()

    def pause(self) -> None:
        if self.is_playing:
            self._clock.stop()
            self.seek(math.floor(self.number))
            self.playing_changed.emit()

    def toggle(self) -> None:
        self.pause() if self.is_playing else self.play()

    def step(self, frames: int) -> None:
        self.pause()
        self.seek(self.number + frames, streaming=True)  # the key may be held down

    def seek(self, number: float, *, streaming: bool = False) -> None:
        """`streaming` says that more seeks are about to follow."""
        self.number = min(max(number, 0), self.last_frame)
        self._newest = Request(self._document.effect, self._opening, self.backend, self.number, self.pick)
        self._worker.submit(self._newest, interrupting=not streaming)
        self.moved.emit()

    def set_pick(self, pick: Pick | None) -> None:
        self.pick = pick
        self.seek(self.number)

    def set_backend(self, backend: str) -> None:
        self.backend = backend
        self.seek(self.number)

    def close(self) -> None:
        self._clock.stop()
        self._worker.stop()

    def _follow_document(self) -> None:
        if self.pick and self.pick.emitter not in self._document.effect.by_id:
            self.pick = None
        self.seek(self.number, streaming=self._document.is_dragging)

    def _start_over(self) -> None:
        self._opening += 1
        self.pick = None
        self.seek(0)
        self.play()

    def _tick(self) -> None:
        # During a drag something is always awaited, so a frame since the last tick is enough to go on.
        if self.is_waiting and self.result is self._result_at_last_tick:
            return
        self._result_at_last_tick = self.result
        now = time.monotonic()
        stride, self._last_tick = min(now - self._last_tick, LONGEST_STRIDE), now
        number = self.number + stride * self.speed * self.fps
        self.seek(number % self.last_frame if self.repeats else number, streaming=True)
        if self.number == self.last_frame:
            self.pause()

    def _receive(self, result: Result) -> None:
        if result.request.opening != self._opening:
            return
        self.result = result
        self.answered.emit(result)
        self.cache_changed.emit(result.cached)
        if result.failure:
            self._clock.stop()
            self.playing_changed.emit()
