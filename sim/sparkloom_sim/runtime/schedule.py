"""The ids and times of an untriggered emitter's births. They depend on nothing that is simulated."""

from __future__ import annotations

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Backend, Words, evaluate
from sparkloom_sim.compiler.births import BirthPlan, Lattice
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes.particle import Clock

_PAGE = 512  # steps that are worked out at a time
_Floats = NDArray[np.float64]


class Births(NamedTuple):
    first_id: int
    first_serial: int
    due: int
    leads: NDArray[
        np.float32
    ]  # seconds before the step's end, oldest first, of those that there was room for
    each_loop: int = 0  # where serials start again from zero, if they do so in this step


class _Page(NamedTuple):
    """Times are in steps. Birth k of the steady stream comes when the integral of the rate reaches k + ½."""

    knots: _Floats
    integral: _Floats  # at each knot
    streamed: list[int]  # births of the stream by the end of the step before the page, and of each in it
    burst: list[int]  # the same for bursts
    bursts: dict[int, list[tuple[float, int]]]  # (time, count) in each step

    def times(self, first: int, past: int) -> _Floats:
        """Those of the stream's births from one number up to another."""
        return np.asarray(np.interp(np.arange(first + 0.5, past), self.integral, self.knots))


class Schedule:
    def __init__(self, plan: BirthPlan, clock: Clock, backend: Backend) -> None:
        self._plan, self._rate, self._period = plan, clock.steps_per_second, clock.loop_steps
        self._start, self._stop = (
            self._in_steps(plan.start),
            min(self._in_steps(plan.stop), self._period or math.inf),
        )
        self._pages: list[_Page] = []
        self.sites = None if plan.sites is None else _sites(plan.sites, backend)

    def births(self, step: int, shortfall: float, room: int) -> Births:
        cycle, local = divmod(step, self._period) if self._period else (0, step)
        if not cycle:
            return self._births(local, shortfall, room)
        # The step that ends one loop also holds the bursts that begin the next.
        assert self._period
        each_loop = self._each_loop()
        found = self._births(local or self._period, shortfall, room)
        if not local:
            opening = self._births(0, shortfall, room - len(found.leads))
            found = found._replace(
                each_loop=each_loop,
                due=found.due + opening.due,
                leads=np.concatenate([found.leads, opening.leads]),
            )
        return found._replace(first_id=found.first_id + each_loop * (cycle - (not local)))

    def born_before(self, step: int) -> int:
        """How many births were due on earlier steps, which is the id of this step's first."""
        cycle, local = divmod(step - 1, self._period) if self._period and step else (0, step - 1)
        page, at = self._locate(max(local, 0))
        if step:
            at += 1
        return page.streamed[at] + page.burst[at] + (cycle and cycle * self._each_loop())

    def steady(self, step: int, most_steps: int, most: int) -> tuple[Births, list[int], Words] | None:
        """The births of two or more whole steps that have no burst, if this step begins such a run.

        With them come the place where each step's begin, and the step of each.
        """
        local = step % self._period if self._period else step
        page, at = self._locate(local)
        steps = min(most_steps, _PAGE - at, self._period - local if self._period else _PAGE)
        steps = bisect(page.burst, page.burst[at], at, at + steps + 1) - at - 1
        steps = bisect(page.streamed, page.streamed[at] + most, at, at + steps + 1) - at - 1
        if steps < 2 or (step and not local):
            return None
        edges = [born - page.streamed[at] for born in page.streamed[at : at + steps + 1]]
        later = np.arange(steps, dtype=np.int32).repeat(np.diff(edges))
        leads = self._leads(local + later, page.times(page.streamed[at], page.streamed[at + steps]), 0)
        births = Births(self.born_before(step), page.streamed[at] + page.burst[at], len(leads), leads)
        return births, edges, step + later

    def _each_loop(self) -> int:
        page, at = self._locate(self._period or 0)
        return page.streamed[at + 1] + page.burst[at + 1]

    def _leads(self, steps: int | Words, times: _Floats, shortfall: float) -> NDArray[np.float32]:
        leads = ((steps - times) / self._rate).astype(np.float32)
        # One can fall outside its step by rounding, or before a pause.
        return np.minimum(np.maximum(leads, shortfall, out=leads), 1 / self._rate, out=leads)

    def _births(self, step: int, shortfall: float, room: int) -> Births:
        page, at = self._locate(step)
        first, past = page.streamed[at], page.streamed[at + 1]
        now = step - shortfall * self._rate
        if shortfall:
            past = max(first, min(past, math.floor(np.interp(now, page.knots, page.integral) + 0.5)))
        due = past - first
        times = page.times(first, min(past, first + room))
        if bursts := [(time, count) for time, count in page.bursts.get(step, ()) if time <= now]:
            due += sum(count for _, count in bursts)
            for time, count in bursts:
                times = np.concatenate([times, np.full(min(count, room - len(times)), time)])
            times.sort()
        leads = self._leads(step, times, shortfall)
        return Births(first + page.burst[at], first + page.burst[at], due, leads)

    def _locate(self, step: int) -> tuple[_Page, int]:
        number, at = divmod(step, _PAGE)
        while len(self._pages) <= number:
            self._pages.append(self._page(len(self._pages) * _PAGE))
        return self._pages[number], at

    def _page(self, first_step: int) -> _Page:
        before = self._pages[-1] if self._pages else None
        ends = np.arange(first_step - 1.0, first_step + _PAGE)
        turns = np.array([self._start, self._stop, *map(self._in_steps, self._plan.knots)])
        knots = np.union1d(ends, turns[(ends[0] < turns) & (turns < ends[-1])])
        middles = (knots[:-1] + knots[1:]) / 2
        (rates,) = evaluate(
            self._plan.rate, {"time": middles / self._rate, "draw": np.ceil(middles).astype(np.int32)}
        )
        gains = np.where(
            (self._start < middles) & (middles < self._stop), np.nan_to_num(rates, posinf=0), 0
        ) * np.diff(knots)
        integral = np.concatenate([[0], np.cumsum(gains) / self._rate]) + (
            before.integral[-1] if before else 0
        )
        streamed = np.floor(np.interp(ends, knots, integral) + 0.5).astype(np.int64).tolist()

        bursts: dict[int, list[tuple[float, int]]] = {}
        totals = np.zeros(_PAGE + 1, np.int64)
        for time, count in self._bursts(ends[0], ends[-1]):
            bursts.setdefault(math.ceil(time), []).append((time, count))
            totals[math.ceil(time) - first_step + 1] += count
        return _Page(
            knots,
            integral,
            streamed,
            (totals.cumsum() + (before.burst[-1] if before else 0)).tolist(),
            bursts,
        )

    def _bursts(self, after: float, until: float) -> list[tuple[float, int]]:
        numbers = np.zeros(1, np.int64)
        if repeat := self._plan.repeat:
            low, high = ((edge - self._start) / (repeat * self._rate) for edge in (after, until))
            numbers = np.arange(max(0, math.floor(low)), max(0, math.ceil(high) + 1))
        times = np.round((self._plan.start + numbers * (repeat or 0)) * self._rate, 6)
        due = (after < times) & (times <= until) & (times < self._stop)
        if self.sites is not None:
            return [(time, self.sites.shape[1]) for time in times[due].tolist()]
        (counts,) = evaluate(self._plan.burst, {"time": times[due] / self._rate, "draw": numbers[due]})
        return [
            (time, int(count))
            for time, count in zip(times[due].tolist(), np.nan_to_num(counts), strict=True)
            if count
        ]

    def _in_steps(self, seconds: float) -> float:
        """Rounded, so that a time that is meant to fall on a frame does."""
        return float(np.round(seconds * self._rate, 6))


def _sites(lattice: Lattice | Structure, backend: Backend) -> NDArray[np.float32]:
    if isinstance(lattice, Structure):
        return lattice.sites.T
    axes = [
        first + lattice.spacing * np.arange(count)
        for first, count in zip(lattice.first, lattice.counts, strict=True)
    ]
    sites = np.stack(np.meshgrid(*[axis.astype(np.float32) for axis in axes], indexing="ij")).reshape(3, -1)
    (keeps,) = evaluate(
        lattice.keeps, {f"site.{axis}": row for axis, row in zip("xyz", sites, strict=True)}, backend=backend
    )
    return sites[:, keeps > 0]
