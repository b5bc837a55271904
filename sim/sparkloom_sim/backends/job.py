"""How a native function is told what to do, and how threads share the doing.

Each thread has a range of the items, and takes chunks from the others' once its own are gone. So it mostly
gets the same rows on every step, and finds them in its own cache.
"""

import struct

import numpy as np

from sparkloom_sim.backends.llvm_builder import Builder

# A job is these, eight bytes each, then a tally for each thread: its cursor and the lengths of its queues.
FIELDS = {
    "function": "ptr",
    "slots": "ptr",  # the source column of each input, the target column of each output, then the uniforms
    "tables": "ptr",
    "capacity": "i64",  # records in each queue
    "source": "ptr",
    "source_stride": "i64",
    "target": "ptr",
    "target_stride": "i64",
    "wide_step": "i64",
    "wide_shortfall": "double",
    "begin": "i64",  # the first item, which may be below zero
    "count": "i64",  # and the one past the last
    "ranges": "i64",
    "span": "i64",  # items in a range
    "chunk": "i64",  # items that a thread takes at a time
}
_DESK_FIELDS = {"tally_stride": "i64", "all_queues": "ptr", "queues_stride": "i64"}  # just before the job
UNFINISHED = len(FIELDS)  # set if a thread stopped because its queues were full
_FIRST_TALLY = UNFINISHED + 9  # no two threads write to one cache line

# Goes from `%start` to `%chunk.begin` with `%first` and `%end`, which goes back to `%check` when it is done.
TAKE_CHUNKS = f"""
  br label %check
check:
  %passed = phi i64 [0, %start], [%passed.next, %empty], [%passed, %chunk.done]
{{check}}
  br i1 %full, label %stop, label %take
take:
  %turn = add i64 %thread, %passed
  %range = urem i64 %turn, %ranges
  %cursor.offset = mul i64 %range, %tally_stride
  %cursor = getelementptr i64, ptr %tallies, i64 %cursor.offset
  %taken = atomicrmw add ptr %cursor, i64 %chunk monotonic
  %range.offset = mul i64 %range, %span
  %range.first = add i64 %range.offset, %begin
  %range.past = add i64 %range.first, %span
  %limit = call i64 @llvm.smin.i64(i64 %range.past, i64 %count)
  %first = add i64 %range.first, %taken
  %past = add i64 %first, %chunk
  %end = call i64 @llvm.smin.i64(i64 %past, i64 %limit)
  %some = icmp slt i64 %first, %limit
  br i1 %some, label %chunk.begin, label %empty
empty:
  %passed.next = add i64 %passed, 1
  %others = icmp slt i64 %passed.next, %ranges
  br i1 %others, label %check, label %finished
stop:
  %unfinished = getelementptr i64, ptr %job, i64 {UNFINISHED}
  store atomic i64 1, ptr %unfinished monotonic, align 8
  br label %finished
finished:
  ret i32 0
chunk.done:
  br label %check
"""


def load_job(ir: Builder) -> None:
    """Names each field, and this thread's `%counts` and `%queues`."""
    for place, (name, kind) in enumerate((_DESK_FIELDS | FIELDS).items(), start=-len(_DESK_FIELDS)):
        ir.lines.append(f"%{name} = load {kind}, ptr {ir.at('i64', '%job', place)}")
    ir.lines.append(f"%tallies = getelementptr i64, ptr %job, i64 {_FIRST_TALLY}")
    tally = ir.at("i64", "%tallies", ir.let("mul i64 %thread, %tally_stride"))
    ir.lines.append(f"%counts = getelementptr i64, ptr {tally}, i64 1")
    ir.lines.append(
        f"%queues = getelementptr i32, ptr %all_queues, i64 {ir.let('mul i64 %thread, %queues_stride')}"
    )


class Desk:
    """The memory that a job's threads work in. Pages that are never written cost nothing."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.queues = self.words = 0
        self.reserve(0, 0)

    def reserve(self, queues: int, words: int) -> None:
        """For each thread, the lengths of so many queues, and so many words of their records."""
        self.queues, self.words = max(queues, self.queues), max(words, self.words)
        stride, records = self.queues + 16, np.empty((self.threads, self.words), np.int32)
        memory = np.zeros(len(_DESK_FIELDS) + _FIRST_TALLY + self.threads * stride, np.int64)
        memory[: len(_DESK_FIELDS)] = stride, records.ctypes.data, self.words
        job = memory[len(_DESK_FIELDS) :]
        self.job, self.address = job.data, job.ctypes.data  # a memoryview is quicker with single numbers
        self.trays = [(_FIRST_TALLY + thread * stride + 1, own) for thread, own in enumerate(records)]
        formats = "".join("d" if kind == "double" else "q" for kind in FIELDS.values())
        self.write = struct.Struct(f"{formats}{job.nbytes - 8 * len(FIELDS)}x").pack_into  # zeroes the rest
