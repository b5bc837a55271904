"""Reads the triangles of a mesh file. trimesh parses it, once it is tidy and within the limits."""

import io
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry import gltf
from sparkloom_sim.geometry.mesh_limits import check_counts
from sparkloom_sim.geometry.triangles import Triangles

_CUT_SHORT = "is cut short. Copy or export it again."


def _tidy(content: bytes) -> bytes:
    """Text in UTF-8, with one space between words, no empty lines, and a point for each decimal comma."""
    text = content.decode(json.detect_encoding(content), "replace").encode()
    text = text.translate(bytes.maketrans(b"\r\t,", b"\n ."))
    for untidy, tidy in ((b"  ", b" "), (b"\n ", b"\n"), (b" \n", b"\n"), (b"\n\n", b"\n")):
        while untidy in text:
            text = text.replace(untidy, tidy)
    return text.strip()


def _obj(content: bytes) -> bytes:
    check_counts(triangles=content.count(b"\nf "))
    text = b"\n" + re.sub(rb" ?#.*", b"", _tidy(content)).replace(b"\\\n", b" ")
    check_counts(triangles=text.count(b"\nf "), vertices=text.count(b"\nv"))
    check_counts(triangles=sum(face[0].strip().count(b" ") - 2 for face in re.finditer(rb"\nf .*", text)))
    return _with_absolute_indices(text) if re.search(rb"\nf [^\n-]*-", text) else text


def _with_absolute_indices(text: bytes) -> bytes:
    """A negative index counts back from its own line, where trimesh would count from the file's end."""
    lines, vertices = text.split(b"\n"), 0
    for place, line in enumerate(lines):
        if line.startswith(b"v "):
            vertices += 1
        elif line.startswith(b"f "):
            indices = [int(corner.partition(b"/")[0]) for corner in line.split()[1:]]
            if min(indices, default=0) < -vertices:
                raise IndexError
            lines[place] = b"f" + b"".join(b" %d" % (at + (vertices + 1) * (at < 0)) for at in indices)
    return b"\n".join(lines)


def _stl(content: bytes) -> bytes:
    count = int.from_bytes(content[80:84], "little")
    size = 84 + 50 * count
    start = content[:1024].decode(json.detect_encoding(content), "replace").lower()
    if len(content) != size and re.match(r"\s*solid[^\0]*?facet", start):
        check_counts(triangles=content.count(b"endfacet"))
        text = _tidy(content).lower()
        check_counts(triangles=text.count(b"vertex ") // 3)
        if text.rfind(b"endsolid") < text.rfind(b"endfacet"):
            raise EffectError(_CUT_SHORT)
        return text
    if len(content) < size:
        raise EffectError("is cut short, or is no STL file.")
    check_counts(triangles=count)
    return content[:size]


def _ply(content: bytes) -> bytes:
    end = re.search(rb"end_header[ \t]*\r?\n", content)
    is_binary = end and re.search(rb"format\s+binary", content[: end.end()])
    split = end.end() if end and is_binary else len(content)
    header, found, text = _tidy(content[:split]).partition(b"end_header")
    if not found:
        raise EffectError("is cut short, or is no PLY file.")
    counts = {name: int(count) for name, count in re.findall(rb"\nelement (\S+) (\d+)", header)}
    check_counts(triangles=counts.get(b"face", 0), vertices=counts.get(b"vertex", 0))
    if sum(counts.values()) > (len(content) - split if is_binary else text.count(b"\n")):
        raise EffectError(_CUT_SHORT)
    return header + found + text + b"\n" + content[split:]


_TIDIERS: dict[str, Callable[[bytes], bytes]] = {".obj": _obj, ".stl": _stl, ".ply": _ply}
MESH_SUFFIXES = (".obj", ".glb", ".gltf", ".stl", ".ply")


def _scene(path: Path) -> Any:
    import trimesh  # takes longer to import than the rest of the simulation

    suffix, buffers = path.suffix.lower(), dict[str, Any]()
    if suffix in _TIDIERS:
        content = _TIDIERS[suffix](path.read_bytes())
    else:
        suffix, (content, buffers) = ".gltf", gltf.geometry_of(path)
    # Whatever else the file names is looked for only among `buffers`.
    return trimesh.load_scene(io.BytesIO(content), suffix[1:], buffers, process=False, skip_materials=True)


def read_mesh(path: Path) -> Triangles:
    import trimesh

    if path.suffix.lower() not in MESH_SUFFIXES:
        raise EffectError(f"is not one of {', '.join(MESH_SUFFIXES)}.")
    try:
        scene = _scene(path)
        placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
        parts = [
            (at, mesh) for at, name in placed if isinstance(mesh := scene.geometry[name], trimesh.Trimesh)
        ]
        check_counts(
            triangles=sum(len(mesh.faces) for _, mesh in parts),
            vertices=sum(len(mesh.vertices) for _, mesh in parts),
        )
        corners = [np.empty((0, 3, 3))]
        for matrix, mesh in parts:
            mirrored = np.linalg.det(matrix) < 0
            corners.append(
                trimesh.transform_points(mesh.vertices, matrix)[mesh.faces[:, :: -1 if mirrored else 1]]
            )
    except (IndexError, KeyError):
        raise EffectError("is damaged: it refers to a vertex or a part that it does not have.") from None
    return Triangles(np.concatenate(corners))
