"""Nodes and wires, and the rules for wiring them."""

from __future__ import annotations

import builtins
import graphlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.nodes import NodeType, Port, Wire, catalogue
from sparkloom_sim.nodes.sources import Source

MOST_NODES, MOST_LINKS = 5000, 20_000  # at the top, and in each group
MOST_GROUPS = 2000


@dataclass(frozen=True)
class Node:
    """`params` has every parameter of a known type. Those of an unknown type stay as the file had them."""

    id: str
    type: str
    params: Mapping[str, Any]
    at: tuple[float, float] | None = None
    name: str = ""  # shown in place of the id, which stays, because randomness and scripts follow it
    muted: bool = False
    group_type: builtins.type[NodeType] | None = field(default=None, compare=False, repr=False)

    @property
    def declaration(self) -> builtins.type[NodeType] | None:
        return self.group_type or catalogue().get(self.type)

    @property
    def emits(self) -> bool:
        """Whether a stream of particles begins at it."""
        return self.declaration is not None and issubclass(self.declaration, Source)


class Link(NamedTuple):
    """A wire from an output of node `source` to an input of node `target`."""

    source: str
    output: str
    target: str
    input: str

    def __str__(self) -> str:
        return f"{self.source}.{self.output} -> {self.target}.{self.input}"


def wire_of(nodes: Mapping[str, Node], link: Link) -> Wire:
    """What a link carries. Raises EffectError if its two ends do not fit."""
    output = _port(nodes, link.source, link.output, is_input=False)
    input_ = _port(nodes, link.target, link.input, is_input=True)
    if output and input_ and output.wire is not input_.wire:
        raise EffectError(f"'{link.output}' gives {output.wire}, but '{link.input}' takes {input_.wire}.")
    known = output or input_
    # Between two nodes of unknown types only the stream is recognisable. Events are the least restricted.
    return known.wire if known else Wire.PARTICLES if link.input == "particles" else Wire.EVENTS


def exclusive_end(link: Link, wire: Wire) -> tuple[str, str, Wire] | None:
    """The end of a link that can hold no other wire: a particle output or a value input."""
    ends = {Wire.PARTICLES: (link.source, link.output, wire), Wire.VALUES: (link.target, link.input, wire)}
    return ends.get(wire)


def check_counts(*, nodes: int = 0, links: int = 0, groups: int = 0) -> None:
    for count, most, what in (
        (nodes, MOST_NODES, "nodes"),
        (links, MOST_LINKS, "wires"),
        (groups, MOST_GROUPS, "groups"),
    ):
        if count > most:
            raise EffectError(f"an effect has at most {most:,} {what}, not {count:,}.")


def check_links(nodes: Mapping[str, Node], links: Collection[Link]) -> None:
    check_counts(links=len(links))
    taken = set()
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for link in links:
        try:
            wire = wire_of(nodes, link)
        except EffectError as error:
            raise EffectError(f"link {link}: {error.reason}", node=error.node) from None
        if end := exclusive_end(link, wire):
            if end in taken:
                raise EffectError(f"'{end[1]}' takes one wire, but has several.", node=end[0])
            taken.add(end)
            order.add(link.target, link.source)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join([*error.args[1][:12], *["…"] * (len(error.args[1]) > 12)])
        raise EffectError(f"only event wires may form a circle, and these are not: {cycle}.") from None


def _port(nodes: Mapping[str, Node], node_id: str, name: str, *, is_input: bool) -> Port | None:
    if node_id not in nodes:
        raise EffectError(f"there is no node '{node_id}'. {suggest(node_id, nodes)}")
    declaration = nodes[node_id].declaration
    if declaration is None:
        return None
    find, listed = (
        (declaration.input, declaration.inputs) if is_input else (declaration.output, declaration.outputs)
    )
    if port := find(name):
        return port
    known = filter(find, [*(port.name for port in listed), *declaration.params])
    side = "input" if is_input else "output"
    raise EffectError(f"{declaration.label} has no {side} '{name}'. {suggest(name, known)}", node=node_id)
