"""The built-in textures of smoke and fire.

A tile holds grey, the slope of its surface to the right and upwards, and alpha. All are premultiplied.
"""

import numpy as np

from sparkloom_sim.textures.fields import Field, centres, noise, smoothstep


def smoke(index: int, count: int) -> Field:
    """A different cloud for each index."""
    return _cloud(10 * index, side=256, radius=0.66, thinning=0, drift=0)


def puff(index: int, count: int) -> Field:
    """A ball of smoke that swells, rolls and breaks into wisps."""
    time = (index + 0.5) / count
    tile = _cloud(70, side=128, radius=0.7 - 0.36 * (1 - time) ** 3, thinning=time**1.6, drift=time)
    return tile * np.float32(1 - time**6)


def flame(index: int, count: int) -> Field:
    """Tongues of fire, which loop."""
    side, phase = 128, index / count
    x, height = centres(side), 0.5 - 0.5 * centres(side)

    def rising(seed: int, across: float, up: float) -> Field:
        return noise(seed, up * np.sqrt(height + 0.15) - 8 * phase, across * x + 4, period=8)

    def fine(seed: int, across: float, up: float) -> Field:
        return noise(seed, up * np.sqrt(height + 0.15) - 16 * phase, across * x + 8, period=16)

    level = height[:, None]
    swayed = x + level * (0.15 * rising(1, 1.4, 5) + 0.08 * fine(2, 4, 11))
    width = 0.78 * np.sqrt(np.clip(level / 0.3, 1e-3, 1)) * (1 - 0.5 * level)
    tongues = 0.42 * rising(3, 5, 4) + 0.26 * fine(4, 10, 9)
    heat = 1 - (swayed / width) ** 2 - level * (1.25 - tongues) - level**16
    folds = np.exp(-3 * (0.6 * rising(5, 4, 5) + 0.35 * fine(6, 8, 10) + 2 * swayed) ** 2)  # seen edge on
    alpha = (smoothstep(0, 0.2, heat) * (0.22 + 0.25 * folds) + 0.53 * smoothstep(0.1, 0.85, heat)) ** 1.6
    alpha *= smoothstep(0, 0.3, level) * (1 - smoothstep(0.7, 1, level)) * (1 - smoothstep(0.8, 1, np.abs(x)))
    return np.dstack([alpha, 0 * alpha, 0 * alpha, alpha])


def _cloud(seed: int, *, side: int, radius: float, thinning: float, drift: float) -> Field:
    """Looks through a billowing volume. Its slope is how much more light comes from one side."""
    depth, across = centres(side // 8), centres(side)
    billows = np.zeros((len(depth), side, side), np.float32)
    for octave in range(5 if side > 128 else 4):
        cells = 1.5 * 2.05**octave / radius
        axes = depth * min(cells, 5) + 1.2 * drift, across * cells + 1.3 * drift * 1.5**octave, across * cells
        billows += (np.abs(noise(seed + octave, *axes)) - np.float32(0.8)) * np.float32(0.2 * 0.56**octave)
    flat = np.hypot(across, across[:, None])
    inside = (
        1 - np.sqrt(flat**2 + depth[:, None, None] ** 2) / radius + billows * (1 + thinning) - 0.5 * thinning
    )
    density = smoothstep(-0.12, 0.5, inside) * (1 - smoothstep(0.75, 0.98, flat))
    density *= (1 - 0.75 * thinning) * 2.6 / radius

    slab = density * (2 / len(depth))
    behind = np.exp(-np.cumsum(slab, axis=0))
    seen = -np.diff(behind, axis=0, prepend=np.float32(1))  # the share of each pixel that each cell gives
    lights = []
    for axis in (2, 1):
        before = np.cumsum(density, axis=axis) * (3.5 / side)
        after = before.take([-1], axis=axis) - before
        lights += [np.sum(seen * np.exp(-thickness), axis=0) for thickness in (before, after)]
    left, right, top, bottom = lights
    alpha = 1 - behind[-1]
    bulge = np.sum(seen * smoothstep(-0.25, 0.3, billows), axis=0)
    return np.dstack([0.55 * alpha + 0.45 * bulge, 2.2 * (right - left), 2.2 * (top - bottom), alpha])
