"""Effect files: JSON in, JSON out."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sparkloom_sim.document.effect import NAME, Effect, check_nodes, make_node, parse_params
from sparkloom_sim.document.foreign import is_foreign
from sparkloom_sim.document.graph import Link, Node, check_counts, check_links
from sparkloom_sim.document.grouping import flattened
from sparkloom_sim.document.groups import Group, check_defined, check_size, declaration_of, inner_first
from sparkloom_sim.document.settings import SETTINGS, Settings
from sparkloom_sim.document.unpacking import copy_out, is_bundle, unpack
from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.files import Drafts
from sparkloom_sim.json_faults import described
from sparkloom_sim.locations import written
from sparkloom_sim.nodes import NodeType, catalogue
from sparkloom_sim.nodes.grouping import GROUP_PREFIX
from sparkloom_sim.params import Asset, to_json
from sparkloom_sim.params.kinds import parse_list, parse_number, refuse

FORMAT = "sparkloom-effect"
VERSION = 1
MOST_BYTES = 32 * 2**20
MAIN_FILE = "effect.json"  # of a bundle
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


def load(path: str | os.PathLike[str]) -> Effect:
    """Reads an effect file or a bundle. Raises EffectError, naming the file, node and parameter."""
    try:
        if is_bundle(Path(path)):
            return replace(_main_effect(unpack(Path(path))), folder=Path(path).absolute().parent)
        if is_foreign(Path(path)):
            raise EffectError(
                "this is a Particle Designer or Pixi file. Import it first, with `sparkloom import FILE -o "
                "EFFECT.json`, or open it in the editor."
            )
        with Path(path).open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
        _check_bytes(content)
        return from_dict(
            json.loads(content, object_pairs_hook=_without_repeats), Path(path).absolute().parent
        )
    except EffectError as error:
        raise error.within(file=str(path)) from None
    except OSError as error:
        reason = f"cannot be read: {error.strerror}."
    except json.JSONDecodeError as error:
        reason = described(error)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        reason = f"not text in UTF-8 or UTF-16, at line {line}. Save it as UTF-8."
    except (ValueError, RecursionError):
        reason = "holds a number that is too long or lists that are nested too deeply."
    raise EffectError(reason, file=str(path))


def _main_effect(files: list[Path]) -> Effect:
    """Of a bundle: its effect.json or, in a zip that was made by hand, the one that no other places."""
    effects, faults = {}, []
    candidates = [path for path in files if path.suffix.lower() == ".json"]
    top = min((len(path.parts) for path in candidates), default=0)
    nearest = [path for path in candidates if len(path.parts) == top]
    for path in [path for path in nearest if path.name == MAIN_FILE] or candidates:
        try:
            effects[str(path)] = load(path)
        except EffectError as error:
            faults.append(EffectError(error.reason, file=path.name, node=error.node, param=error.param))
    placed = {path for effect in effects.values() for path in effect.files}
    main = [path for path in effects if path not in placed]
    if len(main) == 1:
        return effects[main[0]]
    if effects:
        names = ", ".join(Path(path).name for path in (main or list(effects))[:8])
        raise EffectError(f"it holds several effects ({names}). Unpack it, and open one of them.")
    raise EffectError(str(faults[0]) if faults else "it holds no effect file.")


def save(effect: Effect, path: str | os.PathLike[str], *, copy_bundled: bool = True) -> None:
    """Writes an effect file, all or nothing. Raises EffectError if it cannot.

    Files that came out of a bundle are copied beside it, since they are only in a cache.
    """
    if is_bundle(Path(path)):
        raise EffectError("an effect is saved as .json. To make a bundle, export it.", file=str(path))
    if is_foreign(Path(path)):
        raise EffectError("saving would replace another tool's effect. Choose another name.", file=str(path))
    folder = Path(path).absolute().parent
    try:
        with Drafts() as files:
            moved = copy_out(effect.files, folder, files) if copy_bundled else {}
            files.draft(path).write_bytes(to_bytes(effect.with_files(moved) if moved else effect, folder))
    except OSError as error:
        raise EffectError(f"cannot be written: {error.strerror}.", file=str(path)) from None


def to_bytes(effect: Effect, folder: Path) -> bytes:
    content = (_format(to_dict(effect, folder)) + "\n").encode(errors="backslashreplace")
    _check_bytes(content)  # or it would not open again
    return content


def _check_bytes(content: bytes) -> None:
    if len(content) > MOST_BYTES:
        raise EffectError(f"an effect file is at most {MOST_BYTES // 2**20} MiB.")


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
    _check_keys(data, ("$schema", "format", "version", "name", "settings", "nodes", "links", "groups"))
    settings = Settings(**parse_params(SETTINGS, _field(data, "settings", dict, {}), folder))
    types, groups = dict(catalogue()), {}
    definitions = {
        name: _field(content, name, dict)
        for content in [_field(data, "groups", dict, {})]
        for name in content
    }
    check_counts(groups=len(definitions))
    check_defined(sum(len(_field(content, "nodes", list, [])) for content in definitions.values()))
    for name in inner_first({name: _groups_named_in(content) for name, content in definitions.items()}):
        try:
            _check_keys(definitions[name], ("nodes", "links"))
            groups[name] = _read_graph(definitions[name], folder, types)
        except EffectError as error:
            raise EffectError(f"group '{name}': {error}") from None
        types[GROUP_PREFIX + name] = declaration_of(name, groups[name])
    nodes, links = _read_graph(data, folder, types)
    check_size(Group(nodes, links), groups)
    effect = Effect(
        settings=settings, nodes=nodes, links=links, groups=dict(sorted(groups.items())), folder=folder
    )
    flattened(effect)  # only this counts the wires that pass through the ports of groups
    effect = replace(effect, schema=_field(data, "$schema", str, ""))
    return effect.with_name(_field(data, "name", str, effect.name))


def to_dict(effect: Effect, folder: Path = Path()) -> dict[str, Any]:
    """The content of an effect's file, if saved in `folder`."""
    groups = {name: _write_graph(group, folder) for name, group in effect.groups.items()}
    return {
        **({"$schema": effect.schema} if effect.schema else {}),
        "format": FORMAT,
        "version": VERSION,
        "name": effect.name,
        "settings": {name: to_json(value) for name, value in asdict(effect.settings).items()},
        **_write_graph(Group(effect.nodes, effect.links), folder),
        **({"groups": groups} if groups else {}),
    }


