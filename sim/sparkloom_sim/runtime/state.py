"""All that a family's next step depends on."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sparkloom_sim.backends import Words
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.nodes.flight import Report
from sparkloom_sim.runtime.pool import Pool


class Snapshot(NamedTuple):
    step: int
    rows: tuple[Words, ...]
    next_ids: tuple[int, ...]
    reports: Counter[Report]

    @property
    def size(self) -> int:
        return sum(rows.nbytes + 256 for rows in self.rows)


@dataclass
class State:
    step: int
    pools: list[Pool]
    next_ids: list[int]
    reports: Counter[Report] = field(default_factory=Counter)
    whole_from: int = -1  # before this step it lacks particles, because it did not begin at the beginning

    def snapshot(self, *, copy: bool = True) -> Snapshot:
        rows = tuple(pool.rows.copy() if copy else pool.rows for pool in self.pools)
        return Snapshot(self.step, rows, tuple(self.next_ids), self.reports.copy())

    def release(self) -> None:
        for pool in self.pools:
            pool.release()

    def problems(self) -> list[Diagnostic]:
        return [
            Diagnostic(report.node, "warning", report.message.format(count=count))
            for report, count in sorted(self.reports.items())
        ]
