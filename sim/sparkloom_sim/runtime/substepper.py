"""Moves emitters whose particles act on each other through the substeps of one step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from sparkloom_sim.backends import Backend, Columns, Records, Runner
from sparkloom_sim.backends.interface import SPARE_ROWS
from sparkloom_sim.compiler import layout, solving
from sparkloom_sim.compiler.solving import Solver
from sparkloom_sim.compiler.system import System
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.nodes.flight import Report, memory
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.runtime.pool import Pool
from sparkloom_sim.solvers.operator import MOST_SUBSTEPS, Floats, Operator, Swarm

_VECTORS = ("position", "velocity", "~acceleration", "~free_position", "~end_position", "~end_velocity")


class _Part:
    """One emitter's share of the working columns."""

    def __init__(self, system: System, shared: Sequence[str], backend: Backend) -> None:
        assert system.solving
        self.system, self.solving, self._backend = system, system.solving, backend
        self.names = list(dict.fromkeys([*shared, *system.columns]))
        self.stored = [self.names.index(name) for name in system.columns]
        self.begin = backend.load(self.solving.begin, self.names, self.names)
        self.step = backend.load(system.step, self.names, system.columns)
        self._substeps: dict[int, tuple[Runner, Runner]] = {}
        self.span = slice(0, 0)

    def substep(self, count: int) -> tuple[Runner, Runner]:
        """The drift and the collisions of one of `count` substeps."""
        if count not in self._substeps:
            bits: dict[Hashable, int] = {solving.SUBSTEPS: int(np.float32(count).view(np.int32))}
            drift, collide = (
                self._backend.load(kernel.rebound(bits), self.names, self.names)
                for kernel in (self.solving.drift, self.solving.collide)
            )
            self._substeps[count] = drift, collide
        return self._substeps[count]


