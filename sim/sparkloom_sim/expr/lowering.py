"""Turns an expression graph into a program.

It merges equal expressions, drops unused ones, lifts shared work out of the particle loop, and leaves
work that only a rare branch needs inside that branch.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparkloom_sim.expr.analysis import reachable
from sparkloom_sim.expr.control import Loop, Record, Scope
from sparkloom_sim.expr.program import Append, Carried, Instruction, Kernel, Program, Repeat
from sparkloom_sim.expr.trace import STEP, Expr, Kind, Table

_SHARED, _BODY = 0, 1


def lower(outputs: Mapping[str, Expr], scope: Scope | None = None, step: Expr = STEP) -> Kernel:
    """A kernel that writes `outputs` as columns, and makes the records that were traced in `scope`.

    `step` may be a column, so that one call can work on rows from several steps.
    """
    return _Lowering(outputs, scope or Scope(), step).kernel


def _bits(value: float, kind: Kind) -> int:
    if kind is Kind.FLOAT:
        return int(np.float32(value).view(np.int32))
    return (int(value) + 2**31) % 2**32 - 2**31


@dataclass
class _Level:
    """A block that is being filled. Its values are visible to the levels above it."""

    scope: Scope | None = None
    code: list[Instruction | Repeat | Append] = field(default_factory=list)
    known: list[Hashable] = field(default_factory=list)


class _Lowering:
    def __init__(self, outputs: Mapping[str, Expr], scope: Scope, step: Expr) -> None:
        self._needed = reachable([*outputs.values(), *scope.effects])
        self._read = {item.data for item in self._needed if isinstance(item, Expr) and item.op == "result"}
        self._levels = [_Level(), _Level(scope)]
        self._numbers: dict[Any, int] = {}  # by expression, by loop result and by instruction content
        self._depths: list[int] = []  # the level of each numbered value
        self._columns: dict[str, int] = {}
        self._uniforms: dict[Hashable, int] = {}
        self._uniform_bits: list[int] = []
        self._tables: dict[Table, int] = {}
        self._queues: dict[Hashable, tuple[str, ...]] = {}

        if step is not STEP:
            self._numbers[STEP] = self._value(step)
        self._effects(scope)
        results = tuple(map(self._value, outputs.values()))
        widths = tuple(1 + len(fields) for fields in self._queues.values())
        program = Program(tuple(self._levels[_SHARED].code), tuple(self._levels[_BODY].code), results, widths)
        self.kernel = Kernel(
            program,
            tuple(self._columns),
            tuple(outputs),
            np.array(self._uniform_bits, np.int32),
            tuple(self._uniforms),
            tuple(self._tables),
            self._queues,
        )

    def _effects(self, scope: Scope) -> None:
        for effect in scope.effects:
            if isinstance(effect, Record):
                self._queues.setdefault(effect.queue, tuple(effect.fields))
                fields = tuple(map(self._value, effect.fields.values()))
                self._levels[-1].code.append(Append(list(self._queues).index(effect.queue), fields))
            elif effect not in self._numbers:
                self._loop(effect)

    def _value(self, root: Expr) -> int:
        numbers, pending = self._numbers, [root]
        while pending:
            value = pending[-1]
            if value in numbers:
                pending.pop()
            elif value.op == "result":
                if value.data not in numbers:
                    self._loop(value.data[0])
                self._remember(value, numbers[value.data])
            elif missing := [arg for arg in value.args if arg not in numbers]:
                pending += reversed(missing)
            else:
                self._remember(value, self._instruction(value))
        return numbers[root]

    def _instruction(self, value: Expr) -> int:
        args = tuple([self._numbers[arg] for arg in value.args])
        content = (value.op, value.kind, args, self._slot(value))
        if content not in self._numbers:
            depth = (
                _BODY if value.op == "column" else max([self._depths[arg] for arg in args], default=_SHARED)
            )
            top = len(self._levels) - 1
            if _SHARED < depth < top:
                depth = top - 1  # the innermost loop's setup: it runs only if the loop does, and only once
            self._remember(content, self._fresh(depth))
            self._levels[depth].code.append(Instruction(self._numbers[content], *content))
        return self._numbers[content]

    def _slot(self, value: Expr) -> Hashable:
        match value.op:
            case "constant":
                return _bits(value.data, value.kind)
            case "column":
                return self._columns.setdefault(value.data, len(self._columns))
            case "uniform":
                name, number = value.data
                if name not in self._uniforms:
                    self._uniforms[name] = len(self._uniforms)
                    self._uniform_bits.append(_bits(number, value.kind))
                return self._uniforms[name]
            case "lookup":
                table, index = value.data
                return self._tables.setdefault(table, len(self._tables)), table.rows.shape[1], index
        return None

    def _loop(self, loop: Loop) -> None:
        # A loop goes where it was traced, so that it runs once however many branches use its results.
        home = next((depth for depth, level in enumerate(self._levels) if level.scope is loop.outer), _BODY)
        home = max(home, _BODY)
        inner = self._levels[home + 1 :]
        hidden: dict[Hashable, int] = {}
        for level in inner:
            hidden |= {key: self._numbers.pop(key) for key in level.known}
        del self._levels[home + 1 :]
        self._levels[home].code.append(self._repeat(loop, home))
        self._levels += inner
        for level in inner:
            level.known = [key for key in level.known if key not in self._numbers]
        self._numbers.update(hidden | self._numbers)

    def _repeat(self, loop: Loop, home: int) -> Repeat:
        used = [index for index, variable in enumerate(loop.variables) if variable in self._needed]
        enter = self._value(loop.enter)
        initial = {index: self._value(loop.initial[index]) for index in used}
        changing = [
            index
            for index in used
            if loop.updated[index] is not loop.variables[index]
            and (loop.limit > 1 or (loop, index) in self._read)
        ]

        setup, body = _Level(Scope()), _Level(loop)
        self._levels += setup, body
        for index in used:
            self._numbers[loop.variables[index]] = (
                self._fresh(home + 2) if index in changing else initial[index]
            )
            body.known.append(loop.variables[index])
        variables = [self._numbers[loop.variables[index]] for index in changing]
        self._effects(loop)
        updated = [self._value(loop.updated[index]) for index in changing]
        again = self._value(loop.again)
        for key in itertools.chain(self._levels.pop().known, self._levels.pop().known):
            del self._numbers[key]

        self._remember(loop, self._fresh(home))
        carried = []
        for index, variable, new in zip(changing, variables, updated, strict=True):
            result = None
            if (loop, index) in self._read:
                self._remember((loop, index), result := self._fresh(home))
            carried.append(Carried(loop.variables[index].kind, initial[index], variable, new, result))
        return Repeat(enter, loop.limit, tuple(carried), tuple(setup.code), tuple(body.code), again)

    def _fresh(self, depth: int) -> int:
        self._depths.append(depth)
        return len(self._depths) - 1

    def _remember(self, key: Hashable, number: int) -> None:
        self._numbers[key] = number
        self._levels[self._depths[number]].known.append(key)
