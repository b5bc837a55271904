"""The way in: seek any frame of an effect, and keep up with edits."""

from __future__ import annotations

from sparkloom_sim.backends import make_backend
from sparkloom_sim.compiler import Pipeline, compile_effect
from sparkloom_sim.document import Effect
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.frame import Frame
from sparkloom_sim.runtime.inspection import Inspector
from sparkloom_sim.runtime.stage import Stage
from sparkloom_sim.runtime.timeline import Interrupt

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
        if not isinstance(effect, Effect):
            raise TypeError(
                f"A Simulation takes an Effect, such as sl.load gives, not {type(effect).__name__}."
            )
        self.backend = backend
        self._checkpoints = Checkpoints(memory_budget)
        running = make_backend(backend, threads)
        self._stage = Stage(running, self._checkpoints)
        self._stage.adopt(compile_effect(effect))
        self._effect = effect
        self.inspect = Inspector(self._stage, running, self._checkpoints)

    def update(self, effect: Effect) -> None:
        """Switches to an edited effect, and keeps whatever the edit leaves valid."""
        self._stage.adopt(compile_effect(effect, self._stage.pipeline))
        self._effect = effect

    @property
    def paths(self) -> dict[str, list[str]]:
        """For each emitter, the ids of the nodes that its particles pass through, itself first."""
        return {
            prefix + emitter: [prefix + node for node in path]
            for prefix, stage in self._stage.walk()
            for emitter, path in stage.pipeline.paths.items()
        }

    @property
    def interacting(self) -> set[str]:
        """The emitters whose particles act on each other."""
        return {
            prefix + emitter
            for prefix, stage in self._stage.walk()
            for emitter, system in stage.pipeline.systems.items()
            if system.solving
        }

    @property
    def files(self) -> list[str]:
        """The files that the effect and those placed in it name. Call `update` when one changes."""
        return [path for _, stage in self._stage.walk() for path in stage.pipeline.effect.files]

    @property
    def memory_budget(self) -> int:
        return self._checkpoints.budget

    @property
    def effect(self) -> Effect:
        return self._effect

    @property
    def pipeline(self) -> Pipeline:
        return self._stage.pipeline

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self._stage.pipeline.diagnostics

    @property
    def checkpoint_bytes(self) -> int:
        return self._checkpoints.used

    @property
    def cached(self) -> range:
        """The frames up to the furthest reached, which are all a short replay away."""
        furthest = min((timeline.furthest for timeline, _ in self._stage.families), default=-1)
        return range(furthest // self._effect.settings.substeps + 1)

    def fill_cache(self, interrupt: Interrupt = None) -> None:
        """Simulates what is left of the timeline, so that any later seek is short. It can be interrupted."""
        for _, stage in self._stage.walk():
            for timeline, _ in stage.families:
                timeline.fill(stage.moment(stage.settings.last_frame)[0], interrupt)

    def seek(self, frame: float, interrupt: Interrupt = None) -> Frame:
        """The effect at a frame number, which may have a fraction. The order of seeks never matters.

        `interrupt` is asked between steps. If it returns True, this raises Interrupted.
        """
        settings = self._effect.settings
        if not 0 <= frame * settings.substeps < 2**30:
            raise ValueError(f"A frame number runs from 0 to {2**30 // settings.substeps:,}, not {frame}.")
        return self._stage.frame(frame, interrupt)
