"""Takes a family of emitters to any step, by the shortest replay."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sparkloom_sim.errors import Diagnostic, Interrupted
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.stepper import State, Stepper

LONGEST_WARM_UP = 120  # seconds that a loop may take to start repeating

Interrupt = Callable[[], bool] | None


class Timeline:
    """Offsets count steps from frame 0, which prewarming and looping put later than step 0."""

    def __init__(self, stepper: Stepper, clock: Clock, prewarm_steps: int, checkpoints: Checkpoints) -> None:
        self._stepper, self._clock, self._checkpoints = stepper, clock, checkpoints
        self.owner = object()  # stands for this timeline among the checkpoints, without a reference cycle
        self._origin = prewarm_steps
        self._state: State | None = None
        self._settled = clock.loop_steps is None
        self._opening_phase: bytes | None = None
        self.problems: list[Diagnostic] = []
        self.furthest = -1

    @contextmanager
    def at(self, offset: int, shortfall: float, interrupt: Interrupt) -> Iterator[State]:
        """The state `shortfall` seconds before the end of a step. Only whole steps leave any trace."""
        self._settle(interrupt)
        if not shortfall:
            yield self._seek(offset, interrupt)
            return
        between = self._stepper.restore(self._seek(offset - 1, interrupt).snapshot(copy=False))
        self._stepper.advance(between, shortfall)
        yield between
        between.release()

    def _seek(self, offset: int, interrupt: Interrupt) -> State:
        target, state = self._origin + offset, self._state
        if state is None or not 0 <= target - state.step <= 1:
            saved = self._checkpoints.latest(self.owner, offset)
            if state is None or state.step > target or (saved and saved.step > state.step):
                self._state = None
                if state:
                    state.release()
                self._state = state = self._stepper.restore(saved)
        while state.step < target:
            if interrupt and interrupt():
                raise Interrupted
            self._state = None  # a step that fails halfway must not be built on
            self._stepper.advance(state)
            self._state = state
            self._checkpoints.offer(self.owner, state.step - self._origin, state)
            self.furthest = max(self.furthest, state.step - self._origin)
        return state

    def _settle(self, interrupt: Interrupt) -> None:
        """Moves frame 0 on by whole loops until one ends exactly as it began."""
        period = self._clock.loop_steps or 0
        while not self._settled:
            if self._opening_phase is None:
                self._opening_phase = self._stepper.phase(self._seek(0, interrupt))
            state = self._seek(period, interrupt)
            closing_phase = self._stepper.phase(state)
            if closing_phase == self._opening_phase:
                self._settled = True
            elif self._origin >= max(period, LONGEST_WARM_UP * self._clock.steps_per_second):
                self._settled = True
                message = f"does not repeat exactly: it is still changing after {LONGEST_WARM_UP} s. Shorten its lifetimes."
                self.problems = [Diagnostic(emitter, "warning", message) for emitter in self._stepper.places]
            else:
                self._checkpoints.forget(self.owner)
                self._origin, self._opening_phase, self.furthest = state.step, closing_phase, 0
                self._checkpoints.offer(self.owner, 0, state)
