"""Nodes that reuse other graphs: the ports of a group, and another effect placed in this one.

The ports have no maths. The compiler splices each group's wires through them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from sparkloom_sim.nodes.declaration import PARTICLES, Family, NodeType, Port, Wire
from sparkloom_sim.nodes.roles import Presented
from sparkloom_sim.params import FIXED, OVER_TIME, Asset, Number, Param, Text, Vector

GROUP_PREFIX = "group:"
_EVENTS = Port("events", Wire.EVENTS)


class Boundary(NodeType):
    family = Family.GROUP
    inputs: ClassVar[tuple[Port, ...]] = ()
    outputs: ClassVar[tuple[Port, ...]] = ()
    port: ClassVar[Port]  # the one that is wired inside the group

    name = Text("particles", "What the group's port is called.")


class ParticlesIn(Boundary):
    """Brings in the particles that are wired to the group."""

    type, port, outputs = "particles_in", PARTICLES, (PARTICLES,)


class ParticlesOut(Boundary):
    """Passes particles out of the group."""

    type, port, inputs = "particles_out", PARTICLES, (PARTICLES,)


class EventsIn(Boundary):
    """Brings in the events that are wired to the group."""

    type, port, outputs = "events_in", _EVENTS, (_EVENTS,)

    name = Boundary.name.changed(default="trigger")


class EventsOut(Boundary):
    """Passes events out of the group."""

    type, port, inputs = "events_out", _EVENTS, (_EVENTS,)

    name = Boundary.name.changed(default="on_event")


class ValueOut(Boundary):
    """Passes a value out of the group. Values come in through Parameter nodes."""

    type, port = "value_out", Port("value", Wire.VALUES)
    inputs = (port,)

    name = Boundary.name.changed(default="value")


class GroupInstance(NodeType):
    """The base of the types that `declare_group` makes."""

    family = Family.GROUP


def port_name(text: str) -> str:
    return re.sub(r"\W+", "_", text.strip()) or "unnamed"


def declare_group(name: str, members: Iterable[tuple[type[NodeType], Mapping[str, Any]]]) -> type[NodeType]:
    """A node type with a port for each boundary node, and a parameter for each Parameter node."""
    inputs: dict[str, Port] = {}
    outputs: dict[str, Port] = {}
    params: dict[str, Param[Any]] = {}
    for declaration, values in members:
        if issubclass(declaration, Boundary):
            key = port_name(values["name"])
            (inputs if declaration.outputs else outputs).setdefault(key, declaration.port._replace(name=key))
        elif declaration.type == "parameter":
            key, value = port_name(values["name"]), values[values["kind"]]
            help = "Sets the Parameter node of this name inside the group."
            exposed = declaration.params[values["kind"]].changed(name=key, default=value, when={}, help=help)
            params.setdefault(key, exposed)

    class Instance(GroupInstance):
        """A group of nodes. Editing what is inside changes every copy."""

    Instance.type, Instance.label, Instance.params = GROUP_PREFIX + name, name, params
    Instance.inputs = tuple(port for port in inputs.values() if port.name not in params)
    Instance.outputs = tuple(outputs.values())
    return Instance


class Effect(Presented):
    """Another effect file, moved as a whole. It keeps its own settings, but not its camera or picture."""

    type = "effect"
    family = Family.SCENE
    synonyms = ("file", "include", "instance", "sub-effect", "import", "prefab")
    inputs = outputs = ()

    file = Asset("The effect's file.", suffixes=(".json",))
    position = Vector((0, 0, 0), "Where its origin is.", unit="m", modes=OVER_TIME)
    rotation = Vector(
        (0, 0, 0), "Turns it about X, then Y, then Z, gravity and all.", unit="°", modes=OVER_TIME
    )
    scale = Number(1, "Multiplies all its lengths.", low=1e-6, slider=(0.1, 5), modes=OVER_TIME)
    start = Number(0, "When its frame 0 comes.", unit="s", low=-3600, high=3600, slider=(0, 10), modes=FIXED)
    seed = Number(
        2,
        "Replaces its seed, so that copies differ.",
        whole=True,
        slider=(0, 100),
        modes=FIXED,
        optional=True,
    )
