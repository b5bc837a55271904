"""A node's parameters at one moment, for the renderer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from sparkloom_sim.backends import evaluate
from sparkloom_sim.compiler import compile_effect
from sparkloom_sim.compiler.presentation import ALONG, Presentation
from sparkloom_sim.document import Effect
from sparkloom_sim.expr.vectors import leaves
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.materials import Solid

RAMP_SAMPLES = 65


class Params(Mapping[str, Any]):
    """Worked out on first use. Vectors and colours are tuples, and curves are evenly sampled arrays."""

    def __init__(self, presentation: Presentation, step: int = 0, shortfall: float = 0.0) -> None:
        self._presentation, self._step, self._shortfall = presentation, step, shortfall

    def at(self, step: int, shortfall: float) -> Params:
        return Params(self._presentation, step, shortfall) if self._presentation.changes else self

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    @cached_property
    def _values(self) -> dict[str, Any]:
        shown, along = self._presentation, {ALONG.data: np.linspace(0, 1, RAMP_SAMPLES)}
        rows = evaluate(shown.kernel, along, step=self._step, shortfall=self._shortfall)
        values = dict(shown.fixed)
        for name, value in {**shown.values, **shown.ramps}.items():
            own, rows = np.split(rows, [len(leaves(value))])
            first = tuple(own[:, 0].tolist())
            values[name] = own if name in shown.ramps else first if len(first) > 1 else first[0]
        return values


class Prop(NamedTuple):
    """A camera, picture, light, backdrop or visible collider."""

    node: str
    type: str
    params: Mapping[str, Any]

    @property
    def is_scenery(self) -> bool:
        return issubclass(catalogue()[self.type], Solid)


@cache
def default_params(node_type: str) -> Mapping[str, Any]:
    """What a frame would carry for a new node of this type."""
    return Params(compile_effect(Effect().with_node("node", node_type)).presentations["node"])
