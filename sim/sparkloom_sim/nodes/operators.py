"""Value nodes that compute from other values."""

import itertools
from collections.abc import Callable
from functools import partial

from sparkloom_sim.expr import formula
from sparkloom_sim.expr.functions import COMPARISONS, FUNCTIONS, Function
from sparkloom_sim.expr.noise import curl_noise, noise
from sparkloom_sim.expr.trace import Expr
from sparkloom_sim.expr.vectors import Value, Vec3, convert
from sparkloom_sim.nodes.declaration import Port, Wire
from sparkloom_sim.nodes.particle import READABLE
from sparkloom_sim.nodes.roles import ValueSource
from sparkloom_sim.params import Choice, Curve, Gradient, Number, Text, Vector


def _taking(count: int) -> dict[str, list[str]]:
    return {"operation": [name for name, function in FUNCTIONS.items() if function.arguments >= count]}


class _Polymorphic(ValueSource):
    def operand(self, name: str) -> Value:
        """A Number parameter whose wire keeps its own type."""
        wired = self.wired(name)
        return getattr(self, name) if wired is None else wired


class Maths(_Polymorphic):
    """One operation on numbers, vectors or colours. Angles are in radians."""

    type = "maths"
    synonyms = ("math", *FUNCTIONS)

    operation = Choice("multiply", "What to do.", options=FUNCTIONS)
    a = Number(1, "The first value.")
    b = Number(1, "The second value.", when=_taking(2))
    c = Number(1, "The third value.", when=_taking(3))

    def result(self, port: str) -> Value:
        count, call = FUNCTIONS[self.operation]
        return call(*map(self.operand, "abc"[:count]))


class Mix(_Polymorphic):
    """Blends two numbers, vectors or colours. With a Compare as the share, it switches between them."""

    type = "mix"
    synonyms = ("lerp", "blend", "switch", "select")

    a = Number(0, "The result at share 0.")
    b = Number(1, "The result at share 1.")
    share = Number(0.5, "How far from a to b.", low=0, high=1)

    def result(self, port: str) -> Value:
        return FUNCTIONS["mix"].call(self.operand("a"), self.operand("b"), self.share)


class Compare(ValueSource):
    """1 where a comparison holds, otherwise 0."""

    type = "compare"
    synonyms = ("if", "greater", "less", "equal", "threshold")

    a = Number(0, "The left side.")
    relation = Choice(">", "The test.", options=COMPARISONS)
    b = Number(0, "The right side.")

    def result(self, port: str) -> Value:
        return COMPARISONS[self.relation](self.a, self.b).to_float()


class MakeVector(ValueSource):
    """Joins three numbers into a vector."""

    type = "vector"
    synonyms = ("combine", "xyz")

    x = Number(0, "The first component.")
    y = Number(0, "The second component.")
    z = Number(0, "The third component.")

    def result(self, port: str) -> Value:
        return Vec3(self.x, self.y, self.z)


class SplitVector(ValueSource):
    """Takes a vector apart."""

    type = "split_vector"
    synonyms = ("separate", "component", "xyz")
    outputs = tuple(Port(axis, Wire.VALUES, f"The {axis.upper()} component.") for axis in "xyz")

    vector = Vector((0, 0, 0), "The vector.")

    def result(self, port: str) -> Value:
        return self.vector.parts["xyz".index(port)]


class _Lookup(ValueSource):
    input_value = Number(
        0.5, "Where to read it, instead of at the particle's life.", slider=(0, 1), optional=True
    )

    @property
    def progress(self) -> Expr:
        return self.input_value if self.is_on("input_value") else self.particle.life


class CurveValue(_Lookup):
    """Reads a curve at the particle's life, or at a wired value."""

    type = "curve"
    synonyms = ("remap", "ease", "graph")

    curve = Curve([[0, 0], [1, 1]], "The curve.")

    def result(self, port: str) -> Value:
        return self.curve(self.progress)


class GradientValue(_Lookup):
    """Reads a gradient at the particle's life, or at a wired value."""

    type = "gradient"
    synonyms = ("ramp", "palette", "colour", "color")

    gradient = Gradient([[0, "#3b82f6"], [1, "#f43f5e"]], "The gradient.")

    def result(self, port: str) -> Value:
        return self.gradient(self.progress)


class Expression(_Polymorphic):
    """A typed formula over the particle's attributes, the time, and four inputs."""

    type = "expression"
    synonyms = ("formula", "script", "code", "equation")

    text = Text("sin(time * 3 + position.x) * a", "For example: vec(-position.z, 0, position.x) * a")
    a = Number(1, "An input.")
    b = Number(0, "An input.")
    c = Number(0, "An input.")
    d = Number(0, "An input.")

    def check(self) -> str | None:
        formula.parse(self.text)
        return None

    def result(self, port: str) -> Value:
        particle, draws = self.particle, itertools.count()
        variables: dict[str, Callable[[], Value]] = {
            **{name: partial(particle.get, name) for name in (*READABLE, *particle.custom)},
            **{name: partial(self.operand, name) for name in "abcd"},
            "time": lambda: self.time,
            "dt": lambda: self.step_duration,
            "color": lambda: particle.colour,
        }
        key = self.salt("noise")
        functions = {
            "random": Function(0, lambda: self.dice(f"random {next(draws)}").unit()),
            "noise": Function(
                2, lambda point, cycles: noise(convert(point, Vec3), convert(cycles, Expr), key)
            ),
            "curl": Function(
                2, lambda point, cycles: curl_noise(convert(point, Vec3), convert(cycles, Expr), key)
            ),
        }
        return formula.Formula(self.id, variables, functions).value(formula.parse(self.text))
