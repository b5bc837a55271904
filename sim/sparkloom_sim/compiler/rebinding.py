"""Gives a traced system new values, which is all that most edits need."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from sparkloom_sim.compiler.layout import ID, named
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import column
from sparkloom_sim.params import Curve, Gradient, Param, Varying


@dataclass
class _LoneValue:
    """Reads one value as its node would, but with no graph round it."""

    id: str
    value: Any
    time = column("time")

    def stored(self, param: str) -> Any:
        return self.value

    held = stored

    def wired(self, param: str) -> None:
        return None

    def dice(self, purpose: str) -> Dice:
        return Dice(ID)


def new_uniforms(node_id: str, param: Param[Any], old: Any, new: Any) -> Mapping[Hashable, int] | None:
    """The uniforms that a change of value sets, or None if it changes the traced maths as well."""
    if old is None or new is None:
        return None
    if not isinstance(param, Varying | Curve | Gradient):
        return {}
    before, after = (_kernel(param, _LoneValue(node_id, value)) for value in (old, new))
    if before.program != after.program or after.tables:
        return None
    return dict(zip(after.uniform_names, after.uniforms.tolist(), strict=True))


def _kernel(param: Param[Any], reader: _LoneValue) -> Kernel:
    value = param.read(reader)
    return lower(named("value", value(reader.time) if callable(value) else value))
