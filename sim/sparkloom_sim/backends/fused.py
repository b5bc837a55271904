"""The `fused` back end: each kernel is one native vector loop, shared between threads."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from ctypes import addressof, c_int32, c_int64, c_void_p, cast
from functools import cache, lru_cache

import numpy as np

from sparkloom_sim.backends.crew import Crew, crew_of
from sparkloom_sim.backends.interface import SPARE_ROWS, Columns, Records, Runner, Words, collect
from sparkloom_sim.backends.job import UNFINISHED, Desk
from sparkloom_sim.backends.llvm_gaps import gaps_source
from sparkloom_sim.backends.llvm_source import LONGEST_CHUNK, QUEUE_ROOM, llvm_source
from sparkloom_sim.backends.native import compile_function, vector_lanes
from sparkloom_sim.expr.program import Kernel, Program, cost, most_records

_WORK_PER_THREAD = 400_000  # rows × instructions; with less, sharing a job costs more than it saves


@lru_cache(maxsize=512)
def compile_program(program: Program, inputs: int) -> Callable[..., int]:
    return compile_function(llvm_source(program, inputs, vector_lanes()), (c_void_p, c_int64))


@cache
def _compile_close_gaps() -> tuple[Callable[..., int], int]:
    function = compile_function(gaps_source(), (c_void_p, c_int64))
    return function, _address(function)


def _address(function: Callable[..., int]) -> int:
    return cast(function, c_void_p).value or 0  # type: ignore[arg-type]


class _Alone(threading.local):
    def __init__(self) -> None:
        self.desk = Desk(1)


_alone = _Alone()


def _free_crew(threads: int) -> Crew | None:
    """The caller has to release its lock."""
    crew = crew_of(threads)
    return crew if crew.lock.acquire(blocking=False) else None


class FusedBackend:
    def __init__(self, threads: int | None = None) -> None:
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or usable or 1

    def load(self, kernel: Kernel, source: Sequence[str], target: Sequence[str]) -> Runner:
        return _NativeRunner(self.threads, kernel, source, target).run

    def close_gaps(self, columns: Columns, first: int, dead: Words) -> None:
        edges, count = np.concatenate([[-1], dead], dtype=np.int64), len(columns.words)
        function, address = _compile_close_gaps()
        job = (
            address,
            0,
            0,
            0,
            edges.ctypes.data,
            len(dead),
            columns.address + 4 * first,
            columns.stride,
            0,
            0,
        )
        is_large = self.threads > 1 and edges[-1] * count > _WORK_PER_THREAD
        crew = _free_crew(self.threads) if is_large else None
        try:
            desk = crew.desk if crew else _alone.desk
            desk.write(desk.job, 0, *job, 0, count, 1, count, 1)
            crew.run(self.threads - 1) if crew else function(desk.address, 0)
        finally:
            if crew:
                crew.lock.release()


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
        self._chunk = min(LONGEST_CHUNK, _whole_vectors(QUEUE_ROOM // records))
        capacity, widths = QUEUE_ROOM + self._chunk * records, kernel.program.queue_widths
        self._queues = [(queue, capacity * sum(widths[:queue]), width) for queue, width in enumerate(widths)]
        self._words = capacity * sum(widths)
        self._fixed = _address(self._function), addressof(self._slots), addressof(self._tables), capacity

    def run(
        self, source: Columns, first: int, target: Columns, to: int, count: int, step: int, shortfall: float
    ) -> Records:
        # In place, begin a little early: stores that straddle cache lines are slow.
        begin = -(first % SPARE_ROWS) if source is target else 0
        crew = None if count < self._shared_from else _free_crew(self._threads)
        try:
            if crew:
                desk, threads = crew.desk, min(self._threads, count // self._rows_per_thread)
                span = _whole_vectors((count - begin) // threads)
                chunk = min(self._chunk, _whole_vectors(span // 8))
            else:
                desk, threads, span, chunk = _alone.desk, 1, count - begin, self._chunk
            if self._words > desk.words or len(self._queues) > desk.queues:
                desk.reserve(len(self._queues), self._words)
            job, (function, slots, tables, capacity) = desk.job, self._fixed
            desk.write(
                job, 0, function, slots, tables, capacity, source.address + 4 * first, source.stride,
                target.address + 4 * to, target.stride, step, shortfall, begin, count, threads, span, chunk,
            )  # fmt: skip
            batches: dict[int, list[Words]] = {}
            while True:
                crew.run(threads - 1) if crew else self._function(desk.address, 0)
                for queue, start, width in self._queues:
                    for lengths, records in desk.trays:
                        if length := job[lengths + queue]:
                            job[lengths + queue] = 0
                            batch = records[start : start + length * width].reshape(length, width)
                            batches.setdefault(queue, []).append(batch.copy())
                if not job[UNFINISHED]:
                    return collect(self._kernel, batches) if batches else {}
                job[UNFINISHED] = 0
        finally:
            if crew:
                crew.lock.release()


def _whole_vectors(rows: int) -> int:
    return (rows // SPARE_ROWS + 1) * SPARE_ROWS
