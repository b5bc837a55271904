"""Reads meshes and images, once for each version of a file."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.image_files import IMAGE_SUFFIXES as IMAGE_SUFFIXES
from sparkloom_sim.geometry.image_files import Pixels, read_image
from sparkloom_sim.geometry.mesh_files import MESH_SUFFIXES as MESH_SUFFIXES
from sparkloom_sim.geometry.mesh_files import read_mesh
from sparkloom_sim.geometry.mesh_limits import MOST_BYTES
from sparkloom_sim.geometry.picture import Mask
from sparkloom_sim.geometry.triangles import Triangles
from sparkloom_sim.locations import is_address

T = TypeVar("T")

MOST_MASK_PIXELS, MOST_IMAGE_PIXELS = 1024, 4096  # along a side: a larger image is averaged down


def load_mesh(path: str) -> Triangles:
    return load_file(read_mesh, "mesh", path)


def load_mask(path: str) -> Mask:
    return load_file(_read_mask, "image", path)


def load_image(path: str) -> Pixels:
    """It is the same array for as long as the file does not change."""
    return load_file(_read_image, "image", path)


def file_version(path: str) -> tuple[int, int] | None:
    """The time and size of a file, or None if there is no such file."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if Path(path).is_file() else None


def load_file(read: Callable[[Path], T], kind: str, path: str) -> T:
    """What `read` gives. A refusal is remembered too, so that a bad file is not parsed on every edit."""
    if not path:
        raise EffectError(f"choose a file for the {kind}.")
    slot, version = _slot(read, path), file_version(path)
    known = slot[0]
    if known is None or known[0] != version:
        known = slot[0] = version, _attempt(read, path, version)
    if isinstance(known[1], str):
        raise EffectError(f"the {kind} '{path}' {known[1]}")
    return known[1]  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _slot(read: object, path: str) -> list[Any]:
    """Holds the newest version of one file, with what it gave."""
    return [None]


def _attempt(read: Callable[[Path], Any], path: str, version: tuple[int, int] | None) -> Any:
    if is_address(path):
        return "is on a network, which an effect never reaches. Copy it beside the effect, or map a drive."
    if version is None:
        return "is not a file." if os.path.exists(path) else "does not exist."  # noqa: PTH110 (Path's can raise)
    if version[1] == 0:  # as the system's own files claim to be, some of which never end
        return "is empty."
    if version[1] > MOST_BYTES:
        return f"is larger than {MOST_BYTES // 2**20} MiB."
    try:
        with Path(path).open("rb") as stream:
            if stream.read(64).startswith(b"version https://git-lfs"):
                return "is only a pointer to the real file. Run `git lfs pull`."
        return read(Path(path))
    except EffectError as error:
        return error.reason
    except Exception as error:  # the parsers raise every kind of error for a damaged file
        return f"cannot be read: {str(error)[:200] or type(error).__name__}"


def _read_mask(path: Path) -> Mask:
    return Mask(read_image(path, MOST_MASK_PIXELS).astype(np.float32) / np.float32(255))


def _read_image(path: Path) -> Pixels:
    return read_image(path, MOST_IMAGE_PIXELS, deep=True)
