"""Traces the kernels of particles that act on each other. Operators run between them.

A step is `begin`, then for each substep [accelerate, `drift`, project, `collide`], then the ordinary step
kernel, which takes its motion from the substeps and does the rest: attributes, death and events.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.layout import columns_like, named
from sparkloom_sim.compiler.step import (
    collide_unless,
    conclude,
    constrain,
    hard_colliders,
    is_held,
    is_sound,
    modify,
    pushes,
)
from sparkloom_sim.compiler.stream import Stream
from sparkloom_sim.expr.control import Scope, tracing
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.maths import INFINITY
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import FALSE, ZERO, Expr, choose, column, maximum, traced, uniform
from sparkloom_sim.expr.vectors import ORIGIN, Value, leaves, select
from sparkloom_sim.nodes import Particle, Push
from sparkloom_sim.nodes.colliders import Collider
from sparkloom_sim.nodes.collision import Outcome, stuck_to
from sparkloom_sim.nodes.flight import Flight, Leg
from sparkloom_sim.nodes.integrators import INTEGRATORS, State
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.solvers.operator import Operator

SUBSTEPS = "substeps"  # the name of a uniform

# Columns that last for one step. Operators see the first six, by the names that Swarm gives them.
MASS, INVERSE_MASS = column("~mass"), column("~inverse_mass")
ACCELERATION, FREE_POSITION, END_POSITION, END_VELOCITY = (
    columns_like(f"~{name}", ORIGIN)
    for name in ("acceleration", "free_position", "end_position", "end_velocity")
)
ENDED = column("~ended")  # how long before the step's end a collider killed it, or else below zero
_LOST = column("~lost")  # 1 once it has turned NaN. It waits where it was, and so harms no neighbour
_DRAG_RATE = column("~drag_rate")
SCRATCH = tuple(
    part.data
    for part in leaves(
        (
            MASS,
            INVERSE_MASS,
            ACCELERATION,
            FREE_POSITION,
            END_POSITION,
            END_VELOCITY,
            ENDED,
            _LOST,
            _DRAG_RATE,
        )
    )
)


class Solver(NamedTuple):
    """One interaction node, as one emitter meets it."""

    node: str
    make: Callable[[Any], Operator]
    settings: Hashable
    values: tuple[tuple[str, tuple[str, ...]], ...]  # each with its columns
    memories: tuple[str, ...]
    company: str


@dataclass(frozen=True, eq=False)
class Solving:
    begin: Kernel
    drift: Kernel
    collide: Kernel
    solvers: tuple[Solver, ...]

    @property
    def kernels(self) -> tuple[Kernel, Kernel, Kernel]:
        return self.begin, self.drift, self.collide

    def rebound(self, bits: Mapping[Hashable, int]) -> Solving:
        begin, drift, collide = (kernel.rebound(bits) for kernel in self.kernels)
        return Solving(begin, drift, collide, self.solvers)

    @property
    def fingerprint(self) -> Hashable:
        return tuple(kernel.fingerprint for kernel in self.kernels), self.solvers


def trace_solving(stream: Stream, flight: Flight) -> Solving:
    """`flight` is the whole step's. It is left remembering what the substeps do."""
    duration = stream.tracer.clock.step_length / uniform(SUBSTEPS, 1)
    with tracing(Scope()) as scope:
        each_step = _traced(stream, flight.start, lambda node: node.for_step)
        each_substep = _traced(stream, flight.start, lambda node: node.for_substep)
        opening = _onto(ENDED, traced(-1)) | _onto(_LOST, ZERO) | _onto(MASS, flight.start.own_mass)
        opening |= _ready(stream, flight, flight.start, stuck_to(flight, hard_colliders(stream, flight)) > 0)
        begin = lower(opening | _columns(each_step), scope)
    with tracing(Scope()) as scope:
        drift = lower(_drift(stream, Flight(stream, flight.stored, duration, newborn=False)), scope)
    with tracing(Scope()) as scope:
        substep = Flight(stream, flight.stored, duration, newborn=False)
        collisions = lower(_collide(stream, substep), scope)
    flight.memory |= {name: column(name) for name in substep.memory}
    solvers = [
        Solver(
            node.id,
            node.operator,
            node.settings(),
            tuple(
                (name, tuple(named(layout.for_operator(node.id, name), value)))
                for name, value in (each_step[node.id] | each_substep[node.id]).items()
            ),
            node.memories_kept,
            node.company,
        )
        for node in stream.each(Interaction, flight.start)
    ]
    return Solving(begin, drift, collisions, tuple(solvers))


