"""Compiles one emitter and its path: which columns it stores, and the kernels that fill and read them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.births import BirthPlan, plan_births
from sparkloom_sim.compiler.probes import Probes
from sparkloom_sim.compiler.solving import Solving, trace_solved_step, trace_solving
from sparkloom_sim.compiler.step import trace_step
from sparkloom_sim.compiler.stream import Stream
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.compiler.wiring import joined
from sparkloom_sim.expr.analysis import columns_read
from sparkloom_sim.expr.bounds import bounds
from sparkloom_sim.expr.control import Scope, tracing
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import SHORTFALL, Expr, Kind, column
from sparkloom_sim.expr.vectors import Value, leaves
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes import Particle
from sparkloom_sim.nodes.flight import Flight
from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.nodes.sources import MOST_IN_A_CYCLE, MOST_PARTICLES, Source

Look = Mapping[str, Value]  # what a frame can tell about a particle, by attribute
SHOWN = (
    "id",
    "parent",
    "age",
    "lifetime",
    "position",
    "velocity",
    "size",
    "colour",
    "mass",
    "weight",
    "rotation",
    "spin",
    "owner",
)


class Drawing(NamedTuple):
    node: str
    type: str
    attributes: tuple[str, ...]  # those that drawing reads
    look: int  # its place in the system's looks


@dataclass(frozen=True, eq=False)
class System:
    emitter: str
    columns: tuple[str, ...]
    step: Kernel  # advances the rows of the pool, in place
    spawn: Kernel  # makes rows from what the runtime tells it, and advances them from their birth
    births: BirthPlan | None  # None if it is triggered
    cap: int
    expects_cap: bool
    parents: tuple[str, ...]
    looks: tuple[Look, ...]  # the first is that at the end of the path
    drawings: tuple[Drawing, ...]
    probes: Probes
    solving: Solving | None  # if its particles act on each other. Then `step` only concludes a step
    rebound: Mapping[Hashable, int] = field(default_factory=dict)  # uniforms changed since it was traced
    look_kernels: dict[Hashable, Kernel] = field(default_factory=dict)  # as traced, lowered on first use

    def with_uniforms(self, bits: Mapping[Hashable, int], births: BirthPlan | None) -> System:
        step, spawn = self.step.rebound(bits), self.spawn.rebound(bits)
        solving, rebound = self.solving and self.solving.rebound(bits), {**self.rebound, **bits}
        return replace(self, step=step, spawn=spawn, births=births, solving=solving, rebound=rebound)

    @property
    def longest_life(self) -> float:
        """Seconds that no particle outlives. Infinity, if that cannot be told."""
        lifetime = self.probes.lifetime
        return bounds(lifetime.rebound(self.rebound))[0][1] if lifetime else math.inf

    @property
    def structure(self) -> Structure | None:
        return self.births.sites if self.births and isinstance(self.births.sites, Structure) else None

    @property
    def interactions(self) -> list[str]:
        solvers = self.solving.solvers if self.solving else ()
        return [f"~{solver.company}" if solver.company else solver.node for solver in solvers]

    def look_kernel(self, look: int, names: tuple[str, ...]) -> Kernel:
        if (look, names) not in self.look_kernels:
            parts = [layout.named(name, self.looks[look][name]) for name in names]
            self.look_kernels[look, names] = lower(
                {key: part for each in parts for key, part in each.items()}
            )
        return self.look_kernels[look, names].rebound(self.rebound)

    @cached_property
    def fingerprint(self) -> Hashable:
        """Covers all that motion, births and deaths depend on, and no look."""
        births, solving = self.births and self.births.fingerprint, self.solving and self.solving.fingerprint
        cap = self.cap, self.expects_cap
        return self.emitter, self.step.fingerprint, self.spawn.fingerprint, births, solving, cap


def interacting(systems: Iterable[System]) -> list[tuple[str, ...]]:
    """The groups of emitters that have to be solved together."""
    through: dict[str, set[str]] = {}
    for system in systems:
        for node in system.interactions:
            through.setdefault(node, set()).add(system.emitter)
    return joined(through.values())


def compile_system(tracer: Tracer, emitter: Source) -> System:
    wiring, stream = tracer.wiring, Stream(tracer, emitter)
    born = layout.flatten(stream.born)

    # A component is stored if steps change it, or read it and it differs between particles.
    # Any other is worked out again from the particle's id whenever a frame is read.
    changing = {*layout.MOVING, *stream.written()}
    if stream.loses_life:
        changing.add("lifetime")
    candidates = {
        name: column(name) for name, value in born.items() if name in changing or columns_read([value])
    }
    with tracing(Scope()) as scope:
        duration = tracer.clock.step_length - SHORTFALL
        flight = Flight(stream, layout.with_components(stream.born, candidates), duration, newborn=False)
        untraced = replace(flight, memory={})
        solving = trace_solving(stream, flight) if stream.interacts else None
        after = (trace_solved_step if solving else trace_step)(stream, flight)
    step = lower(
        {name: value for name, value in after.items() if name in changing or name in flight.memory}, scope
    )
    used = {*step.inputs, *step.outputs}
    if solving:
        used |= {layout.ID.data, *(name for kernel in solving.kernels for name in kernel.inputs)}
        used = {name for name in used if not name.startswith("~")}
    stored = {name: value for name, value in candidates.items() if name in changing or name in used}

    particle = stream.aged(layout.with_components(stream.born, stored), SHORTFALL)
    looks, drawings = _looks(stream, flight, particle, len(wiring.parents(emitter.id)) > 1)
    read = columns_read(part for look in looks for value in look.values() for part in leaves(value))
    columns = tuple(dict.fromkeys([*layout.MOVING, *sorted(read | used)]))

    with tracing(Scope()) as scope:
        first = trace_step(stream, Flight(stream, stream.born, layout.BIRTH_LEAD - SHORTFALL, newborn=True))
    made = {name: first[name] if name in first else column(name, Kind.INT) for name in columns}
    spawn = lower(made, scope, step=layout.BIRTH_STEP)

    cap = emitter.most_alive
    if cap is None:
        cap = MOST_IN_A_CYCLE if emitter.id in wiring.circular else MOST_PARTICLES
    with tracer.unpinned():
        births = plan_births(emitter)
    probes = Probes(stream, untraced, step.outputs, particle)
    return System(
        emitter.id,
        columns,
        step,
        spawn,
        births,
        cap,
        emitter.expects_cap,
        wiring.parents(emitter.id),
        looks,
        drawings,
        probes,
        solving,
    )


def _looks(
    stream: Stream, flight: Flight, particle: Particle, several_parents: bool
) -> tuple[tuple[Look, ...], tuple[Drawing, ...]]:
    def look(seen: Particle) -> Look:
        extra: dict[str, Expr] = {"parent_emitter": layout.PARENT_EMITTER} if several_parents else {}
        extra |= {"mass": seen.own_mass, **stream.emitter.shown(flight)}
        return {**{name: getattr(seen, name) for name in SHOWN}, **extra, **seen.custom}

    looks, drawings, nodes = [look(stream.modified(particle))], [], stream.nodes
    views = stream.seen_by_renderers(particle)
    for place, node in enumerate(nodes):
        if isinstance(node, Renderer):
            seen = views[node.id]
            extras = node.at(seen).extras() | node.memories(flight)
            is_final = not extras and all(isinstance(later, Renderer) for later in nodes[place:])
            if not is_final:
                looks.append({**look(seen), **extras})
            drawings.append(
                Drawing(node.id, node.type, (*node.reads(), *extras), 0 if is_final else len(looks) - 1)
            )
    return tuple(looks), tuple(drawings)
