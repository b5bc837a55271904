"""An effect and every file that it needs, in one zip. `document.unpacking` opens it."""

import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from sparkloom_sim.document import Effect, load
from sparkloom_sim.document.names import numbered
from sparkloom_sim.document.storage import MAIN_FILE, to_bytes
from sparkloom_sim.document.unpacking import SUFFIX, check_size
from sparkloom_sim.errors import Diagnostic, EffectError
from sparkloom_sim.exchange.drawn import loss
from sparkloom_sim.exchange.format import Format
from sparkloom_sim.files import Drafts
from sparkloom_sim.geometry import gltf
from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, MESH_SUFFIXES, load_image, load_mesh

_ROOT = Path(os.path.abspath("/"))  # noqa: PTH100 (stands for the top of the zip, in paths)
_REFERRING = (".obj", ".gltf", ".glb")
_REFERRED = (".bin", ".mtl", *IMAGE_SUFFIXES)


class Bundle(Format):
    """The effect with all the files that it uses, to send to someone or to keep. Sparkloom opens it."""

    name, label, suffixes, takes_frames = "bundle", "Effect with its files", (SUFFIX,), False

    @cached_property
    def _contents(self) -> "_Contents":
        return _Contents(self.job.effect)

    def losses(self) -> list[Diagnostic]:
        """Also lists each file that goes in, so that nothing is sent unawares."""
        return list(dict.fromkeys(self._contents.notes))

    def write(self, files: Drafts) -> None:
        members = self._contents.members
        check_size(
            [len(each) if isinstance(each, bytes) else each.stat().st_size for each in members.values()]
        )
        with zipfile.ZipFile(files.draft(self.job.path), "w") as archive:
            names = sorted(members)
            for index in self.job.numbers(range(len(names))):
                info, content = zipfile.ZipInfo(names[index]), members[names[index]]
                info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
                with archive.open(info, "w") as member:
                    if isinstance(content, bytes):
                        member.write(content)
                    else:
                        with content.open("rb") as source:
                            shutil.copyfileobj(source, member)


class _Contents:
    """A file goes in only if it reads as what its node takes: an effect may name anything on the disk."""

    def __init__(self, effect: Effect) -> None:
        self.members: dict[str, bytes | Path] = {}
        self.notes: list[Diagnostic] = []
        self._places: dict[Path, PurePosixPath] = {}
        self._taken: set[str] = set()
        self._waiting = [(effect, PurePosixPath(MAIN_FILE), "")]
        while self._waiting:
            self._add_effect(*self._waiting.pop())

    def _add_effect(self, effect: Effect, place: PurePosixPath, prefix: str) -> None:
        moved = {}
        for node, param, path in effect.assets:
            source = Path(path)
            if (real := Path(os.path.realpath(source))) not in self._places:
                self._places[real] = self._free_place(source)
                try:
                    self._add_file(source, param.suffixes, self._places[real], prefix + node.id)
                except (EffectError, OSError) as error:
                    self.notes.append(loss(prefix + node.id, f"a file is left out: {error}"))
            moved[path] = os.fspath(_ROOT / self._places[real])
        self.members[str(place)] = to_bytes(effect.with_files(moved), _ROOT / place.parent)

    def _add_file(self, source: Path, suffixes: tuple[str, ...], place: PurePosixPath, node: str) -> None:
        if not os.path.isfile(source):  # noqa: PTH113 (Path's can raise)
            raise EffectError(f"'{source}' does not exist.")
        if ".json" in suffixes:
            self._waiting.append((load(source), place, f"{node}/"))
            self.notes.append(_taken_in(node, source))
            return
        if suffixes in (MESH_SUFFIXES, IMAGE_SUFFIXES):
            (load_mesh if suffixes == MESH_SUFFIXES else load_image)(str(source))
        elif source.suffix.lower() not in suffixes:
            raise EffectError(f"'{source}' is not one of {', '.join(suffixes)}.")
        self._take(source, place, node)
        self._add_references(source, source.parent, place.parent, node)

    def _add_references(self, source: Path, folder: Path, place: PurePosixPath, node: str) -> None:
        for name in _references(source):
            other = Path(os.path.normpath(source.parent / name.replace("\\", "/")))
            if other.anchor != source.anchor or not os.path.isfile(other):  # noqa: PTH113 (a share is not looked at)
                continue  # real meshes often name materials that never came with them
            is_within = other.is_relative_to(folder) and other.resolve().is_relative_to(folder.resolve())
            if not is_within or other.suffix.lower() not in _REFERRED:
                reason = "is no material, image or buffer" if is_within else "lies outside the mesh's folder"
                self.notes.append(loss(node, f"a file is left out: '{other}' {reason}."))
            elif str(inner := place / other.relative_to(folder).as_posix()) not in self.members:
                self._take(other, inner, node)
                self._add_references(other, folder, place, node)

    def _take(self, source: Path, place: PurePosixPath, node: str) -> None:
        self.members[str(place)] = source
        self.notes.append(_taken_in(node, source))

    def _free_place(self, source: Path) -> PurePosixPath:
        """A name that every system allows. A mesh that may name other files gets a folder for them."""
        stem, suffix = (re.sub(r"[^\w .-]", "_", part) for part in (source.stem, source.suffix))
        suffix = ".json" if suffix.lower() == SUFFIX else suffix
        stem = next(name for name in numbered(stem.strip(". ") or "_") if name.casefold() not in self._taken)
        self._taken.add(stem.casefold())
        return PurePosixPath("assets", *[stem] * (suffix.lower() in _REFERRING), stem + suffix)


def _taken_in(node: str, source: Path) -> Diagnostic:
    return Diagnostic(node, "note", f"the bundle takes in {source}")


def _references(path: Path) -> Iterator[str]:
    """The names in a file that may be other files."""
    match path.suffix.lower():
        case ".obj" | ".mtl":
            statement = r"(?im)^[ \t]*(?:mtllib|map_\w+|bump|norm|disp|decal|refl)[ \t]+(.*\S)"
            for rest in re.findall(statement, path.read_text("utf-8-sig", "replace")):
                yield from (rest, *rest.split())  # one name with spaces, several names, or options and a name
        case ".gltf" | ".glb":
            scene, _ = gltf.read(path)
            for item in (*scene.get("buffers", ()), *scene.get("images", ())):
                if not (uri := item.get("uri", "data:")).startswith("data:"):
                    yield from (uri, unquote(uri))
