"""The traced maths of keyframes, curves and gradients."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from sparkloom_sim.expr.trace import Expr, Table, clamp, uniform
from sparkloom_sim.expr.vectors import select
from sparkloom_sim.params.values import Key, ease_weights

_MOST_UNROLLED = 8  # beyond this many keys, a binary search is quicker than testing each


def interpolate(
    name: Hashable, keys: Sequence[Key], channels: Callable[[Any], Sequence[float]], at: Expr
) -> list[Expr]:
    """Each channel of the value at `at`. It holds still before the first key and after the last."""
    rows = [_segment(key, after, channels) for key, after in zip(keys, [*keys[1:], keys[-1]], strict=True)]
    eased = any(key.ease != "linear" for key in keys)
    if not eased and len(keys) > 1 and rows[-2][1]:
        rows.pop()  # a straight last segment already ends on the last value
    if len(keys) > _MOST_UNROLLED:
        table = Table(rows)
        segment: Sequence[Expr] = table[table.search(at)]
    else:
        segments = [
            tuple(uniform((name, row, field), number) for field, number in enumerate(numbers))
            for row, numbers in enumerate(rows)
        ]
        segment = segments[0]
        for later in segments[1:]:
            segment = select(at >= later[0], later, tuple(segment))
    start, pace, linear, square, cube, *values = segment
    progress = clamp((at - start) * pace)
    if eased:
        progress = progress * (linear + progress * (square + progress * cube))
    return [first + change * progress for first, change in zip(values[::2], values[1::2], strict=True)]


def _segment(key: Key, after: Key, channels: Callable[[Any], Sequence[float]]) -> list[float]:
    span = after.time - key.time
    row = [key.time, 1 / span if span > 1e-9 else 0.0, *ease_weights(key.ease)]
    for first, last in zip(channels(key.value), channels(after.value), strict=True):
        row += [first, last - first if span > 1e-9 else 0.0]
    return row