def trace_solved_step(stream: Stream, flight: Flight) -> dict[str, Expr]:
    blamed: list[tuple[str, object]] = [*pushes(stream, flight.start)]
    end = select(_LOST > 0, ORIGIN + INFINITY, END_POSITION)
    flight.leg = flight.leg._replace(end_position=end, end_velocity=END_VELOCITY)
    flight.stored = stream.interacted(flight.stored, flight.start)
    modify(stream, flight, blamed)
    halted = Leg(maximum(flight.lead(ZERO) - ENDED, 0), end, END_VELOCITY, end, END_VELOCITY)
    killed = flight.lead(flight.duration) <= ENDED
    outcome = Outcome(select(killed, halted, flight.leg), flight.stored.lifetime, killed)
    return conclude(stream, flight, outcome, blamed)


def _projects(stream: Stream) -> bool:
    return any(node.projects for node in stream.each(Interaction, stream.born))


def _onto(columns: Value, value: Value) -> dict[str, Expr]:
    return {target.data: part for target, part in zip(leaves(columns), leaves(value), strict=True)}


_Values = dict[str, dict[str, Value]]  # by node, then by name


def _traced(
    stream: Stream, particle: Particle, method: Callable[[Interaction], Callable[[Surroundings], Any]]
) -> _Values:
    surroundings = Surroundings(
        list(stream.each(Collider, particle)),
        [push for _, push in pushes(stream, particle)],
        lead=0 if _projects(stream) else 0.5,
    )
    return {node.id: method(node)(surroundings) for node in stream.each(Interaction, particle)}


def _columns(values: _Values) -> dict[str, Expr]:
    return {
        key: part
        for node, own in values.items()
        for name, value in own.items()
        for key, part in named(layout.for_operator(node, name), value).items()
    }


def _ready(stream: Stream, flight: Flight, particle: Particle, is_still: Expr) -> dict[str, Expr]:
    """What operators need at the start of a substep."""
    held = is_still | is_held(stream, flight, particle)
    return (
        _onto(INVERSE_MASS, choose(held, ZERO, 1 / maximum(particle.own_mass, 1e-12)))
        | _onto(ACCELERATION, ORIGIN)
        | _columns(_traced(stream, particle, lambda node: node.for_substep))
    )


def _drift(stream: Stream, flight: Flight) -> dict[str, Expr]:
    def forces(elapsed: Expr, state: State) -> list[Push]:
        return [Push(ACCELERATION), *(push for _, push in pushes(stream, flight.at(elapsed, *state)))]

    # Both keep energy. With the first, a particle that a constraint holds still has no velocity.
    integrator = INTEGRATORS["semi_implicit" if _projects(stream) else "trapezoid"]
    start = State(flight.stored.position, flight.stored.velocity)
    end, drag_rate = integrator(forces, start, flight.duration)
    end = select(INVERSE_MASS > 0, end, State(start.position, ORIGIN))
    flight.leg = flight.leg._replace(end_position=end.position, end_velocity=end.velocity)
    constrain(stream, flight)
    end = State(flight.leg.end_position, flight.leg.end_velocity)
    lost = (_LOST > 0) | ~is_sound(end)
    end = select(lost | (ENDED >= 0), State(start.position, ORIGIN), end)
    return (
        _onto(FREE_POSITION, end.position)
        | _onto(END_POSITION, end.position)
        | _onto(END_VELOCITY, end.velocity)
        | _onto(_DRAG_RATE, drag_rate)
        | _onto(_LOST, lost.to_float())
    )


def _collide(stream: Stream, flight: Flight) -> dict[str, Expr]:
    stored, ended = flight.stored, ENDED >= 0
    start = State(stored.position, stored.velocity)
    end = State(END_POSITION, END_VELOCITY + (END_POSITION - FREE_POSITION) * (1 / flight.duration))
    lost = (_LOST > 0) | ~is_sound(end)
    end = select(lost, State(start.position, ORIGIN), end)
    flight.leg = flight.leg._replace(end_position=end.position, end_velocity=end.velocity)
    colliders = hard_colliders(stream, flight)
    if not any(collider.response == "kill" for collider in colliders):
        ended = FALSE
    outcome = collide_unless(ended | is_held(stream, flight, flight.start), stream, flight, _DRAG_RATE)
    flight.stored = stored.replace(lifetime=outcome.lifetime)
    end = select(ended, start, State(outcome.leg.end_position, outcome.leg.end_velocity))
    is_still = ended | outcome.killed | lost | (outcome.stuck_to > 0)
    return (
        _onto(stored.position, end.position)
        | _onto(stored.velocity, end.velocity)
        | ({"lifetime": flight.stored.lifetime} if stream.loses_life else {})
        | _onto(ENDED, choose(outcome.killed, flight.lead(outcome.leg.elapsed), ENDED))
        | _onto(_LOST, lost.to_float())
        | _ready(stream, flight, flight.at(flight.duration, *end), is_still)
        | flight.memory
    )
