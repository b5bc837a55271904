"""The native function that removes rows. Its items are columns, so that threads can share the work."""

from sparkloom_sim.backends.job import TAKE_CHUNKS, load_job
from sparkloom_sim.backends.llvm_builder import Builder

# `source` is -1 and then the dead rows, of which there are `source_stride`. From the last gap to the first,
# the run below the gap moves up by the gaps passed so far.
_FRAME = """
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare i64 @llvm.smin.i64(i64, i64)
define i32 @entry(ptr %job, i64 %thread) nounwind {{
start:
{job}
{take_chunks}
chunk.begin:
  %offset = mul i64 %first, %target_stride
  %base = getelementptr i32, ptr %target, i64 %offset
  br label %gap
gap:
  %shift = phi i64 [1, %chunk.begin], [%shift.next, %gap]
  %which = sub i64 %source_stride, %shift
  %below.at = getelementptr i64, ptr %source, i64 %which
  %above.at = getelementptr i64, ptr %below.at, i64 1
  %below = load i64, ptr %below.at
  %above = load i64, ptr %above.at
  %run = add i64 %below, 1
  %rows = sub i64 %above, %run
  %bytes = mul i64 %rows, 4
  %from = getelementptr i32, ptr %base, i64 %run
  %to = getelementptr i32, ptr %from, i64 %shift
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  %shift.next = add i64 %shift, 1
  %more = icmp slt i64 %shift, %source_stride
  br i1 %more, label %gap, label %chunk.done
}}
"""


def gaps_source() -> str:
    load_job(ir := Builder(1))
    return _FRAME.format(job=ir.take_lines(""), take_chunks=TAKE_CHUNKS.format(check="%full = and i1 0, 0"))
