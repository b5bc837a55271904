"""Names and values in a few plain words."""

from pathlib import PurePath
from typing import Any

from PySide6.QtCore import QLocale

import sparkloom_sim as sl
from sparkloom_sim.params import Asset, Choice, Keys, Param, Range

UNABBREVIATED = {"fps": "Frame rate", "fov": "Field of view", "for_blender": "For Blender"}


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def number_text(value: float, digits: int = 10) -> str:
    whole_digits = len(f"{abs(value):.0f}")
    return f"{value + 0.0:.{max(digits, whole_digits)}g}"


def local_number(value: float, digits: int = 10) -> str:
    """For a field: with a decimal comma where the user's locale has one."""
    text = number_text(value, digits)
    return text.replace(".", ",") if QLocale().decimalPoint() == "," else text


def param_label(param: Param[Any]) -> str:
    return UNABBREVIATED.get(param.name, param.label)


def type_label(node: sl.Node) -> str:
    return node.declaration.label if node.declaration else node.type


def node_names(node: sl.Node) -> tuple[str, str]:
    """A title and a subtitle. A name that the user gave comes first."""
    return (node.name, type_label(node)) if node.name else (type_label(node), node.id)


def title_of(effect: sl.Effect, node_id: str) -> str:
    node = effect.by_id.get(node_id)
    return (node and node.name) or node_id


def brief(param: Param[Any], value: Any) -> str:
    """A value, without its unit."""
    match value:
        case Range(low, high):
            return f"{brief(param, low)} to {brief(param, high)}"
        case Keys(keys):
            return f"{len(keys)} key{'s' * (len(keys) > 1)}"
        case None | bool():
            return "on" if value else "off"
        case tuple():
            return ", ".join(brief(param, part) for part in value)
        case str() if isinstance(param, Asset):
            return PurePath(value).name or "none"
        case str():
            return words(value) if isinstance(param, Choice) else value
    return number_text(value, 3)
