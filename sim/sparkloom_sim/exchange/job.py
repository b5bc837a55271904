"""What a format is given to do: which frames of which effect go where, and whom to tell."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sparkloom_sim.document import Effect
from sparkloom_sim.errors import Diagnostic, Interrupted
from sparkloom_sim.runtime.frame import Frame
from sparkloom_sim.runtime.simulation import Simulation

FRAME_FIELD = re.compile("##+")
LAST_FRAME = 3_600_000  # the end of the longest timeline at the highest frame rate

Progress = Callable[[int, int], object]


class ExportError(Exception):
    """An export that cannot be made as asked. The text says why."""


class UsageError(ExportError):
    """The parts of a request contradict each other, whatever the effect."""


def _ignore(*_: object) -> bool:
    return False


@dataclass
class Job:
    effect: Effect
    path: Path
    asked_frames: range | None = None
    backend: str = "fused"
    progress: Progress = _ignore  # told (done, total)
    interrupt: Callable[[], bool] = _ignore
    warn: Callable[[Diagnostic], object] = _ignore
    before_replacing: Callable[[list[Path]], object] = _ignore  # may raise, to keep those files
    warnings: list[Diagnostic] = field(default_factory=list)
    _troubled: set[str] = field(default_factory=set)

    @property
    def frames(self) -> range:
        """Those asked for, or the whole timeline, less the last frame of a loop: it repeats the first."""
        settings = self.effect.settings
        return self.asked_frames or range(max(1, settings.last_frame + (0 if settings.loop else 1)))

    @cached_property
    def simulation(self) -> Simulation:
        """It keeps no checkpoints, so that memory does not grow with the number of frames."""
        return Simulation(self.effect, backend=self.backend, memory_budget=0)

    def seek(self, number: float) -> Frame:
        self.check_interrupt()
        return self.checked(self.simulation.seek(number, self.interrupt))

    def checked(self, frame: Frame) -> Frame:
        """Reports the problems of a frame that goes into the export."""
        for problem in frame.problems:
            if problem.node not in self._troubled:  # a problem lasts for many frames
                self._troubled.add(problem.node)
                self.report(problem)
        return frame

    def numbers(self, frames: range | None = None) -> Iterator[int]:
        """Each frame number in turn, with progress told as the caller finishes it."""
        frames = self.frames if frames is None else frames
        self.progress(0, len(frames))
        for done, number in enumerate(frames, 1):
            self.check_interrupt()
            yield number
            self.progress(done, len(frames))

    def check_interrupt(self) -> None:
        if self.interrupt():
            raise Interrupted

    def report(self, warning: Diagnostic) -> None:
        self.warnings.append(warning)
        self.warn(warning)

    @property
    def is_numbered(self) -> bool:
        return FRAME_FIELD.search(self.path.name) is not None

    def numbered(self, number: int) -> Path:
        """The path, with the frame number in place of ####."""
        name = FRAME_FIELD.sub(lambda field: str(number).zfill(len(field[0])), self.path.name)
        return self.path.with_name(name)
