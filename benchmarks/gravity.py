"""How mutual gravity scales, and what a step of a flock or a crowd costs."""

import sys
import time
import tracemalloc
from itertools import pairwise

import numpy as np

import sparkloom_sim as sl
from fountain import Player
from measuring import header, in_own_process, row, time_steps, verdict

SIZES = (20_000, 200_000)
SOFTENING = 0.01
THREADS = 2


def bodies(kind: str, count: int) -> np.ndarray:
    random = np.random.default_rng(1)
    places = random.uniform(-1, 1, (3, count))
    if kind == "clustered":  # Plummer's sphere
        bell = random.normal(size=(3, count))
        places = bell / np.linalg.norm(bell, axis=0) / np.sqrt(random.random(count) ** (-2 / 3) - 1)
    elif kind == "disc":
        places = random.normal(size=(3, count)) * [[1], [0.02], [1]]
    elif kind == "far-flung":
        places[:, :20] = random.normal(0, 1e6, (3, 20))
    elif kind == "coincident":
        places[:, ::2] = 0.3
    return places.astype(np.float32)


def tree(kind: str, count: int) -> tuple[float, float, float]:
    """Milliseconds, megabytes at the peak, and the RMS error in per cent."""
    from sparkloom_sim.solvers.gravity.multipole import tree_sum

    places, mass, blur = bodies(kind, count), np.ones(count, np.float32), np.float32(SOFTENING**2)
    times = []
    for _ in range(2 + 1_000_000 // count):
        start = time.perf_counter()
        pull = tree_sum(places, mass, blur, THREADS)
        times.append((time.perf_counter() - start) * 1e3)
    tracemalloc.start()  # it also sees what native code allocates
    tree_sum(places, mass, blur, THREADS)
    peak = tracemalloc.get_traced_memory()[1]
    errors = []
    for body in range(0, count, count // 200 + 1):
        apart = places.astype(float) - places[:, body, None]
        exact = apart @ ((apart * apart).sum(axis=0) + blur) ** -1.5
        errors.append(np.linalg.norm(pull[:, body] - exact) / np.linalg.norm(exact))
    return float(np.median(times)), peak / 1e6, 100 * float(np.sqrt(np.mean(np.square(errors))))


def step(type: str, count: int) -> float:
    """Milliseconds for a whole frame, at a density that does not depend on the count."""
    side = count**0.5
    source, params = {
        "mutual_gravity": (
            {"shape": "sphere", "radius": 2, "mass": 1 / count, "speed": 0.5},
            {"strength": 1},
        ),
        "flock": ({"shape": "sphere", "radius": 0.3 * count ** (1 / 3)}, {}),
        "crowd": (
            {"shape": "rectangle", "extent": [side, 1, side], "size": 0.5, "speed": 0},
            {"goal": {"range": [[-side / 2, 0, -side / 2], [side / 2, 0, side / 2]]}},
        ),
    }[type]
    chain = {"emitter": {"rate": 0, "burst": count, "spread": 180, "lifetime": 100, **source}, type: params}
    effect = sl.Effect()
    for name, params in chain.items():
        effect = effect.with_node(name, name, **params)
    for before, after in pairwise(chain):
        effect = effect.with_link(sl.Link(before, "particles", after, "particles"))
    return time_steps(Player(effect, memory_budget=0).step, warm_up=10, seconds=0).median


def main() -> bool:
    header("Gravity tree", "bodies", "ms", "MB", "RMS error, %")
    found = {}
    for kind in ("uniform", "clustered", "disc", "far-flung", "coincident"):
        found[kind] = [in_own_process(tree, kind, count) for count in SIZES]
        for count, figures in zip(SIZES, found[kind], strict=True):
            row(kind, f"{count:,}", *figures)

    header("A frame, ms", "1,000", "10,000", "100,000")
    for type in ("mutual_gravity", "flock", "crowd"):
        row(type, *(in_own_process(step, type, count) for count in (1_000, 10_000, 100_000)))

    odd = max(found[kind][1][0] for kind in ("far-flung", "coincident")) / found["uniform"][1][0]
    limits = [
        *(
            (f"10x the bodies in 13x the time, {kind}", large[0] / small[0], 13)
            for kind, (small, large) in found.items()
        ),
        ("10x the bodies in 11x the memory", max(large[1] / small[1] for small, large in found.values()), 11),
        ("far-flung or coincident bodies within 1.5x the time", odd, 1.5),
        ("RMS error within 1%", max(figures[2] for pair in found.values() for figures in pair), 1),
    ]
    print()
    results = [verdict(target, f"{figure:.3g}", figure <= limit) for target, figure, limit in limits]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
