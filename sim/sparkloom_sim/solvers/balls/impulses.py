"""The native loops of the contact solver."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from sparkloom_sim.solvers.balls import NEAR, SLOTS
from sparkloom_sim.solvers.lanes import bits_below, load
from sparkloom_sim.solvers.native import inline, native
from sparkloom_sim.solvers.operator import Floats, Ints, Records
from sparkloom_sim.solvers.vectors import Vector, dot, minus, plus, put, scaled, vector


def _record(vectors: str, numbers: str, *others: Any) -> np.dtype[Any]:
    triples = [(name, np.float32, 3) for name in vectors.split()]
    return np.dtype([*triples, *((name, np.float32) for name in numbers.split()), *others], align=True)


# A ball ends the substep at `position + velocity × duration + shift`.
BALL = _record(
    "velocity shift position paired_at from_walls",
    "inverse_mass radius friction restitution pull room key",
    ("remembered", np.int16),
    ("bounced", np.bool_),
)
PAIR = _record("force", "usual", ("ends", np.int32, 2))  # on the first end, and its recent mean
TOUCH = _record(
    "normal impulse",
    "least_speed mass friction gap slop",
    ("one", np.uint32),
    ("other", np.uint32),
    ("pair", np.uint32),
)
SUPPORT = _record("normal velocity", "least_speed friction gap", ("ball", np.uint32))

_ZERO, _HALF, _ONE, _TINY = map(np.float32, (0, 0.5, 1, 1e-30))
_NEAR = np.float32(NEAR)
_SLOP = np.float32(0.01)  # of a radius: the overlap that is left alone, and the gap that is kept from walls
_RELIEF = np.float32(0.95)  # the share of a greater overlap that one substep takes out
_SLOWEST_IMPACT = np.float32(4)  # times the speed that forces give in a substep
_GIVE = np.float32(2.5)  # times what its load would sink a contact in a substep: that overlap is left too
_MOST_GIVE = np.float32(20)  # times the slop
_EASING, _FOLLOWING = map(np.float32, (0.05, 0.12))  # how fast a force and its mean draw together
_LEEWAY = np.float32(0.15)  # of a radius. Two balls seldom use up their room on the line between them
_STRIKES, _SWEEPS = 8, 2


@inline
def _column(columns: Floats, row: int) -> Vector:
    return columns[0, row], columns[1, row], columns[2, row]


@inline
def _add(field: Any, b: Vector, factor: Any) -> None:
    put(field, 0, plus(vector(field), b, factor))


@inline
def _allowed(wanted: Vector, normal: Vector, more: Any, friction: Any) -> Vector:
    """The part of an impulse, with `more` along the normal, that a contact can give: Coulomb's cone."""
    along = dot(wanted, normal)
    across, pressing = plus(wanted, normal, -along), max(along + more, _ZERO)
    held = min(friction * pressing / np.sqrt(dot(across, across) + _TINY), _ONE)
    return plus(scaled(across, held), normal, pressing)


@native
def read(
    rows: Ints,
    start: Floats,
    free: Floats,
    end: Floats,
    end_velocity: Floats,
    inverse_mass: Floats,
    balls: Records,
    duration: Any,
) -> bool:
    """Returns whether a ball will leave the room that its pairs were found for."""
    strayed, rate = False, _ONE / duration
    for index in range(len(rows)):
        ball, row = balls[index], rows[index]
        put(ball.position, 0, _column(start, row))
        corrected = minus(_column(end, row), _column(free, row))
        put(ball.velocity, 0, plus(_column(end_velocity, row), corrected, rate))
        put(ball.shift, 0, (_ZERO, _ZERO, _ZERO))
        ball.inverse_mass, ball.bounced = inverse_mass[row], False
        moved = minus(_column(end, row), vector(ball.paired_at))
        room = ball.room + ball.radius * _LEEWAY
        strayed |= (dot(moved, moved) > room * room) & (ball.radius > 0)
    return strayed


