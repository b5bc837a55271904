"""The built-in textures that are shapes of light. Each gives coverage, in linear light."""

import numpy as np

from sparkloom_sim.textures.fields import Field, centres, noise, smoothstep


def _plane(side: int) -> tuple[Field, Field, Field]:
    """x, y and the distance from the middle."""
    x, y = np.meshgrid(centres(side), -centres(side))
    return x, y, np.hypot(x, y)


def _halo(radius: Field, core: float, steepness: float = 1.5) -> Field:
    """Falls off as glare does, and reaches zero at the rim."""
    halo: Field = (1 + (radius / core) ** 2) ** -steepness * (1 - smoothstep(0.25, 1, radius))
    return halo


def _ray(along: Field, across: Field, length: float, width: float) -> Field:
    left = np.clip(1 - np.abs(along) / length, 0, 1)
    ray: Field = left**2.2 * np.exp(-((across / (width * (0.25 + 0.75 * left**2))) ** 2))
    return ray


def _round_noise(seed: int, x: Field, y: Field, cells: int) -> Field:
    """Depends on the angle alone."""
    turns = np.linspace(-0.5, 0.5, 2048)
    values = noise(seed, turns * cells, period=cells)
    return np.interp(np.arctan2(y, x) / (2 * np.pi), turns, values).astype(np.float32)


def disc() -> Field:
    *_, radius = _plane(256)
    return 1 - smoothstep(0.98, 1, radius)


def spark() -> Field:
    """A hot point in a wide, faint glow."""
    *_, radius = _plane(128)
    return 1.25 * _halo(radius, 0.17, 1.6)


def star() -> Field:
    x, y, radius = _plane(256)
    u, v = (x + y) / 2**0.5, (x - y) / 2**0.5
    long, short = _ray(x, y, 1, 0.06) + _ray(y, x, 1, 0.06), _ray(u, v, 0.5, 0.04) + _ray(v, u, 0.5, 0.04)
    whole: Field = long + 0.45 * short + _halo(radius, 0.1)
    return whole


def ring() -> Field:
    """A shock front: sharp outside, and trailing off inwards in faint streaks."""
    x, y, radius = _plane(512)
    behind = 0.9 - radius
    streaks = np.exp(0.22 * _round_noise(1, x, y, 40) + 0.16 * _round_noise(2, x, y, 150))
    wake = 0.4 * np.exp(-np.abs(behind) / (0.06 * streaks)) * smoothstep(-0.03, 0.01, behind)
    front = 0.7 * np.exp(-((behind / 0.016) ** 2)) + 0.1 * np.exp(-np.abs(behind) / 0.025)
    whole: Field = (wake + front) * (1 - smoothstep(0.93, 1, radius)) * smoothstep(0.3, 0.65, radius)
    return whole


def flare() -> Field:
    """Glare in a lens: a core, fine rays, a faint halo and a level streak."""
    x, y, radius = _plane(512)
    rays = np.exp(0.55 * _round_noise(3, x, y, 28) + 0.45 * _round_noise(4, x, y, 130))
    glare = 0.3 * _halo(radius, 0.13, 1.25) * (1 + (rays - 1) * smoothstep(0.02, 0.25, radius))
    circle = 0.012 * np.exp(-(((radius - 0.55) / 0.035) ** 2))
    whole: Field = 1.3 * _halo(radius, 0.09, 2) + glare + circle + 0.7 * _ray(x, y, 1, 0.022)
    return whole
