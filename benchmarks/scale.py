"""The fountain as fifty small emitters, and at ten million particles."""

import resource
import sys

import sparkloom_sim as sl
from fountain import Player, fountain
from measuring import Timing, header, in_own_process, row, time_steps, verdict


def fountains(count: int, alive: int) -> sl.Effect:
    """Each has its own place, and all share the rest of the path."""
    effect = fountain(alive)
    for number in range(1, count):
        params = {**effect.node("source").params, "position": [number, 0.1, 0]}
        effect = effect.with_node(f"source{number}", "emitter", **params)
        effect = effect.with_link(sl.Link(f"source{number}", "particles", "gravity", "particles"))
    return effect


def measure(count: int, alive: int) -> tuple[Timing, int, int]:
    player = Player(fountains(count, alive))
    timing = time_steps(player.step)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return timing, player.simulation.memory_budget - player.simulation.checkpoint_bytes, peak


def main() -> bool:
    header("emitters × particles", "ms a step: median (mean)", "peak MiB of the process")
    medians, spare = {}, {}
    for case in [(1, 10_000), (50, 200), (1, 1_000_000), (1, 10_000_000)]:
        timing, spare[case], peak = in_own_process(measure, *case)
        medians[case] = timing.median
        row(f"{case[0]} × {case[1]:,}", f"{timing.median:.3g} ({timing.mean:.3g})", f"{peak / 2**20:,.0f}")
    print()
    many, huge = medians[50, 200] / medians[1, 10_000], medians[1, 10_000_000] / medians[1, 1_000_000]
    left = spare[1, 10_000_000]
    results = [
        verdict("50 emitters of 200 within 10x of one of 10,000", f"{many:.1f}x", many <= 10),
        verdict("10,000,000 within 13x of 1,000,000", f"{huge:.1f}x", huge <= 13),
        verdict("its checkpoints inside the budget", f"{left / 2**20:.0f} MiB to spare", left >= 0),
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
