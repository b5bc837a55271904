"""The parts that a node can play. The compiler calls each role's methods in its phase of a step."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

from sparkloom_sim.expr.trace import ZERO, Expr
from sparkloom_sim.expr.vectors import ORIGIN, Value, Vec3
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes.declaration import Family, NodeType, Port, Wire
from sparkloom_sim.nodes.flight import Flight, Leg
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.params import Curve, Gradient, Number


class Push(NamedTuple):
    """Acceleration, plus drag: -(linear + quadratic × |v - wind|) × (v - wind).

    Drag is kept apart so that it is solved exactly, and stays stable however strong it is.
    """

    acceleration: Vec3 = ORIGIN  # m/s²
    linear: Expr = ZERO  # 1/s
    quadratic: Expr = ZERO  # 1/m
    wind: Vec3 = ORIGIN

    def at(self, velocity: Vec3) -> Vec3:
        """The whole acceleration, drag included."""
        through = velocity - self.wind
        return self.acceleration - through * (self.linear + self.quadratic * through.length())


class Influenced(NodeType):
    family = Family.FORCE

    influence = Number(1, "Scales the node. Wire a Region here to confine it.", low=0, slider=(0, 1))


class Force(Influenced):
    def push(self) -> Push:
        """What acts on `self.particle`. It writes nothing, so an integrator may ask about any state."""
        raise NotImplementedError

    def scaled_push(self) -> Push:
        push, share = self.push(), self.influence
        return Push(push.acceleration * share, push.linear * share, push.quadratic * share, push.wind)


class Constraint(NodeType):
    def constrain(self, flight: Flight) -> Leg:
        """`flight.leg` corrected, after forces and before colliders."""
        raise NotImplementedError


class Modifier(NodeType):
    """Changes attributes. Each method returns `self.particle` with the changes."""

    family = Family.ATTRIBUTE

    def declare(self) -> Particle:
        """Adds the named attributes that this node writes, at zero, before any node reads them."""
        return self.particle

    def at_birth(self) -> Particle:
        return self.particle

    def over_life(self) -> Particle:
        """A view of the particle that is never stored, so editing it re-simulates only if motion reads it."""
        return self.particle

    def each_step(self, stored: Particle) -> Particle:
        """Changes that build up from step to step, made to `stored`."""
        return stored


class Ending(NamedTuple):
    dies: Expr
    elapsed: Expr  # seconds into the step, or infinity


class Killer(NodeType):
    family = Family.LIFE

    def is_fatal(self, flight: Flight) -> Expr:
        """Whether `self.particle`, somewhere along `flight`, has met its end."""
        raise NotImplementedError

    def ending(self, flight: Flight) -> Ending:
        dies = self.is_fatal(flight)
        return Ending(dies, flight.first_time(dies, lambda particle: self.at(particle).is_fatal(flight)))


class Watcher(NodeType):
    def watch(self, flight: Flight, until: Expr) -> None:
        """Fires the events of the first `until` seconds of a finished flight."""
        raise NotImplementedError


class Presented(NodeType):
    """A node whose parameters each frame carries to the renderer, as they are at that frame's time."""

    def presented(self) -> dict[str, Any]:
        """Traced values, curves and plain settings, by name. Nothing, if the node is not to be drawn."""
        return {name: self.setting(name) for name in self.params}

    def setting(self, name: str) -> Any:
        if not self.is_on(name):
            return None
        param = self.params[name]
        return (
            getattr(self, name) if param.modes or isinstance(param, Curve | Gradient) else self.stored(name)
        )

    def check_files(self) -> None:
        """Raises EffectError for a file that cannot be read. The node still draws, with a placeholder."""


class Renderer(Presented):
    """Draws the stream as it looks at this point."""

    family = Family.RENDERER

    @classmethod
    def misfit(cls, structure: Structure | None) -> str | None:
        """Why it cannot draw particles that are joined in this way, if it cannot."""
        return None

    def reads(self) -> tuple[str, ...]:
        """The attributes that drawing needs."""
        return "position", "colour", "size"

    def extras(self) -> dict[str, Value]:
        """Further attributes that drawing needs, which this node works out for `self.particle`."""
        return {}

    def memories(self, flight: Flight) -> dict[str, Value]:
        """Those that it remembers from step to step, if it is also a Watcher."""
        return {}


class ValueSource(NodeType):
    family = Family.VALUE
    inputs = ()
    outputs: ClassVar[tuple[Port, ...]] = (Port("value", Wire.VALUES),)

    def result(self, port: str) -> Value:
        raise NotImplementedError
