"""Finds wires that follow a particle's age into a parameter that is read only at birth."""

from collections.abc import Iterator

from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.document import Node
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.expr.analysis import columns_read
from sparkloom_sim.expr.control import Scope, tracing
from sparkloom_sim.expr.trace import column
from sparkloom_sim.expr.vectors import leaves
from sparkloom_sim.nodes import Particle
from sparkloom_sim.nodes.sources import Traits


def ageless_wires(wiring: Wiring, emitter: str, born: Particle) -> Iterator[Diagnostic]:
    """A warning for each, on one emitter's path. `born` has the attributes that the user named."""
    tracer, aging = Tracer(wiring), Particle(age=column("age"), custom=born.custom)
    for node in (wiring.effect.by_id[id] for id in wiring.paths[emitter]):
        for name in _read_at_birth(node, set(wiring.feeding[node.id])):
            with tracing(Scope()):
                value = tracer.wired(node.id, name, aging)
            if value is not None and "age" in columns_read(leaves(value)):
                remedy = (
                    "Wire it to a Set Attribute that acts over life."
                    if node.emits
                    else "Set 'when' to over life."
                )
                yield Diagnostic(
                    node.id,
                    "warning",
                    f"'{name}' follows age, but is read at birth, when that is 0. {remedy}",
                )


def _read_at_birth(node: Node, wired: set[str]) -> set[str]:
    if node.muted or not node.declaration or not wired:
        return set()
    names = wired & {param.name for param in node.declaration.relevant(node.params, frozenset(wired))}
    if node.type == "set_attribute":
        return names if node.params["when"] == "at_birth" else set()
    if node.type != "emitter":
        return names & Traits.params.keys() if node.emits else set()
    if "trigger" in wired:
        names -= {"burst", "chance"}  # which see the parent
    return names - {"position", "rotation"} if node.params["space"] == "local" else names
