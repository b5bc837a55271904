"""Nodes that change a particle's attributes."""

import operator
from collections.abc import Callable
from typing import Any, ClassVar

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.maths import is_finite
from sparkloom_sim.expr.trace import ZERO, Expr, choose, clamp, maximum
from sparkloom_sim.expr.vectors import ORIGIN, Rgba, Value, map_leaves
from sparkloom_sim.nodes.particle import READABLE, WRITABLE, Particle
from sparkloom_sim.nodes.roles import Modifier
from sparkloom_sim.params import Choice, Colour, Curve, Gradient, Number, Text, Vector

_LIMITS: dict[str, Callable[[Expr], Expr]] = {
    "mass": lambda mass: maximum(mass, 1e-6),
    "size": lambda size: maximum(size, 0),
    "lifetime": lambda lifetime: maximum(lifetime, 0),
    "opacity": clamp,
    "colour": clamp,
}


def _within_limits(attribute: str, value: Value) -> Value:
    return map_leaves(_LIMITS[attribute], value) if attribute in _LIMITS else value


class _OverLife(Modifier):
    over = Choice(
        "life",
        "What runs along the bottom: life from 0 to 1, age, or speed.",
        options=("life", "age", "speed"),
    )
    span = Number(
        1,
        "The age in seconds, or the speed in m/s, at which the bottom reads 1.",
        low=1e-6,
        slider=(0.1, 20),
        when={"over": ("age", "speed")},
    )

    @property
    def progress(self) -> Expr:
        particle = self.particle
        return (
            particle.life
            if self.over == "life"
            else (particle.age if self.over == "age" else particle.speed) / self.span
        )


class ColourOverLife(_OverLife):
    """Multiplies the colour by a gradient, over life, age or speed."""

    type = "colour_over_life"
    synonyms = ("color", "gradient", "ramp", "tint", "fade")

    gradient = Gradient([[0, "#ffe64dff"], [1, "#cc1a0000"]], "Multiplies the incoming colour and alpha.")

    def over_life(self) -> Particle:
        return self.particle.replace(colour=self.particle.colour * self.gradient(self.progress))


class _ScaledOverLife(_OverLife):
    attribute: ClassVar[str]
    synonyms: ClassVar[tuple[str, ...]] = ("curve",)

    curve = Curve([[0, 1], [1, 0]], "Multiplies the incoming value.")

    def over_life(self) -> Particle:
        scaled = self.particle.get(self.attribute) * self.curve(self.progress)
        return self.particle.set(self.attribute, _within_limits(self.attribute, scaled))


class OpacityOverLife(_ScaledOverLife):
    """Multiplies the opacity by a curve, over life, age or speed."""

    type, attribute = "opacity_over_life", "opacity"
    synonyms = ("fade", "alpha", "transparency", "curve")


class SizeOverLife(_ScaledOverLife):
    """Multiplies the size by a curve, over life, age or speed."""

    type, attribute = "size_over_life", "size"
    synonyms = ("scale", "grow", "shrink", "curve")


class SpinOverLife(_ScaledOverLife):
    """Multiplies the spin by a curve, over life, age or speed."""

    type, attribute = "spin_over_life", "spin"
    synonyms = ("rotation", "angular", "curve")


class WeightOverLife(_ScaledOverLife):
    """Multiplies the pull of gravity by a curve, over life, age or speed."""

    type, attribute = "weight_over_life", "weight"
    synonyms = ("gravity", "buoyancy", "curve")


_NAMED = ("named_number", "named_vector")
_VECTORS = ("position", "velocity", "named_vector")
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "set": lambda _, new: new,
    "add": operator.add,
    "multiply": operator.mul,
}


class SetAttribute(Modifier):
    """Sets, adds to or multiplies an attribute: a built-in one, or one that you name."""

    type = "set_attribute"
    synonyms = ("write", "store", "custom", "variable", "script")

    attribute = Choice("size", "What to change.", options=(*WRITABLE, *_NAMED))
    name = Text(
        "heat", "What Attribute nodes and expressions call it. It starts at zero.", when={"attribute": _NAMED}
    )
    when = Choice(
        "at_birth",
        "Once; afresh for each frame, as an over-life node does; or building up from step to step.",
        options=("at_birth", "over_life", "each_step"),
    )
    operation = Choice("set", "How the value meets the old one.", options=_OPERATIONS)
    value = Number(1, "The value.", when={"attribute": set(attribute.options) - {*_VECTORS, "colour"}})
    vector = Vector((0, 0, 0), "The value.", when={"attribute": _VECTORS})
    colour = Colour("#ffffff", "The value.", when={"attribute": ("colour",)})

    def check(self) -> str | None:
        if self.attribute in _NAMED and (not self.name.isidentifier() or self.name in READABLE):
            raise EffectError(
                f"'{self.name}' cannot name an attribute: use letters, digits and _, and no built-in name."
            )
        return None

    @property
    def _phase(self) -> str:
        """Where a particle is, and how long it lives, cannot be a mere view."""
        stored = self.attribute in ("position", "velocity", "lifetime")
        return "each_step" if stored and self.when == "over_life" else self.when

    @property
    def _key(self) -> str:
        return self.name if self.attribute in _NAMED else self.attribute

    def declare(self) -> Particle:
        if self.attribute not in _NAMED:
            return self.particle
        zero = ORIGIN if self.attribute in _VECTORS else ZERO
        if type(self.particle.custom.get(self.name, zero)) is not type(zero):
            raise EffectError(f"'{self.name}' is a number in one node and a vector in another.")
        return self.particle.set(self.name, zero)

    def at_birth(self) -> Particle:
        return self._changed(self.particle) if self._phase == "at_birth" else self.particle

    def over_life(self) -> Particle:
        return self._changed(self.particle) if self._phase == "over_life" else self.particle

    def each_step(self, stored: Particle) -> Particle:
        return self._changed(stored) if self._phase == "each_step" else stored

    def _changed(self, particle: Particle) -> Particle:
        old = particle.get(self._key)
        given = self.value if isinstance(old, Expr) else self.colour if isinstance(old, Rgba) else self.vector
        new = _OPERATIONS[self.operation](old, given)
        if self.attribute not in ("position", "velocity"):  # those two remove the particle and say so
            new = map_leaves(lambda part, before: choose(is_finite(part), part, before), new, old)
        return particle.set(self._key, _within_limits(self._key, new))
