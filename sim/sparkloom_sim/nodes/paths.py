"""Nodes that shape a particle's path by angle, radius and pace, as flat effects mostly do."""

import math

from sparkloom_sim.expr.maths import cos_turns, sin_turns
from sparkloom_sim.expr.trace import ONE, ZERO, Expr, maximum
from sparkloom_sim.expr.vectors import ORIGIN, RIGHT, TINY, UP, Value, Vec3
from sparkloom_sim.nodes.declaration import Family, NodeType
from sparkloom_sim.nodes.flight import Flight, Leg
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.nodes.roles import Constraint, Force, Modifier, Push, ValueSource
from sparkloom_sim.params import Curve, Number, Vector

LEAST_PACE = 1e-5  # a particle that has stopped must still know which way it was going


class _Turning(NodeType):
    axis = Vector((0, 0, 1), "Angles run anticlockwise, seen from where this points, and start nearest to X.")

    def spoke(self, degrees: Expr) -> Vec3:
        """The direction at an angle about the axis."""
        axis = self.axis.unit(UP)
        first = (RIGHT - axis * axis.x).unit(UP)
        return first * cos_turns(degrees / 360) + axis.cross(first) * sin_turns(degrees / 360)


class RadialForce(Force):
    """Pushes particles away from a point and round it, equally hard at any distance."""

    type = "radial_force"
    synonyms = ("tangential", "swirl", "outward", "acceleration")

    position = Vector((0, 0, 0), "The centre.", unit="m")
    radial = Number(2, "Away from the centre. Below zero, towards it.", unit="m/s²", slider=(-20, 20))
    tangential = Number(0, "Round the axis.", unit="m/s²", slider=(-20, 20))
    axis = Vector((0, 0, 1), "The push is anticlockwise, seen from where this points.")

    def push(self) -> Push:
        outward = (self.particle.position - self.position).unit(ORIGIN)
        return Push(outward * self.radial + self.axis.cross(outward).unit(ORIGIN) * self.tangential)


class Orbit(Modifier, _Turning):
    """Puts each particle on a circle or a spiral, in place of its own motion."""

    type = "orbit"
    family = Family.FORCE
    synonyms = ("spiral", "circle", "radius", "revolve")

    position = Vector((0, 0, 0), "The centre.", unit="m")
    angle = Number(0, "Where on the circle it is born.", unit="°", slider=(-180, 180))
    turn_rate = Number(90, "How fast it goes round.", unit="°/s", slider=(-720, 720))
    radius = Number(1, "Its distance from the centre at birth.", unit="m", slider=(0, 5))
    end_radius = Number(0, "Its distance at death.", unit="m", slider=(0, 5), optional=True)

    def at_birth(self) -> Particle:
        return self.each_step(self.particle)

    def each_step(self, stored: Particle) -> Particle:
        particle = self.particle
        growth = self.end_radius - self.radius if self.is_on("end_radius") else ZERO
        radius, outward = (
            self.radius + growth * particle.life,
            self.spoke(self.angle + self.turn_rate * particle.age),
        )
        onward = self.axis.unit(UP).cross(outward) * (radius * self.turn_rate * (math.pi / 180))
        return stored.replace(
            position=self.position + outward * radius,
            velocity=onward + outward * (growth / maximum(particle.lifetime, 1e-6)),
        )


class SpeedOverLife(Constraint):
    """Multiplies the speed by a curve, over life."""

    type = "speed_over_life"
    family = Family.ATTRIBUTE
    synonyms = ("velocity", "slow", "pace", "curve")

    curve = Curve([[0, 1], [1, 0]], "Multiplies the speed that it would have. Below zero counts as zero.")

    def constrain(self, flight: Flight) -> Leg:
        leg, duration = flight.leg, flight.duration
        midway, last = (
            maximum(self.curve(particle.life), LEAST_PACE)
            for particle in (flight.along(duration * 0.5), flight.end)
        )
        before = ONE if flight.newborn else maximum(flight.recall(self.id, "pace"), TINY)
        flight.remember(self.id, "pace", last)
        unscaled, gain = leg.velocity / before, leg.end_velocity - leg.velocity
        change = (unscaled + gain * 0.5) * midway - (leg.velocity + gain * 0.5)
        return leg._replace(
            end_position=leg.end_position + change * duration, end_velocity=(unscaled + gain) * last
        )


class PolarVector(ValueSource, _Turning):
    """A vector from an angle and a length. Ranges make a flat fan of directions, or a ring of places."""

    type = "polar_vector"
    synonyms = ("angle", "heading", "direction", "fan", "2d")

    angle = Number(90, "About the axis.", unit="°", slider=(-180, 180))
    length = Number(1, "How long it is.", slider=(0, 5))
    offset = Vector((0, 0, 0), "Added to the result.")

    def result(self, port: str) -> Value:
        return self.offset + self.spoke(self.angle) * self.length
