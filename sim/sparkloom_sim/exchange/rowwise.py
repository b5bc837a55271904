"""Traced maths over plain arrays: one quick pass, with the same bits on every machine of a render farm."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Columns, Runner, make_backend
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.trace import Expr, column

Maths = Callable[..., Sequence[Expr]]
ROWS_AT_ONCE = 8192  # which stay in the processor's cache


def rowwise(maths: Maths, *columns: NDArray[Any] | float) -> NDArray[np.float32]:
    """A row of what `maths` returns, for each row of the columns. The first column is an array."""
    run, width = _loaded(maths, len(columns))
    results = np.empty((width, np.size(columns[0])), np.float32).T  # columns lie whole, as in a frame
    source, target = _room(threading.get_ident(), len(columns), width)
    given, made = source.words.view(np.float32), target.words.view(np.float32)
    for first in range(0, len(results), ROWS_AT_ONCE):
        rows = results[first : first + ROWS_AT_ONCE]
        count = len(rows)
        for place, values in zip(given, columns, strict=True):
            place[:count] = values[first : first + count] if isinstance(values, np.ndarray) else values
        run(source, 0, target, 0, count, 0, 0.0)
        rows.T[:] = made[:, :count]
    return results


@lru_cache(maxsize=16)
def _room(thread: int, given: int, made: int) -> tuple[Columns, Columns]:
    """Kept between calls, since fresh memory costs more than the maths."""
    return Columns(given, ROWS_AT_ONCE), Columns(made, ROWS_AT_ONCE)


@cache
def _loaded(maths: Maths, count: int) -> tuple[Runner, int]:
    names = [f"given{number}" for number in range(count)]
    outputs = {f"made{number}": value for number, value in enumerate(maths(*map(column, names)))}
    return make_backend("fused", 1).load(lower(outputs), names, list(outputs)), len(outputs)
