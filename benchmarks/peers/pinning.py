"""Taichi at its best settings."""

import os
from pathlib import Path


def pin_workers():
    """One worker a core: left alone, they may share one. Call it once Taichi has run a kernel."""
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        workers = sorted(int(task.name) for task in Path("/proc/self/task").iterdir())[1:]
        for place, worker in enumerate(workers):
            os.sched_setaffinity(worker, {cores[place % len(cores)]})
