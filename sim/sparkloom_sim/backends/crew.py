"""Threads that share one native job.

Waking a thread takes longer than stepping ten thousand particles, so after a job the helpers stay in
native code for a moment, watching for the next. They are never waited for unless they have joined in:
a job gets done even if no helper runs.
"""

from __future__ import annotations

import atexit
import platform
import threading
import time
from collections.abc import Callable
from ctypes import c_int64, c_void_p
from functools import cache

import numpy as np

from sparkloom_sim.backends.job import Desk
from sparkloom_sim.backends.native import compile_function

_SPINS = 10_000  # about a quarter of a millisecond
_PAUSE = "call void @llvm.x86.sse2.pause()" if platform.machine() in ("x86_64", "AMD64") else ""

# The board has a cache line each for the open job (or null) with its ticket, and for the helpers inside it.
# A job begins with its function, which takes the job and the thread's number.
_COMMON = """
declare void @llvm.x86.sse2.pause()
define i32 @entry(ptr %board, {argument}) nounwind {{
start:
  %ticket.at = getelementptr i64, ptr %board, i64 1
  %inside.at = getelementptr i64, ptr %board, i64 8
"""
_LEAD = f"""
  store atomic ptr %job, ptr %board seq_cst, align 8
  atomicrmw add ptr %ticket.at, i64 1 seq_cst
  %function = load ptr, ptr %job
  call i32 %function(ptr %job, i64 0)
  store atomic ptr null, ptr %board seq_cst, align 8
  br label %wait
wait:
  %spins = phi i32 [0, %start], [%spins.next, %wait]
  {_PAUSE}
  %inside = load atomic i64, ptr %inside.at seq_cst, align 8
  %busy = icmp ne i64 %inside, 0
  %spins.next = add i32 %spins, 1
  %patient = icmp slt i32 %spins, {_SPINS}
  %again = and i1 %busy, %patient
  br i1 %again, label %wait, label %done
done:
  %result = zext i1 %busy to i32
  ret i32 %result
}}
"""
_HELP = f"""
  br label %watch
watch:
  %seen = phi i64 [-1, %start], [%seen, %idle], [%ticket, %leave]
  %spins = phi i32 [0, %start], [%spins.next, %idle], [0, %leave]
  %ticket = load atomic i64, ptr %ticket.at seq_cst, align 8
  %same = icmp eq i64 %ticket, %seen
  br i1 %same, label %idle, label %join
idle:
  {_PAUSE}
  %spins.next = add i32 %spins, 1
  %patient = icmp slt i32 %spins, {_SPINS}
  br i1 %patient, label %watch, label %done
join:
  atomicrmw add ptr %inside.at, i64 1 seq_cst
  %job = load atomic ptr, ptr %board seq_cst, align 8
  %closed = icmp eq ptr %job, null
  br i1 %closed, label %leave, label %work
work:
  %function = load ptr, ptr %job
  call i32 %function(ptr %job, i64 %thread)
  br label %leave
leave:
  atomicrmw sub ptr %inside.at, i64 1 seq_cst
  br label %watch
done:
  ret i32 0
}}
"""


class Crew:
    def __init__(self, threads: int) -> None:
        self.desk = Desk(threads)
        self.lock = threading.Lock()  # one job at a time
        self._board = np.zeros(16, np.int64)
        self._address = self._board.ctypes.data
        self._lead = compile_function(_COMMON.format(argument="ptr %job") + _LEAD, (c_void_p, c_void_p))
        helper = compile_function(_COMMON.format(argument="i64 %thread") + _HELP, (c_void_p, c_int64))
        self._alarms = [threading.Lock() for _ in range(1, threads)]  # held while its helper may sleep
        self._dismissed = False
        self._helpers = [
            threading.Thread(target=self._serve, args=(helper, number), name="sparkloom-kernel", daemon=True)
            for number in range(1, threads)
        ]
        for thread in self._helpers:
            thread.start()
        atexit.register(self._dismiss)  # their machine code is freed when Python ends

    def run(self, helpers: int) -> None:
        """Returns only once no helper is still at work on the desk's job."""
        self._wake(helpers)
        if self._lead(self._address, self.desk.address):
            self._wait()

    def _wait(self) -> None:
        """For a helper that lost its core. Ctrl+C has to wait too: the job's memory is still in use."""
        try:
            while self._board[8]:
                time.sleep(1e-5)
        except KeyboardInterrupt:
            self._wait()
            raise

    def _wake(self, helpers: int) -> None:
        for alarm in self._alarms[:helpers]:
            if alarm.locked():
                alarm.release()

    def _serve(self, helper: Callable[..., int], number: int) -> None:
        while self._alarms[number - 1].acquire() and not self._dismissed:
            helper(self._address, number)

    def _dismiss(self) -> None:
        self._dismissed = True
        for thread in self._helpers:
            while thread.is_alive():
                self._wake(len(self._alarms))
                thread.join(0.01)


@cache
def crew_of(threads: int) -> Crew:
    return Crew(threads)
