"""Turbulence, three colliders, random lifetimes and child events, beside the same written in Taichi."""

import importlib
import importlib.util
import sys

import sparkloom_sim as sl
from fountain import CHAIN, Player, fountain
from measuring import Timing, header, in_own_process, row, time_steps, verdict

SIZES = (100_000, 1_000_000)


def storm(alive: int) -> sl.Effect:
    """Embers live from 1 to 3 s, and each leaves a spark as it dies."""
    bouncy = CHAIN["plane_collider"]
    chain = {
        "turbulence": {},
        "shape_collider": {"position": [0.5, 0.9, 0], "radius": 0.3, **bouncy},
        **CHAIN,
    }
    effect = (
        fountain(alive, chain)
        .with_param("source", "lifetime", sl.Range(1, 3))
        .with_node("box", "shape_collider", shape="box", position=[-1.2, 0.25, 0], extent=[0.5] * 3, **bouncy)
        .with_node("sparks", "emitter", burst=1, spread=180, speed=1, lifetime=0.25, size=0.02)
        .with_node("fall", "gravity")
        .with_node("fade", "opacity_over_life")
        .with_node("glints", "sprites")
        .with_link(sl.Link("source", "on_death", "sparks", "trigger"))
    )
    for before, after in [("sprites", "box"), ("sparks", "fall"), ("fall", "fade"), ("fade", "glints")]:
        effect = effect.with_link(sl.Link(before, "particles", after, "particles"))
    return effect


def measure(name: str, alive: int) -> tuple[Timing, float]:
    ours = name == "sparkloom"
    contestant = Player(storm(alive)) if ours else importlib.import_module("peers.storm_taichi").Storm(alive)
    timing = time_steps(contestant.step, warm_up=200)
    heights = contestant.heights()
    sparks = len(contestant.simulation.seek(contestant.frame)["sparks"]) if ours else contestant.sparks()
    if abs(len(heights) / alive - 1) > 0.02 or abs(sparks / (alive / 8) - 1) > 0.1:
        raise RuntimeError(f"{name} is not doing the same work: {len(heights)} embers and {sparks} sparks.")
    return timing, float(heights.mean())


def main() -> bool:
    if not importlib.util.find_spec("taichi"):
        return verdict("the storm", "Taichi is not installed. `pip install '.[peers]'` adds it", False)
    header("ms a step: median (mean), and mean height", *[f"{alive:,}" for alive in SIZES])
    found = {}
    for name in ("sparkloom", "taichi"):
        found[name] = [in_own_process(measure, name, alive) for alive in SIZES]
        row(name, *[f"{each.median:.3g} ({each.mean:.3g}), {height:.2f} m" for each, height in found[name]])
    print()
    ratios = [peer.median / ours.median for (ours, _), (peer, _) in zip(*found.values(), strict=True)]
    results = [
        verdict(f"2x Taichi at {n:,}", f"{x:.1f}x", x >= 2) for n, x in zip(SIZES, ratios, strict=True)
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
