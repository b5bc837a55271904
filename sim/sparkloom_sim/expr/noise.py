"""Smooth noise over space that also changes with time, and repeats after each whole cycle."""

from collections.abc import Iterator

from sparkloom_sim.expr.maths import fraction
from sparkloom_sim.expr.random import scramble
from sparkloom_sim.expr.trace import FALSE, TRUE, Expr, Kind, choose, constant, floor, maximum
from sparkloom_sim.expr.vectors import ORIGIN, Vec3

_PRIMES = (0x2C1B3C6D, 0x297A2D39, 0x5BD1E995)
# These bring the root mean square of the results to about a third and one.
_NOISE_GAIN, _CURL_GAIN = 118.0, 79.0


def _corners(point: Vec3, cycles: Expr, key: Expr) -> Iterator[tuple[Vec3, Expr, Vec3]]:
    """For each corner of the tetrahedron round a point: the offset, a weight, and a random vector.

    Each component of the vector swings back and forth at its own phase, so the field changes in place.
    """
    skewed = point + (point.x + point.y + point.z) * (1 / 3)
    cell = skewed.map(floor)
    x, y, z = within = skewed - cell
    ranks = (x >= y).to_float() + (x >= z).to_float(), (y > x).to_float() + (y >= z).to_float()
    order = Vec3(*ranks, 3 - ranks[0] - ranks[1])
    phase = (fraction(cycles) * 2**24).to_int() << 8
    primes, zero = [constant(prime, Kind.INT) for prime in _PRIMES], constant(0, Kind.INT)
    base = sum((part.to_int() * prime for part, prime in zip(cell, primes, strict=True)), key)
    for corner in range(4):
        steps = [{0: FALSE, 3: TRUE}.get(corner, rank >= 3 - corner) for rank in order]
        offset = within - Vec3(*[step.to_float() for step in steps])
        offset = offset - (offset.x + offset.y + offset.z) * (1 / 6)
        bits = scramble(
            base + sum(choose(step, prime, zero) for step, prime in zip(steps, primes, strict=True))
        )
        saw = Vec3(*[((bits << shift) + phase).to_float() * 2.0**-31 for shift in (0, 10, 20)])
        yield offset, maximum(0.5 - offset.dot(offset), 0), saw * saw.map(lambda part: 1 - abs(part))


def noise(point: Vec3, cycles: Expr, key: Expr) -> Expr:
    """Mostly between -1 and 1, with features about 1 apart."""
    terms = [
        weight * weight * weight * vector.dot(offset)
        for offset, weight, vector in _corners(point, cycles, key)
    ]
    return sum(terms[1:], terms[0]) * _NOISE_GAIN


def curl_noise(point: Vec3, cycles: Expr, key: Expr) -> Vec3:
    """The curl of a noisy potential: it swirls, and neither gathers particles nor spreads them."""
    terms = [
        vector.cross(offset) * (weight * weight) for offset, weight, vector in _corners(point, cycles, key)
    ]
    return sum(terms, ORIGIN) * _CURL_GAIN
