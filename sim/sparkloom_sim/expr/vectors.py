"""Vectors and colours of traced values, and operations on any nest of them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeAlias, TypeVar

from sparkloom_sim.expr.trace import Expr, Scalar, choose, maximum, sqrt, traced

T = TypeVar("T")
TINY = 1e-30  # keeps a divisor above zero without moving any value that matters


class Components:
    """A fixed number of traced floats. Arithmetic works on each, and a scalar applies to all."""

    __slots__ = ("parts",)

    def __init__(self, *parts: Scalar) -> None:
        self.parts = tuple(map(traced, parts))

    def __iter__(self) -> Iterator[Expr]:
        return iter(self.parts)

    def map(self, function: Callable[[Expr], Expr]) -> Self:
        return type(self)(*map(function, self.parts))

    def _zip(self, function: Callable[[Expr, Any], Expr], other: Self | Scalar) -> Self:
        if isinstance(other, Components):
            return type(self)(*map(function, self.parts, other.parts))
        return type(self)(*[function(part, other) for part in self.parts])

    def __add__(self, other: Self | Scalar) -> Self:
        return self._zip(operator.add, other)

    def __sub__(self, other: Self | Scalar) -> Self:
        return self._zip(operator.sub, other)

    def __mul__(self, other: Self | Scalar) -> Self:
        return self._zip(operator.mul, other)

    def __truediv__(self, other: Scalar) -> Self:
        return self * (1 / other)

    def __neg__(self) -> Self:
        return self.map(operator.neg)


class Vec3(Components):
    __slots__ = ()

    @property
    def x(self) -> Expr:
        return self.parts[0]

    @property
    def y(self) -> Expr:
        return self.parts[1]

    @property
    def z(self) -> Expr:
        return self.parts[2]

    def dot(self, other: Vec3) -> Expr:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: Vec3) -> Vec3:
        (ax, ay, az), (bx, by, bz) = self, other
        return Vec3(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)

    def length(self) -> Expr:
        return sqrt(self.dot(self))

    def unit(self, fallback: Vec3 | None = None) -> Vec3:
        """This direction at length 1. A zero vector gives `fallback`, or stays zero."""
        length = self.length()
        safe = maximum(length, TINY)
        direction = self.map(lambda part: part / safe)
        return direction if fallback is None else select(length > 1e-18, direction, fallback)

    def across(self, axis: Vec3) -> Vec3:
        """The part of this vector at right angles to a unit `axis`."""
        return self - axis * self.dot(axis)


class Rgba(Components):
    """sRGB with straight alpha, from 0 to 1."""

    __slots__ = ()

    @property
    def alpha(self) -> Expr:
        return self.parts[3]

    def with_alpha(self, alpha: Scalar) -> Rgba:
        return Rgba(*self.parts[:3], alpha)


Value: TypeAlias = Expr | Vec3 | Rgba
ORIGIN, RIGHT, UP = Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(0, 1, 0)


def map_leaves(function: Callable[..., Expr], first: T, *others: T) -> T:
    """Applies `function` to matching traced values in nests of vectors, tuples and dicts."""
    nest: Any = first
    if isinstance(nest, Expr):
        nest = function(nest, *others)
    elif isinstance(nest, dict):
        rest: Any = others
        nest = {
            key: map_leaves(function, item, *[other[key] for other in rest]) for key, item in nest.items()
        }
    else:
        items = [map_leaves(function, *group) for group in zip(nest, *others, strict=True)]
        nest = tuple(items) if type(nest) is tuple else type(nest)(*items)
    return nest  # type: ignore[no-any-return]


def leaves(nest: object) -> list[Expr]:
    found: list[Expr] = []

    def collect(leaf: Expr) -> Expr:
        found.append(leaf)
        return leaf

    map_leaves(collect, nest)
    return found


def select(condition: Expr, yes: T, no: T) -> T:
    """`yes` for the particles where `condition` holds, `no` for the others."""
    return map_leaves(lambda a, b: choose(condition, a, b), yes, no)


def mix(start: T, end: T, fraction: Scalar) -> T:
    return map_leaves(lambda a, b: a + (b - a) * fraction, start, end)


def convert(value: Value, to: type[T]) -> T:
    """What a wire delivers to an input of another type.

    A number fills a vector or makes a grey. A vector gives its length, and a colour the mean of red,
    green and blue. Vectors and opaque colours exchange their three components.
    """
    result: Any
    if isinstance(value, to):
        result = value
    elif to is Expr:
        result = value.length() if isinstance(value, Vec3) else sum(leaves(value)[:3]) / 3
    else:
        parts = [value] * 3 if isinstance(value, Expr) else value.parts[:3]
        result = Vec3(*parts) if to is Vec3 else Rgba(*parts, 1)
    return result  # type: ignore[no-any-return]
