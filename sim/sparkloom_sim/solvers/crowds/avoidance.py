"""How each agent of a crowd chooses its velocity. Vectors in the plane are complex numbers.

It eases towards its goal, and then keeps within half-planes of velocity, or *limits*. Soft limits look ahead:
they are the reciprocal velocity obstacles of van den Berg and others (ORCA), which a crush may overrule. Hard
limits let it close no more than half of any gap in a substep. Standing still always meets those, so agents
that are apart stay apart.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sparkloom_sim.solvers.native import Planar, Real, inline, native
from sparkloom_sim.solvers.operator import Floats, Ints, Records

AGENT = np.dtype(
    [(name, np.complex64) for name in ("place", "velocity", "goal", "chosen", "reached", "detour")]
    + [(name, np.float32) for name in ("radius", "speed", "look_ahead", "reach")]
    + [(name, np.float32) for name in ("arriving", "arrived", "hindrance", "left")]
    + [("is_held", np.bool_), ("is_settled", np.bool_)],
    align=True,
)

# A limit is `dot(velocity, normal) >= least`. `given` is how far it has pushed, and `most` how far it may.
_LIMIT = np.dtype(
    [("normal", np.complex64), ("least", np.float32), ("most", np.float32), ("given", np.float32)]
)

_HEEDED = 12  # the nearest others
_PASSES = 6

_ZERO, _HALF, _ONE, _TINY, _HUGE = map(np.float32, (0, 0.5, 1, 1e-20, 1e20))
_NOWHERE: Planar = np.complex64(0)
_LEFT = np.complex64(1j)
_EASING = np.float32(4)  # 1/s: how quickly it takes up the velocity that it would like
_DODGING = np.float32(12)  # speeds in a second: the hardest that a soft limit pushes
_SLOWING = np.float32(2.5)  # 1/s: near its goal, its speed over the distance left
_HURRY = np.float32(1.25)  # its top speed, over the one that it likes
_SIDESTEP = np.float32(4)  # the tangent of the angle by which it bears right, when fully hindered
_PATIENCE = np.float32(1.5)  # 1/s: how quickly it comes to feel hindered
_HOMING = np.float32(28)  # radii. Nearer its goal it bears right less, or it would circle it
# Shares of two agents' radii.
_BERTH = np.float32(0.12)  # the gap that soft limits aim for
_SLACK = np.float32(0.02)  # and hard limits
_ELBOW = np.float32(0.5)  # within this gap, it would like to step away


@inline
def _dot(a: Planar, b: Planar) -> Any:
    return a.real * b.real + a.imag * b.imag


@inline
def _length(vector: Planar) -> Any:
    return np.sqrt(_dot(vector, vector))


@inline
def _unit(vector: Planar) -> Any:
    return vector * (_ONE / (_length(vector) + _TINY))


@inline
def _within(vector: Planar, most: Real) -> Any:
    return vector * min(most / (_length(vector) + _TINY), _ONE)


@inline
def _set(limit: Any, normal: Planar, least: Real, most: Real) -> None:
    limit["normal"], limit["least"], limit["most"], limit["given"] = normal, least, most, _ZERO


@inline
def _nearest(one: int, places: Floats, count: int, lists: Ints, ranks: Ints, distances: Floats) -> int:
    """Keeps the nearest few of a rank's neighbours, in order."""
    kept = 0
    for index in range(count):
        other = np.uintp(lists[one, index])
        dx, dy = places[0, other] - places[0, one], places[1, other] - places[1, one]
        squared, at = dx * dx + dy * dy, min(kept, _HEEDED - 1)
        if kept == _HEEDED and squared >= distances[at]:
            continue
        while at and distances[at - 1] > squared:
            ranks[at], distances[at], at = ranks[at - 1], distances[at - 1], at - 1
        ranks[at], distances[at], kept = other, squared, min(kept + 1, _HEEDED)
    return kept


@inline
def _shares_goal(agent: Any, other: Any) -> Any:
    return _length(other["goal"] - agent["goal"]) < agent["radius"] + other["radius"]


