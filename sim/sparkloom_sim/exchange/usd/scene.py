"""The stage: its units and timeline, a prim for each layer, and the camera."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom

from sparkloom_sim.document import Effect
from sparkloom_sim.exchange.usd.layers import FOR_BLENDER, WRITERS
from sparkloom_sim.exchange.usd.prims import define, set_array
from sparkloom_sim.exchange.usd.writer import LayerWriter
from sparkloom_sim.runtime.frame import Camera, Frame, Layer
from sparkloom_sim.runtime.props import default_params

MOST_UNSAVED = 16 * 2**20  # bytes. Saving a binary layer appends its new samples, and frees them
FILM_HEIGHT, ASPECT = 0.2025, 16 / 9  # USD measures a lens in tenths of a metre


def write_scene(
    effect: Effect, path: Path, numbers: range, frames: Iterable[Frame], for_blender: bool
) -> None:
    # Once it has freed a block this large, glibc keeps the pages that a save frees, for the next frames.
    np.empty(MOST_UNSAVED * 3 // 2, np.uint8)
    file = Sdf.Layer.CreateNew(str(path))
    stage = Usd.Stage.Open(file)
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    UsdGeom.SetStageUpAxis(stage, "Y")
    file.timeCodesPerSecond = file.framesPerSecond = effect.settings.fps
    file.startTimeCode, file.endTimeCode = numbers[0], numbers[-1]
    root = define(UsdGeom.Xform, stage, Sdf.Path.absoluteRootPath, effect.name).GetPath()
    file.defaultPrim = root.name
    define(UsdGeom.Scope, stage, root, "Materials")

    writers: list[tuple[LayerWriter, list[int]]] = []
    camera, unsaved = None, 0
    for frame in frames:
        layers, time = _layers(frame), float(frame.number)
        if frame.number == numbers[0]:
            writers = _define_layers(stage, root, layers, for_blender)
            camera = frame.camera and define(UsdGeom.Camera, stage, root, "Camera")
        for writer, places in writers:
            samples = writer.merged_samples([layers[place] for place in places])
            unsaved += sum(set_array(attribute, values, time) for attribute, values in samples)
        if frame.camera:
            _set_camera(camera, frame.camera, time, for_blender)
        if unsaved > MOST_UNSAVED and path.suffix.lower() != ".usda":
            file.Save()
            unsaved = 0
    file.Save()


def _layers(frame: Frame) -> list[Layer]:
    """An effect with no renderer yet gives points for each emitter."""
    if frame.layers:
        return [layer for layer in frame.layers if layer.type in WRITERS]
    return [Layer("", "sprites", default_params("sprites"), *emitter, ()) for emitter in frame.items()]


def _define_layers(
    stage: Any, root: Any, layers: list[Layer], for_blender: bool
) -> list[tuple[LayerWriter, list[int]]]:
    """Each writer, with the places of the layers that it writes."""
    drawings, writers = Counter(layer.emitter for layer in layers), []
    for place, layer in enumerate(layers):
        name = layer.emitter if drawings[layer.emitter] == 1 else f"{layer.emitter}_{layer.node}"
        for kind in (FOR_BLENDER if for_blender else WRITERS)[layer.type].kinds(layer, for_blender):
            places = [place]
            if kind.merges:
                name, places = layer.node, [at for at, other in enumerate(layers) if other.node == layer.node]
            if place == places[0]:
                writers.append((kind(define(kind.schema, stage, root, name), layer, for_blender), places))
    return writers


def _set_camera(prim: Any, camera: Camera, time: float, for_blender: bool) -> None:
    x, y, z = (eye - target + 0.0 for eye, target in zip(camera.position, camera.target, strict=True))
    pitch = Gf.Rotation((1, 0, 0), -math.degrees(math.atan2(y, math.hypot(x, z))))
    yaw = Gf.Rotation((0, 1, 0), math.degrees(math.atan2(x, z)))
    if not prim.GetOrderedXformOps():
        prim.AddTransformOp()
        prim.CreateProjectionAttr(camera.projection)
    prim.GetOrderedXformOps()[0].Set(Gf.Matrix4d(pitch * yaw, Gf.Vec3d(*camera.position)), time)
    height, distance = FILM_HEIGHT, math.hypot(x, y, z) or 1
    if camera.projection == "orthographic":
        height = camera.height * (1 if for_blender else 10)  # Blender reads these in metres
    prim.GetVerticalApertureAttr().Set(height, time)
    prim.GetHorizontalApertureAttr().Set(height * ASPECT, time)
    prim.GetFocalLengthAttr().Set(FILM_HEIGHT / 2 / math.tan(math.radians(camera.fov) / 2), time)
    prim.GetClippingRangeAttr().Set((distance / 1e3, distance * 1e3), time)
