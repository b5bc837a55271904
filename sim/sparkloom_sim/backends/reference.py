"""The `numpy` back end. It defines what each primitive means."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sparkloom_sim.backends.interface import Columns, Records, Runner, Words, collect
from sparkloom_sim.expr.program import Append, Block, Instruction, Kernel, Repeat
from sparkloom_sim.expr.trace import Kind

BLOCK_ROWS = 2**15  # large enough to hide the cost of a call, small enough to stay in cache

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
    "select": lambda condition, yes, no: (
        np.where(condition, yes, no) if condition.ndim else yes if condition else no
    ),
    "to_float": lambda value: value.astype(np.float32),
    "to_int": lambda value: value.astype(np.int32),
}


class NumpyBackend:
    threads = 1

    def load(self, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> Runner:
        reads = [source.index(name) for name in kernel.inputs]
        writes = [target.index(name) for name in kernel.outputs]

        def run(
            source: Columns, first: int, target: Columns, to: int, count: int, step: int, shortfall: float
        ) -> Records:
            call = _Call(kernel, [source.words[row, first:] for row in reads], step, shortfall)
            with np.errstate(all="ignore"):
                call.run(kernel.program.shared, shared := _Lanes(None, np.empty(0, np.int32)))
                for start in range(0, count, BLOCK_ROWS):
                    rows = slice(start, min(start + BLOCK_ROWS, count))
                    call.run(kernel.program.body, lanes := _Lanes(shared, rows))
                    # An output may be an input column itself, which an earlier store would overwrite.
                    outputs = [lanes[number].copy() for number in kernel.program.outputs]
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
    """The values of some particles, by number. Those computed further out are narrowed on first use."""

    def __init__(self, outer: _Lanes | None, chosen: slice | Words) -> None:
        self.outer, self.chosen = outer, chosen
        self.rows: slice | Words = (
            chosen if outer is None or outer.outer is None else outer.row_numbers()[chosen]
        )

    def row_numbers(self) -> Words:
        rows = self.rows
        return np.arange(rows.start, rows.stop, dtype=np.int32) if isinstance(rows, slice) else rows

    def __missing__(self, number: int) -> Any:
        assert self.outer is not None
        value = self.outer[number]
        self[number] = value = value[self.chosen] if value.ndim else value
        return value

    def where(self, condition: Any) -> Words:
        """The lanes in which a condition holds."""
        return np.flatnonzero(np.broadcast_to(condition, len(self.row_numbers())))  # type: ignore[return-value]


class _Call:
    def __init__(self, kernel: Kernel, inputs: list[Words], step: int, shortfall: float) -> None:
        self.kernel, self.inputs, self.step, self.shortfall = kernel, inputs, step, shortfall
        self.batches: dict[int, list[Words]] = {}

    def run(self, block: Block, lanes: _Lanes) -> None:
        for item in block:
            if isinstance(item, Instruction):
                args = [lanes[arg] for arg in item.args]
                primitive = _PRIMITIVES.get(item.op)
                lanes[item.target] = primitive(*args) if primitive else self._fetch(item, args, lanes)
            elif isinstance(item, Repeat):
                self._repeat(item, lanes)
            else:
                self._append(item, lanes)

    def _fetch(self, item: Instruction, args: list[Any], lanes: _Lanes) -> Any:
        dtype = _DTYPES[item.kind]
        match item.op:
            case "constant":
                return np.bool_(item.data) if item.kind is Kind.BOOL else np.int32(item.data).view(dtype)
            case "uniform":
                return self.kernel.uniforms[item.data].view(dtype)
            case "column":
                return self.inputs[item.data][lanes.rows].view(dtype)
            case "lookup":
                table, _, field = item.data
                return self.kernel.tables[table].rows[args[0], field]
            case "bitcast":
                return args[0].view(dtype)
            case "step":
                return np.int32(self.step)
            case "shortfall":
                return np.float32(self.shortfall)
        raise NotImplementedError(item.op)

    def _repeat(self, loop: Repeat, lanes: _Lanes) -> None:
        entered = lanes.where(lanes[loop.enter])
        if not len(entered):
            lanes.update({item.result: lanes[item.initial] for item in loop.carried if item.result})
            return
        self.run(loop.setup, setup := _Lanes(lanes, entered))
        state = [np.full(len(entered), setup[carried.initial]) for carried in loop.carried]
        active = setup.where(np.True_)
        for _ in range(loop.limit):
            body = _Lanes(setup, active)
            body.update(
                {
                    carried.variable: values[active]
                    for carried, values in zip(loop.carried, state, strict=True)
                }
            )
            self.run(loop.body, body)
            for carried, values in zip(loop.carried, state, strict=True):
                values[active] = body[carried.updated]
            active = active[body.where(body[loop.again])]
            if not len(active):
                break
        count = len(lanes.row_numbers())
        for carried, values in zip(loop.carried, state, strict=True):
            if carried.result:
                lanes[carried.result] = np.full(count, lanes[carried.initial])
                lanes[carried.result][entered] = values

    def _append(self, append: Append, lanes: _Lanes) -> None:
        fields = np.broadcast_arrays(
            lanes.row_numbers(), *[lanes[field].view(np.int32) for field in append.fields]
        )
        self.batches.setdefault(append.queue, []).append(np.stack(fields, axis=1))
