"""Weakly compressible smoothed-particle hydrodynamics, with Wendland's kernel over two spacings.

Three things set it apart from the textbook method:

- Stiffness follows the load, so that water of any depth gives by the same small share.
- Pressure leads compression, as in a viscoelastic solid. That damps sound, which would ring for many seconds,
  and leaves the flow as lively as it was.
- Where particles are born too close, pressure starts low and rises until they part, so they do not explode.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, gather, larger, root, smaller, spread, total
from sparkloom_sim.solvers.native import in_parallel, inline, native
from sparkloom_sim.solvers.neighbours import Neighbours, find_neighbours
from sparkloom_sim.solvers.operator import MOST_SUBSTEPS, Floats, Ints, Operator, Swarm
from sparkloom_sim.solvers.sampling import bound, evenly
from sparkloom_sim.solvers.water import GRAVITY, THICKENING

# Lengths are in spacings.
_SEARCH = 1.95  # the kernel is next to nothing in the rest of its reach
_CAP = 64
_COURANT = 1.1  # how far sound travels in a substep
_STRIDE = 0.5  # how far all but the fastest particles may
_STALE = 0.75  # and how far before their neighbours are found again
_MOST_FOR_SPEED = 48  # substeps

# Stiffness is the depth of water, in spacings, whose weight would double the density.
_FIRST_STIFFNESS, _LEAST_STIFFNESS, _MOST_STIFFNESS = 600.0, 250.0, 6000.0
_GIVE = 0.028  # the compression that it is set for, as a mean weighted by itself
_ADAPTING = 0.35  # its lag: any shorter, and it would feed the sound that rings from top to bottom

_TENSION = 3.0  # at a cohesion of 1, two neighbours pull with about their weight

_TOO_FINE = "was softened for {count} steps. Widen its spacing, lower its viscosity or add substeps."
_OVERFILLED = "was squeezed by a fifth for {count} steps: it has no room, or is too deep for its spacing."

_ZERO, _ONE = map(np.float32, (0, 1))
_PEAK = np.float32(21 / (16 * math.pi))  # of the kernel
_REST = np.float32(1.02)  # the kernel's sum in water under no load
_LEAD = np.float32(0.6)  # how much stiffer it is to a quick squeeze than to a slow one
_MOST_STRAIN = np.float32(0.3)
_PARTING = np.float32(0.75)  # below this share of its crowding, a particle needs no higher ceiling
_CHURNING = np.float32(2.5)
_CROWDED = np.float32(1.3**2)
_BALANCE = np.float32(0.66)  # the nearness at which cohesion turns from a pull to a push


class _Tuning(NamedTuple):
    """The constants of a substep, as float32."""

    scale: Any  # 1 over the kernel's reach
    squeeze: Any  # the square of the speed of sound
    relaxing: Any  # the share of its compression that a particle's strain takes up
    rising: Any  # multiplies a ceiling
    first_ceiling: Any
    stir: Any  # m/s²
    cohesion: Any  # 1/s²
    thickening: Any  # 1/s
    calming: Any  # the same, among particles that are too close
    most_churn: Any


class Water(Operator):
    def __init__(self) -> None:
        self._neighbours: Neighbours | None = None

    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows, values, length = swarm, swarm.rows, swarm.values, swarm.step_length
        self._spacing, self._cohesion = (float(values[name][rows[0]]) for name in ("spacing", "cohesion"))
        picked = evenly(len(rows), 2048)
        sample = rows[picked]
        gravity = max(bound(values["pull"][sample], 0.5), GRAVITY)
        self._rate, self._usual_rate = (math.sqrt(each / self._spacing) for each in (gravity, GRAVITY))
        self._stiffness = values["stiffness"][rows] = self._adapted_stiffness(sample)
        squared = np.square(swarm.velocity).sum(axis=0).take(rows)
        self._speed, self._top_speed = (
            (math.sqrt(each) + gravity * length / 2) / self._spacing
            for each in (bound(squared[picked], 0.98), bound(squared))
        )
        self._substep = 0
        # By rank: place and pressure, velocity and viscosity, and what each pass over neighbours sums.
        self._places, self._motions, self._sums = np.empty((3, len(rows), 4), np.float32)
        self._ranks = np.empty_like(rows)

        sound = math.sqrt(self._stiffness * (1 + float(_LEAD))) * self._rate / _COURANT
        ripples = math.sqrt(self._cohesion * _TENSION * 10) * self._usual_rate
        damping = bound(values["viscosity"][rows]) * THICKENING * self._usual_rate * 0.4
        self._needed = math.hypot(sound, ripples, damping) + damping  # substeps in a second
        if self._needed * length > MOST_SUBSTEPS:
            swarm.report(_TOO_FINE, 1)
        return math.ceil(max(self._needed * length, min(self._speed / _STRIDE * length, _MOST_FOR_SPEED)))

    def accelerate(self, duration: float) -> None:
        swarm, rows, values, threads = self.swarm, self.swarm.rows, self.swarm.values, self.swarm.threads
        if not self._substep:
            self._tuning = self._tuned(duration)
        # A few fast particles matter, as drops that fall into a pool, but may also be falling for ever.
        lasting = min(_STALE / (self._speed * duration), max(2 * _STALE / (self._top_speed * duration), 3))
        if self._substep % max(int(lasting), 1) == 0:
            radius = _SEARCH * self._spacing
            self._neighbours = find_neighbours(
                swarm.position.take(rows, 1), radius, _CAP, threads, self._neighbours
            )
            self._ranks[self._neighbours.order] = np.arange(len(rows), dtype=np.int32)
        assert self._neighbours
        self._substep += 1
        ranks, places, motions, sums = self._ranks, self._places, self._motions, self._sums
        lists = self._neighbours.counts, self._neighbours.lists, self._tuning
        walls = values["wall density"], values["wall slope"], values["wall push"]
        memories = values["strain"], values["ceiling"], values["crowding"]

        _pack(rows, ranks, swarm.position, swarm.velocity, values["ceiling"], places, motions)
        in_parallel(threads, len(rows), 2048, _sum_density, *lists, places, sums)
        _find_pressure(
            rows, ranks, swarm.id, values["viscosity"], *walls, *memories, self._tuning,
            sums, places, motions, swarm.acceleration,
        )  # fmt: skip
        in_parallel(threads, len(rows), 2048, _sum_forces, *lists, places, motions, sums)
        _unpack(rows, ranks, sums, swarm.acceleration)

    def _adapted_stiffness(self, sample: Ints) -> float:
        swarm = self.swarm
        before = float(swarm.values["stiffness"][swarm.rows].max()) or _FIRST_STIFFNESS
        strain = swarm.values["strain"][sample].astype(np.float64)
        excess = float((strain * strain).sum() / (strain.sum() + 1e-9)) / _GIVE
        change = (min(excess, 2) - 1) * min(
            swarm.step_length * self._rate / (_ADAPTING * math.sqrt(before)), 0.5
        )
        if strain.mean() > 0.2:
            swarm.report(_OVERFILLED, 1)
        return min(max(before * (1 + change), _LEAST_STIFFNESS), _MOST_STIFFNESS)

    def _tuned(self, duration: float) -> _Tuning:
        # With too few substeps, a slower and softer liquid is better than one that blows up.
        slowed = min(1 / (self._needed * duration), 1)
        rate, usual_rate = self._rate * slowed, self._usual_rate * slowed
        tuning = _Tuning(
            scale=0.5 / self._spacing,
            squeeze=self._stiffness * (rate * self._spacing) ** 2,
            relaxing=1.5 * rate * duration,
            rising=1 + rate * duration,
            first_ceiling=0.4 / self._stiffness,
            stir=rate * self._spacing / duration,
            cohesion=self._cohesion * _TENSION * usual_rate**2,
            thickening=THICKENING * usual_rate,
            calming=1.5 * rate,
            most_churn=0.15 / duration,
        )
        return _Tuning(*np.array(tuning, np.float32))


@native
def _pack(
    rows: Ints,
    ranks: Ints,
    position: Floats,
    velocity: Floats,
    ceiling: Floats,
    places: Floats,
    motions: Floats,
) -> None:
    for index in range(len(rows)):
        row, rank = np.uint32(rows[index]), np.uint32(ranks[index])
        for axis in range(3):
            places[rank, axis], motions[rank, axis] = position[axis, row], velocity[axis, row]
        places[rank, 3] = _ONE if ceiling[row] == 0 else _ZERO


@inline
def _nearness(dx: Any, dy: Any, dz: Any, scale: Any) -> Any:
    """1 at the same place, and 0 from the kernel's edge on."""
    return larger(1 - root(dx * dx + dy * dy + dz * dz) * scale, 0)


