"""Transcendental functions, composed from the primitives.

Library versions differ in their last bits between back ends and processors. These do not.
"""

import math
from collections.abc import Sequence

from sparkloom_sim.expr.trace import ONE, ZERO, Expr, choose, clamp, floor, maximum, minimum, sqrt, traced
from sparkloom_sim.expr.vectors import TINY

_LN2_HEAD = 0.693359375  # few enough bits that whole multiples are exact
_LN2_TAIL = math.log(2) - _LN2_HEAD
NAN, INFINITY = traced(math.nan), traced(math.inf)


def polynomial(x: Expr, coefficients: Sequence[float]) -> Expr:
    """Coefficients run from the constant term upwards."""
    total = ZERO
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def fraction(x: Expr) -> Expr:
    return x - floor(x)


def sign(x: Expr) -> Expr:
    """-1 below zero, otherwise 1."""
    return choose(x < 0, traced(-1), ONE)


def smoothstep(x: Expr) -> Expr:
    x = clamp(x)
    return x * x * (3 - 2 * x)


def is_finite(x: Expr) -> Expr:
    return abs(x) < math.inf


def sin_turns(turns: Expr) -> Expr:
    """Sine of an angle in whole turns, where quarter turns are exact."""
    offset = turns - floor(turns + 0.5)
    folded = choose(abs(offset) > 0.25, sign(offset) * 0.5 - offset, offset)
    series = [(-1) ** n * math.tau ** (2 * n + 1) / math.factorial(2 * n + 1) for n in range(6)]
    return choose(abs(folded).equals(0.25), folded * 4, folded * polynomial(folded * folded, series))


def cos_turns(turns: Expr) -> Expr:
    return sin_turns(turns + 0.25)


def atan2(y: Expr, x: Expr) -> Expr:
    """In radians."""
    ratio = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), TINY)
    half = ratio / (1 + sqrt(1 + ratio * ratio))  # the tangent of half the angle converges sooner
    angle = 2 * half * polynomial(half * half, [(-1) ** n / (2 * n + 1) for n in range(8)])
    angle = choose(abs(y) > abs(x), math.pi / 2 - angle, angle)
    return choose(x < 0, math.pi - angle, angle) * sign(y)


def _power_of_two(exponent: Expr) -> Expr:
    return ((exponent + 127) << 23).from_bits()


def exp(x: Expr) -> Expr:
    doublings = floor(clamp(x, -87, 88) * (1 / math.log(2)) + 0.5)
    rest = x - doublings * _LN2_HEAD - doublings * _LN2_TAIL
    result = polynomial(rest, [1 / math.factorial(n) for n in range(8)]) * _power_of_two(doublings.to_int())
    return choose(x < -87, ZERO, choose(x > 88, INFINITY, result))


def log(x: Expr) -> Expr:
    normal = clamp(x, 2.0**-126, 2.0**126)
    exponent = ((normal * math.sqrt(2)).bits() >> 23) - 127
    mantissa = normal * _power_of_two(-exponent)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = ratio * polynomial(ratio * ratio, [2 / (2 * n + 1) for n in range(5)])
    result = exponent.to_float() * _LN2_HEAD + (series + exponent.to_float() * _LN2_TAIL)
    return choose(x > 0, result, choose(x.equals(0), -INFINITY, NAN))


def power(base: Expr, exponent: Expr) -> Expr:
    """NaN for a negative base unless the exponent is whole."""
    half = fraction(exponent * 0.5)
    negative = choose(half.equals(0), ONE, choose(half.equals(0.5), traced(-1), NAN))
    result = exp(log(abs(base)) * exponent) * choose(base < 0, negative, ONE)
    return choose(exponent.equals(0), ONE, result)
