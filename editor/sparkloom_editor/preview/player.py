"""The playhead. It asks the worker for the frame under it whenever that could have changed."""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.preview.worker import Chosen, Question, Request, Result, Worker
from sparkloom_render import Pick

TICK_MS = 16
FILE_CHECK_MS = 400  # a watcher would miss files that do not exist yet, or that are saved by replacing them
LONGEST_STRIDE = 0.1  # seconds, so that a heavy effect slows down instead of falling ever further behind


class Player(QObject):
    moved = Signal()
    playing_changed = Signal()
    answered = Signal(Result)
    cache_changed = Signal(range)  # frame numbers
    compiling = Signal()  # another part of a solver, for its first use
    pick_changed = Signal()
    story_changed = Signal()

    def __init__(self, document: Document, backend: str) -> None:
        super().__init__(document)
        self._document = document
        self.backend = backend
        self.number = 0.0  # fractional only while playing
        self.speed = 1.0
        self.repeats = True
        self.direction = 1
        self.loop_range: tuple[int, int] | None = None
        self.pick: Pick | None = None
        self.chosen: Chosen = {}  # every selected particle, the pick among them
        self.story: sl.Story | None = None  # the pick's
        self._questions: dict[str, Question] = {}
        self.result: Result | None = None
        self._newest: Request | None = None
        self._opening = 0
        self._last_tick = 0.0
        self._result_at_last_tick: Result | None = None
        self._clock = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._file_check = QTimer(self, interval=FILE_CHECK_MS)
        self._file_check.timeout.connect(self._follow_files)
        self._file_check.start()
        self._worker = Worker(self)
        self._worker.answered.connect(self._receive)
        self._worker.progressed.connect(self.cache_changed)
        self._worker.compiling.connect(self.compiling)
        self._worker.traced.connect(self._receive_story)
        document.changed.connect(self._follow_document)
        document.drag_ended.connect(self._follow_document)
        document.solo_changed.connect(self._follow_document)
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

    @property
    def span(self) -> tuple[int, int]:
        """The first and last frames that play."""
        return self.loop_range or (0, self.last_frame)

    def play(self, direction: int = 1) -> None:
        self.direction, (start, end) = direction, self.span[::direction]
        if not min(start, end) <= self.number <= max(start, end) or self.number == end:
            self.seek(start)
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

    def go_to(self, number: int) -> None:
        self.pause()
        self.seek(number)

    def set_loop_range(self, first: int, last: int) -> None:
        """An empty range, or the whole timeline, is no range."""
        last = min(last, self.last_frame)
        self.loop_range = (first, last) if 0 < last - first < self.last_frame else None
        self.moved.emit()

    def ask(self, topic: str, question: Question | None) -> None:
        """Each result from now on has its answer, under the topic. None withdraws the question."""
        if question != self._questions.get(topic):
            others = {name: each for name, each in self._questions.items() if name != topic}
            self._questions = others | ({topic: question} if question else {})
            if question and self._newest:
                self.seek(self.number, streaming=True)

    def step(self, frames: int) -> None:
        self.pause()
        self.seek(self.number + frames, streaming=True)  # the key may be held down

    def seek(self, number: float, *, streaming: bool = False) -> None:
        """`streaming` says that more seeks are about to follow."""
        self.number = min(max(number, 0), self.last_frame)
        self._newest = Request(
            self._document.effect,
            self._opening,
            self.backend,
            self.number,
            self.pick,
            questions=self._questions,
            solo=self._document.solo,
        )
        self._worker.submit(self._newest, interrupting=not streaming)
        self.moved.emit()

    def set_pick(self, pick: Pick | None, chosen: Chosen | None = None) -> None:
        self.chosen = chosen or ({pick.emitter: np.array([pick.id], np.int32)} if pick else {})
        if pick != self.pick:
            self.pick, self.story = pick, None
        self.pick_changed.emit()
        self.seek(self.number)

    def set_backend(self, backend: str) -> None:
        self.backend = backend
        self.seek(self.number)

    def close(self) -> None:
        self._clock.stop()
        self._file_check.stop()
        self._worker.stop()

    def _follow_files(self) -> None:
        if self.result and not self.is_waiting and self.result.is_outdated:
            self.seek(self.number)

    def _follow_document(self) -> None:
        if self._document.is_opening:
            return
        if any(emitter.partition("/")[0] not in self._document.effect.by_id for emitter in self.chosen):
            self.set_pick(None)
        if self.loop_range:
            self.set_loop_range(*self.loop_range)
        self.seek(self.number, streaming=self._document.is_dragging)

    def _start_over(self) -> None:
        self._opening += 1
        self.number, self.loop_range = 0, None
        if self.result:  # the last effect's particles must not show under this one's graph
            self.result = Result(self.result.request)
            self.answered.emit(self.result)
            self.cache_changed.emit(self.result.cached)
        self.set_pick(None)
        self.play()

    def _tick(self) -> None:
        # During a drag something is always awaited, so a frame since the last tick is enough to go on.
        if self.is_waiting and self.result is self._result_at_last_tick:
            return
        self._result_at_last_tick = self.result
        now = time.monotonic()
        stride, self._last_tick = min(now - self._last_tick, LONGEST_STRIDE), now
        (first, last), number = self.span, self.number + stride * self.speed * self.fps * self.direction
        number = first + (number - first) % (last - first) if self.repeats else min(max(number, first), last)
        self.seek(number, streaming=True)
        if not self.repeats and number == (last if self.direction > 0 else first):
            self.pause()

    def _receive_story(self, request: Request, story: Any) -> None:
        if (request.opening, request.pick) == (self._opening, self.pick) and story is not self.story:
            self.story = story
            self.story_changed.emit()

    def _receive(self, result: Result) -> None:
        if result.request.opening != self._opening:
            return
        if not result.answers.keys() <= self._questions.keys():  # one was withdrawn meanwhile
            wanted = {topic: answer for topic, answer in result.answers.items() if topic in self._questions}
            result = replace(result, answers=wanted)
        self.result = result
        self.answered.emit(result)
        self.cache_changed.emit(result.cached)
        if result.failure:
            self._clock.stop()
            self.playing_changed.emit()
