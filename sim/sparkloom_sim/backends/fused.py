"""The `fused` back end: each kernel is one native vector loop, shared between threads."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_float, c_int32, c_int64, c_void_p
from functools import cache, cached_property, lru_cache

import numpy as np

from sparkloom_sim.backends.interface import SPARE_ROWS, Columns, Records, Runner, Words, collect
from sparkloom_sim.backends.llvm_source import llvm_source
from sparkloom_sim.backends.native import compile_function, vector_lanes
from sparkloom_sim.expr.program import Block, Kernel, Program, Repeat, most_records

_WORK_PER_THREAD = 4_000_000  # rows × instructions; with less, waking a thread costs more than it saves
_LONGEST_CHUNK = 8192
_QUEUE_ROOM = 2**16  # records that a thread gathers before it hands them over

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
    columns = (c_void_p, c_int64, c_void_p, c_int64, c_void_p, c_void_p)
    rows, clock = (c_int64, c_int64, c_void_p), (c_int32, c_float)
    queues = (c_void_p, c_void_p, c_int64, c_int64)
    return compile_function(llvm_source(program, inputs, vector_lanes()), columns + rows + clock + queues)


@cache
def _compile_close_gaps() -> Callable[..., int]:
    return compile_function(_CLOSE_GAPS, (c_void_p, c_int64, c_int64, c_void_p, c_int64))


class FusedBackend:
    def __init__(self, threads: int | None = None) -> None:
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or usable or 1

    @cached_property
    def helpers(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads - 1, "sparkloom-kernel")

    def load(self, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> Runner:
        return _NativeRunner(self, kernel, source, target)

    def close_gaps(self, columns: Columns, first: int, dead: Words) -> None:
        edges = np.concatenate([[-1], dead], dtype=np.int64)
        start = columns.address + 4 * first
        _compile_close_gaps()(start, columns.stride, len(columns.words), edges.ctypes.data, len(dead))


class _Scratch(threading.local):
    """Where this thread's kernels put their records. Pages that are never written cost no memory."""

    words: Words = np.empty(0, np.int32)
    address = 0

    def reserve(self, size: int) -> None:
        if len(self.words) < size:
            self.words = np.empty(size, np.int32)
            self.address = self.words.ctypes.data


_scratch = _Scratch()


def _cost(block: Block) -> int:
    return sum(_cost(item.body) if isinstance(item, Repeat) else 1 for item in block)


class _NativeRunner:
    def __init__(
        self, backend: FusedBackend, kernel: Kernel, source: Sequence[str], target: Sequence[str]
    ) -> None:
        self._backend, self._kernel = backend, kernel
        self._function = compile_program(kernel.program, len(kernel.inputs))
        slots = [
            *map(source.index, kernel.inputs),
            *map(target.index, kernel.outputs),
            *kernel.uniforms.tolist(),
        ]
        self._slots = (c_int32 * len(slots))(*slots)
        self._tables = (c_void_p * len(kernel.tables))(*[table.rows.ctypes.data for table in kernel.tables])
        self._widths = kernel.program.queue_widths
        self._counts_type = c_int64 * len(self._widths)
        self._rows_per_thread = (
            _WORK_PER_THREAD // (_cost(kernel.program.body) + 8 * len(kernel.outputs) + 1) + 1
        )
        records = max(1, most_records(kernel.program.body))
        self._chunk = min(_LONGEST_CHUNK, SPARE_ROWS * (_QUEUE_ROOM // records // SPARE_ROWS + 1))
        self._capacity = _QUEUE_ROOM + self._chunk * records

    def __call__(
        self, source: Columns, first: int, target: Columns, to: int, count: int, step: int, shortfall: float
    ) -> Records:
        threads = min(self._backend.threads, count // self._rows_per_thread)
        chunk = (
            self._chunk
            if threads < 2
            else min(self._chunk, SPARE_ROWS * (count // (8 * threads * SPARE_ROWS) + 1))
        )
        arguments = (
            source.address + 4 * first, source.stride, target.address + 4 * to, target.stride,
            self._slots, self._tables, count, chunk, ctypes.byref(c_int64()), step, shortfall,
        )  # fmt: skip
        batches: list[tuple[int, Words]] = []
        # The columns go along so that they outlive a helper even if the caller is interrupted.
        helpers = [
            self._backend.helpers.submit(self._work, arguments, batches, source, target)
            for _ in range(1, threads)
        ]
        try:
            self._work(arguments, batches)
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        return collect(self._kernel, batches) if batches else {}

    def _work(self, arguments: tuple[object, ...], batches: list[tuple[int, Words]], *_: Columns) -> None:
        _scratch.reserve(self._capacity * sum(self._widths))
        finished = 0
        while not finished:
            counts = self._counts_type()
            finished = self._function(*arguments, counts, _scratch.address, self._capacity, _QUEUE_ROOM)
            start = 0
            for queue, width in enumerate(self._widths):
                if count := counts[queue]:
                    batches.append(
                        (queue, _scratch.words[start : start + count * width].reshape(count, width).copy())
                    )
                start += self._capacity * width
