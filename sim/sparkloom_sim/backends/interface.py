"""What the runtime asks of a back end, and the storage that they share."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.expr.program import Kernel

Words: TypeAlias = NDArray[np.int32]
Records: TypeAlias = dict[Hashable, Words]

SPARE_ROWS = 16  # a vector loop may read and write this far past its last row and, in place, before its first


class Columns:
    """One contiguous run of 32-bit words for each column. Floats are stored as their bits."""

    def __init__(self, count: int, capacity: int) -> None:
        # An odd number of cache lines apart, so that the columns do not compete for the same cache sets.
        self.stride = (-(-(capacity + SPARE_ROWS) // 16) | 1) * 16
        self.capacity = capacity
        memory = np.zeros(count * self.stride + 16, np.int32)
        aligned = memory[-memory.ctypes.data % 64 // 4 :]
        self.words: Words = aligned[: count * self.stride].reshape(count, self.stride)
        self.address = self.words.ctypes.data


class Runner(Protocol):
    def __call__(
        self, source: Columns, first: int, target: Columns, to: int, count: int, step: int, shortfall: float
    ) -> Records:
        """Runs a kernel on `count` rows from `first`, and writes its outputs from row `to`.

        Returns each queue that is not empty. A record is the row's offset from `first`, then its fields.
        Records are in order of row, and one row's records are in the order that they were made. Those
        with no fields are in any order.
        """
        ...


class Backend(Protocol):
    threads: int

    def load(self, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> Runner:
        """`source` and `target` name the columns of what the runner will read and write."""
        ...

    def close_gaps(self, columns: Columns, first: int, dead: Words) -> None:
        """Removes rows `first + dead` (ascending) by moving earlier rows up. Order is kept."""
        ...


def collect(kernel: Kernel, batches: Mapping[int, Sequence[Words]]) -> Records:
    """Joins the batches of records of each numbered queue into what a Runner returns."""
    records = {}
    for number, name in enumerate(kernel.queues):
        if parts := batches.get(number):
            joined = np.concatenate(parts) if len(parts) > 1 else parts[0]
            has_fields = joined.shape[1] > 1
            records[name] = joined.take(stable_order(joined[:, 0]), axis=0) if has_fields else joined
    return records


def stable_order(values: Words) -> NDArray[np.int64]:
    """As a stable argsort, but several times quicker, because numpy sorts plain keys with vector code."""
    keys = values.astype(np.int64) << 32 | np.arange(len(values))
    keys.sort()
    return keys & 0xFFFFFFFF
