"""Shapes with flat sides: the plane, boxes down to a point, and the triangle."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from sparkloom_sim.expr.maths import sign
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import ONE, ZERO, Expr, clamp, maximum, minimum, sqrt
from sparkloom_sim.expr.vectors import ORIGIN, RIGHT, TINY, UP, Vec3, mix, select
from sparkloom_sim.geometry.shape import SKIN, Nearest, Sample, Segment, Shape, Touch


def pick(dice: Dice, *options: tuple[Expr, Sample]) -> Sample:
    """One of several samples, with a chance in proportion to its weight."""
    left = dice.unit() * sum((weight for weight, _ in options), ZERO)
    position, normal, _ = options[0][1]
    for (passed, _), (_, option) in pairwise(options):
        left = left - passed
        position, normal = select(left >= 0, (option.position, option.normal), (position, normal))
    return Sample(position, normal)


def crossing(start_gap: Expr, end_gap: Expr, skin: Expr) -> tuple[Expr, Expr]:
    """The fraction and the gap at which a path that ends behind a plane is stopped."""
    touching = start_gap <= 2 * skin
    fraction = (start_gap - skin) / maximum(start_gap - end_gap, TINY)
    return select(touching, (ZERO, start_gap), (fraction, skin))


@dataclass
class Box(Shape):
    half: Vec3

    def sample(self, dice: Dice, surface: bool) -> Sample:
        x, y, z = point = self.half * Vec3(dice.signed(), dice.signed(), dice.signed())
        if not surface:
            return Sample(point, self.nearest(point).normal)
        side, (width, height, depth) = sign(dice.signed()), self.half
        return pick(
            dice,
            (height * depth, Sample(Vec3(side * width, y, z), Vec3(side, 0, 0))),
            (width * depth, Sample(Vec3(x, side * height, z), Vec3(0, side, 0))),
            (width * height, Sample(Vec3(x, y, side * depth), Vec3(0, 0, side))),
        )

    def nearest(self, point: Vec3) -> Nearest:
        x, y, z = beyond = point.map(abs) - self.half
        outside = beyond.map(lambda part: maximum(part, 0))
        deepest = maximum(x, maximum(y, z))
        face = select(y >= deepest, UP, select(x >= deepest, RIGHT, Vec3(0, 0, 1)))
        return Nearest(outside.length() + minimum(deepest, 0), outside.unit(face) * point.map(sign))

    def bounds(self) -> tuple[Vec3, Vec3]:
        return -self.half, self.half


class Rectangle(Box):
    """Lies in the XZ plane."""

    solid = False

    def __init__(self, half: Vec3) -> None:
        super().__init__(Vec3(half.x, 0, half.z))

    def sample(self, dice: Dice, surface: bool) -> Sample:
        x, _, z = point = self.half * Vec3(dice.signed(), 0, dice.signed())
        if not surface:
            return Sample(point, UP)
        side, (width, _, depth) = sign(dice.signed()), self.half
        return pick(
            dice,
            (depth, Sample(Vec3(side * width, 0, z), Vec3(side, 0, 0))),
            (width, Sample(Vec3(x, 0, side * depth), Vec3(0, 0, side))),
        )


class Line(Box):
    """Lies along X."""

    solid = False

    def __init__(self, length: Expr) -> None:
        super().__init__(Vec3(length * 0.5, 0, 0))

    def sample(self, dice: Dice, surface: bool) -> Sample:
        cosine, _, sine = dice.on_circle()
        return Sample(self.half * dice.signed(), Vec3(0, cosine, sine))


class Point(Box):
    solid = False

    def __init__(self) -> None:
        super().__init__(ORIGIN)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        return Sample(ORIGIN, dice.direction())


@dataclass
class Plane(Shape):
    """Endless, and solid behind. Births need a finite place, so they use the `patch`."""

    normal: Vec3
    patch: Rectangle

    def sample(self, dice: Dice, surface: bool) -> Sample:
        return self.patch.sample(dice, False)

    def nearest(self, point: Vec3) -> Nearest:
        return Nearest(point.dot(self.normal), self.normal)

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.patch.bounds()

    def skin(self, sizes: Vec3) -> Expr:
        return sizes.dot(self.normal.map(abs)) * SKIN

    def may_touch(self, path: Segment) -> Expr:
        return self.clearance(path.end, path).distance < 0

    def sweep(self, path: Segment) -> Touch:
        start_gap, end_gap = (self.clearance(point, path).distance for point in (path.start, path.end))
        fraction, gap = crossing(start_gap, end_gap, path.skin)
        return Touch(end_gap < 0, fraction, self.normal, gap)


@dataclass
class Triangle(Shape):
    solid = False

    a: Vec3
    b: Vec3
    c: Vec3

    @property
    def edges(self) -> tuple[tuple[Vec3, Vec3], ...]:
        return (self.a, self.b), (self.b, self.c), (self.c, self.a)

    @property
    def normal(self) -> Vec3:
        """Towards the side from which the corners run anticlockwise."""
        return (self.b - self.a).cross(self.c - self.a).unit(UP)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        along, normal = dice.unit(), self.normal
        if not surface:
            return Sample(mix(self.a, mix(self.b, self.c, along), sqrt(dice.unit())), normal)
        sides = [
            ((b - a).length(), Sample(mix(a, b, along), (b - a).cross(normal).unit(UP)))
            for a, b in self.edges
        ]
        return pick(dice, *sides)

    def nearest(self, point: Vec3) -> Nearest:
        normal = self.normal
        height = (point - self.a).dot(normal)
        offsets, within = [], []
        for a, b in self.edges:
            edge, offset = b - a, point - a
            offsets.append(offset - edge * clamp(offset.dot(edge) / maximum(edge.dot(edge), TINY), ZERO, ONE))
            within.append(edge.cross(offset).dot(normal) > 0)
        rim = reduce(lambda best, other: select(other.dot(other) < best.dot(best), other, best), offsets)
        above = Nearest(abs(height), normal * sign(height))
        return select(within[0] & within[1] & within[2], above, Nearest(rim.length(), rim.unit(above.normal)))

    def bounds(self) -> tuple[Vec3, Vec3]:
        axes = list(zip(self.a, self.b, self.c, strict=True))
        return Vec3(*[reduce(minimum, axis) for axis in axes]), Vec3(
            *[reduce(maximum, axis) for axis in axes]
        )
