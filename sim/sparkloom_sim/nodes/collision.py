"""The loop that all the colliders on a path share: take the earliest hit, respond, and look again.

One collider after another would let particles out of a corner.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from sparkloom_sim.expr.control import repeat, when
from sparkloom_sim.expr.random import Dice, scramble
from sparkloom_sim.expr.trace import FALSE, TRUE, ZERO, Expr, maximum, traced
from sparkloom_sim.expr.vectors import ORIGIN, Vec3, mix, select
from sparkloom_sim.geometry.pose import Axes
from sparkloom_sim.geometry.shape import Hollow, Segment
from sparkloom_sim.nodes.colliders import Collider
from sparkloom_sim.nodes.flight import Event, Flight, Leg
from sparkloom_sim.nodes.response import Arrival, Contact, Material, arrive, follow_crease, respond

MOST_CONTACTS = 16  # in one step. After that a particle waits at its last legal point.
_MISS = 2.0  # a fraction of the path that any hit comes before


class Outcome(NamedTuple):
    leg: Leg
    lifetime: Expr
    killed: Expr = FALSE  # at the start of `leg`
    stuck_to: Expr = ZERO  # the collider's number, from 1
    anchor: Vec3 = ORIGIN  # the last place known to be legal at the end of the step
    swept: Expr = ZERO  # the time at which `leg.position` is legal, on the straight path and not the parabola
    slid_on: Vec3 = ORIGIN  # the last contact's normal, unless it bounced
    contacts: Expr = ZERO
    unchecked: Expr = FALSE  # whether the leg still has to be swept


@dataclass
class _Obstacle:
    """A collider, as it stands at the end of a step."""

    number: int
    node: Collider
    flight: Flight

    def _at(self, elapsed: Expr) -> Collider:
        stored = self.flight.stored
        return self.node.at(self.flight.at(elapsed, stored.position, stored.velocity))

    def carried(self, point: Vec3, elapsed: Expr) -> Vec3:
        """Where a point that is on the collider at that time ends the step."""
        return self._at(elapsed).pose().carry(point, self.node.pose()) if self.node.moves else point

    def velocity_at(self, point: Vec3) -> Vec3:
        return self.node.velocity_at(self.node.pose().to_local(point))

    def path(self, state: Outcome) -> Segment:
        """The leg as the collider sees it, so that its own motion is swept too."""
        pose, start, end = (
            self.node.pose(),
            self.carried(state.leg.position, state.swept),
            state.leg.end_position,
        )
        sizes = Vec3(*map(maximum, start.map(abs), end.map(abs))) + pose.position.map(abs)
        if pose.axes != Axes():  # turning mixes the rounding errors of all three axes
            sizes = ORIGIN + (sizes.x + sizes.y + sizes.z) * 0.5
        radius = self.node.ball_radius
        return Segment(
            pose.to_local(start), pose.to_local(end), radius, self.node.geometry().skin(sizes + radius)
        )

    def contact(self, state: Outcome) -> Contact:
        shape, pose, path, leg = self.node.geometry(), self.node.pose(), self.path(state), state.leg
        hit, fraction, normal, gap = shape.sweep(path)
        height = select(fraction > 0, maximum(gap - fraction * normal.dot(path.chord), 0), ZERO)
        point = anchor = mix(leg.position, leg.end_position, fraction)
        velocity, follows_curve = ORIGIN, FALSE
        midway = self._at(mix(state.swept, self.flight.duration, (fraction + 1) * 0.5))
        if self.node.moves:
            then = self._at(mix(state.swept, self.flight.duration, fraction))
            anchor = pose.to_world(path.at(fraction))
            point = pose.carry(anchor, then.pose())
            velocity = midway.velocity_at(path.at(fraction))
        velocity = velocity + pose.axes.turn(normal) * midway.swelling(path.at(fraction))
        if isinstance(shape, Hollow) and shape.inside.curved:
            follows_curve = shape.clearance(path.start, path).distance <= 4 * path.skin
            # The slope halfway along is the one that neither adds energy to a slide nor takes it away.
            sunk, halfway = shape.clearance(path.at(traced(0.5)), path)
            normal = select(follows_curve & (sunk < 0) & (halfway.dot(normal) > 0.95), halfway, normal)
        fraction = select(hit, fraction, traced(_MISS))
        return Contact(
            fraction, point, anchor, pose.axes.turn(normal), gap, height, path.skin, velocity, follows_curve
        )

    def kept_inside(self, state: Outcome) -> Vec3:
        """The end of a slide, bent back onto the wall if this is a round container."""
        shape, end = self.node.geometry(), state.leg.end_position
        if not (isinstance(shape, Hollow) and shape.inside.curved):
            return end
        path = self.path(state)
        gap, normal = shape.clearance(path.end, path)
        return end + select(gap < 0, self.node.pose().axes.turn(normal) * (path.skin - gap), ORIGIN)


def _sticky(colliders: Sequence[Collider]) -> list[Collider]:
    return [node for node in colliders if node.response == "stick"]


def stuck_to(flight: Flight, colliders: Sequence[Collider]) -> Expr:
    """The number, from 1, of the collider that holds the particle as the flight begins."""
    return flight.recall(sticky[0].id, "stuck") if (sticky := _sticky(colliders)) else ZERO


def collide(flight: Flight, colliders: Sequence[Collider], drag_rate: Expr) -> Outcome:
    """`flight.leg` after all its hits. Fires their events."""
    obstacles = [_Obstacle(number, node, flight) for number, node in enumerate(colliders, start=1)]
    sticky = [obstacle for obstacle in obstacles if obstacle.node in _sticky(colliders)]
    state = Outcome(flight.leg, flight.stored.lifetime, stuck_to=stuck_to(flight, colliders))
    if not obstacles:
        return state

    # What leaves a lone, still, convex shape cannot meet it again on the same straight path.
    once = len(colliders) == 1 and colliders[0].geometry().convex and not colliders[0].moves

    def sweep(state: Outcome) -> tuple[Outcome, Expr]:
        found = [(traced(obstacle.number), obstacle.contact(state)) for obstacle in obstacles]
        number, contact = reduce(
            lambda best, other: select(other[1].fraction < best[1].fraction, other, best), found
        )
        state = state._replace(unchecked=FALSE, slid_on=ORIGIN if once else state.slid_on)
        state = when(
            contact.fraction < _MISS,
            lambda: _hit(flight, obstacles, number, contact, state, drag_rate),
            state,
        )
        return state, FALSE if once else state.unchecked

    near = reduce(or_, [obstacle.node.geometry().may_touch(obstacle.path(state)) for obstacle in obstacles])
    state = repeat(near & state.stuck_to.equals(0) if sticky else near, state, sweep, MOST_CONTACTS)
    waiting = state.leg._replace(end_position=state.anchor, end_velocity=state.leg.velocity)
    state = state._replace(leg=select(FALSE if once else state.unchecked, waiting, state.leg))
    for obstacle in sticky:
        held = obstacle.carried(state.leg.position, state.swept)
        velocity = obstacle.velocity_at(held)
        stuck = state.leg._replace(velocity=velocity, end_position=held, end_velocity=velocity)
        state = state._replace(leg=select(state.stuck_to.equals(obstacle.number), stuck, state.leg))
    if sticky:
        flight.remember(sticky[0].node.id, "stuck", state.stuck_to)
    return state


def _hit(
    flight: Flight,
    obstacles: Sequence[_Obstacle],
    number: Expr,
    contact: Contact,
    state: Outcome,
    drag_rate: Expr,
) -> Outcome:
    clock = obstacles[0].node.graph.clock
    contact = contact._replace(
        follows_curve=contact.follows_curve | (contact.normal.dot(state.slid_on) > 0.999)
    )
    arrival = arrive(state.leg, flight.duration, clock.step_length, drag_rate, contact)
    surface_point = contact.point - contact.normal * contact.gap
    particle = flight.at(arrival.elapsed, surface_point, arrival.velocity)
    alive = particle.age < state.lifetime
    nodes = [
        (number.equals(obstacle.number) if len(obstacles) > 1 else TRUE, obstacle.node.at(particle))
        for obstacle in obstacles
    ]

    def responds(response: str) -> Expr:
        return reduce(or_, [chosen for chosen, node in nodes if node.response == response], FALSE)

    materials = [
        (
            chosen,
            Material(
                node.restitution * particle.hull.springiness, node.friction, node.damping, node.roughness
            ),
        )
        for chosen, node in nodes
    ]
    material = reduce(lambda rest, item: select(item[0], item[1], rest), materials[1:], materials[0][1])

    def dice() -> Dice:
        moment = scramble(clock.step_key(particle.step) + state.contacts.to_int())
        return Dice(particle.key ^ nodes[0][1].salt("roughness") ^ moment)

    left = flight.duration - arrival.elapsed
    leg, bounces = respond(state.leg, left, drag_rate, contact, arrival, material, dice)
    leg = follow_crease(leg, contact, select(bounces, ORIGIN, state.slid_on))
    after = state._replace(
        leg=leg,
        anchor=contact.anchor,
        swept=mix(state.swept, flight.duration, contact.fraction),
        slid_on=select(bounces, ORIGIN, contact.normal),
        contacts=state.contacts + 1,
    )
    for obstacle, (chosen, node) in zip(obstacles, nodes, strict=True):
        end = select(chosen & ~bounces, obstacle.kept_inside(after), after.leg.end_position)
        after = after._replace(leg=after.leg._replace(end_position=end))
        if node.response == "bounce" and node.is_on("life_loss"):
            shorter = maximum(state.lifetime * (1 - node.life_loss), 0)
            after = after._replace(lifetime=select(chosen & arrival.is_impact, shorter, after.lifetime))
        fires = alive & chosen & (arrival.is_impact if node.response == "bounce" else TRUE)
        flight.fire(
            node.id, "on_hit", fires, lambda: Event(particle, arrival.elapsed, contact.normal, state.contacts)
        )

    killed, sticks = responds("kill"), responds("stick")
    travel = after.leg.end_position - contact.anchor
    moves_on = (travel.dot(travel) > 0) | reduce(or_, [TRUE for _, node in nodes if node.moves], FALSE)
    after = after._replace(
        leg=select(killed, _halted(arrival, surface_point), after.leg),
        killed=killed,
        stuck_to=select(sticks, number, state.stuck_to),
        unchecked=moves_on & ~killed & ~sticks,
    )
    return select(alive, after, state)


def _halted(arrival: Arrival, point: Vec3) -> Leg:
    return Leg(arrival.elapsed, point, arrival.velocity, point, arrival.velocity)
