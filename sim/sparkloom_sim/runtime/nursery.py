"""Makes one emitter's new particles, from its schedule or from events."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Backend, Columns, Records, Words
from sparkloom_sim.backends.interface import stable_order
from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.system import System
from sparkloom_sim.runtime.buffers import Spares
from sparkloom_sim.runtime.pool import Pool
from sparkloom_sim.runtime.schedule import Births, Schedule

_MOST_AHEAD = 64, 16_384  # steps and particles in a brood
_ID, _SERIAL, _STEP, _LEAD = (
    value.data for value in (layout.ID, layout.SERIAL, layout.BIRTH_STEP, layout.BIRTH_LEAD)
)
_Told: TypeAlias = dict[str, NDArray[np.generic] | np.int32]
Events: TypeAlias = Mapping[str, Words]  # by field


class Born(NamedTuple):
    records: Records  # whose rows count from the first newborn
    dropped: int


_UNEVENTFUL = Born({}, 0)


class _Brood(NamedTuple):
    """The births of several steps. A few at a time, they would cost far more in calls than in maths."""

    first_step: int
    edges: Sequence[int]  # where each step's rows begin, and the last step's end
    rows: Words
    records: Mapping[int, Records]  # by step


class Nursery:
    """Each method adds at most `pool.room` particles to a pool."""

    def __init__(self, system: System, backend: Backend) -> None:
        self._inputs = system.spawn.inputs
        self._spawn = backend.load(system.spawn, self._inputs, system.columns)
        self._seeds = Spares(len(self._inputs))
        self._ahead = Columns(len(system.columns), 0)
        self._brood = _Brood(0, (), self._ahead.words, {})

    def scheduled(self, schedule: Schedule, pool: Pool, step: int, shortfall: float) -> Born:
        if not shortfall:
            brood = self._brood
            if not 0 <= step - brood.first_step < len(brood.edges) - 1:
                brood = self._breed(schedule, step)
            if brood.edges:
                first, past = brood.edges[step - brood.first_step], brood.edges[step - brood.first_step + 1]
                if first == past:
                    return _UNEVENTFUL
                if past - first <= pool.room:
                    pool.extend(brood.rows[:, first:past])
                    return Born(brood.records[step], 0) if step in brood.records else _UNEVENTFUL
        births = schedule.births(step, shortfall, pool.room)
        return self._add(pool, _told(births, schedule, np.int32(step)), births.due, shortfall)

    def triggered(
        self, batches: Sequence[Events], first_id: int, pool: Pool, step: int, shortfall: float
    ) -> Born:
        events = batches[0]
        if len(batches) > 1:
            events = {name: np.concatenate([batch[name] for batch in batches]) for name in events}
        earliest_first = stable_order(~events[_LEAD])  # floats from 0 up are in the order of their bits
        totals = events["count"].take(earliest_first).cumsum(dtype=np.int64)
        ends = np.minimum(totals, pool.room)
        counts = ends.copy()
        counts[1:] -= ends[:-1]
        order, cause = np.arange(ends[-1], dtype=np.int32), earliest_first.repeat(counts)
        told: _Told = {name: events[name].take(cause) for name in self._inputs if name in events}
        told[_SERIAL] = events[_SERIAL].take(cause) + (
            order - (ends - counts).astype(np.int32).repeat(counts)
        )
        told |= {_ID: order + _wrapped(first_id), _STEP: np.int32(step)}
        return self._add(pool, told, int(totals[-1]), shortfall)

    def _add(self, pool: Pool, told: _Told, due: int, shortfall: float) -> Born:
        if not (count := told[_ID].size):
            return Born({}, due)
        pool.make_room(count)
        records = self._make(told, pool.buffer, pool.tail, shortfall)
        pool.tail += count
        return Born(records, due - count)

    def _make(self, told: _Told, target: Columns, to: int, shortfall: float) -> Records:
        count = told[_ID].size
        seeds = self._seeds.take(count, headroom=1.5)
        for words, name in zip(seeds.words, self._inputs, strict=True):
            words[:count] = told[name].view(np.int32)
        records = self._spawn(seeds, 0, target, to, count, 0, shortfall)  # each row has its own step
        self._seeds.give(seeds)
        return records

    def _breed(self, schedule: Schedule, step: int) -> _Brood:
        """One with no steps, if this step's births are better made by themselves."""
        self._brood = _Brood(step, (), self._ahead.words, {})
        if (steady := schedule.steady(step, *_MOST_AHEAD)) is None:
            return self._brood
        births, edges, steps = steady
        if births.due > self._ahead.capacity:
            self._ahead = Columns(len(self._ahead.words), int(births.due * 1.2))
        by_step: dict[int, Records] = {}
        made = self._make(_told(births, schedule, steps), self._ahead, 0, 0.0) if births.due else {}
        for queue, records in made.items():
            owners = steps[records[:, 0]]
            for owner in np.unique(owners).tolist():
                by_step.setdefault(owner, {})[queue] = own = records[owners == owner]
                own[:, 0] -= edges[owner - step]
        self._brood = _Brood(step, edges, self._ahead.words, by_step)
        return self._brood


def _told(births: Births, schedule: Schedule, steps: Words | np.int32) -> _Told:
    order = np.arange(len(births.leads), dtype=np.int32)
    serials = order + _wrapped(births.first_serial)
    if births.each_loop:
        serials = ((order + np.int64(births.first_serial)) % births.each_loop).astype(np.int32)
    told: _Told = {
        _ID: order + _wrapped(births.first_id),
        _SERIAL: serials,
        _LEAD: births.leads,
        _STEP: steps,
    }
    if schedule.sites is not None:
        told |= {f"site.{axis}": row[: len(order)] for axis, row in zip("xyz", schedule.sites, strict=True)}
    return told


def _wrapped(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31