def _read_graph(data: dict[str, Any], folder: Path, types: Mapping[str, type[NodeType]]) -> Group:
    check_counts(nodes=len(_field(data, "nodes", list, [])), links=len(_field(data, "links", list, [])))
    nodes = tuple(_read_node(item, folder, types) for item in _field(data, "nodes", list, []))
    check_nodes(nodes)
    links = tuple(sorted({_read_link(item) for item in _field(data, "links", list, [])}))
    check_links({node.id: node for node in nodes}, links)
    return Group(nodes, links)


def _groups_named_in(data: dict[str, Any]) -> list[str]:
    types = [str(node.get("type")) for node in _field(data, "nodes", list, []) if isinstance(node, dict)]
    return [type.removeprefix(GROUP_PREFIX) for type in types if type.startswith(GROUP_PREFIX)]


def _write_graph(graph: Group, folder: Path) -> dict[str, Any]:
    return {
        "nodes": [_write_node(node, folder) for node in graph.nodes],
        "links": [[f"{link.source}.{link.output}", f"{link.target}.{link.input}"] for link in graph.links],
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
        raise refuse(f'"{key}" to be {_KINDS[kind]}', value)
    return value


def _read_node(data: Any, folder: Path, types: Mapping[str, type[NodeType]]) -> Node:
    if not isinstance(data, dict):
        raise refuse("each node to be an object", data)
    node_id = _field(data, "id", str)
    try:
        _check_keys(data, ("id", "type", "name", "muted", "at", "params"))
        at = None
        if data.get("at") is not None:
            x, y = map(parse_number, parse_list(data["at"], '"at" to be [x, y]', (2,)))
            at = (x, y)
        node = make_node(
            node_id, _field(data, "type", str), _field(data, "params", dict, {}), at, folder, types
        )
        return replace(node, name=NAME.parse(data.get("name", "")), muted=_field(data, "muted", bool, False))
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
        if isinstance(param, Asset) and param.is_file(params[name]):
            params[name] = written(params[name], folder)
    optional = {"name": node.name, "muted": node.muted, "at": to_json(node.at)}
    return {
        "id": node.id,
        "type": node.type,
        **{key: value for key, value in optional.items() if value},
        "params": params,
    }


def _format(value: Any, depth: int = 0, key: str = "", inline: int = 4) -> str:
    """JSON with one line for each parameter and each link, so that an edit is a one-line diff."""
    inline += 2 * (depth == 1 and key == "groups")  # the depth of a parameter's value
    if isinstance(value, dict) and value and depth < inline:
        lines = [f"{_format(name)}: {_format(item, depth + 1, name, inline)}" for name, item in value.items()]
    elif depth == inline - 3 and key in ("nodes", "links") and value:
        lines = [_format(item, depth + 1, inline=inline) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    indent = "\n" + "  " * depth
    return opening + ",".join(f"{indent}  {line}" for line in lines) + indent + closing
