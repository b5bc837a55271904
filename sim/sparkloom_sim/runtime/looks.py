"""Works out attributes for a frame, and only those that someone reads."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Backend, Runner, Words, evaluate
from sparkloom_sim.compiler.system import System
from sparkloom_sim.expr.trace import Expr, Kind
from sparkloom_sim.expr.vectors import leaves
from sparkloom_sim.runtime.buffers import Buffer, Spares

Arrays = dict[str, NDArray[Any]]


class Rows(NamedTuple):
    """Some rows of a pool at one moment. `loan` keeps them from being overwritten."""

    buffer: Buffer
    loan: Words
    first: int
    length: int
    step: int
    shortfall: float


class LookReader:
    def __init__(self, system: System, number: int, backend: Backend) -> None:
        self.system, self._number = system, number
        self.look = look = system.looks[number]
        self._columns, self._backend = system.columns, backend
        self._kernels: dict[tuple[str, ...], tuple[Runner, Spares]] = {}
        self._widths = {name: len(leaves(value)) for name, value in look.items()}
        self._dtypes = {
            name: np.int32 if isinstance(value, Expr) and value.kind is Kind.INT else np.float32
            for name, value in look.items()
        }
        self._stored = {name: place for name in look if (place := self._stored_at(name)) is not None}

    def _stored_at(self, name: str) -> int | None:
        """The first column of an attribute that the pool holds as it is, so that it needs no kernel."""
        names = tuple(part.data if part.op == "column" else None for part in leaves(self.look[name]))
        place = self._columns.index(names[0]) if names[0] else None
        return place if place is not None and self._columns[place : place + len(names)] == names else None

    def read(self, names: tuple[str, ...], rows: Rows) -> Arrays:
        arrays = {}
        for name in names:
            if name in self._stored:
                arrays[name] = self._shaped(
                    name, rows.loan[self._stored[name] :, rows.first : rows.first + rows.length]
                )
        if computed := tuple(name for name in names if name not in arrays):
            words = self._compute(computed, rows)
            for name in computed:
                arrays[name], words = self._shaped(name, words), words[self._widths[name] :]
        return arrays

    def forces(self, row: Rows) -> tuple[list[str], NDArray[np.float32]]:
        nodes, kernel = self.system.probes.forces
        columns = dict(zip(self._columns, row.loan[:, row.first : row.first + 1], strict=True))
        return nodes, evaluate(
            kernel.rebound(self.system.rebound), columns, step=row.step, shortfall=row.shortfall
        ).reshape(-1, 3)

    def _shaped(self, name: str, words: Words) -> NDArray[Any]:
        width = self._widths[name]
        return (words[0] if width == 1 else words[:width].T).view(self._dtypes[name])

    def _compute(self, names: tuple[str, ...], rows: Rows) -> Words:
        if names not in self._kernels:
            self._kernels[names] = self._load(names)
        run, spares = self._kernels[names]
        target = spares.take(rows.length, headroom=1.1)
        run(rows.buffer, rows.first, target, 0, rows.length, rows.step, rows.shortfall)
        loan = target.lend()
        spares.give(target)
        return loan[:, : rows.length]

    def _load(self, names: tuple[str, ...]) -> tuple[Runner, Spares]:
        kernel = self.system.look_kernel(self._number, names)
        return self._backend.load(kernel, self._columns, kernel.outputs), Spares(len(kernel.outputs))
