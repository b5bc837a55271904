"""Damped springs between the particles of any stream, solved as ties."""

from __future__ import annotations

import numpy as np

from sparkloom_sim.solvers.constraints import substeps_at
from sparkloom_sim.solvers.method import SOLVER_RATE
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.neighbours import find_neighbours
from sparkloom_sim.solvers.operator import Floats, Ints, Operator, Swarm
from sparkloom_sim.solvers.ties import Ties, solve_ties

MOST_SPRINGS = 32  # of one particle
_HIGHEST_RATE = 3840.0
_DISTANCE = np.array([1, -1, 0, 0], np.float32)


class Springs(Operator):
    """With a `reach`, joins those that were born so near. Without, joins each to the one born before it."""

    def __init__(self, reach: float | None) -> None:
        self._reach, self._homes = reach, np.empty(0, np.float32)

    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows = swarm, swarm.rows
        ends, spans = self._in_order() if self._reach is None else self._nearby(self._reach)
        self._stiffness, self._damping, lengths = (
            swarm.values[name][rows][ends].sum(axis=0) / 2 for name in ("stiffness", "damping", "length")
        )
        self._lengths = lengths * spans
        lightness = swarm.inverse_mass[rows] * np.bincount(ends.ravel(), minlength=len(rows))
        self._frequencies = np.sqrt(self._stiffness * lightness[ends].sum(axis=0)).astype(np.float32)
        count = ends.shape[1]
        self._ties = Ties(
            np.ascontiguousarray(ends[[0, 1, 0, 1]].T, np.int32),
            np.tile(_DISTANCE, (count, 1)),
            np.empty((count, 2), np.float32),
            np.empty(count, np.float32),
        )
        wanted = 2 * float(np.nan_to_num(self._frequencies).max(initial=0))
        return substeps_at(min(max(wanted, SOLVER_RATE), _HIGHEST_RATE), swarm)

    def project(self, duration: float) -> None:
        swarm, rows = self.swarm, self.swarm.rows
        springs = self._lengths, self._stiffness, self._damping, self._frequencies
        _tune(self._ties, rows, swarm.position, *springs, duration)
        points = np.empty((len(rows), 4), np.float32)
        points[:, :3], points[:, 3] = swarm.end_position.take(rows, 1).T, swarm.inverse_mass[rows]
        solve_ties(points, self._ties, 1.0, 1)
        swarm.end_position[:, rows] = points[:, :3].T

    def _in_order(self) -> tuple[Ints, Floats]:
        ids, ends = (
            self.swarm.id[self.swarm.rows],
            np.cumsum([s.stop - s.start for s in self.swarm.spans.values()]),
        )
        earlier = np.setdiff1d(np.flatnonzero(np.diff(ids) == 1), ends - 1, assume_unique=True)
        return np.stack([earlier, earlier + 1]), np.ones(len(earlier), np.float32)

    def _nearby(self, reach: float) -> tuple[Ints, Floats]:
        homes = self.swarm.values["home"].take(self.swarm.rows, 1)
        if not np.array_equal(homes, self._homes):
            found = find_neighbours(homes, reach, MOST_SPRINGS)
            self._homes, self._ends = homes, found.pairs()
            self._crowded = int(np.count_nonzero(found.counts >= MOST_SPRINGS))
            self._spans = np.linalg.norm(homes[:, self._ends[0]] - homes[:, self._ends[1]], axis=0)
        message = f"stopped at {MOST_SPRINGS} springs to a particle {{count:,}} times. Shorten its reach."
        self.swarm.report(message, self._crowded)
        return self._ends, self._spans


@native
def _tune(
    ties: Ties,
    rows: Ints,
    position: Floats,
    lengths: Floats,
    stiffness: Floats,
    damping: Floats,
    frequencies: Floats,
    duration: float,
) -> None:
    """A spring and its damper are together one tie, whose length is partly that of the substep's start.

    An implicit spring loses energy as if it had a damper. Where substeps can follow it, that is taken off.
    """
    for tie in range(len(lengths)):
        one, other, squared = rows[ties.points[tie, 0]], rows[ties.points[tie, 1]], 0.0
        for axis in range(3):
            squared += np.float64(position[axis, one] - position[axis, other]) ** 2
        followed = min(max(2 - 2 * frequencies[tie] * duration, 0.0), 0.99)
        viscous = damping[tie] / duration - stiffness[tie] * followed
        total = stiffness[tie] + viscous + 1e-12
        ties.bounds[tie, 0] = ties.bounds[tie, 1] = (
            stiffness[tie] * lengths[tie] + viscous * np.sqrt(squared)
        ) / total
        ties.gives[tie] = 1 / (total * duration * duration)
