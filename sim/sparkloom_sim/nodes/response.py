"""The one response to a hit that all colliders share: impact, friction, and coming to rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sparkloom_sim.expr.control import when
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import ZERO, Expr, clamp, maximum, minimum, sqrt
from sparkloom_sim.expr.vectors import ORIGIN, TINY, Vec3, select
from sparkloom_sim.nodes.flight import Leg


class Contact(NamedTuple):
    """Where a straight path meets a collider, in world coordinates."""

    fraction: Expr
    point: Vec3  # a legal place on the path
    anchor: Vec3  # where the collider has carried that place by the end of the step
    normal: Vec3
    gap: Expr  # the clearance at `point`
    height: Expr  # the clearance at the start of the path, above the plane of the contact
    skin: Expr
    surface_velocity: Vec3
    follows_curve: Expr  # sliding on a bend, which straight steps meet at a slight angle


class Material(NamedTuple):
    restitution: Expr
    friction: Expr
    damping: Expr
    roughness: Expr


class Arrival(NamedTuple):
    """The particle at the moment of contact."""

    elapsed: Expr
    position: Vec3
    velocity: Vec3
    closing: Expr
    least_hop: Expr  # the speed that it takes to stay off the surface for a whole step
    is_impact: Expr


def arrive(leg: Leg, duration: Expr, step_length: Expr, drag_rate: Expr, contact: Contact) -> Arrival:
    """Solves for the time on the leg's parabola, because the straight path would be early."""
    normal, left = contact.normal, duration - leg.elapsed
    acceleration = (leg.end_velocity - leg.velocity) / maximum(left, 1e-9)
    rising, pressing = (leg.velocity - contact.surface_velocity).dot(normal), -acceleration.dot(normal)
    speed = sqrt(maximum(rising * rising + 2 * pressing * contact.height, 0))
    numerator, denominator = select(
        rising <= 0, (2 * contact.height, speed - rising), (rising + speed, pressing)
    )
    delay = minimum(numerator / maximum(denominator, TINY), left)
    closing = maximum(pressing * delay - rising, 0)
    creep = maximum(pressing, 0) * step_length  # what one step of lying on the surface would build up
    velocity = leg.velocity + acceleration * delay
    grazing = contact.follows_curve & (closing * closing * 4 < velocity.dot(velocity))
    position = leg.position + (leg.velocity + velocity) * (delay * 0.5)
    # At its terminal speed a particle does not accelerate, yet the wind will press it down once it stops.
    least_hop = maximum(pressing * 0.5 + drag_rate * closing, 0) * step_length
    is_impact = (closing > creep * 1.05 + 1e-4) & ~grazing
    return Arrival(leg.elapsed + delay, position, velocity, closing, least_hop, is_impact)


def respond(
    leg: Leg,
    left: Expr,
    drag_rate: Expr,
    contact: Contact,
    arrival: Arrival,
    material: Material,
    dice: Callable[[], Dice],
) -> tuple[Leg, Expr]:
    """The leg after a contact, with `left` seconds to go, and whether it bounced rather than settled.

    An impulse adds to the motion that would have followed, so forces need not be evaluated again.
    """
    normal, surface = contact.normal, contact.surface_velocity
    # A hop that would be over within one step is rest: that is what keeps resting particles still.
    bounces = arrival.is_impact & (material.restitution * arrival.closing > arrival.least_hop)
    impulse = arrival.closing * (1 + select(bounces, material.restitution, ZERO))
    sliding = (arrival.velocity - surface).across(normal)
    lost = select(arrival.is_impact, material.damping, ZERO)
    lost = when(
        material.friction > 0,
        lambda: 1 - (1 - lost) * clamp(1 - material.friction * impulse / maximum(sliding.length(), TINY)),
        lost,
    )
    change = normal * impulse - sliding * lost

    def scattered() -> Vec3:
        leaving = arrival.velocity + change - surface
        turned = (leaving.unit() + dice().direction() * material.roughness).unit(normal)
        turned = turned - normal * (2 * minimum(turned.dot(normal), 0))
        return turned * leaving.length() + surface - arrival.velocity

    change = when(bounces & (material.roughness > 0), scattered, change)
    kept, carried = _fading(drag_rate * left)
    velocity = arrival.velocity + change
    end_position, end_velocity = (
        leg.end_position + change * (left * carried),
        leg.end_velocity + change * kept,
    )

    pressure = select(bounces, ZERO, maximum((surface - end_velocity).dot(normal), 0))
    end_velocity = end_velocity + normal * pressure

    def rubbed() -> tuple[Vec3, Vec3]:
        before, after = (velocity - surface).across(normal), (end_velocity - surface).across(normal)
        grip, speed = material.friction * pressure, after.length()
        slowing = after * (grip / maximum(speed, TINY))
        moving = before.length() / maximum(before.length() + grip - speed, TINY)
        stopped = arrival.position + (surface + before * (clamp(moving) * 0.5)) * left
        return select(
            speed <= grip, (stopped, surface), (end_position - slowing * (left * 0.5), end_velocity - slowing)
        )

    end_position, end_velocity = when(material.friction * pressure > 0, rubbed, (end_position, end_velocity))

    # End one skin above the surface. Within a band of that, stay put: nudging would make rest drift.
    clearance = (end_position - contact.anchor).dot(normal) + contact.gap
    settled = (clearance >= contact.skin * 0.75) & (bounces | (clearance <= contact.skin * 2))
    end_position = end_position + select(settled, ORIGIN, normal * (contact.skin - clearance))
    return Leg(arrival.elapsed, contact.point, velocity, end_position, end_velocity), bounces


def follow_crease(leg: Leg, contact: Contact, other_normal: Vec3) -> Leg:
    """Where sliding along one surface leads back into the last, slides along the line that they share."""
    if all(part.is_constant(0) for part in other_normal):
        return leg
    crease = contact.normal.cross(other_normal)
    travel = leg.end_position - contact.anchor

    def along_crease() -> Leg:
        line, surface = crease.unit(), contact.surface_velocity
        # Leave both surfaces by a skin, or rounding would count as one more hit.
        apart = (contact.normal + other_normal) * maximum(contact.skin - contact.gap, 0)
        return leg._replace(
            velocity=surface + line * line.dot(leg.velocity - surface),
            end_position=contact.anchor + line * line.dot(travel) + apart,
            end_velocity=surface + line * line.dot(leg.end_velocity - surface),
        )

    return when((travel.dot(other_normal) < 0) & (crease.dot(crease) > 1e-4), along_crease, leg)


def _fading(x: Expr) -> tuple[Expr, Expr]:
    """Close to exp(-x) and (1 - exp(-x)) / x, and cheaper. It only acts for part of one step."""
    series = 1 + x * (0.5 + x * (1 / 6))
    kept = 1 / (1 + x * series)
    return kept, series * kept
