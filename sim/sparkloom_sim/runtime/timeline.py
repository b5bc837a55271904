"""Takes a family of emitters to any step, by the shortest replay."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cached_property

from sparkloom_sim.backends import Words
from sparkloom_sim.compiler.layout import ID
from sparkloom_sim.errors import Diagnostic, Interrupted
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.state import State
from sparkloom_sim.runtime.stepper import Stepper

LONGEST_WARM_UP = 120  # seconds that a loop may take to start repeating
# In particle steps. Skipping leaves no checkpoints behind, so it has to save a few milliseconds.
_CALL_COST, _WORTH_SKIPPING = 3000, 2_000_000

Interrupt = Callable[[], bool] | None


class Timeline:
    """Offsets count steps from frame 0, which prewarming and looping put later than step 0."""

    def __init__(self, stepper: Stepper, clock: Clock, prewarm_steps: int, checkpoints: Checkpoints) -> None:
        self.stepper, self.clock, self._checkpoints = stepper, clock, checkpoints
        self.owner = object()  # stands for this timeline among the checkpoints, without a reference cycle
        self.origin = prewarm_steps
        self._state: State | None = None
        self._restarts = bool(stepper.substeppers and clock.loop_steps)
        self._settled = clock.loop_steps is None or self._restarts
        self._opening_phase: bytes | None = None
        self._has_skipped = self._is_troubled = False
        self.problems: list[Diagnostic] = []
        self.furthest = -1
        self.counts: list[list[int]] = []  # of each pool, on each step from frame 0 until one was skipped

    def close(self) -> None:
        """Gives its memory back, for the timeline that replaces it."""
        self._checkpoints.forget(self.owner)
        self._drop_state()

    def _drop_state(self) -> None:
        state, self._state = self._state, None
        if state:
            state.release()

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
            state.step = bisect(range(last + 1), particle_id, key=schedule.born_before) - 2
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
        if not (self._restarts and self.clock.loop_steps):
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
            self._keep(state)

    def fill(self, last: int, interrupt: Interrupt) -> None:
        """Makes the counts and checkpoints of every step up to an offset. The timeline stays where it is."""
        self._settle(interrupt)
        last = min(last, self.clock.loop_steps or last) if self._restarts else last
        if len(self.counts) <= last:
            for _ in self.replay(len(self.counts), last, interrupt):
                pass

    def at(self, offset: int, shortfall: float, interrupt: Interrupt) -> State:
        """The state `shortfall` seconds before the end of a step. If that is not 0, release it after use."""
        if not self._settled:
            self._settle(interrupt)
        if self._restarts:
            offset = self.wrapped(offset, shortfall)
        if not shortfall:
            return self._seek(offset, interrupt)
        between = self.stepper.restore(self._seek(offset - 1, interrupt).snapshot(copy=False))
        self.stepper.advance(between, shortfall)
        return between

    def _seek(self, offset: int, interrupt: Interrupt) -> State:
        target, state = self.origin + offset, self._state
        if state is None or not 0 <= target - state.step <= 1 or target < state.whole_from:
            state = self._start_towards(target)
        while state.step < target:
            if interrupt and interrupt():
                raise Interrupted
            self._state = None  # a step that fails halfway must not be built on
            self.stepper.advance(state)
            self._state = state
            if state.reports and not self._is_troubled:
                self._is_troubled = True
                if self._has_skipped:  # a warning counts from the very start, so nothing may be skipped
                    self._checkpoints.forget(self.owner)
                    self._state = state = self.stepper.restore(None)
            self._keep(state)
        return state

    def _start_towards(self, target: int) -> State:
        """The best of the present state, a checkpoint, and an empty one just before the oldest survivor."""
        state, saved = self._state, self._checkpoints.latest(self.owner, target - self.origin)
        is_backwards = state is not None and state.step > target
        reached = state.step if state and state.whole_from <= target and not is_backwards else -2
        known = max(reached, saved.step if saved else -1)
        # A scrub backwards is likely to go on, so it makes checkpoints of a further lifetime.
        empty = self._last_empty_start(target, known, 2 if is_backwards else 1)
        if state and reached == known and empty is None:
            return state
        self._drop_state()
        state = self.stepper.restore(saved if empty is None else None)
        if empty is not None:
            state.step, state.whole_from, self._has_skipped = empty, empty + self._lifetime, True
        self._state = state
        return state

    @cached_property
    def _lifetime(self) -> int:
        """More steps than any particle lives. Zero if that is unknown, or if particles affect each other."""
        member, *others = self.stepper.members
        if others or not member.schedule or member.system.solving:
            return 0
        steps = member.system.longest_life * self.clock.steps_per_second
        return math.ceil(steps * 1.0001) + 2 if steps < 2**30 else 0

    def _last_empty_start(self, target: int, known: int, lifetimes: int) -> int | None:
        """A step whose particles are all dead `lifetimes - 1` before the target, if starting there pays."""
        if self._is_troubled or target - known < 32 or not (life := self._lifetime):
            return None
        empty = target - lifetimes * life
        if empty - known < life // 2:
            return None
        most_alive = self._most_alive(target)
        is_worth_it = (
            most_alive is not None and (empty - known) * (most_alive / 2 + _CALL_COST) >= _WORTH_SKIPPING
        )
        return empty if is_worth_it else None

    def _most_alive(self, last_step: int) -> int | None:
        """A bound on a lone emitter's count. None if it may have met its cap, which makes history matter."""
        member = self.stepper.members[0]
        if not (member.schedule and self._lifetime):
            return None
        born = list(map(member.schedule.born_before, (*range(0, last_step, self._lifetime), last_step + 1)))
        most = max(later - earlier for earlier, later in zip([0, 0, *born], born, strict=False))
        return most if most <= member.system.cap else None

    def _keep(self, state: State) -> None:
        offset = state.step - self.origin
        if state.step < state.whole_from or offset < 0:
            return
        if offset > self.furthest:
            self.furthest = offset
        if offset == len(self.counts):
            self.counts.append([pool.tail - pool.head for pool in state.pools])
        if not offset % self._checkpoints.spacing:
            self._checkpoints.offer(self.owner, offset, state)

    def _settle(self, interrupt: Interrupt) -> None:
        """Moves frame 0 on by whole loops until one ends exactly as it began."""
        period = self.clock.loop_steps or 0
        if not self._settled and self._lifetime <= LONGEST_WARM_UP * self.clock.steps_per_second:
            # A lone emitter repeats once its first particles are dead, which needs no simulating to tell.
            origin = self.origin + math.ceil(max(self._lifetime - self.origin, 0) / period) * period
            if self._most_alive(origin + period) is not None:
                self.origin, self._settled = origin, True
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
                self.origin, self._opening_phase = state.step, closing_phase
                self.counts, self.furthest = [], -1
                self._keep(state)
