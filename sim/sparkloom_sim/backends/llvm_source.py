"""Writes a program as LLVM IR: one vector loop over the particles.

No fast-math flag is set and no multiply is fused with an add, so the bits are those of numpy.
"""

import itertools

from sparkloom_sim.expr.program import Append, Block, Instruction, Program, Repeat
from sparkloom_sim.expr.trace import Kind

# `slots` holds the source row of each input, the target row of each output, and then the uniforms.
# Threads share `cursor`, from which each takes `chunk` rows at a time. Each has its own `queues`, with
# the count of each queue in `counts`. A call returns 0 if it stopped because `room` records were passed.
_FRAME = """
declare {floats} @llvm.sqrt.v{lanes}f32({floats})
declare {floats} @llvm.floor.v{lanes}f32({floats})
declare {floats} @llvm.fabs.v{lanes}f32({floats})
declare i{lanes} @llvm.cttz.i{lanes}(i{lanes}, i1)

define i32 @entry(ptr %source, i64 %source_stride, ptr %target, i64 %target_stride, ptr %slots, ptr %tables,
                  i64 %count, i64 %chunk, ptr %cursor, i32 %step, float %shortfall,
                  ptr %counts, ptr %queues, i64 %capacity, i64 %room) nounwind #0 {{
start:
{shared}
  br label %check
check:
{check}
  br i1 %full, label %paused, label %take
take:
  %first = atomicrmw add ptr %cursor, i64 %chunk monotonic
  %past = add i64 %first, %chunk
  %short = icmp slt i64 %count, %past
  %end = select i1 %short, i64 %count, i64 %past
  %some = icmp slt i64 %first, %count
  br i1 %some, label %rows, label %finished
rows:
  %row = phi i64 [%first, %take], [%next, %advance]
{body}
  br label %advance
advance:
  %next = add i64 %row, {lanes}
  %more = icmp slt i64 %next, %end
  br i1 %more, label %rows, label %check
paused:
  ret i32 0
finished:
  ret i32 1
}}
attributes #0 = {{ "min-legal-vector-width"="512" }}
"""

_BINARY = {  # for floats, then for integers
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "div": ("fdiv", ""),
    "and": ("", "and"),
    "or": ("", "or"),
    "xor": ("", "xor"),
    "shl": ("", "shl"),
    "shr": ("", "lshr"),
    "lt": ("fcmp olt", "icmp slt"),
    "le": ("fcmp ole", "icmp sle"),
    "eq": ("fcmp oeq", "icmp eq"),
}
_INTRINSICS = {"sqrt": "sqrt", "floor": "floor", "abs": "fabs"}
_CONVERSIONS = {"to_float": "sitofp", "to_int": "fptosi", "bitcast": "bitcast"}


def llvm_source(program: Program, inputs: int, lanes: int) -> str:
    return _Writer(program, inputs, lanes).source


