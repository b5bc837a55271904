"""The native function round a program: it takes chunks of rows, and runs each in two passes.

A costly branch, such as a collision, is taken by scattered rows, so in plain order nearly every vector
would pay for it. The first pass sets those rows aside, and the second runs them packed together.
"""

from sparkloom_sim.backends.job import TAKE_CHUNKS, load_job
from sparkloom_sim.backends.llvm_blocks import BlockWriter
from sparkloom_sim.backends.llvm_builder import Builder, vector_constant
from sparkloom_sim.expr.program import Instruction, Program, Repeat, cost

LONGEST_CHUNK = 8192
QUEUE_ROOM = 2**16  # records that a thread gathers before it hands them over
_COSTLY = 100  # instructions; a smaller branch is not worth gathering its rows

# For each byte, the places of its set bits, a byte each.
_SET_BITS = ", ".join(
    f"i64 {int.from_bytes(bytes(bit for bit in range(8) if byte >> bit & 1), 'little')}"
    for byte in range(256)
)

_FRAME = """
@set_bits = private constant [256 x i64] [{set_bits}]
declare {floats} @llvm.sqrt.v{lanes}f32({floats})
declare {floats} @llvm.floor.v{lanes}f32({floats})
declare {floats} @llvm.fabs.v{lanes}f32({floats})
declare i{lanes} @llvm.cttz.i{lanes}(i{lanes}, i1)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.smin.i64(i64, i64)

define i32 @entry(ptr %job, i64 %thread) nounwind #0 {{
start:
  %aside = alloca [{aside_rows} x i32]
{shared}
{take_chunks}
chunk.begin:
  br label %in_order
in_order:
  %row = phi i64 [%first, %chunk.begin], [%row.next, %in_order.advance]
  %waiting = phi i64 [0, %chunk.begin], [%waiting.next, %in_order.advance]
{in_order}
  br label %in_order.advance
in_order.advance:
  %row.next = add i64 %row, {lanes}
  %more = icmp slt i64 %row.next, %end
  br i1 %more, label %in_order, label %packed.test
packed.test:
  %place = phi i64 [0, %in_order.advance], [%place.next, %packed.advance]
  %more.packed = icmp slt i64 %place, %waiting.next
  br i1 %more.packed, label %packed, label %chunk.done
packed:
{packed}
  br label %packed.advance
packed.advance:
  %place.next = add i64 %place, {lanes}
  br label %packed.test
}}
attributes #0 = {{ "min-legal-vector-width"="512" }}
"""


def llvm_source(program: Program, inputs: int, lanes: int) -> str:
    return _Function(program, inputs, lanes).source


def _costly_branch(program: Program) -> int | None:
    """The place in the body of the costliest loop that only some particles enter."""
    shared = {item.target for item in program.shared if isinstance(item, Instruction)}
    costs = {
        place: cost((item,))
        for place, item in enumerate(program.body)
        if isinstance(item, Repeat) and item.enter not in shared
    }
    return max((place for place in costs if costs[place] >= _COSTLY), key=costs.__getitem__, default=None)


