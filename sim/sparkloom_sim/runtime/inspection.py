"""Questions about why an effect does what it does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim.backends import Backend, evaluate
from sparkloom_sim.compiler import probes
from sparkloom_sim.compiler.presentation import present_values
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.props import Params
from sparkloom_sim.runtime.stage import Stage
from sparkloom_sim.runtime.story import Hit, Story, follow, tell
from sparkloom_sim.runtime.timeline import Interrupt


class Cost(NamedTuple):
    seconds: float  # to move its particles on by one frame, lately
    pool_bytes: int
    checkpoint_bytes: int


class Inspector:
    """It shares its simulation's thread, and never moves the simulation from where it is."""

    def __init__(self, stage: Stage, backend: Backend, checkpoints: Checkpoints) -> None:
        self._stage, self._backend, self._checkpoints = stage, backend, checkpoints

    def story(
        self, emitter: str, particle_id: int, frame: float, interrupt: Interrupt = None
    ) -> Story | None:
        """A particle's past and future, up to the end of the timeline or `frame`, whichever is later.

        In a placed effect, the path is shown where that effect is on `frame`.
        """
        return self._story(self._stage, emitter, particle_id, frame, interrupt)

    def _story(
        self, stage: Stage, emitter: str, particle_id: int, frame: float, interrupt: Interrupt
    ) -> Story | None:
        for timeline, systems in stage.families:
            for place, system in enumerate(systems):
                if system.emitter == emitter and system.solving:
                    return follow(timeline, place, particle_id, stage.moment(frame)[0], interrupt)
                if system.emitter == emitter:
                    last, _ = stage.moment(max(frame, stage.settings.last_frame))
                    return tell(timeline, place, system, particle_id, last, self._backend, interrupt)
        node = next((node for node in stage.placed if emitter.startswith(f"{node}/")), None)
        if node is None:
            return None
        (placement, number), inner = stage.placement(node, frame), stage.placed[node]
        story = self._story(inner, emitter[len(node) + 1 :], particle_id, max(number, 0), interrupt)
        if story is None:
            return None
        delay = frame / stage.settings.fps - number / inner.settings.fps
        hits = [
            Hit(
                placement.name(hit.node),
                hit.time + delay,
                tuple(placement.points(np.array([hit.position]))[0].tolist()),
            )
            for hit in story.hits
        ]
        return story._replace(
            times=story.times + delay, positions=placement.points(story.positions), hits=tuple(hits)
        )

    def values(self, node: str, frame: float) -> Mapping[str, Any]:
        """A node's parameters on a frame, through keys and wires. A range gives its middle."""
        offset, shortfall = self._stage.moment(frame)
        return Params(present_values(self._tracer(), node), self._stage.prewarm + offset, shortfall)

    def field(self, node: str, points: ArrayLike, frame: float) -> NDArray[np.float32]:
        """The acceleration that a force gives a still particle of 1 kg, at each of (n, 3) points."""
        offset, shortfall = self._stage.moment(frame)
        columns = {
            f"point.{axis}": part for axis, part in zip("xyz", np.asarray(points, float).T, strict=True)
        }
        return evaluate(
            probes.field(self._tracer(), node),
            columns,
            step=self._stage.prewarm + offset,
            shortfall=shortfall,
        ).T

    def counts(self, *, simulate: bool = True) -> dict[str, NDArray[np.int64]]:
        """Each of the effect's own emitters' live count, on every frame up to the furthest reached.

        A seek may skip frames. Without `simulate`, the counts end at the first that it skipped.
        """
        counts: dict[str, NDArray[np.int64]] = {}
        for timeline, systems in self._stage.families:
            if simulate and timeline.furthest >= 0:
                timeline.fill(timeline.furthest, None)
            table = np.array(timeline.counts[:: self._stage.settings.substeps], np.int64)
            counts |= dict(
                zip([each.emitter for each in systems], table.reshape(-1, len(systems)).T, strict=True)
            )
        return counts

    def costs(self) -> dict[str, Cost]:
        return {
            prefix + system.emitter: Cost(
                timeline.stepper.members[place].seconds * stage.settings.substeps,
                timeline.pool_bytes(place),
                sum(saved.rows[place].nbytes for saved in self._checkpoints.of(timeline.owner)),
            )
            for prefix, stage in self._stage.walk()
            for timeline, systems in stage.families
            for place, system in enumerate(systems)
        }

    def _tracer(self) -> Tracer:
        return Tracer(Wiring(self._stage.pipeline.effect))
