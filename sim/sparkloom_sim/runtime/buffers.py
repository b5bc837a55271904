"""Storage that frames can borrow without a copy, and that is reused once they let go."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable

import numpy as np

from sparkloom_sim.backends import Columns, Words

_MOST_SPARES = 3  # one being drawn, one being handed over, one being written


class Buffer(Columns):
    _loan: Callable[[], Words | None] = staticmethod(lambda: None)

    def lend(self) -> Words:
        """The words, read-only. The buffer counts as lent while this, or any view of it, is alive."""
        loan = self._loan()
        if loan is None:
            # Views keep alive the last array in their chain of bases. The memoryview ends that chain here.
            loan = np.asarray(self.words.data.toreadonly())
            self._loan = weakref.ref(loan)
        return loan

    @property
    def is_lent(self) -> bool:
        return self._loan() is not None


class Spares:
    """Fresh memory costs a page fault for each 4 kB, which is more than a step does."""

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._buffers: list[Buffer] = []
        self._lock = threading.Lock()

    def take(self, rows: int, headroom: float) -> Buffer:
        """A buffer with at least `rows`. A new one is `headroom` times that."""
        with self._lock:
            self._buffers = [buffer for buffer in self._buffers if buffer.capacity >= rows]
            for buffer in self._buffers:
                if not buffer.is_lent:
                    self._buffers.remove(buffer)
                    return buffer
        return Buffer(self._columns, int(rows * headroom) + 64)

    def give(self, buffer: Buffer) -> None:
        with self._lock:
            self._buffers = [*self._buffers, buffer][-_MOST_SPARES:]
