"""The structures of rope and hair."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.steady import plain_length
from sparkloom_sim.geometry.structure import Structure

MOST_HAIR_SITES = 500_000
_ROOT = 0.25  # the length of a hair's held segment, against that of the others
ROPE_PINS = {"none": [], "start": [0], "end": [-1], "both": [0, -1]}


@lru_cache(maxsize=8)
def rope(
    span: tuple[float, ...], length: float | None, segments: int, pins: str, end_share: float
) -> Structure:
    """From the origin to `span`. `end_share` of the mass is a weight on its end."""
    distance = plain_length(span)
    length = distance if length is None else length
    along = np.array(span) / distance if distance else np.array([1.0, 0, 0])
    down = along * along[1] - (0, 1, 0)
    down = down / plain_length(down) if plain_length(down) > 1e-3 else np.array([0, 0, 1.0])
    turn = _turn_of_arc(distance / length, segments) if length > distance else 0.0
    angles = (np.arange(segments) - (segments - 1) / 2)[:, None] * turn
    steps = (along * np.cos(angles) - down * np.sin(angles)) * ((length if turn else distance) / segments)
    sites = np.vstack([np.zeros(3), steps.cumsum(axis=0)])
    sites[1:-1] += unevenness(segments - 1, length / segments)
    pinned = np.arange(segments + 1)[ROPE_PINS[pins]]
    return _strands(sites[None], np.full((1, segments), length / segments), pinned, end_share)


@lru_cache(maxsize=8)
def hair(count: int, segments: int, length: float, variation: float) -> Structure:
    """The strands stand well apart, along Y, until their node plants them. Two held sites aim each."""
    if count * (segments + 1) > MOST_HAIR_SITES:
        raise EffectError(
            f"can have at most {MOST_HAIR_SITES:,} particles. Strands can draw more hairs for each."
        )
    parts = np.array([_ROOT, *np.ones(segments - 1)])
    lengths = length * (1 - variation * np.random.default_rng(0).random((count, 1))) * parts / parts.sum()
    sites = np.zeros((count, segments + 1, 3))
    sites[:, :, 0] = np.arange(count)[:, None] * length
    sites[:, 1:, 1] = lengths.cumsum(axis=1)
    return _strands(sites, lengths, np.arange(count * (segments + 1)).reshape(count, -1)[:, :2].ravel(), 0)


def unevenness(count: int, spacing: float) -> NDArray[np.float64]:
    """Offsets too small to see. What is perfectly straight would stand on end rather than buckle."""
    return (np.random.default_rng(0).random((count, 3)) - 0.5) * (spacing * 1e-3)


def _turn_of_arc(reach: float, segments: int) -> float:
    """The angle between equal segments whose ends are `reach` of their whole length apart."""
    low, high = 0.0, 2 * np.pi / segments
    for _ in range(50):
        turn = (low + high) / 2
        too_straight = np.sin(segments * turn / 2) > reach * segments * np.sin(turn / 2)
        low, high = (turn, high) if too_straight else (low, turn)
    return low if segments > 1 else 0.0


def _strands(sites: NDArray[Any], lengths: NDArray[Any], pinned: NDArray[Any], end_share: float) -> Structure:
    count, segments = lengths.shape
    numbers = np.arange(count * (segments + 1), dtype=np.int32).reshape(count, -1)
    lengths = np.maximum(lengths, 1e-9)
    padded = np.pad(lengths, ((0, 0), (1, 1)))
    reaches = (padded[:, :-1] + padded[:, 1:]) / 2
    shares = reaches / reaches.sum() * (1 - end_share)
    bends = (shares / reaches**2)[:, :-1] * (np.arange(segments) > 0)
    shares[:, -1] += end_share / count
    ranges = np.arange(count, dtype=np.int32)[:, None] + np.array([0, 1], np.int32)
    return Structure(
        sites.reshape(-1, 3).astype(np.float32),
        strands=ranges * (segments + 1),
        shares=shares.ravel().astype(np.float32),
        pinned=pinned.astype(np.int32),
        links=np.stack([numbers[:, :-1].ravel(), numbers[:, 1:].ravel()], axis=1),
        lengths=lengths.ravel().astype(np.float32),
        widths=np.ones(lengths.size, np.float32),
        shears=np.zeros(lengths.size, bool),
        bends=bends.ravel().astype(np.float32),
        chains=ranges * segments,
    )
