"""The fountain beside hand-written numpy, Warp and Taichi: one step, then read position, colour and size."""

import importlib
import importlib.util
import itertools
import sys
import tracemalloc

import sparkloom_sim as sl
from measuring import Timing, header, in_own_process, row, time_steps, verdict

SIZES = (10_000, 100_000, 1_000_000)
PEERS = ("numpy", "warp", "taichi")
CHAIN = {
    "gravity": {},
    "drag": {"coefficient": 0.3},
    "plane_collider": {"restitution": 0.5, "friction": 0},
    "colour_over_life": {"gradient": [[0, "#ffe64dff"], [1, "#cc1a0000"]]},
    "size_over_life": {"curve": [[0, 1], [1, 0.2]]},
    "sprites": {},
}


def fountain(alive: int, chain: dict[str, dict] = CHAIN) -> sl.Effect:
    effect = sl.Effect().with_node(
        "source",
        "emitter",
        rate=alive / 2,
        position=[0, 0.1, 0],
        spread=20,
        speed=sl.Range(4, 6),
        lifetime=2,
        size=0.1,
    )
    for type, params in chain.items():
        effect = effect.with_node(type, type, **params)
    for before, after in itertools.pairwise(["source", *chain]):
        effect = effect.with_link(sl.Link(before, "particles", after, "particles"))
    return effect


class Player:
    def __init__(self, effect: sl.Effect, **options: object) -> None:
        self.simulation, self.frame = sl.Simulation(effect, **options), 0
        if errors := [str(found) for found in self.simulation.diagnostics if found.severity == "error"]:
            raise RuntimeError(errors)

    def step(self) -> object:
        self.frame += 1
        return [(each.position, each.colour, each.size) for each in self.simulation.seek(self.frame).values()]

    def heights(self):
        return self.simulation.seek(self.frame)["source"].position[:, 1]


def measure(name: str, alive: int) -> Timing:
    if name in PEERS:
        contestant = importlib.import_module(f"peers.fountain_{name}").Fountain(alive)
    else:
        contestant = Player(fountain(alive), backend=name.removeprefix("sparkloom "))
    timing = time_steps(contestant.step)
    heights = contestant.heights()
    if abs(len(heights) - alive) > alive * 0.01 or abs(heights.mean() - 0.44) > 0.03:
        raise RuntimeError(
            f"{name} is not doing the same work: {len(heights)} alive at {heights.mean():.3f} m."
        )
    return timing


def bytes_per_particle(alive: int) -> float:
    """The peak of all that is allocated while the fountain fills and plays, with no checkpoints."""
    player = Player(fountain(alive), memory_budget=0)
    player.step()
    tracemalloc.start()
    for _ in range(300):
        player.step()
    return tracemalloc.get_traced_memory()[1] / alive


def main() -> bool:
    peers = [name for name in PEERS if importlib.util.find_spec(name)]
    if missing := set(PEERS) - set(peers):
        print(f"Not installed: {', '.join(sorted(missing))}. `pip install '.[peers]'` adds them.")
    header("ms a step: median (mean)", *[f"{alive:,}" for alive in SIZES])
    times = {}
    for name in ("sparkloom fused", "sparkloom numpy", *peers):
        times[name] = [in_own_process(measure, name, alive) for alive in SIZES]
        row(name, *[f"{timing.median:.3g} ({timing.mean:.3g})" for timing in times[name]])
    print()
    results = []
    ours = [timing.median for timing in times["sparkloom fused"]]
    if {"warp", "taichi"} <= set(peers):
        ratio = times["warp"][0].median / ours[0]
        results.append(verdict(f"no slower than Warp at {SIZES[0]:,}", f"{ratio:.2f}x", ratio >= 1))
        for place, alive in list(enumerate(SIZES))[1:]:
            ratio = min(times[name][place].median for name in ("warp", "taichi")) / ours[place]
            results.append(
                verdict(f"2x the better of Taichi and Warp at {alive:,}", f"{ratio:.2f}x", ratio >= 2)
            )
    for alive, own, plain in zip(SIZES, times["sparkloom numpy"], times["numpy"], strict=True):
        ratio = own.median / plain.median
        results.append(verdict(f"`numpy` within 2x of plain numpy at {alive:,}", f"{ratio:.2f}x", ratio <= 2))
    for place, alive in list(enumerate(SIZES))[1:]:
        ratio = times["numpy"][place].median / ours[place]
        results.append(verdict(f"10x plain numpy at {alive:,}", f"{ratio:.1f}x", ratio >= 10))
        memory = in_own_process(bytes_per_particle, alive)
        results.append(verdict(f"under 150 bytes a particle at {alive:,}", f"{memory:.0f}", memory < 150))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
