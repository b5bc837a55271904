"""Reading and setting a parameter at one moment, whichever form it has."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import sparkloom_sim as sl
from sparkloom_editor.ui.painting import channels_of, colour_of, from_qt, sample
from sparkloom_sim.params import Colour, Number, Param, Varying

SAME_TIME = 1e-4  # seconds


def effect_time(settings: sl.Settings, number: float) -> float:
    """The time that keys, starts and stops count in, on a frame."""
    time = number / settings.fps + settings.prewarm
    return round(time % settings.duration if settings.loop and time > settings.duration else time, 6)


def frame_of(settings: sl.Settings, time: float) -> float:
    return (time - settings.prewarm) * settings.fps


def relevant(effect: sl.Effect, node: sl.Node) -> dict[str, Param[Any]]:
    """The parameters that have an effect at present."""
    if node.declaration is None:
        return {}
    return {each.name: each for each in node.declaration.relevant(node.params, effect.wired_inputs(node.id))}


def channels_at(value: Any, time: float) -> NDArray[np.float64]:
    """A range gives its middle."""
    if isinstance(value, sl.Range):
        return (channels_at(value.low, time) + channels_at(value.high, time)) / 2
    return np.array(sample(value.keys, time) if isinstance(value, sl.Keys) else channels_of(value), float)


def constant(param: Varying[Any], channels: NDArray[np.float64]) -> Any:
    """The nearest value that the parameter allows."""
    if isinstance(param, Colour):
        return from_qt(colour_of(channels.tolist()))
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
