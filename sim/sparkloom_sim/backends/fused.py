"""The `fused` back end: each kernel is one native vector loop, shared between threads."""

import math
import os
import struct
import threading
from collections.abc import Callable, Sequence
from ctypes import addressof, c_char_p, c_int32, c_int64, c_void_p, cast
from functools import cache, lru_cache

import numpy as np

from sparkloom_sim.backends.crew import Crew, Desk, crew_of
from sparkloom_sim.backends.interface import SPARE_ROWS, Columns, Records, Runner, Words, collect
from sparkloom_sim.backends.llvm_source import JOB, LONGEST_CHUNK, llvm_source
from sparkloom_sim.backends.native import compile_function, vector_lanes
from sparkloom_sim.expr.program import Kernel, Program, cost, most_records

_WORK_PER_THREAD = 400_000  # rows × instructions; with less, sharing a job costs more than it saves
_QUEUE_ROOM = 2**16  # records that a thread gathers before it hands them over
_pack_job = struct.Struct("".join("d" if kind == "double" else "q" for kind in JOB.values())).pack
_Call = tuple[int, int, int, int, int, int, float]

# For each column, from the last gap to the first: move the run below the gap up by the gaps passed so far.
_CLOSE_GAPS = """
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
define i32 @entry(ptr %words, i64 %stride, i64 %columns, ptr %edges, i64 %gaps) nounwind {
start:
  br label %column
column:
  %index = phi i64 [0, %start], [%index.next, %column.done]
  %offset = mul i64 %index, %stride
  %base = getelementptr i32, ptr %words, i64 %offset
  br label %gap
gap:
  %shift = phi i64 [1, %column], [%shift.next, %gap]
  %which = sub i64 %gaps, %shift
  %below.at = getelementptr i64, ptr %edges, i64 %which
  %above.at = getelementptr i64, ptr %below.at, i64 1
  %below = load i64, ptr %below.at
  %above = load i64, ptr %above.at
  %first = add i64 %below, 1
  %rows = sub i64 %above, %first
  %bytes = mul i64 %rows, 4
  %from = getelementptr i32, ptr %base, i64 %first
  %to = getelementptr i32, ptr %from, i64 %shift
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  %shift.next = add i64 %shift, 1
  %more.gaps = icmp slt i64 %shift, %gaps
  br i1 %more.gaps, label %gap, label %column.done
column.done:
  %index.next = add i64 %index, 1
  %more.columns = icmp slt i64 %index.next, %columns
  br i1 %more.columns, label %column, label %finished
finished:
  ret i32 1
}
"""


@lru_cache(maxsize=512)
def compile_program(program: Program, inputs: int) -> Callable[..., int]:
    return compile_function(llvm_source(program, inputs, vector_lanes()), (c_char_p, c_int64))


@cache
def _compile_close_gaps() -> Callable[..., int]:
    return compile_function(_CLOSE_GAPS, (c_void_p, c_int64, c_int64, c_void_p, c_int64))


class FusedBackend:
    def __init__(self, threads: int | None = None) -> None:
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or usable or 1

    def load(self, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> Runner:
        return _NativeRunner(self.threads, kernel, source, target)

    def close_gaps(self, columns: Columns, first: int, dead: Words) -> None:
        edges = np.concatenate([[-1], dead], dtype=np.int64)
        start = columns.address + 4 * first
        _compile_close_gaps()(start, columns.stride, len(columns.words), edges.ctypes.data, len(dead))


class _Alone(threading.local):
    def __init__(self) -> None:
        self.desk = Desk(1)


_alone = _Alone()


class _NativeRunner:
    def __init__(self, threads: int, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> None:
        self._threads, self._kernel = threads, kernel
        self._function = compile_program(kernel.program, len(kernel.inputs))
        slots = [
            *map(source.index, kernel.inputs),
            *map(target.index, kernel.outputs),
            *kernel.uniforms.tolist(),
        ]
        self._slots = (c_int32 * len(slots))(*slots)
        self._tables = (c_void_p * len(kernel.tables))(*[table.rows.ctypes.data for table in kernel.tables])
        self._rows_per_thread = _WORK_PER_THREAD // (cost(kernel.program.body) + len(kernel.outputs) + 1) + 1
        self._shared_from = 2 * self._rows_per_thread if threads > 1 else math.inf
        records = max(1, most_records(kernel.program.body))
        self._chunk = min(LONGEST_CHUNK, _whole_vectors(_QUEUE_ROOM // records))
        capacity, widths = _QUEUE_ROOM + self._chunk * records, kernel.program.queue_widths
        self._queues = [(queue, capacity * sum(widths[:queue]), width) for queue, width in enumerate(widths)]
        self._words = capacity * sum(widths)
        function = cast(self._function, c_void_p).value  # type: ignore[arg-type]
        self._fixed = function, addressof(self._slots), addressof(self._tables), capacity, _QUEUE_ROOM

    def __call__(
        self, source: Columns, first: int, target: Columns, to: int, count: int, step: int, shortfall: float
    ) -> Records:
        call = (
            source.address + 4 * first, source.stride, target.address + 4 * to, target.stride, count, step,
            shortfall,
        )  # fmt: skip
        # In place, begin a little early: stores that straddle cache lines are slow.
        begin = -(first % SPARE_ROWS) if source is target else 0
        if count < self._shared_from or not (crew := crew_of(self._threads)).lock.acquire(blocking=False):
            return self._run(_alone.desk, begin, count, self._chunk, call, None, 0)
        try:
            threads = min(self._threads, count // self._rows_per_thread)
            chunk = min(self._chunk, _whole_vectors(count // (8 * threads)))
            return self._run(crew.desk, begin, count, chunk, call, crew, threads - 1)
        finally:
            crew.lock.release()

    def _run(
        self, desk: Desk, begin: int, count: int, chunk: int, call: _Call, crew: Crew | None, helpers: int
    ) -> Records:
        if self._words > desk.words or len(self._queues) > desk.queues:
            desk.reserve(len(self._queues), self._words)
        job, tallies = _pack_job(*self._fixed + desk.addresses + call, chunk), desk.tallies
        batches: dict[int, list[Words]] = {}
        while begin < count:  # threads stop early if their queues fill
            tallies[:] = desk.zeros
            tallies[0] = begin
            if crew:
                crew.run(job, helpers)
            else:
                self._function(job, 0)
            begin, lengths = tallies[0], 0
            for records in desk.records if self._queues else ():
                lengths += desk.stride
                for queue, start, width in self._queues:
                    if length := tallies[lengths + queue]:
                        batch = records[start : start + length * width].reshape(length, width)
                        batches.setdefault(queue, []).append(batch.copy())
        return collect(self._kernel, batches) if batches else {}


def _whole_vectors(rows: int) -> int:
    return (rows // SPARE_ROWS + 1) * SPARE_ROWS
