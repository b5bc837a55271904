"""Reynolds' boids. The node traces the urges that concern one bird alone; these are the rest."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, gather, if_below, larger, root, spread, total
from sparkloom_sim.solvers.native import Real, in_parallel, inline, native
from sparkloom_sim.solvers.neighbours import Neighbours, find_neighbours
from sparkloom_sim.solvers.operator import Floats, Ints, Operator, Swarm

_SEEN, _NEAR = 64, 24  # the most that a bird heeds, of those in sight and of those within its spacing
_LEAST_RATE, _MOST_SUBSTEPS = 30, 16  # substeps in a second, and in a step

_ZERO, _ONE, _TINY = map(np.float32, (0, 1, 1e-30))
_CHASE = np.float32(1.5)  # a follower's top speed, over its own or its leader's
_EAGERNESS = np.float32(3)  # the urge to follow


class Flocking(Operator):
    def __init__(self, leader: str) -> None:
        self._leader = leader

    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows, values = swarm, swarm.rows, swarm.values
        self._leaders = self._find_leaders()
        values["spin gained"][rows] = 0
        most = {
            name: float(np.nan_to_num(values[name][rows].max()))
            for name in ("quickness", "separation", "alignment", "cohesion", "seeking")
        }
        rates = (
            2 * math.sqrt(most["separation"] + most["cohesion"]),
            2 * (most["alignment"] + most["seeking"] + float(_EAGERNESS) * most["quickness"]),
        )
        return min(math.ceil(max(*rates, _LEAST_RATE) * swarm.step_length - 1e-6), _MOST_SUBSTEPS)

    def accelerate(self, duration: float) -> None:
        swarm, rows, values, threads = self.swarm, self.swarm.rows, self.swarm.values, self.swarm.threads
        sight, spacing = values["sight"][rows[0]], values["spacing"][rows[0]]
        places, records = swarm.position.take(rows, 1), np.empty((2, len(rows), 4), np.float32)
        # By row: the neighbours' mean offset and spin, their mean velocity, and how deep they intrude.
        means, intrusions = (
            np.empty((len(swarm.mass), 7), np.float32),
            np.empty((len(swarm.mass), 3), np.float32),
        )

        seen = self._ranked(find_neighbours(places, sight, _SEEN, threads), records)
        in_parallel(threads, len(rows), 1024, _average, *seen, records[0], records[1], means)
        near = self._ranked(find_neighbours(places, spacing, _NEAR, threads), records)
        in_parallel(
            threads, len(rows), 2048, _intrude, *near, records[0], spacing, values["whim"], intrusions
        )

        names = "speed", "agility", "quickness", "separation", "alignment", "cohesion", "follow", "alarm"
        _steer(
            rows, self._leaders, swarm.position, swarm.velocity, means, intrusions, spacing,
            tuple(values[name] for name in names), values["urge"], values["swerve"], swarm.acceleration,
        )  # fmt: skip
        _match_spin(
            rows, means, values["match spin"], np.float32(duration), values["spin"], values["spin gained"]
        )

    def _ranked(self, found: Neighbours, records: Floats) -> tuple[Ints, Ints, Ints]:
        """Fills `records` by rank. Returns each rank's row, and its list."""
        swarm, rows = self.swarm, self.swarm.rows[found.order]
        _record(rows, swarm.position, swarm.velocity, swarm.values["spin"], records)
        return rows, found.counts, found.lists

    def _find_leaders(self) -> Ints:
        """The row that each bird follows. One that leads has its own."""
        rows, values = self.swarm.rows, self.swarm.values
        if self._leader == "none":
            return rows
        # Births in one step share an age to within rounding, and sort by row.
        ranking = np.lexsort((-values["age"][rows], -values["seniority"][rows]))
        leaders = np.full_like(rows, rows[ranking[0]])
        if self._leader == "line":
            leaders[ranking[1:]] = rows[ranking[:-1]]
        return leaders


@native
def _record(rows: Ints, position: Floats, velocity: Floats, spin: Floats, records: Floats) -> None:
    for rank in range(len(rows)):
        for axis in range(3):
            records[0, rank, axis], records[1, rank, axis] = (
                position[axis, rows[rank]],
                velocity[axis, rows[rank]],
            )
        records[0, rank, 3], records[1, rank, 3] = spin[rows[rank]], 0


