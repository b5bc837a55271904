"""Advances a family of emitters by one step."""

from __future__ import annotations

import hashlib
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Backend, Records, Words
from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.system import System, interacting
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.nodes.flight import Report
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.runtime.buffers import Spares
from sparkloom_sim.runtime.joint import Joint
from sparkloom_sim.runtime.pool import Pool
from sparkloom_sim.runtime.schedule import Schedule

MOST_GENERATIONS = 16  # of events that cause events, within one step
_ID, _SERIAL, _STEP, _LEAD = (
    value.data for value in (layout.ID, layout.SERIAL, layout.BIRTH_STEP, layout.BIRTH_LEAD)
)
_Told = Mapping[str, NDArray[np.generic] | int]
_Events = dict[str, Words]  # by field


class Snapshot(NamedTuple):
    """All that the next step depends on."""

    step: int
    rows: tuple[Words, ...]
    next_ids: tuple[int, ...]
    reports: Counter[Report]

    @property
    def size(self) -> int:
        return sum(rows.nbytes + 256 for rows in self.rows)


@dataclass
class State:
    step: int
    pools: list[Pool]
    next_ids: list[int]
    reports: Counter[Report] = field(default_factory=Counter)

    def snapshot(self, *, copy: bool = True) -> Snapshot:
        rows = tuple(pool.rows.copy() if copy else pool.rows for pool in self.pools)
        return Snapshot(self.step, rows, tuple(self.next_ids), self.reports.copy())

    def release(self) -> None:
        for pool in self.pools:
            pool.release()

    def problems(self) -> Iterator[Diagnostic]:
        for report, count in sorted(self.reports.items()):
            yield Diagnostic(report.node, "warning", report.message.format(count=count))


class _Member:
    """A system, loaded on a back end."""

    def __init__(self, system: System, clock: Clock, backend: Backend) -> None:
        self.system = system
        self.step = None if system.solving else backend.load(system.step, system.columns, system.columns)
        self.spawn = backend.load(system.spawn, system.spawn.inputs, system.columns)
        self.schedule = system.births and Schedule(system.births, clock, backend)
        self.spares, self.seeds = Spares(len(system.columns)), Spares(len(system.spawn.inputs))
        self.seconds = 0.0  # that its step takes, smoothed
        self.full = Report(
            system.emitter, f"dropped {{count:,}} births at its cap of {system.cap:,} live particles."
        )


class Stepper:
    def __init__(self, systems: Sequence[System], clock: Clock, backend: Backend) -> None:
        self.backend = backend
        self.places = {system.emitter: place for place, system in enumerate(systems)}
        self.joints = [
            Joint({self.places[emitter]: systems[self.places[emitter]] for emitter in group}, clock, backend)
            for group in interacting(systems)
        ]
        if self.joints:  # they never repeat, so the timeline starts them again on each loop
            clock = replace(clock, loop_steps=None)
        self.members = [_Member(system, clock, backend) for system in systems]

    def restore(self, snapshot: Snapshot | None) -> State:
        """A state of its own. With no snapshot, it is the empty one before step 0."""
        if snapshot is None:
            return State(-1, [Pool(member.spares) for member in self.members], [0] * len(self.members))
        pools = [Pool(member.spares, rows) for member, rows in zip(self.members, snapshot.rows, strict=True)]
        return State(snapshot.step, pools, list(snapshot.next_ids), snapshot.reports.copy())

    def advance(self, state: State, shortfall: float = 0.0) -> None:
        _Step(self, state, shortfall).run()

    def phase(self, state: State) -> bytes:
        """Equal for two states that look and go on the same, whatever their step numbers and ids."""
        digest = hashlib.blake2b()
        for member, pool in zip(self.members, state.pools, strict=True):
            for name, words in zip(member.system.columns, pool.rows, strict=True):
                if name not in (_ID, layout.PARENT.data):
                    digest.update((words - state.step if name == _STEP else words).data)
        return digest.digest()


