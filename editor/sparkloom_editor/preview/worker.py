"""The thread that simulates, so that the window never waits."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QThread, Signal

import sparkloom_sim as sl
from sparkloom_editor.streams import Paths, soloed
from sparkloom_render import Pick, View, effect_view, generate_textures
from sparkloom_sim.geometry.assets import file_version
from sparkloom_sim.solvers import compiling

PROGRESS_INTERVAL = 0.1  # seconds
FRAMING_ASPECT = 4 / 3  # what fits this fits any wider viewport
THREADS = max(QThread.idealThreadCount() - 1, 1)  # one core is left for the window
REST = 0.05  # seconds with no request, after which a costly path is worth starting
PATH_DRIFT = 0.25  # seconds that the playhead may move before such a path is found again
IDLE_AFTER = 0.5  # seconds without a request, after which the rest of the timeline is simulated
STORY_PATIENCE = 0.1  # seconds that a stale seek may hold up the picked particle's new path

Chosen = Mapping[str, NDArray[np.int32]]  # particles' ids, by emitter
Question = Callable[[sl.Simulation, sl.Frame], Any]  # runs on the thread, so it may touch nothing else


@dataclass(frozen=True)
class Request:
    effect: sl.Effect
    opening: int  # counts the effects opened, to tell another effect from an edit
    backend: str
    number: float
    pick: Pick | None
    questions: Mapping[str, Question]
    solo: frozenset[str]


@dataclass(frozen=True)
class Result:
    request: Request
    frame: sl.Frame | None = None  # None if simulating failed, or while another effect opens
    failure: str = ""
    problems: tuple[sl.Diagnostic, ...] = ()
    cached: range = range(0)
    picked: dict[str, Any] | None = None  # the picked particle's attributes, while it lives
    overview: View | None = None  # frames the whole effect, if that had no camera when it was opened
    forces: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # on the picked particle, by node
    counts: Mapping[str, NDArray[np.int64]] = field(default_factory=dict)  # on each frame reached, by emitter
    answers: Mapping[str, Any] = field(default_factory=dict)
    paths: Paths = field(default_factory=dict)
    files: Mapping[str, object] = field(default_factory=dict)  # those that it read, and their versions

    @property
    def is_outdated(self) -> bool:
        return _have_changed(self.files)


class Worker(QObject):
    """Answers only the newest request."""

    answered = Signal(Result)
    progressed = Signal(range)  # the cached range, during a long seek
    compiling = Signal()  # another part of a solver
    traced = Signal(Request, object)  # the pick's story, ahead of the frame, which may take far longer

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
        self._files: Mapping[str, object] = {}
        self._last_progress = 0.0
        self._story_of: Request | None = None
        self._story_time = 0.0
        self._followed: Request | None = None
        self._shown: tuple[object, sl.Frame] | None = None  # so that a new question needs no new frame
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
        with compiling.listening(self.compiling.emit):
            self._serve_requests()

    def _serve_requests(self) -> None:
        while request := self._next_request():
            try:
                self.answered.emit(self._answer(request))
                self._follow(request)
                self._fill_cache_if_idle()
            except sl.Interrupted:
                pass
            except Exception as error:  # the user keeps the document, and can undo what caused this
                self._simulation = None
                self.answered.emit(Result(request, failure=str(error) or type(error).__name__))

    def _next_request(self) -> Request | None:
        with self._wake:
            self._wake.wait_for(self._is_wanted)
            request, self._waiting, self._should_drop_work = self._waiting, None, False
            return None if self._is_stopping else request

    def _fill_cache_if_idle(self) -> None:
        with self._wake:
            if self._wake.wait_for(self._is_wanted, IDLE_AFTER) or not self._simulation:
                return
        self._simulation.fill_cache(lambda: self._between_steps() or self._is_wanted())
        self.progressed.emit(self._simulation.cached)

    def _answer(self, request: Request) -> Result:
        self._last_progress = time.monotonic()
        simulation = self._simulation_for(request)
        paths = simulation.paths
        self._trace(simulation, request)
        if self._shown is None or self._shown[0] != (request.number, request.solo):
            self._shown = None
            frame = soloed(simulation.seek(request.number, self._between_steps), paths, request.solo)
            frame.prepare()
            generate_textures(frame)
            self._shown = (request.number, request.solo), frame
        frame = self._shown[1]
        if self._overview[0] != request.opening:
            needs_view = frame.camera is None and len(frame) > 0
            self._overview = (
                request.opening,
                effect_view(simulation, FRAMING_ASPECT) if needs_view else None,
            )
        problems = tuple(dict.fromkeys([*simulation.diagnostics, *frame.problems]))
        picked, forces = _describe(frame, request.pick)
        return Result(
            request,
            frame,
            problems=problems,
            cached=simulation.cached,
            picked=picked,
            overview=self._overview[1],
            paths=paths,
            files=self._files,
            forces=forces,
            counts=simulation.inspect.counts(simulate=False),
            answers={topic: question(simulation, frame) for topic, question in request.questions.items()},
        )

    def _trace(self, simulation: sl.Simulation, request: Request) -> None:
        told, pick = self._story_of, request.pick
        # A placed effect's path is shown where that effect is, which may differ on each frame.
        if (
            told
            and told.pick is pick
            and told.effect is request.effect
            and not (pick and "/" in pick.emitter)
        ):
            return
        self._story_of = None
        if pick and pick.emitter not in simulation.interacting:
            self.traced.emit(request, simulation.inspect.story(*pick, request.number, self._between_steps))
            self._story_of, self._story_time = request, time.monotonic()

    def _follow(self, request: Request) -> None:
        """The path of a particle that others act on means replaying them all, so it waits for a lull."""
        simulation, pick, told = self._simulation, request.pick, self._followed
        if not (simulation and pick and pick.emitter in simulation.interacting):
            return
        drift = PATH_DRIFT * request.effect.settings.fps
        if (
            told
            and told.pick is pick
            and told.effect is request.effect
            and abs(told.number - request.number) < drift
        ):
            return
        with self._wake:
            if self._wake.wait_for(self._is_wanted, REST):
                return
        self.traced.emit(request, simulation.inspect.story(*pick, request.number, self._is_wanted))
        self._followed = request

    def _is_wanted(self) -> bool:
        return self._waiting is not None or self._is_stopping

    def _simulation_for(self, request: Request) -> sl.Simulation:
        key = (request.opening, request.backend)
        # Noted before they are read, so that a change in between shows up next time.
        before = {path: file_version(path) for path in (*self._files, *request.effect.files)}
        if self._simulation is None or key != self._simulation_key:
            self._simulation = sl.Simulation(request.effect, request.backend, THREADS)
            self._simulation_key = key
            self._story_of = self._shown = None
        elif self._simulation.effect is not request.effect or _have_changed(self._files):
            self._simulation.update(request.effect)
            self._story_of = self._shown = None
        self._files = {path: before.get(path, file_version(path)) for path in self._simulation.files}
        return self._simulation

    def _between_steps(self) -> bool:
        if self._simulation and time.monotonic() - self._last_progress > PROGRESS_INTERVAL:
            self._last_progress = time.monotonic()
            self.progressed.emit(self._simulation.cached)
        told, waiting = self._story_of, self._waiting
        is_story_stale = bool(told and waiting and waiting.effect is not told.effect)
        return self._should_drop_work or (
            is_story_stale and time.monotonic() - self._story_time > STORY_PATIENCE
        )


def _have_changed(files: Mapping[str, object]) -> bool:
    return any(file_version(path) != version for path, version in files.items())


def _describe(
    frame: sl.Frame, pick: Pick | None
) -> tuple[dict[str, Any] | None, dict[str, tuple[float, ...]]]:
    if not pick or pick.emitter not in frame or (row := frame[pick.emitter].row_of(pick.id)) is None:
        return None, {}
    return frame[pick.emitter].describe(row), frame[pick.emitter].forces(row)