@native
def _sum_density(
    first: int, past: int, counts: Ints, lists: Ints, tuning: _Tuning, places: Floats, sums: Floats
) -> None:
    """The whole density, and the part of it that newborns give."""
    for rank in range(np.uintp(first), np.uintp(past)):
        density = newborn = spread(0)
        start, count = np.intp(rank) * lists.shape[1], np.intp(counts[rank])
        for at in range(start, start + count, WIDTH):
            x, y, z, is_newborn = gather(places, lists, at)
            near = _nearness(x - places[rank, 0], y - places[rank, 1], z - places[rank, 2], tuning.scale)
            weight = (near * near) * (near * near) * (5 - 4 * near)
            density, newborn = density + weight, newborn + weight * is_newborn
        selves = np.float32(1 - (-count & (WIDTH - 1)))  # its list is padded with itself
        sums[rank, 0] = (total(density) + selves) * _PEAK
        sums[rank, 1] = total(newborn) + places[rank, 3]


@inline
def _noise(id: int, axis: int) -> Any:
    bits = (id * 3 + axis + 1) * 0x9E3779B1 & 0xFFFFFFFF
    return np.float32(((bits ^ (bits >> 15)) * 0x2C1B3C6D >> 12 & 0xFFFF) - 0x8000) * np.float32(2.0**-15)


