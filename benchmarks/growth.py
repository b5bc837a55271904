"""Whether opening, checking, editing and saving grow no faster than the job. Times are of the processor."""

import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import sparkloom_sim as sl
from measuring import header, row, verdict
from sparkloom_sim.compiler import compile_effect
from sparkloom_sim.geometry.mesh_files import read_mesh

USUAL = 50  # nodes
Chains = list[list[str]]  # of nodes, each named as "type number"
GRAPHS: dict[str, Callable[[int], Chains]] = {
    "separate emitters": lambda n: [
        [f"{kind} {i}" for kind in ("emitter", "gravity", "drag", "sprites")] for i in range(n // 5)
    ],
    "one long chain": lambda n: [["emitter 0", *(f"drag {i}" for i in range(n)), "sprites 0"]],
    "many renderers": lambda n: [
        ["emitter 0", *(f"{kind} {i}" for i in range(n // 2) for kind in ("size_over_life", "sprites"))]
    ],
    "emitters that share five nodes": lambda n: [
        [f"emitter {i}", "gravity 0", "drag 0", "plane_collider 0", "size_over_life 0", "sprites 0"]
        for i in range(n // 2)
    ],
    "a chain of events": lambda n: [
        [f"emitter {i}" for i in range(n // 2)],
        *([f"emitter {i}", f"sprites {i}"] for i in range(n // 2)),
    ],
}


def built(chains: Chains) -> sl.Effect:
    nodes = [{"id": id, "type": id.split()[0]} for id in dict.fromkeys(itertools.chain(*chains))]
    links = [
        [f"{a}.on_death", f"{b}.trigger"] if b.startswith("emitter") else [f"{a}.particles", f"{b}.particles"]
        for chain in chains
        for a, b in itertools.pairwise(chain)
    ]
    return sl.from_dict({"format": "sparkloom-effect", "nodes": nodes, "links": links})


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append((time.process_time() - start) * 1e3)
    return min(times)


def graph_costs(effect: sl.Effect, path: Path) -> dict[str, float]:
    compiled = compile_effect(effect)
    return {
        "save": milliseconds(lambda: sl.save(effect, path)),
        "open": milliseconds(lambda: sl.load(path)),
        "check": milliseconds(lambda: sl.diagnose(effect), 1),
        "edit": milliseconds(lambda: compile_effect(effect.with_param("emitter 0", "speed", 7), compiled)),
    }


def mesh_cost(triangles: int, path: Path) -> dict[str, float]:
    import trimesh

    vertices = np.random.default_rng(1).random((triangles + 2, 3))
    mesh: Any = trimesh.Trimesh(vertices, np.arange(triangles)[:, None] + np.arange(3), process=False)
    mesh.export(path)
    return {"open": milliseconds(partial(read_mesh, path), 2)}


def main() -> bool:
    header("job", "step", "usual ms", "ten times the size", "growth")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        jobs: dict[str, Callable[[int], dict[str, float]]] = {
            name: lambda times, graph=graph: graph_costs(built(graph(USUAL * times)), Path(folder, "a.json"))
            for name, graph in GRAPHS.items()
        } | {
            f"{kind} of 20,000 triangles": lambda times, kind=kind: mesh_cost(
                20_000 * times, Path(folder, f"a.{kind}")
            )
            for kind in ("obj", "stl", "ply", "glb")
        }
        for name, job in jobs.items():
            usual, large = job(1), job(10)
            for step, cost in usual.items():
                row(name, step, f"{cost:.1f}", f"{large[step]:,.0f}", f"{large[step] / cost:.1f}x")
                worst = max(worst, large[step] / cost)
    print()
    return verdict("ten times the job within 15x the cost", f"{worst:.1f}x at worst", worst <= 15)


if __name__ == "__main__":
    sys.exit(not main())
