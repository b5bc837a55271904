"""One writer for each kind of layer."""

from typing import Any

import numpy as np
from pxr import UsdGeom

from sparkloom_sim.compiler.system import SHOWN
from sparkloom_sim.document.names import numbered
from sparkloom_sim.exchange import figures
from sparkloom_sim.exchange.drawn import listed
from sparkloom_sim.exchange.usd import joined
from sparkloom_sim.exchange.usd.prims import (
    Finish,
    Paint,
    Types,
    bind_material,
    bounds,
    identifier,
)
from sparkloom_sim.exchange.usd.prototypes import Prototypes
from sparkloom_sim.exchange.usd.writer import CurveWriter, LayerWriter, Params, Samples, solid_finish
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.runtime.frame import Layer

_RESERVED = ("position", "radius", "normals", "st", "velocities", "widths", "points")  # by readers


class _Particles(LayerWriter):
    """Each particle's id, velocity, paint, age and lifetime, and the attributes that the user named."""

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        self._paint, self._primvars = Paint(self.prim), {}
        primvars, particles = UsdGeom.PrimvarsAPI(self.prim), layer.particles
        named = [name for name in particles.names if name.isidentifier() and name not in SHOWN]
        for attribute in ("age", "lifetime", "rotation", *named):
            free = (name for name in numbered(identifier(attribute)) if name not in _RESERVED)
            name = next(name for name in free if not primvars.HasPrimvar(name))
            type = Types.Float3Array if particles.attribute(attribute).ndim > 1 else Types.FloatArray
            self._primvars[attribute] = primvars.CreatePrimvar(name, type, "vertex").GetAttr()

    def samples(self, layer: Layer) -> Samples:
        particles = layer.particles
        yield self.shape.GetIdsAttr(), particles.id
        yield self.shape.GetVelocitiesAttr(), particles.velocity
        yield from self._paint.samples(particles.colour, figures.intensities(layer))
        for name, primvar in self._primvars.items():
            yield primvar, particles.attribute(name)


class Points(_Particles):
    schema = UsdGeom.Points

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        shape.SetWidthsInterpolation("vertex")
        bind_material(self.prim, _see_through(layer, for_blender))

    @classmethod
    def lost(cls, params: Params) -> str:
        stretched = "shutter" in params or params.get("aspect", 1) != 1
        return _without("round points", params, ["stretch"] * stretched)

    def samples(self, layer: Layer) -> Samples:
        yield from super().samples(layer)
        position, widths = layer.particles.position, layer.particles.size.clip(0)
        yield self.shape.GetPointsAttr(), position
        yield self.shape.GetWidthsAttr(), widths
        yield self.shape.GetExtentAttr(), bounds(position, widths / 2)


class _Instances(_Particles):
    schema = UsdGeom.PointInstancer
    _prototypes: Prototypes

    def scales(self, layer: Layer) -> figures.Floats:
        return np.broadcast_to(layer.particles.size.clip(0), (3, len(layer.particles))).T

    def samples(self, layer: Layer) -> Samples:
        yield from super().samples(layer)
        particles, scales, shape = layer.particles, self.scales(layer), self.shape
        yield shape.GetPositionsAttr(), particles.position
        yield shape.GetProtoIndicesAttr(), self._prototypes.nearest(particles.colour)
        yield shape.GetInvisibleIdsAttr(), particles.id[particles.colour[:, 3] <= 0]
        yield shape.GetScalesAttr(), scales
        yield (
            shape.GetExtentAttr(),
            bounds(particles.position, self._prototypes.radius * scales.max(axis=1)),
        )


class Meshes(_Instances):
    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        finish = solid_finish(layer, for_blender)
        self._prototypes = Prototypes(shape, particle_model(layer.params["mesh"]), finish)

    @classmethod
    def lost(cls, params: Params) -> str:
        lacking = [name for name in ("glow", "mottle") if params[name]]
        return f"its material lacks the {listed(lacking)}." if lacking else ""

    def scales(self, layer: Layer) -> figures.Floats:
        return figures.mesh_stretches(layer, layer.particles.size.clip(0))

    def samples(self, layer: Layer) -> Samples:
        yield from super().samples(layer)
        yield self.shape.GetOrientationsAttr(), figures.mesh_turns(layer)


class Spheres(_Instances):
    """Stands in for points, to which Blender gives no material."""

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        self._prototypes = Prototypes(shape, particle_model("sphere"), _see_through(layer, for_blender))


class Curves(CurveWriter):
    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        self._ids = (
            UsdGeom.PrimvarsAPI(self.prim).CreatePrimvar("particle", Types.IntArray, "vertex").GetAttr()
        )
        bind_material(self.prim, _see_through(layer, for_blender))

    @classmethod
    def lost(cls, params: Params) -> str:
        return _without("round curves", params, [])

    def samples(self, layer: Layer) -> Samples:
        strips = figures.trail_strips(layer) if layer.type == "trails" else figures.ribbon_strips(layer)
        yield from self.strip_samples(layer, strips)
        yield self._ids, layer.particles.id.take(strips.rows)


def _see_through(layer: Layer, for_blender: bool) -> Finish:
    return Finish(layer.params["lit"], 1, "cutout" if for_blender else "blended")


def _without(shapes: str, params: Params, lacking: list[str]) -> str:
    lacking = [
        *["texture"] * (params["texture"] != "disc"),
        *[f"{params['blend']} blending"] * (params["blend"] != "alpha"),
        *["width in pixels"] * (params.get("pixels") is not None),
        *lacking,
    ]
    return f"becomes {shapes}, without its {listed(lacking)}." if lacking else ""


WRITERS: dict[str, type[LayerWriter]] = {
    "sprites": Points,
    "points": Points,
    "streaks": Points,
    "meshes": Meshes,
    "trails": Curves,
    "ribbons": Curves,
    "surface": joined.Sheet,
    "strands": joined.Cords,
    "liquid": joined.Liquid,
}
FOR_BLENDER = {type: Spheres if writer is Points else writer for type, writer in WRITERS.items()}
