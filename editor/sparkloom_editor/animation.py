"""Values over time: reading and setting a parameter at one moment, whichever form it has, and its keys."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sparkloom_sim as sl
from sparkloom_sim.params import Colour, Number, Param, Varying, colour_channels, ease_weights
from sparkloom_sim.params.values import colour_text

SAME_TIME = 1e-4  # seconds


def effect_time(settings: sl.Settings, number: float) -> float:
    """The time that keys, starts and stops count in, on a frame."""
    time = time_of(settings, number)
    return round(time % settings.duration if settings.loop and time > settings.duration else time, 6)


def time_of(settings: sl.Settings, number: float) -> float:
    return number / settings.fps + settings.prewarm


def frame_of(settings: sl.Settings, time: float) -> float:
    return (time - settings.prewarm) * settings.fps


def relevant(effect: sl.Effect, node: sl.Node) -> dict[str, Param[Any]]:
    """The parameters that have an effect at present."""
    if node.declaration is None:
        return {}
    return {each.name: each for each in node.declaration.relevant(node.params, effect.wired_inputs(node.id))}


def channels_of(value: Any) -> Sequence[float]:
    """The numbers in a number, a vector or a colour."""
    return (
        colour_channels(value) if isinstance(value, str) else value if isinstance(value, tuple) else (value,)
    )


def sample(keys: Sequence[sl.Key], time: float) -> list[float]:
    index = max(0, bisect.bisect_right(keys, time, key=lambda key: key.time) - 1)
    key, after = keys[index], keys[min(index + 1, len(keys) - 1)]
    part = max(0, time - key.time) / (after.time - key.time) if after.time > key.time else 0
    linear, square, cube = ease_weights(key.ease)
    eased = part * (linear + part * (square + part * cube))
    ends = zip(channels_of(key.value), channels_of(after.value), strict=True)
    return [first + (last - first) * eased for first, last in ends]


def channels_at(value: Any, time: float) -> NDArray[np.float64]:
    """A range gives its middle."""
    if isinstance(value, sl.Range):
        return (channels_at(value.low, time) + channels_at(value.high, time)) / 2
    return np.array(sample(value.keys, time) if isinstance(value, sl.Keys) else channels_of(value), float)


def constant(param: Varying[Any], channels: NDArray[np.float64]) -> Any:
    """The nearest value that the parameter allows."""
    if isinstance(param, Colour):
        return colour_text(channels.tolist())
    parts = (channels.round(6) + 0.0).tolist()
    if isinstance(param, Number):
        return min(max(round(parts[0]) if param.whole else parts[0], param.low), param.high)
    return tuple(parts)


def with_key(value: Any, time: float, held: Any) -> sl.Keys:
    """It replaces any key at that time. A new key eases as the stretch that it splits does."""
    keys = value.keys if isinstance(value, sl.Keys) else ()
    ease = next((key.ease for key in reversed(keys) if key.time < time + SAME_TIME), "linear")
    others = [key for key in keys if abs(key.time - time) >= SAME_TIME]
    return sl.Keys(tuple(sorted([*others, sl.Key(time, held, ease)], key=lambda key: key.time)))


def set_at(param: Varying[Any], value: Any, time: float, channels: NDArray[np.float64]) -> Any:
    """Keys get a key, a range moves as a whole, and a constant is replaced."""
    if isinstance(value, sl.Keys):
        return with_key(value, time, constant(param, channels))
    if isinstance(value, sl.Range):
        shift = channels - channels_at(value, time)
        return sl.Range(*(constant(param, shift + channels_of(end)) for end in (value.low, value.high)))
    return constant(param, channels)


def slopes_of(key: sl.Key) -> tuple[float, float]:
    """On leaving the key and on arriving at the next, where a straight line's slope is 1."""
    linear, square, cube = ease_weights(key.ease)
    return linear, linear + 2 * square + 3 * cube


def reversed_keys(keys: Sequence[sl.Key], end: float) -> tuple[sl.Key, ...]:
    """The same shape, played backwards between 0 and `end`."""
    opposites: dict[object, str] = {"ease_in": "ease_out", "ease_out": "ease_in"}
    flipped = []
    for key, earlier in zip(keys[::-1], [*keys[-2::-1], sl.Key(0, None)], strict=True):
        time, ease = round(end - key.time, 9), earlier.ease
        if ease == "step":  # the jump comes first now
            flipped += [sl.Key(time, key.value), sl.Key(time, earlier.value, ease)]
        else:
            opposite = opposites.get(ease, ease) if isinstance(ease, str) else (ease[1], ease[0])
            flipped.append(sl.Key(time, key.value, opposite))
    return tuple(flipped)