@native
def write(
    velocity: Floats,
    rows: Ints,
    free: Floats,
    end: Floats,
    end_velocity: Floats,
    balls: Records,
    duration: Any,
) -> None:
    rate = _ONE / duration
    for index in range(len(rows)):
        ball, row = balls[index], rows[index]
        for axis in range(3):
            before = end[axis, row]
            change = ball.velocity[axis] - (end_velocity[axis, row] + (before - free[axis, row]) * rate)
            if ball.bounced:  # or a collider would take the blow for a force that holds the ball against it
                velocity[axis, row] += change
            end[axis, row] = before + (change * duration + ball.shift[axis])
            end_velocity[axis, row] += change - (end[axis, row] - before) * rate


@native
def find_supports(
    rows: Ints,
    gap: Floats,
    normal: Floats,
    velocity: Floats,
    friction: Floats,
    balls: Records,
    supports: Records,
    count: int,
    duration: Any,
) -> int:
    """Appends the balls that lie on a wall. An impact is left to the collider, for its bounce and event."""
    for index in range(len(rows)):
        ball, row = balls[index], rows[index]
        if gap[row] >= ball.radius * _NEAR or ball.inverse_mass == 0:
            continue
        closing = dot(minus(_column(velocity, row), vector(ball.velocity)), _column(normal, row))
        if closing > _SLOWEST_IMPACT * ball.pull * duration:
            continue
        support = supports[count]
        put(support.normal, 0, _column(normal, row))
        put(support.velocity, 0, _column(velocity, row))
        support.gap = gap[row] - ball.radius * _SLOP
        support.least_speed = min(-support.gap, _ZERO) / duration
        support.ball, support.friction = index, friction[row]
        count += 1
    return count


@inline
def _slowest_impact(one: Any, other: Any, duration: Any) -> Any:
    return _SLOWEST_IMPACT * max(one.pull, other.pull) * duration


@inline
def _note_hit(hit: Floats, speed: Any, time: Any, place: Vector, normal: Vector) -> None:
    if speed > hit[0]:
        hit[0], hit[1] = speed, time
        hit[2], hit[3], hit[4] = place
        hit[5], hit[6], hit[7] = normal


@native
def strike(balls: Records, pairs: Records, hits: Floats, elapsed: Any, duration: Any) -> None:
    """Each impact keeps momentum and adds no energy. One may lead to another, as in Newton's cradle."""
    for _ in range(_STRIKES):
        bounces = 0
        for index in range(len(pairs)):
            pair = pairs[index]
            one, other = balls[np.uint32(pair.ends[0])], balls[np.uint32(pair.ends[1])]
            velocity = minus(vector(one.velocity), vector(other.velocity))
            slowest, squared = (
                _slowest_impact(one, other, duration),
                dot(velocity, velocity),
            )
            if squared <= slowest * slowest or dot(vector(pair.force), vector(pair.force)) > 0:
                continue
            apart = minus(vector(one.position), vector(other.position))
            apart = plus(apart, minus(vector(one.shift), vector(other.shift)), _ONE)
            reach, nearing = one.radius + other.radius, -dot(apart, velocity)
            clear = dot(apart, apart) - reach * reach
            spare = nearing * nearing - squared * clear
            time = max(clear, _ZERO) / (nearing + np.sqrt(max(spare, _ZERO)))
            if (
                (nearing <= 0)
                | (spare <= 0)
                | (time > duration)
                | (one.inverse_mass + other.inverse_mass == 0)
            ):
                continue
            apart = plus(apart, velocity, time)
            normal = scaled(apart, _ONE / np.sqrt(dot(apart, apart) + _TINY))
            closing = -dot(velocity, normal)
            if closing <= slowest:
                continue
            if clear > -reach * reach * _HALF:  # those that were born inside each other did not meet
                place = plus(plus(vector(one.position), vector(one.velocity), time), normal, -one.radius)
                _note_hit(hits[pair.ends[0]], closing, elapsed + time, place, normal)
                _note_hit(hits[pair.ends[1]], closing, elapsed + time, place, scaled(normal, -_ONE))
            restitution, friction = one.restitution + other.restitution, one.friction + other.friction
            change = _allowed(
                scaled(velocity, -_ONE), normal, closing * restitution * _HALF, friction * _HALF
            )
            change = scaled(change, _ONE / (one.inverse_mass + other.inverse_mass))
            _add(one.velocity, change, one.inverse_mass)
            _add(other.velocity, change, -other.inverse_mass)
            _add(one.shift, change, -one.inverse_mass * time)
            _add(other.shift, change, other.inverse_mass * time)
            if restitution > _HALF:
                one.bounced = other.bounced = True
                bounces += 1
        if not bounces:
            break


