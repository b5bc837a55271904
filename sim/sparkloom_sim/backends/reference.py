"""The `numpy` back end. It defines what each primitive means."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sparkloom_sim.backends.interface import Columns, Records, Runner, Words, collect
from sparkloom_sim.expr.program import Append, Block, Instruction, Kernel, Program, Repeat, reads
from sparkloom_sim.expr.trace import Kind

BLOCK_ROWS = 2**15  # large enough to hide the cost of a call, small enough to stay in cache


def _select(condition: Any, yes: Any, no: Any) -> Any:
    """As np.where, which is slow unless its branches can be predicted."""
    chosen = np.count_nonzero(condition)
    if chosen in (0, condition.size):
        return yes if chosen else no
    return np.where(condition, yes, no)


_DTYPES: dict[Kind, type[np.generic]] = {Kind.FLOAT: np.float32, Kind.INT: np.int32, Kind.BOOL: np.bool_}
_PRIMITIVES: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "abs": np.abs,
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": lambda value, bits: (value.view(np.uint32) >> bits.view(np.uint32)).view(np.int32),
    "select": _select,
    "to_float": lambda value: value.astype(np.float32),
    "to_int": lambda value: value.astype(np.int32),
}


class _Task(NamedTuple):
    item: Instruction | Repeat | Append
    primitive: Callable[..., Any] | None
    target: int
    args: tuple[int, ...]
    spent: tuple[int, ...]  # values that nothing later reads. Freed at once, their memory is still in cache
    setup: _Tasks = ()
    body: _Tasks = ()


_Tasks = tuple[_Task, ...]


def _tasks(block: Block, kept: set[int]) -> _Tasks:
    tasks, later = [], set(kept)
    for item in reversed(block):
        spent = tuple(reads((item,)) - later)
        later.update(spent)
        if isinstance(item, Instruction):
            tasks.append(_Task(item, _PRIMITIVES.get(item.op), item.target, item.args, spent))
        elif isinstance(item, Repeat):
            results = {item.again, *(carried.updated for carried in item.carried)}
            setup = _tasks(item.setup, reads((item._replace(setup=()),)))
            tasks.append(_Task(item, None, 0, (), spent, setup, _tasks(item.body, results)))
        else:
            tasks.append(_Task(item, None, 0, (), spent))
    return tuple(reversed(tasks))


@lru_cache(maxsize=512)
def _plan(program: Program) -> tuple[_Tasks, _Tasks, _Tasks]:
    """What is the same on every call, what all particles share in one call, and the rest."""
    timed: set[int] = set()
    for item in program.shared:
        if isinstance(item, Instruction) and (item.op in ("step", "shortfall") or timed & set(item.args)):
            timed.add(item.target)
    shared = [task._replace(spent=()) for task in _tasks(program.shared, set())]
    return (
        tuple(task for task in shared if task.target not in timed),
        tuple(task for task in shared if task.target in timed),
        _tasks(program.body, set(program.outputs)),
    )


class NumpyBackend:
    threads = 1

    def load(self, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> Runner:
        inputs = [source.index(name) for name in kernel.inputs]
        writes = [target.index(name) for name in kernel.outputs]
        fixed, timed, body = _plan(kernel.program)
        with np.errstate(all="ignore"):
            _Call(kernel, [], 0, 0).run(fixed, constants := _Lanes(None, slice(0, 0)))
        for number, value in constants.items():
            constants[number] = np.asarray(value)  # a ufunc takes this quicker than a scalar

        def run(
            source: Columns, first: int, target: Columns, to: int, count: int, step: int, shortfall: float
        ) -> Records:
            call = _Call(kernel, [source.words[row, first:] for row in inputs], step, shortfall)
            (shared := _Lanes(None, slice(0, 0))).update(constants)
            with np.errstate(all="ignore"):
                call.run(timed, shared)
                for start in range(0, count, BLOCK_ROWS):
                    rows = slice(start, min(start + BLOCK_ROWS, count))
                    call.run(body, lanes := _Lanes(shared, rows))
                    # An output may be an input column itself, which an earlier store would overwrite.
                    outputs = [lanes[number] for number in kernel.program.outputs]
                    outputs = [output if output.base is None else output.copy() for output in outputs]
                    for row, output in zip(writes, outputs, strict=True):
                        target.words[row, to:][rows] = output.view(np.int32)
            return collect(kernel, call.batches)

        return run

    def close_gaps(self, columns: Columns, first: int, dead: Words) -> None:
        alive = np.ones(dead[-1] + 1, bool)
        alive[dead] = False
        for column in columns.words[:, first : first + len(alive)]:
            column[len(dead) :] = column[alive]


class _Lanes(dict[int, Any]):
    """The values of some particles, by number. Those computed further out are narrowed on first use.

    A value that they all have may be a scalar. `chosen` is None for all the lanes of `outer`.
    """

    def __init__(self, outer: _Lanes | None, chosen: slice | Words | None) -> None:
        self.outer, self.chosen = outer, chosen
        self.rows: slice | Words
        if outer is None or isinstance(chosen, slice):
            self.rows = chosen or slice(0, 0)
        else:
            self.rows = outer.rows if chosen is None else outer.row_numbers().take(chosen)
        self.count = self.rows.stop - self.rows.start if isinstance(self.rows, slice) else len(self.rows)

    def row_numbers(self) -> Words:
        rows = self.rows
        return np.arange(rows.start, rows.stop, dtype=np.int32) if isinstance(rows, slice) else rows

    def __missing__(self, number: int) -> Any:
        assert self.outer is not None
        value = self.outer[number]
        self[number] = value = value[self.chosen] if value.ndim and self.chosen is not None else value
        return value

    def where(self, condition: Any) -> Words:
        """The lanes in which a condition holds."""
        return condition.nonzero()[0] if condition.ndim else np.arange(self.count if condition else 0)


class _Call:
    def __init__(self, kernel: Kernel, inputs: list[Words], step: int, shortfall: float) -> None:
        self.kernel, self.inputs, self.step, self.shortfall = kernel, inputs, step, shortfall
        self.batches: dict[int, list[Words]] = {}

    def run(self, tasks: _Tasks, lanes: _Lanes) -> None:
        for item, primitive, target, args, spent, setup, body in tasks:
            if primitive and len(args) == 2:
                lanes[target] = primitive(lanes[args[0]], lanes[args[1]])
            elif primitive:
                lanes[target] = primitive(*[lanes[arg] for arg in args])
            elif isinstance(item, Instruction):
                lanes[target] = self._fetch(item, lanes)
            elif isinstance(item, Repeat):
                self._repeat(item, setup, body, lanes)
            else:
                self._append(item, lanes)
            for number in spent:
                lanes.pop(number, None)

    def _fetch(self, item: Instruction, lanes: _Lanes) -> Any:
        dtype = _DTYPES[item.kind]
        match item.op:
            case "column":
                return self.inputs[item.data][lanes.rows].view(dtype)
            case "constant":
                return np.bool_(item.data) if item.kind is Kind.BOOL else np.int32(item.data).view(dtype)
            case "uniform":
                return self.kernel.uniforms[item.data].view(dtype)
            case "lookup":
                table, _, field = item.data
                return self.kernel.tables[table].rows[lanes[item.args[0]], field]
            case "bitcast":
                return lanes[item.args[0]].view(dtype)
            case "step":
                return np.int32(self.step)
            case "shortfall":
                return np.float32(self.shortfall)
        raise NotImplementedError(item.op)

    def _repeat(self, loop: Repeat, setup_tasks: _Tasks, body_tasks: _Tasks, lanes: _Lanes) -> None:
        entered = lanes.where(lanes[loop.enter])
        if not len(entered):
            lanes.update({item.result: lanes[item.initial] for item in loop.carried if item.result})
            return
        self.run(setup_tasks, setup := _Lanes(lanes, None if len(entered) == lanes.count else entered))
        state = [setup[carried.initial] for carried in loop.carried]
        active: Words | None = None  # all that entered
        for turn in range(loop.limit):
            body = _Lanes(setup, active)
            for carried, values in zip(loop.carried, state, strict=True):
                body[carried.variable] = values if active is None else values[active]
            self.run(body_tasks, body)
            updated = [body[carried.updated] for carried in loop.carried]
            if active is None:
                state = updated
            else:
                for values, new in zip(state, updated, strict=True):
                    values[active] = new
            going_on = body.where(body[loop.again])
            if not len(going_on) or turn + 1 == loop.limit:
                break
            if active is not None:
                active = active[going_on]
            elif len(going_on) < setup.count:
                active, state = going_on, [np.full(setup.count, values) for values in state]
        for carried, values in zip(loop.carried, state, strict=True):
            if carried.result and setup.chosen is None:
                lanes[carried.result] = values
            elif carried.result:
                lanes[carried.result] = np.full(lanes.count, lanes[carried.initial])
                lanes[carried.result][entered] = values

    def _append(self, append: Append, lanes: _Lanes) -> None:
        records = np.empty((lanes.count, 1 + len(append.fields)), np.int32)
        records[:, 0] = lanes.row_numbers()
        for place, field in enumerate(append.fields, start=1):
            records[:, place] = lanes[field].view(np.int32)
        self.batches.setdefault(append.queue, []).append(records)
