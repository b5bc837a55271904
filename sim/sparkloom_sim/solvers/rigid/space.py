"""Directions, and matrices as three columns, for native code.

They are float64: a thin body's inertias differ by more than a float32 can hold. Nothing here calls the maths
library, whose results differ between systems.
"""

from typing import Any, TypeAlias

import numpy as np

from sparkloom_sim.solvers.native import inline
from sparkloom_sim.solvers.vectors import Vector, dot, plus, scaled

Matrix: TypeAlias = tuple[Vector, Vector, Vector]

NOWHERE: Vector = (0.0, 0.0, 0.0)
AXES: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@inline
def column(array: Any, row: int) -> Vector:
    """One particle's vector in a (3, n) array."""
    return np.float64(array[0, row]), np.float64(array[1, row]), np.float64(array[2, row])


@inline
def matrix(array: Any) -> Matrix:
    return (array[0], array[1], array[2]), (array[3], array[4], array[5]), (array[6], array[7], array[8])


@inline
def put_matrix(array: Any, value: Matrix) -> None:
    array[0], array[1], array[2] = value[0]
    array[3], array[4], array[5] = value[1]
    array[6], array[7], array[8] = value[2]


@inline
def length(a: Vector) -> float:
    return np.sqrt(dot(a, a))  # type: ignore[no-any-return]


@inline
def unit(a: Vector) -> Vector:
    size = length(a)
    return scaled(a, 1 / size) if size > 1e-30 else (0.0, 1.0, 0.0)


@inline
def square_to(direction: Vector) -> Vector:
    x, y, z = direction
    return unit((y, -x, 0.0) if abs(z) < 0.7 else (0.0, z, -y))


@inline
def turn(axes: Matrix, a: Vector) -> Vector:
    return plus(plus(scaled(axes[0], a[0]), axes[1], a[1]), axes[2], a[2])


@inline
def turn_back(axes: Matrix, a: Vector) -> Vector:
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@inline
def product(left: Matrix, right: Matrix) -> Matrix:
    return turn(left, right[0]), turn(left, right[1]), turn(left, right[2])


@inline
def transposed(m: Matrix) -> Matrix:
    return (m[0][0], m[1][0], m[2][0]), (m[0][1], m[1][1], m[2][1]), (m[0][2], m[1][2], m[2][2])


@inline
def rotation(angle: Vector) -> Matrix:
    """About a vector, by its length in radians: Cayley's form, with the first terms of the half tangent."""
    squared = dot(angle, angle)
    x, y, z = half = scaled(angle, 0.5 + squared * (1 / 24 + squared / 240))
    k = 2 / (1 + dot(half, half))
    return (
        (1 - k * (y * y + z * z), k * (x * y + z), k * (x * z - y)),
        (k * (x * y - z), 1 - k * (x * x + z * z), k * (y * z + x)),
        (k * (x * z + y), k * (y * z - x), 1 - k * (x * x + y * y)),
    )
