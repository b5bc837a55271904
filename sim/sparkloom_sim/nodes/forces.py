"""Forces that are the same everywhere, unless a wire says otherwise."""

from sparkloom_sim.expr.maths import smoothstep
from sparkloom_sim.expr.random import Dice, scramble
from sparkloom_sim.expr.trace import clamp, floor, maximum, minimum
from sparkloom_sim.expr.vectors import TINY, Vec3, mix, select
from sparkloom_sim.nodes.flight import Flight, Leg
from sparkloom_sim.nodes.roles import Constraint, Force, Influenced, Push
from sparkloom_sim.params import Number, Vector


class Gravity(Force):
    """Pulls every particle the same way, whatever its mass."""

    type = "gravity"
    synonyms = ("fall", "weight", "buoyancy")

    acceleration = Vector((0, -9.81, 0), "Multiplied by each particle's weight.", unit="m/s²")

    def push(self) -> Push:
        return Push(self.acceleration * self.particle.weight)


class Drag(Force):
    """Slows particles to the speed of the air round them."""

    type = "drag"
    synonyms = ("wind", "air", "damping", "resistance")

    coefficient = Number(
        0.5, "Force for each m/s of speed through the air.", unit="kg/s", low=0, slider=(0, 10)
    )
    quadratic = Number(
        0.1,
        "Force that grows with the square of speed, as on fast debris.",
        unit="kg/m",
        low=0,
        slider=(0, 2),
        optional=True,
    )
    wind = Vector((0, 0, 0), "The air's velocity.", unit="m/s")

    def push(self) -> Push:
        push = Push(linear=self.coefficient / self.particle.mass, wind=self.wind)
        return (
            push._replace(quadratic=self.quadratic / self.particle.mass) if self.is_on("quadratic") else push
        )


class RandomForce(Force):
    """Makes each particle wander its own way, the same at any frame rate."""

    type = "random_force"
    synonyms = ("jitter", "wander", "brownian")

    strength = Number(5, "The size of each push.", unit="m/s²", low=0, slider=(0, 50))
    frequency = Number(4, "New directions in a second.", unit="1/s", low=0, high=1e4, slider=(0, 30))

    def push(self) -> Push:
        changes = self.particle.age * self.frequency + self.dice("phase").unit()
        count, key = floor(changes), self.particle.key ^ self.salt("direction")
        last, following = (Dice(key ^ scramble(count.to_int() + ahead)).direction() for ahead in (1, 2))
        return Push(mix(last, following, smoothstep(changes - count)) * self.strength)


class TargetVelocity(Force):
    """Eases particles to one velocity, whatever their mass."""

    type = "target_velocity"
    synonyms = ("match", "conform", "flow")

    velocity = Vector((0, 2, 0), "The velocity to reach.", unit="m/s")
    rate = Number(
        2, "How quickly: in 1 / rate seconds, 63% of the difference goes.", unit="1/s", low=0, slider=(0, 20)
    )

    def push(self) -> Push:
        return Push(linear=self.rate, wind=self.velocity)


class ReturnToBirth(Force):
    """Ties each particle to where it was born, with a damped spring."""

    type = "return_to_birth"
    synonyms = ("home", "restore", "tether")

    stiffness = Number(20, "Force for each metre from home.", unit="N/m", low=0, slider=(0, 200))
    damping = Number(4, "Force for each m/s of speed.", unit="kg/s", low=0, slider=(0, 20))

    def push(self) -> Push:
        particle = self.particle
        stretch = particle.birth_position - particle.position
        return Push(stretch * (self.stiffness / particle.mass), linear=self.damping / particle.mass)


class ForceField(Force):
    """Any force at all: wire value nodes or an Expression into it."""

    type = "force_field"
    synonyms = ("custom", "script", "push")

    force = Vector((0, 0, 0), "Divided by each particle's mass.", unit="N")

    def push(self) -> Push:
        return Push(self.force / self.particle.mass)


class SpeedLimit(Constraint, Influenced):
    """Keeps each particle's speed between two bounds."""

    type = "speed_limit"
    synonyms = ("clamp", "maximum", "terminal")

    fastest = Number(5, "No particle goes faster.", unit="m/s", low=0, slider=(0, 20))
    slowest = Number(0, "No moving particle goes slower.", unit="m/s", low=0, slider=(0, 20))

    def constrain(self, flight: Flight) -> Leg:
        def limited(velocity: Vec3) -> Vec3:
            speed = velocity.length()
            allowed = minimum(maximum(speed, self.slowest), self.fastest)
            return mix(
                velocity,
                velocity.unit() * allowed,
                clamp(self.influence) * (1 - speed.equals(allowed).to_float()),
            )

        leg = flight.leg
        mean = (leg.end_position - leg.position) / maximum(flight.duration, TINY)
        change = select(flight.duration > 0, limited(mean) - mean, Vec3(0, 0, 0))
        return leg._replace(
            end_position=leg.end_position + change * flight.duration, end_velocity=limited(leg.end_velocity)
        )
