"""Damped springs between the particles of any stream, solved as ties."""

from __future__ import annotations

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, larger, load, root, smaller, store
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.neighbours import find_neighbours
from sparkloom_sim.solvers.operator import Floats, Ints, Operator, Swarm
from sparkloom_sim.solvers.structures import SOLVER_RATE
from sparkloom_sim.solvers.structures.points import blank_points, read_points, write_points
from sparkloom_sim.solvers.structures.ties import Ties, batched, solve_ties
from sparkloom_sim.solvers.triples import dot, gather_points, split

MOST_SPRINGS = 32  # of one particle
_HIGHEST_RATE = 3840.0
_CROWDED = f"stopped at {MOST_SPRINGS} springs to a particle {{count:,}} times. Shorten its reach."


class Springs(Operator):
    """With a `reach`, joins those that were born so near. Without, joins each to the one born before it."""

    def __init__(self, reach: float | None) -> None:
        self._reach, self._joined, self._crowded = reach, b"", 0

    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows = swarm, swarm.rows
        if (joined := rows.tobytes() + swarm.id[rows].tobytes() + self._homes().tobytes()) != self._joined:
            self._joined = joined
            self._join()
        swarm.report(_CROWDED, self._crowded)
        materials = [swarm.values[name][rows] for name in ("stiffness", "damping", "length")]
        lightness = swarm.inverse_mass[rows] * self._counts[rows]
        self._materials[rows] = np.column_stack([*materials, lightness])
        frequency = float(np.sqrt(2 * np.nan_to_num(materials[0] * lightness).max()))
        return swarm.substeps_at(min(max(2 * frequency, SOLVER_RATE), _HIGHEST_RATE))

    def project(self, duration: float) -> None:
        swarm, points, numbers = self.swarm, self._points, self._numbers
        read_points(points, numbers, 0, swarm.position, swarm.inverse_mass)
        _tune(self._ties, points, self._materials, self._spans, duration)
        read_points(points, numbers, 0, swarm.end_position, swarm.inverse_mass)
        solve_ties(points, self._ties, 1.0)
        write_points(points, numbers, 0, swarm.end_position)

    def _homes(self) -> Floats:
        return self.swarm.values.get("home", self.swarm.position[:0]).take(self.swarm.rows, 1)

    def _join(self) -> None:
        """Points go by the swarm's rows. Those of other streams come along, and nothing moves them."""
        rows = self.swarm.rows
        ends, spans = self._in_order() if self._reach is None else self._nearby(self._reach)
        self._points, self._numbers = blank_points(rows[-1] + 1)
        self._materials, spare = np.zeros_like(self._points), len(self._numbers)
        self._counts = np.bincount(rows[ends].ravel(), minlength=spare)
        slots = batched(ends.T, len(rows))
        self._spans, size = spans[slots].astype(np.float32), len(slots)
        self._ties = Ties(
            np.where(slots < 0, spare, rows[ends.take(slots, 1)]).astype(np.int32),
            np.array([[1], [-1]], np.float32).repeat(size, axis=1),
            np.empty((2, size), np.float32),
            np.empty(size, np.float32),
        )

    def _in_order(self) -> tuple[Ints, Floats]:
        follows = np.diff(self.swarm.id[self.swarm.rows]) == 1
        starts = np.cumsum([span.stop - span.start for span in self.swarm.spans.values()])
        earlier = np.setdiff1d(np.flatnonzero(follows), starts - 1)
        return np.stack([earlier, earlier + 1]).astype(np.int32), np.ones(len(earlier), np.float32)

    def _nearby(self, reach: float) -> tuple[Ints, Floats]:
        found = find_neighbours(homes := self._homes(), reach, MOST_SPRINGS)
        ends, self._crowded = found.pairs(), int(np.count_nonzero(found.counts >= MOST_SPRINGS))
        return ends, np.linalg.norm(homes.take(ends[0], 1) - homes.take(ends[1], 1), axis=0)


@native
def _tune(ties: Ties, points: Floats, materials: Floats, spans: Floats, duration: float) -> None:
    """A spring and its damper are together one tie, whose length is partly that of the substep's start.

    An implicit spring loses energy as if it had a damper. Where substeps can follow it, that is taken off.
    """
    numbers, _, bounds, gives = ties
    size = len(gives)
    for at in range(0, size, WIDTH):
        gap = gather_points(points, numbers, at)[0] - gather_points(points, numbers, at + size)[0]
        one, one_light = gather_points(materials, numbers, at)
        other, other_light = gather_points(materials, numbers, at + size)
        stiffness, damping, natural = split((one + other) * 0.5)
        followed = smaller(larger(2 - root(stiffness * (one_light + other_light)) * (2 * duration), 0), 0.99)
        total, length = stiffness * (1 - followed) + damping / duration + 1e-12, root(dot(gap, gap))
        length += (natural * load(spans, at) - length) * stiffness / total
        store(bounds, at, length)
        store(bounds, at + size, length)
        store(gives, at, 1 / (total * (duration * duration)))
