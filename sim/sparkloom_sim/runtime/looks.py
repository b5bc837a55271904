"""Works out attributes for a frame, and only those that someone reads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Backend, Words, evaluate
from sparkloom_sim.compiler.system import System
from sparkloom_sim.errors import suggest
from sparkloom_sim.expr.trace import Expr, Kind
from sparkloom_sim.expr.vectors import leaves
from sparkloom_sim.runtime.buffers import Buffer, Spares

Arrays = dict[str, NDArray[Any]]
_DRAWN = ("colour", "size")


class Rows(NamedTuple):
    """Some rows of a pool at one moment. `loan` keeps them from being overwritten."""

    buffer: Buffer
    loan: Words
    first: int
    length: int
    step: int
    shortfall: float


Plan = Callable[[Rows], Arrays]


class _Place(NamedTuple):
    """Where an attribute lies in a buffer."""

    name: str
    columns: int | slice
    is_float: bool


class LookReader:
    def __init__(self, system: System, number: int, backend: Backend) -> None:
        self.system, self._number, self._backend = system, number, backend
        self.look = system.looks[number]
        self.plans: dict[str | None, Plan] = {}

    def plan(self, name: str | None) -> Plan:
        """Reads an attribute, along with any that are nearly always wanted too. None stands for all."""
        if name is not None and name not in self.look:
            raise KeyError(f"No attribute is called '{name}'. {suggest(name, self.look)}")
        if name not in self.plans:
            names = tuple(self.look) if name is None else _DRAWN if name in _DRAWN else (name,)
            self.plans |= dict.fromkeys([None] if name is None else names, self._plan(names))
        return self.plans[name]

    def forces(self, row: Rows) -> tuple[list[str], NDArray[np.float32]]:
        nodes, kernel = self.system.probes.forces
        columns = dict(zip(self.system.columns, row.loan[:, row.first : row.first + 1], strict=True))
        return nodes, evaluate(
            kernel.rebound(self.system.rebound), columns, step=row.step, shortfall=row.shortfall
        ).reshape(-1, 3)

    def _plan(self, names: tuple[str, ...]) -> Plan:
        stored, computed, column = [], [], 0
        for name in names:
            if (first := self._stored_at(name)) is not None:
                stored.append(self._place(name, first))
            else:
                computed.append(self._place(name, column))
                column += len(leaves(self.look[name]))
        if not computed:
            return lambda rows: _views(stored, rows.buffer, rows.first, rows.length)
        kernel = self.system.look_kernel(self._number, tuple(place.name for place in computed))
        run, spares = self._backend.load(kernel, self.system.columns, kernel.outputs), Spares(column)

        def read(rows: Rows) -> Arrays:
            source, _, first, length, step, shortfall = rows
            target = spares.take(length, 1.1)
            run(source, first, target, 0, length, step, shortfall)
            arrays = _views(computed, target, 0, length)
            spares.give(target)
            return arrays | _views(stored, source, first, length) if stored else arrays

        return read

    def _stored_at(self, name: str) -> int | None:
        """The first column of an attribute that the pool holds as it is, so that it needs no kernel."""
        columns = self.system.columns
        names = tuple(part.data if part.op == "column" else None for part in leaves(self.look[name]))
        place = columns.index(names[0]) if names[0] else None
        return place if place is not None and columns[place : place + len(names)] == names else None

    def _place(self, name: str, first: int) -> _Place:
        value = self.look[name]
        if isinstance(value, Expr):
            return _Place(name, first, value.kind is not Kind.INT)
        return _Place(name, slice(first, first + len(leaves(value))), True)


def _views(places: list[_Place], buffer: Buffer, first: int, length: int) -> Arrays:
    arrays: Arrays = {}
    for name, columns, is_float in places:
        arrays[name] = (buffer.floats if is_float else buffer.loan)[columns, first : first + length].T
    return arrays
