"""What the graph shows of each node, and how much room that takes."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest

import sparkloom_sim as sl
from sparkloom_sim.nodes import Family, Port

WIDTH = 148
HEADER_HEIGHT = 38
ROW_HEIGHT = 22
PADDING = 4


@dataclass(frozen=True)
class Outline:
    id: str
    title: str
    help: str
    family: Family | None  # None for a type that is not in the catalogue
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    parameters: tuple[Port, ...] = ()  # those that are wired

    @property
    def rows(self) -> list[tuple[Port | None, Port | None]]:
        """The input and the output on each line."""
        return [*zip_longest(self.inputs, self.outputs), *((port, None) for port in self.parameters)]

    @property
    def height(self) -> int:
        return HEADER_HEIGHT + len(self.rows) * ROW_HEIGHT + (2 * PADDING if self.rows else 0)


def outlines(effect: sl.Effect) -> dict[str, Outline]:
    """A port that is not declared, as a parameter's is not, shows while it holds a wire."""
    wired_inputs: defaultdict[str, dict[str, Port]] = defaultdict(dict)
    wired_outputs: defaultdict[str, dict[str, Port]] = defaultdict(dict)
    for link in effect.links:
        wire = effect.wire(link)
        wired_inputs[link.target][link.input] = Port(link.input, wire)
        wired_outputs[link.source][link.output] = Port(link.output, wire)
    return {node.id: _outline(node, wired_inputs[node.id], wired_outputs[node.id]) for node in effect.nodes}


def _outline(node: sl.Node, wired_inputs: dict[str, Port], wired_outputs: dict[str, Port]) -> Outline:
    known = node.declaration
    if known is None:
        return Outline(
            node.id, node.type, "", None, tuple(wired_inputs.values()), tuple(wired_outputs.values())
        )
    parameters = tuple(port for name in known.params if name in wired_inputs and (port := known.input(name)))
    return Outline(node.id, known.label, known.help, known.family, known.inputs, known.outputs, parameters)