@inline
def _any_direction(number: int) -> Vector:
    bits = (number + 1) * 0x9E3779B1
    bits = (bits ^ (bits >> 15)) * 0x85EBCA6B >> 8
    x, y, z = np.float32(bits & 255), np.float32(bits >> 8 & 255), np.float32(bits >> 16 & 255)
    return plus((x, y, z), (_ONE, _ONE, _ONE), np.float32(-127.5))


@inline
def _find_touches(balls: Records, pairs: Records, touches: Records, duration: Any) -> int:
    count = 0
    for index in range(len(pairs)):
        pair = pairs[index]
        one, other = balls[np.uint32(pair.ends[0])], balls[np.uint32(pair.ends[1])]
        apart, reach = minus(vector(one.position), vector(other.position)), one.radius + other.radius
        near = reach + min(one.radius, other.radius) * _NEAR
        touches[count].pair = index
        # Two that pass at speed are left to strike, which alone can tell a hit from a near miss.
        velocity, slowest = (
            minus(vector(one.velocity), vector(other.velocity)),
            _slowest_impact(one, other, duration),
        )
        is_calm = (dot(velocity, velocity) <= slowest * slowest) | (
            dot(vector(pair.force), vector(pair.force)) > 0
        )
        near = near if is_calm else reach
        is_near = (dot(apart, apart) < near * near) & (one.inverse_mass + other.inverse_mass > 0)
        put(touches[count].impulse, 0, scaled(vector(pair.force), duration))
        put(pair.force, 0, (_ZERO, _ZERO, _ZERO))
        pair.usual = pair.usual if is_near else _ZERO
        count += is_near
    for index in range(count):
        touch = touches[index]
        touch.one, touch.other = pairs[touch.pair].ends[0], pairs[touch.pair].ends[1]
        one, other = balls[touch.one], balls[touch.other]
        apart, reach = minus(vector(one.position), vector(other.position)), one.radius + other.radius
        distance = np.sqrt(dot(apart, apart))
        touch.gap, touch.slop = distance - reach, min(one.radius, other.radius) * _SLOP
        if distance < touch.slop * _NEAR + _TINY:
            apart = _any_direction(index)
            distance = np.sqrt(dot(apart, apart))
        put(touch.normal, 0, scaled(apart, _ONE / distance))
        struck = dot(minus(vector(one.shift), vector(other.shift)), vector(touch.normal))
        touch.least_speed = -max(max(touch.gap, _ZERO) + struck, _ZERO) / duration
        # Easing each force towards its recent mean damps a heap's ringing, and costs nothing at rest.
        surge = dot(vector(touch.impulse), vector(touch.normal)) - pairs[touch.pair].usual * duration
        _add(touch.impulse, vector(touch.normal), -surge * _EASING)
        pairs[touch.pair].usual += surge * (_FOLLOWING / duration)
        touch.mass = _ONE / (one.inverse_mass + other.inverse_mass)
        # A load presses balls together. To part them again would make a heap swell for many seconds.
        give = max(pairs[touch.pair].usual, _ZERO) * duration * duration * _GIVE / touch.mass
        touch.slop += min(give, touch.slop * _MOST_GIVE)
        touch.friction = (one.friction + other.friction) * _HALF
        _add(one.velocity, vector(touch.impulse), one.inverse_mass)
        _add(other.velocity, vector(touch.impulse), -other.inverse_mass)
    return count


