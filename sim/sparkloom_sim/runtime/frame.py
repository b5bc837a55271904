"""An effect at one moment. A frame and its arrays never change, whatever the simulation does next."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import evaluate
from sparkloom_sim.errors import Diagnostic, suggest
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.runtime.looks import Arrays, LookReader, Rows

_DRAWN = ("colour", "size")  # nearly always read together, so one pass computes both


def _attribute(name: str, doc: str) -> Any:
    return property(lambda self: self.attribute(name), doc=doc)


class Particles:
    """One emitter's live particles, in order of birth. The arrays are read-only, and computed on first use."""

    def __init__(self, reader: LookReader, rows: Rows) -> None:
        self._reader, self._rows = reader, rows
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
    def names(self) -> tuple[str, ...]:
        """Every attribute, with those that the user named."""
        return tuple(self._reader.look)

    def attribute(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            if name not in self._reader.look:
                raise KeyError(f"No attribute is called '{name}'. {suggest(name, self.names)}")
            self._arrays |= self._reader.read(_DRAWN if name in _DRAWN else (name,), self._rows)
        return self._arrays[name]

    def row_of(self, particle_id: int) -> int | None:
        rows = np.flatnonzero(self.id == particle_id)
        return int(rows[0]) if len(rows) else None

    def describe(self, row: int) -> dict[str, Any]:
        """Every attribute of one particle, as Python values. A child also has its `parent_emitter`'s id."""
        one = self._rows._replace(first=self._rows.first + range(len(self))[row], length=1)
        arrays = self._reader.read(self.names, one)
        values = {
            name: tuple(value) if isinstance(value := arrays[name][0].tolist(), list) else value
            for name in self.names
        }
        if parents := self._reader.parents:
            return values | {"parent_emitter": parents[values.get("parent_emitter", 0)]}
        return {name: value for name, value in values.items() if name != "parent"}


class Layer(NamedTuple):
    """What one renderer node draws of one emitter."""

    node: str
    type: str
    params: Mapping[str, Any]
    emitter: str
    particles: Particles  # as they look at that node


class Camera(NamedTuple):
    position: tuple[float, float, float]
    target: tuple[float, float, float]
    fov: float  # vertical, in degrees


@dataclass(frozen=True, eq=False, repr=False)
class Frame(Mapping[str, Particles]):
    """Maps each emitter's id to its particles, as they look at the end of its path."""

    number: float
    time: float
    layers: tuple[Layer, ...]
    problems: tuple[Diagnostic, ...]  # what was dropped or removed on the way here
    _particles: Mapping[str, Particles]
    _camera: tuple[Kernel, int, float] | None

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __getitem__(self, emitter: str) -> Particles:
        if emitter not in self._particles:
            raise KeyError(f"No emitter is called '{emitter}'. {suggest(emitter, self)}")
        return self._particles[emitter]

    def __iter__(self) -> Iterator[str]:
        return iter(self._particles)

    def __len__(self) -> int:
        return len(self._particles)

    def __repr__(self) -> str:
        return f"<Frame {self.number:g} with {self.count:,} particles>"

    @property
    def count(self) -> int:
        return sum(map(len, self._particles.values()))

    @cached_property
    def camera(self) -> Camera | None:
        if self._camera is None:
            return None
        kernel, step, shortfall = self._camera
        x, y, z, target_x, target_y, target_z, fov = evaluate(kernel, step=step, shortfall=shortfall)[
            :, 0
        ].tolist()
        return Camera((x, y, z), (target_x, target_y, target_z), fov)

    def prepare(self) -> None:
        """Computes what drawing will read, so that the thread that draws does not have to."""
        for layer in self.layers:
            for name in ("position", "rotation", *_DRAWN):
                layer.particles.attribute(name)
