"""Saved states to replay from, within a memory budget that all the timelines of a simulation share."""

from collections.abc import Iterable

from sparkloom_sim.runtime.state import Snapshot, State

_CLOSEST = 16  # steps between checkpoints while memory allows


class Checkpoints:
    """They are evenly spaced. When the budget is spent, every second one goes and the spacing doubles."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.used = 0
        self.spacing = _CLOSEST
        self._saved: dict[object, dict[int, Snapshot]] = {}  # by owner, then by steps since its frame 0

    def offer(self, owner: object, offset: int, state: State) -> None:
        if offset % self.spacing or offset in self._saved.get(owner, ()):
            return
        size = state.snapshot(copy=False).size
        if size > self.budget:
            return
        while self.used + size > self.budget and offset % self.spacing == 0:
            if not any(other for saved in self._saved.values() for other in saved):
                return  # only first frames are left, and those are worth the most
            self.spacing *= 2
            self._thin()
        if offset % self.spacing == 0:
            self._saved.setdefault(owner, {})[offset] = state.snapshot()
            self.used += size

    def latest(self, owner: object, offset: int) -> Snapshot | None:
        """The last checkpoint at or before `offset`."""
        saved = self._saved.get(owner, {})
        return saved.get(max((other for other in saved if other <= offset), default=-1))

    def of(self, owner: object) -> Iterable[Snapshot]:
        return self._saved.get(owner, {}).values()

    def forget(self, owner: object) -> None:
        self.used -= sum(snapshot.size for snapshot in self._saved.pop(owner, {}).values())
        self.spacing = _CLOSEST

    def _thin(self) -> None:
        for saved in self._saved.values():
            for offset in [offset for offset in saved if offset % self.spacing]:
                self.used -= saved.pop(offset).size
