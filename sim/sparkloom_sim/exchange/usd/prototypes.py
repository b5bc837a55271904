"""What an instancer places. Blender reads no colour from an instance, so each shade is a prototype."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, UsdGeom

from sparkloom_sim.exchange.figures import linear
from sparkloom_sim.exchange.rowwise import rowwise
from sparkloom_sim.exchange.usd.prims import Finish, Types, bind_material, define, set_array, topology
from sparkloom_sim.expr.trace import ZERO, Expr, clamp, floor
from sparkloom_sim.geometry.models import Vertices

LEVELS = 32  # of each channel. Colours that round alike share a prototype without being compared


def _cell(*channels: Expr) -> list[Expr]:
    return [
        sum(
            (floor(clamp(value) * (LEVELS - 0.5)) * LEVELS**place for place, value in enumerate(channels)),
            ZERO,
        )
    ]


class Prototypes:
    def __init__(self, instancer: Any, model: Vertices, finish: Finish) -> None:
        self._instancer, self._stage = instancer, instancer.GetPrim().GetStage()
        self._scope = define(UsdGeom.Scope, self._stage, instancer.GetPath(), "Prototypes").GetPath()
        self._model = self._stage.CreateClassPrim(self._scope.AppendChild("Model"))
        self._model.SetTypeName("Mesh")
        set_mesh(UsdGeom.Mesh(self._model), model)
        bind_material(self._model, finish)
        self.radius = np.linalg.norm(model[:, :3], axis=1).max()
        self._shades = np.empty((0, 4))
        self._chosen = np.full(LEVELS**4, -1, np.int32)
        instancer.CreatePrototypesRel()

    def nearest(self, colours: NDArray[np.float32]) -> NDArray[np.int32]:
        cells = rowwise(_cell, *colours.T)[:, 0].astype(np.intp)
        chosen = self._chosen.take(cells)
        new = np.flatnonzero(chosen < 0)
        for row in new[np.unique(cells[new], return_index=True)[1]]:
            self._chosen[cells[row]] = self._choose(colours[row])
        chosen[new] = self._chosen[cells[new]]
        return chosen

    def _choose(self, colour: NDArray[np.float32]) -> int:
        """The more shades there are, the more a new one must differ, so there are a few hundred at most."""
        count, gaps = len(self._shades), np.abs(self._shades - colour).max(axis=1)
        if count and gaps.min() <= max(3, count / 12) / 255:
            return int(gaps.argmin())
        name = f"{self._instancer.GetPrim().GetName()}_{count:03}"
        file = self._stage.GetRootLayer()
        with Sdf.ChangeBlock():  # the stage then takes it in once, and not for each part
            mesh = Sdf.PrimSpec(file.GetPrimAtPath(self._scope), name, Sdf.SpecifierDef, "Mesh")
            mesh.referenceList.Prepend(Sdf.Reference(primPath=self._model.GetPath()))
            for primvar, type, value in (
                ("displayColor", Types.Color3fArray, tuple(linear(colour[None])[0].tolist())),
                ("displayOpacity", Types.FloatArray, float(colour[3])),
            ):
                attribute = Sdf.AttributeSpec(mesh, f"primvars:{primvar}", type)
                attribute.default = type.type.pythonClass([value])
                attribute.SetInfo("interpolation", "constant")
        self._instancer.GetPrototypesRel().AddTarget(mesh.path)
        self._shades = np.vstack([self._shades, colour])
        return count


def set_mesh(mesh: Any, vertices: Vertices) -> None:
    """Triangles that share their corners, and keep their own normals."""
    points, corners = np.unique(vertices[:, :3].round(7) + 0.0, axis=0, return_inverse=True)
    faces = corners.reshape(-1, 3)
    has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    mesh.CreateSubdivisionSchemeAttr("none")
    mesh.CreateDoubleSidedAttr(True)
    set_array(mesh.GetPointsAttr(), points)
    for attribute, values in topology(mesh, faces[has_area]):
        set_array(attribute, values)
    set_array(mesh.GetNormalsAttr(), vertices[has_area.repeat(3), 3:])
    set_array(mesh.GetExtentAttr(), [points.min(axis=0), points.max(axis=0)])
    mesh.SetNormalsInterpolation("faceVarying")
