"""A triangle mesh as a shape. Both sides of every triangle stop particles, so it need not be closed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeVar

from sparkloom_sim.expr.control import repeat, when
from sparkloom_sim.expr.maths import sign
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import (
    ONE,
    TRUE,
    ZERO,
    Expr,
    Kind,
    Scalar,
    clamp,
    constant,
    maximum,
    minimum,
    traced,
    uniform,
)
from sparkloom_sim.expr.vectors import TINY, UP, Vec3, select
from sparkloom_sim.geometry.flat import Triangle, crossing
from sparkloom_sim.geometry.shape import THICKNESS, Nearest, Sample, Segment, Shape, Touch
from sparkloom_sim.geometry.triangles import Triangles

T = TypeVar("T")
# Given a box and the best so far: whether it matters, and how far it is.
_BoxTest = Callable[[Vec3, Vec3, T], tuple[Expr, Expr]]
_WHOLE_TREE = 2**30  # a walk meets each node once, so it ends by itself


class _Place(NamedTuple):
    """Where a walk is. In place of a stack, bit k of `owed` marks the sibling k levels up as to do."""

    node: Expr  # 0 once there is nothing left
    owed: Expr

    def onward(self) -> _Place:
        levels = ((self.owed & -self.owed).to_float().bits() >> 23) - 127
        node = select(self.owed.equals(0), self.owed, (self.node >> levels) ^ 1)
        return _Place(node, (self.owed >> levels) & -2)


@dataclass
class Mesh(Shape):
    solid = convex = False

    triangles: Triangles
    scale: Vec3
    typical_scale: tuple[float, ...]  # weighs the areas, which cannot follow keyframes

    def sample(self, dice: Dice, surface: bool) -> Sample:
        return self._triangle(self.triangles.by_area(self.typical_scale).search(dice.unit())).sample(
            dice, False
        )

    def bounds(self) -> tuple[Vec3, Vec3]:
        low, high = self._own_bounds()
        return low * self.scale, high * self.scale

    def _own_bounds(self) -> tuple[Vec3, Vec3]:
        low, high = (
            Vec3(*[uniform((self.triangles, side, axis), value) for axis, value in enumerate(corner)])
            for side, corner in enumerate((self.triangles.low, self.triangles.high))
        )
        return low, high

    def nearest(self, point: Vec3, within: Scalar = 1e16) -> Nearest:
        """A point counts as inside if it is behind the nearest triangle, so this trusts the winding."""

        def matters(low: Vec3, high: Vec3, best: tuple[Nearest, Expr]) -> tuple[Expr, Expr]:
            gap = (point - Vec3(*map(clamp, point, low * self.scale, high * self.scale))).length()
            return gap <= best[0].distance * 1.0001, gap

        def visit(index: Expr, best: tuple[Nearest, Expr]) -> tuple[Nearest, Expr]:
            triangle = self._triangle(index)
            found = triangle.nearest(point)
            facing, (known, known_facing) = found.normal.dot(triangle.normal), best
            # Of triangles that share the nearest edge, the one that faces the point tells the side best.
            tied = (found.distance <= known.distance * 1.0001) & (abs(facing) > abs(known_facing))
            return select((found.distance < known.distance * 0.9999) | tied, (found, facing), best)

        (distance, normal), facing = self._walk((Nearest(traced(within), UP), ZERO), matters, visit)
        side = select(facing < -0.3, -ONE, ONE)  # level with an open edge is beside the mesh, not behind it
        return Nearest(distance * side, normal * side)

    def may_touch(self, path: Segment) -> Expr:
        return self._crossed_by(path)(*self._own_bounds(), Touch())[0]

    def sweep(self, path: Segment) -> Touch:
        def visit(index: Expr, best: Touch) -> Touch:
            if path.radius.is_constant(0):
                return self._pierce(index, path, best)
            touch = self._triangle(index).sweep(path)
            return select(self._sooner(touch, best), touch, best)

        return self._walk(Touch(), self._crossed_by(path), visit)

    @staticmethod
    def _sooner(touch: Touch, best: Touch) -> Expr:
        """Of triangles that a resting particle touches at once, it lies on the nearest."""
        nearer = touch.fraction.equals(best.fraction) & (touch.gap < best.gap)
        return touch.hit & ((touch.fraction < best.fraction) | nearer)

    def _pierce(self, index: Expr, path: Segment, best: Touch) -> Touch:
        """A point against a thin slab round one triangle, in the mesh's own units.

        The slab reaches past the edges by less than its thickness: nothing slips between two triangles,
        and nothing that slides over one catches on the next.
        """
        fields = self.triangles.planes[index]
        (normal, offset), *edges = [(Vec3(*fields[at : at + 3]), fields[at + 3]) for at in range(0, 16, 4)]
        shrink = self.scale.map(lambda factor: 1 / factor)
        own = Segment(path.start * shrink, path.end * shrink, ZERO, path.skin * reduce(maximum, shrink))
        thickness = THICKNESS * own.skin
        start, end = own.start.dot(normal) - offset, own.end.dot(normal) - offset
        side = sign(start)
        start, end = start * side, end * side

        def within(point: Vec3) -> Expr:
            return reduce(maximum, [point.dot(outward) - edge for outward, edge in edges]) <= thickness * 0.5

        def test() -> Touch:
            fraction, gap = crossing(start - thickness, end - thickness, own.skin)
            deepest = select(end < 0, start / maximum(start - end, TINY), ONE)
            slanted = normal * shrink
            stretch = 1 / slanted.length()
            # The response lifts a particle to one skin, so the gap is given in those terms.
            gap = select(fraction > 0, path.skin, gap * stretch)
            hit = within(own.at(deepest)) | (within(own.at(fraction)) & (end < start))
            touch = Touch(hit, fraction, slanted * (side * stretch), gap)
            return select(self._sooner(touch, best), touch, best)

        return when(end < thickness, test, best)

    def _crossed_by(self, path: Segment) -> _BoxTest[Touch]:
        shrink = self.scale.map(lambda factor: 1 / factor)
        margin = shrink * path.radius + path.skin * (2 * THICKNESS) * reduce(maximum, shrink)
        start = path.start * shrink
        pace = (path.chord * shrink).map(lambda part: sign(part) / maximum(abs(part), 1e-18))

        def crossed(low: Vec3, high: Vec3, best: Touch) -> tuple[Expr, Expr]:
            near, far = (low - (start + margin)) * pace, (high - (start - margin)) * pace
            enter = reduce(maximum, map(minimum, near, far), ZERO)
            return enter <= reduce(minimum, map(maximum, near, far), best.fraction), enter

        return crossed

    def _walk(self, best: T, test: _BoxTest[T], visit: Callable[[Expr, T], T]) -> T:
        """Visits the triangles whose boxes matter, nearest first. Lanes meet at leaves to test together."""
        children, leaves = self.triangles.tree
        first_leaf = uniform((self.triangles, "first leaf"), len(children), Kind.INT)

        def is_inner(place: _Place) -> Expr:
            return (place.node > 0) & (place.node < first_leaf)

        def next_triangle(state: tuple[_Place, T]) -> tuple[tuple[_Place, T], Expr]:
            place, best = state

            def descend(place: _Place) -> tuple[_Place, Expr]:
                fields = children[place.node]
                corners = [Vec3(*fields[at : at + 3]) for at in range(0, 12, 3)]
                (left, to_left), (right, to_right) = (
                    test(corners[0], corners[1], best),
                    test(corners[2], corners[3], best),
                )
                node, owed = place.node << 1, place.owed << 1
                goes_right = right & (~left | (to_right < to_left))
                below = _Place(select(goes_right, node + 1, node), select(left & right, owed + 1, owed))
                place = select(left | right, below, place.onward())
                return place, is_inner(place)

            place = repeat(is_inner(place), place, descend, _WHOLE_TREE)
            best = when(
                place.node > 0, lambda: visit(leaves[place.node - first_leaf][0].to_int(), best), best
            )
            place = place.onward()
            return (place, best), place.node > 0

        root = _Place(constant(1, Kind.INT), constant(0, Kind.INT))
        return repeat(TRUE, (root, best), next_triangle, _WHOLE_TREE)[1]

    def _triangle(self, index: Expr) -> Triangle:
        fields = self.triangles.vertices[index]
        return Triangle(*[Vec3(*fields[at : at + 3]) * self.scale for at in (0, 3, 6)])
