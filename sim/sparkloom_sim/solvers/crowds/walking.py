"""A crowd's step: its agents laid out on their plane, for `avoidance` to choose their velocities."""

from __future__ import annotations

import math

import numpy as np

from sparkloom_sim.solvers.crowds import avoidance
from sparkloom_sim.solvers.crowds.avoidance import AGENT
from sparkloom_sim.solvers.native import Planar, Real, in_parallel, inline, native
from sparkloom_sim.solvers.neighbours import Neighbours, find_neighbours
from sparkloom_sim.solvers.operator import Floats, Ints, Operator, Records, Swarm

_SIGHT = 14  # radii, between centres
_CAP = 208  # more than can stand within that
_STRIDE = 0.5  # of a radius: how far most agents may walk in a substep
_LEAST_RATE, _MOST_SUBSTEPS = 30, 16  # substeps in a second, and in a step

_NUMBERS = ("radius", "speed", "look_ahead", "reach", "arriving", "arrived", "hindrance")


class Walking(Operator):
    def __init__(self, level: bool) -> None:
        self._level = level
        self._neighbours: Neighbours | None = None

    def begin(self, swarm: Swarm) -> int:
        self.swarm, rows, values = swarm, swarm.rows, swarm.values
        self._axes = np.stack([values[f"plane {axis}"][:, rows[0]] for axis in "xy"])
        self._agents = agents = np.zeros(len(rows), AGENT)
        for name in _NUMBERS:
            agents[name] = values[name][rows]
        for name in ("reached", "detour"):
            agents[name].real, agents[name].imag = values[f"{name} x"][rows], values[f"{name} y"][rows]
        self._walls = sum(name.startswith("wall") for name in values)
        self._is_first = True
        strides = np.sort(np.nan_to_num(agents["speed"] / agents["radius"]))[len(rows) * 9 // 10] / _STRIDE
        return min(math.ceil(max(float(strides), _LEAST_RATE) * swarm.step_length - 1e-6), _MOST_SUBSTEPS)

    def project(self, duration: float) -> None:
        swarm, rows, agents, length = self.swarm, self.swarm.rows, self._agents, np.float32(duration)
        places, walls = (
            np.zeros((3, len(rows)), np.float32),
            np.empty((self._walls, 4, len(rows)), np.float32),
        )
        for number, wall in enumerate(walls):
            wall[:3], wall[3] = (
                swarm.values[f"wall {number}"][:, rows],
                swarm.values[f"advance {number}"][rows],
            )
        moving = swarm.position, swarm.velocity, swarm.end_velocity
        sight = _read(
            rows, self._axes, *moving, swarm.values["goal"], swarm.inverse_mass, length, agents, places
        )
        found = self._neighbours = find_neighbours(places, sight, _CAP, swarm.threads, self._neighbours)
        in_parallel(
            swarm.threads, len(rows), 256, avoidance.choose, agents, *found, walls, length, self._is_first
        )
        ends = swarm.free_position, swarm.end_position, swarm.end_velocity
        _write(rows, self._axes, swarm.position, *ends, self._level, length, agents)
        self._is_first = False

    def finish(self) -> None:
        agents, rows, values = self._agents, self.swarm.rows, self.swarm.values
        for name in ("arriving", "arrived", "hindrance"):
            values[name][rows] = agents[name]
        for name in ("reached", "detour"):
            values[f"{name} x"][rows], values[f"{name} y"][rows] = agents[name].real, agents[name].imag


@inline
def _flat(axes: Floats, vectors: Floats, row: int) -> Planar:
    x, y, z = vectors[0, row], vectors[1, row], vectors[2, row]
    return complex(
        axes[0, 0] * x + axes[0, 1] * y + axes[0, 2] * z, axes[1, 0] * x + axes[1, 1] * y + axes[1, 2] * z
    )


@native
def _read(
    rows: Ints,
    axes: Floats,
    position: Floats,
    velocity: Floats,
    end_velocity: Floats,
    goal: Floats,
    inverse_mass: Floats,
    duration: Real,
    agents: Records,
    places: Floats,
) -> Real:
    """Returns how far they need to see."""
    sight = 0.0
    for index in range(len(rows)):
        agent, row = agents[index], rows[index]
        agent["place"], agent["goal"] = _flat(axes, position, row), _flat(axes, goal, row)
        agent["velocity"], agent["chosen"] = _flat(axes, velocity, row), _flat(axes, end_velocity, row)
        agent["is_held"] = inverse_mass[row] == 0
        avoidance.take_stock(agent)
        places[0, index], places[1, index] = agent["place"].real, agent["place"].imag
        sight = max(sight, _SIGHT * agent["radius"], 2 * (agent["radius"] + 2 * agent["speed"] * duration))
    return sight


@native
def _write(
    rows: Ints,
    axes: Floats,
    position: Floats,
    free_position: Floats,
    end_position: Floats,
    end_velocity: Floats,
    level: bool,
    duration: Real,
    agents: Records,
) -> None:
    for index in range(len(rows)):
        agent, row = agents[index], rows[index]
        if agent["is_held"]:
            continue
        chosen = agent["chosen"]
        shift = chosen * duration - (_flat(axes, end_position, row) - agent["place"])
        change = chosen - _flat(axes, end_velocity, row)
        for axis in range(3):
            x, y = axes[0, axis], axes[1, axis]
            velocity = x * chosen.real + y * chosen.imag
            end = position[axis, row] + velocity * duration
            if not level:
                velocity = end_velocity[axis, row] + (x * change.real + y * change.imag)
                end = end_position[axis, row] + (x * shift.real + y * shift.imag)
            end_position[axis, row] = end
            end_velocity[axis, row] = velocity - (end - free_position[axis, row]) / duration