@inline
def _makes_way(agent: Any, other: Any) -> Any:
    """One that has arrived does, even for one that has too but was pushed further off."""
    if not agent["is_settled"] or not other["is_settled"]:
        return agent["is_settled"]
    return other["left"] > agent["left"] + agent["radius"] * _HALF and not _shares_goal(agent, other)


@inline
def _look_ahead(limit: Any, agent: Any, other: Any, away: Planar, distance: Real, most: Real) -> None:
    """Its half of the least change that takes their relative velocity out of the cone that would meet."""
    both = (agent["radius"] + other["radius"]) * (_ONE + _BERTH)
    relative, rate = agent["velocity"] - other["velocity"], _ONE / agent["look_ahead"]
    beyond_tip = relative + away * (distance * rate)
    if distance <= both:
        normal, change = away, (both - distance) * _EASING - _dot(relative, away)
    elif _dot(beyond_tip, away) * distance > both * _length(beyond_tip):
        normal, change = _unit(beyond_tip), both * rate - _length(beyond_tip)
    else:
        tangent = np.sqrt(distance * distance - both * both)
        side = tangent if _dot(beyond_tip, away * _LEFT) > 0 else -tangent
        normal = away * complex(both / distance, side / distance)
        change = -_dot(relative, normal)
    share = _HALF
    if other["is_held"] or _makes_way(agent, other):
        share = _ONE
    elif _makes_way(other, agent):
        most = _ZERO
    _set(limit, normal, _dot(agent["velocity"], normal) + change * share, most)


@inline
def _round_walls(agent: Any, walls: Floats, index: int, heading: Planar) -> Any:
    """Follows a wall that its goal lies behind, and keeps to the way round that it first took."""
    detour, to_goal = _NOWHERE, agent["goal"] - agent["place"]
    horizon = agent["speed"] * agent["look_ahead"] + _TINY
    for number in range(len(walls) - 1, -1, -1):  # the nearest has the last word
        normal, gap = complex(walls[number, 0, index], walls[number, 1, index]), walls[number, 2, index]
        closing = -_dot(heading, normal)
        if closing > 0 and gap < closing * horizon and -_dot(to_goal, normal) > gap + agent["radius"]:
            along = normal * _LEFT
            detour = along if _dot(heading * _HALF + agent["detour"], along) >= 0 else -along
            share = min(_ONE - gap / (closing * horizon), _HALF) / _HALF
            heading = _unit(heading + (detour - heading) * share)
    agent["detour"] = detour
    return heading


@inline
def take_stock(agent: Any) -> None:
    """It is settled if it has arrived, and its goal has not moved on since."""
    agent["left"] = _length(agent["goal"] - agent["place"])
    agent["is_settled"] = agent["arrived"] > 0 and _length(agent["goal"] - agent["reached"]) <= agent["reach"]


@inline
def _note_arrival(agent: Any, has_joined: bool) -> None:
    """Where goals overlap, one that has joined those who are there has arrived too."""
    is_there = has_joined or agent["left"] <= agent["reach"]
    agent["arriving"] = is_there and not agent["arrived"]
    agent["arrived"] = is_there or agent["is_settled"]
    if is_there and not agent["is_settled"]:
        agent["reached"] = agent["goal"]


@inline
def _obey(limits: Any, first: int, past: int, velocity: Planar) -> Any:
    """Hildreth's method, which tends to the nearest velocity within the limits."""
    for _ in range(_PASSES):
        is_met = True
        for index in range(first, past):
            limit = limits[index]
            given = limit["given"] + limit["least"] - _dot(velocity, limit["normal"])
            given = min(max(given, _ZERO), limit["most"])
            if given != limit["given"]:
                velocity, is_met = velocity + limit["normal"] * (given - limit["given"]), False
                limit["given"] = given
        if is_met:
            break
    return velocity


