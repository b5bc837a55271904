"""One vector as a tuple, for native code. Each function keeps the precision that it is given."""

from typing import Any, TypeAlias

from sparkloom_sim.solvers.native import Real, inline

Vector: TypeAlias = tuple[Real, Real, Real]


@inline
def vector(array: Any) -> Vector:
    return array[0], array[1], array[2]


@inline
def vector_at(array: Any, first: int) -> Vector:
    return array[first], array[first + 1], array[first + 2]


@inline
def put(array: Any, first: int, value: Vector) -> None:
    array[first], array[first + 1], array[first + 2] = value


@inline
def plus(a: Vector, b: Vector, times: Real) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scaled(a: Vector, times: Real) -> Vector:
    return a[0] * times, a[1] * times, a[2] * times


@inline
def dot(a: Vector, b: Vector) -> Real:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
