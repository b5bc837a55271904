"""The live particles of one emitter."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sparkloom_sim.backends import Backend, Records, Runner, Words
from sparkloom_sim.runtime.buffers import Buffer, Spares

_SLACK = 1.1  # a buffer with less to spare would have to slide its rows back too often


class Pool:
    """Rows `head` to `tail` of a buffer, always in order of birth.

    Births extend the tail. Deaths, which are mostly of the oldest, advance the head, so the window
    slides along and usually nothing is moved.
    """

    def __init__(self, spares: Spares, rows: Words | None = None) -> None:
        self._spares = spares
        self.head, self.tail = 0, 0 if rows is None else rows.shape[1]
        self.buffer = self._take(self.tail)
        if rows is not None:
            self.buffer.words[:, : self.tail] = rows
        # Within a step: the rows to remove, counted from the head, and how many births there is room for.
        self.dead: list[Words] = []
        self.room = 0

    def __len__(self) -> int:
        return self.tail - self.head

    @property
    def rows(self) -> Words:
        return self.buffer.words[:, self.head : self.tail]

    def advance(self, run: Runner, unchanged: Sequence[int], step: int, shortfall: float) -> Records:
        """Runs a kernel on the rows: in place or, if a frame holds them, on their way to another buffer."""
        old, first, count = self.buffer, self.head, self.tail - self.head
        if old.is_lent:
            self.buffer, self.head, self.tail = self._take(count), 0, count
            self._spares.give(old)
            for column in unchanged:
                self.buffer.words[column, :count] = old.words[column, first : first + count]
        return run(old, first, self.buffer, self.head, count, step, shortfall)

    def make_room(self, births: int = 0) -> None:
        """Makes the rows writable, leaving any frame with its own, and frees `births` more after them."""
        old, count = self.buffer, self.tail - self.head
        if self.tail + births <= old.capacity and not old.is_lent:
            return
        if old.is_lent or (count + births) * _SLACK > old.capacity:
            self.buffer = self._take(count + births)
            if old.is_lent:
                self._spares.give(old)
        for target, source in zip(self.buffer.words, old.words, strict=True):
            target[:count] = source[self.head : self.tail]
        self.head, self.tail = 0, count

    def extend(self, rows: Words) -> None:
        count = rows.shape[1]
        self.make_room(count)
        self.buffer.words[:, self.tail : self.tail + count] = rows
        self.tail += count

    def remove_dead(self, backend: Backend) -> None:
        dead = self.dead.pop() if len(self.dead) == 1 else np.concatenate(self.dead)
        self.dead.clear()
        if dead[dead.argmax()] >= len(dead):
            backend.close_gaps(self.buffer, self.head, np.sort(dead))
        self.head += len(dead)

    def release(self) -> None:
        self._spares.give(self.buffer)

    def _take(self, rows: int) -> Buffer:
        return self._spares.take(int(rows * _SLACK), headroom=1.2)
