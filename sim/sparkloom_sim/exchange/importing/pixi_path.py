"""Translates the JavaScript of a Pixi path into the text of an Expression node. Nothing is run."""

import ast
import math

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.expr import formula

LONGEST = 1000

_NAMES = {
    "x": "a",
    "PI": "pi",
    **{
        name: f"{value:.8g}"
        for name, value in {
            "E": math.e, "LN2": math.log(2), "LN10": math.log(10), "LOG2E": 1 / math.log(2),
            "LOG10E": 1 / math.log(10), "SQRT1_2": math.sqrt(0.5), "SQRT2": math.sqrt(2),
        }.items()
    },
}  # fmt: skip
_FUNCTIONS = {
    **{
        name: f"{name}({{0}})"
        for name in (
            "abs", "acos", "asin", "ceil", "cos", "exp", "floor", "log", "round", "sign", "sin", "sqrt",
            "tan",
        )
    },
    **{name: f"{name}({{0}}, {{1}})" for name in ("atan2", "max", "min", "pow")},
    "atan": "atan2({0}, 1)",
    "cbrt": "sign({0}) * pow(abs({0}), 1 / 3)",
    "cosh": "(exp({0}) + exp(-{0})) / 2",
    "sinh": "(exp({0}) - exp(-{0})) / 2",
    "tanh": "1 - 2 / (exp(2 * {0}) + 1)",
    "acosh": "log({0} + sqrt({0} * {0} - 1))",
    "asinh": "log({0} + sqrt({0} * {0} + 1))",
    "atanh": "log((1 + {0}) / (1 - {0})) / 2",
    "expm1": "exp({0}) - 1",
    "fround": "{0}",
    "hypot": "length(vec({0}, {1}, 0))",
    "log1p": "log(1 + {0})",
    "log10": "log({0}) / log(10)",
    "log2": "log({0}) / log(2)",
    "random": "random()",
}  # fmt: skip
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


def translated(path: str) -> str:
    """The same formula, with the input `a` for `x`."""
    if len(path) > LONGEST:
        raise EffectError(f"a path has at most {LONGEST:,} characters.")
    if "^" in path:
        raise EffectError("Pixi's paths have no ^. Write pow(x, 2).")
    return ast.unparse(formula.parse(_text(formula.parse(path.replace("Math.", "").rstrip("; ")), 0)))


def _text(tree: ast.expr, depth: int) -> str:
    if depth > formula.MOST_DEPTH // 4:
        raise EffectError(f"a path is nested at most {formula.MOST_DEPTH // 4} deep.")
    match tree:
        case ast.Constant(int() | float() as number) if abs(number) < 1e30 and not isinstance(number, bool):
            text = repr(number)
        case ast.Name(name) if name in _NAMES:
            text = _NAMES[name]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            text = "-" * isinstance(sign, ast.USub) + _text(operand, depth + 1)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            text = _text(left, depth + 1) + _OPERATORS[type(operator)] + _text(right, depth + 1)
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            wanted = sum(f"{{{index}}}" in _FUNCTIONS[name] for index in range(2))
            if len(arguments) != wanted:
                raise EffectError(
                    f"{name}() takes {wanted} value{'s' * (wanted != 1)}, not {len(arguments)}."
                )
            text = _FUNCTIONS[name].format(*[_text(argument, depth + 1) for argument in arguments])
        case ast.Name(name) | ast.Call(ast.Name(name)):
            raise EffectError(f"a path cannot use '{name}'. {suggest(name, [*_NAMES, *_FUNCTIONS])}")
        case _:
            raise EffectError("a path has only numbers, x, + - * / and the functions of Math.")
    if len(text) > 2 * LONGEST:  # some functions repeat their argument
        raise EffectError("the path is too long once written out.")
    return f"({text})"
