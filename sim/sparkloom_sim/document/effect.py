"""The immutable effect. Each edit returns a new one, or raises EffectError and changes nothing."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from sparkloom_sim.document.graph import Link, Node, check_counts, check_links, exclusive_end, wire_of
from sparkloom_sim.document.groups import Group, check_size, declaration_of, refreshed, with_ports_renamed
from sparkloom_sim.document.names import numbered
from sparkloom_sim.document.settings import SETTINGS, Settings
from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.locations import located
from sparkloom_sim.nodes import NodeType, Wire, catalogue
from sparkloom_sim.nodes.grouping import GROUP_PREFIX
from sparkloom_sim.params import Asset, Param, Text

MOST_NESTED_LISTS = 64
NAME = Text("Untitled", "What the effect is called.").changed(name="name")


@dataclass(frozen=True)
class Effect:
    name: str = NAME.default
    settings: Settings = field(default_factory=Settings)
    nodes: tuple[Node, ...] = ()
    links: tuple[Link, ...] = ()
    groups: Mapping[str, Group] = field(default_factory=dict)
    folder: Path = field(default_factory=Path, compare=False)  # where relative asset paths start
    schema: str = field(default="", compare=False)  # the file's "$schema", which is for text editors

    @cached_property
    def by_id(self) -> Mapping[str, Node]:
        return {node.id: node for node in self.nodes}

    def node(self, node_id: str) -> Node:
        if node_id not in self.by_id:
            raise EffectError(f"there is no node '{node_id}'. {suggest(node_id, self.by_id)}")
        return self.by_id[node_id]

    def wire(self, link: Link) -> Wire:
        """What a link carries."""
        return wire_of(self.by_id, link)

    def wired_inputs(self, node_id: str) -> frozenset[str]:
        return frozenset(link.input for link in self.links if link.target == node_id)

    @property
    def assets(self) -> list[tuple[Node, Asset, str]]:
        """Each parameter that names a file, with its node and the path."""
        return [
            (node, param, node.params[name])
            for node in itertools.chain(self.nodes, *[group.nodes for group in self.groups.values()])
            if node.declaration
            for name, param in node.declaration.params.items()
            if isinstance(param, Asset) and param.is_file(node.params[name])
        ]

    @property
    def files(self) -> list[str]:
        """The paths of the meshes and images that its nodes name."""
        return [path for _, _, path in self.assets]

    def with_files(self, moved: Mapping[str, str]) -> Effect:
        """Follows files from their old paths to their new ones."""
        changes: dict[int, dict[str, str]] = {}
        for node, param, path in self.assets:
            changes.setdefault(id(node), {})[param.name] = moved.get(path, path)

        def follow(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
            return tuple(
                replace(node, params=MappingProxyType({**node.params, **changes.get(id(node), {})}))
                for node in nodes
            )

        groups = {name: Group(follow(group.nodes), group.links) for name, group in self.groups.items()}
        return replace(self, nodes=follow(self.nodes), groups=groups)

    @cached_property
    def node_types(self) -> Mapping[str, type[NodeType]]:
        """The catalogue, and this effect's groups."""
        groups = [declaration_of(name, group) for name, group in self.groups.items()]
        return {**catalogue(), **{declaration.type: declaration for declaration in groups}}

    def unused_id(self, stem: str) -> str:
        return self.unused_ids([stem])[stem]

    def unused_ids(self, wanted: Iterable[str]) -> dict[str, str]:
        """For each id, itself if it is free, or else itself with a number."""
        taken, chosen = set(self.by_id), {}
        for id in wanted:
            stem = re.sub(r"_\d+$", "", id)[:190]
            names = numbered(id, stem=stem)
            chosen[id] = next(name for name in names if name not in taken)
            taken.add(chosen[id])
        return chosen

    def group(self, name: str) -> Effect:
        """A group's definition, to look at and edit like any effect."""
        if name not in self.groups:
            raise EffectError(f"there is no group '{name}'. {suggest(name, self.groups)}")
        return replace(self, nodes=self.groups[name].nodes, links=self.groups[name].links)

    def with_group(self, name: str, definition: Effect) -> Effect:
        """Adds or replaces a group, and updates its instances. Groups made inside it come along."""
        new = Group(definition.nodes, definition.links)
        follow = partial(with_ports_renamed, name=name, old=self.groups.get(name, new), new=new)
        groups = {key: follow(group) for key, group in {**self.groups, **definition.groups}.items()}
        return self.with_graph(*follow(Group(self.nodes, self.links)), groups | {name: new})

    def with_graph(
        self, nodes: Iterable[Node], links: Iterable[Link], groups: Mapping[str, Group] | None = None
    ) -> Effect:
        """With new `groups`, a wire to a port that an instance no longer has is dropped."""
        graph = Group(tuple(nodes), tuple(sorted(set(links))))
        check_nodes(graph.nodes)
        if groups is not None:
            graph, groups = refreshed(graph, groups)
        effect = replace(
            self, nodes=graph.nodes, links=graph.links, groups=self.groups if groups is None else groups
        )
        check_links(effect.by_id, effect.links)
        check_size(graph, effect.groups)
        return effect

    def with_node_name(self, node_id: str, name: str) -> Effect:
        return self._with_changed({node_id: replace(self.node(node_id), name=NAME.parse(name))})

    def with_muted(self, node_ids: Iterable[str], muted: bool) -> Effect:
        """A muted node does nothing, but still passes its particles on."""
        return self._with_changed({id: replace(self.node(id), muted=muted) for id in node_ids})

    def with_name(self, name: str) -> Effect:
        return replace(self, name=NAME.parse(name))

    def with_setting(self, name: str, value: Any) -> Effect:
        return replace(
            self, settings=replace(self.settings, **parse_params(SETTINGS, {name: value}, self.folder))
        )

    def with_param(self, node_id: str, name: str, value: Any) -> Effect:
        """`value` is spelled as in a file, or is a Range, Keys or tuple of Key."""
        node = self.node(node_id)
        if node.declaration is None:
            raise EffectError(f"its type, '{node.type}', is unknown.", node=node_id)
        changed = parse_params(node.declaration.params, {name: value}, self.folder, node_id)
        return self._with_changed(
            {node_id: replace(node, params=MappingProxyType({**node.params, **changed}))}
        )

    @property
    def parameters(self) -> dict[str, Any]:
        """The exposed parameters: the value of each Parameter node, by its name."""
        return {node.params["name"]: node.params[node.params["kind"]] for node in self._parameter_nodes()}

    def with_parameter(self, name: str, value: Any) -> Effect:
        """Sets every Parameter node of that name."""
        if name not in self.parameters:
            raise EffectError(f"the effect exposes no parameter '{name}'. {suggest(name, self.parameters)}")
        effect = self
        for node in self._parameter_nodes():
            if node.params["name"] == name:
                effect = effect.with_param(node.id, node.params["kind"], value)
        return effect

    def _parameter_nodes(self) -> list[Node]:
        return [node for node in self.nodes if node.type == "parameter"]

    def with_positions(self, positions: Mapping[str, tuple[float, float]]) -> Effect:
        """Moves nodes in the graph view."""
        return self._with_changed(
            {id: replace(self.node(id), at=(float(x), float(y))) for id, (x, y) in positions.items()}
        )

    def with_node(
        self, node_id: str, type: str, at: tuple[float, float] | None = None, /, **params: Any
    ) -> Effect:
        types = self.node_types if type.startswith(GROUP_PREFIX) else catalogue()
        if type not in types:
            raise EffectError(f"unknown node type '{type}'. {suggest(type, types)}", node=node_id)
        nodes = (*self.nodes, make_node(node_id, type, params, at, self.folder, types))
        check_nodes(nodes)
        check_size(Group(nodes, self.links), self.groups)
        return replace(self, nodes=nodes)

    def without_nodes(self, node_ids: Iterable[str]) -> Effect:
        """Removes nodes and their wires."""
        gone = {self.node(node_id).id for node_id in node_ids}
        return replace(
            self,
            nodes=tuple(node for node in self.nodes if node.id not in gone),
            links=tuple(link for link in self.links if gone.isdisjoint((link.source, link.target))),
        )

    def with_link(self, link: Link) -> Effect:
        """Adds a wire, in place of any that holds the same particle output or value input."""
        if link in self.links:
            return self
        end = exclusive_end(link, self.wire(link))
        kept = [old for old in self.links if end is None or exclusive_end(old, self.wire(old)) != end]
        links = tuple(sorted([*kept, link]))
        check_links(self.by_id, links)
        check_size(Group(self.nodes, links), self.groups)
        return replace(self, links=links)

    def without_link(self, link: Link) -> Effect:
        return replace(self, links=tuple(old for old in self.links if old != link))

    def _with_changed(self, changed: Mapping[str, Node]) -> Effect:
        return replace(self, nodes=tuple(changed.get(node.id, node) for node in self.nodes))


