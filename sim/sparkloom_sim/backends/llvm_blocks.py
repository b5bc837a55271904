"""Writes a program's instructions, loops and records as LLVM IR, for one vector of particles.

No fast-math flag is set and no multiply is fused with an add, so the bits are those of numpy.
"""

from collections.abc import Callable

from sparkloom_sim.backends.llvm_builder import Builder, vector_constant
from sparkloom_sim.expr.program import Append, Block, Instruction, Program, Repeat
from sparkloom_sim.expr.trace import Kind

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


class BlockWriter:
    def __init__(self, builder: Builder, program: Program, first_uniform: int) -> None:
        self.ir, self._widths, self._first_uniform = builder, program.queue_widths, first_uniform
        self.values: dict[int, tuple[str, str]] = {}  # the type and name of each numbered value
        self._fetched: dict[tuple[object, ...], list[str]] = {}
        # The caller says which particles the lanes hold: their row numbers, and how to load their columns.
        self.rows = ""
        self.load_column: Callable[[int, str], str]
        self.recording = True

    def typed(self, number: int) -> str:
        return " ".join(self.values[number])

    def block(self, block: Block, active: str) -> None:
        for item in block:
            if isinstance(item, Instruction):
                self.values[item.target] = self._type(item.kind), self._instruction(item)
            elif isinstance(item, Repeat):
                self._repeat(item, active)
            elif self.recording:
                self._append(item, active)

    def _type(self, kind: Kind) -> str:
        return self.ir.floats if kind is Kind.FLOAT else self.ir.ints

    def _instruction(self, item: Instruction) -> str:
        ir, result, args = self.ir, self._type(item.kind), [self.values[arg] for arg in item.args]
        scalar = "float" if item.kind is Kind.FLOAT else "i32"
        match item.op, args:
            case op, [(kind, left), (_, right)]:
                code = f"{_BINARY[op][kind == ir.ints]} {kind} {left}, {right}"
                return ir.mask(code) if "cmp" in code else ir.let(code)
            case "select", [(_, condition), (_, yes), (_, no)]:
                return ir.let(f"select {ir.flags(condition)}, {result} {yes}, {result} {no}")
            case op, [(kind, value)] if op in _INTRINSICS:
                return ir.let(f"call {result} @llvm.{_INTRINSICS[op]}.v{ir.lanes}f32({kind} {value})")
            case op, [(kind, value)] if op in _CONVERSIONS:
                return ir.let(f"{_CONVERSIONS[op]} {kind} {value} to {result}")
            case "lookup", [(_, rows)]:
                table, width, field = map(int, item.data)
                key = (ir.label, table, rows, field // 4)
                if key not in self._fetched:
                    base = ir.at("float", ir.load("ptr", "%tables", table), field - field % 4)
                    self._fetched[key] = ir.fetch_four(base, width, rows)
                return self._fetched[key][field % 4]
            case "constant", _:
                bits = vector_constant([-item.data if item.kind is Kind.BOOL else item.data] * ir.lanes)
                return f"bitcast ({ir.ints} {bits} to {result})" if item.kind is Kind.FLOAT else bits
            case "uniform", _:
                return ir.splat(scalar, ir.load(scalar, "%slots", self._first_uniform + item.data))
            case "step" | "shortfall", _:
                return ir.splat(scalar, f"%{item.op}")
            case "column", _:
                return self.load_column(item.data, scalar)
        raise NotImplementedError(item.op)

    def _repeat(self, loop: Repeat, active: str) -> None:
        ir = self.ir
        name, before = ir.name("loop"), ir.label
        entering = ir.let(f"and {self.typed(loop.enter)}, {active}")
        ir.branch(ir.any(entering), f"{name}.setup", f"{name}.done", then=f"{name}.setup")
        self.block(loop.setup, entering)
        after_setup = ir.label
        ir.jump(f"{name}.body")

        phis = len(ir.lines)
        for carried in loop.carried:
            self.values[carried.variable] = self._type(carried.kind), ir.name("%v")
        self.block(loop.body, f"%{name}.active")
        flags = ir.flags(f"%{name}.active")
        merged = [  # lanes that have left keep their value only if it is read afterwards
            self.values[carried.updated][1]
            if carried.result is None
            else ir.let(f"select {flags}, {self.typed(carried.updated)}, {self.typed(carried.variable)}")
            for carried in loop.carried
        ]
        still = ir.let(f"and {self.typed(loop.again)}, %{name}.active")
        done = ir.let(f"add i32 %{name}.count, 1")
        last = ir.label
        if loop.limit > 1:
            again = ir.let(f"and i1 {ir.any(still)}, {ir.let(f'icmp slt i32 {done}, {loop.limit}')}")
            ir.branch(again, f"{name}.body", f"{name}.done", then=f"{name}.done")
        else:
            ir.jump(f"{name}.done")

        heads = [(ir.ints, f"%{name}.active", entering, still), ("i32", f"%{name}.count", "0", done)]
        for carried, new in zip(loop.carried, merged, strict=True):
            kind, initial = self.values[carried.initial]
            heads.append((*self.values[carried.variable], initial, new))
            if carried.result is not None:
                self.values[carried.result] = (
                    kind,
                    ir.let(f"phi {kind} [{initial}, %{before}], [{new}, %{last}]"),
                )
        ir.lines[phis:phis] = [
            f"{variable} = phi {kind} [{first}, %{after_setup}]"
            + (f", [{later}, %{last}]" if loop.limit > 1 else "")
            for kind, variable, first, later in heads
        ]

    def _append(self, append: Append, active: str) -> None:
        """Some lane is active, because a record is always inside a loop."""
        ir = self.ir
        name, before, bits = ir.name("append"), ir.label, f"i{ir.lanes}"
        queue = ir.at("i32", "%queues", ir.let(f"mul i64 %capacity, {sum(self._widths[: append.queue])}"))
        count, lanes = ir.load("i64", "%counts", append.queue), ir.bits(active)
        ir.jump(name)
        ir.lines.append(f"%{name}.left = phi {bits} [{lanes}, %{before}], [%{name}.rest, %{name}]")
        ir.lines.append(f"%{name}.count = phi i64 [{count}, %{before}], [%{name}.next, %{name}]")
        lane = ir.let(f"call {bits} @llvm.cttz.{bits}({bits} %{name}.left, i1 true)")
        record = ir.at(f"[{self._widths[append.queue]} x i32]", queue, f"%{name}.count")
        for offset, value in enumerate([f"{ir.ints} {self.rows}", *map(self.typed, append.fields)]):
            word = ir.let(
                f"extractelement {ir.ints} {ir.let(f'bitcast {value} to {ir.ints}')}, {bits} {lane}"
            )
            ir.lines.append(f"store i32 {word}, ptr {ir.at('i32', record, offset)}")
        ir.lines.append(f"%{name}.next = add i64 %{name}.count, 1")
        ir.lines.append(f"%{name}.rest = and {bits} %{name}.left, {ir.let(f'sub {bits} %{name}.left, 1')}")
        ir.branch(ir.let(f"icmp ne {bits} %{name}.rest, 0"), name, f"{name}.done", then=f"{name}.done")
        ir.lines.append(f"store i64 %{name}.next, ptr {ir.at('i64', '%counts', append.queue)}")
