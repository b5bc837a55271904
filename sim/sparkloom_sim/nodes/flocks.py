"""Birds, fish and swarms."""

from __future__ import annotations

from typing import Any

from sparkloom_sim.expr.trace import ZERO, Expr, clamp, maximum, sqrt
from sparkloom_sim.expr.vectors import ORIGIN, TINY, Value, Vec3
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.nodes.walls import obstacles_near
from sparkloom_sim.params import OVER_TIME, Choice, Number, Toggle, Vector
from sparkloom_sim.solvers.operator import Operator


def _urge(default: float, help: str, **options: Any) -> Number:
    return Number(default, help, low=0, high=100, slider=(0, 3), group="Urges", **options)


def _distance(default: float, help: str) -> Number:
    return Number(default, help, unit="m", low=1e-4, high=1e6, slider=(0.05, 5), modes=OVER_TIME)


class Flock(Interaction):
    """Particles fly together, as birds or fish do, and steer round the colliders on their path."""

    type = "flock"
    synonyms = ("boids", "birds", "fish", "school", "swarm", "murmuration", "follow the leader", "match spin")
    memories_kept = ("spin gained",)

    speed = Number(3, "What each one cruises at.", unit="m/s", low=0, high=1e6, slider=(0, 20))
    agility = Number(12, "The hardest that it can steer.", unit="m/s²", low=0, high=1e6, slider=(0, 60))
    sight = _distance(1, "It flies with the others that are this near.")
    spacing = _distance(0.4, "It veers from others, and from colliders, that are this near.")
    avoid = Toggle(True, "Steers round colliders. When off, it flies into them.")
    look_ahead = Number(
        0.8, "How long before meeting a collider it starts to turn.",
        unit="s", low=0, high=100, slider=(0, 3), when={"avoid": (True,)},
    )  # fmt: skip

    separation = _urge(1, "To keep its spacing.")
    alignment = _urge(1, "To match the velocity of those in sight.")
    cohesion = _urge(1, "To join the middle of those in sight.")
    match_spin = _urge(1, "To match the spin of those in sight.", unit="1/s", optional=True)

    goal = Vector((0, 2, 0), "A place to fly to, and then round.", unit="m", optional=True, group="Goal")
    goal_pull = Number(1, "The urge to reach the goal.", low=0, high=100, slider=(0, 3), group="Goal")

    leader = Choice(
        "none",
        "All follow the most senior, or each follows the next in seniority, in a line.",
        options=("none", "one", "line"),
        group="Leader",
    )
    follow = Number(
        1, "How far followers give up their own speed and goal, and the leader its neighbours.",
        low=0, high=1, group="Leader", when={"leader": ("one", "line")},
    )  # fmt: skip
    seniority = Number(
        0, "The highest leads, and the oldest among equals. Wire the owner here to choose.",
        slider=(0, 10), group="Leader", when={"leader": ("one", "line")},
    )  # fmt: skip

    @property
    def _quickness(self) -> Expr:
        """The rate at which an urge of 1 changes velocity."""
        return self.agility / maximum(self.speed * 2, sqrt(self.agility * self.spacing) + TINY)

    def settings(self) -> str:
        return self.leader

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        spins, follows = self.is_on("match_spin"), self.leader != "none"
        values = {name: getattr(self, name) for name in ("speed", "agility", "sight", "spacing")} | {
            "quickness": self._quickness,
            "separation": self.separation * self.agility * 3 / self.spacing,
            "alignment": self.alignment * self._quickness * 3,
            "cohesion": self.cohesion * self.agility * 0.7 / self.sight,
            "seeking": self.goal_pull * self._quickness if self.is_on("goal") else ZERO,
            "match spin": self.match_spin if spins else ZERO,
            "spin": self.particle.spin if spins else ZERO,
            "follow": self.follow if follows else ZERO,
        }
        return values | ({"seniority": self.seniority, "age": self.particle.age} if follows else {})

    def for_substep(self, surroundings: Surroundings) -> dict[str, Value]:
        position, velocity = self.particle.position, self.particle.velocity
        whim = self.dice("whim").direction()
        heading = velocity.unit(whim)
        urge = heading * self.speed - velocity
        if self.is_on("goal"):
            urge += ((self.goal - position).unit(heading) * self.speed - velocity) * (self.goal_pull * 0.7)
        swerve, alarm = self._swerve(surroundings, heading, whim)
        return {"urge": urge * self._quickness, "whim": whim, "swerve": swerve, "alarm": alarm}

    def _swerve(self, surroundings: Surroundings, heading: Vec3, whim: Vec3) -> tuple[Vec3, Expr]:
        """Away from colliders, and the share of its agility that this takes from all other urges."""
        if not self.avoid:
            return ORIGIN, ZERO
        away, alarm, velocity = ORIGIN, ZERO, self.particle.velocity
        margin = self.particle.speed * self.look_ahead + self.spacing
        for wall in obstacles_near(surroundings.colliders, margin):
            travel = maximum((wall.velocity - velocity).dot(wall.normal), 0) * self.look_ahead
            threat = clamp(2 - wall.gap * 2 / (travel + self.spacing))
            aside = (wall.normal + whim * 0.01).across(heading).unit(whim)  # turning beats braking
            away += (wall.normal + aside * maximum(-heading.dot(wall.normal), 0)) * threat
            alarm = maximum(alarm, threat)
        return away.unit(heading) * (alarm * self.agility), alarm

    def changed(self, stored: Particle) -> Particle:
        if not self.is_on("match_spin"):
            return stored
        return stored.replace(spin=stored.spin + self.memory("spin gained"))

    @staticmethod
    def operator(settings: str) -> Operator:
        from sparkloom_sim.solvers.flocks.flocking import Flocking

        return Flocking(leader=settings)
