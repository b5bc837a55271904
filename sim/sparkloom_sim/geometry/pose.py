"""Positions and orientations."""

from __future__ import annotations

from typing import NamedTuple

from sparkloom_sim.expr.maths import cos_turns, sign, sin_turns
from sparkloom_sim.expr.vectors import ORIGIN, RIGHT, UP, Vec3

UNSCALED = Vec3(1, 1, 1)


class Axes(NamedTuple):
    """A rotation, as where it takes each axis."""

    x: Vec3 = RIGHT
    y: Vec3 = UP
    z: Vec3 = Vec3(0, 0, 1)

    @staticmethod
    def from_degrees(angles: Vec3) -> Axes:
        """Turns about X, then Y, then Z, all as fixed axes."""
        turns = angles.map(lambda degrees: degrees / 360)
        (sx, sy, sz), (cx, cy, cz) = turns.map(sin_turns), turns.map(cos_turns)
        return Axes(
            Vec3(cy * cz, cy * sz, -sy),
            Vec3(sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy),
            Vec3(cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy),
        )

    @staticmethod
    def along(up: Vec3) -> Axes:
        """Some rotation that takes Y to a unit vector."""
        side = sign(up.y)
        shear = -1 / (side + up.y)
        x = Vec3(1 + side * up.x * up.x * shear, -side * up.x, side * up.x * up.z * shear)
        return Axes(x, up, x.cross(up))

    def turn(self, vector: Vec3) -> Vec3:
        return self.x * vector.x + self.y * vector.y + self.z * vector.z

    def turn_back(self, vector: Vec3) -> Vec3:
        return Vec3(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))


class Pose(NamedTuple):
    """Where a shape is. Local coordinates are in metres: `scale` only says how a growing shape moves."""

    position: Vec3 = ORIGIN
    axes: Axes = Axes()
    scale: Vec3 = UNSCALED

    def to_world(self, point: Vec3) -> Vec3:
        return self.position + self.axes.turn(point)

    def to_local(self, point: Vec3) -> Vec3:
        return self.axes.turn_back(point - self.position)

    def carry(self, point: Vec3, to: Pose) -> Vec3:
        """Where a point that is fixed to the shape goes when the shape takes another pose."""
        growth = Vec3(*[later / earlier for earlier, later in zip(self.scale, to.scale, strict=True)])
        return to.to_world(self.to_local(point) * growth)
