"""Keeps the instances of groups in step with their definitions."""

from __future__ import annotations

import graphlib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from sparkloom_sim.document.graph import Link, Node, check_counts, wire_of
from sparkloom_sim.errors import EffectError
from sparkloom_sim.nodes import NodeType
from sparkloom_sim.nodes.grouping import GROUP_PREFIX, Boundary, declare_group, port_name

MOST_NESTING = 16
MOST_EXPANDED = 20_000  # nodes, counting those inside every instance
MOST_EXPANDED_LINKS = 100_000


class Group(NamedTuple):
    nodes: tuple[Node, ...] = ()
    links: tuple[Link, ...] = ()


def group_of(node: Node) -> str | None:
    """The name of the group that a node is an instance of."""
    return node.type.removeprefix(GROUP_PREFIX) if node.type.startswith(GROUP_PREFIX) else None


def uses(groups: Mapping[str, Group]) -> dict[str, list[str]]:
    return {name: list(filter(None, map(group_of, group.nodes))) for name, group in groups.items()}


def inner_first(used: Mapping[str, list[str]]) -> list[str]:
    """The groups in an order that has each after those that it uses."""
    for name in used:
        if not re.fullmatch(r"[^\x00-\x1f\ud800-\udfff]{1,100}", name):
            raise EffectError(f"a group's name is one line of 1 to 100 characters, not {name[:100]!r}.")
    try:
        return [name for name in graphlib.TopologicalSorter(used).static_order() if name in used]
    except graphlib.CycleError as error:
        raise EffectError(
            f"a group cannot contain itself: {' -> '.join(error.args[1][: MOST_NESTING + 1])}."
        ) from None


def declaration_of(name: str, group: Group) -> type[NodeType]:
    return declare_group(name, [(node.declaration, node.params) for node in group.nodes if node.declaration])


def refreshed(top: Group, groups: Mapping[str, Group]) -> tuple[Group, dict[str, Group]]:
    """The graph and groups after definitions changed. Instances keep the values and wires that fit."""
    done: dict[str, Group] = {}
    types: dict[str, type[NodeType]] = {}
    for name in inner_first(uses(groups)):
        done[name] = _refreshed(groups[name], types)
        types[GROUP_PREFIX + name] = declaration_of(name, done[name])
    return _refreshed(top, types), dict(sorted(done.items()))


def _refreshed(group: Group, types: Mapping[str, type[NodeType]]) -> Group:
    nodes = {
        node.id: _instance(node, types[node.type]) if node.type in types else node for node in group.nodes
    }
    links = []
    for link in group.links:
        with suppress(EffectError):
            wire_of(nodes, link)
            links.append(link)
    return Group(tuple(nodes.values()), tuple(links))


def _instance(node: Node, declaration: type[NodeType]) -> Node:
    params = {name: param.default for name, param in declaration.params.items()}
    before = node.declaration.params if node.declaration else {}
    for name in params.keys() & node.params.keys():
        if (
            name not in before or node.params[name] != before[name].default
        ):  # untouched values follow the default
            with suppress(EffectError):
                params[name] = declaration.params[name].parse(node.params[name])
    return replace(node, params=MappingProxyType(params), group_type=declaration)


def with_ports_renamed(graph: Group, name: str, old: Group, new: Group) -> Group:
    """Moves the values and wires of a group's instances to the new names of its ports and parameters."""

    def names(group: Group, *, of_inputs: bool) -> dict[str, str]:
        return {
            node.id: port_name(node.params["name"])
            for node in group.nodes
            if node.declaration
            and (node.type == "parameter" or issubclass(node.declaration, Boundary))
            and bool(node.declaration.outputs) == of_inputs
        }

    def renames(*, of_inputs: bool) -> dict[str, str]:
        before, after = names(old, of_inputs=of_inputs), names(new, of_inputs=of_inputs)
        kept = set(before.values()) & set(after.values())
        return {
            before[id]: after[id]
            for id in before.keys() & after.keys()
            if kept.isdisjoint((before[id], after[id]))
        }

    inputs, outputs = renames(of_inputs=True), renames(of_inputs=False)
    ids = {node.id for node in graph.nodes if group_of(node) == name}
    nodes = [
        replace(node, params={inputs.get(key, key): value for key, value in node.params.items()})
        if node.id in ids
        else node
        for node in graph.nodes
    ]
    links = [
        link._replace(
            output=outputs.get(link.output, link.output) if link.source in ids else link.output,
            input=inputs.get(link.input, link.input) if link.target in ids else link.input,
        )
        for link in graph.links
    ]
    return Group(tuple(nodes), tuple(sorted(links)))


def check_size(top: Group, groups: Mapping[str, Group]) -> None:
    check_counts(groups=len(groups))
    check_defined(sum(len(group.nodes) for group in groups.values()))
    sizes: dict[str | None, _Size] = {}
    for name in inner_first(uses(groups)):
        sizes[name] = _opened_size(groups[name], sizes)
    size = _opened_size(top, sizes)
    if size.depth > MOST_NESTING + 1:
        raise EffectError(f"groups nest at most {MOST_NESTING} deep.")
    if size.nodes > MOST_EXPANDED:
        raise EffectError(f"with its groups opened out, an effect has at most {MOST_EXPANDED:,} nodes.")
    check_opened_links(size.links)


def check_defined(nodes: int) -> None:
    if nodes > MOST_EXPANDED:
        raise EffectError(f"an effect's groups have at most {MOST_EXPANDED:,} nodes in all.")


def check_opened_links(count: int) -> None:
    if count > MOST_EXPANDED_LINKS:
        raise EffectError(f"with its groups opened out, an effect has at most {MOST_EXPANDED_LINKS:,} wires.")


class _Size(NamedTuple):
    nodes: int
    links: int
    depth: int


def _opened_size(graph: Group, sizes: Mapping[str | None, _Size]) -> _Size:
    inner = [size for node in graph.nodes if (size := sizes.get(group_of(node)))]
    return _Size(
        len(graph.nodes) + sum(size.nodes for size in inner),
        len(graph.links) + sum(size.links for size in inner),
        1 + max((size.depth for size in inner), default=0),
    )
