"""What the writers of layers have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from pxr import UsdGeom

from sparkloom_sim.exchange import figures
from sparkloom_sim.exchange.usd.prims import Finish, Paint, bounds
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


class CurveWriter(LayerWriter):
    """Lines of straight pieces, with a width and a paint at each corner."""

    schema = UsdGeom.BasisCurves

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        shape.CreateTypeAttr("linear")
        shape.SetWidthsInterpolation("vertex")
        self._paint = Paint(self.prim)

    def strip_samples(self, layer: Layer, strips: figures.Strips) -> Samples:
        yield self.shape.GetCurveVertexCountsAttr(), strips.counts
        yield self.shape.GetPointsAttr(), strips.position
        yield self.shape.GetVelocitiesAttr(), strips.velocity
        yield self.shape.GetWidthsAttr(), strips.width
        yield self.shape.GetExtentAttr(), bounds(strips.position, strips.width / 2)
        yield from self._paint.samples(strips.colour, figures.intensities(layer).take(strips.rows))


def solid_finish(layer: Layer, for_blender: bool) -> Finish:
    return Finish(True, figures.roughness(layer.params), "cutout" if for_blender else None)