class _Writer:
    """Booleans are lanes of 0 or -1, as the processor's comparisons give them."""

    def __init__(self, program: Program, inputs: int, lanes: int) -> None:
        self.program, self.lanes = program, lanes
        self.floats, self.ints, self.flags = (f"<{lanes} x {scalar}>" for scalar in ("float", "i32", "i1"))
        self.first_uniform = inputs + len(program.outputs)
        self.names = itertools.count()
        self.values: dict[int, tuple[str, str]] = {}  # the type and name of each numbered value
        self.fetched: dict[tuple[object, ...], list[str]] = {}
        self.lines: list[str] = []

        self.label = "start"
        self.inputs = [self._column("source", slot) for slot in range(inputs)]
        outputs = [self._column("target", slot) for slot in range(inputs, self.first_uniform)]
        self._block(program.shared, "")
        shared = self._take_lines()

        total = "0"
        for queue in range(len(program.queue_widths)):
            total = self._let(f"add i64 {total}, {self._load('i64', '%counts', queue)}")
        self.lines.append(f"%full = icmp sgt i64 {total}, %room")
        check = self._take_lines()

        self.label = "rows"
        left = self._splat("i32", self._let(f"trunc i64 {self._let('sub i64 %count, %row')} to i32"))
        self._block(program.body, self._mask(f"icmp slt {self.ints} {_list(range(lanes))}, {left}"))
        for column, number in zip(outputs, program.outputs, strict=True):
            self.lines.append(f"store {self._typed(number)}, ptr {self._at('i32', column, '%row')}, align 4")
        self.source = _FRAME.format(
            floats=self.floats, lanes=lanes, shared=shared, check=check, body=self._take_lines()
        )

    def _block(self, block: Block, active: str) -> None:
        for item in block:
            if isinstance(item, Instruction):
                self.values[item.target] = self._type(item.kind), self._instruction(item)
            elif isinstance(item, Repeat):
                self._repeat(item, active)
            else:
                self._append(item, active)

    def _instruction(self, item: Instruction) -> str:
        result, args = self._type(item.kind), [self._typed(arg) for arg in item.args]
        scalar = "float" if item.kind is Kind.FLOAT else "i32"
        match item.op:
            case op if op in _BINARY:
                code = f"{_BINARY[op][self.values[item.args[0]][0] == self.ints]} {args[0]}, {self._name(item.args[1])}"
                return self._mask(code) if "cmp" in code else self._let(code)
            case op if op in _INTRINSICS:
                return self._let(f"call {result} @llvm.{_INTRINSICS[op]}.v{self.lanes}f32({args[0]})")
            case op if op in _CONVERSIONS:
                return self._let(f"{_CONVERSIONS[op]} {args[0]} to {result}")
            case "select":
                return self._let(f"select {self._flags(self._name(item.args[0]))}, {args[1]}, {args[2]}")
            case "constant":
                bits = _list([-item.data if item.kind is Kind.BOOL else item.data] * self.lanes)
                return f"bitcast ({self.ints} {bits} to {result})" if item.kind is Kind.FLOAT else bits
            case "uniform":
                return self._splat(scalar, self._load(scalar, "%slots", self.first_uniform + item.data))
            case "step" | "shortfall":
                return self._splat(scalar, f"%{item.op}")
            case "column":
                return self._let(
                    f"load {result}, ptr {self._at('i32', self.inputs[item.data], '%row')}, align 4"
                )
            case "lookup":
                table, width, field = item.data
                key = (self.label, table, item.args[0], field // 4)
                if key not in self.fetched:
                    self.fetched[key] = self._fetch_four(table, width, field - field % 4, args[0])
                return self.fetched[key][field % 4]
        raise NotImplementedError(item.op)

    def _fetch_four(self, table: int, width: int, field: int, index: str) -> list[str]:
        """Loads four neighbouring fields for each lane and transposes them, which beats four gathers."""
        base = self._at("float", self._load("ptr", "%tables", table), field)
        loaded = []
        for lane in range(self.lanes):
            row = self._let(f"zext i32 {self._let(f'extractelement {index}, i32 {lane}')} to i64")
            loaded.append(
                self._let(f"load <4 x float>, ptr {self._at(f'[{width} x float]', base, row)}, align 4")
            )
        size = 4
        while size < self.lanes:  # ends with lanes 0, 4, 8... in one vector, lanes 1, 5, 9... in the next
            loaded = [
                self._shuffle(size, loaded[group + lane], loaded[group + lane + 4], list(range(2 * size)))
                for group in range(0, len(loaded), 8)
                for lane in range(4)
            ]
            size *= 2

        def weave(a: str, b: str, pattern: tuple[int, ...]) -> str:
            order = [quad + pick % 4 + pick // 4 * size for quad in range(0, size, 4) for pick in pattern]
            return self._shuffle(size, a, b, order)

        halves = [
            [weave(*loaded[i : i + 2], pattern) for i in (0, 2)] for pattern in ((0, 4, 1, 5), (2, 6, 3, 7))
        ]
        return [weave(a, b, pattern) for a, b in halves for pattern in ((0, 1, 4, 5), (2, 3, 6, 7))]

    def _repeat(self, loop: Repeat, active: str) -> None:
        name, before = f"loop{next(self.names)}", self.label
        entering = self._let(f"and {self._typed(loop.enter)}, {active}")
        self._branch(self._any(entering), f"{name}.setup", f"{name}.done")
        self._block(loop.setup, entering)
        after_setup = self.label
        self._branch("true", f"{name}.body", f"{name}.body")

        phis = len(self.lines)
        for carried in loop.carried:
            self.values[carried.variable] = self._type(carried.kind), f"%v{carried.variable}"
        self._block(loop.body, f"%{name}.active")
        flags = self._flags(f"%{name}.active")
        merged = [
            self._let(f"select {flags}, {self._typed(carried.updated)}, {self._typed(carried.variable)}")
            for carried in loop.carried
        ]
        still = self._let(f"and {self._typed(loop.again)}, %{name}.active")
        done = self._let(f"add i32 %{name}.count, 1")
        allowed = self._let(f"icmp slt i32 {done}, {loop.limit}")
        last, repeats = self.label, loop.limit > 1
        again = self._let(f"and i1 {self._any(still)}, {allowed}") if repeats else "true"
        self._branch(
            again, f"{name}.body" if repeats else f"{name}.done", f"{name}.done", then=f"{name}.done"
        )

        heads = [(f"%{name}.active", self.ints, entering, still), (f"%{name}.count", "i32", "0", done)]
        for carried, new in zip(loop.carried, merged, strict=True):
            kind, initial = self.values[carried.initial]
            heads.append((f"%v{carried.variable}", kind, initial, new))
            self.values[carried.result] = (
                kind,
                self._let(f"phi {kind} [{initial}, %{before}], [{new}, %{last}]"),
            )
        self.lines[phis:phis] = [
            f"{variable} = phi {kind} [{first}, %{after_setup}]"
            + (f", [{later}, %{last}]" if repeats else "")
            for variable, kind, first, later in heads
        ]

    def _append(self, append: Append, active: str) -> None:
        """Some lane is active, because a record is always inside a loop."""
        name, before, bits = f"append{next(self.names)}", self.label, f"i{self.lanes}"
        widths = self.program.queue_widths
        queue = self._at("i32", "%queues", self._let(f"mul i64 %capacity, {sum(widths[: append.queue])}"))
        counter = self._at("i64", "%counts", append.queue)
        count = self._let(f"load i64, ptr {counter}")
        lanes = self._let(f"bitcast {self._flags(active)} to {bits}")
        self._branch("true", name, name)
        self.lines.append(f"%{name}.left = phi {bits} [{lanes}, %{before}], [%{name}.rest, %{name}]")
        self.lines.append(f"%{name}.count = phi i64 [{count}, %{before}], [%{name}.next, %{name}]")
        lane = self._let(
            f"zext {bits} {self._let(f'call {bits} @llvm.cttz.{bits}({bits} %{name}.left, i1 1)')} to i64"
        )
        record = self._at(f"[{widths[append.queue]} x i32]", queue, f"%{name}.count")
        row = self._let(f"trunc i64 {self._let(f'add i64 %row, {lane}')} to i32")
        self.lines.append(f"store i32 {row}, ptr {record}")
        for offset, field in enumerate(append.fields, start=1):
            words = self._let(f"bitcast {self._typed(field)} to {self.ints}")
            word = self._let(f"extractelement {self.ints} {words}, i64 {lane}")
            self.lines.append(f"store i32 {word}, ptr {self._at('i32', record, offset)}")
        self.lines.append(f"%{name}.next = add i64 %{name}.count, 1")
        self.lines.append(
            f"%{name}.rest = and {bits} %{name}.left, {self._let(f'sub {bits} %{name}.left, 1')}"
        )
        self._branch(self._let(f"icmp ne {bits} %{name}.rest, 0"), name, f"{name}.done", then=f"{name}.done")
        self.lines.append(f"store i64 %{name}.next, ptr {counter}")

    def _column(self, side: str, slot: int) -> str:
        row = self._let(f"sext i32 {self._load('i32', '%slots', slot)} to i64")
        return self._at("i32", f"%{side}", self._let(f"mul i64 {row}, %{side}_stride"))

    def _let(self, code: str) -> str:
        name = f"%t{next(self.names)}"
        self.lines.append(f"{name} = {code}")
        return name

    def _branch(self, condition: str, yes: str, no: str, then: str | None = None) -> None:
        """Ends the current block, and starts the one called `then`, or else `yes`."""
        self.label = then or yes
        jump = f"br label %{yes}" if yes == no else f"br i1 {condition}, label %{yes}, label %{no}"
        self.lines += jump, f"{self.label}:"

    def _take_lines(self) -> str:
        lines, self.lines = self.lines, []
        return "\n".join(lines)

    def _type(self, kind: Kind) -> str:
        return self.floats if kind is Kind.FLOAT else self.ints

    def _name(self, number: int) -> str:
        return self.values[number][1]

    def _typed(self, number: int) -> str:
        return " ".join(self.values[number])

    def _at(self, element: str, base: str, index: str | int) -> str:
        return self._let(f"getelementptr {element}, ptr {base}, i64 {index}")

    def _load(self, element: str, base: str, index: int) -> str:
        return self._let(f"load {element}, ptr {self._at(element, base, index)}")

    def _splat(self, scalar: str, value: str) -> str:
        vector = f"<{self.lanes} x {scalar}>"
        first = self._let(f"insertelement {vector} poison, {scalar} {value}, i32 0")
        return self._let(f"shufflevector {vector} {first}, {vector} poison, {self.ints} zeroinitializer")

    def _shuffle(self, size: int, a: str, b: str, order: list[int]) -> str:
        return self._let(
            f"shufflevector <{size} x float> {a}, <{size} x float> {b}, <{len(order)} x i32> {_list(order)}"
        )

    def _mask(self, comparison: str) -> str:
        return self._let(f"sext {self.flags} {self._let(comparison)} to {self.ints}")

    def _flags(self, mask: str) -> str:
        return f"{self.flags} {self._let(f'icmp slt {self.ints} {mask}, zeroinitializer')}"

    def _any(self, mask: str) -> str:
        bits = self._let(f"bitcast {self._flags(mask)} to i{self.lanes}")
        return self._let(f"icmp ne i{self.lanes} {bits}, 0")


def _list(numbers: range | list[int]) -> str:
    return "<" + ", ".join(f"i32 {number}" for number in numbers) + ">"