class Substepper:
    """Copies its emitters' pools side by side, so that an operator sees them as one."""

    def __init__(self, systems: Mapping[int, System], clock: Clock, backend: Backend) -> None:
        self.places, self._backend, self._length = list(systems), backend, 1 / clock.steps_per_second
        paths = [system.solving.solvers for system in systems.values() if system.solving]
        # By the number of interactions still to come, which keeps the wire order of every path.
        order = {
            solver.node: (place - len(path), solver) for path in paths for place, solver in enumerate(path)
        }
        self._solvers = [solver for _, solver in sorted(order.values(), key=lambda item: item[0])]
        self._operators: dict[str, Operator] = {}
        self._working: dict[str, Operator] = {}
        shared = [*layout.MOVING, layout.ID.data, *solving.SCRATCH]
        for solver in self._solvers:
            shared += [name for _, names in solver.values for name in names]
            shared += [memory(solver.node, name) for name in (*layout.FELT, *solver.memories)]
        self._index = {name: place for place, name in enumerate(shared)}
        self._parts = [_Part(system, shared, backend) for system in systems.values()]
        self._work = Columns(0, 0)
        self._swarms: dict[str, Swarm] = {}  # for as long as the rows stay where they are
        self._reports: Counter[Report] = Counter()

    def advance(
        self, pools: Sequence[Pool], step: int, shortfall: float, reports: Counter[Report]
    ) -> Iterator[tuple[int, Kernel, Records]]:
        """Yields each kernel's records with its emitter's place. A short step is part of a whole one."""
        live = [(place, part) for place, part in zip(self.places, self._parts, strict=True) if pools[place]]
        if not live:
            return
        work = self._lay_out([pools[place] for place in self.places])

        def run(runner: Runner, part: _Part, lead: float) -> Records:
            first, count = part.span.start, part.span.stop - part.span.start
            return runner(work, first, work, first, count, step, lead)

        for _, part in live:
            run(part.begin, part, 0)
        with np.errstate(all="ignore"):  # the rows between emitters hold anything
            self._reports = reports
            operators, count = self._begin()
            duration = self._length / count
            for left in reversed(range(count)):
                self._operate(operators, "accelerate", duration, is_last=not left)
                for _, part in live:
                    run(part.substep(count)[0], part, left * duration)
                self._operate(operators, "project", duration, is_last=not left)
                for place, part in live:
                    if records := run(part.substep(count)[1], part, left * duration):
                        yield place, part.solving.collide, _before(shortfall, part.solving.collide, records)
            for operator in operators.values():
                operator.finish()
        for place, part in live:
            yield place, part.system.step, self._conclude(part, pools[place], step, shortfall)

    def _lay_out(self, pools: Sequence[Pool]) -> Columns:
        first = 0
        for part, pool in zip(self._parts, pools, strict=True):
            if part.span != slice(first, first + len(pool)):
                part.span, self._swarms = slice(first, first + len(pool)), {}
            first += -(-len(pool) // SPARE_ROWS) * SPARE_ROWS  # a vector loop writes whole vectors
        if first > self._work.capacity:
            self._work = Columns(max(len(part.names) for part in self._parts), int(first * 1.2))
        for part, pool in zip(self._parts, pools, strict=True):
            self._work.words[part.stored, part.span] = pool.rows
        return self._work

    def _floats(self, name: str, width: int = 1) -> Floats:
        first = self._index[name]
        words = self._work.words[first] if width == 1 else self._work.words[first : first + width]
        return words.view(np.float32)

    def _begin(self) -> tuple[dict[str, Operator], int]:
        operators, count = self._working, 1
        operators.clear()
        for solver in self._solvers:
            swarm = self._swarms[solver.node] = self._swarms.get(solver.node) or self._swarm(solver)
            if not len(swarm.rows):
                continue
            if solver.node not in self._operators:
                self._operators[solver.node] = solver.make(solver.settings)
            operators[solver.node] = self._operators[solver.node]
            count = max(count, operators[solver.node].begin(swarm))
        return operators, min(count, MOST_SUBSTEPS)

    def _swarm(self, solver: Solver) -> Swarm:
        parts = [part for part in self._parts if solver.node in (each.node for each in part.solving.solvers)]
        values = {name: self._floats(columns[0], len(columns)) for name, columns in solver.values}
        return Swarm(
            rows=np.concatenate(
                [np.arange(part.span.start, part.span.stop, dtype=np.int32) for part in parts]
            ),
            spans={part.system.emitter: part.span for part in parts},
            structures={
                part.system.emitter: part.system.structure for part in parts if part.system.structure
            },
            id=self._work.words[self._index[layout.ID.data]],
            mass=self._floats(solving.MASS.data),
            inverse_mass=self._floats(solving.INVERSE_MASS.data),
            values=values | {name: self._floats(memory(solver.node, name)) for name in solver.memories},
            operators=self._working,
            step_length=self._length,
            threads=self._backend.threads,
            report=partial(self._report, solver.node),
            **{name.lstrip("~"): self._floats(f"{name}.x", 3) for name in _VECTORS},
        )

    def _operate(self, operators: Mapping[str, Operator], phase: str, duration: float, is_last: bool) -> None:
        """On the last substep, also measures what each operator did, so that a picked particle can say."""
        for node, operator in operators.items():
            if is_last and phase == "accelerate":
                self._felt(node).fill(0)
            if getattr(type(operator), phase) is getattr(Operator, phase):
                continue
            if is_last:
                self._measure(node, phase, duration, np.float32(-1))
            getattr(operator, phase)(duration)
            if is_last:
                self._measure(node, phase, duration, np.float32(1))

    def _felt(self, node: str) -> Floats:
        return self._floats(memory(node, layout.FELT[0]), 3).ravel()

    def _measure(self, node: str, phase: str, duration: float, sign: np.float32) -> None:
        from sparkloom_sim.solvers import felt

        acceleration, *motion = (self._floats(f"{name}.x", 3).ravel() for name in _VECTORS[2:])
        if phase == "accelerate":
            felt.add_accelerated(self._felt(node), sign, acceleration)
        else:
            felt.add_projected(self._felt(node), sign, np.float32(1 / duration), *motion)

    def _conclude(self, part: _Part, pool: Pool, step: int, shortfall: float) -> Records:
        start = pool.rows[: len(layout.MOVING)].view(np.float32)
        moving, end = (self._floats(name, 6)[:, part.span] for name in ("position.x", "~end_position.x"))
        end[:] = moving + (start - moving) * np.float32(shortfall / self._length) if shortfall else moving
        moving[:] = start
        pool.make_room()
        return part.step(self._work, part.span.start, pool.buffer, pool.head, len(pool), step, shortfall)

    def _report(self, node: str, message: str, count: int) -> None:
        if count:
            self._reports[Report(node, message)] += count


def _before(shortfall: float, kernel: Kernel, records: Records) -> Records:
    """Leaves out the events that come after the end of a short step."""
    for queue, rows in list(records.items()) if shortfall else ():
        if isinstance(queue, layout.Spawns):
            leads = rows[:, 1 + kernel.queues[queue].index(layout.BIRTH_LEAD.data)].view(np.float32)
            records[queue] = rows[leads >= shortfall]
    return {queue: rows for queue, rows in records.items() if len(rows)}
