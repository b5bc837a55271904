"""Every particle's attributes as plain data: CSV, PLY and NPZ."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim.document.names import numbered
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.exchange.drawn import Drawn, loss
from sparkloom_sim.exchange.sequences import Sequence
from sparkloom_sim.params import Choice, Param
from sparkloom_sim.runtime.frame import Frame, Particles

ROWS_AT_ONCE = 20_000  # of CSV text
_PARTS = {
    "position": ("x", "y", "z"),
    "velocity": ("vx", "vy", "vz"),
    "colour": ("red", "green", "blue", "alpha"),
}
_OWN_NAMES = ("frame", "time", "emitter")


class Field(NamedTuple):
    """An attribute that some emitter has. For the others it is zero."""

    attribute: str
    shape: tuple[int, ...]  # of one particle's value
    dtype: np.dtype[Any]
    name: str = ""  # its own, unless that is taken
    columns: tuple[str, ...] = ()  # a name for each component

    def read(self, particles: Particles) -> NDArray[Any]:
        if self.attribute in particles.names:
            values = particles.attribute(self.attribute)
            if (values.shape[1:], values.dtype) == (self.shape, self.dtype):
                return values
        return np.zeros((len(particles), *self.shape), self.dtype)


def fields_of(frame: Frame) -> list[Field]:
    """The same for every frame of an effect. Position comes first, as some PLY readers expect."""
    found = {Field("position", (3,), np.dtype(np.float32)): None}
    for particles in frame.values():
        for attribute in particles.names:
            values = particles.attribute(attribute)
            found[Field(attribute, values.shape[1:], values.dtype)] = None
    fields, taken = [], set(_OWN_NAMES)
    for field in found:
        for name in numbered(field.attribute):
            columns = _PARTS.get(name) or (
                tuple(f"{name}_{axis}" for axis in "xyz") if field.shape else (name,)
            )
            if taken.isdisjoint((name, *columns)):
                break
        taken |= {name, *columns}
        fields.append(field._replace(name=name, columns=columns))
    return fields


class _Table(Sequence):
    def losses(self) -> list[Diagnostic]:
        return [
            loss(node, "only its particles are written, not the shapes that it draws.")
            for node, type, _ in Drawn(self.job.simulation).renderers
            if type not in ("sprites", "points", "streaks")
        ]


class Csv(_Table):
    """A table with a row for each particle on each frame, for spreadsheets and scripts."""

    name, label, suffixes = "csv", "CSV table", (".csv",)

    def write_file(self, path: Path, numbers: range, frames: Iterable[Frame]) -> None:
        with path.open("w", encoding="utf-8", newline="") as stream:
            for frame in frames:
                fields = fields_of(frame)
                if frame.number == numbers[0]:
                    titles = [*_OWN_NAMES, *(column for field in fields for column in field.columns)]
                    stream.write(",".join(titles) + "\n")
                for emitter, particles in frame.items():
                    columns = [part for field in fields for part in np.atleast_2d(field.read(particles).T)]
                    stream.writelines(
                        self._rows(f"{frame.number},{frame.time:.9g},{_cell(emitter)}", columns)
                    )

    def _rows(self, start: str, columns: list[NDArray[Any]]) -> Iterator[str]:
        """Nine digits give back every float32 exactly. A value that all rows share is spelled once."""
        for first in range(0, len(columns[0]), ROWS_AT_ONCE):
            self.job.check_interrupt()
            parts = [column[first : first + ROWS_AT_ONCE] for column in columns]
            cells, varying = [start.replace("%", "%%")], [np.empty((0, len(parts[0])))]
            for part in parts:
                if (part == part[0]).all():
                    cells.append(str(part[0]).removesuffix(".0"))
                else:
                    cells.append("%d" if part.dtype.kind == "i" else "%.9g")
                    varying.append(part)
            yield (",".join(cells) + "\n") * len(parts[0]) % tuple(np.vstack(varying).T.ravel().tolist())


def _cell(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula. It may also split cells at semicolons."""
    text = re.sub(r"""(^|;)(?=[\s"]*[-=+@])""", r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if re.search('[",;]', text) else text


class Ply(_Table):
    """A point cloud for each frame, with colours and attributes, for Blender, Houdini and MeshLab."""

    name, label, suffixes, numbered = "ply", "PLY sequence", (".ply",), True
    params: ClassVar[Mapping[str, Param[Any]]] = {
        "up": Choice(
            "y", "The axis that points up. PLY does not say, and Blender takes Z.", options=("y", "z")
        )
    }

    def write_file(self, path: Path, numbers: range, frames: Iterable[Frame]) -> None:
        (frame,) = frames
        fields = fields_of(frame)
        types = {
            _word(column): "u1" if field.name == "colour" else "<i4" if field.dtype.kind == "i" else "<f4"
            for field in fields
            for column in field.columns
        } | {"emitter": "<i4"}
        spelled = {"u1": "uchar", "<i4": "int", "<f4": "float"}
        header = [
            "ply",
            "format binary_little_endian 1.0",
            f"comment frame {frame.number} at {json.dumps(frame.time)} s, in metres, {self.options['up']} up",
            *(f"comment emitter {number} {_word(emitter)}" for number, emitter in enumerate(frame)),
            f"element vertex {frame.count}",
            *(f"property {spelled[type]} {name}" for name, type in types.items()),
            "end_header\n",
        ]
        with path.open("wb") as stream:
            stream.write("\n".join(header).encode("ascii"))
            for number, particles in enumerate(frame.values()):
                rows = np.empty(len(particles), list(types.items()))
                columns = [part for field in fields for part in self._columns(field, particles)]
                for name, column in zip(types, [*columns, number], strict=True):
                    rows[name] = column
                stream.write(rows.data)

    def _columns(self, field: Field, particles: Particles) -> Iterable[NDArray[Any]]:
        parts = np.atleast_2d(field.read(particles).T)
        if field.name == "colour":
            return list(np.rint(parts.clip(0, 1) * 255))
        if field.shape == (3,) and self.options["up"] == "z":
            return parts[0], -parts[2], parts[1]
        return list(parts)


def _word(text: str) -> str:
    """Escaped as in a URL, down to the words that readers look for anywhere in a header."""
    return re.sub(
        "(?i)end_header|texturefile", lambda word: f"%{ord(word[0][0]):X}{word[0][1:]}", quote(text)
    )


class Npz(_Table):
    """NumPy arrays of every attribute on every frame, exactly as simulated."""

    name, label, suffixes = "npz", "NumPy arrays", (".npz",)

    def write_file(self, path: Path, numbers: range, frames: Iterable[Frame]) -> None:
        with zipfile.ZipFile(path, "w") as archive:

            def add(name: str, values: ArrayLike) -> None:
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as stream:
                    np.save(stream, values, allow_pickle=False)

            add("frames", np.array(numbers, np.int32))
            add("fps", float(self.job.effect.settings.fps))
            for frame in frames:
                if frame.number == numbers[0]:
                    add("emitters", np.array(list(frame), str))
                counts = [len(particles) for particles in frame.values()]
                add(f"{frame.number}/emitter", np.arange(len(frame), dtype=np.int32).repeat(counts))
                for field in fields_of(frame):
                    parts = [field.read(particles) for particles in frame.values()]
                    add(
                        f"{frame.number}/{field.name}",
                        np.concatenate(parts or [np.empty((0, 3), np.float32)]),
                    )
