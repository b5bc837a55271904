"""Gravity between particles."""

import numpy as np

from sparkloom_sim.solvers.native import in_parallel, native
from sparkloom_sim.solvers.operator import Floats, Operator


@native
def _direct_sum(first: int, past: int, places: Floats, mass: Floats, softening: Floats, pull: Floats) -> None:
    for one in range(first, past):
        x = y = z = 0.0
        for other in range(len(mass)):
            dx, dy = places[0, other] - places[0, one], places[1, other] - places[1, one]
            dz = places[2, other] - places[2, one]
            squared = dx * dx + dy * dy + dz * dz + softening[one] * softening[other] + 1e-12
            share = mass[other] / (squared * np.sqrt(squared))
            x, y, z = x + dx * share, y + dy * share, z + dz * share
        pull[0, one], pull[1, one], pull[2, one] = x, y, z


class Gravitation(Operator):
    def accelerate(self, duration: float) -> None:
        swarm, rows = self.swarm, self.swarm.rows
        halfway = swarm.position.take(rows, 1) + swarm.velocity.take(rows, 1) * np.float32(duration / 2)
        pull = np.empty_like(halfway)
        softening = swarm.values["softening"][rows]
        in_parallel(swarm.threads, len(rows), 256, _direct_sum, halfway, swarm.mass[rows], softening, pull)
        swarm.acceleration[:, rows] += pull * swarm.values["strength"][rows]
