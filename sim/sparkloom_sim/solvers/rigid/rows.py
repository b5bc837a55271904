"""Turns joints and contacts into rows, and finds the impulses that satisfy them all.

It goes through the rows again and again, starting from the forces of the last substep. More passes find
speeds that also undo errors of position: bodies travel at those but do not keep them, so no overlap gives
them energy. Last come the bounces, from where that travel lands them.
"""

from typing import Any

import numpy as np

from sparkloom_sim.solvers.native import inline, native
from sparkloom_sim.solvers.operator import Records
from sparkloom_sim.solvers.rigid.records import JOINT_LOADS
from sparkloom_sim.solvers.rigid.space import AXES, NOWHERE, matrix, product, square_to, turn, unit
from sparkloom_sim.solvers.vectors import Vector, cross, dot, minus, plus, put, scaled, vector, vector_at

JOINT_ROWS = len(JOINT_LOADS)  # three for its point, two across its axis, one along it, and three limits
CONTACT_ROWS = 3  # the normal, then two for friction
# The stages of a solution. For a plain int, Numba would compile a function once for each.
_HOLD, _MEND, _BOUNCE = np.arange(3)
_PASSES = (12, 4, 10)  # over all the rows: the most work that each stage may do
_FEW_ROWS = 1500  # fewer may do the work of this many
_MOST_PATIENCE = 16  # times those passes, however few rows they take
_SETTLED = 1e-5  # m/s
_GAIN = 0.25  # the share of an error that one substep undoes
_SLOP = 0.02  # of a ball's radius: a depth that is left alone, so that rest is still
_FASTEST_PARTING = 1.5  # m/s
_SLOWEST_HIT = 0.25  # m/s


@native
def _aim(
    row: Any, bodies: Records, one: int, other: int, along: Vector, on_one: Vector, on_other: Vector
) -> None:
    """`on_one` and `on_other` are the moments of a push that way."""
    row.one, row.other, row.least, row.most = one, other, -np.inf, np.inf
    for first, body, sign, moment in ((0, bodies[one], 1.0, on_one), (6, bodies[other], -1.0, on_other)):
        put(row.push, first, scaled(along, sign))
        put(row.push, first + 3, scaled(moment, sign))
        put(row.move, first, scaled(along, sign * body.inverse_mass))
        put(row.move, first + 3, turn(matrix(body.agility), scaled(moment, sign)))
    row.mass = 1 / _coupling(row, row)


@inline
def _coupling(row: Any, other: Any) -> float:
    total = 0.0
    for part in range(6):
        total += row.push[part] * other.move[part] + row.push[part + 6] * other.move[part + 6]
    return total


@inline
def _speed(row: Any, one: Any, other: Any) -> float:
    linear = dot(vector(row.push), minus(vector(one.motion), vector(other.motion)))
    return linear + (  # type: ignore[no-any-return]
        dot(vector_at(row.push, 3), vector_at(one.motion, 3))
        + dot(vector_at(row.push, 9), vector_at(other.motion, 3))
    )


@inline
def _add(row: Any, one: Any, other: Any, impulse: float) -> None:
    for part in range(6):
        one.motion[part] += row.move[part] * impulse
    for part in range(6):
        other.motion[part] += row.move[part + 6] * impulse


@inline
def _room(cosine: float, side: float, limit: Any) -> float:
    """About the radians from an angle up to a limit, which is given by the cosine and sine of its half."""
    half_cosine, half_sine = np.sqrt(max(1 + cosine, 0.0) / 2), np.sqrt(max(1 - cosine, 0.0) / 2)
    return 2 * (limit[1] * half_cosine - limit[0] * np.copysign(half_sine, side))  # type: ignore[no-any-return]


