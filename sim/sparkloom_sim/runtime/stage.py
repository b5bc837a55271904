"""One compiled effect at work: the timelines of its emitters, and the effects that are placed in it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace

from sparkloom_sim.backends import Backend
from sparkloom_sim.compiler import Pipeline
from sparkloom_sim.compiler.system import System
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.runtime.checkpoints import Checkpoints
from sparkloom_sim.runtime.frame import Frame, Layer, Particles
from sparkloom_sim.runtime.looks import LookReader, Rows
from sparkloom_sim.runtime.placement import Placement
from sparkloom_sim.runtime.props import Params, Prop
from sparkloom_sim.runtime.stepper import Stepper
from sparkloom_sim.runtime.timeline import Interrupt, Timeline


class Stage:
    def __init__(self, backend: Backend, checkpoints: Checkpoints) -> None:
        self._backend, self._checkpoints = backend, checkpoints
        self._timelines: dict[Hashable, Timeline] = {}
        self._readers: dict[System, list[LookReader]] = {}
        self.families: list[tuple[Timeline, list[System]]] = []
        self.placed: dict[str, Stage] = {}

    def adopt(self, pipeline: Pipeline) -> None:
        """Keeps whatever the new pipeline has in common with the last."""
        clock, systems, settings = pipeline.clock, pipeline.systems, pipeline.effect.settings
        prewarm = round(settings.prewarm * settings.fps) * settings.substeps
        timelines: dict[Hashable, Timeline] = {}
        families = []
        old = {system.emitter: timeline.stepper for timeline, members in self.families for system in members}
        for family in pipeline.families:
            members = [systems[emitter] for emitter in family]
            key = (clock, prewarm, tuple(member.fingerprint for member in members))
            timeline = self._timelines.get(key) or Timeline(
                Stepper(members, clock, self._backend, old), clock, prewarm, self._checkpoints
            )
            timelines[key] = timeline
            families.append((timeline, members))
        for stale in set(self._timelines.values()) - set(timelines.values()):
            stale.close()
        for node in self.placed.keys() - pipeline.placed.keys():
            for _, stage in self.placed.pop(node).walk():
                for stale in stage._timelines.values():
                    stale.close()
        self.placed = {
            node: self.placed.get(node) or Stage(self._backend, self._checkpoints) for node in pipeline.placed
        }
        for node, stage in self.placed.items():
            stage.adopt(pipeline.placed[node])

        self._readers = {
            system: self._readers.get(system)
            or [LookReader(system, look, self._backend) for look in range(len(system.looks))]
            for system in systems.values()
        }
        self._params = {node: Params(shown) for node, shown in pipeline.presentations.items()}
        self._is_animated = any(shown.changes for shown in pipeline.presentations.values())
        self._props = [
            (node, shown.type)
            for node, shown in pipeline.presentations.items()
            if shown.type != "effect" and not issubclass(catalogue()[shown.type], Renderer)
        ]
        self.pipeline, self.settings, self.prewarm = pipeline, settings, prewarm
        self._timelines, self.families = timelines, families

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Stage]]:
        """This stage and all within it, each with what comes before its nodes' ids."""
        yield prefix, self
        for node, stage in self.placed.items():
            yield from stage.walk(f"{prefix}{node}/")

    def moment(self, number: float) -> tuple[int, float]:
        """A frame number as steps from frame 0, and the seconds that it falls short of them."""
        if isinstance(number, int):
            return number * self.settings.substeps, 0.0
        steps = round(float(number) * self.settings.substeps, 6)
        offset = math.ceil(steps)
        return offset, (offset - steps) / self.pipeline.clock.steps_per_second

    def placement(self, node: str, number: float) -> tuple[Placement, float]:
        """Where a placed effect is on a frame, and its own frame number, negative before it begins."""
        (offset, shortfall), clock = self.moment(number), self.pipeline.clock
        params = self._params[node].at(self.prewarm + offset, shortfall)
        steps = self.prewarm + round(float(number) * self.settings.substeps, 6)
        seconds = (steps % clock.loop_steps if clock.loop_steps else steps) / clock.steps_per_second
        return Placement.of(node, params), round(
            (seconds - params["start"]) * self.placed[node].settings.fps, 6
        )

    def frame(self, number: float, interrupt: Interrupt) -> Frame:
        """Below zero, it has no particles."""
        offset, shortfall = self.moment(max(number, 0))
        looks: dict[System, list[Particles]] = {}
        problems: list[Diagnostic] = []
        for timeline, systems in self.families:
            state = timeline.at(offset, shortfall, interrupt)
            for system, pool in zip(systems, state.pools, strict=False):
                count = pool.tail - pool.head if number >= 0 else 0
                rows = Rows(pool.buffer, pool.buffer.loan, pool.head, count, state.step, shortfall)
                looks[system] = seen = []
                for reader in self._readers[system]:
                    seen.append(Particles(reader, rows))
            if timeline.problems or state.reports:
                problems += *timeline.problems, *state.problems()
            if shortfall:
                state.release()
        params = self._params
        if self._is_animated:
            params = {node: each.at(self.prewarm + offset, shortfall) for node, each in params.items()}
        layers, particles = [], {}
        for system in self._readers:
            particles[system.emitter] = looks[system][0]
            for node, type, attributes, look in system.drawings:
                layers.append(
                    Layer(node, type, params[node], system.emitter, looks[system][look], attributes)
                )
        props = [Prop(node, type, params[node]) for node, type in self._props]

        for node, stage in self.placed.items():
            place, inner_number = self.placement(node, max(number, 0))
            inner = stage.frame(inner_number if number >= 0 else -1, interrupt)
            particles |= {place.name(emitter): each.placed(place) for emitter, each in inner.items()}
            layers += [
                layer._replace(
                    node=place.name(layer.node),
                    params=place.params(layer.type, layer.params),
                    emitter=place.name(layer.emitter),
                    particles=layer.particles.placed(place),
                )
                for layer in inner.layers
            ]
            props += [
                Prop(place.name(prop.node), prop.type, place.params(prop.type, prop.params))
                for prop in inner.props
                if prop.type not in ("camera", "picture")
            ]
            problems += [replace(problem, node=place.name(problem.node)) for problem in inner.problems]
        return Frame(
            number, number / self.settings.fps, tuple(layers), tuple(props), tuple(problems), particles
        )
