"""Balls that collide, stack and hold by friction.

In each substep, pairs that meet exchange an impulse at the exact moment. Pairs that touch then solve for the
impulses that hold them, starting from those of the last substep: that memory is what lets a heap stand still.
Last, overlaps are pushed apart without giving speed, so particles that are born in one place do not explode.
"""

from __future__ import annotations

import math

import numpy as np

from sparkloom_sim.solvers.balls import HIT, LOADS, MEMORIES, NEAR, SLOTS, WALLS, impulses
from sparkloom_sim.solvers.neighbours import find_overlaps
from sparkloom_sim.solvers.operator import Floats, Ints, Operator, Swarm
from sparkloom_sim.solvers.sampling import bound, evenly

_CAP = 40  # of the others that an ordinary ball looks at
_MOST_SUBSTEPS = 32
_SAG = 1 / 200  # of a radius: how far its forces may move a ball from rest in one substep
_DEPTH = 10  # under the weight of more balls than this, substeps shorten
_MOST_LOAD = 12  # times that depth
_STRIDE = 0.6  # of a radius: how far most balls may move in one
_ROOM = 0.25  # of a radius: how far a still ball may move before pairs are found again
_MOST_ROOM = 12
_APART_AT_REST = 1.25  # times their radii. Nearer sites of one structure never collide
_CHAINS = 16


class Contacts(Operator):
    """Reads the values `radius`, `friction`, `restitution` and `pull`, and any `WALLS` that bear piles."""

    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows, own, values = swarm, swarm.rows, swarm.own, swarm.values
        self._balls = np.zeros(len(rows), impulses.BALL)
        for name in ("radius", "friction", "restitution", "pull"):
            self._balls[name] = values[name][own]
        self._balls["key"] = self._keys()
        self._hits = np.zeros((len(rows), len(HIT)), np.float32)
        self._loads = np.array([values[name][own] for name in LOADS]).T.copy()
        self._pairs = np.empty(0, impulses.PAIR)
        self._elapsed = 0.0
        self._walls = [[values[name] for name in names] for names in WALLS if names[0] in values]
        self._supports = np.empty(len(rows) * len(self._walls), impulses.SUPPORT)
        return self._substeps()

    def project(self, duration: float) -> None:
        swarm, balls, length = self.swarm, self._balls, np.float32(duration)
        moving = swarm.free_position, swarm.end_position, swarm.end_velocity
        strayed = impulses.read(swarm.rows, swarm.position, *moving, swarm.inverse_mass, balls, length)
        if strayed or not self._elapsed:
            self._pair_up(duration)
        count = 0
        for gap, normal, velocity, friction in self._walls:
            count = impulses.find_supports(
                swarm.rows, gap, normal, velocity, friction, balls, self._supports, count, length
            )
        # Each ball's walls come together, nearest last, so that it has the last word.
        supports = self._supports[np.argsort(self._supports["ball"][:count], kind="stable")[::-1]]
        impulses.strike(balls, self._pairs, self._hits, np.float32(self._elapsed), length)
        impulses.hold(balls, self._pairs, self._touches, supports, length)
        impulses.write(swarm.velocity, swarm.rows, *moving, balls, length)
        self._elapsed += duration

    def finish(self) -> None:
        impulses.remember(self._balls, self._pairs, self._loads)
        for name, column in zip(MEMORIES, (*self._hits.T, *self._loads.T), strict=True):
            self.swarm.values[name][self.swarm.own] = column

    def _keys(self) -> Floats:
        """Tell a ball from those round it for as long as it lives, and fit a float32."""
        spans = enumerate(self.swarm.spans.values())
        keys = [(self.swarm.id[span] % 2**18) * 32 + number % 32 + 1 for number, span in spans]
        return np.concatenate(keys).astype(np.float32)

    def _substeps(self) -> int:
        """Set by most balls, so that one which falls for ever does not slow a heap."""
        sample = evenly(len(self._balls), 512)
        rows, radius, pull = (
            self.swarm.rows[sample],
            self._balls["radius"][sample],
            self._balls["pull"][sample],
        )
        speed = np.sqrt(sum(part[rows] ** 2 for part in self.swarm.velocity))
        load = self._loads[sample, SLOTS + 3 :: 4].max(axis=1) * self.swarm.inverse_mass[rows]
        pull = np.minimum(np.maximum(load / _DEPTH, pull), pull * _MOST_LOAD)
        rates = np.maximum(np.sqrt(pull / (radius * _SAG)), speed / (radius * _STRIDE))
        rate = bound(np.where(radius > 0, rates, 0), 0.85)
        return min(math.ceil(rate * self.swarm.step_length), _MOST_SUBSTEPS)

    def _pair_up(self, duration: float) -> None:
        balls = self._balls
        if self._elapsed:
            impulses.remember(balls, self._pairs, self._loads)
        radius, speed = balls["radius"], np.sqrt(sum(part * part for part in balls["velocity"].T))
        ahead = np.float32(min(5 * duration, self.swarm.step_length - self._elapsed))
        balls["room"] = np.clip(speed * ahead * np.float32(1.1), radius * _ROOM, radius * _MOST_ROOM)
        balls["paired_at"] = balls["position"]
        reach = radius * np.float32(1 + NEAR) + balls["room"]
        ends = self._without_neighbours_at_rest(find_overlaps(balls["position"].T, reach, _CAP))
        self._pairs = np.zeros(len(ends), impulses.PAIR)
        # Pairs that follow each other share no ball, so that a processor can work on several at once.
        self._pairs["ends"] = np.concatenate([ends[first::_CHAINS] for first in range(_CHAINS)])
        self._touches = np.empty(len(ends), impulses.TOUCH)
        impulses.recall(balls, self._pairs, self._loads)

    def _without_neighbours_at_rest(self, ends: Ints) -> Ints:
        swarm = self.swarm
        for emitter, structure in swarm.structures.items():
            rows, span = swarm.rows[ends], swarm.spans[emitter]
            within = np.flatnonzero(((rows >= span.start) & (rows < span.stop)).all(axis=1))
            sites = swarm.id[rows[within]] % len(structure.sites)
            apart = np.linalg.norm(structure.sites[sites[:, 0]] - structure.sites[sites[:, 1]], axis=1)
            apart /= self._balls["radius"][ends[within]].sum(axis=1)
            joined = apart < _APART_AT_REST
            if len(structure.bodies):  # a body's sites are all joined, but bodies may start in contact
                one, other = np.searchsorted(structure.bodies[:, 1], sites, side="right").T
                joined = (one == other) | (apart < 1 - NEAR)
            ends = np.delete(ends, within[joined], axis=0)
        return ends
