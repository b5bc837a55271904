"""Takes a family of emitters to any step, by the shortest replay."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sparkloom_sim.backends import Words
from sparkloom_sim.compiler.layout import ID
from sparkloom_sim.errors import Diagnostic, Interrupted
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.stepper import State, Stepper

LONGEST_WARM_UP = 120  # seconds that a loop may take to start repeating

Interrupt = Callable[[], bool] | None


class Timeline:
    """Offsets count steps from frame 0, which prewarming and looping put later than step 0."""

    def __init__(self, stepper: Stepper, clock: Clock, prewarm_steps: int, checkpoints: Checkpoints) -> None:
        self.stepper, self.clock, self._checkpoints = stepper, clock, checkpoints
        self.owner = object()  # stands for this timeline among the checkpoints, without a reference cycle
        self.origin = prewarm_steps
        self._state: State | None = None
        self._settled = clock.loop_steps is None or bool(stepper.joints)
        self._opening_phase: bytes | None = None
        self.problems: list[Diagnostic] = []
        self.counts: list[list[int]] = [[] for _ in stepper.members]  # live particles, on each step reached

    @property
    def furthest(self) -> int:
        return len(self.counts[0]) - 1

    def pool_bytes(self, place: int) -> int:
        return self._state.pools[place].buffer.words.nbytes if self._state else 0

    def newborn(
        self, place: int, particle_id: int, last_offset: int, interrupt: Interrupt
    ) -> tuple[int, Words] | None:
        """The step on which a particle first exists, and its row then. The timeline stays where it is."""
        self._settle(interrupt)
        member, last = self.stepper.members[place], self.origin + last_offset
        if schedule := member.schedule:  # its births need nothing that came before
            state = self.stepper.restore(None)
            state.step = (
                bisect(range(last + 1), particle_id, key=lambda step: schedule.births(step, 0, 0).first_id)
                - 2
            )
            self.stepper.advance(state)
        else:
            before = [
                saved for saved in self._checkpoints.of(self.owner) if saved.next_ids[place] <= particle_id
            ]
            state = self.stepper.restore(max(before, key=lambda saved: saved.step, default=None))
            while state.next_ids[place] <= particle_id and state.step < last:
                if interrupt and interrupt():
                    raise Interrupted
                self.stepper.advance(state)
        rows = state.pools[place].rows
        found = rows[:, rows[member.system.columns.index(ID.data)] == particle_id]
        return (state.step, found[:, 0]) if found.size else None

    def wrapped(self, offset: int, shortfall: float = 0.0) -> int:
        """Particles that act on each other never repeat by themselves, so each loop starts them again."""
        if not (self.stepper.joints and self.clock.loop_steps):
            return offset
        return (offset - bool(shortfall)) % self.clock.loop_steps + bool(shortfall)

    def replay(self, first: int, last: int, interrupt: Interrupt) -> Iterator[State]:
        """The states from one offset to another. The timeline stays where it is."""
        state = self.stepper.restore(self._checkpoints.latest(self.owner, first))
        while True:
            if state.step >= self.origin + first:
                yield state
            if state.step >= self.origin + last:
                return
            if interrupt and interrupt():
                raise Interrupted
            self.stepper.advance(state)

    @contextmanager
    def at(self, offset: int, shortfall: float, interrupt: Interrupt) -> Iterator[State]:
        """The state `shortfall` seconds before the end of a step. Only whole steps leave any trace."""
        self._settle(interrupt)
        offset = self.wrapped(offset, shortfall)
        if not shortfall:
            yield self._seek(offset, interrupt)
            return
        between = self.stepper.restore(self._seek(offset - 1, interrupt).snapshot(copy=False))
        self.stepper.advance(between, shortfall)
        yield between
        between.release()

    def _seek(self, offset: int, interrupt: Interrupt) -> State:
        target, state = self.origin + offset, self._state
        if state is None or not 0 <= target - state.step <= 1:
            saved = self._checkpoints.latest(self.owner, offset)
            if state is None or state.step > target or (saved and saved.step > state.step):
                self._state = None
                if state:
                    state.release()
                self._state = state = self.stepper.restore(saved)
        while state.step < target:
            if interrupt and interrupt():
                raise Interrupted
            self._state = None  # a step that fails halfway must not be built on
            self.stepper.advance(state)
            self._state = state
            self._keep(state)
        return state

    def _keep(self, state: State) -> None:
        self._checkpoints.offer(self.owner, state.step - self.origin, state)
        if state.step - self.origin > self.furthest:
            for counts, pool in zip(self.counts, state.pools, strict=True):
                counts.append(len(pool))

    def _settle(self, interrupt: Interrupt) -> None:
        """Moves frame 0 on by whole loops until one ends exactly as it began."""
        period = self.clock.loop_steps or 0
        while not self._settled:
            if self._opening_phase is None:
                self._opening_phase = self.stepper.phase(self._seek(0, interrupt))
            state = self._seek(period, interrupt)
            closing_phase = self.stepper.phase(state)
            if closing_phase == self._opening_phase:
                self._settled = True
            elif self.origin >= max(period, LONGEST_WARM_UP * self.clock.steps_per_second):
                self._settled = True
                message = f"does not repeat exactly after {LONGEST_WARM_UP} s. "
                message += "Lives are too long, or maths reads the id or parent of a child."
                self.problems = [Diagnostic(emitter, "warning", message) for emitter in self.stepper.places]
            else:
                self._checkpoints.forget(self.owner)
                self.origin, self._opening_phase, self.counts = (
                    state.step,
                    closing_phase,
                    [[] for _ in self.counts],
                )
                self._keep(state)
