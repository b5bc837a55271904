"""Finds where bodies touch colliders and each other.

Each site is a ball inside its body. An edge that comes between the balls is caught too: the point of it that
is nearest to a ball is tested against the body's own shape, and the ball slides towards that point. Colliders
answer once in a substep, so there a second ball does the sliding, one move in each: the feeler.

Each search returns the count of contacts so far, and writes only those that there is room for.
"""

from typing import Any

import numpy as np

from sparkloom_sim.geometry.solids import BOX, CELLS, CYLINDER, FIELD, RIM_SITES
from sparkloom_sim.solvers.native import inline, native
from sparkloom_sim.solvers.operator import Floats, Records
from sparkloom_sim.solvers.rigid.space import AXES, NOWHERE, column, length, matrix, turn, turn_back, unit
from sparkloom_sim.solvers.vectors import Vector, cross, dot, minus, plus, put, scaled, vector, vector_at

_NEAR = 0.1  # of a ball's radius: what is this near may come to touch within a substep
_LEAST_GAIN = 1e-3  # of it: a ball does not slide to come nearer by less
_LEAST_SLIDE = 0.01  # of a body's bound: a feeler that is nearer to its ball adds nothing
_NEAREST_ON_RIM = float(np.cos(np.pi / RIM_SITES * 1.05).round(3))
_SLIDES = 4
_PIN_GAIN = 0.2


@inline
def _in_world(body: Any, place: Vector) -> Vector:
    return plus(vector(body.centre), turn(matrix(body.axes), minus(place, vector(body.balance))), 1.0)


@inline
def _velocity_at(body: Any, point: Vector) -> Vector:
    return plus(vector(body.motion), cross(vector_at(body.motion, 3), minus(point, vector(body.centre))), 1.0)


@inline
def _from_box(point: Vector, half: Vector) -> tuple[float, Vector]:
    x, y, z = abs(point[0]) - half[0], abs(point[1]) - half[1], abs(point[2]) - half[2]
    distance = max(x, y, z)
    if distance > 0:
        beyond = max(x, 0.0), max(y, 0.0), max(z, 0.0)
        distance, (x, y, z) = length(beyond), unit(beyond)
    else:
        x, y, z = AXES[1] if y == distance else AXES[0] if x == distance else AXES[2]
    return distance, (np.copysign(x, point[0]), np.copysign(y, point[1]), np.copysign(z, point[2]))


@inline
def _from_field(point: Vector, half: Vector, field: Floats, first: int) -> tuple[float, Vector]:
    outside, away = _from_box(point, half)
    within = plus(point, away, -max(outside, 0.0))
    per_metre = CELLS / 2 / half[0], CELLS / 2 / half[1], CELLS / 2 / half[2]
    node, parts = 0, NOWHERE
    for axis in range(3):
        along = (within[axis] + half[axis]) * per_metre[axis]
        cell = int(min(along, CELLS - 1.0)) if along > 0 else 0
        node, parts = node * (CELLS + 1) + cell, (parts[1], parts[2], along - cell)
    distance, slope = 0.0, NOWHERE
    for corner in range(8):
        i, j, k = corner >> 2, corner >> 1 & 1, corner & 1
        x, y, z = abs(1 - i - parts[0]), abs(1 - j - parts[1]), abs(1 - k - parts[2])
        value = np.float64(field[first + node + (i * (CELLS + 1) + j) * (CELLS + 1) + k])
        distance += value * x * y * z
        slope = plus(slope, ((2 * i - 1) * y * z, (2 * j - 1) * x * z, (2 * k - 1) * x * y), value)
    normal = unit((slope[0] * per_metre[0], slope[1] * per_metre[1], slope[2] * per_metre[2]))
    if outside > 0:
        offset = plus(scaled(normal, distance), away, outside)
        return length(offset), unit(offset)
    return distance, normal


