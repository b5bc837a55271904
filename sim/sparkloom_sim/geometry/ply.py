"""Reads a PLY file. trimesh cannot where a binary file mixes triangles and quads, as Blender's do."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.mesh_limits import CUT_SHORT, check_counts

_C_NAMES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f"}


class _Property(NamedTuple):
    name: str
    type: np.dtype[Any]
    length: np.dtype[Any] | None  # the type of the number before it, if it is a list


def read(content: bytes, tidy: Callable[[bytes], bytes]) -> tuple[NDArray[np.float64], Any]:
    """The vertices, and the indices of each face."""
    end = re.search(rb"end_header[ \t]*\r?\n", content)
    order = end and re.search(rb"format\s+binary_(little|big)", content[: end.end()])
    split = end.end() if end and order else len(content)
    header, found, text = tidy(content[:split]).partition(b"end_header")
    if not found:
        raise EffectError("is cut short, or is no PLY file.")
    elements = _elements(header.decode(), order[1].decode() if order else None)
    check_counts(
        triangles=elements.get("face", (0,))[0], vertices=max((n for n, _ in elements.values()), default=0)
    )
    body = memoryview(content)[split:] if order else np.fromstring(text, sep=" ").tobytes()
    columns, at = dict[str, dict[str, Any]](), 0
    for name, (count, properties) in elements.items():
        if count and not columns.keys() >= {"vertex", "face"}:
            columns[name], at = _alike(body, at, count, properties) or _unlike(body, at, count, properties)
    if not columns.keys() >= {"vertex", "face"}:
        raise EffectError("has no triangles.")
    faces = next((column for name, column in columns["face"].items() if name.startswith("vertex_ind")), None)
    vertices = np.column_stack([columns["vertex"][axis] for axis in "xyz"]).astype(np.float64)
    return vertices, next(iter(columns["face"].values())) if faces is None else faces


def _elements(header: str, order: Any) -> dict[str, tuple[int, list[_Property]]]:
    """Text has no byte order, and all its numbers are read as doubles."""

    def dtype(name: str) -> np.dtype[Any]:
        return np.dtype(_C_NAMES.get(name, name)).newbyteorder(order) if order else np.dtype("<d")

    elements: dict[str, tuple[int, list[_Property]]] = {}
    properties: list[_Property] = []
    for line in header.split("\n"):
        match line.split():
            case "element", name, count:
                elements[name] = abs(int(count)), (properties := [])
            case "property", "list", length, kind, name:
                properties.append(_Property(name, dtype(kind), dtype(length)))
            case "property", kind, name:
                properties.append(_Property(name, dtype(kind), None))
    return elements


def _alike(body: Any, at: int, count: int, properties: list[_Property]) -> tuple[dict[str, Any], int] | None:
    """An element's columns and its end, if all its rows are as long as the first."""
    first, end = _unlike(body, at, 1, properties)
    if at + (end - at) * count > len(body):
        return None
    fields: list[Any] = []
    for name, kind, length in properties:
        fields += (
            [(name, kind)]
            if length is None
            else [(f"{name} n", length), (name, kind, (len(first[name][0]),))]
        )
    rows = np.frombuffer(body, fields, count, at)
    if any(np.ptp(rows[f"{name} n"]) for name, _, length in properties if length is not None):
        return None
    return {name: rows[name] for name in first}, at + rows.nbytes


def _unlike(body: Any, at: int, count: int, properties: list[_Property]) -> tuple[dict[str, Any], int]:
    def take(kind: np.dtype[Any], number: int) -> Any:
        nonlocal at
        start, at = at, at + number * kind.itemsize
        if not start <= at <= len(body):
            raise EffectError(CUT_SHORT)
        return np.frombuffer(body, kind, number, start).tolist()

    if at + count * sum(
        (kind if length is None else length).itemsize for _, kind, length in properties
    ) > len(body):
        raise EffectError(CUT_SHORT)
    columns: dict[str, list[Any]] = {name: [] for name, _, _ in properties}
    for _ in range(count):
        for name, kind, length in properties:
            columns[name].append(take(kind, 1)[0] if length is None else take(kind, int(take(length, 1)[0])))
    return columns, at
