"""A particle and the clock, as a node's maths sees them: every value is traced."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.expr.random import scramble
from sparkloom_sim.expr.trace import ONE, STEP, ZERO, Expr, Kind, choose, clamp, constant, floor, uniform
from sparkloom_sim.expr.vectors import ORIGIN, Rgba, Value, Vec3, convert


@dataclass(frozen=True)
class Clock:
    """Time is a whole number of steps, less a `lead` in seconds."""

    steps_per_second: float
    seed: int
    loop_steps: int | None

    @property
    def rate(self) -> Expr:
        return uniform("steps_per_second", self.steps_per_second)

    @property
    def step_length(self) -> Expr:
        return 1 / self.rate

    @property
    def period(self) -> Expr | None:
        """Seconds in one loop, if the effect loops."""
        return None if self.loop_steps is None else uniform("loop_steps", self.loop_steps) / self.rate

    def step_key(self, step: Expr) -> Expr:
        """Random bits for a step, the same on each loop."""
        return scramble(self._wrapped(step).to_int() + 1)

    def time(self, step: Expr, lead: Expr) -> Expr:
        """Effect time, which starts again from zero on each loop."""
        seconds = self._wrapped(step) / self.rate - lead
        return seconds if self.period is None else choose(seconds < 0, seconds + self.period, seconds)

    def cycles(self, per_second: Expr, time: Expr) -> Expr:
        """How many cycles have passed. In a loop, their rate is rounded so that a whole number fit."""
        if self.period is None:
            return per_second * time
        whole = floor(abs(per_second) * self.period + 0.5)
        return choose(per_second.equals(0), ZERO, choose(whole < 1, ONE, whole)) * (time / self.period)

    def _wrapped(self, step: Expr) -> Expr:
        steps = step.to_float()
        if self.loop_steps is None:
            return steps
        length = uniform("loop_steps", self.loop_steps)
        return steps - floor((steps + 0.5) / length) * length


WRITABLE = (
    "position", "velocity", "mass", "weight", "size", "colour", "opacity", "rotation", "spin", "lifetime",
    "owner",
)  # fmt: skip
READABLE = (*WRITABLE, "age", "life", "speed", "birth_position", "id", "parent")


class Hull(NamedTuple):
    """How a particle meets colliders, unless they say otherwise."""

    radius: Expr = ZERO
    springiness: Expr = ONE  # multiplies a collider's restitution


@dataclass(frozen=True)
class Particle:
    """The defaults describe the stand-in that is used where there is no particle, as for a camera."""

    time: Expr = ZERO
    step: Expr = STEP  # the one that `time` falls in
    key: Expr = field(default_factory=lambda: constant(0, Kind.INT))  # the source of its randomness
    id: Expr = field(default_factory=lambda: constant(0, Kind.INT))
    number: Expr = ZERO  # the id as maths reads it: an untriggered emitter's starts again on each loop
    parent: Expr = field(default_factory=lambda: constant(-1, Kind.INT))
    age: Expr = ZERO
    lifetime: Expr = ONE
    position: Vec3 = ORIGIN
    velocity: Vec3 = ORIGIN
    birth_position: Vec3 = ORIGIN
    mass: Expr = ONE
    share: Expr = ONE  # of `mass` that is its own. In a structure, masses and forces are those of the whole
    weight: Expr = ONE  # multiplies gravity
    size: Expr = ONE
    colour: Rgba = field(default_factory=lambda: Rgba(1, 1, 1, 1))
    rotation: Expr = ZERO
    spin: Expr = ZERO
    owner: Expr = ZERO
    step_duration: Expr | None = None  # within a step: less than a whole one for a particle born in it
    hull: Hull = field(default_factory=Hull)
    custom: Mapping[str, Value] = field(default_factory=dict)

    @property
    def life(self) -> Expr:
        """0 at birth, 1 at death."""
        return clamp(self.age / self.lifetime)

    @property
    def speed(self) -> Expr:
        return self.velocity.length()

    @property
    def own_mass(self) -> Expr:
        return self.mass * self.share

    @property
    def opacity(self) -> Expr:
        return self.colour.alpha

    def replace(self, **changes: Any) -> Particle:
        return replace(self, **changes)

    def get(self, name: str) -> Value:
        """A built-in attribute, or one that the user named."""
        if name in ("id", "parent"):
            return self.number if name == "id" else self.parent.to_float()
        if name in READABLE:
            return getattr(self, name)  # type: ignore[no-any-return]
        if name not in self.custom:
            raise EffectError(f"no attribute is called '{name}'. {suggest(name, [*READABLE, *self.custom])}")
        return self.custom[name]

    def set(self, name: str, value: Value) -> Particle:
        if name == "opacity":
            return self.replace(colour=self.colour.with_alpha(convert(value, Expr)))
        if name in WRITABLE:
            return self.replace(**{name: convert(value, type(self.get(name)))})
        return self.replace(custom={**self.custom, name: value})
