"""Frames that are simulated early, to choose a view or a moment, and kept so as not to simulate twice."""

from collections import deque
from collections.abc import Iterable
from functools import cached_property

from sparkloom_render.survey import survey
from sparkloom_sim import Frame
from sparkloom_sim.exchange.job import Job

# In attributes of particles, about five to each. Plain particles are quicker to simulate than to draw.
MOST_KEPT, MOST_KEPT_IF_COSTLY = 2_000_000, 20_000_000


class Rehearsal:
    """Past its limit the earliest frames go, since those are the quickest to reach again."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._kept: dict[float, Frame] = {}
        self._held = 0
        self._surveyed: list[Frame] | None = None

    @cached_property
    def is_costly(self) -> bool:
        return bool(self._job.simulation.interacting)

    def frame(self, number: float) -> Frame:
        if number not in self._kept:
            return self._job.seek(number)
        self._job.check_interrupt()
        return self._job.checked(self._kept[number])

    def keep(self, number: float) -> Frame:
        if number in self._kept:
            return self._kept[number]
        frame = self._kept[number] = self._job.simulation.seek(number, self._job.interrupt)
        self._held += _weight(frame)
        while self._held > (MOST_KEPT_IF_COSTLY if self.is_costly else MOST_KEPT):
            self._held -= _weight(self._kept.pop(next(iter(self._kept))))
        return frame

    def survey(self, wanted: Iterable[float] = ()) -> list[Frame]:
        """A costly effect is surveyed in the export's own simulation, keeping the `wanted` on the way."""
        if self._surveyed is None:
            waiting = deque(sorted(wanted) if self.is_costly else ())

            def seek(number: int) -> Frame:
                while waiting and waiting[0] <= number:
                    self.keep(waiting.popleft())
                return self.keep(number)

            self._surveyed = survey(self._job.simulation, seek if self.is_costly else None)
        return self._surveyed


def _weight(frame: Frame) -> int:
    return frame.count + sum(len(layer.particles) * len(layer.attributes) for layer in frame.layers)
