"""Keeps filtering from showing what lies beyond a shape, or beyond a tile."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FAINTEST_SHOWN = 3 / 255
_NEIGHBOURS: list[tuple[Any, Any]] = [
    (np.s_[1:], np.s_[:-1]),
    (np.s_[:-1], np.s_[1:]),
    (np.s_[:, 1:], np.s_[:, :-1]),
    (np.s_[:, :-1], np.s_[:, 1:]),
]


def bled(pixels: NDArray[Any]) -> NDArray[Any]:
    """Straight alpha, whose clear pixels take a nearby colour. Black ones would filter to a dark fringe."""
    result = pixels.copy()
    _fill(result.view(f"u{4 * pixels.itemsize}")[..., 0], pixels[..., 3] > 0)
    result[..., 3] = pixels[..., 3]
    return result


def _fill(words: NDArray[Any], known: NDArray[np.bool_]) -> None:
    """Spreads what is known by one pixel, and takes the rest from the same picture at half the size."""
    if not known.any():
        return
    for target, source in _NEIGHBOURS:
        reached = known[source] & ~known[target]
        np.copyto(words[target], words[source], where=reached)
        known[target] |= reached
    if not known.all():
        coarse = words[::2, ::2].copy()
        _fill(coarse, known[::2, ::2].copy())
        height, width = words.shape
        np.copyto(words, coarse.repeat(2, axis=0).repeat(2, axis=1)[:height, :width], where=~known)


def shows_at_border(channels: NDArray[Any]) -> bool:
    brightest = max(side.max() for side in (channels[0], channels[-1], channels[:, 0], channels[:, -1]))
    return bool(brightest > FAINTEST_SHOWN * (255 if channels.dtype == np.uint8 else 1))


def fade_border(channels: NDArray[Any], share: float) -> None:
    """Eases to nothing over that share of the width and height at each edge."""
    ramps = [
        np.minimum(np.arange(side), np.arange(side)[::-1]) / (share * side) for side in channels.shape[:2]
    ]
    down, across = (np.sin(np.pi / 2 * ramp.clip(0, 1), dtype=np.float32) ** 2 for ramp in ramps)
    faded = channels * np.outer(down, across)[..., None]
    channels[:] = faded.round() if channels.dtype == np.uint8 else faded