@native
def nearest(body: Any, field: Floats, point: Vector) -> tuple[float, Vector]:
    """The distance from a body's surface to a point, below zero inside, and the way in which it grows."""
    axes, half = matrix(body.axes), vector(body.half)
    own = plus(turn_back(axes, minus(point, vector(body.centre))), vector(body.balance), 1.0)
    if body.kind == BOX:
        distance, normal = _from_box(own, half)
        distance -= body.taper * min(max(own[1], -half[1]), half[1])
    elif body.kind == CYLINDER:
        out = length((own[0], 0.0, own[2]))
        distance, normal = _from_box((out, own[1], 0.0), (half[0], half[1], np.inf))
        normal = normal[0] * own[0] / max(out, 1e-30), normal[1], normal[0] * own[2] / max(out, 1e-30)
    else:
        distance, normal = _from_field(own, half, field, body.field)
    return distance - body.rounding, turn(axes, normal)


@inline
def _own_nearest(body: Any, field: Floats, point: Vector) -> tuple[float, Vector]:
    """The same, without a shell's padding, which only other bodies' balls need."""
    distance, normal = nearest(body, field, point)
    return distance + (body.rounding if body.kind == FIELD else 0.0), normal


@inline
def _height(body: Any, point: Vector, normal: Vector) -> float:
    """No more than that of the body's lowest point above a plane."""
    x, y, z = turn_back(matrix(body.axes), normal)
    depth = dot((abs(x), abs(y) + abs(body.taper), abs(z)), vector(body.half)) + body.rounding
    return dot(minus(_in_world(body, NOWHERE), point), normal) - depth  # type: ignore[no-any-return]


@inline
def _ball(body: Any, site: Any, normal: Vector) -> Vector:
    """A site's centre. On a cylinder, the one nearest to a surface turns to face it, so that it rolls."""
    place = vector(site.place)
    if body.kind == CYLINDER:
        facing = turn_back(matrix(body.axes), normal)
        out, toward = (place[0], 0.0, place[2]), unit((-facing[0], 0.0, -facing[2]))
        if dot(out, toward) > _NEAREST_ON_RIM * length(out):
            place = plus((0.0, place[1], 0.0), toward, length(out))
    return _in_world(body, place)


@inline
def _describe(contact: Any, site: int, other: int, point: Vector, normal: Vector, gap: float) -> None:
    contact.site, contact.other, contact.gap = site, other, gap
    put(contact.point, 0, point)
    put(contact.normal, 0, normal)


@native
def with_wall(
    bodies: Records,
    sites: Records,
    field: Floats,
    first: int,
    past: int,
    position: Floats,
    inverse_mass: Floats,
    distances: Floats,
    normals: Floats,
    velocities: Floats,
    frictions: Floats,
    restitutions: Floats,
    numbers: Floats,
    feelers: tuple[Floats, Floats, Floats],
    is_felt: bool,
    duration: float,
    contacts: Records,
    count: int,
) -> int:
    x, y, z = feelers
    for index in range(first, past):
        site = sites[index]
        body, row = bodies[site.body], site.row
        place = column(position, row)
        if is_felt:
            place = place[0] + x[row], place[1] + y[row], place[2] + z[row]
            x[row] = y[row] = z[row] = 0
        if site.radius == 0 or inverse_mass[row] == 0 or distances[row] > 1e8:
            continue
        normal, velocity = column(normals, row), column(velocities, row)
        point = plus(place, normal, -np.float64(distances[row]))
        if is_felt:
            stride = length(minus(_velocity_at(body, point), velocity)) * duration
            if not 0 < distances[row] < site.radius + body.reach + stride:
                continue
            gap, outward = _own_nearest(body, field, point)
            slide = minus(plus(point, outward, -(gap + site.radius)), _in_world(body, vector(site.place)))
            if not _LEAST_SLIDE * body.bound < length(slide) < body.reach or dot(outward, normal) > 0:
                continue
            x[row], y[row], z[row] = slide
            normal = scaled(outward, -1.0)
        else:
            point, on_wall = plus(_ball(body, site, normal), normal, -site.radius), point
            gap = dot(minus(point, on_wall), normal)
        closing = dot(minus(velocity, _velocity_at(body, point)), normal)
        if gap < _NEAR * site.radius + 1.5 * max(closing, 0.0) * duration:
            if count < len(contacts):
                contact = contacts[count]
                _describe(contact, index, len(bodies) - 1, point, normal, gap)
                put(contact.velocity, 0, velocity)
                contact.friction, contact.number = frictions[row], numbers[row]
                contact.restitution = min(np.float64(restitutions[row]), body.restitution)
            count += 1
    return count


