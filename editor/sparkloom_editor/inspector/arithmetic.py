"""What the user may type in place of a number."""

import ast
import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QLocale

from sparkloom_sim.expr import formula
from sparkloom_sim.params import Range

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}
_CONSTANTS = {"pi": math.pi, "tau": math.tau}
_FUNCTIONS: dict[str, Callable[[float], float]] = {"sqrt": math.sqrt, "sin": math.sin, "cos": math.cos}


def typed_number(text: str, current: float) -> float | str:
    """A leading *, / or ^ works on the current value.

    Text that is no number stays text, for the parameter to refuse in its own words.
    """
    plain = _ungrouped(text).translate(str.maketrans(",−×", ".-*")).strip()
    with suppress(ValueError):
        return float(plain)
    try:
        result = _value(
            formula.parse(f"({current!r}){plain}" if plain.startswith(("*", "/", "^")) else plain)
        )
    except (ValueError, ArithmeticError, RecursionError):
        return text
    return float(f"{result:.12g}")  # so that 0.1 * 3 is 0.3


def _ungrouped(text: str) -> str:
    """Without the marks between thousands. "1,500" and "1.500" mean what they do in the user's locale."""
    foreign = "." if QLocale().decimalPoint() == "," else ","
    grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}(?:[{foreign}\s']\d{{3}})+(?!\d)"
    return re.sub(grouped, lambda number: re.sub(r"\D", "", number[0]), text)


def typed_range(text: str) -> Range | str:
    """Two numbers with "to" or ".." between them. Any other text stays text."""
    ends = [typed_number(part, 0) for part in re.split(r"\bto\b|\.\.", text)]
    return Range(*ends) if len(ends) == 2 else text


def _value(tree: ast.expr) -> float:
    match tree:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _value(operand) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](_value(left), _value(right))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument))
    raise ValueError("not arithmetic")
