"""An effect at one moment. A frame and its arrays never change, whatever the simulation does next."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import Diagnostic, suggest
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.runtime.looks import Arrays, LookReader, Rows
from sparkloom_sim.runtime.placement import Placement
from sparkloom_sim.runtime.props import Prop


def _attribute(name: str, doc: str) -> Any:
    return property(methodcaller("attribute", name), doc=doc)


class Particles:
    """One emitter's live particles, in order of birth. Arrays are read-only, and computed on first use."""

    def __init__(self, reader: LookReader, rows: Rows, placements: tuple[Placement, ...] = ()) -> None:
        self._reader, self._rows, self._placements = reader, rows, placements
        self._arrays: Arrays = {}

    id: NDArray[np.int32] = _attribute("id", "(n,) Unique within the emitter, and the same in every frame.")
    parent: NDArray[np.int32] = _attribute(
        "parent", "(n,) The id of the particle whose event made it, or -1."
    )
    age: NDArray[np.float32] = _attribute("age", "(n,) Seconds.")
    lifetime: NDArray[np.float32] = _attribute("lifetime", "(n,) Seconds.")
    position: NDArray[np.float32] = _attribute("position", "(n, 3) Metres.")
    velocity: NDArray[np.float32] = _attribute("velocity", "(n, 3) Metres in a second.")
    size: NDArray[np.float32] = _attribute("size", "(n,) Width in metres.")
    colour: NDArray[np.float32] = _attribute("colour", "(n, 4) sRGB with straight alpha, from 0 to 1.")
    mass: NDArray[np.float32] = _attribute("mass", "(n,) Kilograms.")
    weight: NDArray[np.float32] = _attribute("weight", "(n,) The multiple of gravity that it feels.")
    rotation: NDArray[np.float32] = _attribute("rotation", "(n,) Degrees.")
    spin: NDArray[np.float32] = _attribute("spin", "(n,) Degrees in a second.")
    owner: NDArray[np.float32] = _attribute("owner", "(n,) The user's tag.")

    def __len__(self) -> int:
        return self._rows.length

    @property
    def structure(self) -> Structure | None:
        """How they are joined, if a node such as Cloth made them."""
        return self._reader.system.structure

    @property
    def scale(self) -> float:
        """How much larger than their structure they are, in a placed effect."""
        return math.prod(placement.scale for placement in self._placements)

    @property
    def names(self) -> tuple[str, ...]:
        """Every attribute, with those that the user named."""
        return tuple(self._reader.look)

    def attribute(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            arrays = (self._reader.plans.get(name) or self._reader.plan(name))(self._rows)
            self._arrays |= self._placed(arrays) if self._placements else arrays
        return self._arrays[name]

    def row_of(self, particle_id: int) -> int | None:
        rows = np.flatnonzero(self.id == particle_id)
        return int(rows[0]) if len(rows) else None

    def describe(self, row: int) -> dict[str, Any]:
        """Every attribute of one particle, as Python values. A child also has its `parent_emitter`'s id."""
        arrays = self._placed(self._reader.plan(None)(self._one(row)))
        values: dict[str, Any] = {name: arrays[name][0].tolist() for name in self.names}
        values = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        if parents := self._reader.system.parents:
            return values | {"parent_emitter": self._full_id(parents[values.get("parent_emitter", 0)])}
        return {name: value for name, value in values.items() if name != "parent"}

    def forces(self, row: int) -> dict[str, tuple[float, ...]]:
        """The force in newtons that each node puts on one particle now."""
        nodes, forces = self._reader.forces(self._one(row))
        for placement in self._placements:
            forces = placement.vectors(forces)
        return {self._full_id(node): tuple(force) for node, force in zip(nodes, forces.tolist(), strict=True)}

    def placed(self, placement: Placement) -> Particles:
        return Particles(self._reader, self._rows, (*self._placements, placement))

    def _one(self, row: int) -> Rows:
        return self._rows._replace(first=self._rows.first + range(len(self))[row], length=1)

    def _placed(self, arrays: Arrays) -> Arrays:
        for placement in self._placements:
            arrays = {name: placement.attribute(name, values) for name, values in arrays.items()}
        return arrays

    def _full_id(self, node: str) -> str:
        return "/".join([*(placement.node for placement in reversed(self._placements)), node])


class Layer(NamedTuple):
    """What one renderer node draws of one emitter."""

    node: str
    type: str
    params: Mapping[str, Any]
    emitter: str
    particles: Particles  # as they look at that node
    attributes: tuple[str, ...]  # those that drawing reads


class Camera(NamedTuple):
    position: tuple[float, float, float]
    target: tuple[float, float, float]
    projection: str
    fov: float  # vertical, in degrees, if in perspective
    height: float  # in metres, if orthographic


@dataclass(frozen=True, eq=False, repr=False)
class Frame(Mapping[str, Particles]):
    """Maps each emitter's id to its particles, as they look at the end of its path."""

    number: float
    time: float
    layers: tuple[Layer, ...]
    props: tuple[Prop, ...]
    problems: tuple[Diagnostic, ...]  # what was dropped or removed on the way here
    _particles: Mapping[str, Particles]

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __getitem__(self, emitter: str) -> Particles:
        if emitter not in self._particles:
            raise KeyError(f"No emitter is called '{emitter}'. {suggest(emitter, self)}")
        return self._particles[emitter]

    def __iter__(self) -> Iterator[str]:
        return iter(self._particles)

    def __len__(self) -> int:
        return len(self._particles)

    def values(self) -> ValuesView[Particles]:
        return self._particles.values()

    def __repr__(self) -> str:
        return f"<Frame {self.number:g} with {self.count:,} particles>"

    @property
    def count(self) -> int:
        return sum(map(len, self._particles.values()))

    def params_of(self, node_type: str) -> list[Mapping[str, Any]]:
        """The parameters of each prop of one type."""
        return [prop.params for prop in self.props if prop.type == node_type]

    @property
    def camera(self) -> Camera | None:
        return next((Camera(**params) for params in self.params_of("camera")), None)

    def prepare(self) -> None:
        """Computes what drawing will read, so that the thread that draws does not have to."""
        for layer in self.layers:
            for name in layer.attributes:
                layer.particles.attribute(name)
