"""Traces what one slot has to compute: a drawn particle, and before it each of its ancestors in turn."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.births import BirthPlan, plan_births
from sparkloom_sim.compiler.step import trace_step
from sparkloom_sim.compiler.stream import Stream
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.analysis import reachable
from sparkloom_sim.expr.control import Loop, Record, Scope, tracing
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import SHORTFALL, ZERO, Expr, Kind, column
from sparkloom_sim.expr.vectors import Value
from sparkloom_sim.nodes import Particle
from sparkloom_sim.nodes.emitter import Emitter
from sparkloom_sim.nodes.flight import Flight
from sparkloom_sim.nodes.materials import Emissive
from sparkloom_sim.nodes.renderers import Meshes

MOST_KEPT = 20  # Godot gives a particle 24 numbers of its own, and the slot's bookkeeping takes four
SITE = ("site.x", "site.y", "site.z")
SCHEDULED = {
    each.data: each.kind for each in (layout.ID, layout.SERIAL, layout.BIRTH_STEP, layout.BIRTH_LEAD)
}
_KNOWN = {*SCHEDULED, layout.PARENT.data}

Columns = dict[str, Kind]


class Generation(NamedTuple):
    emitter: str
    spawn: Kernel
    step: Kernel
    kept: Columns  # from step to step
    told: Columns  # at birth


class Lineage(NamedTuple):
    births: BirthPlan  # of the first generation
    generations: list[Generation]
    look: Kernel  # of the last

    @property
    def kernels(self) -> list[Kernel]:
        moving = [kernel for each in self.generations for kernel in (each.spawn, each.step)]
        return [self.births.rate, self.births.burst, *moving, self.look]


def trace_lineage(tracer: Tracer, emitters: Sequence[str], renderer: str) -> Lineage:
    """Raises EffectError if a slot cannot hold it."""
    generations: list[Generation] = []
    streams = [Stream(tracer, _emitter(tracer, name)) for name in emitters]
    particle = _stored(streams[-1])
    look = _look(streams[-1], particle, renderer)
    generations.append(_generation(streams[-1], particle, look.values(), None))
    for stream in reversed(streams[:-1]):
        generations.insert(0, _generation(stream, _stored(stream), (), generations[0]))
    births = plan_births(_emitter(tracer, emitters[0]))
    told = {name for each in generations for name in each.told if not name.startswith(("event.", "site."))}
    if births is None or not told <= _KNOWN:
        raise EffectError("its maths needs what a particle in Godot cannot know.")
    return Lineage(births, generations, lower(look))


def _emitter(tracer: Tracer, name: str) -> Emitter:
    emitter = tracer.node(name, Particle())
    if not isinstance(emitter, Emitter):
        raise EffectError(f"'{name}' cannot run.")
    return emitter


def _trace(stream: Stream, particle: Particle, *, newborn: bool = False) -> tuple[dict[str, Expr], Scope]:
    duration = layout.BIRTH_LEAD if newborn else stream.tracer.clock.step_length
    with tracing(Scope()) as scope:
        return trace_step(stream, Flight(stream, particle, duration, newborn=newborn)), scope


def _stored(stream: Stream) -> Particle:
    """Room is scarce, so only what a step changes is kept. The rest is worked out again from the birth."""
    columns = {name: column(name) for name in layout.flatten(stream.born)}
    after, _ = _trace(stream, layout.with_components(stream.born, columns))
    changing = {name: value for name, value in columns.items() if after[name] is not value}
    return layout.with_components(stream.born, changing)


def _look(stream: Stream, particle: Particle, renderer: str) -> dict[str, Expr]:
    """Its names are those of the fields of Look, in process.gdshader."""
    seen = stream.seen_by_renderers(stream.aged(particle, SHORTFALL))[renderer]
    node = next(each for each in stream.each(Emissive, seen) if each.id == renderer)
    extras = node.extras()
    values: dict[str, Value] = {
        name: getattr(seen, name) for name in ("position", "velocity", "colour", "size", "rotation", "age")
    }
    values |= {"intensity": node.intensity, "tile": extras.get("drawn.tile", ZERO)}
    if isinstance(node, Meshes):
        values |= {"chance": extras["drawn.chance"], "scale": node.scale, "variety": node.variety}
    return {key: part for name, value in values.items() for key, part in layout.named(name, value).items()}


def _generation(
    stream: Stream, particle: Particle, shown: Collection[Expr], child: Generation | None
) -> Generation:
    wanted: dict[Hashable, Collection[str]] = {layout.DEATHS: ()}
    if child:
        wanted[layout.Spawns(child.emitter)] = {"count", *child.told}
    after, scope = _trace(stream, particle)
    kept = _columns([*shown, *_pruned(scope, wanted).effects])
    while more := _columns([after[name] for name in kept if name in after]).items() - kept.items():
        kept = dict(sorted([*kept.items(), *more]))
    if len(kept) > MOST_KEPT:
        raise EffectError(
            f"a particle of '{stream.emitter.id}' has {len(kept)} numbers to remember, "
            f"and Godot has room for {MOST_KEPT}."
        )
    first, first_scope = _trace(stream, stream.born, newborn=True)
    outputs = {name: first[name] for name in kept if name in first}
    told = _columns([*outputs.values(), *_pruned(first_scope, wanted).effects])
    return Generation(
        stream.emitter.id,
        lower(outputs, first_scope),
        lower({name: after[name] for name in kept if name in after}, scope),
        kept,
        told | {name: kind for name, kind in kept.items() if name not in first},
    )


def _columns(roots: Sequence[Expr | Loop | Record]) -> Columns:
    found = reachable(roots)
    return dict(
        sorted((item.data, item.kind) for item in found if isinstance(item, Expr) and item.op == "column")
    )


def _pruned(scope: Scope, wanted: Mapping[Hashable, Collection[str]]) -> Scope:
    """Drops the records and fields that are not wanted, and so the maths that only they need."""
    for effect in list(scope.effects):
        if isinstance(effect, Record) and effect.queue in wanted:
            effect.fields = {
                name: part for name, part in effect.fields.items() if name in wanted[effect.queue]
            }
        elif isinstance(effect, Record) or not _pruned(effect, wanted).effects:
            scope.effects.remove(effect)
    return scope
