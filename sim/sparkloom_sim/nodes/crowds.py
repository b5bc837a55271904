"""Agents that walk on a plane."""

from __future__ import annotations

import math

from sparkloom_sim.expr.maths import INFINITY, atan2
from sparkloom_sim.expr.trace import FALSE, ZERO, Expr, choose, clamp, floor, maximum, traced
from sparkloom_sim.expr.vectors import TINY, UP, Value, Vec3
from sparkloom_sim.geometry.pose import Axes
from sparkloom_sim.nodes.declaration import PARTICLES, Port, Wire
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.nodes.roles import Ending, Killer, Modifier, Watcher
from sparkloom_sim.nodes.walls import obstacles_near
from sparkloom_sim.params import OVER_TIME, Choice, Number, Toggle, Vector
from sparkloom_sim.solvers.operator import Operator

_FLOOR, _CEILING = 0.7, -0.95  # a collider that faces further up or down is no obstacle
_FAR = traced(1e9)
_TURNING = 8  # 1/s, at full speed


class Crowd(Interaction, Watcher, Killer, Modifier):
    """Agents walk on a plane to their goals, and avoid each other and colliders ahead of time."""

    type = "crowd"
    synonyms = ("agents", "people", "pedestrians", "walk", "avoid", "orca", "rvo", "herd")
    outputs = (
        PARTICLES,
        Port("on_arrival", Wire.EVENTS, "When an agent reaches its goal, once for each goal."),
    )
    projects = True
    memories_kept = ("arriving", "arrived", "reached x", "reached y", "hindrance", "detour x", "detour y")

    goal = Vector((2, 0, 0), "Where to go, at any height. A range or a wire gives each its own.", unit="m")
    speed = Number(1.4, "How fast it likes to walk.", unit="m/s", low=0, high=1e6, slider=(0, 5))
    radius = Number(0.5, "Of each agent, as a share of its size.", unit="× size", low=0, slider=(0, 1))
    look_ahead = Number(
        1.5, "How long before a meeting it starts to give way.", unit="s", low=0.05, high=100, slider=(0.2, 4)
    )
    reach = Number(0.1, "It has arrived when this near its goal.", unit="m", low=1e-4, slider=(0.01, 2))
    arrival = Choice("stay", "What it does on arriving.", options=("stay", "die"))
    up = Vector((0, 1, 0), "At right angles to the plane.", modes=OVER_TIME, group="Plane")
    level = Toggle(True, "Keeps each at its height. When off, forces and colliders set that.", group="Plane")
    face_forward = Toggle(True, "Turns its rotation to the way it walks, for upright Meshes.", group="Plane")

    @property
    def _plane(self) -> Axes:
        return Axes.along(self.up.unit(UP))

    @property
    def _body(self) -> Expr:
        return clamp(self.particle.size * self.radius, 1e-6, 1e6)

    def settings(self) -> bool:
        return self.level

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        values = {name: getattr(self, name) for name in ("goal", "speed", "look_ahead", "reach")}
        return values | {"radius": self._body, "plane x": self._plane.z, "plane y": self._plane.x}

    def for_substep(self, surroundings: Surroundings) -> dict[str, Value]:
        """Each wall is its normal in the plane and its gap, and then how fast it comes on."""
        values: dict[str, Value] = {}
        walls = obstacles_near(surroundings.colliders, self._body * 2 + self.speed * self.look_ahead)
        for number, wall in enumerate(walls):
            y, lean, x = self._plane.turn_back(wall.normal)
            widening = 1 / maximum(Vec3(x, y, 0).length(), TINY)
            gap = choose((lean < _FLOOR) & (lean > _CEILING), wall.distance * widening - self._body, _FAR)
            values[f"wall {number}"] = Vec3(x * widening, y * widening, gap)
            values[f"advance {number}"] = choose(gap < _FAR, wall.velocity.dot(wall.normal) * widening, ZERO)
        return values

    def _bearing(self, direction: Vec3) -> Expr:
        """In turns."""
        side, _, front = self._plane.turn_back(direction)
        return atan2(side, front) * (0.5 / math.pi)

    def at_birth(self) -> Particle:
        if not self.face_forward:
            return self.particle
        return self.particle.replace(rotation=self._bearing(self.goal - self.particle.position) * 360)

    def each_step(self, stored: Particle) -> Particle:
        if not self.face_forward:
            return stored
        turns = self._bearing(stored.velocity) - stored.rotation * (1 / 360)
        pace = clamp(stored.velocity.across(self._plane.y).length() / maximum(self.speed, TINY))
        share = clamp(pace * self.step_duration * _TURNING)
        return stored.replace(rotation=stored.rotation + (turns - floor(turns + 0.5)) * share * 360)

    def _arrives(self, flight: Flight) -> Expr:
        """The operator looks at the start of each step."""
        return flight.recall(self.id, "arriving") > 0

    def watch(self, flight: Flight, until: Expr) -> None:
        flight.fire(
            self.id, "on_arrival", self._arrives(flight) & (until >= 0), lambda: Event(flight.start, ZERO)
        )

    def ending(self, flight: Flight) -> Ending:
        dies = self._arrives(flight) if self.arrival == "die" else FALSE
        return Ending(dies, choose(dies, ZERO, INFINITY))

    @staticmethod
    def operator(settings: bool) -> Operator:
        from sparkloom_sim.solvers.crowds.walking import Walking

        return Walking(level=settings)
