"""Which ports each node shows, and how much room it takes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

import sparkloom_sim as sl
from sparkloom_sim.nodes import Family, NodeType, Port

WIDTH = 156
HEADER_HEIGHT = 38
TITLE_HEIGHT = 26  # of a note or a frame
ROW_HEIGHT = 20
FOOT_HEIGHT = 26  # for a summary, or a problem in its place, so that a problem never grows over a neighbour
PADDING = 3
MOST_IDLE_PORTS = 4
MEANT_FOR_WIRES = ("condition", "force")


@dataclass(frozen=True)
class Outline:
    id: str
    type: str
    family: Family | None  # None for a type that is not in the catalogue
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    parameters: tuple[Port, ...] = ()  # those that show a port
    size: tuple[float, float] | None = None  # of a note or a frame

    @property
    def rows(self) -> list[tuple[Port | None, Port | None]]:
        """The input and the output on each line."""
        return [*zip_longest(self.inputs, self.outputs), *((port, None) for port in self.parameters)]

    @property
    def width(self) -> float:
        return self.size[0] if self.size else WIDTH

    @property
    def height(self) -> float:
        rows = len(self.rows) * ROW_HEIGHT + (2 * PADDING if self.rows else 0)
        return self.size[1] if self.size else HEADER_HEIGHT + rows + FOOT_HEIGHT


def outlines(effect: sl.Effect, node_ids: Iterable[str] | None = None) -> dict[str, Outline]:
    """Of some nodes, or of all."""
    nodes = effect.by_id if node_ids is None else {node_id: effect.by_id[node_id] for node_id in node_ids}
    inputs: defaultdict[str, dict[str, Port]] = defaultdict(dict)
    outputs: defaultdict[str, dict[str, Port]] = defaultdict(dict)
    for link in effect.links:
        if link.source in nodes or link.target in nodes:
            wire = effect.wire(link)
            inputs[link.target][link.input] = Port(link.input, wire)
            outputs[link.source][link.output] = Port(link.output, wire)
    return {node_id: _outline(node, inputs[node_id], outputs[node_id]) for node_id, node in nodes.items()}


def _outline(node: sl.Node, wired_inputs: dict[str, Port], wired_outputs: dict[str, Port]) -> Outline:
    known = node.declaration
    if known is None:
        return Outline(node.id, node.type, None, tuple(wired_inputs.values()), tuple(wired_outputs.values()))
    if known.family is Family.ANNOTATION:
        return Outline(
            node.id, node.type, known.family, (), (), (), (node.params["width"], node.params["height"])
        )
    shown = {*wired_inputs, *_main_inputs(node, known, frozenset(wired_inputs))}
    parameters = tuple(port for name in known.params if name in shown and (port := known.input(name)))
    return Outline(node.id, node.type, known.family, known.inputs, known.outputs, parameters)


def _main_inputs(node: sl.Node, known: type[NodeType], wired: frozenset[str]) -> list[str]:
    """The parameters that show a port even with no wire, because a wire is what they are for."""
    takers = [param for param in known.relevant(node.params, wired) if "wire" in param.modes]
    computes = known.family in (Family.VALUE, Family.GROUP) and node.type != "parameter"
    if computes or node.type == "set_attribute":
        return [param.name for param in takers if not param.group][:MOST_IDLE_PORTS]
    return [param.name for param in takers if param.name in MEANT_FOR_WIRES]
