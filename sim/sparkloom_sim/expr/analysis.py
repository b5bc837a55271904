"""Questions about an expression graph: what it depends on, and how fast it changes."""

from collections.abc import Iterable
from typing import TypeVar

from sparkloom_sim.expr.control import Loop, Record
from sparkloom_sim.expr.trace import ONE, ZERO, Expr, Kind, choose, maximum
from sparkloom_sim.expr.vectors import TINY, map_leaves

T = TypeVar("T")
Item = Expr | Loop | Record


def reachable(roots: Iterable[Item]) -> set[Item]:
    """Everything that the roots need. A loop variable that nothing needs is left out."""
    found: set[Item] = set()
    pending = list(roots)
    while pending:
        item = pending.pop()
        if item in found:
            continue
        found.add(item)
        if isinstance(item, Record):
            pending += item.fields.values()
        elif isinstance(item, Loop):
            pending += item.enter, item.again, *item.effects
        elif item.op == "result":
            loop, index = item.data
            pending += loop, loop.variables[index], loop.updated[index]
        elif item.op == "variable":
            loop, index = item.data
            pending += [loop.initial[index], loop.updated[index]] if loop.limit > 1 else [loop.initial[index]]
        else:
            pending += item.args
    return found


def columns_read(values: Iterable[Expr]) -> set[str]:
    return {item.data for item in reachable(values) if isinstance(item, Expr) and item.op == "column"}


def derivative(values: T, by: Expr) -> T:
    """The exact rate of change of each value with `by`. Jumps, and the results of loops, count as still."""
    slopes = {by: ONE}

    def slope(root: Expr) -> Expr:
        pending = [root]
        while pending:
            value = pending[-1]
            if value in slopes:
                pending.pop()
            elif missing := [arg for arg in value.args if arg.kind is Kind.FLOAT and arg not in slopes]:
                pending += missing
            else:
                slopes[value] = _chain_rule(value, [slopes.get(arg, ZERO) for arg in value.args])
        return slopes[root]

    return map_leaves(slope, values)


def _chain_rule(value: Expr, slopes: list[Expr]) -> Expr:
    if all(slope.is_constant(0) for slope in slopes):
        return ZERO
    match value.op, value.args, slopes:
        case "add", _, (left, right):
            return left + right
        case "sub", _, (left, right):
            return left - right
        case "mul", (a, b), (left, right):
            return left * b + a * right
        case "div", (_, divisor), (left, right):
            return (left - value * right) / divisor
        case "sqrt", _, (inner,):
            return inner / maximum(2 * value, TINY)
        case "abs", (a,), (inner,):
            return choose(a < 0, -inner, inner)
        case "select", (condition, _, _), (_, yes, no):
            return choose(condition, yes, no)
    return ZERO
