"""A dam break of 50,000 particles beside Warp, how the neighbour grid scales, and sand."""

import importlib.util
import sys
import tracemalloc

import numpy as np

import sparkloom_sim as sl
from fountain import Player
from measuring import Timing, header, in_own_process, row, time_steps, verdict

SPACING = 0.02
COLUMN, TANK = (1, 0.8, 0.5), (2, 10, 0.8)
SIZES = (50_000, 500_000)


def column(type: str, extent=COLUMN, settings=None, **params) -> sl.Effect:
    """A block of particles in a corner of the tank."""
    block = {"shape": "box", "extent": list(extent), "position": [side / 2 for side in extent]}
    tank = {"shape": "box", "extent": list(TANK), "position": [side / 2 for side in TANK]}
    chain = {
        "emitter": {**block, "fill": SPACING, "size": SPACING, "speed": 0, "lifetime": 100},
        "gravity": {},
        type: params,
        "shape_collider": {**tank, "container": True},
    }
    names = [f"{name}.particles" for name in chain]
    nodes = [{"id": name, "type": name, "params": params} for name, params in chain.items()]
    links = [names[at : at + 2] for at in range(len(names) - 1)]
    content = {"settings": settings or {}, "nodes": nodes, "links": links}
    return sl.from_dict({"format": "sparkloom-effect", "version": 1, **content})


def lattice(count: int) -> np.ndarray:
    """(3, count), a little out of line."""
    width, depth = (round(side / SPACING * (count / SIZES[0]) ** (1 / 3)) for side in COLUMN[::2])
    number = np.arange(count)
    cells = np.stack([number % width, number // (width * depth), number // width % depth])
    return ((cells + np.random.default_rng(1).uniform(0.45, 0.55, cells.shape)) * SPACING).astype(np.float32)


def warp_substep() -> Timing:
    from peers.sph_warp import Water

    return time_steps(Water(lattice(SIZES[0]).T.copy(), TANK).step, warm_up=10)


def substep() -> Timing:
    """A whole step as short as Warp's, so it has one substep and finds its neighbours afresh."""
    effect = column("fluid", settings={"fps": 1000, "substeps": 2}, spacing=SPACING)
    player = Player(effect, memory_budget=0)
    if len(player.simulation.seek(0)["emitter"]) != SIZES[0]:
        raise RuntimeError("The column is not the size of Warp's.")
    return Timing(*(each / 2 for each in time_steps(player.step, warm_up=5)))


def frames(type: str, extent, params: dict) -> Timing:
    """The collapse, and the wave's crash into the far wall."""
    return time_steps(Player(column(type, extent, **params), memory_budget=0).step, warm_up=2, seconds=0)


def search(count: int, strays: int) -> tuple[float, int]:
    """Milliseconds, and bytes at the peak."""
    from sparkloom_sim.solvers.neighbours import find_neighbours

    places = lattice(count)
    places[:, :strays] = np.random.default_rng(2).normal(0, 1e6, (3, strays))
    found = find_neighbours(places, 2 * SPACING, 64)
    timing = time_steps(lambda: find_neighbours(places, 2 * SPACING, 64, 2, found), warm_up=2, seconds=0)
    tracemalloc.start()
    find_neighbours(places, 2 * SPACING, 64)
    return timing.median, tracemalloc.get_traced_memory()[1]


def main() -> bool:
    header("Neighbours", "ms", "MB")
    cases = [(SIZES[0], 0), (SIZES[1], 0), (SIZES[0], 20)]
    small, large, strayed = searches = [in_own_process(search, *case) for case in cases]
    for (count, strays), (time, memory) in zip(cases, searches, strict=True):
        row(f"{count:,}, {strays} far-flung", time, memory / 1e6)

    header("50,000 unless it says", "median ms", "mean ms")
    row("sand, 5,000, a frame", *in_own_process(frames, "sand", (0.5, 0.4, 0.2), {}))
    row("water, a frame", *(frame := in_own_process(frames, "fluid", COLUMN, {"spacing": SPACING})))
    row("water, a substep", *(own := in_own_process(substep)))
    limits = [
        ("10x the neighbours in 13x the time", large[0] / small[0], 13),
        ("10x the neighbours in 11x the memory", large[1] / small[1], 11),
        ("far-flung particles within 1.5x the time", strayed[0] / small[0], 1.5),
    ]
    if importlib.util.find_spec("warp"):
        row("Warp, a substep", *(warp := in_own_process(warp_substep)))
        limits.append(("a substep in a quarter of Warp's", own.median / warp.median, 0.25))
        limits.append(("a frame within 2 of Warp's substeps", frame.mean / warp.median, 2))
    else:
        print("Warp is not installed. `pip install '.[peers]'` adds it.")
    print()
    results = [verdict(target, f"{ratio:.3g}x", ratio <= limit) for target, ratio, limit in limits]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
