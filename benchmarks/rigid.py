"""Rigid bodies and ragdolls: the time of a 1/60 s frame while they fall into a heap."""

import itertools
import sys
import time

import sparkloom_sim as sl
from measuring import header, row, verdict

FRAMES = 120
HEAPS = {
    "1 ragdoll": ("ragdoll", {}),
    "10 ragdolls": ("ragdoll", {"columns": 5, "rows": 2}),
    "100 boxes": ("rigid_body", {"columns": 5, "rows": 5, "layers": 4, "jumble": 180}),
    "1,000 boxes": ("rigid_body", {"columns": 25, "rows": 10, "layers": 4, "jumble": 180}),
}


def heap(source: str, params: dict) -> sl.Effect:
    effect = sl.Effect().with_node(source, source, **params).with_node("gravity", "gravity")
    effect = effect.with_node("floor", "plane_collider", friction=0.5)
    for before, after in itertools.pairwise((source, "gravity", "floor")):
        effect = effect.with_link(sl.Link(before, "particles", after, "particles"))
    return effect


def main() -> bool:
    effects = {name: heap(*made) for name, made in HEAPS.items()}
    effects["The preset"] = sl.load(sl.presets()["ragdoll"])
    header("Scene", "Particles", "ms a frame")
    times = {}
    for name, effect in effects.items():
        simulation = sl.Simulation(effect)
        count, start = simulation.seek(1).count, time.perf_counter()
        simulation.seek(1 + FRAMES)
        times[name] = 1000 * (time.perf_counter() - start) / FRAMES
        row(name, count, times[name])
    growth, preset = times["1,000 boxes"] / times["100 boxes"], times["The preset"]
    return verdict("the preset plays at 60 fps", f"{preset:.1f} ms", preset < 1000 / 60) & verdict(
        "ten times the boxes costs at most 13x", f"{growth:.1f}x", growth <= 13
    )


if __name__ == "__main__":
    sys.exit(not main())
