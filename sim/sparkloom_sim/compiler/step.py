"""Traces one step of one particle, phase by phase: forces, constraints, collisions, death, events."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.stream import Stream
from sparkloom_sim.expr.control import current_scope, record
from sparkloom_sim.expr.maths import INFINITY
from sparkloom_sim.expr.trace import FALSE, ZERO, Expr, Kind, choose, clamp, constant, maximum, minimum
from sparkloom_sim.expr.vectors import leaves
from sparkloom_sim.nodes import Force, Killer, Modifier, Particle, Push
from sparkloom_sim.nodes.colliders import Collider
from sparkloom_sim.nodes.collision import Outcome, collide
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.integrators import INTEGRATORS, State
from sparkloom_sim.nodes.interaction import Holder, Interaction
from sparkloom_sim.nodes.roles import Constraint, Ending, Watcher

_RUNAWAY = 1e15  # a particle this far or fast is lost: its squares are about to overflow


def trace_step(stream: Stream, flight: Flight) -> dict[str, Expr]:
    """Every component of the particle after the step, with what nodes remember. Records deaths and events."""
    suspects = [
        (node, (born.position, born.velocity)) for node, born in stream.birth_suspects if flight.newborn
    ]
    if flight.newborn:
        flight.fire(
            stream.emitter.id, "on_birth", is_sound(suspects[-1][1]), lambda: Event(flight.start, ZERO)
        )

    blamed: list[tuple[str, object]] = [*suspects]
    drag_rate = _integrate(stream, flight, blamed)
    modify(stream, flight, blamed)
    constrain(stream, flight)
    outcome = collide_unless(is_held(stream, flight, flight.start), stream, flight, drag_rate)
    return conclude(stream, flight, outcome, blamed)


def is_held(stream: Stream, flight: Flight, particle: Particle) -> Expr:
    return reduce(or_, [holder.holds(flight) for holder in stream.each(Holder, particle)], FALSE)


def collide_unless(passes: Expr, stream: Stream, flight: Flight, drag_rate: Expr) -> Outcome:
    stored, colliders = flight.stored, hard_colliders(stream, flight)
    flight.stored = stored.replace(lifetime=choose(passes, ZERO, stored.lifetime))  # the dead hit nothing
    outcome = collide(flight, colliders, drag_rate)
    flight.stored = stored
    return outcome._replace(lifetime=choose(passes, stored.lifetime, outcome.lifetime))


def modify(stream: Stream, flight: Flight, blamed: list[tuple[str, object]]) -> None:
    end = None  # costs a trace of every over-life node, so it is kept until a modifier changes something
    for modifier in stream.each(Modifier, flight.stored):
        stored, end = flight.stored, end or flight.end
        if _apply(stream, modifier.at(end), flight):
            blamed.append((modifier.id, flight.leg))
        if flight.stored is not stored:
            end = None


def constrain(stream: Stream, flight: Flight) -> None:
    for constraint in stream.each(Constraint, flight.stored):
        flight.leg = constraint.at(flight.end).constrain(flight)


def hard_colliders(stream: Stream, flight: Flight) -> list[Collider]:
    return [collider for collider in stream.each(Collider, flight.end) if collider.response != "soft"]


def conclude(
    stream: Stream, flight: Flight, outcome: Outcome, blamed: Sequence[tuple[str, object]]
) -> dict[str, Expr]:
    """The phases that come once the motion is known."""
    emitter = stream.emitter.id
    for node in stream.each(Interaction, flight.stored):
        for name in (*layout.FELT, *node.memories_kept):
            flight.remember(node.id, name, flight.recall(node.id, name))
    flight.leg, flight.stored = outcome.leg, flight.stored.replace(lifetime=outcome.lifetime)

    last = flight.end
    too_old = last.age >= last.lifetime
    old_at = clamp(last.lifetime - flight.start.age, outcome.leg.elapsed, flight.duration)
    endings = [
        Ending(too_old, choose(too_old, old_at, INFINITY)),
        Ending(outcome.killed, choose(outcome.killed, outcome.leg.elapsed, INFINITY)),
        *(_ending(stream, killer, flight) for killer in stream.each(Killer, last)),
    ]
    dies = reduce(or_, [ending.dies for ending in endings])
    until = reduce(minimum, [ending.elapsed for ending in endings], flight.duration)
    sound = is_sound((last.position, last.velocity))
    for watcher in stream.each(Watcher, last):
        watcher.watch(flight, choose(sound, until, -INFINITY))
    flight.fire(emitter, "on_death", dies & sound, lambda: Event(flight.along(until), until))
    record(layout.DEATHS, dies | ~sound, dict)
    _blame(emitter, blamed, ~sound)

    stored = flight.stored.replace(position=last.position, velocity=last.velocity)
    if not stream.steady_spin:
        stored = stored.replace(
            rotation=stored.rotation + flight.along(flight.duration * 0.5).spin * flight.duration
        )
    return layout.flatten(stored) | flight.memory


def _ending(stream: Stream, killer: Killer, flight: Flight) -> Ending:
    return stream.tracer.guarded(killer.id, lambda: killer.ending(flight), Ending(FALSE, INFINITY))


def _integrate(stream: Stream, flight: Flight, blamed: list[tuple[str, object]]) -> Expr:
    """Sets `flight.leg` to the free flight, and adds the forces to `blamed`. Returns the rate of drag."""
    scope, seen = current_scope(), []

    def forces(elapsed: Expr, state: State) -> list[Push]:
        found = pushes(stream, flight.at(elapsed, *state))
        if current_scope() is scope:  # what is traced inside an integrator's loop cannot be read after it
            seen.extend(found)
        return [push for _, push in found]

    integrator = INTEGRATORS[stream.tracer.wiring.effect.settings.integrator]
    end, drag_rate = integrator(
        forces, State(flight.stored.position, flight.stored.velocity), flight.duration
    )
    blamed += seen or [*pushes(stream, flight.start), *pushes(stream, flight.along(flight.duration))]
    flight.leg = flight.leg._replace(end_position=end.position, end_velocity=end.velocity)
    return drag_rate


def pushes(stream: Stream, particle: Particle) -> list[tuple[str, Push]]:
    found = [
        (force.id, stream.tracer.guarded(force.id, force.scaled_push, Push()))
        for force in stream.each(Force, particle)
    ]
    return found + [
        (node.id, node.cushion()) for node in stream.each(Collider, particle) if node.response == "soft"
    ]


def _apply(stream: Stream, modifier: Modifier, flight: Flight) -> bool:
    """Makes a modifier's change for this step. Returns whether it moved the particle."""
    leg, start = flight.leg, flight.stored
    before = start.replace(position=leg.end_position, velocity=leg.end_velocity)
    after = stream.tracer.guarded(modifier.id, lambda: modifier.each_step(before), before)
    if after is before:
        return False
    flight.stored = after.replace(position=start.position, velocity=start.velocity)
    flight.leg = leg._replace(end_position=after.position, end_velocity=after.velocity)
    return flight.leg != leg


def is_sound(values: object) -> Expr:
    return abs(sum(leaves(values), ZERO)) < _RUNAWAY


def _blame(emitter: str, suspects: Sequence[tuple[str, object]], broken: Expr) -> None:
    """Records the first node whose own result was unsound or, failing that, the one with the largest."""

    def culprit() -> dict[str, Expr]:
        found, worst = constant(0, Kind.INT), ZERO
        for place, (_, values) in enumerate(suspects, start=1):
            size = minimum(abs(sum(leaves(values), ZERO)), _RUNAWAY)
            found, worst = choose(size > worst, constant(place, Kind.INT), found), maximum(worst, size)
        return {"suspect": found}

    record(layout.Broken((emitter, *[node for node, _ in suspects])), broken, culprit)
