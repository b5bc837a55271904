"""The pull of masses, with G = 1: summed over points, or as a quadratic in the offset from a centre.

`blur` is the square of the softening length, and is above zero.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sparkloom_sim.solvers.gravity.cells import Cells
from sparkloom_sim.solvers.lanes import WIDTH, gather, load, root, spread, store, total
from sparkloom_sim.solvers.native import Index, Real, inline
from sparkloom_sim.solvers.operator import Floats, Ints

# A field is the pull at its centre, then that pull's first and second derivatives, which are symmetric.
X, Y, Z, XX, XY, XZ, YY, YZ, ZZ, XXX, XXY, XXZ, XYY, XYZ, XZZ, YYY, YYZ, YZZ, ZZZ = range(TERMS := 19)

_HALF = np.float32(0.5)


@inline
def pull_of_points(points: Floats, count: Index, x: Real, y: Real, z: Real, blur: Real) -> tuple[Any, ...]:
    """`points` has rows of x, y, z and mass. Massless ones follow `count`, up to a whole number of lanes."""
    stride = points.shape[1]
    pull_x = pull_y = pull_z = spread(0)
    for at in range(0, count, WIDTH):
        dx, dy, dz = load(points, at) - x, load(points, stride + at) - y, load(points, 2 * stride + at) - z
        squared = (dx * dx + blur) + (dy * dy + dz * dz)
        share = load(points, 3 * stride + at) / (squared * root(squared))
        pull_x, pull_y, pull_z = pull_x + dx * share, pull_y + dy * share, pull_z + dz * share
    return total(pull_x), total(pull_y), total(pull_z)


@inline
def _towards(centre: tuple[Any, ...], x: Real, y: Real, z: Real, blur: Real) -> tuple[Any, ...]:
    """The offset over the softened distance, and 1 over that distance."""
    u, v, w = centre[0] - x, centre[1] - y, centre[2] - z
    inverse = 1 / root((u * u + blur) + (v * v + w * w))
    return u * inverse, v * inverse, w * inverse, inverse


@inline
def _pull_of_cells(
    u: Any, v: Any, w: Any, inverse: Any, moments: tuple[Any, ...], products: tuple[Any, ...]
) -> tuple[Any, ...]:
    """Of their mass and their quadrupole."""
    (mass, xx, yy, zz), (xy, xz, yz, _), area = moments, products, inverse * inverse
    su, sv, sw = xx * u + xy * v + xz * w, xy * u + yy * v + yz * w, xz * u + yz * v + zz * w
    pull = mass * area
    along = pull * (1 + area * ((su * u + sv * v + sw * w) * 7.5 - (xx + yy + zz) * 1.5))
    aside = pull * area * 3
    return u * along - su * aside, v * along - sv * aside, w * along - sw * aside


@inline
def add_to_bodies(
    sums: Floats, cells: Cells, first: Index, past: Index, sources: Ints, count: Index, blur: Real
) -> None:
    """Adds cells to three sets of lanes for each of a run of bodies. Their list is padded to whole lanes."""
    bodies = cells.bodies
    for at in range(0, count, WIDTH):
        centre, moments = gather(cells.balls, sources, at), gather(cells.moments, sources, at)
        products = gather(cells.products, sources, at)
        for rank in range(first, past):
            own, lanes = np.uintp(rank), (rank - first) * 3 * WIDTH
            u, v, w, inverse = _towards(centre, bodies[own, 0], bodies[own, 1], bodies[own, 2], blur)
            x, y, z = _pull_of_cells(u, v, w, inverse, moments, products)
            store(sums, lanes, load(sums, lanes) + x)
            store(sums, lanes + WIDTH, load(sums, lanes + WIDTH) + y)
            store(sums, lanes + 2 * WIDTH, load(sums, lanes + 2 * WIDTH) + z)


@inline
def add_to_field(field: Floats, cells: Cells, cell: int, sources: Ints, count: Index, blur: Real) -> None:
    """Adds far cells to the field about one's centre. Their list is padded to a whole number of lanes."""
    x, y, z = cells.balls[cell, 0], cells.balls[cell, 1], cells.balls[cell, 2]
    ax = ay = az = level = xx = xy = xz = yy = yz = zz = spread(0)
    bx = by = bz = xxx = xxy = xxz = xyy = xyz = xzz = yyy = yyz = yzz = zzz = spread(0)
    for at in range(0, count, WIDTH):
        centre, moments = gather(cells.balls, sources, at), gather(cells.moments, sources, at)
        u, v, w, inverse = _towards(centre, x, y, z, blur)
        dx, dy, dz = _pull_of_cells(u, v, w, inverse, moments, gather(cells.products, sources, at))
        ax, ay, az = ax + dx, ay + dy, az + dz

        slope = moments[0] * inverse * inverse * inverse
        su, sv, sw = u * slope, v * slope, w * slope
        level, xx, xy, xz = level + slope, xx + su * u, xy + su * v, xz + su * w
        yy, yz, zz = yy + sv * v, yz + sv * w, zz + sw * w

        su, sv, sw = su * (inverse * 3), sv * (inverse * 3), sw * (inverse * 3)
        bx, by, bz, uu, vv, ww = bx + su, by + sv, bz + sw, u * u, v * v, w * w
        xxx, xxy, xxz, xyz = xxx + uu * su, xxy + uu * sv, xxz + uu * sw, xyz + u * v * sw
        xyy, yyy, yyz = xyy + vv * su, yyy + vv * sv, yyz + vv * sw
        xzz, yzz, zzz = xzz + ww * su, yzz + ww * sv, zzz + ww * sw
    sums = (
        *(ax, ay, az, xx * 3 - level, xy * 3, xz * 3, yy * 3 - level, yz * 3, zz * 3 - level),
        *(xxx * 5 - bx * 3, xxy * 5 - by, xxz * 5 - bz, xyy * 5 - bx, xyz * 5, xzz * 5 - bx),
        *(yyy * 5 - by * 3, yyz * 5 - bz, yzz * 5 - by, zzz * 5 - bz * 3),
    )
    for term in range(TERMS):
        field[term] += total(sums[term])


@inline
def _slopes_gained(field: Floats, x: Real, y: Real, z: Real) -> tuple[Real, ...]:
    return (
        field[XXX] * x + field[XXY] * y + field[XXZ] * z,
        field[XXY] * x + field[XYY] * y + field[XYZ] * z,
        field[XXZ] * x + field[XYZ] * y + field[XZZ] * z,
        field[XYY] * x + field[YYY] * y + field[YYZ] * z,
        field[XYZ] * x + field[YYZ] * y + field[YZZ] * z,
        field[XZZ] * x + field[YZZ] * y + field[ZZZ] * z,
    )


@inline
def pull_of_field(field: Floats, x: Real, y: Real, z: Real) -> tuple[Real, Real, Real]:
    xx, xy, xz, yy, yz, zz = _slopes_gained(field, x * _HALF, y * _HALF, z * _HALF)
    xx, xy, xz = xx + field[XX], xy + field[XY], xz + field[XZ]
    yy, yz, zz = yy + field[YY], yz + field[YZ], zz + field[ZZ]
    return (
        field[X] + (xx * x + xy * y + xz * z),
        field[Y] + (xy * x + yy * y + yz * z),
        field[Z] + (xz * x + yz * y + zz * z),
    )


@inline
def move_centre(field: Floats, x: Real, y: Real, z: Real) -> None:
    field[X], field[Y], field[Z] = pull_of_field(field, x, y, z)
    gained = _slopes_gained(field, x, y, z)
    for term in range(6):
        field[XX + term] += gained[term]
