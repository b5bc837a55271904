"""Reads meshes and images, once for each version of a file."""

import io
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.picture import Mask
from sparkloom_sim.geometry.triangles import Triangles

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")

MESH_SUFFIXES = (".obj", ".glb", ".gltf", ".stl", ".ply")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".tif", ".tiff", ".bmp", ".gif")
MOST_BYTES = 512 * 2**20
MOST_TRIANGLES = 2_000_000
MOST_MASK_PIXELS, MOST_IMAGE_PIXELS = 1024, 4096  # along a side: a larger image is averaged down


def load_mesh(path: str) -> Triangles:
    return _load(_read_mesh, "mesh", path)


def load_mask(path: str) -> Mask:
    return _load(_read_mask, "image", path)


def load_image(path: str) -> NDArray[np.uint8]:
    """RGBA bytes, top row first. It is the same array for as long as the file does not change."""
    return _load(_read_image, "image", path)


def file_version(path: str) -> tuple[int, int] | None:
    """The time and size of a file, or None if there is no such file."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if Path(path).is_file() else None


def _load(read: Callable[[Path], T], kind: str, path: str) -> T:
    if not path:
        raise EffectError(f"choose a file for the {kind}.")
    result = _cached(read, Path(path), file_version(path))
    if isinstance(result, str):
        raise EffectError(f"the {kind} '{path}' {result}")
    return result  # type: ignore[no-any-return]


@lru_cache(maxsize=32)
def _cached(read: Callable[[Path], Any], path: Path, version: tuple[int, int] | None) -> Any:
    """What `read` gives, or else the reason why not, so that a bad file is not parsed on every edit."""
    if version is None:
        return "does not exist."
    if version[1] > MOST_BYTES:
        return f"is larger than {MOST_BYTES // 2**20} MiB."
    try:
        return read(path)
    except EffectError as error:
        return error.reason
    except Exception as error:  # the parsers raise every kind of error for a damaged file
        return f"cannot be read: {error}"


def _read_mesh(path: Path) -> Triangles:
    import trimesh  # takes longer to import than the rest of the simulation

    if path.suffix.lower() not in MESH_SUFFIXES:
        raise EffectError(f"is not one of {', '.join(MESH_SUFFIXES)}.")
    # trimesh would skip an OBJ's first vertex after a byte-order mark.
    source = io.StringIO(path.read_text("utf-8-sig", "replace")) if path.suffix.lower() == ".obj" else path
    scene = trimesh.load_scene(source, path.suffix.lower()[1:], process=False, skip_materials=True)
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts = [
        (matrix, mesh) for matrix, name in placed if isinstance(mesh := scene.geometry[name], trimesh.Trimesh)
    ]
    if sum(len(mesh.faces) for _, mesh in parts) > MOST_TRIANGLES:
        raise EffectError(f"has more than {MOST_TRIANGLES:,} triangles.")
    corners = [np.empty((0, 3, 3))]
    for matrix, mesh in parts:
        mirrored = np.linalg.det(matrix) < 0
        corners.append(
            trimesh.transform_points(mesh.vertices, matrix)[mesh.faces[:, :: -1 if mirrored else 1]]
        )
    return Triangles(np.concatenate(corners))


def _read_mask(path: Path) -> Mask:
    return Mask(np.asarray(_open_image(path, MOST_MASK_PIXELS), np.float32) / np.float32(255))


def _read_image(path: Path) -> NDArray[np.uint8]:
    return np.asarray(_open_image(path, MOST_IMAGE_PIXELS))


def _open_image(path: Path, longest_side: int) -> "Image":
    from PIL import Image, ImageOps

    with Image.open(path) as file:
        image = ImageOps.exif_transpose(file)
    image = as_rgba(image)
    image.thumbnail((longest_side, longest_side), Image.Resampling.BOX)
    return image


def as_rgba(image: "Image") -> "Image":
    from PIL import Image

    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        image = Image.fromarray((np.asarray(image) // 257).astype(np.uint8))
    return image.convert("RGBA")