@native
def _find_pressure(
    rows: Ints,
    ranks: Ints,
    id: Ints,
    viscosity: Floats,
    wall_density: Floats,
    wall_slope: Floats,
    wall_push: Floats,
    strains: Floats,
    ceilings: Floats,
    crowdings: Floats,
    tuning: _Tuning,
    sums: Floats,
    places: Floats,
    motions: Floats,
    acceleration: Floats,
) -> None:
    for index in range(len(rows)):
        row, rank = np.uint32(rows[index]), np.uint32(ranks[index])
        density = (sums[rank, 0] + wall_density[row]) * (_ONE / _REST)
        excess, strain = max(density - _ONE, _ZERO), strains[row]
        ceiling, crowding = ceilings[row], crowdings[row]
        crowdings[row] = max(crowding + (excess - crowding) * tuning.relaxing, excess)
        if not ceiling < excess < crowding * _PARTING:
            ceiling = min(ceiling * tuning.rising, _MOST_STRAIN)
        if sums[rank, 1] > 0:
            if ceiling == 0:
                ceiling = _MOST_STRAIN
                # Particles in a line or a lattice would push only along it.
                for axis in range(3 if excess > 0 else 0):
                    acceleration[axis, row] += (
                        _noise(id[row], axis) * tuning.stir * min(excess + np.float32(0.03), _ONE)
                    )
                if excess > np.float32(0.02):
                    ceiling = tuning.first_ceiling
            elif excess > strain + np.float32(0.02):
                ceiling = min(ceiling, strain + tuning.first_ceiling)
        borne = min(excess, ceiling)
        strains[row], ceilings[row] = strain + (borne - strain) * tuning.relaxing, ceiling
        share = _ONE / max(density, _ONE)
        pressure = max(borne + _LEAD * (borne - strain), _ZERO) * tuning.squeeze * share
        calming = tuning.calming * min((excess - borne) * np.float32(10), _ONE)
        places[rank, 3] = pressure
        motions[rank, 3] = (viscosity[row] * tuning.thickening + calming) * share
        sums[rank, 3] = min(_CROWDED * share * share, _ONE)  # fades what would add up to too much in a crowd
        for axis in range(3):
            acceleration[axis, row] += wall_slope[axis, row] * pressure + wall_push[axis, row]


@native
def _sum_forces(
    first: int,
    past: int,
    counts: Ints,
    lists: Ints,
    tuning: _Tuning,
    places: Floats,
    motions: Floats,
    sums: Floats,
) -> None:
    scale = tuning.scale
    steepness, churning = np.float32(20) * _PEAK * scale * scale, _CHURNING * scale * scale
    for rank in range(np.uintp(first), np.uintp(past)):
        ax = ay = az = spread(0)
        start = np.intp(rank) * lists.shape[1]
        tension, most_churn = tuning.cohesion * sums[rank, 3], tuning.most_churn * sums[rank, 3]
        for at in range(start, start + counts[rank], WIDTH):
            x, y, z, pressure = gather(places, lists, at)
            dx, dy, dz = places[rank, 0] - x, places[rank, 1] - y, places[rank, 2] - z
            near = _nearness(dx, dy, dz, scale)
            squared = near * near
            push = squared * (
                (pressure + places[rank, 3]) * steepness * near + larger((near - _BALANCE) * 10, -1) * tension
            )
            vx, vy, vz, thickness = gather(motions, lists, at)
            vx, vy, vz = vx - motions[rank, 0], vy - motions[rank, 1], vz - motions[rank, 2]
            # Collisions at speed lose energy to eddies too small to follow, or a splash would burst like gas.
            churn = smaller(larger((vx * dx + vy * dy + vz * dz) * churning, 0), most_churn)
            drag = ((thickness + motions[rank, 3]) * np.float32(0.15) + churn) * squared
            ax, ay, az = (
                ax + (dx * push + vx * drag),
                ay + (dy * push + vy * drag),
                az + (dz * push + vz * drag),
            )
        sums[rank, 0], sums[rank, 1], sums[rank, 2] = total(ax), total(ay), total(az)


@native
def _unpack(rows: Ints, ranks: Ints, sums: Floats, acceleration: Floats) -> None:
    for index in range(len(rows)):
        for axis in range(3):
            acceleration[axis, np.uint32(rows[index])] += sums[np.uint32(ranks[index]), axis]
