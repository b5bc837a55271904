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
_WHOLE_TREE = 2**30  # a walk only moves forwards, so it ends by itself


class _Box(NamedTuple):
    low: Vec3
    high: Vec3
    after: Expr
    triangle: Expr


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
        low, high = (
            Vec3(*[uniform((self.triangles, side, axis), value) for axis, value in enumerate(corner)])
            * self.scale
            for side, corner in enumerate((self.triangles.low, self.triangles.high))
        )
        return low, high

    def nearest(self, point: Vec3) -> Nearest:
        """A point counts as inside if it is behind the nearest triangle, so this trusts the winding."""

        def gap_to(box: _Box) -> Expr:
            low, high = box.low * self.scale, box.high * self.scale
            return (point - Vec3(*map(clamp, point, low, high))).length()

        def descend(row: Expr) -> tuple[Expr, Expr]:
            first = self._box(row + 1)
            second = self._box(first.after.to_int())
            row, leaf = select(
                gap_to(first) <= gap_to(second),
                (row + 1, first.triangle),
                (first.after.to_int(), second.triangle),
            )
            return row, leaf < 0

        def visit(index: Expr, best: tuple[Nearest, Expr]) -> tuple[Nearest, Expr]:
            triangle = self._triangle(index)
            found = triangle.nearest(point)
            facing, (known, known_facing) = found.normal.dot(triangle.normal), best
            # Of triangles that share the nearest edge, the one that faces the point tells the side best.
            tied = (found.distance <= known.distance * 1.0001) & (abs(facing) > abs(known_facing))
            return select((found.distance < known.distance * 0.9999) | tied, (found, facing), best)

        root = constant(0, Kind.INT)
        guess = self._box(repeat(self._box(root).triangle < 0, root, descend, 64)).triangle.to_int()
        best = visit(guess, (Nearest(traced(1e30), UP), ZERO))
        (distance, normal), facing = self._walk(
            best, lambda box, best: gap_to(box) <= best[0].distance * 1.0001, visit
        )
        side = select(facing < -0.3, -ONE, ONE)  # level with an open edge is beside the mesh, not behind it
        return Nearest(distance * side, normal * side)

    def may_touch(self, path: Segment) -> Expr:
        return self._crossed_by(path)(self._box(constant(0, Kind.INT)), Touch())

    def sweep(self, path: Segment) -> Touch:
        def visit(index: Expr, best: Touch) -> Touch:
            if path.radius.is_constant(0):
                return self._pierce(index, path, best)
            touch = self._triangle(index).sweep(path)
            return select(self._sooner(touch, best), touch, best)

        return self._walk(Touch(), self._crossed_by(path), visit)

    @staticmethod
    def _sooner(touch: Touch, best: Touch) -> Expr:
        return touch.hit & (touch.fraction < best.fraction)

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

    def _crossed_by(self, path: Segment) -> Callable[[_Box, Touch], Expr]:
        shrink = self.scale.map(lambda factor: 1 / factor)
        margin = shrink * path.radius + path.skin * (2 * THICKNESS) * reduce(maximum, shrink)
        start = path.start * shrink
        pace = (path.chord * shrink).map(lambda part: sign(part) / maximum(abs(part), 1e-18))

        def crossed(box: _Box, best: Touch) -> Expr:
            near, far = (box.low - (start + margin)) * pace, (box.high - (start - margin)) * pace
            enter, leave = reduce(maximum, map(minimum, near, far)), reduce(minimum, map(maximum, near, far))
            return maximum(enter, 0) <= minimum(leave, best.fraction)

        return crossed

    def _walk(self, best: T, matters: Callable[[_Box, T], Expr], visit: Callable[[Expr, T], T]) -> T:
        """Visits each triangle whose boxes all matter. Lanes wait for each other at a leaf, then test together."""
        end = uniform((self.triangles, "boxes"), len(self.triangles.tree))

        def next_triangle(state: tuple[Expr, T]) -> tuple[tuple[Expr, T], Expr]:
            row, best = state

            def next_box(state: tuple[Expr, Expr]) -> tuple[tuple[Expr, Expr], Expr]:
                box = self._box(state[0].to_int())
                row, triangle = select(matters(box, best), (state[0] + 1, box.triangle), (box.after, -ONE))
                return (row, triangle), (triangle < 0) & (row < end)

            row, triangle = repeat(TRUE, (row, -ONE), next_box, _WHOLE_TREE)
            return (row, when(triangle >= 0, lambda: visit(triangle.to_int(), best), best)), row < end

        return repeat(TRUE, (ZERO, best), next_triangle, _WHOLE_TREE)[1]

    def _box(self, row: Expr) -> _Box:
        *corners, after, triangle = self.triangles.tree[row]
        return _Box(Vec3(*corners[:3]), Vec3(*corners[3:]), after, triangle)

    def _triangle(self, index: Expr) -> Triangle:
        fields = self.triangles.vertices[index]
        return Triangle(*[Vec3(*fields[at : at + 3]) * self.scale for at in (0, 3, 6)])
