"""What each node costs at 100,000 particles, and a mesh of 100,000 triangles beside plain numpy."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh

import sparkloom_sim as sl
from fountain import CHAIN, Player, fountain, measure
from measuring import header, in_own_process, row, time_steps, verdict
from sparkloom_sim.nodes import PARTICLES, Family, catalogue
from sparkloom_sim.nodes.integrators import INTEGRATORS
from sparkloom_sim.nodes.interaction import Interaction
from sparkloom_sim.params import Asset

ALIVE = 100_000
BASE = {"gravity": {}}
SETTINGS = {"kill_zone": {"position": [3, 0, 0]}}  # at the origin it would leave nothing to measure


def write_terrain(path: Path) -> None:
    """Rolling ground of 100,352 triangles, just wide enough for the whole fountain to land and slide on."""
    side = 225
    x, z = np.meshgrid(*[np.linspace(-3.5, 3.5, side)] * 2)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = np.concatenate([corner[:, None] + [0, side, 1], corner[:, None] + [1, side, side + 1]])
    y = 0.08 * np.sin(3 * x) * np.cos(2.3 * z) - 0.05
    trimesh.Trimesh(np.column_stack([x.ravel(), y.ravel(), z.ravel()]), faces, process=False).export(path)


def with_node(type: str, mesh: Path) -> sl.Effect | None:
    """A bare falling fountain with one more node at work. Values drive a force; events have a listener."""
    declaration = catalogue()[type]
    if issubclass(declaration, Interaction):  # each has a benchmark of its own, in a scene that suits it
        return None
    assets = {name: param for name, param in declaration.params.items() if isinstance(param, Asset)}
    params = {name: mesh for name, param in assets.items() if ".ply" in param.suffixes} | SETTINGS.get(
        type, {}
    )
    if PARTICLES in declaration.inputs and PARTICLES in declaration.outputs:
        effect = fountain(ALIVE, {**BASE, type: params})
        if declaration.family is Family.LIFE and (port := declaration.outputs[-1]) != PARTICLES:
            effect = effect.with_node("listener", "emitter", burst=1, chance=0)
            return effect.with_link(sl.Link(type, port.name, "listener", "trigger"))
        return effect
    if declaration.family is Family.VALUE:
        effect = fountain(ALIVE, {**BASE, "force_field": {}}).with_node(type, type, **params)
        return effect.with_link(sl.Link(type, declaration.outputs[0].name, "force_field", "force"))
    return None


def step_time(effect: sl.Effect) -> float:
    return time_steps(Player(effect, memory_budget=0).step, seconds=0.2).median


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        write_terrain(mesh := Path(folder, "terrain.ply"))
        header("emitter and gravity, plus", "ms a step")
        row("nothing", step_time(fountain(ALIVE, BASE)))
        for type in catalogue():
            if type not in BASE and (effect := with_node(type, mesh)):
                row(f"`{type}`", step_time(effect))
        header("the fountain with turbulence, by integrator", "ms a step")
        for integrator in INTEGRATORS:
            row(
                f"`{integrator}`",
                step_time(
                    fountain(ALIVE, {"turbulence": {}, **CHAIN}).with_setting("integrator", integrator)
                ),
            )
        chain = {
            "mesh_collider" if type == "plane_collider" else type: params for type, params in CHAIN.items()
        }
        ours = step_time(fountain(ALIVE, chain).with_param("mesh_collider", "mesh", mesh))
    peer = in_own_process(measure, "numpy", ALIVE).median
    print()
    figure = f"{ours:.2f} ms against {peer:.2f} ms, {ours / peer:.2f}x"
    return verdict(
        "the fountain on 100,000 triangles within 2x of plain numpy's on a plane", figure, ours <= 2 * peer
    )


if __name__ == "__main__":
    sys.exit(not main())
