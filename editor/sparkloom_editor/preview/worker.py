"""The thread that simulates, so that the window never waits."""

import threading
import time
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

import sparkloom_sim as sl
from sparkloom_render import Pick, View, effect_view

PROGRESS_INTERVAL = 0.1  # seconds
FRAMING_ASPECT = 4 / 3  # what fits this fits any wider viewport


@dataclass(frozen=True)
class Request:
    effect: sl.Effect
    opening: int  # counts the effects opened, to tell another effect from an edit
    backend: str
    number: float
    pick: Pick | None


@dataclass(frozen=True)
class Result:
    request: Request
    frame: sl.Frame | None = None  # None if simulating failed
    failure: str = ""
    problems: tuple[sl.Diagnostic, ...] = ()
    cached: range = range(0)
    picked: dict[str, Any] | None = None  # the picked particle's attributes, while it lives
    overview: View | None = None  # frames the whole effect, if that had no camera when it was opened


class Worker(QObject):
    """Answers only the newest request."""

    answered = Signal(Result)
    progressed = Signal(range)  # the cached range, during a long seek

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wake = threading.Condition()
        self._waiting: Request | None = None
        self._should_drop_work = False
        self._is_stopping = False
        # The thread alone touches these.
        self._simulation: sl.Simulation | None = None
        self._simulation_key: tuple[int, str] | None = None
        self._overview: tuple[int, View | None] = (-1, None)
        self._last_progress = 0.0
        self._thread = threading.Thread(target=self._serve, name="simulation", daemon=True)
        self._thread.start()

    def submit(self, request: Request, *, interrupting: bool) -> None:
        """A request from a stream of them must not be `interrupting`, or a slow effect would never show."""
        with self._wake:
            self._waiting = request
            self._should_drop_work |= interrupting
            self._wake.notify()

    def stop(self) -> None:
        with self._wake:
            self._is_stopping = self._should_drop_work = True
            self._wake.notify()
        self._thread.join()

    def _serve(self) -> None:
        while request := self._next_request():
            try:
                self.answered.emit(self._answer(request))
            except sl.Interrupted:
                pass
            except Exception as error:  # the user keeps the document, and can undo what caused this
                self._simulation = None
                self.answered.emit(Result(request, failure=str(error) or type(error).__name__))

    def _next_request(self) -> Request | None:
        with self._wake:
            self._wake.wait_for(lambda: self._waiting or self._is_stopping)
            request, self._waiting, self._should_drop_work = self._waiting, None, False
            return None if self._is_stopping else request

    def _answer(self, request: Request) -> Result:
        self._last_progress = time.monotonic()
        simulation = self._simulation_for(request)
        frame = simulation.seek(request.number, self._between_steps)
        frame.prepare()
        if self._overview[0] != request.opening:
            needs_view = frame.camera is None and len(frame) > 0
            self._overview = (
                request.opening,
                effect_view(simulation, FRAMING_ASPECT) if needs_view else None,
            )
        problems = tuple(dict.fromkeys([*simulation.diagnostics, *frame.problems]))
        picked = _describe(frame, request.pick) if request.pick else None
        return Result(request, frame, "", problems, simulation.cached, picked, self._overview[1])

    def _simulation_for(self, request: Request) -> sl.Simulation:
        key = (request.opening, request.backend)
        if self._simulation is None or key != self._simulation_key:
            self._simulation, self._simulation_key = sl.Simulation(request.effect, request.backend), key
        elif self._simulation.effect is not request.effect:
            self._simulation.update(request.effect)
        return self._simulation

    def _between_steps(self) -> bool:
        if self._simulation and time.monotonic() - self._last_progress > PROGRESS_INTERVAL:
            self._last_progress = time.monotonic()
            self.progressed.emit(self._simulation.cached)
        return self._should_drop_work


def _describe(frame: sl.Frame, pick: Pick) -> dict[str, Any] | None:
    row = frame[pick.emitter].row_of(pick.id) if pick.emitter in frame else None
    return None if row is None else dict(frame[pick.emitter].describe(row))
