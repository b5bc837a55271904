"""Kernels that explain rather than simulate. They are traced only when someone asks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sparkloom_sim.compiler.layout import FELT, columns_like, named
from sparkloom_sim.compiler.step import pushes, trace_step
from sparkloom_sim.compiler.stream import Stream
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.expr.control import Scope, record, tracing
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import SHORTFALL, STEP, Expr
from sparkloom_sim.expr.vectors import ORIGIN, Vec3
from sparkloom_sim.nodes import Force, Particle
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.interaction import Interaction


class Moments(NamedTuple):
    """A queue of one node's events. Its fields are the lead and the position."""

    node: str
    port: str


class _Narrator:
    """A stream whose hits and deaths are all recorded, and trigger nothing."""

    def __init__(self, stream: Stream) -> None:
        self.aged, self.modified, self.is_heard = stream.aged, stream.modified, stream.is_heard
        self.each = stream.each

    def announce(
        self, flight: Flight, node: str, port: str, happens: Expr, event: Callable[[], Event]
    ) -> None:
        def fields() -> dict[str, Expr]:
            happened = event()
            return {"lead": flight.lead(happened.elapsed), **named("position", happened.particle.position)}

        if port in ("on_hit", "on_death"):
            record(Moments(node, port), happens, fields)


@dataclass
class Probes:
    stream: Stream
    flight: Flight  # the step's, before it was traced
    outputs: tuple[str, ...]
    stored: Particle  # as a frame's rows hold it

    @cached_property
    def narrated_step(self) -> Kernel:
        with tracing(Scope()) as scope:
            after = trace_step(self.stream, replace(self.flight, life=_Narrator(self.stream), memory={}))
        return lower({name: after[name] for name in self.outputs}, scope)

    @cached_property
    def lifetime(self) -> Kernel | None:
        """A particle's lifetime, before colliders shorten it. None if steps change it in other ways."""
        if "lifetime" in self.stream.written():
            return None
        particle = self.stored.replace(lifetime=self.stream.born.lifetime)
        lifetime = self.stream.modified(particle).lifetime
        return (
            None if self.stream.loses_life and lifetime is not particle.lifetime else lower({"s": lifetime})
        )

    @cached_property
    def forces(self) -> tuple[list[str], Kernel]:
        """The nodes that push a particle, and a kernel that gives each one's force in newtons."""
        particle = self.stream.modified(self.stored)
        forces = {
            node: push.at(particle.velocity) * particle.own_mass
            for node, push in pushes(self.stream, particle)
        }
        for node in self.stream.each(Interaction, particle):
            forces[node.id] = Vec3(*[self.flight.recall(node.id, name) for name in FELT]) * particle.own_mass
        return list(forces), lower(
            {key: part for node, force in forces.items() for key, part in named(node, force).items()}
        )


def field(tracer: Tracer, node_id: str) -> Kernel:
    """The acceleration that a force gives a still particle of 1 kg, at the columns `point`."""
    point = columns_like("point", ORIGIN)
    node = tracer.node(
        node_id, Particle(time=tracer.clock.time(STEP, SHORTFALL), position=point, birth_position=point)
    )
    push = tracer.guarded(node_id, node.scaled_push, None) if isinstance(node, Force) else None
    return lower(named("acceleration", push.at(ORIGIN) if push else ORIGIN))
