"""One export, from its start to how it ended."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QLocale, QObject, QTimer, Signal

import sparkloom_sim as sl
from sparkloom_editor.exporting.lane import Lane, Post, described
from sparkloom_editor.exporting.memory import Memory, Period, period_of
from sparkloom_editor.exporting.request import Request
from sparkloom_sim.exchange.format import Exported
from sparkloom_sim.exchange.job import ExportError, Job

REPORT_EVERY_MS = 100
GUESS_AFTER = 2  # seconds of progress before the time left is worth telling


class State(Enum):
    WORKING = auto()
    ASKING = auto()
    STOPPING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class Run(QObject):
    changed = Signal()  # its state
    progressed = Signal()

    def __init__(self, request: Request, job: Job, memory: Memory, source: Path | None) -> None:
        """`source` is the effect's own file."""
        super().__init__()
        self.request, self.effect, self.memory = request, job.effect, memory
        self._job, self._source = job, source
        self.state = State.WORKING
        self.warnings: list[sl.Diagnostic] = []
        self.progress = (0, 0)  # done, and the total
        self._message = ""
        self._written = memory.written(request)
        self._allowed: set[Path] = set()
        self._answered = threading.Event()
        self._pass_start = time.monotonic()
        self._ticker = QTimer(self, interval=REPORT_EVERY_MS)
        self._ticker.timeout.connect(self.progressed)

    @property
    def is_over(self) -> bool:
        return self.state in (State.DONE, State.FAILED, State.CANCELLED)

    @property
    def text(self) -> str:
        if self.state is not State.WORKING:
            return self._message
        (done, total), spent = self.progress, time.monotonic() - self._pass_start
        text = f"Exporting {self.request.path.name}"
        if not 0 < done < total:
            return f"{text}…"
        left = f", about {_duration(spent * (total - done) / done)} left" * (spent > GUESS_AFTER)
        return f"{text}: {done:,} of {total:,}{left}"

    def start(self, lane: Lane, *, again: bool) -> None:
        """Exporting `again` replaces what the last export wrote, with no question."""
        job = self._job

        def work(post: Post) -> None:
            job.before_replacing = lambda paths: self._clear_way(self._foreign(paths), post)
            export = self.request.export(job)
            # These are asked about now, and any others, such as a sidecar, once they are known.
            existing = list(self._existing())
            self._clear_way(self._foreign(existing) if again else existing, post)
            exported = export.run()
            post(self._finish, exported, _size(exported.files), period_of(exported.files))

        job.progress, job.interrupt = self._note_progress, lambda: self.state is State.STOPPING
        self._ticker.start()
        lane.start(job, work, self._fail, draws=self.request.draws)

    def agree(self) -> None:
        if self.state is State.ASKING:
            self._become(State.WORKING)
            self._answered.set()

    def cancel(self) -> None:
        if not self.is_over:
            self._become(State.STOPPING, "Stopping…")

    # On the export's thread

    def _note_progress(self, done: int, total: int) -> None:
        if done == 0:
            self._pass_start = time.monotonic()
        self.progress = done, total

    def _existing(self) -> Iterator[Path]:
        job = self._job
        for path in map(job.numbered, job.frames) if job.is_numbered else [job.path]:
            job.check_interrupt()
            if os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
                yield path

    def _foreign(self, paths: list[Path]) -> list[Path]:
        first, last = self._written
        return [path for path in paths if not first <= path.stat().st_mtime_ns <= last]

    def _clear_way(self, paths: list[Path], post: Post) -> None:
        """Returns once these files may be replaced."""
        if not (paths := [path for path in paths if path not in self._allowed]):
            return
        named = [self._source, *self.effect.files, *self._job.simulation.files]
        sources = {Path(each).resolve() for each in named if each}
        for path in paths:
            if path.resolve() in sources:
                raise ExportError(f"{path} is part of the effect itself. Choose another name or folder.")
        self._answered.clear()
        post(self._ask, paths)
        while not self._answered.wait(0.05):
            self._job.check_interrupt()
        self._allowed.update(paths)

    # On the window's thread

    def _ask(self, paths: list[Path]) -> None:
        if self.state is State.WORKING:
            ending = "exists. Replace it?" if len(paths) == 1 else "exist. Replace them?"
            self._become(State.ASKING, f"{_listed(paths)} already {ending}")

    def _finish(self, exported: Exported, size: str, written: Period) -> None:
        self.warnings = [each for each in dict.fromkeys(exported.warnings) if each.severity != "note"]
        self.memory.note(self.request, written)
        count = len(self.warnings)
        remark = f", with {count} warning{'s' * (count > 1)}" * bool(count)
        self._become(State.DONE, f"Wrote {_listed(exported.files)} ({size}){remark}.")

    def _fail(self, error: Exception) -> None:
        if isinstance(error, sl.Interrupted):
            self._become(State.CANCELLED, "Cancelled. No file was replaced, or left half written.")
        else:
            self._become(State.FAILED, f"The export failed. {described(error)}")

    def _become(self, state: State, message: str = "") -> None:
        self.state, self._message = state, message
        if self.is_over:
            self._ticker.stop()
            vars(self._job).pop("simulation", None)  # its particles may take much memory
        self.changed.emit()


def _listed(paths: list[Path]) -> str:
    if len(paths) > 2:
        return f"{paths[0].name} and {len(paths) - 1:,} more files"
    return " and ".join(path.name for path in paths)


def _size(files: Iterable[Path]) -> str:
    return QLocale().formattedDataSize(
        sum(path.stat().st_size for path in files), 1, QLocale.DataSizeFormat.DataSizeSIFormat
    )


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
