"""What the runtime needs to work out an untriggered emitter's births without simulating."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from sparkloom_sim.backends import evaluate
from sparkloom_sim.compiler.layout import columns_like, named
from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.random import scramble
from sparkloom_sim.expr.trace import Kind, column, traced
from sparkloom_sim.expr.vectors import ORIGIN
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes import Particle
from sparkloom_sim.nodes.emitter import Emitter
from sparkloom_sim.nodes.sources import Built, Source
from sparkloom_sim.params import Keys

MOST_SITES = 8_000_000


@dataclass(frozen=True, eq=False)
class Lattice:
    first: tuple[float, ...]  # the lowest site, in the shape's coordinates
    counts: tuple[int, ...]
    spacing: float
    keeps: Kernel  # of `site`: 1 where the shape covers it

    @property
    def digest(self) -> Hashable:
        return self.first, self.counts, self.spacing, self.keeps.fingerprint


@dataclass(frozen=True, eq=False)
class BirthPlan:
    start: float
    stop: float
    repeat: float | None
    knots: tuple[float, ...]  # times at which the rate may turn or jump
    rate: Kernel  # of `time` and `draw`, which is the source of its randomness
    burst: Kernel
    sites: Lattice | Structure | None

    @property
    def fingerprint(self) -> Hashable:
        sites = self.sites and self.sites.digest
        return (
            self.start,
            self.stop,
            self.repeat,
            self.knots,
            self.rate.fingerprint,
            self.burst.fingerprint,
            sites,
        )


def plan_births(emitter: Source) -> BirthPlan | None:
    if isinstance(emitter, Built):
        nothing = lower({"none": traced(0)})
        return BirthPlan(emitter.stored("start"), np.inf, None, (), nothing, nothing, emitter.structure())
    if emitter.triggered or not isinstance(emitter, Emitter):
        return None
    emitter = emitter.at(Particle(time=column("time"), key=scramble(column("draw", Kind.INT))))
    keyed = [
        value
        for name in ("rate", "variance", "per_metre", "position")
        if isinstance(value := emitter.stored(name), Keys)
    ]
    filled, stop = emitter.stored("fill") is not None, emitter.stored("stop")
    return BirthPlan(
        start=emitter.stored("start"),
        stop=np.inf if stop is None else stop,
        repeat=None if filled else emitter.stored("repeat"),
        knots=tuple(sorted({key.time for value in keyed for key in value.keys})),
        rate=lower({"rate": traced(0) if filled else emitter.births_per_second()}),
        burst=lower({"burst": emitter.births_in_burst()}),
        sites=_lattice(emitter.at(Particle(time=traced(emitter.stored("start"))))) if filled else None,
    )


def _lattice(emitter: Emitter) -> Lattice:
    """Sites at the centres of cells, centred on the shape, so that a box holds exactly its volume's worth."""
    shape, spacing = emitter.geometry(), emitter.stored("fill")
    corners = shape.bounds()
    low, high = (
        evaluate(lower(named("low", corners[0]) | named("high", corners[1]))).reshape(2, 3).astype(float)
    )
    counts = np.maximum(np.floor((high - low) / spacing + 1e-3), 1)
    if not counts.prod() <= MOST_SITES:
        raise EffectError(f"a fill at this spacing has more than {MOST_SITES:,} sites. Use a wider one.")
    distance, near = shape.nearest(columns_like("site", ORIGIN)).distance, emitter.fill
    if emitter.surface and (shape.solid or emitter.shape == "mesh"):
        keeps = (distance <= near * 0.01) & (distance > near * -0.99)
    else:  # a tilted triangle passes between sites, and keeps those next to it
        keeps = distance <= near * (0.5 if emitter.shape == "triangle" else 0.01)
    first = (low + high - (counts - 1) * spacing) / 2
    return Lattice(tuple(first), tuple(counts.astype(int)), spacing, lower({"keeps": keeps.to_float()}))
