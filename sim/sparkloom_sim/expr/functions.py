"""The functions that designers can call, from a Maths node or an expression.

Each takes numbers, vectors or colours. A number stands for all the components of the others.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from sparkloom_sim.expr import maths
from sparkloom_sim.expr.trace import Expr, choose, clamp, floor, maximum, minimum, sqrt
from sparkloom_sim.expr.vectors import Rgba, Value, Vec3, convert, leaves, mix


class Function(NamedTuple):
    arguments: int
    call: Callable[..., Value]


def per_component(function: Callable[..., Expr]) -> Callable[..., Value]:
    def call(*values: Value) -> Value:
        widest = type(max(values, key=lambda value: len(leaves(value))))
        if widest is Expr:
            return function(*values)
        count = 4 if widest is Rgba else 3
        columns = [
            [value] * count if isinstance(value, Expr) else leaves(convert(value, widest)) for value in values
        ]
        return widest(*map(function, *columns))  # type: ignore[arg-type]

    return call


def _each(arguments: int, function: Callable[..., Expr]) -> Function:
    return Function(arguments, per_component(function))


def _of(kind: type, arguments: int, function: Callable[..., Any]) -> Function:
    return Function(arguments, lambda *values: function(*[convert(value, kind) for value in values]))


def _turns(radians: Expr) -> Expr:
    return radians * (1 / math.tau)


def _cathetus(x: Expr) -> Expr:
    return sqrt((1 - x) * (1 + x))


FUNCTIONS: dict[str, Function] = {
    "add": _each(2, operator.add),
    "subtract": _each(2, operator.sub),
    "multiply": _each(2, operator.mul),
    "divide": _each(2, operator.truediv),
    "pow": _each(2, maths.power),
    "mod": _each(2, lambda a, b: a - b * floor(a / b)),
    "min": _each(2, minimum),
    "max": _each(2, maximum),
    "clamp": _each(3, clamp),
    "mix": _each(3, mix),
    "smoothstep": _each(3, lambda low, high, x: maths.smoothstep((x - low) / (high - low))),
    "abs": _each(1, abs),
    "sign": _each(1, lambda x: choose(x.equals(0), x, maths.sign(x))),
    "floor": _each(1, floor),
    "ceil": _each(1, lambda x: -floor(-x)),
    "round": _each(1, lambda x: floor(x + 0.5)),
    "fract": _each(1, maths.fraction),
    "sqrt": _each(1, sqrt),
    "exp": _each(1, maths.exp),
    "log": _each(1, maths.log),
    "sin": _each(1, lambda x: maths.sin_turns(_turns(x))),
    "cos": _each(1, lambda x: maths.cos_turns(_turns(x))),
    "tan": _each(1, lambda x: maths.sin_turns(_turns(x)) / maths.cos_turns(_turns(x))),
    "asin": _each(1, lambda x: maths.atan2(x, _cathetus(clamp(x, -1, 1)))),
    "acos": _each(1, lambda x: maths.atan2(_cathetus(clamp(x, -1, 1)), x)),
    "atan2": _each(2, maths.atan2),
    "radians": _each(1, lambda x: x * (math.pi / 180)),
    "degrees": _each(1, lambda x: x * (180 / math.pi)),
    "length": Function(1, lambda x: abs(x) if isinstance(x, Expr) else convert(x, Vec3).length()),
    "distance": _of(Vec3, 2, lambda a, b: (a - b).length()),
    "normalize": _of(Vec3, 1, Vec3.unit),
    "dot": _of(Vec3, 2, Vec3.dot),
    "cross": _of(Vec3, 2, Vec3.cross),
}

COMPARISONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": Expr.equals,
    "!=": lambda a, b: ~a.equals(b),
}
