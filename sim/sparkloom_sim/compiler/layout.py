"""The names of columns and queues, on which the kernels and the runtime agree."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from sparkloom_sim.expr.trace import Expr, Kind, column
from sparkloom_sim.expr.vectors import Rgba, Value, Vec3, leaves, map_leaves
from sparkloom_sim.nodes import Particle
from sparkloom_sim.nodes.flight import memory

T = TypeVar("T", bound=Value)

# What the runtime tells a birth. Those that later kernels read are kept as columns of the pool.
ID = column("id", Kind.INT)
SERIAL = column("serial", Kind.INT)  # stands in for the id as the source of randomness, so that loops repeat
BIRTH_STEP = column("birth_step", Kind.INT)  # the first step at whose end the particle exists
BIRTH_LEAD = column("birth_lead")  # its age at the end of that step
PARENT = column("parent", Kind.INT)
PARENT_EMITTER = column("parent_emitter", Kind.INT)  # its place among the emitter's possible parents

STORED = (
    "position",
    "velocity",
    "birth_position",
    "lifetime",
    "mass",
    "share",
    "weight",
    "size",
    "colour",
    "rotation",
    "spin",
    "owner",
)

MOVING = tuple(f"{name}.{axis}" for name in ("position", "velocity") for axis in "xyz")  # always come first
FELT = ("felt.x", "felt.y", "felt.z")  # a memory of each interaction: the acceleration that it last gave

DEATHS = "deaths"  # a queue of rows to remove


class Spawns(NamedTuple):
    """A queue of events for one emitter. Its fields are `count`, then what each birth is told."""

    emitter: str


class Broken(NamedTuple):
    """A queue of particles that turned NaN. Its field is the place in `suspects` of the node to blame."""

    suspects: tuple[str, ...]


def for_operator(node: str, name: str) -> str:
    """The name of a value that is traced for a node's operator. Like all with a ~, it lasts for one step."""
    return f"~{memory(node, name)}"


def named(name: str, value: Value) -> dict[str, Expr]:
    """A column name for each component."""
    suffixes = (
        (".x", ".y", ".z")
        if isinstance(value, Vec3)
        else (".r", ".g", ".b", ".a")
        if isinstance(value, Rgba)
        else ("",)
    )
    return {name + suffix: part for suffix, part in zip(suffixes, leaves(value), strict=True)}


def columns_like(name: str, value: T) -> T:
    names = iter(named(name, value))
    return map_leaves(lambda part: column(next(names), part.kind), value)


def flatten(particle: Particle) -> dict[str, Expr]:
    """Every component that a particle could store, by column name."""
    values = {name: getattr(particle, name) for name in STORED} | {
        f"${name}": value for name, value in particle.custom.items()
    }
    return {key: part for name, value in values.items() for key, part in named(name, value).items()}


def with_components(particle: Particle, components: Mapping[str, Expr]) -> Particle:
    """The particle with some components, named as by `flatten`, replaced."""

    def rebuilt(name: str, value: Value) -> Value:
        names = iter(named(name, value))
        return map_leaves(lambda part: components.get(next(names), part), value)

    custom = {name: rebuilt(f"${name}", value) for name, value in particle.custom.items()}
    return particle.replace(
        custom=custom, **{name: rebuilt(name, getattr(particle, name)) for name in STORED}
    )
