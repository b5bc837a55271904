"""Traced maths over plain arrays: one quick pass, with the same bits on every machine of a render farm."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Columns, Runner, make_backend
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.trace import Expr, column

Maths = Callable[..., Sequence[Expr]]
ROWS_AT_ONCE = 8192  # which stay in the processor's cache


class Gathered(NamedTuple):
    """The column `values[rows]`, which is never made whole."""

    values: NDArray[np.float32]
    rows: NDArray[np.intp]


def rowwise(
    maths: Maths, leading: NDArray[Any], *others: NDArray[Any] | Gathered | float
) -> NDArray[np.float32]:
    """A row of what `maths` returns, for each row of the columns."""
    columns = leading, *others
    run, width = _loaded(maths, len(columns))
    results = np.empty((width, len(leading)), np.float32).T  # columns lie whole, as in a frame
    source, target = _room(threading.get_ident(), len(columns), width)
    given, made = source.words.view(np.float32), target.words.view(np.float32)
    for first in range(0, len(results), ROWS_AT_ONCE):
        rows = results[first : first + ROWS_AT_ONCE]
        count = len(rows)
        for place, values in zip(given, columns, strict=True):
            if isinstance(values, Gathered):
                values.values.take(values.rows[first : first + count], out=place[:count], mode="clip")
            elif isinstance(values, np.ndarray):
                place[:count] = values[first : first + count]
            elif not first:
                place[:count] = values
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