class _Function:
    def __init__(self, program: Program, inputs: int, lanes: int) -> None:
        self.program, self.branch = program, _costly_branch(program)
        self.ir = ir = Builder(lanes)
        load_job(ir)
        ir.lines += (
            "%step = trunc i64 %wide_step to i32",
            "%shortfall = fptrunc double %wide_shortfall to float",
        )
        first_uniform = inputs + len(program.outputs)
        self.writer = BlockWriter(ir, program, first_uniform)
        self.inputs = [self._column("source", slot) for slot in range(inputs)]
        self.outputs = [self._column("target", slot) for slot in range(inputs, first_uniform)]
        self.writer.block(program.shared, "")
        parts = {"shared": ir.take_lines("check")}

        total = "0"
        for queue in range(len(program.queue_widths)):
            total = ir.let(f"add i64 {total}, {ir.load('i64', '%counts', queue)}")
        ir.lines.append(f"%full = icmp sgt i64 {total}, {QUEUE_ROOM}")
        parts["take_chunks"] = TAKE_CHUNKS.format(check=ir.take_lines("in_order"))
        self._in_order()
        parts["in_order"] = ir.take_lines("packed")
        if self.branch is not None:
            self._packed(self.branch)
        self.source = _FRAME.format(
            **parts,
            packed=ir.take_lines(""),
            set_bits=_SET_BITS,
            floats=ir.floats,
            lanes=lanes,
            aside_rows=LONGEST_CHUNK + lanes,
        )

    def _column(self, side: str, slot: int) -> str:
        ir = self.ir
        row = ir.let(f"sext i32 {ir.load('i32', '%slots', slot)} to i64")
        return ir.at("i32", f"%{side}", ir.let(f"mul i64 {row}, %{side}_stride"))

    def _in_order(self) -> None:
        ir, writer, body = self.ir, self.writer, self.program.body

        def load(slot: int, scalar: str) -> str:
            return ir.let(
                f"load <{ir.lanes} x {scalar}>, ptr {ir.at('i32', self.inputs[slot], '%row')}, align 4"
            )

        first = ir.splat("i32", ir.let("trunc i64 %row to i32"))
        writer.rows = ir.let(f"add {ir.ints} {first}, {vector_constant(range(ir.lanes))}")
        writer.load_column = load
        # Compared unsigned, a row before the first is as much out of range as one after the last.
        count = ir.splat("i32", ir.let("trunc i64 %count to i32"))
        active, waiting, aside = ir.mask(f"icmp ult {ir.ints} {writer.rows}, {count}"), "%waiting", None
        writer.block(body[: self.branch], active)
        if self.branch is not None and isinstance(branch := body[self.branch], Repeat):
            aside = ir.let(f"and {writer.typed(branch.enter)}, {active}")
            waiting = self._set_aside(aside)
            writer.values |= {
                item.result: writer.values[item.initial] for item in branch.carried if item.result
            }
            writer.block(body[self.branch + 1 :], ir.let(f"xor {ir.ints} {active}, {aside}"))
        ir.lines.append(f"%waiting.next = add i64 {waiting}, 0")

        for column, number in zip(self.outputs, self.program.outputs, strict=True):
            kind, value = writer.values[number]
            if aside:  # the second pass will read these rows, and the target may be the source
                # Volatile stops LLVM from making a masked store of this, which is far slower on AMD.
                old = ir.let(f"load volatile {kind}, ptr {ir.at('i32', column, '%row')}, align 4")
                value = ir.let(f"select {ir.flags(aside)}, {kind} {old}, {kind} {value}")
            ir.lines.append(f"store {kind} {value}, ptr {ir.at('i32', column, '%row')}, align 4")

    def _set_aside(self, mask: str) -> str:
        """Lists the masked rows with no branch to mispredict. Returns the list's new length."""
        ir, waiting = self.ir, "%waiting"
        bits = ir.let(f"zext i{ir.lanes} {ir.bits(mask)} to i64")
        for lane in range(0, ir.lanes, 8):
            byte = ir.let(f"and i64 {ir.let(f'lshr i64 {bits}, {lane}')}, 255")
            places = ir.let(f"zext <8 x i8> {ir.load('<8 x i8>', '@set_bits', byte)} to <8 x i32>")
            spread = f"<8 x i32> {vector_constant([lane] * 8)}"
            first = ir.let(f"shufflevector {ir.ints} {self.writer.rows}, {ir.ints} poison, {spread}")
            rows = ir.let(f"add <8 x i32> {first}, {places}")
            ir.lines.append(f"store <8 x i32> {rows}, ptr {ir.at('i32', '%aside', waiting)}, align 4")
            waiting = ir.let(f"add i64 {waiting}, {ir.let(f'call i64 @llvm.ctpop.i64(i64 {byte})')}")
        return waiting

    def _packed(self, branch: int) -> None:
        ir, writer, body = self.ir, self.writer, self.program.body
        active = ir.first_lanes(ir.let("sub i64 %waiting.next, %place"))
        listed = ir.let(f"load {ir.ints}, ptr {ir.at('i32', '%aside', '%place')}, align 4")
        # Spare lanes repeat the first row. They are stored before it, so its own result stays.
        spare = ir.splat("i32", ir.load("i32", "%aside", "%place"))
        writer.rows = ir.let(f"select {ir.flags(active)}, {ir.ints} {listed}, {ir.ints} {spare}")
        rows = [ir.lane(writer.rows, lane) for lane in range(ir.lanes)]

        def gather(slot: int, scalar: str) -> str:
            vector = "poison"
            for lane, row in enumerate(rows):
                value = ir.load(scalar, self.inputs[slot], row)
                vector = ir.let(
                    f"insertelement <{ir.lanes} x {scalar}> {vector}, {scalar} {value}, i32 {lane}"
                )
            return vector

        writer.load_column, writer.recording = (
            gather,
            False,
        )  # the first pass made the records that come before
        writer.block(body[:branch], active)
        writer.recording = True
        writer.block(body[branch:], active)
        for column, number in zip(self.outputs, self.program.outputs, strict=True):
            words = ir.let(f"bitcast {writer.typed(number)} to {ir.ints}")
            for lane in reversed(range(ir.lanes)):
                word = ir.let(f"extractelement {ir.ints} {words}, i32 {lane}")
                ir.lines.append(f"store i32 {word}, ptr {ir.at('i32', column, rows[lane])}")
