"""Gravity between particles: which sum to take, and how many substeps."""

import math

import numpy as np

from sparkloom_sim.solvers.gravity.multipole import tree_sum
from sparkloom_sim.solvers.gravity.pulls import pull_of_points
from sparkloom_sim.solvers.lanes import WIDTH, larger, load, root, smaller, spread, total
from sparkloom_sim.solvers.native import Real, in_parallel, native
from sparkloom_sim.solvers.operator import MOST_SUBSTEPS, Floats, Ints, Operator, Swarm

MOST_DIRECT = 1000  # bodies. Above this the tree is quicker

_LEAST_SOFTENING = 1e-6
_WATCHED = 32  # the bodies whose orbits set the substeps
# Radians of the tightest orbit in a substep. Among more bodies, each one's own path matters less.
_FINEST_TURN, _TURN_FOR_EACH, _COARSEST_TURN = 0.015, 0.001, 0.3
_BODY_SUBSTEPS = 100_000  # the most in a step, unless that leaves fewer substeps than this:
_ALWAYS_AFFORDED = 8
_TOO_CLOSE = "could not follow the closest orbits for {count} steps. Raise its softening, or add substeps."


class Gravitation(Operator):
    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows = swarm, swarm.rows
        self._strength, softening, self._lead = (
            swarm.values[name][rows[0]] for name in ("strength", "softening", "lead")
        )
        self._blur = np.float32(max(softening, _LEAST_SOFTENING)) ** 2
        self._is_idle = self._strength == 0 or len(rows) < 2
        if self._is_idle:
            return 1
        # Rows of place, mass and velocity, padded with massless bodies.
        self._points = np.zeros((7, len(rows) + WIDTH), np.float32)
        self._places, self._mass = self._points[:3, : len(rows)], self._points[3, : len(rows)]
        self._places[:], self._mass[:] = swarm.position[:, swarm.own], swarm.mass[swarm.own]
        self._points[4:, : len(rows)] = swarm.velocity[:, swarm.own]
        return self._substeps()

    def accelerate(self, duration: float) -> None:
        if self._is_idle:
            return
        swarm, own, places, count = self.swarm, self.swarm.own, self._places, len(self._mass)
        np.multiply(swarm.velocity[:, own], self._lead * np.float32(duration), out=places)
        places += swarm.position[:, own]
        if count > MOST_DIRECT:
            pull = tree_sum(places, self._mass, self._blur, swarm.threads)
        else:
            pull = np.empty((3, count), np.float32)
            in_parallel(swarm.threads, count, 256, _direct_sum, self._points, self._blur, pull)
        pull *= self._strength
        swarm.acceleration[:, own] += pull

    def _substeps(self) -> int:
        count, length = len(self._mass), self.swarm.step_length
        watched = np.arange(min(count, _WATCHED), dtype=np.int32) * ((count - 1) / (min(count, _WATCHED) - 1))
        tides = np.empty(len(watched), np.float32)
        _measure_tides(watched.round().astype(np.int32), self._points, np.float32(length), self._blur, tides)
        tide = np.sort(np.nan_to_num(tides))[-1 if count <= _WATCHED else -3]
        turn = math.sqrt(float(tide) * abs(float(self._strength))) * length
        afforded = min(max(_BODY_SUBSTEPS // count, _ALWAYS_AFFORDED), MOST_SUBSTEPS)
        self.swarm.report(_TOO_CLOSE, int(turn > afforded))
        return min(math.ceil(turn / min(max(_TURN_FOR_EACH * count, _FINEST_TURN), _COARSEST_TURN)), afforded)


@native
def _direct_sum(first: int, past: int, points: Floats, blur: Real, pull: Floats) -> None:
    for one in range(first, past):
        pull[0, one], pull[1, one], pull[2, one] = pull_of_points(
            points, pull.shape[1], points[0, one], points[1, one], points[2, one], blur
        )


@native
def _measure_tides(watched: Ints, points: Floats, length: Real, blur: Real, tides: Floats) -> None:
    """Sums mass over distance cubed, the square of an orbit's rate. Each is at its nearest in the step."""
    stride = points.shape[1]
    for index in range(len(watched)):
        own, tide = points[:, watched[index]], spread(0)
        mass, own[3] = own[3], 0
        for at in range(0, stride - WIDTH, WIDTH):
            x, y = load(points, at) - own[0], load(points, stride + at) - own[1]
            z, u = load(points, 2 * stride + at) - own[2], own[4] - load(points, 4 * stride + at)
            v, w = own[5] - load(points, 5 * stride + at), own[6] - load(points, 6 * stride + at)
            time = smaller(larger((x * u + y * v + z * w) / (u * u + v * v + w * w + 1e-30), 0), length)
            x, y, z = x - u * time, y - v * time, z - w * time
            squared = x * x + y * y + z * z + blur
            tide += load(points, 3 * stride + at) / (squared * root(squared))
        tides[index], own[3] = total(tide), mass