@native
def add_joints(bodies: Records, joints: Records, rows: Records, duration: float) -> None:
    """A joint's rows are made independent of those that lock it, so one pass solves a lone joint exactly."""
    for number in range(len(joints)):
        joint, own = joints[number], rows[number * JOINT_ROWS : (number + 1) * JOINT_ROWS]
        one, other = bodies[joint.one], bodies[joint.other]
        arm = turn(matrix(one.axes), minus(vector(joint.place), vector(one.balance)))
        other_arm = turn(matrix(other.axes), minus(vector(joint.other_place), vector(other.balance)))
        apart = plus(minus(vector(one.centre), vector(other.centre)), minus(arm, other_arm), 1.0)
        spin, other_spin = vector_at(one.motion, 3), vector_at(other.motion, 3)
        curve = minus(cross(spin, cross(spin, arm)), cross(other_spin, cross(other_spin, other_arm)))
        axis, mark, _ = product(matrix(one.axes), matrix(joint.frame))
        base = product(matrix(other.axes), matrix(joint.other_frame))
        swing, upright = cross(base[0], axis), dot(base[0], axis)
        twist = scaled(plus(base[0], axis, 1.0), 1 / max(1 + upright, 1e-3))
        mark = plus(mark, twist, -dot(base[0], mark))  # with the swing undone
        locks = 5 if joint.is_hinge else 3
        for place in range(JOINT_ROWS):
            row, along, bias, error, most = own[place], NOWHERE, 0.0, 0.0, np.inf
            if place < 3:
                along, bias, error = AXES[place], -curve[place] * duration / 2, apart[place]
                about = NOWHERE
            elif place < 6:
                about = base[(place - 2) % 3]
                error = dot(swing, about) if place < locks else 0.0
                most = np.inf if place < locks else joint.friction * duration
            else:
                side = 1.0 if place == 7 else -1.0
                if place == 6:
                    about, room = scaled(unit(swing), -1.0), _room(upright, 1.0, joint.swing)
                    most = np.inf if joint.swing[0] > 0 else 0.0
                else:
                    about = scaled(twist, -side)
                    room = _room(dot(mark, base[1]), dot(mark, base[2]) * side, joint.twist)
                    most = np.inf if joint.twist[0] > 0 else 0.0
                bias, error = -max(room, 0.0) / duration, min(room, 0.0)
            on_one, on_other = plus(about, cross(arm, along), 1.0), plus(about, cross(other_arm, along), 1.0)
            _aim(row, bodies, joint.one, joint.other, along, on_one, on_other)
            put(row.speed, 0, (bias, bias - error * _GAIN / duration, bias))
            row.least, row.most = -most if place < 6 else 0.0, most
            row.impulse = min(max(joint.loads[place] * duration, row.least), most)
            for lock in own[: min(place, locks)]:
                share = _coupling(row, lock) * lock.mass
                for part in range(12):
                    row.push[part] -= lock.push[part] * share
                    row.move[part] -= lock.move[part] * share
                for stage in range(3):
                    row.speed[stage] -= lock.speed[stage] * share
            row.mass = 1 / max(_coupling(row, row), 1e-9 / row.mass)


@native
def add_contacts(bodies: Records, sites: Records, contacts: Records, rows: Records, duration: float) -> bool:
    """Returns whether any is an impact."""
    has_impact = False
    for number in range(len(contacts)):
        contact, own = contacts[number], rows[number * CONTACT_ROWS : (number + 1) * CONTACT_ROWS]
        site, point, normal = sites[contact.site], vector(contact.point), vector(contact.normal)
        one, other = bodies[site.body], bodies[contact.other]
        arm, other_arm = minus(point, vector(one.centre)), minus(point, vector(other.centre))
        is_pin, tangent = contact.friction == np.inf, square_to(normal)

        x, y, z = abs(normal[0]), abs(normal[1]), abs(normal[2])
        load = (3 if y >= max(x, z) else 0 if x >= z else 6) + (0 if contact.other == len(bodies) - 1 else 9)
        force, contact.load = NOWHERE, load
        if is_pin or dot(vector_at(site.loads, load), normal) > 0:
            force = vector_at(site.loads, load)
            put(site.loads, load, NOWHERE)

        for row, along in ((own[0], normal), (own[1], tangent), (own[2], cross(normal, tangent))):
            _aim(row, bodies, site.body, contact.other, along, cross(arm, along), cross(other_arm, along))
            speed = dot(vector(contact.velocity), along)
            put(row.speed, 0, (speed, speed, speed))
            row.impulse = dot(force, along) * duration
        own[1].mass = min(own[1].mass, own[2].mass)  # the same each way, so friction opposes the slip
        own[1].most = contact.friction
        if is_pin:
            continue

        row, gap = own[0], contact.gap
        closing, row.least = row.speed[_HOLD] - _speed(row, one, other), 0.0
        parting = min(max(-gap - _SLOP * min(site.radius, 0.02), 0.0) * _GAIN / duration, _FASTEST_PARTING)
        row.speed[_HOLD] -= max(gap, 0.0) / duration
        row.speed[_MEND] = row.speed[_HOLD] + parting
        if closing < _SLOWEST_HIT or closing * duration < gap:
            row.speed[_BOUNCE] = row.speed[_HOLD]
            continue
        row.speed[_BOUNCE] += contact.restitution * closing
        has_impact = True
        contact.load = -1  # an impact is over by the next substep
        for body, sign in ((one, 1.0), (other, -1.0)):
            if closing > body.hit[0]:
                body.hit[0], body.hit[1] = closing, contact.number
                put(body.hit, 2, point)
                put(body.hit, 5, scaled(normal, sign))
    return has_impact


