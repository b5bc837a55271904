"""A graph of one emitter, put together in the order in which it reads."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from sparkloom_sim.document import Effect, Link
from sparkloom_sim.errors import EffectError
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.params import Range

METRE = 100  # pixels
MOST_ALIVE = 1_000_000
COLUMN, NODE_HEIGHT, PORT_HEIGHT = 188, 92, 20  # the editor's sizes, with a gap


class Span(NamedTuple):
    """An even random choice."""

    low: float
    high: float

    @staticmethod
    def between(*ends: float) -> Span:
        return Span(min(ends), max(ends))

    def times(self, factor: float) -> Span:
        return Span.between(self.low * factor, self.high * factor)

    @property
    def varies(self) -> bool:
        return self.low != self.high


class Wired(NamedTuple):
    """The output of a value node, where a parameter's value would go."""

    node: str


@dataclass
class _Node:
    type: str
    params: dict[str, Any]


class Sketch:
    """A parameter may be a Span or Wired, as well as what a file may hold."""

    def __init__(self) -> None:
        self.emitter: dict[str, Any] = {"spread": 0, "speed": 0}
        self.warnings: list[str] = []
        self.longest_life = 0.0
        self._stream = ["emitter"]
        self._nodes = {"emitter": _Node("emitter", self.emitter)}

    def then(self, id: str, type: str, **params: Any) -> None:
        """Adds a node to the end of the stream."""
        self._stream.append(self.value(id, type, **params).node)

    def value(self, id: str, type: str, **params: Any) -> Wired:
        self._nodes[id] = _Node(type, params)
        return Wired(id)

    def formula(self, id: str, text: str, **inputs: Any) -> Wired:
        return self.value(id, "expression", text=text, **inputs)

    def random(self, id: str, span: Span) -> Wired:
        return self.value(id, "random", low=span.low, high=span.high)

    def not_negative(self, id: str, span: Span) -> Span | Wired:
        """For a parameter that refuses a range below zero, but clamps a wire."""
        if span.low < 0 < span.high:
            return self.random(id, span)
        return Span(max(span.low, 0), max(span.high, 0))

    def head_towards(self, degrees: Span | Wired) -> None:
        self.emitter["direction"] = self.value("direction", "polar_vector", angle=degrees)

    def limit_to(self, most: float, wanted: float, key: str) -> None:
        """A full pool is normal in these tools. A cap that is hardly reached would only slow seeking."""
        if min(most, wanted) > MOST_ALIVE:
            raise EffectError(f"key '{key}': an import keeps at most {MOST_ALIVE:,} particles alive.")
        if wanted > most * 1.02:
            self.emitter.update(cap=int(most), warn_at_cap=False)

    def effect(self) -> Effect:
        effect, places = Effect(), self._places()
        links = [Link(before, "particles", after, "particles") for before, after in pairwise(self._stream)]
        for id, place in places.items():
            node = self._nodes[id]
            plain = {
                name: _plain(value) for name, value in node.params.items() if not isinstance(value, Wired)
            }
            effect = effect.with_node(id, node.type, place, **plain)
            links += [Link(source, "value", id, name) for name, source in self._wires(id).items()]
        return effect.with_graph(effect.nodes, links)

    def _wires(self, id: str) -> dict[str, str]:
        """In the order of the node's ports, so that they do not cross."""
        node = self._nodes[id]
        values = {name: node.params.get(name) for name in catalogue()[node.type].params}
        return {name: value.node for name, value in values.items() if isinstance(value, Wired)}

    def _places(self) -> dict[str, tuple[float, float]]:
        """The stream is the top line. A value lies in the column left of the first node that reads it."""
        columns = {id: column for column, id in enumerate(self._stream)}

        def feed(id: str) -> None:
            for source in self._wires(id).values():
                columns[source] = min(columns.get(source, columns[id]), columns[id] - 1)
                feed(source)

        for id in self._stream:
            feed(id)
        floors, places = defaultdict[int, float](float), {}
        for id, column in columns.items():
            places[id] = (float(column * COLUMN), floors[column])
            ports = 3 + len(self._wires(id)) if id == "emitter" else 2 if id in self._stream else 5
            floors[column] += NODE_HEIGHT + ports * PORT_HEIGHT
        return places


def _plain(value: Any) -> Any:
    """Rounded, so that the inspector shows 0.3 and not 0.30000000000000004."""
    match value:
        case Span(low, high):
            return Range(_plain(low), _plain(high)) if value.varies else _plain(low)
        case float():
            return float(f"{value:.6g}") + 0.0
        case list() | tuple():
            return [_plain(item) for item in value]
    return value
