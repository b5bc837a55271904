"""The forms that a parameter's value takes besides a plain constant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

# How a value travels from one key to the next, as the weights of f, f² and f³.
EASES = {
    "linear": (1, 0, 0),
    "step": (0, 0, 0),
    "smooth": (0, 3, -2),
    "ease_in": (0, 1, 0),
    "ease_out": (2, -1, 0),
}


class Key(NamedTuple):
    """A keyframe, a curve point or a gradient stop. `ease` shapes the way to the next one."""

    time: float
    value: Any
    ease: str | tuple[float, float] = "linear"


def ease_weights(ease: str | tuple[float, float]) -> tuple[float, float, float]:
    """The weights of f, f² and f³. A pair is the slopes at the two ends, where a straight line's is 1."""
    if isinstance(ease, str):
        return EASES[ease]
    leaving, arriving = ease
    return leaving, 3 - 2 * leaving - arriving, leaving + arriving - 2


@dataclass(frozen=True)
class Keys:
    """Keyframes over effect time, in order."""

    keys: tuple[Key, ...]


@dataclass(frozen=True)
class Range:
    """A random value for each particle."""

    low: Any
    high: Any


def colour_channels(colour: str) -> tuple[float, ...]:
    """Red, green, blue and alpha, from 0 to 1, of `#rrggbbaa`."""
    return tuple(byte / 255 for byte in bytes.fromhex(colour[1:]))


def colour_text(channels: Sequence[float]) -> str:
    """The nearest colour that can be written, where a channel lies outside 0 to 1."""
    return "#" + bytes(round(min(max(channel, 0), 1) * 255) for channel in channels).hex()


def to_json(value: Any) -> Any:
    """A value as an effect file spells it."""
    match value:
        case Range(low, high):
            return {"range": to_json((low, high))}
        case Keys(keys):
            return {"keys": to_json(keys)}
        case Key(time, held, "linear"):
            return to_json((time, held))
        case tuple() | list():
            return [to_json(item) for item in value]
        case float() if value.is_integer() and abs(value) < 1e15:
            return int(value)
    return value
