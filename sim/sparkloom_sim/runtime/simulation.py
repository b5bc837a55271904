"""The way in: seek any frame of an effect, and keep up with edits."""

from __future__ import annotations

import math
from collections.abc import Hashable

from sparkloom_sim.backends import make_backend
from sparkloom_sim.compiler import Pipeline, compile_effect
from sparkloom_sim.compiler.system import System
from sparkloom_sim.document import Effect
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.frame import Frame, Layer, Particles
from sparkloom_sim.runtime.looks import LookReader, Rows
from sparkloom_sim.runtime.stepper import Stepper
from sparkloom_sim.runtime.timeline import Interrupt, Timeline

DEFAULT_BUDGET = 512 * 2**20


class Simulation:
    """Use it from one thread at a time. Its frames can go to any thread.

    `threads=None` uses every core. `memory_budget` is the most bytes that checkpoints may take.
    """

    def __init__(
        self,
        effect: Effect,
        backend: str = "fused",
        threads: int | None = None,
        memory_budget: int = DEFAULT_BUDGET,
    ) -> None:
        self._backend = make_backend(backend, threads)
        self._checkpoints = Checkpoints(memory_budget)
        self._timelines: dict[Hashable, Timeline] = {}
        self._readers: dict[System, list[LookReader]] = {}
        self._adopt(effect, compile_effect(effect))

    def update(self, effect: Effect) -> None:
        """Switches to an edited effect, and keeps whatever the edit leaves valid."""
        self._adopt(effect, compile_effect(effect, self._pipeline))

    @property
    def effect(self) -> Effect:
        return self._effect

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self._pipeline.diagnostics

    @property
    def checkpoint_bytes(self) -> int:
        return self._checkpoints.used

    @property
    def cached(self) -> range:
        """The frames that have been simulated, and so are a short replay from a checkpoint."""
        furthest = min((timeline.furthest for timeline in self._timelines.values()), default=-1)
        return range(furthest // self._effect.settings.substeps + 1)

    def seek(self, frame: float, interrupt: Interrupt = None) -> Frame:
        """The effect at a frame number, which may have a fraction. The order of seeks never matters.

        `interrupt` is asked between steps. If it returns True, this raises Interrupted.
        """
        settings = self._effect.settings
        if not 0 <= frame * settings.substeps < 2**30:
            raise ValueError(f"A frame number runs from 0 to {2**30 // settings.substeps:,}, not {frame}.")
        steps = round(float(frame) * settings.substeps, 6)
        offset = math.ceil(steps)
        shortfall = (offset - steps) / self._pipeline.clock.steps_per_second

        looks: dict[System, list[Particles]] = {}
        problems: list[Diagnostic] = []
        for timeline, systems in self._families:
            with timeline.at(offset, shortfall, interrupt) as state:
                for system, pool in zip(systems, state.pools, strict=True):
                    rows = Rows(pool.buffer, pool.buffer.lend(), pool.head, len(pool), state.step, shortfall)
                    looks[system] = [Particles(reader, rows) for reader in self._readers[system]]
                problems += *timeline.problems, *state.problems()
        layers = tuple(
            Layer(drawing.node, drawing.type, drawing.params, system.emitter, looks[system][drawing.look])
            for system in self._readers
            for drawing in system.drawings
        )
        particles = {system.emitter: looks[system][0] for system in self._readers}
        camera = self._pipeline.camera and (self._pipeline.camera, self._prewarm_steps + offset, shortfall)
        return Frame(frame, frame / settings.fps, layers, tuple(problems), particles, camera)

    def _adopt(self, effect: Effect, pipeline: Pipeline) -> None:
        clock, systems = pipeline.clock, pipeline.systems
        prewarm_steps = round(effect.settings.prewarm * effect.settings.fps) * effect.settings.substeps
        timelines, families = {}, []
        for family in pipeline.families:
            members = [systems[emitter] for emitter in family]
            key = (clock, prewarm_steps, tuple(member.fingerprint for member in members))
            timeline = self._timelines.get(key) or Timeline(
                Stepper(members, clock, self._backend), clock, prewarm_steps, self._checkpoints
            )
            timelines[key] = timeline
            families.append((timeline, members))
        for stale in set(self._timelines.values()) - set(timelines.values()):
            self._checkpoints.forget(stale.owner)
        self._readers = {
            system: self._readers.get(system)
            or [LookReader(system, look, self._backend) for look in system.looks]
            for system in systems.values()
        }
        self._effect, self._pipeline, self._prewarm_steps = effect, pipeline, prewarm_steps
        self._timelines, self._families = timelines, families
