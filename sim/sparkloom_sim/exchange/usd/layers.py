"""One writer for each kind of layer."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pxr import UsdGeom

from sparkloom_sim.compiler.system import SHOWN
from sparkloom_sim.document.names import numbered
from sparkloom_sim.exchange import figures
from sparkloom_sim.exchange.drawn import listed
from sparkloom_sim.exchange.usd.prims import (
    Paint,
    Types,
    bind_material,
    bounds,
    define,
    identifier,
    set_array,
)
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.runtime.frame import Layer

Params = Mapping[str, Any]
Samples = Iterator[tuple[Any, ArrayLike]]  # attributes, with their values on one frame
_RESERVED = ("position", "radius", "normals", "st", "velocities", "widths", "points")  # by readers


class LayerWriter:
    """Declares one prim's attributes, and gives their values frame by frame."""

    schema: ClassVar[Any]

    def __init__(self, shape: Any, layer: Layer) -> None:
        self.shape, self.prim = shape, shape.GetPrim()

    @classmethod
    def lost(cls, params: Params) -> str:
        """What it cannot carry of a renderer with these parameters, or "" for nothing."""
        return ""

    def samples(self, layer: Layer) -> Samples:
        raise NotImplementedError


class _Particles(LayerWriter):
    """Each particle's id, velocity, paint, age and lifetime, and the attributes that the user named."""

    def __init__(self, shape: Any, layer: Layer) -> None:
        super().__init__(shape, layer)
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

    def __init__(self, shape: Any, layer: Layer) -> None:
        super().__init__(shape, layer)
        shape.SetWidthsInterpolation("vertex")
        bind_material(self.prim, lit=layer.params["lit"])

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


class Instances(_Particles):
    schema = UsdGeom.PointInstancer

    def __init__(self, shape: Any, layer: Layer) -> None:
        super().__init__(shape, layer)
        stage, vertices = self.prim.GetStage(), particle_model(layer.params["mesh"])
        points, corners = np.unique(vertices[:, :3].round(7) + 0.0, axis=0, return_inverse=True)
        faces = corners.reshape(-1, 3)
        has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        self._radius = np.linalg.norm(points, axis=1).max()

        prototypes = define(UsdGeom.Scope, stage, shape.GetPath(), "Prototypes")
        mesh = define(UsdGeom.Mesh, stage, prototypes.GetPath(), f"{self.prim.GetName()}_model")
        mesh.CreateSubdivisionSchemeAttr("none")
        mesh.CreateDoubleSidedAttr(True)
        set_array(mesh.GetPointsAttr(), points)
        set_array(mesh.GetFaceVertexCountsAttr(), np.full(has_area.sum(), 3))
        set_array(mesh.GetFaceVertexIndicesAttr(), faces[has_area].ravel())
        set_array(mesh.GetNormalsAttr(), vertices[has_area.repeat(3), 3:])
        set_array(mesh.GetExtentAttr(), [points.min(axis=0), points.max(axis=0)])
        mesh.SetNormalsInterpolation("faceVarying")
        bind_material(mesh.GetPrim(), lit=True, roughness=1 - 0.8 * layer.params["gloss"])
        shape.CreatePrototypesRel().AddTarget(mesh.GetPath())

    @classmethod
    def lost(cls, params: Params) -> str:
        lacking = [name for name in ("glow", "mottle") if params[name]]
        return f"its material has no {listed(lacking)}." if lacking else ""

    def samples(self, layer: Layer) -> Samples:
        yield from super().samples(layer)
        particles = layer.particles
        scales = figures.mesh_stretches(layer) * particles.size.clip(0)[:, None]
        yield self.shape.GetPositionsAttr(), particles.position
        yield self.shape.GetProtoIndicesAttr(), np.zeros(len(particles), np.int32)
        yield self.shape.GetOrientationsAttr(), figures.mesh_turns(layer)
        yield self.shape.GetScalesAttr(), scales
        yield self.shape.GetExtentAttr(), bounds(particles.position, self._radius * scales.max(axis=1))


class Curves(LayerWriter):
    schema = UsdGeom.BasisCurves

    def __init__(self, shape: Any, layer: Layer) -> None:
        super().__init__(shape, layer)
        shape.CreateTypeAttr("linear")
        shape.SetWidthsInterpolation("vertex")
        self._paint = Paint(self.prim)
        self._ids = (
            UsdGeom.PrimvarsAPI(self.prim).CreatePrimvar("particle", Types.IntArray, "vertex").GetAttr()
        )
        bind_material(self.prim, lit=layer.params["lit"])

    @classmethod
    def lost(cls, params: Params) -> str:
        return _without("round curves", params, [])

    def samples(self, layer: Layer) -> Samples:
        strips = figures.trail_strips(layer) if layer.type == "trails" else figures.ribbon_strips(layer)
        yield self.shape.GetCurveVertexCountsAttr(), strips.counts
        yield self.shape.GetPointsAttr(), strips.position
        yield self.shape.GetVelocitiesAttr(), strips.velocity
        yield self.shape.GetWidthsAttr(), strips.width
        yield self.shape.GetExtentAttr(), bounds(strips.position, strips.width / 2)
        yield self._ids, layer.particles.id[strips.rows]
        yield from self._paint.samples(strips.colour, figures.intensities(layer)[strips.rows])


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
    "meshes": Instances,
    "trails": Curves,
    "ribbons": Curves,
}
