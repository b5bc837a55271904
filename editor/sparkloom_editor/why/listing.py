"""A frame's particles in the order of a table. It is made on the simulation's thread, and read by row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import sparkloom_sim as sl
from sparkloom_editor.preview.worker import Chosen
from sparkloom_render import Pick

Rows = NDArray[np.intp] | slice


class Column(NamedTuple):
    title: str
    read: Callable[[sl.Particles, Rows], NDArray[Any]]
    format: str = "z.3f"


def _plain(title: str, name: str, format: str = "z.3f") -> Column:
    return Column(title, lambda particles, rows: particles.attribute(name)[rows], format)


def _part(title: str, name: str, index: int) -> Column:
    return Column(title, lambda particles, rows: particles.attribute(name)[rows, index])


def _speed(particles: sl.Particles, rows: Rows) -> NDArray[Any]:
    x, y, z = particles.velocity[rows].T
    return np.asarray(np.sqrt(x * x + y * y + z * z))


COLUMNS = (  # after the emitter's
    _plain("Id", "id", "d"),
    _plain("Age (s)", "age"),
    _plain("Lifetime (s)", "lifetime"),
    *(_part(f"{axis} (m)", "position", index) for index, axis in enumerate("XYZ")),
    Column("Speed (m/s)", _speed),
    _plain("Size (m)", "size"),
    _part("Opacity", "colour", 3),
    _plain("Mass (kg)", "mass"),
)


@dataclass(frozen=True, eq=False)
class Listing:
    """Particles are numbered through all the emitters in turn, and `order` has a number for each row."""

    frame: sl.Frame
    emitters: list[str]
    starts: NDArray[np.intp]  # the number of each emitter's first particle
    order: NDArray[np.intp]
    is_chosen: NDArray[np.bool_]  # by row
    _rows: dict[Pick, int | None] = field(default_factory=dict)  # those known, since finding one is a search

    def _place(self, row: int) -> tuple[str, NDArray[np.intp]]:
        index = int(self.starts.searchsorted(self.order[row], "right")) - 1
        return self.emitters[index], self.order[row : row + 1] - self.starts[index]

    def pick(self, row: int) -> Pick:
        emitter, at = self._place(row)
        pick = Pick(emitter, int(self.frame[emitter].id[at[0]]))
        self._rows[pick] = row
        return pick

    def cells(self, row: int) -> list[str]:
        emitter, at = self._place(row)
        return [format(each.read(self.frame[emitter], at).item(), each.format) for each in COLUMNS]

    def row_of(self, pick: Pick) -> int | None:
        if pick not in self._rows:
            self._rows[pick] = self._search(pick)
        return self._rows[pick]

    def _search(self, pick: Pick) -> int | None:
        if pick.emitter not in self.frame or (at := self.frame[pick.emitter].row_of(pick.id)) is None:
            return None
        rows = np.flatnonzero(self.order == self.starts[self.emitters.index(pick.emitter)] + at)
        return int(rows[0]) if len(rows) else None

    def ids(self, rows: NDArray[np.bool_]) -> Chosen:
        taken = np.zeros(self.frame.count, bool)
        taken[self.order[rows]] = True
        parts = zip(self.emitters, np.split(taken, self.starts[1:]), strict=False)
        return {emitter: self.frame[emitter].id[own] for emitter, own in parts if own.any()}


@dataclass(frozen=True, eq=False)
class ListParticles:
    column: int  # 0 is the emitter's
    descending: bool
    chosen: Chosen
    only_chosen: bool
    pick: Pick | None

    def __call__(self, simulation: sl.Simulation, frame: sl.Frame) -> Listing:
        for particles in frame.values():  # so that no attribute is left for the window's thread to compute
            for column in COLUMNS:
                column.read(particles, slice(0))
        lengths = [len(particles) for particles in frame.values()]
        is_chosen = np.concatenate(
            [np.zeros(0, bool), *(chosen_rows(frame, emitter, self.chosen) for emitter in frame)]
        )
        if self.column and lengths:
            read = COLUMNS[self.column - 1].read
            order = _sorting(np.concatenate([read(particles, slice(None)) for particles in frame.values()]))
        else:
            order = np.arange(frame.count)
        order = order[::-1] if self.descending else order
        if self.only_chosen:
            order = order[is_chosen[order]]
        listing = Listing(frame, list(frame), np.cumsum([0, *lengths])[:-1], order, is_chosen[order])
        if self.pick:
            listing.row_of(self.pick)
        return listing


def chosen_rows(frame: sl.Frame, emitter: str, chosen: Chosen) -> NDArray[np.bool_]:
    return np.isin(frame[emitter].id, chosen.get(emitter, ()))


def _sorting(values: NDArray[Any]) -> NDArray[np.intp]:
    """A stable argsort. Sorting each value's bits with its index below them is several times quicker."""
    bits = values.view(np.int32)
    if values.dtype.kind == "f":
        bits = bits ^ ((bits >> 31) & 0x7FFFFFFF)
    packed = (bits.astype(np.int64) << 32) | np.arange(len(values))
    packed.sort()
    return packed & 0xFFFFFFFF