@native
def with_pins(
    bodies: Records,
    sites: Records,
    position: Floats,
    end: Floats,
    inverse_mass: Floats,
    duration: float,
    contacts: Records,
    count: int,
) -> int:
    for index in range(len(sites)):
        site = sites[index]
        if inverse_mass[site.row] == 0:
            if count < len(contacts):
                contact, held = contacts[count], column(position, site.row)
                point = _in_world(bodies[site.body], vector(site.place))
                shift = plus(minus(column(end, site.row), held), minus(held, point), _PIN_GAIN)
                _describe(contact, index, len(bodies) - 1, point, AXES[1], 0.0)
                put(contact.velocity, 0, scaled(shift, 1 / duration))
                contact.friction = np.inf
            count += 1
    return count


@native
def with_bodies(
    bodies: Records,
    sites: Records,
    field: Floats,
    pairs: Records,
    duration: float,
    contacts: Records,
    count: int,
) -> int:
    for turn_of in range(2 * len(pairs)):
        partner = pairs[turn_of // 2, 1 - turn_of % 2]
        body, other = bodies[pairs[turn_of // 2, turn_of % 2]], bodies[partner]
        speed = length(minus(vector(body.motion), vector(other.motion)))
        speed += (
            length(vector_at(body.motion, 3)) * body.bound + length(vector_at(other.motion, 3)) * other.bound
        )
        stride, middle = speed * duration, _in_world(other, NOWHERE)
        if length(minus(_in_world(body, NOWHERE), middle)) > (body.bound + other.bound) * 1.05 + stride:
            continue
        to_core = 0.0 if other.kind == FIELD else other.rounding  # sliding towards that ends sooner
        for index in range(body.first, body.past):
            site = sites[index]
            centre, radius = _in_world(body, vector(site.place)), site.radius
            if radius == 0 or length(minus(centre, middle)) > other.bound + radius + body.reach + stride:
                continue
            distance, normal = nearest(other, field, centre)
            clear = _height(body, plus(centre, normal, -distance), normal) > _NEAR * body.rounding + stride
            if clear and other.kind != FIELD:  # all of a convex body is behind that plane
                break
            if distance > radius * (1 + _NEAR) + body.reach + stride:
                continue
            if body.kind == CYLINDER:
                centre = _ball(body, site, normal)
                distance, normal = nearest(other, field, centre)
            for _ in range(_SLIDES):  # the ball, along the inside of its body, towards the other
                point = plus(centre, normal, -(distance + to_core))
                apart, outward = _own_nearest(body, field, point)
                if apart > distance + to_core - radius * (1 + _LEAST_GAIN) or dot(outward, normal) > 0:
                    break
                centre = plus(point, outward, -(apart + radius))
                distance, normal = nearest(other, field, centre)
            point, gap = plus(centre, normal, -(radius + distance) / 2), distance - radius
            if distance <= 0:  # so deep that its balls may disagree about the way out
                way_out = plus(
                    minus(vector(body.centre), vector(other.centre)), AXES[1], 1e-5 * (site.body - partner)
                )
                normal = unit(plus(normal, unit(way_out), 1.5))
            closing = dot(minus(_velocity_at(other, point), _velocity_at(body, point)), normal)
            if gap < _NEAR * radius + 1.5 * max(closing, 0.0) * duration:
                if count < len(contacts):
                    contact = contacts[count]
                    _describe(contact, index, partner, point, normal, gap)
                    put(contact.velocity, 0, NOWHERE)
                    contact.friction = np.sqrt(body.friction * other.friction) if distance > 0 else 0.0
                    contact.number = 0
                    contact.restitution = min(body.restitution, other.restitution)
                count += 1
    return count


@native
def has_strayed(bodies: Records, duration: float) -> bool:
    """Whether any is about to leave the room that it had when pairs were listed."""
    for body in bodies:
        if (
            length(plus(minus(vector(body.centre), vector(body.paired_at)), vector(body.motion), duration))
            > body.room
        ):
            return True
    return False
