"""Reads the triangles of a mesh file. Each is tidied, and held to the limits, before it is parsed."""

import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry import gltf, ply
from sparkloom_sim.geometry.mesh_limits import CUT_SHORT, check_counts
from sparkloom_sim.geometry.polygons import recut
from sparkloom_sim.geometry.triangles import Triangles

MESH_SUFFIXES = (".obj", ".glb", ".gltf", ".stl", ".ply")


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
    text = b"\n" + re.sub(rb" ?#.*", b"", _tidy(content)).replace(b"\\\n", b" ").replace(b"  ", b" ")
    check_counts(triangles=text.count(b"\nf "), vertices=text.count(b"\nv"))
    check_counts(triangles=sum(face[0].strip().count(b" ") - 2 for face in re.finditer(rb"\nf .*", text)))
    return _with_plain_faces(text) if re.search(rb"\nf ([^\n-]*-|\S+ \S+ \S+ )", text) else text


def _with_plain_faces(text: bytes) -> bytes:
    """trimesh counts a negative index from the file's end, not its own line, and overflows concave faces."""
    lines, points, faces = text.split(b"\n"), [], {}
    for place, line in enumerate(lines):
        if line.startswith(b"v "):
            points.append(line)
        elif line.startswith(b"f "):
            numbers = [int(corner.partition(b"/")[0]) for corner in line.split()[1:]]
            faces[place] = [number + len(points) if number < 0 else max(number - 1, 0) for number in numbers]
            if min(faces[place]) < 0:
                raise IndexError
            if b"-" in line:
                lines[place] = _face_line(faces[place])
    if not points:
        raise IndexError
    places = list(faces)
    for row, parts in recut(np.loadtxt(points, usecols=(1, 2, 3), ndmin=2), list(faces.values())).items():
        lines[places[row]] = b"\n".join(map(_face_line, parts))
    return b"\n".join(lines)


def _face_line(indices: Iterable[int]) -> bytes:
    return b"f" + b"".join(b" %d" % (index + 1) for index in indices)


def _stl(content: bytes) -> bytes:
    count = int.from_bytes(content[80:84], "little")
    size = 84 + 50 * count
    start = content[:1024].decode(json.detect_encoding(content), "replace").lower()
    if len(content) != size and re.match(r"\s*solid[^\0]*?facet", start):
        check_counts(triangles=content.count(b"endfacet"))
        text = _tidy(content).lower()
        check_counts(triangles=text.count(b"vertex ") // 3)
        if text.rfind(b"endsolid") < text.rfind(b"endfacet"):
            raise EffectError(CUT_SHORT)
        return text
    if len(content) < size:
        raise EffectError("is cut short, or is no STL file.")
    check_counts(triangles=count)
    return content[:size]


def _ply(content: bytes) -> NDArray[np.float64]:
    from trimesh.geometry import triangulate_quads

    vertices, faces = ply.read(content, _tidy)
    if isinstance(faces, list) or faces.shape[1] != 3:
        check_counts(triangles=sum(len(face) - 2 for face in faces))
        faces = [list(map(int, face)) for face in faces]
        parts = recut(vertices, faces)
        faces = triangulate_quads(
            [part for place, face in enumerate(faces) for part in parts.get(place, [face])]
        )
    return vertices[np.asarray(faces, np.int64).reshape(-1, 3)]


def _scene(content: bytes, kind: str, buffers: Any) -> NDArray[np.float64]:
    """Whatever else the file names is looked for only among `buffers`."""
    import trimesh  # takes longer to import than the rest of the simulation

    scene = trimesh.load_scene(io.BytesIO(content), kind, buffers, process=False, skip_materials=True)
    corners = [np.empty((0, 3, 3))]
    for matrix, name in (scene.graph[node] for node in scene.graph.nodes_geometry):
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh):
            mirrored = np.linalg.det(matrix) < 0
            corners.append(
                trimesh.transform_points(mesh.vertices, matrix)[mesh.faces[:, :: -1 if mirrored else 1]]
            )
    return np.concatenate(corners)


def _corners(path: Path) -> NDArray[np.float64]:
    match path.suffix.lower():
        case ".obj":
            return _scene(_obj(path.read_bytes()), "obj", {})
        case ".stl":
            return _scene(_stl(path.read_bytes()), "stl", {})
        case ".ply":
            return _ply(path.read_bytes())
        case ".gltf" | ".glb":
            content, buffers = gltf.geometry_of(path)
            return _scene(content, "gltf", buffers)
    raise EffectError(f"is not one of {', '.join(MESH_SUFFIXES)}.")


def read_mesh(path: Path) -> Triangles:
    try:
        with np.errstate(all="ignore"):  # Triangles refuses what is not finite
            return Triangles(_corners(path))
    except (IndexError, KeyError):
        raise EffectError("is damaged: it refers to a vertex or a part that it does not have.") from None