@native
def _average(
    first: int,
    past: int,
    rows: Ints,
    counts: Ints,
    lists: Ints,
    places: Floats,
    motions: Floats,
    means: Floats,
) -> None:
    """All are differences from the bird's own, so the copies of it that pad its list add nothing."""
    for one in range(first, past):
        place, motion, start = places[one], motions[one], one * lists.shape[1]
        x = y = z = spin = u = v = w = spread(0)
        for at in range(start, start + counts[one], WIDTH):
            there, moving = gather(places, lists, at), gather(motions, lists, at)
            x, y, z = x + (there[0] - place[0]), y + (there[1] - place[1]), z + (there[2] - place[2])
            u, v, w = u + (moving[0] - motion[0]), v + (moving[1] - motion[1]), w + (moving[2] - motion[2])
            spin += there[3] - place[3]
        sums, share = (x, y, z, u, v, w, spin), _ONE / np.float32(max(counts[one], 1))
        for column in range(7):
            means[rows[one], column] = total(sums[column]) * share


@native
def _intrude(
    first: int,
    past: int,
    rows: Ints,
    counts: Ints,
    lists: Ints,
    places: Floats,
    spacing: Real,
    whim: Floats,
    intrusions: Floats,
) -> None:
    for one in range(first, past):
        place, start = places[one], one * lists.shape[1]
        x = y = z = apart = spread(0)
        for at in range(start, start + counts[one], WIDTH):
            there = gather(places, lists, at)
            dx, dy, dz = place[0] - there[0], place[1] - there[1], place[2] - there[2]
            squared = dx * dx + dy * dy + dz * dz
            depth = larger(spacing / root(squared + _TINY) - 1, 0)
            x, y, z, apart = (
                x + dx * depth,
                y + dy * depth,
                z + dz * depth,
                apart + if_below(0, squared, 1, 0),
            )
        sums, coincide = (x, y, z), np.float32(total(apart) < counts[one])
        for axis in range(3):
            intrusions[rows[one], axis] = total(sums[axis]) + whim[axis, rows[one]] * (spacing * coincide)


@inline
def _length(x: Real, y: Real, z: Real) -> Any:
    return np.sqrt(x * x + y * y + z * z) + _TINY


@inline
def _chase(
    row: int, leader: int, position: Floats, velocity: Floats, spacing: Real, speed: Real, quickness: Real
) -> tuple[Real, Real, Real]:
    """The velocity that keeps up with a point two spacings behind the leader."""
    u, v, w = velocity[0, leader], velocity[1, leader], velocity[2, leader]
    pace = _length(u, v, w)
    behind = (spacing + spacing) / max(pace, spacing * quickness + _TINY)
    x = u + (position[0, leader] - u * behind - position[0, row]) * quickness
    y = v + (position[1, leader] - v * behind - position[1, row]) * quickness
    z = w + (position[2, leader] - w * behind - position[2, row]) * quickness
    kept = min(max(speed, pace) * _CHASE / _length(x, y, z), _ONE)
    return x * kept, y * kept, z * kept


@native
def _steer(
    rows: Ints,
    leaders: Ints,
    position: Floats,
    velocity: Floats,
    means: Floats,
    intrusions: Floats,
    spacing: Real,
    traits: tuple[Floats, ...],
    urge: Floats,
    swerve: Floats,
    acceleration: Floats,
) -> None:
    speed, agility, quickness, separation, alignment, cohesion, follow, alarm = traits
    wish = np.empty(3, np.float32)
    for index in range(len(rows)):
        row, leader = rows[index], leaders[index]
        social, own, loyal, chase = _ONE - follow[row], _ONE, _ZERO, (_ZERO, _ZERO, _ZERO)
        if leader != row:
            social, own, loyal = _ONE, social, follow[row] * quickness[row] * _EAGERNESS
            chase = _chase(row, leader, position, velocity, spacing, speed[row], quickness[row])
        for axis in range(3):
            flocking = means[row, axis] * cohesion[row] + means[row, 3 + axis] * alignment[row]
            wish[axis] = (flocking + intrusions[row, axis] * separation[row]) * social + urge[axis, row] * own
            wish[axis] += (chase[axis] - velocity[axis, row]) * loyal
        kept = min(agility[row] / _length(wish[0], wish[1], wish[2]), _ONE) * (_ONE - alarm[row])
        for axis in range(3):
            acceleration[axis, row] += wish[axis] * kept + swerve[axis, row]


@native
def _match_spin(
    rows: Ints, means: Floats, rate: Floats, duration: Real, spin: Floats, gained: Floats
) -> None:
    for row in rows:
        share = rate[row] * duration
        change = means[row, 6] * (share / (_ONE + share + share))  # two birds at most meet halfway
        spin[row], gained[row] = spin[row] + change, gained[row] + change
