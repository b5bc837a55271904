"""A 128 x 128 cloth beside hand-written Taichi: a square metre swings down from one edge, at 60 fps."""

import importlib.util
import os
import sys
from typing import NamedTuple

import numpy as np

import sparkloom_sim as sl
from measuring import Timing, header, in_own_process, row, time_steps, verdict

SIDE = 128
FRAMES = 300  # over which stretch is measured


class Player:
    """Every setting of the material and of the solver is the default."""

    def __init__(self, side: int, threads: int, pins: str = "top_edge") -> None:
        cloth = {"width": 1, "height": 1, "resolution": side, "rotation": [-90, 0, 0], "pins": pins}
        effect = sl.Effect().with_node("cloth", "cloth", **cloth).with_node("gravity", "gravity")
        effect = effect.with_link(sl.Link("cloth", "particles", "gravity", "particles"))
        self.simulation, self.frame = sl.Simulation(effect, threads=threads), 0

    def step(self) -> object:
        self.frame += 1
        return self.positions()

    def positions(self):
        return self.simulation.seek(self.frame)["cloth"].position


class Result(NamedTuple):
    timing: Timing
    hanging: float  # the mean strain at the end
    worst: float  # the same, on the worst frame


def strain(positions, side: int) -> float:
    """The mean, over the distances from each particle to the eight round it."""
    grid = positions.reshape(side, side, 3) * (side - 1)
    gaps = [grid[1:] - grid[:-1], grid[:, 1:] - grid[:, :-1]]
    gaps += [(grid[1:, 1:] - grid[:-1, :-1]) / 2**0.5, (grid[1:, :-1] - grid[:-1, 1:]) / 2**0.5]
    return float(np.concatenate([np.abs(np.linalg.norm(gap, axis=2) - 1).ravel() for gap in gaps]).mean())


def measure(name: str, side: int, threads: int, *pins: str) -> Result:
    make = importlib.import_module("peers.cloth_taichi").Cloth if name == "taichi" else Player
    timing = time_steps(make(side, threads, *pins).step, warm_up=20)
    contestant, strains = make(side, threads, *pins), []
    for _ in range(FRAMES):
        contestant.step()
        strains.append(strain(contestant.positions(), side))
    if np.ptp(contestant.positions()[:, 2 if name == "taichi" else 1]) < 0.9:
        raise RuntimeError(f"{name} is not hanging.")
    return Result(timing, strains[-1], max(strains))


def report(title: str, *arguments: object) -> Result:
    timing, hanging, worst = result = in_own_process(measure, *arguments)
    row(title, f"{timing.median:.3g} ({timing.mean:.3g})", f"{hanging:.2%}", f"{worst:.2%}")
    return result


def main() -> bool:
    cores = os.cpu_count() or 1
    header("", "ms a frame: median (mean)", "stretch after 5 s", "on the worst frame")
    ours = report("sparkloom", "sparkloom", SIDE, cores)
    cornered = report("sparkloom, held by two corners", "sparkloom", SIDE, cores, "top_corners")
    for side in (32, 256):
        report(f"sparkloom, {side} x {side}", "sparkloom", side, cores)
    peers = [
        report(f"taichi, threads={threads}", "taichi", SIDE, threads)
        for threads in sorted({1, cores})
        if importlib.util.find_spec("taichi")
    ]
    print()
    stretch = max(ours.worst, cornered.worst)
    met = verdict("under 2% stretch with default settings", f"{stretch:.2%}", stretch < 0.02)
    if not peers:
        print("Not installed: taichi. `pip install '.[peers]'` adds it.")
        return met
    best = min(peers)
    ratio, stretches = (
        best.timing.median / ours.timing.median,
        f"{ours.hanging:.2%} against {best.hanging:.2%}",
    )
    is_met = ratio >= 2 and ours.hanging <= best.hanging
    return verdict("2x Taichi at equal or less stretch", f"{ratio:.1f}x, {stretches}", is_met) and met


if __name__ == "__main__":
    sys.exit(not main())
