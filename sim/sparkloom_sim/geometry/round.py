"""Shapes that turn about the Y axis."""

from __future__ import annotations

from dataclasses import dataclass

from sparkloom_sim.expr.maths import cos_turns, power, sign, sin_turns
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import ZERO, Expr, clamp, maximum, minimum, sqrt, traced
from sparkloom_sim.expr.vectors import RIGHT, TINY, UP, Vec3, mix, select
from sparkloom_sim.geometry.flat import Box, pick
from sparkloom_sim.geometry.shape import Nearest, Sample, Shape


def _cube_root(value: Expr) -> Expr:
    return power(value, traced(1 / 3))


@dataclass
class Revolved(Shape):
    """A rounded rectangle, `offset` from the axis, swept round it."""

    curved = True

    offset: Expr = ZERO
    half_width: Expr = ZERO
    half_height: Expr = ZERO
    rounding: Expr = ZERO

    def nearest(self, point: Vec3) -> Nearest:
        level = Vec3(point.x, 0, point.z)
        distance, normal = self._nearest_in_profile(Vec3(level.length() - self.offset, point.y, 0))
        return Nearest(distance - self.rounding, level.unit(RIGHT) * normal.x + UP * normal.y)

    def _nearest_in_profile(self, point: Vec3) -> Nearest:
        return Box(Vec3(self.half_width, self.half_height, 1e18)).nearest(point)

    def bounds(self) -> tuple[Vec3, Vec3]:
        reach = self.offset + self.half_width
        half = Vec3(reach, self.half_height, reach) + self.rounding
        return -half, half


class Sphere(Revolved):
    def __init__(self, radius: Expr) -> None:
        super().__init__(rounding=radius)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        normal = dice.direction()
        return Sample(normal * (self.rounding * (1 if surface else _cube_root(dice.unit()))), normal)

    def nearest(self, point: Vec3) -> Nearest:
        return Nearest(point.length() - self.rounding, point.unit(UP))


class Blob(Sphere):
    """A Gaussian cloud whose standard deviation is the radius. As a region it is that sphere."""

    def sample(self, dice: Dice, surface: bool) -> Sample:
        offset = Vec3(dice.normal(), dice.normal(), dice.normal())
        return Sample(offset * self.rounding, offset.unit(UP))


class Disc(Revolved):
    solid = False

    def __init__(self, radius: Expr) -> None:
        super().__init__(half_width=radius)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        outward = dice.on_circle()
        if surface:
            return Sample(outward * self.half_width, outward)
        return Sample(outward * (self.half_width * sqrt(dice.unit())), UP)


class Ring(Revolved):
    """A flat band, centred on a circle."""

    solid = convex = False

    def __init__(self, radius: Expr, thickness: Expr) -> None:
        super().__init__(offset=radius, half_width=thickness * 0.5)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        inner, outer = maximum(self.offset - self.half_width, 0), self.offset + self.half_width
        outward = dice.on_circle()
        if surface:
            return pick(
                dice, (inner, Sample(outward * inner, -outward)), (outer, Sample(outward * outer, outward))
            )
        return Sample(outward * sqrt(mix(inner * inner, outer * outer, dice.unit())), UP)


class Cylinder(Revolved):
    def __init__(self, radius: Expr, height: Expr) -> None:
        super().__init__(half_width=radius, half_height=height * 0.5)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        outward, level = dice.on_circle(), dice.signed()
        across = outward * (self.half_width * sqrt(dice.unit()))
        if not surface:
            return Sample(across + UP * (level * self.half_height), outward)
        wall = Sample(outward * self.half_width + UP * (level * self.half_height), outward)
        lid = Sample(across + UP * (sign(level) * self.half_height), UP * sign(level))
        return pick(dice, (2 * self.half_height, wall), (self.half_width, lid))


class Capsule(Revolved):
    """`height` is that of the straight part, between the two half spheres."""

    def __init__(self, radius: Expr, height: Expr) -> None:
        super().__init__(half_height=height * 0.5, rounding=radius)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        ball = Sphere(self.rounding).sample(dice, surface)
        ends = Sample(ball.position + UP * (sign(ball.normal.y) * self.half_height), ball.normal)
        outward = dice.on_circle()
        reach = self.rounding * (1 if surface else sqrt(dice.unit()))
        middle = Sample(outward * reach + UP * (dice.signed() * self.half_height), outward)
        return pick(dice, (self.rounding * (1 if surface else 2 / 3), ends), (self.half_height, middle))


class Torus(Revolved):
    convex = False

    def __init__(self, radius: Expr, thickness: Expr) -> None:
        super().__init__(offset=radius, rounding=minimum(thickness * 0.5, radius))

    def sample(self, dice: Dice, surface: bool) -> Sample:
        turns, reach = dice.unit(), self.rounding * (1 if surface else sqrt(dice.unit()))
        across, up = cos_turns(turns), sin_turns(turns)
        # The outer side has more room than the inner. Mirroring some points outwards evens that exactly.
        across = select(dice.unit() * self.offset < -across * reach, -across, across)
        outward = dice.on_circle()
        normal = outward * across + UP * up
        return Sample(outward * self.offset + normal * reach, normal)


class Cone(Revolved):
    """Its tip is up, and its origin is halfway between base and tip."""

    def __init__(self, radius: Expr, height: Expr) -> None:
        super().__init__(half_width=radius, half_height=height * 0.5)

    @property
    def _slope(self) -> Vec3:
        """From the tip to the rim, in profile."""
        return Vec3(self.half_width, -2 * self.half_height, 0)

    def _nearest_in_profile(self, point: Vec3) -> Nearest:
        slope, from_tip = self._slope, point - UP * self.half_height
        outward = Vec3(-slope.y, slope.x, 0).unit(UP)
        side, base = Nearest(from_tip.dot(outward), outward), Nearest(-point.y - self.half_height, -UP)
        along = from_tip.dot(slope) / maximum(slope.dot(slope), TINY)
        corner = from_tip - slope * clamp(along)
        face = select(side.distance > base.distance, side, base)
        inside = face.distance <= 0
        over_side = (side.distance > 0) & (along >= 0) & (along <= 1)
        under_base = (base.distance > 0) & (point.x <= self.half_width)
        outside = select(under_base, base, select(over_side, side, Nearest(corner.length(), corner.unit(UP))))
        return select(inside, face, outside)

    def sample(self, dice: Dice, surface: bool) -> Sample:
        outward, slope, spread = dice.on_circle(), self._slope, sqrt(dice.unit())
        normal = (outward * -slope.y + UP * slope.x).unit(UP)
        tip = UP * self.half_height
        if not surface:
            return Sample(
                tip + (outward * (slope.x * spread) + UP * slope.y) * _cube_root(dice.unit()), normal
            )
        side = Sample(tip + (outward * slope.x + UP * slope.y) * spread, normal)
        base = Sample(outward * (slope.x * spread) - tip, -UP)
        return pick(dice, (slope.length(), side), (slope.x, base))
