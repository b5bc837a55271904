"""The built-in textures of living things. Tiles are laid out as those of `clouds` are."""

import numpy as np

from sparkloom_sim.textures.fields import Field, centres, smoothstep


def bird(index: int, count: int) -> Field:
    """One wingbeat from below, with the head at the top."""
    side, beat = 64, 2 * np.pi * index / count
    x, y = np.meshgrid(np.abs(centres(side)), -centres(side))
    out = x / (0.68 + 0.28 * np.cos(beat))  # 1 at the wing's tip
    leading_edge = 0.22 + (0.5 + 0.2 * np.sin(beat)) * out - (0.85 - 0.15 * np.cos(beat)) * out**2
    wing = np.minimum(leading_edge - y, y - leading_edge + 0.4 * (1 - out**2))
    body = 0.11 * (1 - np.hypot(x / 0.11, (y - 0.08) / 0.42))
    tail = np.minimum(-0.3 * y - x, y + 0.58)
    alpha = smoothstep(-0.02, 0.02, np.maximum.reduce([wing, body, tail])).astype(np.float32)
    return np.dstack([alpha, 0 * alpha, 0 * alpha, alpha])