@native
def choose(
    first: int,
    past: int,
    agents: Records,
    order: Ints,
    places: Floats,
    counts: Ints,
    lists: Ints,
    walls: Floats,
    duration: Real,
    notes_arrivals: bool,
) -> None:
    """Turns `chosen` from the velocity that forces alone would give into the agent's own."""
    ranks, distances = np.empty(_HEEDED, np.int32), np.empty(_HEEDED, np.float32)
    soft, hard = np.empty(_HEEDED, _LIMIT), np.empty(_HEEDED + len(walls), _LIMIT)
    gaps, rate = np.empty(len(hard), np.float32), _ONE / duration
    for one in range(first, past):
        index = order[one]
        agent, elbow, has_joined, blocked = agents[index], _NOWHERE, False, _ZERO
        speed, direction = agent["speed"], _unit(agent["goal"] - agent["place"])
        heeded = _nearest(one, places, counts[one], lists, ranks, distances)
        for number in range(heeded):
            other, distance = agents[order[ranks[number]]], np.sqrt(distances[number])
            both, away = agent["radius"] + other["radius"], _unit(agent["place"] - other["place"])
            if distance == 0:
                pair = index ^ order[ranks[number]]
                away = _unit(complex(np.float32(pair % 7 - 3), np.float32(pair % 6) - np.float32(2.5)))
                away = away if one < ranks[number] else -away
            gap = gaps[number] = distance - both
            _look_ahead(soft[number], agent, other, away, distance, speed * _DODGING * duration)
            _set(hard[number], away, min((both * _SLACK - gap) * _HALF * rate, speed * _HALF), _HUGE)
            gaps[number] = gap * _HALF if gap > -both * _SLACK else _HUGE  # else they are being parted
            nearness = min(max(_ONE - gap / (both * _ELBOW), _ZERO), _ONE)
            if nearness > 0:
                if other["is_settled"] and _shares_goal(agent, other):
                    has_joined, blocked = True, blocked + nearness * max(-_dot(away, direction), _ZERO)
                if _makes_way(agent, other) or (other["left"] > agent["left"] and not other["is_settled"]):
                    elbow += away * nearness
        for number in range(len(walls)):
            normal, gap = complex(walls[number, 0, index], walls[number, 1, index]), walls[number, 2, index]
            least = min((agent["radius"] * _SLACK - gap) * rate, speed) + walls[number, 3, index]
            _set(hard[heeded + number], normal, least, _HUGE)
            gaps[heeded + number] = gap if gap > -agent["radius"] * _SLACK else _HUGE
        if notes_arrivals:
            _note_arrival(agent, has_joined)

        heading = _round_walls(agent, walls, index, direction)
        pace = min(speed, agent["left"] * _SLOWING)
        if agent["arrived"]:
            liked = heading * (pace * _HALF * max(_ONE - blocked, _ZERO))
        else:
            bearing = agent["hindrance"] * min(agent["left"] / (agent["radius"] * _HOMING), _ONE)
            liked = _unit(heading * complex(_ONE, -bearing * _SIDESTEP)) * pace
        liked = _within(liked + elbow * (speed if agent["arrived"] else speed * _HALF), speed)
        share = duration * _EASING / (_ONE + duration * _EASING)
        wanted = agent["chosen"] + (liked - agent["chosen"]) * share
        velocity = _within(_obey(soft, 0, heeded, wanted), max(speed * _HURRY, _length(wanted)))
        velocity, kept = _obey(hard, 0, heeded + len(walls), velocity), _ONE
        for number in range(heeded + len(walls)):  # what the passes left unmet, slowing down meets
            closing = -_dot(velocity, hard[number]["normal"]) * duration
            if closing * kept > max(gaps[number], agent["radius"] * np.float32(1e-6)):
                kept = max(gaps[number], _ZERO) / closing
        agent["chosen"] = velocity * kept

        held_back = _dot(wanted - agent["chosen"], heading) / (share * pace + _TINY)
        felt = min(max(held_back, _ZERO), _ONE) - agent["hindrance"]
        agent["hindrance"] += felt * min(duration * _PATIENCE, _ONE)
