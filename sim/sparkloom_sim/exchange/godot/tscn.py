"""Godot's text format for scenes."""

import base64
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparkloom_sim.document.names import unused_name

Properties = Mapping[str, Any]


class Literal(str):
    """Text that Godot is to read as it stands. Any other string is quoted."""

    __slots__ = ()


def template(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")


def number(value: float) -> str:
    """The shortest text that reads back as the same float32."""
    return str(np.float32(value))


def built(type: str, numbers: ArrayLike) -> Literal:
    return Literal(f"{type}({', '.join(map(number, np.ravel(numbers)))})")


def vector(numbers: ArrayLike) -> Literal:
    return built(f"Vector{np.size(numbers)}", numbers)


def floats(numbers: ArrayLike) -> Literal:
    return built("PackedFloat32Array", numbers)


def transform(basis: ArrayLike, origin: ArrayLike) -> Literal:
    """The basis has an axis in each column."""
    return built("Transform3D", np.append(basis, origin))


def spelled(value: Any) -> str:
    match value:
        case Literal():
            return value
        case str():
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case bytes():
            return f'PackedByteArray("{base64.b64encode(value).decode()}")'
        case list():
            return f"[{', '.join(map(spelled, value))}]"
        case dict():
            return "{" + ", ".join(f"{spelled(key)}: {spelled(item)}" for key, item in value.items()) + "}"
    return number(value)


class Scene:
    """A root node, its children, and the resources that they use."""

    def __init__(self) -> None:
        self._resources: dict[tuple[str, str], str] = {}  # ids, by type and content
        self._nodes: dict[str, str] = {}

    def resource(self, type: str, properties: Properties) -> Literal:
        """A reference to it. Equal resources are stored once."""
        name = self._resources.setdefault((type, _lines(properties)), f"{type}_{len(self._resources) + 1}")
        return Literal(f'SubResource("{name}")')

    def free_name(self, wanted: str) -> str:
        return unused_name(_node_name(wanted), self._nodes)

    def add(self, name: str, type: str, properties: Properties) -> None:
        self._nodes[name] = f'[node name={spelled(name)} type="{type}" parent="."]\n{_lines(properties)}'

    def text(self, name: str, properties: Properties) -> str:
        resources = [
            f'[sub_resource type="{type}" id="{id}"]\n{lines}'
            for (type, lines), id in self._resources.items()
        ]
        root = f'[node name={spelled(_node_name(name))} type="Node3D"]\n{_lines(properties)}'
        return "\n".join(["[gd_scene format=4]\n", *resources, root, *self._nodes.values()])


def _node_name(text: str) -> str:
    return re.sub(r'[.:@/"%\\\x00-\x1f\ud800-\udfff]', "_", text).strip() or "_"


def _lines(properties: Properties) -> str:
    return "".join(f"{name} = {spelled(value)}\n" for name, value in properties.items())
