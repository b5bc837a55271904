"""What the viewport needs from the simulation's thread, besides the frame."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import sparkloom_sim as sl
from sparkloom_editor.preview.worker import Chosen
from sparkloom_editor.viewport import outlines
from sparkloom_editor.viewport.lens import Floats
from sparkloom_editor.why.listing import chosen_rows
from sparkloom_sim.geometry.assets import load_mesh

MOST_MARKED = 1500  # selected particles of one emitter


class Lattice(NamedTuple):
    centre: tuple[float, ...]
    spacing: float

    def points(self) -> Floats:
        return np.asarray(np.mgrid[-4:5, -2:3, -1:2].reshape(3, -1).T * self.spacing + self.centre)


class Arrows(NamedTuple):
    points: Floats
    accelerations: Floats
    spacing: float


class Findings(NamedTuple):
    meshes: Mapping[str, Floats] = {}  # outlines, by path
    through_wires: Mapping[str, Mapping[str, Any]] = {}  # by node and parameter
    arrows: Arrows | None = None


@dataclass(frozen=True)
class Survey:
    meshes: frozenset[str]
    wired: tuple[tuple[str, frozenset[str]], ...]  # nodes, and their spatial parameters that take a wire
    forces: tuple[str, ...]
    lattice: Lattice | None

    def __call__(self, simulation: sl.Simulation, frame: sl.Frame) -> Findings:
        meshes, through_wires, arrows = {}, {}, None
        for path in self.meshes:
            with suppress(sl.EffectError):  # the node says what is wrong with its file
                meshes[path] = outlines.mesh(load_mesh(path))
        for node, names in self.wired:
            with suppress(sl.EffectError):  # or with its wires, or it has just been deleted
                values = simulation.inspect.values(node, frame.number)
                through_wires[node] = {
                    name: values[name] for name in names if np.isfinite(values[name]).all()
                }
        if self.lattice:
            points = self.lattice.points()
            with suppress(sl.EffectError):
                fields = [simulation.inspect.field(node, points, frame.number) for node in self.forces]
                arrows = Arrows(
                    points, np.nan_to_num(np.sum(fields, axis=0, dtype=float)), self.lattice.spacing
                )
        return Findings(meshes, through_wires, arrows)


@dataclass(frozen=True, eq=False)
class Locate:
    """Where the selected particles are, or an even sample of them."""

    chosen: Chosen

    def __call__(self, simulation: sl.Simulation, frame: sl.Frame) -> Floats:
        places: list[Floats] = [np.empty((0, 3))]
        for emitter in self.chosen.keys() & frame.keys():
            rows = np.flatnonzero(chosen_rows(frame, emitter, self.chosen))
            places.append(frame[emitter].position[rows[:: len(rows) // MOST_MARKED + 1]])
        return np.concatenate(places)
