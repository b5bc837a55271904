"""Reads each body's pose and momentum from its particles, and gives them back its motion."""

from typing import Any

import numpy as np

from sparkloom_sim.solvers.native import inline, native
from sparkloom_sim.solvers.operator import Floats, Records
from sparkloom_sim.solvers.rigid.space import (
    AXES,
    NOWHERE,
    Matrix,
    column,
    length,
    matrix,
    product,
    put_matrix,
    rotation,
    square_to,
    transposed,
    turn,
    turn_back,
    unit,
)
from sparkloom_sim.solvers.vectors import Vector, cross, dot, minus, plus, put, scaled, vector, vector_at


@native
def weigh(bodies: Records, sites: Records) -> None:
    for body in bodies:
        mass, moment = 0.0, NOWHERE
        for site in sites[body.first : body.past]:
            mass, moment = mass + site.mass, plus(moment, vector(site.place), site.mass)
        balance, x, y, z = scaled(moment, 1 / mass), NOWHERE, NOWHERE, NOWHERE
        for site in sites[body.first : body.past]:
            arm = minus(vector(site.place), balance)
            x = plus(x, cross(arm, cross(AXES[0], arm)), site.mass)
            y = plus(y, cross(arm, cross(AXES[1], arm)), site.mass)
            z = plus(z, cross(arm, cross(AXES[2], arm)), site.mass)
        body.inverse_mass, over = 1 / mass, 1 / dot(x, cross(y, z))
        put(body.balance, 0, balance)
        put_matrix(body.inertia, (x, y, z))
        inverse = scaled(cross(y, z), over), scaled(cross(z, x), over), scaled(cross(x, y), over)
        put_matrix(body.own_agility, inverse)


@inline
def _frame(a: Vector, b: Vector, c: Vector) -> Matrix:
    along = unit(minus(b, a))
    normal = cross(along, minus(c, a))
    normal = unit(normal) if length(normal) > 1e-9 * length(minus(c, a)) else square_to(along)
    return along, normal, cross(along, normal)


@native
def fit(bodies: Records, sites: Records, position: Floats) -> None:
    """The pose that moves the least mass: that of its first three sites, refined by a step of Newton's."""
    for body in bodies:
        own, moment, torque = sites[body.first : body.past], NOWHERE, NOWHERE
        for site in own:
            moment = plus(moment, column(position, site.row), site.mass)
        centre = scaled(moment, body.inverse_mass)
        now = _frame(column(position, own[0].row), column(position, own[1].row), column(position, own[2].row))
        rest = _frame(vector(own[0].place), vector(own[1].place), vector(own[2].place))
        axes = product(now, transposed(rest))
        for site in own:
            arm = turn_back(axes, minus(column(position, site.row), centre))
            torque = plus(torque, cross(minus(vector(site.place), vector(body.balance)), arm), site.mass)
        axes = product(axes, rotation(turn(matrix(body.own_agility), torque)))
        put(body.centre, 0, centre)
        put_matrix(body.axes, axes)
        put_matrix(body.agility, product(product(axes, matrix(body.own_agility)), transposed(axes)))


@native
def take_momentum(
    bodies: Records, sites: Records, free: Floats, end: Floats, end_velocity: Floats, duration: float
) -> None:
    """With all that forces and earlier operators have given."""
    for body in bodies:
        linear, angular = NOWHERE, NOWHERE
        for site in sites[body.first : body.past]:
            shift = minus(column(end, site.row), column(free, site.row))
            momentum = scaled(plus(column(end_velocity, site.row), shift, 1 / duration), site.mass)
            arm = turn(matrix(body.axes), minus(vector(site.place), vector(body.balance)))
            linear, angular = plus(linear, momentum, 1.0), plus(angular, cross(arm, momentum), 1.0)
        put(body.motion, 0, scaled(linear, body.inverse_mass))
        put(body.motion, 3, turn(matrix(body.agility), angular))


@inline
def _tumbled(body: Any, duration: float) -> Matrix:
    """Turns about the momentum, then by what unequal inertias add. That is exact if two of them are equal."""
    axes, agility = matrix(body.axes), matrix(body.own_agility)
    x, y, z = agility[0][0], agility[1][1], agility[2][2]
    middle = max(min(x, y), min(max(x, y), z))
    momentum = midway = turn(matrix(body.inertia), turn_back(axes, vector_at(body.travel, 3)))
    wobble = NOWHERE
    for _ in range(3):
        wobble = scaled(plus(turn(agility, midway), midway, -middle), duration)
        midway = turn_back(rotation(scaled(wobble, 0.5)), momentum)
    return product(product(axes, rotation(scaled(momentum, middle * duration))), rotation(wobble))


@native
def move(
    bodies: Records,
    sites: Records,
    inverse_mass: Floats,
    free: Floats,
    end: Floats,
    end_velocity: Floats,
    duration: float,
) -> None:
    for body in bodies:
        before, axes = matrix(body.axes), _tumbled(body, duration)
        momentum = turn(before, turn(matrix(body.inertia), turn_back(before, vector_at(body.motion, 3))))
        spin = turn(axes, turn(matrix(body.own_agility), turn_back(axes, momentum)))
        centre = plus(vector(body.centre), vector(body.travel), duration)
        for site in sites[body.first : body.past]:
            if inverse_mass[site.row] == 0:
                continue
            arm = turn(axes, minus(vector(site.place), vector(body.balance)))
            velocity = plus(vector(body.motion), cross(spin, arm), 1.0)
            for axis in range(3):
                end[axis, site.row] = centre[axis] + arm[axis]
                added = (end[axis, site.row] - free[axis, site.row]) / np.float32(duration)
                end_velocity[axis, site.row] = velocity[axis] - added
