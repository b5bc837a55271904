"""How small and how large a kernel's outputs can be, whatever its columns hold."""

import itertools
import math
import operator

import numpy as np

from sparkloom_sim.expr.program import Instruction, Kernel
from sparkloom_sim.expr.trace import Kind

Bounds = tuple[float, float]
_ANYTHING = -math.inf, math.inf  # which may also be NaN
_ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


def bounds(kernel: Kernel) -> list[Bounds]:
    """For each output. They hold, but need not be tight. Rounding is as in float32."""
    known: dict[int, Bounds] = {}
    comparisons: dict[int, tuple[int, ...]] = {}
    for item in (*kernel.program.shared, *kernel.program.body):
        if not isinstance(item, Instruction):
            continue
        args = [known.get(arg, _ANYTHING) for arg in item.args]
        if item.op == "lt":
            comparisons[item.target] = item.args
        elif item.op == "select":
            known[item.target] = _selected(item.args[1:], comparisons.get(item.args[0]), *args[1:])
        else:
            with np.errstate(all="ignore"):
                values = _extremes(kernel, item, args)
            if values and np.isfinite(values).all():
                known[item.target] = float(min(values)), float(max(values))
    return [known.get(number, _ANYTHING) for number in kernel.program.outputs]


def _selected(choices: tuple[int, ...], compared: tuple[int, ...] | None, yes: Bounds, no: Bounds) -> Bounds:
    """A comparison with NaN fails, so `minimum` and `maximum` give their second value, even then."""
    low, high = min(yes[0], no[0]), max(yes[1], no[1])
    if compared == choices:
        return low, no[1]
    return (no[0], high) if compared == choices[::-1] else (low, high)


def _extremes(kernel: Kernel, item: Instruction, args: list[Bounds]) -> list[float]:
    """Values among which are the least and the most that an instruction gives. None, if that is unknown."""
    match item.op, args:
        case "constant" | "uniform", _:
            bits = np.int32(item.data) if item.op == "constant" else kernel.uniforms[item.data]
            return [float(bits.view(np.float32) if item.kind is Kind.FLOAT else bits)]
        case "lookup", _:
            field = kernel.tables[item.data[0]].rows[:, item.data[2]]
            return [field.min(), field.max()]
        case "shr", [_, (least, most)] if 0 < least <= most < 32:
            return [0, 2 ** (32 - least) - 1]
        case "to_float" | "floor" | "sqrt", [ends]:
            apply = {"to_float": np.positive, "floor": np.floor, "sqrt": np.sqrt}[item.op]
            return list(apply(np.array(ends, np.float32)))
        case "abs", [(low, high)]:
            return [0, abs(low), abs(high)]
        case "div", [_, (low, high)] if low <= 0 <= high:
            return []
        case op, [left, right] if op in _ARITHMETIC and item.kind is Kind.FLOAT:
            return [_ARITHMETIC[op](*map(np.float32, pair)) for pair in itertools.product(left, right)]
    return []
