"""Cuts a glTF scene down to its triangles, and finds its buffers, before anything is sized by its word."""

import base64
import json
import os
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.mesh_limits import CUT_SHORT, MOST_BYTES, check_counts
from sparkloom_sim.locations import as_on_disk

MOST_NESTING = 256
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_UNUSED = {"count": 0, "componentType": 5126, "type": "SCALAR"}


def read(path: Path) -> tuple[dict[str, Any], memoryview]:
    """The scene's description, and the binary chunk of a GLB."""
    content, chunk = path.read_bytes(), memoryview(b"")
    try:
        if content.startswith(b"glTF"):
            end = 20 + struct.unpack_from("<I", content, 12)[0]
            content, chunk = content[20:end], memoryview(content)[end + 8 :]
        return json.loads(content), chunk
    except (ValueError, struct.error):
        raise EffectError("cannot be read: it is cut short, or is no glTF file.") from None


def geometry_of(path: Path) -> tuple[bytes, dict[str, memoryview]]:
    """A scene of nothing but placed triangles, and its buffers by their names in it."""
    scene, chunk = read(path)
    for name in _COMPRESSIONS:
        if name in scene.get("extensionsRequired", ()):
            raise EffectError(f"is compressed with {name}. Export it without compression.")
    _check_nodes(scene.get("nodes", []))
    _keep_triangles(scene)
    files: dict[Path, bytes] = {}
    buffers = {}
    for place, buffer in enumerate(scene.get("buffers", ())):
        uri, buffer["uri"] = buffer.get("uri"), str(place)
        buffers[str(place)] = chunk if uri is None else memoryview(_buffer(uri, path.parent, files))
    for view in scene.get("bufferViews", ()):
        if view.get("byteOffset", 0) + view["byteLength"] > len(buffers[str(view["buffer"])]):
            raise EffectError(CUT_SHORT)
    return json.dumps(scene).encode(), buffers


def _check_nodes(nodes: list[dict[str, Any]]) -> None:
    check_counts(parts=len(nodes))
    children = [child for node in nodes for child in node.get("children", ())]
    level, reached = set(range(len(nodes))).difference(children), 0
    for _ in range(MOST_NESTING):
        reached += len(level)
        level = {child for parent in level for child in nodes[parent].get("children", ())}
    if len(set(children)) < len(children) or reached != len(nodes):
        raise EffectError(f"has parts that hold themselves, share a part, or nest over {MOST_NESTING} deep.")


def _keep_triangles(scene: dict[str, Any]) -> None:
    accessors, meshes = scene.get("accessors", []), scene.get("meshes", [])
    used, sizes = set(), []
    for mesh in meshes:
        kept, triangles, vertices = [], 0, 0
        for part in mesh["primitives"]:
            if (mode := part.get("mode", _TRIANGLES)) == _FAN:
                raise EffectError("has triangle fans. Export it as plain triangles.")
            if mode in (_TRIANGLES, _STRIP):
                positions = part["attributes"]["POSITION"]
                indices = {"indices": part["indices"]} if "indices" in part else {}
                kept.append({"mode": mode, "attributes": {"POSITION": positions}, **indices})
                used |= {positions, *indices.values()}
                corners = abs(accessors[part.get("indices", positions)]["count"])
                triangles += corners // 3 if mode == _TRIANGLES else corners
                vertices += abs(accessors[positions]["count"])
        mesh["primitives"] = kept
        sizes.append((triangles, vertices, len(kept)))
    for counted in (sizes, [sizes[node["mesh"]] for node in scene.get("nodes", ()) if "mesh" in node]):
        triangles, vertices, parts = map(sum, zip((0, 0, 0), *counted, strict=True))
        check_counts(triangles=triangles, vertices=vertices, parts=parts)
    if any("bufferView" not in accessors[place] or "sparse" in accessors[place] for place in used):
        raise EffectError("keeps its vertices in a sparse form. Export it without that.")
    scene["accessors"] = [accessor if place in used else _UNUSED for place, accessor in enumerate(accessors)]


def _buffer(uri: str, folder: Path, files: dict[Path, bytes]) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    for name in (unquote(uri), uri, uri.replace("\\", "/").rpartition("/")[2]):
        path = Path(os.path.normpath(folder / name.replace("\\", "/")))
        # The first test touches nothing: on Windows, even looking at a share's file signs in to its server.
        if not path.is_relative_to(folder):
            continue
        path = Path(as_on_disk(str(path))).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            if path not in files:
                if path.stat().st_size + sum(map(len, files.values())) > MOST_BYTES:
                    raise EffectError(f"has buffers of more than {MOST_BYTES // 2**20} MiB.")
                files[path] = path.read_bytes()
            return files[path]
    raise EffectError(f"needs the file '{uri[:200]}', which is not in its folder.")
