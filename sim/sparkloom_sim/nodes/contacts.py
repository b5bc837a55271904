"""Particles that collide with each other."""

from __future__ import annotations

from sparkloom_sim.expr.trace import Expr, maximum, sqrt
from sparkloom_sim.expr.vectors import Value, Vec3
from sparkloom_sim.nodes.declaration import PARTICLES, Port, Wire
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.nodes.particle import Hull
from sparkloom_sim.nodes.roles import Watcher
from sparkloom_sim.nodes.walls import supports_near
from sparkloom_sim.params import Number
from sparkloom_sim.solvers import balls
from sparkloom_sim.solvers.operator import Operator


class ParticleCollision(Interaction, Watcher):
    """Particles bounce off each other and stack, as balls."""

    type = "particle_collision"
    synonyms = ("balls", "marbles", "billiards", "self-collision", "spheres", "pile")
    outputs = (PARTICLES, Port("on_hit", Wire.EVENTS, "For each of two that collide, at most once a step."))
    projects = True
    memories_kept = balls.MEMORIES

    radius = Number(0.5, "Of each ball, as a share of its size.", unit="× size", low=0, slider=(0, 1))
    restitution = Number(0.5, "The share of their closing speed that two particles keep.", low=0, high=1)
    friction = Number(
        0.1, "Coulomb friction between particles, which slide but do not roll.", low=0, slider=(0, 1.5)
    )
    hit_speed = Number(0.3, "A slower impact is no event.", unit="m/s", low=0, slider=(0, 5))

    @property
    def ball_radius(self) -> Expr:
        return maximum(self.particle.size * self.radius, 0)

    @property
    def contact_friction(self) -> Expr:
        return self.friction

    def grip(self, friction: Expr) -> Expr:
        """Its friction when it lies on a collider that has this much."""
        return friction

    def hull(self) -> Hull:
        return self.particle.hull._replace(radius=self.ball_radius)

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        return {
            "radius": self.ball_radius,
            "friction": self.contact_friction,
            "restitution": self.restitution,
            "pull": surroundings.pull,
        }

    def for_substep(self, surroundings: Surroundings) -> dict[str, Value]:
        walls = supports_near(surroundings.colliders, self.ball_radius * (2 * balls.NEAR))
        values: dict[str, Value] = {}
        for names, wall in zip(balls.WALLS, walls, strict=False):
            parts = wall.gap, wall.normal, wall.velocity, self.grip(wall.friction)
            values |= dict(zip(names, parts, strict=True))
        return values

    def watch(self, flight: Flight, until: Expr) -> None:
        def event() -> Event:
            particle = flight.at(elapsed, Vec3(*where[:3]), flight.stored.velocity)
            return Event(particle, elapsed, Vec3(*where[3:]))

        speed, elapsed, *where = (flight.recall(self.id, name) for name in balls.HIT)
        flight.fire(self.id, "on_hit", (speed > self.hit_speed) & (elapsed <= until), event)

    @staticmethod
    def operator(settings: None) -> Operator:
        from sparkloom_sim.solvers.balls.contacts import Contacts

        return Contacts()


class Sand(ParticleCollision):
    """Grains that pour, and come to rest in a heap."""

    type = "sand"
    synonyms = ("granular", "grains", "gravel", "heap", "pile", "hourglass")

    radius = ParticleCollision.radius.changed()
    restitution = ParticleCollision.restitution.changed(default=0)
    friction = ParticleCollision.friction.changed(default=0.6, help="About the slope of a heap: 1 is 45°.")

    @property
    def contact_friction(self) -> Expr:
        """Grains that cannot roll lock together, so a heap stands far steeper than their own friction."""
        return self.friction * (1 / 3)

    def grip(self, friction: Expr) -> Expr:
        """Rough grains bite into any surface but a frictionless one."""
        return maximum(friction, sqrt(friction * self.friction))

    def hull(self) -> Hull:
        return Hull(self.ball_radius, self.restitution)
