"""Writes docs/nodes.md and the effect schema from the declarations. Tests fail when they are out of date."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparkloom_sim.document import SETTINGS
from sparkloom_sim.document.schema import effect_schema
from sparkloom_sim.nodes import PARTICLES, NodeType, catalogue
from sparkloom_sim.params import Choice, Number, Param, to_json
from sparkloom_sim.params.kinds import LARGEST

PAGE = Path(__file__).parents[1] / "docs" / "nodes.md"
SCHEMA = PAGE.with_name("effect.schema.json")
INTRODUCTION = """# Node reference

Generated from the node declarations by `python scripts/node_reference.py`.

*Also* says what a parameter takes besides a constant: a random **r**ange, **k**eyframes, or a **w**ire.
[Effect files](file-format.md) shows how each is written, and [How effects behave](behaviour.md) has the rules
that nodes share.
"""


def code(value: Any) -> str:
    return f"`{json.dumps(to_json(value), ensure_ascii=False)}`"


def remarks(param: Param[Any]) -> Iterator[str]:
    yield param.help
    if isinstance(param, Choice):
        yield "One of " + ", ".join(f"`{option}`" for option in param.options) + "."
    if isinstance(param, Number):
        limits = [
            f"{word} {limit:,.10g}"
            for word, limit in (("from", param.low), ("up to", param.high))
            if abs(limit) < LARGEST
        ]
        if limits:
            yield " ".join(limits).capitalize() + "."
    for name, values in param.when.items():
        options = ["off" if value is None else str(value) for value in values]
        yield (
            f"Used when `{name}` is {', '.join(sorted(options))}."
            if len(options) <= 8
            else f"Depends on `{name}`."
        )


def table(params: list[Param[Any]]) -> Iterator[str]:
    yield "| Parameter | Default | Also | Meaning |\n|---|---|---|---|"
    for param in params:
        default = "off" if param.default is None else f"{code(param.default)} {param.unit}".strip()
        modes = " ".join(mode[0] for mode in ("range", "keys", "wire") if mode in param.modes)
        yield f"| `{param.name}` | {default} | {modes} | {' '.join(remarks(param))} |"


def section(declaration: type[NodeType]) -> Iterator[str]:
    yield f"\n### {declaration.label} (`{declaration.type}`)\n\n{declaration.help}\n"
    sides = (("In", declaration.inputs), ("Out", declaration.outputs))
    ports = [
        f"- {side} `{port.name}` ({port.wire}). {port.help}".strip()
        for side, ports in sides
        for port in ports
        if port != PARTICLES
    ]
    if ports:
        yield "\n".join(ports) + "\n"
    if declaration.params:
        yield from table(list(declaration.params.values()))


def built_in() -> list[type[NodeType]]:
    return [each for each in catalogue().values() if each.__module__.startswith("sparkloom_sim.")]


def schema() -> str:
    return _indented(effect_schema(built_in())) + "\n"


def _indented(value: Any, depth: int = 0) -> str:
    """JSON with a line for each parameter, so that a changed declaration is a small diff."""
    if not isinstance(value, dict) or not value or depth == 4:
        return json.dumps(value, ensure_ascii=False)
    indent = "\n" + "  " * depth
    lines = [f"{indent}  {json.dumps(key)}: {_indented(item, depth + 1)}" for key, item in value.items()]
    return "{" + ",".join(lines) + indent + "}"


def reference() -> str:
    lines = [INTRODUCTION, "## Settings\n", *table(list(SETTINGS.values()))]
    for family, declarations in itertools.groupby(built_in(), key=lambda declaration: declaration.family):
        lines += f"\n## {family}", *itertools.chain.from_iterable(map(section, declarations))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
    SCHEMA.write_text(schema(), encoding="utf-8")