@inline
def _lean(balls: Records, supports: Records, undo: bool) -> None:
    """Solves each ball's walls afresh, so they need no memory."""
    last = -1
    for index in range(len(supports)):
        support = supports[index]
        ball = balls[support.ball]
        given = ball.from_walls
        if ball.bounced:  # it may bounce off the wall too
            continue
        if support.ball != last:
            _add(ball.velocity, vector(given), -_ONE if undo else _ZERO)
            put(given, 0, (_ZERO, _ZERO, _ZERO))
            last = support.ball
        wanted = minus(vector(support.velocity), vector(ball.velocity))
        change = _allowed(wanted, vector(support.normal), support.least_speed, support.friction)
        _add(ball.velocity, change, _ONE)
        _add(given, change, _ONE)


@native
def hold(balls: Records, pairs: Records, touches: Records, supports: Records, duration: Any) -> None:
    count = _find_touches(balls, pairs, touches, duration)
    for sweep in range(_SWEEPS + 1):
        for index in range(count if sweep else 0):
            touch = touches[index]
            one, other, before = balls[touch.one], balls[touch.other], vector(touch.impulse)
            wanted = plus(before, minus(vector(other.velocity), vector(one.velocity)), touch.mass)
            impulse = _allowed(wanted, vector(touch.normal), touch.least_speed * touch.mass, touch.friction)
            put(touch.impulse, 0, impulse)
            _add(one.velocity, minus(impulse, before), one.inverse_mass)
            _add(other.velocity, minus(impulse, before), -other.inverse_mass)
        _lean(balls, supports, sweep > 0)
    for index in range(count):
        touch = touches[index]
        put(pairs[touch.pair].force, 0, scaled(vector(touch.impulse), _ONE / duration))
        if touch.gap < -touch.slop:
            one, other, normal = balls[touch.one], balls[touch.other], vector(touch.normal)
            moved = minus(vector(one.shift), vector(other.shift))
            moved = plus(moved, minus(vector(one.velocity), vector(other.velocity)), duration)
            relief = max(-touch.gap - touch.slop - dot(moved, normal), _ZERO) * _RELIEF * touch.mass
            _add(one.shift, normal, relief * one.inverse_mass)
            _add(other.shift, normal, -relief * other.inverse_mass)
    for index in range(len(supports)):
        support = supports[index]
        ball, normal = balls[support.ball], vector(support.normal)
        moved = plus(vector(ball.shift), minus(vector(ball.velocity), vector(support.velocity)), duration)
        _add(ball.shift, normal, _ZERO if ball.bounced else max(-support.gap - dot(moved, normal), _ZERO))


@native
def remember(balls: Records, pairs: Records, loads: Floats) -> None:
    """Puts each pair's force in a slot of the ball that has more to spare, with the other's key."""
    for index in range(len(balls)):
        balls[index].remembered = 0
        for column in range(SLOTS * 5):
            loads[index, column] = 0
    for index in range(len(pairs)):
        pair = pairs[index]
        if dot(vector(pair.force), vector(pair.force)) == 0:
            continue
        side = np.uint32(
            balls[np.uint32(pair.ends[1])].remembered < balls[np.uint32(pair.ends[0])].remembered
        )
        one, other = np.uint32(pair.ends[side]), np.uint32(pair.ends[side ^ 1])
        slot = balls[one].remembered
        if slot < SLOTS:
            balls[one].remembered += 1
            loads[one, slot], loads[one, SLOTS + 4 * slot + 3] = balls[other].key, pair.usual
            for axis in range(3):
                loads[one, SLOTS + 4 * slot + axis] = -pair.force[axis] if side else pair.force[axis]


@native
def recall(balls: Records, pairs: Records, loads: Floats) -> None:
    for index in range(len(pairs)):
        pair = pairs[index]
        for side in range(2):
            one, key = np.uint32(pair.ends[side]), balls[np.uint32(pair.ends[1 - side])].key
            differences = load(loads, one * loads.shape[1]) - key
            matches = bits_below(differences * differences, _HALF) & ((1 << SLOTS) - 1)
            if matches:
                slot = trailing_zeros(matches)
                pair.usual = loads[one, SLOTS + 4 * slot + 3]
                for axis in range(3):
                    force = loads[one, SLOTS + 4 * slot + axis]
                    pair.force[axis] = -force if side else force
