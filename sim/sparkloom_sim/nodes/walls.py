"""The colliders round a particle as a few planes, which is how solvers feel them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from sparkloom_sim.expr.control import when
from sparkloom_sim.expr.maths import sign
from sparkloom_sim.expr.trace import Expr, traced
from sparkloom_sim.expr.vectors import ORIGIN, UP, Vec3, select
from sparkloom_sim.geometry.flat import Box
from sparkloom_sim.geometry.mesh import Mesh
from sparkloom_sim.geometry.pose import Axes
from sparkloom_sim.geometry.shape import Hollow, Nearest, Shape
from sparkloom_sim.nodes.colliders import Collider

MOST_WALLS = 3  # enough for a corner
_FAR = traced(1e9)
_SAME_WALL = 0.85  # the cosine between normals, above which the nearer wall stands for both


class Wall(NamedTuple):
    distance: Expr  # from the particle's centre
    gap: Expr  # from its hull
    normal: Vec3
    velocity: Vec3
    friction: Expr
    restitution: Expr
    number: Expr  # its collider's place among those given, from 1


def supports_near(colliders: Iterable[Collider], margin: Expr) -> list[Wall]:
    """The walls of those colliders that hold particles up."""
    return obstacles_near([each for each in colliders if each.response in ("bounce", "stick")], margin)


def obstacles_near(colliders: Iterable[Collider], margin: Expr, most: int = MOST_WALLS) -> list[Wall]:
    """Nearest first. Any whose gap is over `margin` may be left far away."""
    walls = []
    for number, collider in enumerate(colliders, start=1):
        pose, radius = collider.pose(), collider.ball_radius
        point = pose.to_local(collider.particle.position)
        carried = collider.velocity_at(point) if collider.moves else ORIGIN
        for distance, own_normal in _sides(collider.geometry(), point, radius + margin, most):
            normal = pose.axes.turn(own_normal)
            velocity = carried + normal * collider.swelling(point)
            own = collider.friction, collider.restitution, traced(number)
            walls.append(Wall(distance, distance - radius, normal, velocity, *own))
    chosen = []
    for _ in range(min(len(walls), most)):
        best = reduce(lambda best, wall: select(wall.gap < best.gap, wall, best), walls)
        chosen.append(best)
        walls = [
            select(wall.normal.dot(best.normal) > _SAME_WALL, wall._replace(distance=_FAR, gap=_FAR), wall)
            for wall in walls
        ]
    return chosen


def _sides(shape: Shape, point: Vec3, reach: Expr, most: int) -> list[Nearest]:
    if shape.convex:
        return [shape.nearest(point)]
    if isinstance(shape, Hollow) and isinstance(shape.inside, Box):
        sides = zip(shape.inside.half, point, Axes(), strict=True)
        return [Nearest(half - abs(part), axis * -sign(part)) for half, part, axis in sides]

    def nearest(point: Vec3) -> Nearest:
        if not isinstance(shape, Mesh):
            return shape.nearest(point)
        distance, normal = shape.nearest(point, reach)
        return Nearest(abs(distance), normal * sign(distance))

    def beyond(last: Nearest, shift: Vec3) -> tuple[Nearest, Vec3]:
        """A step away from the last wall, until it is out of reach, brings the next into view."""
        shift = shift + last.normal * (reach * 1.02 - last.distance - shift.dot(last.normal))
        distance, normal = nearest(point + shift)
        return Nearest(select(distance < reach * 0.99, distance - shift.dot(normal), _FAR), normal), shift

    distance, normal = nearest(point)
    found, shift = [Nearest(select(distance < reach * 0.99, distance, _FAR), normal)], ORIGIN
    while len(found) < (most if isinstance(shape, Mesh) else min(most, 2)):
        last = found[-1]
        side, shift = when(
            last.distance < reach,
            lambda last=last, shift=shift: beyond(last, shift),  # type: ignore[misc]
            (Nearest(_FAR, UP), ORIGIN),
        )
        found.append(side)
    return found
