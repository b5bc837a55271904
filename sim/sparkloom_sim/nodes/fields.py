"""Forces that depend on where a particle is."""

from collections.abc import Callable
from typing import TypeVar

from sparkloom_sim.expr.maths import cos_turns, smoothstep
from sparkloom_sim.expr.noise import curl_noise
from sparkloom_sim.expr.trace import Expr, clamp, maximum, sqrt
from sparkloom_sim.expr.vectors import TINY, UP, Vec3
from sparkloom_sim.geometry.pose import Axes
from sparkloom_sim.nodes.declaration import NodeType
from sparkloom_sim.nodes.roles import Force, Push
from sparkloom_sim.nodes.shapes import Shaped
from sparkloom_sim.params import FIXED, Choice, Number, Vector

T = TypeVar("T", Expr, Vec3)


class Noisy(NodeType):
    size = Number(1.5, "The width of the largest features.", unit="m", low=1e-4, slider=(0.1, 10))
    evolution = Number(
        0.2,
        "Cycles of change in a second. A loop rounds it to fit.",
        unit="1/s",
        low=0,
        high=1e3,
        slider=(0, 2),
    )
    octaves = Number(
        1, "Layers, each half as large and as strong as the last.", low=1, high=5, whole=True, modes=FIXED
    )

    def layered(self, noise: Callable[[Vec3, Expr, Expr], T], point: Vec3) -> T:
        cycles = self.graph.clock.cycles(self.evolution, self.time)
        layers = [
            # The shift keeps the origin, where so many emitters are, off the lattice.
            noise(
                point * (2**octave / self.size) + Vec3(0.37, 0.71, 0.13),
                cycles * (octave + 1),
                self.salt(f"octave {octave}"),
            )
            * 0.5**octave
            for octave in range(self.stored("octaves"))
        ]
        return sum(layers[1:], layers[0])


class Turbulence(Force, Noisy):
    """Stirs particles with eddies that neither clump them nor spread them (curl noise)."""

    type = "turbulence"
    synonyms = ("noise", "curl", "swirl", "gust")

    strength = Number(4, "The typical push.", unit="m/s²", slider=(0, 50))

    def push(self) -> Push:
        return Push(self.layered(curl_noise, self.particle.position) * self.strength)


class Attractor(Force):
    """Pulls particles to a point or a line, as a spring does or as a planet does."""

    type = "attractor"
    synonyms = ("spring", "orbit", "magnet", "repel", "point force")

    to = Choice("point", "What it pulls towards.", options=("point", "line"))
    position = Vector((0, 1, 0), "The point, or one on the line.", unit="m")
    axis = Vector((0, 1, 0), "The line's direction.", when={"to": ("line",)})
    law = Choice(
        "spring",
        "A spring pulls harder from afar, an inverse square from close by.",
        options=("spring", "inverse_square"),
    )
    stiffness = Number(
        10,
        "Force for each metre away. Below zero, it repels.",
        unit="N/m",
        slider=(-50, 100),
        when={"law": ("spring",)},
    )
    strength = Number(
        10,
        "Acceleration at one metre. Below zero, it repels.",
        unit="m³/s²",
        slider=(-50, 100),
        when={"law": ("inverse_square",)},
    )
    softening = Number(
        0.1,
        "Eases the pull within this distance.",
        unit="m",
        low=1e-4,
        slider=(0.01, 1),
        when={"law": ("inverse_square",)},
    )

    def push(self) -> Push:
        towards = self.position - self.particle.position
        if self.to == "line":
            towards = towards.across(self.axis.unit(UP))
        if self.law == "spring":
            return Push(towards * (self.stiffness / self.particle.mass))
        squared = towards.dot(towards) + self.softening * self.softening
        return Push(towards * (self.strength / (squared * sqrt(squared))))


