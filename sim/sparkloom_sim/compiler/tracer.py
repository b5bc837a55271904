"""Gives nodes their view of the graph while their maths is traced, and contains their failures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.errors import Diagnostic, EffectError
from sparkloom_sim.expr.control import current_scope
from sparkloom_sim.expr.vectors import Value
from sparkloom_sim.nodes import NodeType, Particle, ValueSource
from sparkloom_sim.nodes.particle import Clock

T = TypeVar("T")
MOST_VALUE_DEPTH = 64


class Tracer:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.diagnostics: dict[Diagnostic, None] = {}  # an ordered set
        self.touched: set[str] = set()  # the nodes that the trace depends on
        self.pinned: set[tuple[str, str]] = set()  # the parameters whose exact values it depends on
        self._usable: dict[str, bool] = {}
        self._values: dict[tuple[object, ...], tuple[Value | None, Particle]] = {}
        self._depth = 0

    @property
    def clock(self) -> Clock:
        return self.wiring.clock

    def node(self, node_id: str, particle: Particle) -> NodeType | None:
        """The node, or None if it cannot run, in which case a diagnostic says why."""
        self.touched.add(node_id)
        stored = self.wiring.effect.by_id[node_id]
        if stored.declaration is None or stored.muted:
            return None
        node: NodeType = stored.declaration(self, node_id, particle)
        if node_id not in self._usable:
            self._usable[node_id] = True
            self._usable[node_id] = self.guarded(node_id, lambda: self._check(node), False)
        return node if self._usable[node_id] else None

    def _check(self, node: NodeType) -> bool:
        with self.unpinned():
            if warning := node.check():
                self.diagnostics[Diagnostic(node.id, "warning", warning)] = None
        return True

    @contextmanager
    def unpinned(self) -> Iterator[None]:
        """For work that is done again on every edit, so that what it reads need not be remembered."""
        kept = self.pinned, self._values
        self.pinned, self._values = set(), {}
        try:
            yield
        finally:
            self.pinned, self._values = kept

    def guarded(self, node_id: str, work: Callable[[], T], fallback: T) -> T:
        """What a node's method gives or, if it fails, `fallback` and a diagnostic on that node."""
        try:
            return work()
        except EffectError as error:
            reason = error.reason
        except Exception as error:  # a node from another package may fail in any way
            reason = f"failed with {type(error).__name__}: {error}"
        self.diagnostics[Diagnostic(node_id, "error", reason)] = None
        return fallback

    def stored(self, node: str, param: str) -> Any:
        self.pinned.add((node, param))
        return self.held(node, param)

    def held(self, node: str, param: str) -> Any:
        return self.wiring.effect.by_id[node].params[param]

    def is_wired(self, node: str, port: str) -> bool:
        return port in self.wiring.feeding[node]

    def wired(self, node: str, param: str, particle: Particle) -> Value | None:
        """What a wire brings. One from a broken node brings nothing, so the parameter's own value counts."""
        link = self.wiring.feeding[node].get(param)
        if link is None:
            return None
        key = (link.source, link.output, id(particle), current_scope())
        if key not in self._values:
            self._depth += 1
            value = self.guarded(link.source, lambda: self._result(link.source, link.output, particle), None)
            self._depth -= 1
            self._values[key] = value, particle  # keeps the particle alive, so that its id stays its own
        return self._values[key][0]

    def _result(self, node_id: str, port: str, particle: Particle) -> Value | None:
        if self._depth > MOST_VALUE_DEPTH:
            raise EffectError(
                f"is more than {MOST_VALUE_DEPTH} value nodes away from where its value is used."
            )
        source = self.node(node_id, particle)
        return source.result(port) if isinstance(source, ValueSource) else None

    def camera(self, particle: Particle) -> NodeType | None:
        return self.node(self.wiring.cameras[0], particle) if self.wiring.cameras else None
