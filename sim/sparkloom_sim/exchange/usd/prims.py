"""What the writers share: names, time samples and materials."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pxr import Sdf, Usd, UsdGeom, UsdShade

from sparkloom_sim.document.names import numbered
from sparkloom_sim.exchange.figures import linear

Types = Sdf.ValueTypeNames


def identifier(text: str) -> str:
    """ASCII, since older readers take nothing else."""
    return re.sub(r"^(?=\d|$)", "_", re.sub(r"\W", "_", text, flags=re.ASCII))


def define(schema: Any, stage: Any, parent: Any, name: str) -> Any:
    """A new prim, whose display name is `name` where its own cannot be."""
    paths = map(parent.AppendChild, numbered(identifier(name)))
    defined = schema.Define(stage, next(path for path in paths if not stage.GetPrimAtPath(path)))
    if defined.GetPath().name != name:
        defined.GetPrim().SetMetadata("displayName", name)
    return defined


def set_array(attribute: Any, values: ArrayLike, time: Any = None) -> int:
    """Returns the number of bytes. An attribute that is not an array takes its value as it is."""
    type = attribute.GetTypeName()
    if not type.isArray:
        attribute.Set(values, time)
        return 0
    array = _filled(type.type.pythonClass, np.asarray(values))
    attribute.Set(array, Usd.TimeCode.Default() if time is None else time)
    return memoryview(array).nbytes


def _filled(kind: Any, values: NDArray[Any]) -> Any:
    """Written in place while nothing else holds it. The library's own FromNumpy takes six times as long."""
    array = kind(len(values))
    if len(values):
        seen = np.asarray(memoryview(array))  # read-only
        memory = (ctypes.c_char * seen.nbytes).from_address(seen.ctypes.data)
        places = np.frombuffer(memoryview(memory), seen.dtype).reshape(len(values), -1)
        for place, column in zip(places.T, values.reshape(len(values), -1).T, strict=True):
            place[:] = column
    return array


def topology(mesh: Any, faces: NDArray[Any]) -> Iterator[tuple[Any, NDArray[Any]]]:
    yield mesh.GetFaceVertexCountsAttr(), np.full(len(faces), 3)
    yield mesh.GetFaceVertexIndicesAttr(), faces.ravel()


def bounds(centres: NDArray[Any], reach: NDArray[Any]) -> NDArray[Any]:
    if not len(centres):
        return np.zeros((2, 3))
    return np.array([[(axis - reach).min(), (axis + reach).max()] for axis in centres.T]).T


class Paint:
    """Colour, opacity and intensity for each vertex of a prim."""

    def __init__(self, prim: Any) -> None:
        declare = UsdGeom.PrimvarsAPI(prim).CreatePrimvar
        self._colour = declare("displayColor", Types.Color3fArray, "vertex").GetAttr()
        self._opacity = declare("displayOpacity", Types.FloatArray, "vertex").GetAttr()
        self._intensity = declare("intensity", Types.FloatArray, "vertex").GetAttr()

    def samples(self, colours: NDArray[Any], intensities: NDArray[Any]) -> list[tuple[Any, NDArray[Any]]]:
        return [
            (self._colour, linear(colours)),
            (self._opacity, colours[:, 3]),
            (self._intensity, intensities),
        ]


class Finish(NamedTuple):
    """A material that shows `Paint`. Blender takes blended opacity for glass, and blends a cutout."""

    lit: bool  # or else the colour is its own light
    roughness: float
    opacity: Literal["blended", "cutout"] | None
    ior: float | None = None  # of a liquid


def bind_material(prim: Any, finish: Finish) -> None:
    stage, percent = prim.GetStage(), round(100 * finish.roughness)
    name = f"{'Lit' if finish.opacity else 'Solid'}_{percent}" if finish.lit else "Glowing"
    name = f"Liquid_{percent}" if finish.ior else name
    path = stage.GetDefaultPrim().GetPath().AppendPath(f"Materials/{name}")
    if not stage.GetPrimAtPath(path):
        _define_material(stage, path, finish)
    UsdShade.MaterialBindingAPI.Apply(prim).Bind(UsdShade.Material.Get(stage, path))


def _define_material(stage: Any, path: Any, finish: Finish) -> None:
    def shader(name: str, kind: str) -> Any:
        defined = UsdShade.Shader.Define(stage, path.AppendChild(name))
        defined.CreateIdAttr(kind)
        return defined

    def reading(primvar: str, type: Any) -> Any:
        reader = shader(primvar, f"UsdPrimvarReader_{type}")
        reader.CreateInput("varname", Types.String).Set(primvar)
        return reader.CreateOutput("result", type)

    material, surface = UsdShade.Material.Define(stage, path), shader("Surface", "UsdPreviewSurface")
    colour = surface.CreateInput("diffuseColor" if finish.lit else "emissiveColor", Types.Color3f)
    colour.ConnectToSource(reading("displayColor", Types.Float3))
    if finish.opacity == "cutout":
        surface.CreateInput("opacityThreshold", Types.Float).Set(1e-4)
    if finish.opacity:
        surface.CreateInput("opacity", Types.Float).ConnectToSource(reading("displayOpacity", Types.Float))
    surface.CreateInput("roughness", Types.Float).Set(finish.roughness)
    if finish.ior:
        surface.CreateInput("ior", Types.Float).Set(finish.ior)
    if not finish.lit:
        surface.CreateInput("diffuseColor", Types.Color3f).Set((0, 0, 0))
        surface.CreateInput("ior", Types.Float).Set(1)  # reflects nothing
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Types.Token))