@inline
def _settle(row: Any, one: Any, other: Any, stage: Any) -> float:
    """Returns the change of speed."""
    wanted = row.impulse + (row.speed[stage] - _speed(row, one, other)) * row.mass
    impulse = min(max(wanted, row.least), row.most)
    change = impulse - row.impulse
    if change != 0:
        _add(row, one, other, change)
        row.impulse = impulse
    return abs(change) / row.mass  # type: ignore[no-any-return]


@inline
def _rub(row: Any, across: Any, one: Any, other: Any, most: float) -> float:
    if most == 0 and row.impulse == 0 and across.impulse == 0:
        return 0.0
    x = row.impulse + (row.speed[_HOLD] - _speed(row, one, other)) * row.mass
    y = across.impulse + (across.speed[_HOLD] - _speed(across, one, other)) * row.mass
    if x * x + y * y > most * most:
        kept = most / np.sqrt(x * x + y * y)
        x, y = x * kept, y * kept
    change = abs(x - row.impulse) + abs(y - across.impulse)
    _add(row, one, other, x - row.impulse)
    _add(across, one, other, y - across.impulse)
    row.impulse, across.impulse = x, y
    return change / row.mass  # type: ignore[no-any-return]


@native
def _iterate(bodies: Records, rows: Records, of_joints: int, stage: Any) -> None:
    """Each pass takes only the rows of bodies that the last one stirred, so work goes where it is needed."""
    for body in bodies:
        body.stirred = -1
    left = _PASSES[stage] * max(len(rows), _FEW_ROWS)
    for sweep in range(_PASSES[stage] * _MOST_PATIENCE):
        first, before = 0, left
        while first < len(rows):
            row, size = rows[first], 1 if first < of_joints else CONTACT_ROWS
            one, other = bodies[row.one], bodies[row.other]
            if row.most > 0 and max(one.stirred, other.stirred) >= sweep - 1:
                change, left = _settle(row, one, other, stage), left - size
                if size == CONTACT_ROWS:
                    friction = rows[first + 1].most
                    most = friction if friction == np.inf else friction * row.impulse
                    change += _rub(rows[first + 1], rows[first + 2], one, other, most)
                if change > _SETTLED:
                    one.stirred, other.stirred = sweep, sweep if other.inverse_mass else -1
            first += size
        if left <= 0 or left == before:
            break


@native
def solve(bodies: Records, rows: Records, of_joints: int, has_impact: bool) -> None:
    for row in rows:
        _add(row, bodies[row.one], bodies[row.other], row.impulse)
    _iterate(bodies, rows, of_joints, _HOLD)
    for row in rows:
        row.held = row.impulse
    for body in bodies:
        for part in range(6):
            body.travel[part] = body.motion[part]
    _iterate(bodies, rows, of_joints, _MEND)
    for row in rows:
        row.impulse = row.held
    for body in bodies:
        for part in range(6):
            body.travel[part], body.motion[part] = body.motion[part], body.travel[part]
    if has_impact:
        _iterate(bodies, rows, of_joints, _BOUNCE)


@native
def remember(sites: Records, joints: Records, contacts: Records, rows: Records, duration: float) -> None:
    for number in range(len(joints) * JOINT_ROWS):
        joints[number // JOINT_ROWS].loads[number % JOINT_ROWS] = rows[number].impulse / duration
    for site in sites:
        for part in range(len(site.loads)):
            site.loads[part] = 0
    for number in range(len(contacts) * CONTACT_ROWS):
        contact, row = contacts[number // CONTACT_ROWS], rows[len(joints) * JOINT_ROWS + number]
        if contact.load >= 0:
            loads = sites[contact.site].loads
            put(
                loads,
                contact.load,
                plus(vector_at(loads, contact.load), vector(row.push), row.impulse / duration),
            )
