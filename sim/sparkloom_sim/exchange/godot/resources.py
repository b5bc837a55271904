"""Shaders, pictures and meshes, in the forms that Godot keeps inside a scene."""

import io
import struct
from collections.abc import Iterable, Iterator
from string import Template

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from sparkloom_sim.exchange.godot.glsl import TABLE_WIDTH
from sparkloom_sim.exchange.godot.tscn import Literal, Scene, built, template
from sparkloom_sim.geometry.models import Vertices
from sparkloom_sim.textures.sheets import Light

_LOSSLESS, _AS_PNG, _RGBA8 = 0, 2, 5
_TRIANGLES = 3
_POSITION_NORMAL_TANGENT = 1 << 35 | 0b111  # the high bit is the layout's version


def shader(scene: Scene, name: str, flags: Iterable[str], mode: str = "") -> Literal:
    code = Template(template(f"{name}.gdshader")).substitute(
        mode=mode,
        flags="".join(f"#define {flag.upper()}\n" for flag in flags),
        geometry=template("geometry.gdshaderinc"),
        light=template("light.gdshaderinc"),
    )
    return scene.resource("Shader", {"code": code})


def table_texels(rows: ArrayLike) -> NDArray[np.float32]:
    """Of the shape (height, width, 4), in reading order."""
    texels = np.asarray(rows, np.float32).reshape(-1, 4)
    width = min(len(texels), TABLE_WIDTH)
    return np.pad(texels, ((0, -len(texels) % width), (0, 0))).reshape(-1, width, 4)


def float_texture(scene: Scene, rows: ArrayLike) -> Literal:
    texels = table_texels(rows)
    height, width, _ = texels.shape
    data = {
        "data": texels.tobytes(),
        "format": "RGBAFloat",
        "height": height,
        "mipmaps": False,
        "width": width,
    }
    return scene.resource("ImageTexture", {"image": scene.resource("Image", {"data": data})})


def sheet_texture(scene: Scene, light: Light, has_relief: bool) -> Literal:
    """Encoded as `read_tile` in quads.gdshader expects, with mipmaps that were averaged in linear light."""
    levels = []
    for level in _mipmaps(light):
        encoded = np.sqrt(level.clip(0, 1))
        if has_relief:
            encoded[..., 1:3] = 0.5 + 0.25 * (level[..., 1:3] / np.maximum(level[..., 3:], 1e-3)).clip(-2, 2)
        Image.fromarray(np.round(encoded * 255).astype(np.uint8)).save(png := io.BytesIO(), "PNG")
        levels.append(struct.pack("<I", png.tell() + 4) + b"PNG " + png.getvalue())
    header = struct.pack("<2H4I", _LOSSLESS, _AS_PNG, _RGBA8, len(levels), light.shape[1], light.shape[0])
    return scene.resource(
        "PortableCompressedTexture2D", {"keep_compressed_buffer": True, "_data": header + b"".join(levels)}
    )


def _mipmaps(light: Light) -> Iterator[Light]:
    yield light
    while max(light.shape[:2]) > 1:
        for axis in (0, 1):
            if (half := light.shape[axis] // 2) > 0:
                evens = 2 * np.arange(half)
                light = (light.take(evens, axis) + light.take(evens + 1, axis)) / 2
        yield light


def mesh(scene: Scene, vertices: Vertices) -> Literal:
    corners = vertices.reshape(-1, 3, 6)[:, ::-1].reshape(-1, 6)  # Godot's front faces wind clockwise
    points, normals = corners[:, :3], corners[:, 3:]
    # A normal is folded onto an octahedron. No shader here reads the tangent that has to follow it.
    x, y, z = (normals / np.maximum(np.abs(normals).sum(axis=1, keepdims=True), 1e-30)).T
    folded = np.where(z < 0, [np.copysign(1 - abs(y), x), np.copysign(1 - abs(x), y)], [x, y])
    frames = np.column_stack([*(folded * 0.5 + 0.5), np.ones_like(x), np.full_like(x, 0.75)])
    surface = {
        "aabb": built("AABB", [points.min(axis=0), np.ptp(points, axis=0)]),
        "format": _POSITION_NORMAL_TANGENT,
        "primitive": _TRIANGLES,
        "vertex_count": len(points),
        "vertex_data": points.astype("<f4").tobytes() + np.round(frames * 65535).astype("<u2").tobytes(),
    }
    return scene.resource("ArrayMesh", {"_surfaces": [surface]})
