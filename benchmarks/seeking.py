"""Scrubbing and editing the fountain at 100,000 particles, beside Blender.

SPARKLOOM_BLENDER names a Python that has `bpy`. `scripts/readers` installs one.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import sparkloom_sim as sl
from fountain import fountain
from measuring import header, in_own_process, row, verdict
from sparkloom_sim.backends.fused import compile_program

ALIVE = 100_000
Edit = Callable[[sl.Effect, int], sl.Effect]


def shown(simulation: sl.Simulation, frame: int, edit: sl.Effect | None = None) -> float:
    """Milliseconds until a frame's position, colour and size can be read."""
    start = time.perf_counter()
    if edit:
        simulation.update(edit)
    simulation.seek(frame).prepare()
    return (time.perf_counter() - start) * 1e3


def played(last: int) -> sl.Simulation:
    simulation = sl.Simulation(fountain(ALIVE).with_setting("duration", 60))
    for frame in range(last + 1):
        shown(simulation, frame)
    return simulation


def scrub() -> tuple[float, int]:
    simulation = played(300)
    return statistics.mean(
        shown(simulation, frame) for frame in range(299, 119, -5)
    ), simulation.checkpoint_bytes


def edited(frame: int, name: str) -> tuple[float, int, int]:
    """The median time of an edit while paused, and the steps and compilations of the last."""
    simulation, times = played(frame), []
    for turn in range(1, 22):
        before = compile_program.cache_info().misses
        times.append(shown(simulation, frame, EDITS[name](simulation.effect, turn)))
    steps: list[None] = []
    simulation.update(EDITS[name](simulation.effect, 22))
    simulation.seek(frame, lambda: steps.append(None))
    return statistics.median(times), len(steps), compile_program.cache_info().misses - before


EDITS: dict[str, Edit] = {
    "motion": lambda effect, turn: effect.with_param("source", "speed", sl.Range(4, 6 + turn / 100)),
    "look": lambda effect, turn: effect.with_param("size_over_life", "curve", [[0, 1], [1, turn / 50]]),
}


def blender() -> dict[str, float] | None:
    if not (python := os.environ.get("SPARKLOOM_BLENDER")):
        return None
    script = Path(__file__).with_name("peers") / "fountain_blender.py"
    printed = subprocess.run([python, script, str(ALIVE)], capture_output=True, text=True, check=True).stdout
    return json.loads(next(line for line in printed.splitlines() if line.startswith("{")))


def main() -> bool:
    back, cache = in_own_process(scrub)
    early, late, look = (
        in_own_process(edited, *each) for each in [(300, "motion"), (3000, "motion"), (300, "look")]
    )
    peer = blender() or dict.fromkeys(("scrub", "cache", "edit"), float("nan"))
    header("", "Sparkloom", "Blender")
    row("Scrub back five frames: mean ms", back, peer["scrub"])
    row("Cache of 300 frames: MiB", cache / 2**20, peer["cache"] / 2**20)
    row("Motion edit at frame 300: ms", early[0], f"{peer['edit']:,.0f}")
    row("Motion edit at frame 3,000: ms", late[0], "")
    row("Look edit: ms", look[0], "")
    print()
    quicker, smaller, sooner = peer["scrub"] / back, peer["cache"] / cache, peer["edit"] / early[0]
    results = [
        verdict("a backward scrub 5x Blender", f"{quicker:.1f}x", quicker >= 5),
        verdict("in a quarter of its cache", f"1/{smaller:.1f}", smaller >= 4),
        verdict("a motion edit 300x Blender", f"{sooner:.0f}x", sooner >= 300),
        verdict("at frame 3,000 within 1.5x", f"{late[0] / early[0]:.2f}x", late[0] <= 1.5 * early[0]),
        verdict("a look edit simulates nothing", f"{look[1]} steps", not look[1]),
        verdict("dragging compiles nothing", f"{early[2] + look[2]} kernels", not early[2] + look[2]),
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
