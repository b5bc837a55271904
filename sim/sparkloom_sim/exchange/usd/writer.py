"""What every writer of a layer does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from sparkloom_sim.runtime.frame import Layer

Params = Mapping[str, Any]
Samples = Iterator[tuple[Any, Any]]  # attributes, with their values on one frame


class LayerWriter:
    """Declares one prim's attributes, and gives their values frame by frame."""

    schema: ClassVar[Any]
    merges: ClassVar[bool] = False  # whether one prim holds all the layers of its node

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        self.shape, self.prim = shape, shape.GetPrim()

    @classmethod
    def kinds(cls, layer: Layer, for_blender: bool) -> list[type[LayerWriter]]:
        """The writers that this layer needs."""
        return [cls]

    @classmethod
    def lost(cls, params: Params) -> str:
        """What it cannot carry of a renderer with these parameters, or "" for nothing."""
        return ""

    def samples(self, layer: Layer) -> Samples:
        raise NotImplementedError

    def merged_samples(self, layers: Sequence[Layer]) -> Samples:
        return self.samples(layers[0])
