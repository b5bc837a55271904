"""Storage that frames can borrow without a copy, and that is reused once they let go."""

from __future__ import annotations

from collections import deque
from sys import getrefcount

import numpy as np

from sparkloom_sim.backends import Columns, Words

_MOST_SPARES = 3  # one being drawn, one being handed over, one being written


class Buffer(Columns):
    """It counts as lent while anything else holds `loan`, or a view of that or of `floats`."""

    def __init__(self, count: int, capacity: int) -> None:
        super().__init__(count, capacity)
        # Views refer to the last array in their chain of bases. The memoryview ends that chain here.
        self.loan: Words = np.asarray(self.words.data.toreadonly())
        self.floats = self.loan.view(np.float32)
        self._own_references = getrefcount(self.loan)

    @property
    def is_lent(self) -> bool:
        return getrefcount(self.loan) > self._own_references


class Spares:
    """Fresh memory costs a page fault for each 4 kB, which is more than a step does. Any thread may call."""

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._buffers: deque[Buffer] = deque(maxlen=_MOST_SPARES)
        self.give = self._buffers.append

    def take(self, rows: int, headroom: float) -> Buffer:
        """A buffer with at least `rows`. A new one is `headroom` times that."""
        for _ in range(_MOST_SPARES):
            try:
                buffer = self._buffers.popleft()
            except IndexError:
                break
            if buffer.capacity >= rows:
                if not buffer.is_lent:
                    return buffer
                self.give(buffer)
        return Buffer(self._columns, int(rows * headroom) + 64)
