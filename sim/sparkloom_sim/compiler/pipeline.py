"""Compiles a whole effect. A half-wired graph is normal: whatever can run, runs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sparkloom_sim.compiler.layout import named
from sparkloom_sim.compiler.system import System, compile_system
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.document import Effect
from sparkloom_sim.errors import Diagnostic, suggest
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import SHORTFALL, STEP
from sparkloom_sim.nodes import PARTICLES, Particle, catalogue
from sparkloom_sim.nodes.emitter import Emitter
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.nodes.scene import Camera


class _Compiled(NamedTuple):
    system: System
    diagnostics: tuple[Diagnostic, ...]
    nodes: tuple[str, ...]  # all that its trace looked at
    context: object  # what they were like


@dataclass(frozen=True, eq=False)
class Pipeline:
    clock: Clock
    compiled: Mapping[str, _Compiled]
    families: list[tuple[str, ...]]
    camera: Kernel | None  # gives position, target and field of view
    diagnostics: tuple[Diagnostic, ...]

    @property
    def systems(self) -> dict[str, System]:
        return {emitter: compiled.system for emitter, compiled in self.compiled.items()}


def compile_effect(effect: Effect, previous: Pipeline | None = None) -> Pipeline:
    """Systems that an edit left alone are taken from `previous` without being traced again."""
    wiring, earlier = Wiring(effect), previous.compiled if previous else {}
    compiled = {}
    for emitter in wiring.emitters:
        old = earlier.get(emitter)
        unchanged = old and old.context == _context(wiring, emitter, old.nodes)
        compiled[emitter] = old if old and unchanged else _compile(wiring, emitter)

    tracer = Tracer(wiring)
    for node_id in effect.by_id.keys() - {node for item in compiled.values() for node in item.nodes}:
        tracer.node(node_id, Particle())  # finds the faults of nodes that are not yet wired
    camera = _camera(tracer)
    found = {*tracer.diagnostics, *_wiring_problems(wiring, compiled)}.union(
        *[item.diagnostics for item in compiled.values()]
    )
    order = {node.id: place for place, node in enumerate(effect.nodes)}
    diagnostics = tuple(sorted(found, key=lambda item: (order[item.node], item.severity, item.message)))
    return Pipeline(wiring.clock, compiled, wiring.families(), camera, diagnostics)


def diagnose(effect: Effect) -> tuple[Diagnostic, ...]:
    """What is wrong with an effect's nodes, found without simulating it."""
    return compile_effect(effect).diagnostics


def _context(wiring: Wiring, emitter: str, nodes: tuple[str, ...]) -> object:
    relatives = [wiring.parents(member) for member in (emitter, *sorted(wiring.children[emitter]))]
    shared = wiring.clock, wiring.effect.settings.integrator, wiring.cameras[:1]
    return (
        shared,
        relatives,
        emitter in wiring.descendants(emitter),
        [wiring.signature(node) for node in nodes],
    )


def _compile(wiring: Wiring, emitter_id: str) -> _Compiled:
    tracer = Tracer(wiring)
    emitter = tracer.node(emitter_id, Particle())
    system = (
        tracer.guarded(emitter_id, lambda: compile_system(tracer, emitter), None)
        if isinstance(emitter, Emitter)
        else None
    )
    if system is None:  # an emitter that cannot run is still in every frame, with no particles
        system = _compile(Wiring(Effect().with_node(emitter_id, "emitter", rate=0)), emitter_id).system
    nodes = tuple(sorted(tracer.touched))
    return _Compiled(system, tuple(tracer.diagnostics), nodes, _context(wiring, emitter_id, nodes))


def _camera(tracer: Tracer) -> Kernel | None:
    camera = tracer.camera(Particle(time=tracer.clock.time(STEP, SHORTFALL)))
    if not isinstance(camera, Camera):
        return None
    return lower(named("position", camera.position) | named("target", camera.target) | {"fov": camera.fov})


def _wiring_problems(wiring: Wiring, compiled: Mapping[str, _Compiled]) -> Iterator[Diagnostic]:
    reached = {node for path in wiring.paths.values() for node in path}
    for node in wiring.effect.nodes:
        if node.declaration is None:
            yield Diagnostic(
                node.id, "error", f"unknown node type '{node.type}'. {suggest(node.type, catalogue())}"
            )
        elif PARTICLES in node.declaration.inputs and node.id not in reached:
            yield Diagnostic(node.id, "warning", "no particles reach it: wire it to an emitter's stream.")
    for emitter, item in compiled.items():
        failed = any(found.node == emitter and found.severity == "error" for found in item.diagnostics)
        if not (item.system.drawings or wiring.children[emitter] or failed):
            yield Diagnostic(
                emitter,
                "warning",
                "nothing draws its particles: wire its stream to a renderer, such as Sprites.",
            )
    for spare in wiring.cameras[1:]:
        yield Diagnostic(spare, "warning", f"is not used: the effect's camera is '{wiring.cameras[0]}'.")
