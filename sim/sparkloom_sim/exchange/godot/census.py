"""Godot needs a fixed number of slots. This plays the effect to find out how many, and where they go."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import make_backend
from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.document import Effect
from sparkloom_sim.exchange.godot.lineage import Generation, Lineage
from sparkloom_sim.exchange.job import Job
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.params import Range
from sparkloom_sim.runtime.frame import Particles
from sparkloom_sim.runtime.schedule import Schedule
from sparkloom_sim.runtime.simulation import Simulation

LONGEST_OVERTIME = 20  # seconds past the timeline's end that it waits for long lives to end
_FOR_THE_IDLE = 256  # births, for an emitter that makes none until a parameter is raised
_SAMPLES = 256  # positions from each emitter on each frame


class Slots(NamedTuple):
    counts: list[int]  # for the first generation, which takes turns; then for the children of one parent
    span: int  # steps from a first birth to the end of its last descendant
    origin: int  # the step of frame 0
    sites: NDArray[np.float32] | None
    is_capped: bool  # whether a birth has to find its slot empty


class _Tally:
    def __init__(self) -> None:
        self.oldest, self.largest = 0.0, 0.0
        self.places: list[NDArray[np.float32]] = []
        self.children: defaultdict[int, Counter[int]] = defaultdict(Counter)  # by parent emitter, then parent
        self._newest, self._seen, self._first = -1, 0, 0

    def add(self, particles: Particles) -> None:
        if not len(particles):
            return
        stride = len(particles) // _SAMPLES + 1
        self.oldest = max(self.oldest, float(particles.age.max()))
        self.largest = max(self.largest, float(np.nan_to_num(particles.size, posinf=0).max()))
        self.places.append(particles.position[::stride].copy())
        new = (particles.id > self._newest) & (particles.parent >= 0)
        if not new.any():
            return
        self._first = self._first if self._seen else int(particles.id[new].min())
        self._newest, self._seen = int(particles.id.max()), self._seen + int(new.sum())
        several = "parent_emitter" in particles.names
        sources = particles.attribute("parent_emitter")[new] if several else np.zeros(new.sum(), int)
        for source in np.unique(sources).tolist():
            parents, counts = np.unique(particles.parent[new][sources == source], return_counts=True)
            self.children[source].update(dict(zip(parents.tolist(), counts.tolist(), strict=True)))

    def most_children(self, source: int) -> int:
        """Those that died before any frame showed them left gaps in the ids, and count too."""
        most = max(self.children[source].values(), default=0)
        return round(most * (self._newest - self._first + 1) / self._seen) if most else 0


class Census:
    def __init__(self, effect: Effect, seconds: float, job: Job, progress: Callable[[float], object]) -> None:
        """Covers the prewarm, then `seconds`, then the lives begun by then. `progress` is told a share."""
        self._effect, self._wiring, self._job = effect, Wiring(effect), job
        self.tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
        settings, self.frames = effect.settings, 0
        cold = _lasting_a_frame(effect).with_setting("prewarm", 0)
        simulation = Simulation(cold, backend=job.backend, memory_budget=0)
        overtime = 0.0
        while self.frames <= (last := (settings.prewarm + seconds + overtime) * settings.fps):
            job.check_interrupt()
            frame = simulation.seek(self.frames, job.interrupt)
            for emitter, particles in frame.items():
                self.tallies[emitter].add(particles)
            overtime = min(sum(tally.oldest for tally in self.tallies.values()), LONGEST_OVERTIME)
            progress(self.frames / last)
            self.frames += 1

    def slots(
        self,
        lineage: Lineage,
        clock: Clock,
        prewarm: int,
        live: Collection[Hashable],
        headroom: float,
    ) -> Slots:
        def room(*generations: Generation) -> float:
            kernels = [kernel for each in generations for kernel in (each.spawn, each.step)]
            if generations[0] is first:
                kernels += lineage.births.rate, lineage.births.burst
            return headroom if any(name in live for each in kernels for name in each.uniform_names) else 1

        generations, first = lineage.generations, lineage.generations[0]
        frame = self._effect.settings.substeps
        span = sum(
            self.tallies[each.emitter].oldest * clock.steps_per_second + 2 * frame for each in generations
        )
        span = math.ceil(1.02 * span)  # a rare particle outlives all that were seen
        origin = prewarm
        if clock.loop_steps:  # the first such moment of a loop by which nothing alive remembers the start
            origin = span + (prewarm - span) % clock.loop_steps
        schedule = Schedule(lineage.births, clock, make_backend(self._job.backend))
        steps = range(self.frames * frame + 2 * span)
        born = np.array([schedule.births(step, 0, 0).first_id for step in steps])
        at_once, spare = int((born[span:] - born[:-span]).max()), room(*generations)
        counts = [(at_once or _FOR_THE_IDLE * (spare > 1)) * spare]
        for parent, child in pairwise(generations):
            source = self._wiring.parents(child.emitter).index(parent.emitter)
            most = max(self.tallies[child.emitter].most_children(source), self._burst(child.emitter))
            counts.append((most or room(parent) > 1) * room(parent))
        cap = self._effect.by_id[first.emitter].params["cap"]
        # A cap that most births would meet matters more than which of them get through.
        is_capped = cap is not None and counts[0] > 2.5 * cap
        counts[0] = cap if is_capped else counts[0]
        return Slots([math.ceil(count) for count in counts], span, origin, schedule.sites, is_capped)

    def _burst(self, emitter: str) -> int:
        burst = self._effect.by_id[emitter].params["burst"]
        return int(
            max(burst.low, burst.high) if isinstance(burst, Range) else burst if isinstance(burst, int) else 1
        )


def _lasting_a_frame(effect: Effect) -> Effect:
    """A particle that dies at birth, only to pass an event on, must be seen to be counted."""
    least = 1.001 / effect.settings.fps
    for node in effect.nodes:
        lifetime = node.params["lifetime"] if node.type == "emitter" else None
        if isinstance(lifetime, Range) and min(lifetime.low, lifetime.high) < least:
            effect = effect.with_param(
                node.id, "lifetime", Range(max(lifetime.low, least), max(lifetime.high, least))
            )
        elif isinstance(lifetime, float) and lifetime < least:
            effect = effect.with_param(node.id, "lifetime", least)
    return effect
