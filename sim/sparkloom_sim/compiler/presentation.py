"""Compiles what is drawn but is not a particle's: cameras, scenery, lights, and the settings of renderers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sparkloom_sim.compiler.layout import named
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.expr.analysis import reachable
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import SHORTFALL, STEP, Expr, column
from sparkloom_sim.expr.vectors import Components, Value, leaves, mix
from sparkloom_sim.nodes import Particle
from sparkloom_sim.nodes.roles import Presented
from sparkloom_sim.params import Range, Varying

ALONG = column("along")  # from 0 to 1: where curves and gradients are sampled


@dataclass(frozen=True, eq=False)
class Presentation:
    node: str
    type: str
    fixed: Mapping[str, Any]
    values: Mapping[str, Value]
    ramps: Mapping[str, Value]  # curves and gradients, of ALONG

    @cached_property
    def kernel(self) -> Kernel:
        """Gives the components of the values, then of the ramps."""
        everything = {**self.values, **self.ramps}
        return lower(
            {key: part for name, value in everything.items() for key, part in named(name, value).items()}
        )

    @cached_property
    def changes(self) -> bool:
        return STEP in reachable(leaves(dict(self.values)))


def present(tracer: Tracer, node_id: str) -> Presentation | None:
    """None for a node that shows nothing. Wires see a stand-in particle, at the frame's time."""
    node = tracer.node(node_id, Particle(time=tracer.clock.time(STEP, SHORTFALL)))
    if not isinstance(node, Presented):
        return None
    tracer.guarded(node_id, node.check_files, None)
    shown: dict[str, Any] = tracer.guarded(node_id, node.presented, {})
    if not shown:
        return None
    curves: dict[str, Callable[[Expr], Value]] = {
        name: item for name, item in shown.items() if callable(item)
    }
    values = {name: item for name, item in shown.items() if isinstance(item, Expr | Components)}
    fixed = {name: item for name, item in shown.items() if name not in curves and name not in values}
    ramps = {name: curve(ALONG) for name, curve in curves.items()}
    return Presentation(node_id, node.type, fixed, values, ramps)  # type: ignore[arg-type]


def present_values(tracer: Tracer, node_id: str) -> Presentation:
    """Any node's parameters, for an editor's handles."""
    stored = tracer.wiring.effect.node(node_id)
    node = tracer.node(node_id, Particle(time=tracer.clock.time(STEP, SHORTFALL)))
    values, fixed = {}, dict(stored.params)
    for name, param in node.params.items() if node else ():
        if node and isinstance(param, Varying) and node.is_on(name):
            value = stored.params[name]
            ends = isinstance(value, Range) and not tracer.is_wired(node_id, name)
            values[name] = mix(*param.ends(node), 0.5) if ends else getattr(node, name)
    return Presentation(node_id, stored.type, fixed, values, {})