class Vortex(Force):
    """Carries particles round an axis, in air that spins fastest at the edge of its core."""

    type = "vortex"
    synonyms = ("tornado", "whirl", "spiral", "swirl")

    position = Vector((0, 0, 0), "A point on the axis.", unit="m")
    axis = Vector((0, 1, 0), "The air turns anticlockwise, seen from where this points.")
    radius = Number(1, "The core's radius.", unit="m", low=1e-4, slider=(0.05, 5))
    swirl = Number(4, "The air's speed round the axis, at the core's edge.", unit="m/s", slider=(-20, 20))
    inflow = Number(2, "Its speed towards the axis there.", unit="m/s", slider=(-10, 10))
    lift = Number(0, "Its speed along the axis, at the centre.", unit="m/s", slider=(-10, 10))
    grip = Number(5, "How quickly particles take on the air's velocity.", unit="1/s", low=0, slider=(0, 30))

    def push(self) -> Push:
        axis = self.axis.unit(UP)
        outward = (self.particle.position - self.position).across(axis) / self.radius
        flow = (axis.cross(outward) * self.swirl - outward * self.inflow) * 2 + axis * self.lift
        return Push(linear=self.grip, wind=flow / (1 + outward.dot(outward)))


class Jet(Force):
    """Blows particles away from a nozzle, within a cone."""

    type = "jet"
    synonyms = ("fan", "blower", "thrust")

    position = Vector((0, 0, 0), "The nozzle.", unit="m")
    direction = Vector((0, 1, 0), "The cone's axis.")
    spread = Number(30, "The cone's half angle. The push fades towards it.", unit="°", low=0.1, high=180)
    reach = Number(5, "The push fades to nothing at this distance.", unit="m", low=1e-4, slider=(0.1, 20))
    strength = Number(30, "The push at the nozzle.", unit="m/s²", slider=(0, 200))

    def push(self) -> Push:
        axis, offset = self.direction.unit(UP), self.particle.position - self.position
        away = offset.unit(axis)
        centred = clamp(1 - (1 - away.dot(axis)) / maximum(1 - cos_turns(self.spread / 360), 1e-7))
        return Push(away * (self.strength * centred * clamp(1 - offset.length() / self.reach)))


class BlastWave(Force):
    """A shell that grows from a point and kicks each particle outwards as it passes."""

    type = "blast_wave"
    synonyms = ("explosion", "shock", "impulse")

    position = Vector((0, 0, 0), "The centre.", unit="m")
    start = Number(0.5, "When it goes off.", unit="s", low=0, slider=(0, 10))
    speed = Number(20, "How fast the shell grows.", unit="m/s", low=1e-3, slider=(1, 100))
    width = Number(0.5, "How thick the shell is.", unit="m", low=1e-4, slider=(0.05, 5))
    kick = Number(8, "The speed that it gives a particle at the centre.", unit="m/s", slider=(0, 50))
    reach = Number(10, "The kick fades to nothing at this distance.", unit="m", low=1e-4, slider=(0.5, 50))

    def push(self) -> Push:
        offset, step = self.particle.position - self.position, self.graph.clock.step_length
        distance, away = offset.length(), offset.unit(UP)
        # The share of the shell that overtakes the particle in a step, so a thin or fast one skips nobody.
        depth = (self.time - self.start) * self.speed - distance
        gain = maximum(self.speed - self.particle.velocity.dot(away), 0) * (step * 0.5)
        # Any thinner, and a kick could carry it through twice.
        width = maximum(self.width, 2 * self.speed * step)
        passed = smoothstep((depth + gain) / width) - smoothstep((depth - gain) / width)
        return Push(away * (self.kick * clamp(1 - distance / self.reach) * passed / step))


class Steer(Force, Shaped):
    """Turns particles aside before they reach a shape."""

    type = "steer"
    synonyms = ("avoid", "obstacle", "deflect")

    look_ahead = Number(
        0.5, "How long before arriving a particle starts to turn.", unit="s", low=1e-3, slider=(0.05, 3)
    )
    margin = Number(0.1, "The distance that it tries to keep.", unit="m", low=0, slider=(0, 2))
    agility = Number(20, "How sharply it can turn.", unit="1/s", low=0, high=1e3, slider=(0, 60))

    def push(self) -> Push:
        velocity, (distance, normal) = self.particle.velocity, self.nearest(self.particle.position)
        closing, heading = maximum(-velocity.dot(normal), 0), velocity.unit(UP)
        urgency = clamp(1 - (distance - self.margin) / maximum(closing * self.look_ahead, TINY))
        head_on = Axes.along(heading).turn(self.dice("side").on_circle())
        aside = (normal.across(heading) + head_on * 1e-3).unit(head_on)
        # As drag towards the new heading, a turn of any sharpness is stable.
        turned = (velocity + aside * closing).unit(UP) * self.particle.speed
        return Push(linear=self.agility * urgency, wind=turned)