def parse_params(
    declared: Mapping[str, Param[Any]], raw: Mapping[str, Any], folder: Path, node_id: str | None = None
) -> dict[str, Any]:
    parsed = {}
    for name, value in raw.items():
        try:
            if name not in declared:
                raise EffectError(f"there is no such parameter. {suggest(name, declared)}")
            parsed[name] = declared[name].parse(os.fspath(value) if isinstance(value, Path) else value)
        except EffectError as error:
            raise error.within(node=node_id, param=name) from None
        if isinstance(param := declared[name], Asset) and param.is_file(parsed[name]):
            parsed[name] = located(parsed[name], folder)
    return parsed


def make_node(
    node_id: str,
    type: str,
    params: Mapping[str, Any],
    at: tuple[float, float] | None,
    folder: Path,
    types: Mapping[str, type[NodeType]],
) -> Node:
    if not re.fullmatch(r"[^/\x00-\x1f\ud800-\udfff]{1,200}", node_id):
        raise EffectError(f"a node id is one line of 1 to 200 characters with no /, not {node_id[:200]!r}.")
    if not re.fullmatch(r"[^\x00-\x1f\ud800-\udfff]{0,200}", type):
        raise EffectError(f"a node type is one line of at most 200 characters, not {type[:200]!r}.")
    if declaration := types.get(type):
        defaults = {name: param.default for name, param in declaration.params.items()}
        params = defaults | parse_params(declaration.params, params, folder, node_id)
    else:
        _check_nesting(params)
    group_type = declaration if type.startswith(GROUP_PREFIX) else None
    return Node(node_id, type, MappingProxyType(dict(params)), at, group_type=group_type)


def _check_nesting(value: Any, depth: int = 0) -> None:
    """The parameters of an unknown type are kept as they came, and must not be too deep to save."""
    if depth > MOST_NESTED_LISTS:
        raise EffectError(f"its parameters are nested more than {MOST_NESTED_LISTS} deep.")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_nesting(item, depth + 1)


def check_nodes(nodes: tuple[Node, ...]) -> None:
    check_counts(nodes=len(nodes))
    seen = set()
    for node in nodes:
        if node.id in seen:
            raise EffectError("two nodes have this id.", node=node.id)
        seen.add(node.id)
