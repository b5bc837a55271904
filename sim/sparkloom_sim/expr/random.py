"""Randomness as a hash of integers, so it depends on nothing but its inputs."""

import math
import zlib

from sparkloom_sim.expr.maths import cos_turns, log, sin_turns
from sparkloom_sim.expr.trace import Expr, maximum, sqrt
from sparkloom_sim.expr.vectors import Vec3


def scramble(key: Expr) -> Expr:
    """A one-to-one mix of 32 bits, with the multipliers of MurmurHash3's finaliser."""
    key = (key ^ (key >> 16)) * 0x85EBCA6B
    key = (key ^ (key >> 13)) * 0xC2B2AE35
    return key ^ (key >> 16)


def salt(*names: object) -> int:
    """32 bits that stand for the names, the same in every process."""
    return zlib.crc32(ascii(names).encode())


class Dice:
    """A sequence of independent random values, fixed by a key."""

    def __init__(self, key: Expr) -> None:
        self._key = key

    def unit(self) -> Expr:
        """Uniform from 0 up to, but not including, 1."""
        self._key = self._key + 0x9E3779B9
        return (scramble(self._key) >> 8).to_float() * 2.0**-24

    def signed(self) -> Expr:
        return self.unit() * 2 - 1

    def normal(self) -> Expr:
        return sqrt(maximum(log(1 - self.unit()) * -2, 0)) * cos_turns(self.unit())

    def on_circle(self, radius: Expr | float = 1.0, height: Expr | float = 0.0) -> Vec3:
        """On a circle round the Y axis."""
        turns = self.unit()
        return Vec3(cos_turns(turns) * radius, height, sin_turns(turns) * radius)

    def direction(self, half_angle: Expr | None = None) -> Vec3:
        """A unit vector, uniform within a cone round the Y axis (in degrees), or in all directions."""
        sine = 1.0 if half_angle is None else sin_turns(half_angle * (math.pi / 360 / math.tau))
        drop = self.unit() * (2 * sine * sine)
        return self.on_circle(sqrt(maximum(drop * (2 - drop), 0)), 1 - drop)
