"""Compiles a whole effect. A half-wired graph is normal: whatever can run, runs."""

from __future__ import annotations

import gc
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from sparkloom_sim.compiler.ageless import ageless_wires
from sparkloom_sim.compiler.births import plan_births
from sparkloom_sim.compiler.placing import placed_effect, placements
from sparkloom_sim.compiler.presentation import Presentation, present
from sparkloom_sim.compiler.rebinding import new_uniforms
from sparkloom_sim.compiler.system import System, compile_system, interacting
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.compiler.wiring import MOST_USES, Wiring, joined
from sparkloom_sim.document import Effect, flattened
from sparkloom_sim.document.groups import MOST_EXPANDED
from sparkloom_sim.errors import Diagnostic, EffectError, suggest
from sparkloom_sim.nodes import PARTICLES, Particle, catalogue
from sparkloom_sim.nodes.grouping import Boundary
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.nodes.roles import Presented, Renderer
from sparkloom_sim.nodes.scene import MOST_LIGHTS
from sparkloom_sim.nodes.sources import Source


class _Compiled(NamedTuple):
    system: System
    diagnostics: tuple[Diagnostic, ...]
    nodes: tuple[str, ...]  # all that its trace looked at
    context: object  # how they were wired
    params: Mapping[str, Mapping[str, Any]]  # and their values
    pinned: set[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Pipeline:
    effect: Effect  # with its groups opened out
    paths: Mapping[str, list[str]]
    placed: Mapping[str, Pipeline]  # by the node that places it
    clock: Clock
    compiled: Mapping[str, _Compiled]
    families: list[tuple[str, ...]]  # emitters that events or interactions tie together
    presentations: Mapping[str, Presentation]  # by node
    diagnostics: tuple[Diagnostic, ...]

    @property
    def systems(self) -> dict[str, System]:
        return {emitter: compiled.system for emitter, compiled in self.compiled.items()}


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Tracing makes many objects and frees few, so the cycle collector would walk them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def compile_effect(effect: Effect, previous: Pipeline | None = None) -> Pipeline:
    """Systems that an edit left alone are taken from `previous` without being traced again."""
    try:
        wiring = _within_limits(effect)
    except EffectError as error:
        marked = max(effect.nodes, key=lambda node: node.emits)
        refusal = Diagnostic(marked.id, "error", f"nothing runs: {error.reason}")
        return replace(compile_effect(Effect(effect.name, effect.settings)), diagnostics=(refusal,))
    effect, earlier = wiring.effect, previous.compiled if previous else {}
    compiled = {}
    for emitter in wiring.emitters:
        old = earlier.get(emitter)
        unchanged = old and old.context == _context(wiring, emitter, old.nodes)
        compiled[emitter] = (old and unchanged and _rebound(wiring, emitter, old)) or _compile(
            wiring, emitter
        )

    tracer = Tracer(wiring)
    for node_id in effect.by_id.keys() - {node for item in compiled.values() for node in item.nodes}:
        tracer.node(node_id, Particle())  # finds the faults of nodes that are not yet wired
    presentations = {
        node.id: shown
        for node in effect.nodes
        if node.declaration
        and issubclass(node.declaration, Presented)
        and (shown := present(tracer, node.id))
    }
    placed = _compile_placed(tracer, previous)
    found = {*tracer.diagnostics, *_wiring_problems(wiring, compiled)}.union(
        *[item.diagnostics for item in compiled.values()]
    )
    order = {node.id: place for place, node in enumerate(effect.nodes)}
    diagnostics = tuple(sorted(found, key=lambda item: (order[item.node], item.severity, item.message)))
    diagnostics += tuple(
        replace(item, node=f"{node}/{item.node}")
        for node, inner in placed.items()
        for item in inner.diagnostics
    )
    ties = [{emitter, *children} for emitter, children in wiring.children.items()]
    families = joined([*ties, *interacting(item.system for item in compiled.values())])
    return Pipeline(
        effect, wiring.paths, placed, wiring.clock, compiled, families, presentations, diagnostics
    )


def _within_limits(effect: Effect) -> Wiring:
    wiring = Wiring(flattened(effect))
    if wiring.uses > MOST_USES:
        raise EffectError(
            f"an effect has at most {MOST_USES:,} nodes, counting a shared one for each emitter."
        )
    return wiring


def _compile_placed(tracer: Tracer, previous: Pipeline | None) -> dict[str, Pipeline]:
    placed, budget = {}, MOST_EXPANDED
    for node in placements(tracer.wiring.effect):
        if found := tracer.guarded(node.id, partial(placed_effect, node, budget), None):
            placed[node.id] = compile_effect(found[0], previous.placed.get(node.id) if previous else None)
            budget -= found[1]
    return placed


def diagnose(effect: Effect) -> tuple[Diagnostic, ...]:
    """What is wrong with an effect's nodes, found without simulating it."""
    return compile_effect(effect).diagnostics


def _context(wiring: Wiring, emitter: str, nodes: tuple[str, ...]) -> object:
    relatives = [wiring.parents(member) for member in (emitter, *sorted(wiring.children[emitter]))]
    shared = wiring.clock, wiring.effect.settings.integrator, wiring.cameras[:1]
    return (
        shared,
        relatives,
        emitter in wiring.circular,
        [wiring.signature(node) for node in nodes],
    )


def _compile(wiring: Wiring, emitter_id: str) -> _Compiled:
    tracer = Tracer(wiring)
    emitter = tracer.node(emitter_id, Particle())
    system = (
        tracer.guarded(emitter_id, lambda: compile_system(tracer, emitter), None)
        if isinstance(emitter, Source)
        else None
    )
    if system is None:  # an emitter that cannot run is still in every frame, with no particles
        (idle,) = Effect().with_node("idle", "emitter", rate=0).nodes
        alone = Effect(nodes=(replace(idle, id=emitter_id),))  # inside a group, its id has a /
        system = _compile(Wiring(alone), emitter_id).system
    return _remembered(tracer, system, tracer.pinned)


def _remembered(tracer: Tracer, system: System, pinned: set[tuple[str, str]]) -> _Compiled:
    wiring, nodes = tracer.wiring, tuple(sorted(tracer.touched))
    params = {node: wiring.effect.by_id[node].params for node in nodes}
    diagnostics = (*tracer.diagnostics, *ageless_wires(wiring, system.emitter, system.probes.stream.born))
    return _Compiled(system, diagnostics, nodes, _context(wiring, system.emitter, nodes), params, pinned)


def _rebound(wiring: Wiring, emitter_id: str, old: _Compiled) -> _Compiled | None:
    """The old system with the effect's present values, or None if they change its maths."""
    changed = [
        wiring.effect.by_id[node]
        for node in old.nodes
        if wiring.effect.by_id[node].params != old.params[node]
    ]
    if not changed:
        return old
    bits: dict[Hashable, int] = {}
    for node in changed:
        for name, param in node.declaration.params.items() if node.declaration else ():
            if (before := old.params[node.id][name]) != node.params[name]:
                new = (
                    None
                    if (node.id, name) in old.pinned
                    else new_uniforms(node.id, param, before, node.params[name])
                )
                if new is None:
                    return None
                bits.update(new)
    tracer = Tracer(wiring)
    emitter = {node: tracer.node(node, Particle()) for node in old.nodes}[emitter_id]  # checks them all again
    if not isinstance(emitter, Source):
        return None
    births = old.system.births
    if not {node.id for node in changed} <= set(
        wiring.paths[emitter_id][1:]
    ):  # births read nothing downstream
        births = tracer.guarded(emitter_id, partial(plan_births, emitter), None)
    if any(found.severity == "error" for found in (*old.diagnostics, *tracer.diagnostics)):
        return None
    return _remembered(tracer, old.system.with_uniforms(bits, births), old.pinned)


def _wiring_problems(wiring: Wiring, compiled: Mapping[str, _Compiled]) -> Iterator[Diagnostic]:
    nearest_type = cache(partial(suggest, known=catalogue()))
    reached = {node for path in wiring.paths.values() for node in path}
    for node in wiring.effect.nodes:
        if node.muted:
            continue
        if node.declaration is None:
            yield Diagnostic(node.id, "error", f"unknown node type '{node.type}'. {nearest_type(node.type)}")
        elif issubclass(node.declaration, Boundary):
            yield Diagnostic(node.id, "warning", "only works inside a group.")
        elif PARTICLES in node.declaration.inputs and node.id not in reached:
            yield Diagnostic(node.id, "warning", "no particles reach it: wire it to an emitter's stream.")
    for emitter, item in compiled.items():
        failed = any(found.node == emitter and found.severity == "error" for found in item.diagnostics)
        muted = any(wiring.effect.by_id[node].muted for node in wiring.paths[emitter])
        if not (item.system.drawings or wiring.children[emitter] or failed or muted):
            yield Diagnostic(
                emitter,
                "warning",
                "nothing draws its particles: wire its stream to a renderer, such as Sprites.",
            )
        for drawing in () if failed else item.system.drawings:
            renderer = catalogue()[drawing.type]
            if issubclass(renderer, Renderer) and (reason := renderer.misfit(item.system.structure)):
                yield Diagnostic(drawing.node, "warning", f"draws nothing of '{emitter}': {reason}")
    for kind, most in (("camera", 1), ("picture", 1), ("light", MOST_LIGHTS)):
        alike = [node.id for node in wiring.effect.nodes if node.type == kind and not node.muted]
        reason = (
            f"the effect's {kind} is '{alike[0]}'" if alike and most == 1 else f"only {most} {kind}s shine"
        )
        for spare in alike[most:]:
            yield Diagnostic(spare, "warning", f"is not used: {reason}.")
