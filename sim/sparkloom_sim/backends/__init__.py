"""The two ways to run a kernel. They give identical bits."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends.interface import Backend, Columns, Records, Runner, Words
from sparkloom_sim.backends.reference import NumpyBackend
from sparkloom_sim.errors import suggest
from sparkloom_sim.expr.program import Kernel

BACKENDS = ("fused", "numpy")

__all__ = ["BACKENDS", "Backend", "Columns", "Records", "Runner", "Words", "evaluate", "make_backend"]


def make_backend(name: str, threads: int | None = None) -> Backend:
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, or None for all cores, not {threads}.")
    if name == "numpy":
        return NumpyBackend()
    if name == "fused":
        from sparkloom_sim.backends.fused import (
            FusedBackend,
        )  # loads LLVM, which checking a file does not need

        return FusedBackend(threads)
    raise ValueError(f"Unknown back end '{name}'. {suggest(name, BACKENDS)}")


def evaluate(
    kernel: Kernel,
    inputs: Mapping[str, NDArray[np.generic]] | None = None,
    *,
    step: int = 0,
    shortfall: float = 0.0,
    backend: Backend | None = None,
) -> NDArray[np.float32]:
    """Runs a kernel once over plain arrays, or over one row if it has none. Returns a row for each output."""
    inputs = inputs or {}
    count = max(map(len, inputs.values()), default=1)
    source, target = Columns(len(inputs), count), Columns(len(kernel.outputs), count)
    for words, values in zip(source.words, inputs.values(), strict=True):
        words[:count].view(np.float32 if values.dtype.kind == "f" else np.int32)[:] = values
    run = (backend or NumpyBackend()).load(kernel, list(inputs), kernel.outputs)
    run(source, 0, target, 0, count, step, shortfall)
    return target.words[:, :count].view(np.float32)
