"""Timing that all the benchmarks share."""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple


class Timing(NamedTuple):
    median: float  # milliseconds
    mean: float


def time_steps(step: Callable[[], object], warm_up: int = 150, seconds: float = 1.0) -> Timing:
    """Warms up past one lifetime, then times single steps: at least 48 of them, and at most 450."""
    for _ in range(warm_up):
        step()
    times, deadline = [], time.perf_counter() + seconds
    while len(times) < 48 or (time.perf_counter() < deadline and len(times) < 450):
        start = time.perf_counter()
        step()
        times.append((time.perf_counter() - start) * 1e3)
    return Timing(statistics.median(times), statistics.mean(times))


def in_own_process(function: Callable[..., Any], *arguments: object) -> Any:
    """Keeps one contestant's threads, caches and heap from affecting the next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def verdict(target: str, figure: str, met: bool) -> bool:
    print(f"{'met' if met else 'MISSED'}: {target}: {figure}")
    return met
