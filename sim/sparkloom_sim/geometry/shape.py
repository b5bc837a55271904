"""What every shape answers, in its own coordinates, and the sweeps that follow from its distance."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from sparkloom_sim.expr.control import repeat
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import FALSE, ONE, TRUE, ZERO, Expr, clamp, maximum, minimum
from sparkloom_sim.expr.vectors import TINY, UP, Rgba, Vec3, select

SKIN = 2.0**-20  # of a coordinate's size: eight times its rounding error
THICKNESS = 4  # in skins. A surface with no inside needs one, or rounding could change a particle's side.
_MOST_REFINEMENTS = 48


class Sample(NamedTuple):
    position: Vec3
    normal: Vec3
    colour: Rgba | None = None


class Nearest(NamedTuple):
    distance: Expr  # negative inside
    normal: Vec3  # the way in which the distance grows


class Segment(NamedTuple):
    """The straight path of a ball. `skin` is a length just above the rounding error of its coordinates."""

    start: Vec3
    end: Vec3
    radius: Expr
    skin: Expr

    @property
    def chord(self) -> Vec3:
        return self.end - self.start

    def at(self, fraction: Expr) -> Vec3:
        return self.start + self.chord * fraction


class Touch(NamedTuple):
    """Where along a segment it first meets a shape."""

    hit: Expr = FALSE
    fraction: Expr = ONE
    normal: Vec3 = UP
    gap: Expr = ZERO  # the clearance there: about one skin, or negative if the segment began too deep


def magnitude(vector: Vec3) -> Expr:
    return abs(vector.x) + abs(vector.y) + abs(vector.z)


class Shape:
    solid: ClassVar[bool] = True  # has an inside
    convex: ClassVar[bool] = True
    curved: ClassVar[bool] = False

    def sample(self, dice: Dice, surface: bool) -> Sample:
        """A uniformly random point. The surface of a flat shape is its outline."""
        raise NotImplementedError

    def nearest(self, point: Vec3) -> Nearest:
        raise NotImplementedError

    def bounds(self) -> tuple[Vec3, Vec3]:
        raise NotImplementedError

    def skin(self, sizes: Vec3) -> Expr:
        """`sizes` bounds the world and local coordinates that a sweep is computed from."""
        low, high = self.bounds()
        return (sizes.x + sizes.y + sizes.z + magnitude(high - low) * 0.25 + 1e-3) * SKIN

    def clearance(self, point: Vec3, path: Segment) -> Nearest:
        distance, normal = self.nearest(point)
        return Nearest(distance - path.radius - (0 if self.solid else THICKNESS * path.skin), normal)

    def may_touch(self, path: Segment) -> Expr:
        """A quick test that holds for every path that `sweep` would stop."""
        gap, normal = self.clearance(path.start, path)
        return gap + normal.dot(path.chord) < 0 if self.convex else gap < path.chord.length()

    def sweep(self, path: Segment) -> Touch:
        """Advances as far as is certain to be free, again and again.

        The distance to a convex shape never drops below its tangent, so Newton's steps cannot overshoot,
        however fast the particle or thin the shape.
        """

        def probe(fraction: Expr) -> tuple[Touch, Expr]:
            """The touch to try next, and whether it is still undecided."""
            gap, normal = self.clearance(path.at(fraction), path)
            closing = -normal.dot(path.chord) if self.convex else path.chord.length()
            threat = gap < closing * (1 - fraction)
            # Lower than particles rest, or one that slides would catch on the next shape's edge.
            arrived = gap <= path.skin * 0.5
            further = fraction + maximum(gap - path.skin * 0.25, 0) / maximum(closing, TINY)
            hit = threat if self.convex else threat & arrived
            return Touch(hit, further, normal, minimum(gap, path.skin * 0.25)), threat & ~arrived

        first, undecided = probe(ZERO)
        start_gap = self.clearance(path.at(ZERO), path).distance
        touch = repeat(undecided, first, lambda touch: probe(touch.fraction), _MOST_REFINEMENTS)
        rests = (start_gap <= 2 * path.skin) & (first.normal.dot(touch.normal) > 0.99999)
        return select(rests, Touch(touch.hit, ZERO, first.normal, start_gap), touch)


class Hollow(Shape):
    """The space outside a convex solid: what a container keeps its particles out of."""

    convex = False

    def __init__(self, inside: Shape) -> None:
        self.inside = inside

    def nearest(self, point: Vec3) -> Nearest:
        distance, normal = self.inside.nearest(point)
        return Nearest(-distance, -normal)

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.inside.bounds()

    def may_touch(self, path: Segment) -> Expr:
        return self.clearance(path.end, path).distance < 0

    def sweep(self, path: Segment) -> Touch:
        """Newton's steps back from the end, where the convex distance is on the safe side."""

        def refine(touch: Touch) -> tuple[Touch, Expr]:
            gap, normal = self.clearance(path.at(touch.fraction), path)
            arrived = (gap >= 0) | (touch.fraction <= 0)
            earlier = clamp(touch.fraction + (gap - path.skin) / maximum(-normal.dot(path.chord), TINY))
            # Once clear, the nearest wall may be one that the path only runs along: keep the one it crossed.
            crossed = select(gap >= 0, touch.normal, normal)
            return Touch(TRUE, select(arrived, touch.fraction, earlier), crossed, gap), ~arrived

        return repeat(self.may_touch(path), Touch(), refine, _MOST_REFINEMENTS)
