"""Writers for the layers that draw many particles as one thing: cloth, bodies, strands and liquids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Gf, UsdGeom

from sparkloom_sim.colour import to_linear
from sparkloom_sim.exchange import figures
from sparkloom_sim.exchange.drawn import listed
from sparkloom_sim.exchange.liquid import liquid_mesh
from sparkloom_sim.exchange.usd.prims import (
    Finish,
    Paint,
    Types,
    bind_material,
    bounds,
    define,
    set_array,
    topology,
)
from sparkloom_sim.exchange.usd.writer import CurveWriter, LayerWriter, Params, Samples, solid_finish
from sparkloom_sim.geometry.skin import Floats, Skin
from sparkloom_sim.nodes.surfaces import Strands, Surface
from sparkloom_sim.runtime.frame import Layer
from sparkloom_sim.runtime.joined import body_meshes, clothed, cords_of, poses_of, sheet_of

CURVE_STEPS = 3  # corners for each segment of a strand
WATER_IOR = 1.33


class _Mesh(LayerWriter):
    schema = UsdGeom.Mesh

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        shape.CreateSubdivisionSchemeAttr("none")
        self._paint = Paint(self.prim)
        self._faces: NDArray[Any] | None = None
        bind_material(self.prim, self.finish(layer, for_blender))

    def finish(self, layer: Layer, for_blender: bool) -> Finish:
        return solid_finish(layer, for_blender)

    def shaped(self, faces: NDArray[Any], points: Floats, normals: Floats, velocity: Floats) -> Samples:
        """Faces are written only when they change, so that readers see whole cloth as merely deforming."""
        if self._faces is None or not np.array_equal(faces, self._faces):
            self._faces = faces
            yield from topology(self.shape, faces)
        yield self.shape.GetPointsAttr(), points
        yield self.shape.GetNormalsAttr(), normals
        yield self.shape.GetVelocitiesAttr(), velocity
        yield self.shape.GetExtentAttr(), bounds(points, np.zeros(1))

    def skinned(self, layer: Layer, skin: Skin) -> Samples:
        yield from self.shaped(skin.faces, skin.points, skin.normals, layer.particles.velocity[skin.rows])
        yield from self._paint.samples(skin.colour, figures.intensities(layer)[skin.rows])


class Sheet(_Mesh):
    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        shape.CreateDoubleSidedAttr(True)
        self._st = _st(shape, "vertex")

    @classmethod
    def kinds(cls, layer: Layer, for_blender: bool) -> list[type[LayerWriter]]:
        structure = layer.particles.structure
        if structure is None or Surface.misfit(structure):
            return []
        return [*[cls] * bool(len(structure.faces)), *[Bodies] * bool(len(structure.body_faces))]

    @classmethod
    def lost(cls, params: Params) -> str:
        lacking = ["texture"] * (params["texture"] != "plain")
        lacking += [name for name in ("glow", "mottle", "sheen", "translucency") if params[name]]
        return f"its material lacks the {listed(lacking)}." if lacking else ""

    def samples(self, layer: Layer) -> Samples:
        skin = sheet_of(layer.particles)
        assert skin is not None
        yield from self.skinned(layer, skin)
        yield self._st, _upright(skin.uv)


class Bodies(LayerWriter):
    """A still mesh for each, about the middle of its particles, with a transform on every frame."""

    schema = UsdGeom.Xform

    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        structure = layer.particles.structure
        assert structure is not None
        self._structure, meshes = structure, body_meshes(structure)
        self._centres = [structure.sites[first:last].mean(axis=0) for first, last in structure.bodies]
        self._bodies = []
        for number, centre in enumerate(self._centres):
            mesh = define(UsdGeom.Mesh, self.prim.GetStage(), self.prim.GetPath(), f"body_{number}")
            own = np.flatnonzero(meshes.bodies == number)
            points, corners = np.unique(meshes.points[own] - centre, axis=0, return_inverse=True)
            mesh.CreateSubdivisionSchemeAttr("none")
            mesh.SetNormalsInterpolation("faceVarying")
            for attribute, values in (
                *topology(mesh, corners.reshape(-1, 3)),
                (mesh.GetPointsAttr(), points),
                (mesh.GetNormalsAttr(), meshes.normals[own]),
                (mesh.GetExtentAttr(), bounds(points, np.zeros(1))),
                (_st(mesh, "faceVarying"), _upright(meshes.uv[own])),
            ):
                set_array(attribute, values)
            bind_material(mesh.GetPrim(), solid_finish(layer, for_blender))
            paint = mesh.CreateDisplayColorPrimvar().GetAttr(), mesh.CreateDisplayOpacityPrimvar().GetAttr()
            self._bodies.append((mesh.AddTransformOp().GetAttr(), mesh.GetVisibilityAttr(), *paint))

    def samples(self, layer: Layer) -> Samples:
        particles, poses = layer.particles, poses_of(layer.particles, self._structure)
        for number, (transform, visibility, colour, opacity) in enumerate(self._bodies):
            yield visibility, "inherited" if poses.whole[number] else "invisible"
            if poses.whole[number]:
                matrix = np.eye(4)
                matrix[:3, :3] = poses.turns[number].T * poses.scale
                matrix[3, :3] = self._centres[number] @ matrix[:3, :3] + poses.shifts[number]
                yield transform, Gf.Matrix4d(matrix)
                first, last = particles.id.searchsorted(self._structure.bodies[number])
                paint = particles.colour[first:last].mean(axis=0, keepdims=True).clip(0)
                yield colour, to_linear(paint[:, :3])
                yield opacity, paint[:, 3]


class Cords(CurveWriter):
    def __init__(self, shape: Any, layer: Layer, for_blender: bool) -> None:
        super().__init__(shape, layer, for_blender)
        bind_material(self.prim, solid_finish(layer, for_blender))

    @classmethod
    def kinds(cls, layer: Layer, for_blender: bool) -> list[type[LayerWriter]]:
        """Blender gives curves no material, so there a rope is a mesh."""
        if Strands.misfit(layer.particles.structure):
            return []
        style = layer.params["style"]
        return [Tubes if style == "chain" or (for_blender and style != "hair") else cls]

    @classmethod
    def lost(cls, params: Params) -> str:
        is_hair = params["style"] == "hair"
        lacking = [
            *["twist"] * (params["style"] == "twisted"),
            *["extra hairs"] * (is_hair and params["hairs"] > 1),
            *["bands of light"] * is_hair,
            *["glow"] * bool(params["glow"]),
        ]
        return f"is written without its {listed(lacking)}." if lacking else ""

    def samples(self, layer: Layer) -> Samples:
        cords = cords_of(layer).smoothed(CURVE_STEPS)
        velocity = layer.particles.velocity[cords.rows]
        strips = figures.Strips(cords.counts, cords.rows, cords.position, velocity, cords.width, cords.colour)
        return self.strip_samples(layer, strips)


class Tubes(_Mesh):
    def samples(self, layer: Layer) -> Samples:
        yield from self.skinned(layer, clothed(layer, cords_of(layer)))


class Liquid(_Mesh):
    merges = True

    @classmethod
    def lost(cls, params: Params) -> str:
        lacking = ["tint by thickness", *["glow"] * bool(params["glow"])]
        return f"becomes a mesh, without its {listed(lacking)}."

    def finish(self, layer: Layer, for_blender: bool) -> Finish:
        return Finish(True, (1 - layer.params["gloss"]) / 2, "blended", WATER_IOR)

    def merged_samples(self, layers: Sequence[Layer]) -> Samples:
        mesh = liquid_mesh(layers)
        yield from self.shaped(mesh.faces, mesh.points, mesh.normals, mesh.velocity)
        opacity = np.full(len(mesh.points), np.sqrt(layers[0].params["cloudiness"]))
        yield from self._paint.samples(np.column_stack([mesh.colour, opacity]), np.ones_like(opacity))


def _st(mesh: Any, interpolation: str) -> Any:
    return UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Types.TexCoord2fArray, interpolation).GetAttr()


def _upright(uv: Floats) -> Floats:
    """USD counts from the bottom left."""
    return np.column_stack([uv[:, 0], 1 - uv[:, 1]])
