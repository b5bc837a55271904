"""Translates kernels, primitive by primitive, into the part of Godot's shading language that is also GLSL."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping

import numpy as np

from sparkloom_sim.document.names import unused_name
from sparkloom_sim.errors import EffectError
from sparkloom_sim.exchange.godot.tscn import number
from sparkloom_sim.expr.program import Append, Block, Instruction, Kernel, Repeat
from sparkloom_sim.expr.trace import Kind, Table

TABLE_WIDTH = 1024  # texels, as process.gdshader reads them
_LONGEST_INLINED = 60  # characters

_ON_NUMBERS = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "div": "({} / {})",
    "sqrt": "sqrt({})",
    "floor": "floor({})",
    "abs": "abs({})",
    "lt": "({} < {})",
    "le": "({} <= {})",
    "eq": "({} == {})",
    "and": "({} & {})",
    "or": "({} | {})",
    "xor": "({} ^ {})",
    "shl": "({} << {})",
    "shr": "int(uint({}) >> uint({}))",
    "select": "({} ? {} : {})",
    "to_float": "float({})",
    "to_int": "int({})",
    "step": "now",
    "shortfall": "shortfall",
}
_PRIMITIVES = {
    Kind.FLOAT: _ON_NUMBERS | {"bitcast": "intBitsToFloat({})"},
    Kind.INT: _ON_NUMBERS | {"bitcast": "floatBitsToInt({})"},
    Kind.BOOL: _ON_NUMBERS | {"and": "({} && {})", "or": "({} || {})", "xor": "({} != {})"},
}

Recorder = Callable[[Hashable, Mapping[str, str]], list[str]]


class Names(dict[str, str]):
    """An identifier for any text. The prefix keeps it clear of the language's own words."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __missing__(self, text: str) -> str:
        words = re.findall("[A-Za-z0-9]+", text[:60])
        self[text] = name = unused_name("_".join([self._prefix, *words]), self.values())
        return name


def literal(value: float, kind: Kind = Kind.FLOAT) -> str:
    if kind is Kind.FLOAT:
        return _from_bits(int(np.float32(value).view(np.int32)), kind)
    return _from_bits(int(value), kind)


def _from_bits(bits: int, kind: Kind) -> str:
    if kind is Kind.BOOL:
        return "true" if bits else "false"
    if kind is Kind.INT:
        return str(bits) if bits >= 0 else "(-2147483647 - 1)" if bits == -(2**31) else f"({bits})"
    value = float(np.int32(bits).view(np.float32))
    if not np.isfinite(value):
        return f"intBitsToFloat({_from_bits(bits, Kind.INT)})"
    return f"({number(value)})" if np.signbit(value) else number(value)


def indented(lines: list[str]) -> list[str]:
    return ["\t" + line for line in lines]


class Translator:
    """Uniforms become numbers in the code, but for those in `live`, which gives the text that reads each."""

    def __init__(self, live: Mapping[Hashable, str]) -> None:
        self.live = live
        self.tables: dict[bytes, Table] = {}  # a shader calls each "table_" and its place here

    def row(self, table: Table, index: str, field: int) -> str:
        self.tables.setdefault(table.digest, table)
        texel = f"{index} * {table.rows.shape[1] // 4} + {field // 4}"
        return f"fetch(table_{list(self.tables).index(table.digest)}, {texel}).{'xyzw'[field % 4]}"

    def statements(
        self,
        kernel: Kernel,
        read: Callable[[str], str],
        write: Callable[[str], str],
        record: Recorder = lambda *_: [],
    ) -> list[str]:
        """`read` and `write` give the text for a column. The code expects `now` and `shortfall` in scope."""
        body, program = _Body(self, kernel, read, record), kernel.program
        lines = body.block(program.shared + program.body)
        return lines + [
            f"{write(name)} = {body.text[value]};"
            for name, value in zip(kernel.outputs, program.outputs, strict=True)
        ]


class _Body:
    def __init__(
        self, owner: Translator, kernel: Kernel, read: Callable[[str], str], record: Recorder
    ) -> None:
        self._owner, self._kernel, self._read, self._record = owner, kernel, read, record
        program = kernel.program
        self._uses = Counter([*_arguments(program.shared + program.body), *program.outputs])
        self.text: dict[int, str] = {}

    def block(self, block: Block) -> list[str]:
        # Only what one instruction beside it reads is written in place, so that no work moves into a loop.
        nearby = {arg for item in block if isinstance(item, Instruction) for arg in item.args}
        lines = []
        for item in block:
            if isinstance(item, Repeat):
                lines += self._repeat(item)
            elif isinstance(item, Append):
                queue, names = list(self._kernel.queues.items())[item.queue]
                fields = [self.text[field] for field in item.fields]
                lines += self._record(queue, dict(zip(names, fields, strict=True)))
            else:
                text, target = self._expression(item), item.target
                is_passing = self._uses[target] == 1 and target in nearby and len(text) <= _LONGEST_INLINED
                if item.op in ("constant", "uniform") or is_passing:
                    self.text[target] = text
                else:
                    lines.append(self._declare(target, item.kind, text))
        return lines

    def _declare(self, value: int, kind: Kind, text: str) -> str:
        self.text[value] = f"v{value}"
        return f"{kind} v{value} = {text};"

    def _expression(self, item: Instruction) -> str:
        kernel, args = self._kernel, [self.text[arg] for arg in item.args]
        match item.op:
            case "constant":
                return _from_bits(item.data, item.kind)
            case "uniform":
                baked = _from_bits(int(kernel.uniforms[item.data]), item.kind)
                return self._owner.live.get(kernel.uniform_names[item.data], baked)
            case "column":
                return self._read(kernel.inputs[item.data])
            case "lookup":
                return self._owner.row(kernel.tables[item.data[0]], args[0], item.data[2])
        if item.op not in _PRIMITIVES[item.kind]:
            raise EffectError(f"its maths uses '{item.op}', which a Godot shader cannot do.")
        return _PRIMITIVES[item.kind][item.op].format(*args)

    def _repeat(self, loop: Repeat) -> list[str]:
        lines = [self._declare(each.variable, each.kind, self.text[each.initial]) for each in loop.carried]
        setup, body = self.block(loop.setup), self.block(loop.body)
        # One variable's new value may be another's old one, so all are read before any is written.
        body += [f"{each.kind} n{each.variable} = {self.text[each.updated]};" for each in loop.carried]
        updates = [f"v{each.variable} = n{each.variable};" for each in loop.carried]
        if loop.limit > 1:
            body += [
                f"bool r{loop.again} = {self.text[loop.again]};",
                *updates,
                f"if (!r{loop.again}) break;",
            ]
            turn = f"i{len(self.text)}"
            body = [f"for (int {turn} = 0; {turn} < {loop.limit}; {turn}++) {{", *indented(body), "}"]
        else:
            body += updates
        self.text |= {each.result: f"v{each.variable}" for each in loop.carried if each.result is not None}
        return [*lines, f"if ({self.text[loop.enter]}) {{", *indented(setup + body), "}"]


def _arguments(block: Block) -> Iterator[int]:
    for item in block:
        if isinstance(item, Repeat):
            yield from (item.enter, item.again, *_arguments(item.setup + item.body))
            yield from (value for each in item.carried for value in (each.initial, each.updated))
        else:
            yield from item.args if isinstance(item, Instruction) else item.fields
