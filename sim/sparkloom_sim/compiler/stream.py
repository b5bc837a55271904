"""The nodes on one emitter's path, and the life of a particle that passes through them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.layout import (
    BIRTH_LEAD,
    BIRTH_STEP,
    ID,
    PARENT,
    PARENT_EMITTER,
    SERIAL,
    columns_like,
    named,
)
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.expr.control import record, when
from sparkloom_sim.expr.random import scramble
from sparkloom_sim.expr.trace import STEP, Expr, Kind, clamp, maximum, uniform
from sparkloom_sim.expr.vectors import ORIGIN, UP, Vec3
from sparkloom_sim.nodes import Modifier, NodeType, Particle
from sparkloom_sim.nodes.colliders import Collider
from sparkloom_sim.nodes.emitter import Emitter
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.forces import Gravity
from sparkloom_sim.nodes.interaction import Interaction
from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.nodes.sources import Cause, Source

Role = TypeVar("Role", bound=NodeType)


class Stream:
    def __init__(self, tracer: Tracer, emitter: Source) -> None:
        self.tracer, self.emitter = tracer, emitter
        nodes = [tracer.node(node_id, emitter.particle) for node_id in tracer.wiring.paths[emitter.id]]
        self.nodes = [node for node in nodes if node]
        self.birth_suspects: list[tuple[str, Particle]] = []
        self.born = self._birth()
        # A steady spin gives the rotation in closed form, so that neither is stored or re-simulated.
        self.steady_spin = self._stepped(self.born).spin is self.born.spin is self._over_life(self.born).spin

    def each(self, role: type[Role], particle: Particle) -> Iterator[Role]:
        """The nodes that play a role, in wire order."""
        return (node.at(particle) for node in self.nodes if isinstance(node, role))

    def _birth(self) -> Particle:
        emitter, clock = self.emitter, self.tracer.clock
        serial = SERIAL if emitter.triggered or clock.loop_steps else ID
        particle = Particle(
            id=ID,
            number=(ID if emitter.triggered else serial).to_float(),
            key=scramble(serial ^ emitter.salt("key")),
            time=clock.time(BIRTH_STEP, BIRTH_LEAD),
            step=BIRTH_STEP,
        )
        particle = self._through(particle, lambda node: node.declare())
        cause = site = None
        if emitter.triggered:
            told = {
                name: columns_like(f"event.{name}", getattr(particle, name))
                for name in ("position", "velocity", "colour", "size")
            }
            cause = Cause(particle.replace(**told), columns_like("event.normal", UP))
            particle = particle.replace(parent=PARENT, position=told["position"], velocity=told["velocity"])
        elif emitter.has_sites:
            site = columns_like("site", ORIGIN)
        particle = emitter.at(particle).born(cause, site, self._gravity)
        self.birth_suspects.append((emitter.id, particle))
        for node in self.each(Modifier, particle):
            before, particle = particle, self.tracer.guarded(node.id, node.at(particle).at_birth, particle)
            if particle.position is not before.position or particle.velocity is not before.velocity:
                self.birth_suspects.append((node.id, particle))
        return particle.replace(birth_position=particle.position)

    def _gravity(self, particle: Particle) -> Vec3:
        return sum((node.scaled_push().acceleration for node in self.each(Gravity, particle)), ORIGIN)

    def _through(self, particle: Particle, change: Callable[[Modifier], Particle]) -> Particle:
        for node in self.nodes:
            if isinstance(node, Modifier):
                particle = self.tracer.guarded(node.id, lambda: change(node.at(particle)), particle)  # noqa: B023
        return particle

    def _over_life(self, particle: Particle) -> Particle:
        return self._through(particle, lambda node: node.over_life())

    def _stepped(self, stored: Particle) -> Particle:
        return self._through(self.interacted(stored, stored), lambda node: node.each_step(node.particle))

    def interacted(self, stored: Particle, seen: Particle) -> Particle:
        for node in self.each(Interaction, seen):
            stored = node.changed(stored)
        return stored

    def written(self) -> set[str]:
        """The components that modifiers change from step to step."""
        before, after = layout.flatten(self.born), layout.flatten(self._stepped(self.born))
        return {name for name in before if after[name] is not before[name]} | (
            set() if self.steady_spin else {"rotation"}
        )

    def aged(self, particle: Particle, lead: Expr) -> Particle:
        clock = self.tracer.clock
        age = maximum((STEP - BIRTH_STEP).to_float() / clock.rate + (BIRTH_LEAD - lead), 0)
        return particle.replace(age=age, time=clock.time(STEP, lead), step=STEP)

    def modified(self, particle: Particle) -> Particle:
        return self._hulled(self._over_life(self._spun(particle)))

    def seen_by_renderers(self, particle: Particle) -> dict[str, Particle]:
        """For each renderer, the particle as the nodes before it leave it."""
        seen, particle = {}, self._spun(particle)
        for node in self.nodes:
            if isinstance(node, Renderer):
                seen[node.id] = self._hulled(particle)
            elif isinstance(node, Modifier):
                particle = self.tracer.guarded(node.id, node.at(particle).over_life, particle)
        return seen

    def _spun(self, particle: Particle) -> Particle:
        if not self.steady_spin:
            return particle
        return particle.replace(rotation=particle.rotation + particle.spin * particle.age)

    def _hulled(self, particle: Particle) -> Particle:
        for node in self.each(Interaction, particle):
            particle = particle.replace(hull=node.at(particle).hull())
        return particle

    @property
    def loses_life(self) -> bool:
        return any(node.is_on("life_loss") for node in self.each(Collider, self.born))

    @property
    def interacts(self) -> bool:
        return any(isinstance(node, Interaction) for node in self.nodes)

    def is_heard(self, node: str, port: str) -> bool:
        return bool(self.tracer.wiring.listeners(node, port))

    def announce(
        self, flight: Flight, node: str, port: str, happens: Expr, event: Callable[[], Event]
    ) -> None:
        listeners = [
            self.tracer.node(child, flight.stored) for child in self.tracer.wiring.listeners(node, port)
        ]
        children = [child for child in listeners if isinstance(child, Emitter)]

        def tell() -> tuple[()]:
            happened = event()
            source = self.emitter.salt(f"{node}.{port}") + happened.ordinal.to_int()
            key = scramble(scramble(happened.particle.key ^ source) + (STEP - BIRTH_STEP))
            for child in children:
                self._spawn(child.at(happened.particle.replace(key=key)), happened, flight)
            return ()

        if children:
            when(happens, tell, ())

    def _spawn(self, child: Emitter, event: Event, flight: Flight) -> None:
        parent, count = child.particle, child.births_for_event()
        place = self.tracer.wiring.parents(child.id).index(self.emitter.id)
        fields = {
            "count": count.to_int(),
            BIRTH_LEAD.data: flight.lead(clamp(event.elapsed, 0, flight.duration)),
            SERIAL.data: parent.key,
            PARENT.data: parent.id,
            PARENT_EMITTER.data: uniform((child.id, "parent emitter"), place, Kind.INT),
            **named("event.position", parent.position),
            **named("event.velocity", parent.velocity),
        }
        if child.aim == "event_normal":  # an event with no surface faces the way that its particle travels
            fields |= named("event.normal", parent.velocity if event.normal is None else event.normal)
        if child.inherit_colour:
            fields |= named("event.colour", parent.colour.with_alpha(1))
        if child.inherit_size:
            fields |= named("event.size", parent.size)
        record(layout.Spawns(child.id), count > 0, lambda: fields)
