"""Reads a typed expression into the traced graph. Python's parser gives the tree; nothing is executed."""

from __future__ import annotations

import ast
import math
import re
import warnings
from collections.abc import Callable, Hashable, Mapping
from functools import reduce
from operator import and_, or_

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.expr.functions import COMPARISONS, FUNCTIONS, Function, per_component
from sparkloom_sim.expr.trace import Expr, choose, traced, uniform
from sparkloom_sim.expr.vectors import Rgba, Value, Vec3, convert, leaves

MOST_DEPTH = 60

_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "pow",
    ast.Mod: "mod",
}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_COMPONENTS = {"x": 0, "y": 1, "z": 2, "r": 0, "g": 1, "b": 2, "a": 3}
_CONSTANTS = {"pi": math.pi, "tau": math.tau}
_CONSTRUCTORS = {
    "vec": Function(3, lambda *parts: Vec3(*[convert(part, Expr) for part in parts])),
    "rgba": Function(4, lambda *parts: Rgba(*[convert(part, Expr) for part in parts])),
}


def parse(text: str) -> ast.expr:
    if stray := re.search(r"[^\w\s.,+\-*/%^()<>=!]", text):
        hint = " Write `and`, `or`, and `x if condition else y`." if stray[0] in "&|?:" else ""
        raise EffectError(
            f"'{stray[0]}' at column {stray.start() + 1} has no meaning in an expression.{hint}"
        )
    if not text.strip():
        raise EffectError("the expression is empty.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about Python's own future, as for `1if a else 2`
            return ast.parse(" ".join(text.replace("^", "**").split()), mode="eval").body
    except SyntaxError as error:
        raise EffectError(f"the expression cannot be read: {error.msg}.") from None
    except (RecursionError, MemoryError):
        raise _too_deep() from None


def _too_deep() -> EffectError:
    return EffectError(f"the expression is nested more than {MOST_DEPTH} deep.")


class Formula:
    """Its numbers become uniforms under `owner`, so changing one compiles nothing."""

    def __init__(
        self, owner: Hashable, variables: Mapping[str, Callable[[], Value]], functions: Mapping[str, Function]
    ) -> None:
        self._owner, self._variables = owner, variables
        self._functions = {**FUNCTIONS, **_CONSTRUCTORS, **functions}

    def value(self, tree: ast.expr) -> Value:
        # Wires are followed from here, so that a chain of deep expressions does not add up on the stack.
        for branch in ast.walk(tree):
            if isinstance(branch, ast.Name) and branch.id in self._variables:
                self._variables[branch.id]()
        return self._value(tree, 0)

    def _value(self, tree: ast.expr, depth: int) -> Value:
        if depth > MOST_DEPTH:
            raise _too_deep()

        def inner(branch: ast.expr) -> Value:
            return self._value(branch, depth + 1)

        def number(branch: ast.expr) -> Expr:
            return convert(inner(branch), Expr)

        match tree:
            case ast.Constant(int() | float() as literal):
                if not abs(literal) < 1e38:
                    raise EffectError("the expression has a number above 1e38.")
                return uniform((self._owner, "literal", tree.col_offset), float(literal))
            case ast.Name(name):
                return self._variable(name)
            case ast.Attribute(whole, part):
                return self._component(inner(whole), part)
            case ast.Tuple([_, _]):
                raise EffectError("a vector takes 3 values, not 2. For a decimal, write a point: 0.5.")
            case ast.Tuple(parts):
                return self._call("rgba" if len(parts) == 4 else "vec", list(map(inner, parts)))
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, list(map(inner, arguments)))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return self._call(_OPERATORS[type(operator)], [inner(left), inner(right)])
            case ast.UnaryOp(ast.USub(), operand):
                return -inner(operand)
            case ast.UnaryOp(ast.UAdd(), operand):
                return inner(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return (number(operand) <= 0).to_float()
            case ast.BoolOp(operator, operands):
                return reduce(
                    and_ if isinstance(operator, ast.And) else or_, [number(item) > 0 for item in operands]
                ).to_float()
            case ast.Compare(first, relations, others) if all(
                type(relation) in _RELATIONS for relation in relations
            ):
                sides = list(map(number, [first, *others]))
                tests = [
                    COMPARISONS[_RELATIONS[type(relation)]](*sides[at : at + 2])
                    for at, relation in enumerate(relations)
                ]
                return reduce(and_, tests).to_float()
            case ast.IfExp(test, yes, no):
                holds = number(test) > 0
                return per_component(lambda a, b: choose(holds, a, b))(inner(yes), inner(no))
        raise EffectError(f"'{ast.unparse(tree)[:60]}' is not allowed in an expression.")

    def _variable(self, name: str) -> Value:
        if name in self._variables:
            return self._variables[name]()
        if name in _CONSTANTS:
            return traced(_CONSTANTS[name])
        raise EffectError(f"nothing is called '{name}'. {suggest(name, [*self._variables, *_CONSTANTS])}")

    def _component(self, whole: Value, part: str) -> Expr:
        parts = leaves(whole)
        if len(parts) == 1 or _COMPONENTS.get(part, 4) >= len(parts):
            raise EffectError(
                f"there is no '.{part}' here: a vector has x, y and z, and a colour r, g, b and a."
            )
        return parts[_COMPONENTS[part]]

    def _call(self, name: str, arguments: list[Value]) -> Value:
        if name not in self._functions:
            raise EffectError(f"no function is called '{name}'. {suggest(name, self._functions)}")
        wanted, call = self._functions[name]
        if len(arguments) != wanted:
            raise EffectError(f"{name}() takes {wanted} value{'s' * (wanted != 1)}, not {len(arguments)}.")
        return call(*arguments)
