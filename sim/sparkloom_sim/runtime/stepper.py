"""Advances a family of emitters by one step."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np

from sparkloom_sim.backends import Backend, Records
from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.system import System, interacting
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.nodes.flight import Report
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.runtime.buffers import Spares
from sparkloom_sim.runtime.nursery import Born, Events, Nursery
from sparkloom_sim.runtime.pool import Pool
from sparkloom_sim.runtime.schedule import Schedule
from sparkloom_sim.runtime.state import Snapshot, State
from sparkloom_sim.runtime.substepper import Substepper

MOST_GENERATIONS = 16  # of events that cause events, within one step
_Waiting = dict[int, list[Events]]  # by the place of the emitter that they trigger


class _Member:
    """A system, loaded on a back end."""

    def __init__(
        self, place: int, system: System, clock: Clock, backend: Backend, old: _Member | None
    ) -> None:
        self.place, self.system = place, system
        self.step = None if system.solving else backend.load(system.step, system.columns, system.columns)
        self.unchanged = [row for row, name in enumerate(system.columns) if name not in system.step.outputs]
        self.schedule: Schedule | None
        self.spares: Spares
        self._demand = clock, system.births and system.births.fingerprint, len(system.columns)
        if old and old._demand == self._demand:  # most edits need the same births, and as much memory
            self.schedule, self.spares = old.schedule, old.spares
        else:
            self.schedule = Schedule(system.births, clock, backend) if system.births else None
            self.spares = Spares(len(system.columns))
        self.nursery = Nursery(system, backend)
        self.seconds = 0.0  # that its step takes, smoothed
        self.solving_seconds = 0.0  # its share of its substepper's last step


class Stepper:
    def __init__(
        self, systems: Sequence[System], clock: Clock, backend: Backend, old: Mapping[str, Stepper]
    ) -> None:
        """`old` has the steppers from before an edit, by emitter."""
        self.backend = backend
        self.places = {system.emitter: place for place, system in enumerate(systems)}
        self.substeppers = [
            Substepper(
                {self.places[emitter]: systems[self.places[emitter]] for emitter in group}, clock, backend
            )
            for group in interacting(systems)
        ]
        if self.substeppers:  # they never repeat, so the timeline starts them again on each loop
            clock = replace(clock, loop_steps=None)
        self.members: list[_Member] = []
        for place, system in enumerate(systems):
            earlier = old.get(system.emitter)
            member = earlier.members[earlier.places[system.emitter]] if earlier else None
            self.members.append(_Member(place, system, clock, backend, member))

    def restore(self, snapshot: Snapshot | None) -> State:
        """A state of its own. With no snapshot, it is the empty one before step 0."""
        if snapshot is None:
            return State(-1, [Pool(member.spares) for member in self.members], [0] * len(self.members))
        pools = [Pool(member.spares, rows) for member, rows in zip(self.members, snapshot.rows, strict=True)]
        return State(snapshot.step, pools, list(snapshot.next_ids), snapshot.reports.copy())

    def phase(self, state: State) -> bytes:
        """Equal for two states that look and go on the same, whatever their step numbers and ids."""
        digest = hashlib.blake2b()
        for member, pool in zip(self.members, state.pools, strict=True):
            for name, words in zip(member.system.columns, pool.rows, strict=True):
                if name not in (layout.ID.data, layout.PARENT.data):
                    digest.update((words - state.step if name == layout.BIRTH_STEP.data else words).data)
        return digest.digest()

    def advance(self, state: State, shortfall: float = 0.0) -> None:
        """Old particles move, then births come in generations, and last the dead are removed."""
        state.step = step = state.step + 1
        waiting: _Waiting = {}
        if self.substeppers:
            self._solve(state, shortfall, waiting)
        for member in self.members:
            began, pool = perf_counter() - member.solving_seconds, state.pools[member.place]
            count = pool.tail - pool.head
            if (
                count
                and member.step
                and (records := pool.advance(member.step, member.unchanged, step, shortfall))
            ):
                self._sort(state, pool, member.system.step, records, 0, waiting)
            pool.room = member.system.cap - count + (len(pool.dead[0]) if pool.dead else 0)
            if member.schedule:
                born = member.nursery.scheduled(member.schedule, pool, step, shortfall)
                if born.records or born.dropped:
                    self._welcome(state, member, born, count, waiting)
            member.seconds += (perf_counter() - began - member.seconds) * 0.2
        if waiting:
            self._trigger(state, shortfall, waiting)
        for pool in state.pools:
            if pool.dead:
                pool.remove_dead(self.backend)

    def _solve(self, state: State, shortfall: float, waiting: _Waiting) -> None:
        for substepper in self.substeppers:
            began = perf_counter()
            for place, kernel, records in substepper.advance(
                state.pools, state.step, shortfall, state.reports
            ):
                self._sort(state, state.pools[place], kernel, records, 0, waiting)
            for place in substepper.places:
                self.members[place].solving_seconds = (perf_counter() - began) / len(substepper.places)

    def _trigger(self, state: State, shortfall: float, waiting: _Waiting) -> None:
        for _ in range(MOST_GENERATIONS):
            generation, waiting = waiting, {}
            for place in sorted(generation):
                member, pool = self.members[place], state.pools[place]
                before = len(pool)
                born = member.nursery.triggered(
                    generation[place], state.next_ids[place], pool, state.step, shortfall
                )
                state.next_ids[place] += len(pool) - before
                pool.room -= len(pool) - before
                self._welcome(state, member, born, before, waiting)
            if not waiting:
                return
        message = f"dropped {{count:,}} births: events may cause events {MOST_GENERATIONS} deep in one step."
        for place, batches in waiting.items():
            dropped = sum(int(batch["count"].sum()) for batch in batches)
            state.reports[Report(self.members[place].system.emitter, message)] += dropped

    def _welcome(self, state: State, member: _Member, born: Born, first_row: int, waiting: _Waiting) -> None:
        system = member.system
        self._sort(state, state.pools[member.place], system.spawn, born.records, first_row, waiting)
        if born.dropped and not system.expects_cap:
            message = f"dropped {{count:,}} births at its cap of {system.cap:,} live particles."
            state.reports[Report(system.emitter, message)] += born.dropped

    def _sort(
        self, state: State, pool: Pool, kernel: Kernel, records: Records, first_row: int, waiting: _Waiting
    ) -> None:
        """Sends each of a kernel's queues where it belongs."""
        for queue, rows in records.items():
            if queue == layout.DEATHS:
                pool.dead.append(rows[:, 0] + first_row if first_row else rows[:, 0])
            elif isinstance(queue, layout.Spawns):
                child = self.places[queue.emitter]
                if not self.members[child].schedule:
                    waiting.setdefault(child, []).append(
                        dict(zip(kernel.queues[queue], rows.T[1:], strict=True))
                    )
            elif isinstance(queue, layout.Broken):
                for suspect, count in zip(*np.unique(rows[:, 1], return_counts=True), strict=True):
                    message = "made {count:,} particles infinite or not a number, so they were removed."
                    state.reports[Report(queue.suspects[suspect], message)] += int(count)
            elif isinstance(queue, Report):
                state.reports[queue] += int(rows[:, 1].view(np.float32).sum(dtype=np.float64))
