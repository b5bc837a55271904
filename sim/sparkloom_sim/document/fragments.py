"""Copying part of one effect into another."""

from collections.abc import Iterable
from dataclasses import replace

from sparkloom_sim.document.effect import Effect
from sparkloom_sim.document.graph import Node
from sparkloom_sim.document.groups import Group, group_of, inner_first, uses
from sparkloom_sim.document.names import numbered
from sparkloom_sim.nodes.grouping import GROUP_PREFIX


def fragment(effect: Effect, node_ids: Iterable[str]) -> Effect:
    """Some nodes, the wires among them, and the groups that they use."""
    part = effect.without_nodes(effect.by_id.keys() - set(node_ids))
    used: dict[str, Group] = {}
    pending = list(part.nodes)
    while pending:
        if (name := group_of(pending.pop())) and name in effect.groups and name not in used:
            used[name] = effect.groups[name]
            pending += used[name].nodes
    return Effect(nodes=part.nodes, links=part.links, groups=used, folder=effect.folder)


def paste(effect: Effect, part: Effect, offset: tuple[float, float] = (0, 0)) -> tuple[Effect, list[str]]:
    """Adds a fragment, and returns its nodes' ids too. Ids and group names that are taken get a number."""
    groups, types = dict(effect.groups), dict[str, str]()

    def retyped(nodes: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(replace(node, type=types.get(node.type, node.type)) for node in nodes)

    for name in inner_first(uses(part.groups)):
        group = part.groups[name]._replace(nodes=retyped(part.groups[name].nodes))
        names = numbered(name, " ")
        types[GROUP_PREFIX + name] = GROUP_PREFIX + next(
            each for each in names if groups.setdefault(each, group) == group
        )
    ids = effect.unused_ids(list(part.by_id))
    nodes = [
        replace(node, id=ids[node.id], at=node.at and (node.at[0] + offset[0], node.at[1] + offset[1]))
        for node in retyped(part.nodes)
    ]
    links = [link._replace(source=ids[link.source], target=ids[link.target]) for link in part.links]
    return effect.with_graph([*effect.nodes, *nodes], [*effect.links, *links], groups), list(ids.values())
