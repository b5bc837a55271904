"""Effect files: JSON in, JSON out."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sparkloom_sim.document.effect import Effect, check_nodes, make_node, parse_params
from sparkloom_sim.document.graph import Link, Node, check_links
from sparkloom_sim.document.settings import SETTINGS, Settings
from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.files import replacing
from sparkloom_sim.params import Asset, to_json
from sparkloom_sim.params.kinds import parse_list, parse_number, refuse

FORMAT = "sparkloom-effect"
VERSION = 1
MOST_BYTES = 32 * 2**20


def load(path: str | os.PathLike[str]) -> Effect:
    """Reads an effect file. Raises EffectError, naming the file, node and parameter."""
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise EffectError(f"an effect file is at most {MOST_BYTES // 2**20} MiB.")
        return from_dict(
            json.loads(content, object_pairs_hook=_without_repeats), Path(path).absolute().parent
        )
    except EffectError as error:
        raise error.within(file=str(path)) from None
    except OSError as error:
        reason = f"cannot be read: {error.strerror}."
    except json.JSONDecodeError as error:
        reason = f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
    except UnicodeDecodeError:
        reason = "not text in UTF-8 or UTF-16."
    except (ValueError, RecursionError):
        reason = "holds a number that is too long or lists that are nested too deeply."
    raise EffectError(reason, file=str(path))


def save(effect: Effect, path: str | os.PathLike[str]) -> None:
    """Writes an effect file, all or nothing. Raises EffectError if it cannot."""
    text = _format(to_dict(effect, Path(path).absolute().parent)) + "\n"
    try:
        with replacing(path) as stream:
            stream.write(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise EffectError(f"cannot be written: {error.strerror}.", file=str(path)) from None


def from_dict(data: Any, folder: Path = Path()) -> Effect:
    """An effect from the content of a file in `folder`."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise EffectError(f'not a Sparkloom effect: it lacks "format": "{FORMAT}".')
    version = data.get("version", VERSION)
    if isinstance(version, int | float) and version > VERSION:
        raise EffectError(
            f"saved by a newer Sparkloom (format version {version}). Update Sparkloom to open it."
        )
    if version != VERSION:
        raise refuse(f'"version": {VERSION}', version)
    _check_keys(data, ("format", "version", "name", "settings", "nodes", "links"))
    settings = Settings(**parse_params(SETTINGS, _field(data, "settings", dict, {}), folder))
    nodes = tuple(_read_node(item, folder) for item in _field(data, "nodes", list, []))
    check_nodes(nodes)
    links = tuple(sorted({_read_link(item) for item in _field(data, "links", list, [])}))
    effect = Effect(settings=settings, nodes=nodes, links=links, folder=folder)
    check_links(effect.by_id, links)
    return effect.with_name(_field(data, "name", str, effect.name))


def to_dict(effect: Effect, folder: Path = Path()) -> dict[str, Any]:
    """The content of an effect's file, if saved in `folder`."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": effect.name,
        "settings": {name: to_json(value) for name, value in asdict(effect.settings).items()},
        "nodes": [_write_node(node, folder) for node in effect.nodes],
        "links": [[f"{link.source}.{link.output}", f"{link.target}.{link.input}"] for link in effect.links],
    }


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content and content[key] != value:
            raise EffectError(f'"{key}" is given twice in one object, with different values.')
        content[key] = value
    return content


def _check_keys(data: dict[str, Any], known: Collection[str], node_id: str | None = None) -> None:
    for key in data:
        if key not in known:
            raise EffectError(f'unknown key "{key}". {suggest(key, known)}', node=node_id)


def _field(data: dict[str, Any], key: str, kind: type, default: Any = None) -> Any:
    value = data.get(key, default)
    if not isinstance(value, kind):
        raise refuse(f'"{key}" to be { {dict: "an object", list: "a list", str: "text"}[kind] }', value)
    return value


def _read_node(data: Any, folder: Path) -> Node:
    if not isinstance(data, dict):
        raise refuse("each node to be an object", data)
    node_id = _field(data, "id", str)
    try:
        _check_keys(data, ("id", "type", "at", "params"))
        at = None
        if data.get("at") is not None:
            x, y = map(parse_number, parse_list(data["at"], '"at" to be [x, y]', (2,)))
            at = (x, y)
        return make_node(node_id, _field(data, "type", str), _field(data, "params", dict, {}), at, folder)
    except EffectError as error:
        raise error.within(node=node_id) from None


def _read_link(data: Any) -> Link:
    expected = 'each link to be ["node.output", "node.input"]'
    ends = parse_list(data, expected, (2,))
    if not all(isinstance(end, str) and "." in end for end in ends):
        raise refuse(expected, data)
    return Link(*ends[0].rsplit(".", 1), *ends[1].rsplit(".", 1))


def _write_node(node: Node, folder: Path) -> dict[str, Any]:
    params = dict(node.params)
    for name, param in node.declaration.params.items() if node.declaration else ():
        params[name] = to_json(params[name])
        if isinstance(param, Asset) and params[name]:
            with suppress(ValueError):  # on another Windows drive, the path has to stay absolute
                params[name] = Path(os.path.relpath(params[name], folder)).as_posix()
    place = {} if node.at is None else {"at": to_json(node.at)}
    return {"id": node.id, "type": node.type, **place, "params": params}


def _format(value: Any, depth: int = 0, key: str = "") -> str:
    """JSON with one line for each parameter and each link, so that an edit is a one-line diff."""
    if isinstance(value, dict) and value and depth <= 3:
        lines = [f"{_format(name)}: {_format(item, depth + 1, name)}" for name, item in value.items()]
    elif depth == 1 and key in ("nodes", "links") and value:
        lines = [_format(item, depth + 1) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    indent = "\n" + "  " * depth
    return opening + ",".join(f"{indent}  {line}" for line in lines) + indent + closing