class _Step:
    """Old particles move, then births come in generations, and last the dead are removed."""

    def __init__(self, stepper: Stepper, state: State, shortfall: float) -> None:
        self.stepper, self.state, self.shortfall = stepper, state, shortfall
        self.dead: list[list[Words]] = [[] for _ in stepper.members]
        self.room = [0] * len(stepper.members)
        self.events: dict[int, list[_Events]] = {}

    def run(self) -> None:
        state, members = self.state, self.stepper.members
        state.step += 1
        solving = [0.0] * len(members)  # seconds
        for joint in self.stepper.joints:
            began = time.perf_counter()
            for place, kernel, records in joint.advance(
                state.pools, state.step, self.shortfall, state.reports
            ):
                self._sort(place, kernel, records, 0)
            for place in joint.places:
                solving[place] = (time.perf_counter() - began) / len(joint.places)
        for place, (member, pool) in enumerate(zip(members, state.pools, strict=True)):
            began, count = time.perf_counter() - solving[place], len(pool)
            if count and member.step:
                pool.make_room()
                records = member.step(
                    pool.buffer, pool.head, pool.buffer, pool.head, count, state.step, self.shortfall
                )
                self._sort(place, member.system.step, records, 0)
            self.room[place] = max(0, member.system.cap - count + sum(map(len, self.dead[place])))
            if member.schedule:
                self._scheduled(place, member.schedule)
            member.seconds += (time.perf_counter() - began - member.seconds) * 0.2
        for _ in range(MOST_GENERATIONS):
            if not self.events:
                break
            waiting, self.events = self.events, {}
            for place in sorted(waiting):
                self._triggered(place, waiting[place])
        for place, batches in self.events.items():
            message = (
                f"dropped {{count:,}} births: events may cause events {MOST_GENERATIONS} deep in one step."
            )
            state.reports[Report(members[place].system.emitter, message)] += sum(
                int(batch["count"].sum()) for batch in batches
            )
        for pool, dead in zip(state.pools, self.dead, strict=True):
            if dead:
                pool.remove(dead[0] if len(dead) == 1 else np.concatenate(dead), self.stepper.backend)

    def _scheduled(self, place: int, schedule: Schedule) -> None:
        births = schedule.births(self.state.step, self.shortfall, self.room[place])
        if births.due:
            order = np.arange(len(births.leads), dtype=np.int32)
            told = {
                _ID: order + _wrapped(births.first_id),
                _SERIAL: order + _wrapped(births.first_serial),
                _LEAD: births.leads,
            }
            if births.each_loop:
                told[_SERIAL] = ((order + np.int64(births.first_serial)) % births.each_loop).astype(np.int32)
            if schedule.sites is not None:
                told |= {
                    f"site.{axis}": row[: len(order)] for axis, row in zip("xyz", schedule.sites, strict=True)
                }
            self._spawn(place, told, births.due, len(order))

    def _triggered(self, place: int, batches: list[_Events]) -> None:
        events = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
        earliest_first = np.argsort(-events[_LEAD].view(np.float32), kind="stable")
        totals = np.cumsum(events["count"][earliest_first], dtype=np.int64)
        ends = np.minimum(totals, self.room[place])
        counts = np.diff(ends, prepend=0)
        order = np.arange(ends[-1], dtype=np.int32)
        cause = np.repeat(earliest_first, counts)
        told = {
            name: events[name][cause]
            for name in self.stepper.members[place].system.spawn.inputs
            if name in events
        }
        told[_SERIAL] += order - np.repeat(ends - counts, counts).astype(np.int32)
        told[_ID] = order + _wrapped(self.state.next_ids[place])
        self.state.next_ids[place] += len(order)
        self._spawn(place, told, int(totals[-1]), len(order))

    def _spawn(self, place: int, told: _Told, due: int, count: int) -> None:
        member, pool = self.stepper.members[place], self.state.pools[place]
        if due > count:
            self.state.reports[member.full] += due - count
        if not count:
            return
        seeds = member.seeds.take(count, headroom=1.5)
        for words, name in zip(seeds.words, member.system.spawn.inputs, strict=True):
            words[:count] = self.state.step if name == _STEP else told[name].view(np.int32)  # type: ignore[union-attr]
        pool.make_room(count)
        records = member.spawn(seeds, 0, pool.buffer, pool.tail, count, self.state.step, self.shortfall)
        member.seeds.give(seeds)
        self._sort(place, member.system.spawn, records, len(pool))
        pool.tail += count
        self.room[place] -= count

    def _sort(self, place: int, kernel: Kernel, records: Records, first_row: int) -> None:
        """Sends each of a kernel's queues where it belongs."""
        for queue, rows in records.items():
            if queue == layout.DEATHS:
                self.dead[place].append(rows[:, 0] + first_row if first_row else rows[:, 0])
            elif isinstance(queue, layout.Spawns):
                child = self.stepper.places[queue.emitter]
                if not self.stepper.members[child].schedule:
                    self.events.setdefault(child, []).append(
                        dict(zip(kernel.queues[queue], rows.T[1:], strict=True))
                    )
            elif isinstance(queue, layout.Broken):
                for suspect, count in zip(*np.unique(rows[:, 1], return_counts=True), strict=True):
                    message = "made {count:,} particles infinite or not a number, so they were removed."
                    self.state.reports[Report(queue.suspects[suspect], message)] += int(count)
            elif isinstance(queue, Report):
                self.state.reports[queue] += int(rows[:, 1].view(np.float32).sum(dtype=np.float64))


def _wrapped(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31
