"""Edits that move nodes into and out of groups, and the flat graph that the compiler sees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import fmean
from types import MappingProxyType

from sparkloom_sim.document.effect import Effect
from sparkloom_sim.document.graph import Link, Node
from sparkloom_sim.document.groups import Group, check_opened_links, group_of
from sparkloom_sim.document.names import unused_name
from sparkloom_sim.errors import EffectError
from sparkloom_sim.nodes import PARTICLES, Wire
from sparkloom_sim.nodes.grouping import GROUP_PREFIX, Boundary, port_name
from sparkloom_sim.params import Colour, Vector

_End = tuple[str, str]  # a node and a port
_MARGIN = 260  # between a group's nodes and the ports that are made for it


def flattened(effect: Effect) -> Effect:
    """The effect with every group opened out. A node inside an instance has the id "instance/node"."""
    graph = Group(effect.nodes, effect.links)
    while instances := [node for node in graph.nodes if group_of(node) in effect.groups]:
        graph = _opened(effect, graph, instances, lambda instance, inner: f"{instance}/{inner}")
    return (
        replace(effect, nodes=graph.nodes, links=graph.links) if graph.nodes is not effect.nodes else effect
    )


def ungroup(effect: Effect, node_id: str) -> tuple[Effect, list[str]]:
    """Replaces an instance with copies of what is inside. Returns their ids too."""
    instance = effect.node(node_id)
    if (name := group_of(instance)) is None or name not in effect.groups:
        raise EffectError("is not a group.", node=node_id)
    ids = effect.unused_ids([node.id for node in effect.groups[name].nodes])
    graph = _opened(effect, Group(effect.nodes, effect.links), [instance], lambda _, inner: ids[inner])
    added = [node for node in graph.nodes if node.id not in effect.by_id]
    opened = effect.with_graph(graph.nodes, graph.links)
    if instance.at and (centre := _centre(added)):
        (x, y), (from_x, from_y) = instance.at, centre
        opened = opened.with_positions(
            {node.id: (node.at[0] + x - from_x, node.at[1] + y - from_y) for node in added if node.at}
        )
    return opened, [node.id for node in added]


def _opened(effect: Effect, graph: Group, instances: list[Node], rename: Callable[[str, str], str]) -> Group:
    """Opens one level. Each port of an instance becomes a junction that wires are spliced through."""
    opening = {instance.id for instance in instances}
    nodes = [node for node in graph.nodes if node.id not in opening]
    wires: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
        (
            (link.source, link.output, *["out"] * (link.source in opening)),
            (link.target, link.input, *["in"] * (link.target in opening)),
        )
        for link in graph.links
    ]
    fed = {(link.target, link.input) for link in graph.links}
    for instance in instances:
        group, junctions, overridden = effect.groups[group_of(instance) or ""], {}, set()
        for node in group.nodes:
            if node.declaration and issubclass(node.declaration, Boundary):
                junctions[node.id] = (
                    instance.id,
                    port_name(node.params["name"]),
                    "in" if node.declaration.outputs else "out",
                )
                continue
            params, inner_id = node.params, rename(instance.id, node.id)
            if node.type == "parameter" and instance.declaration:
                key, kind = port_name(params["name"]), params["kind"]
                if type(instance.declaration.params[key]) is type(
                    node.declaration and node.declaration.params[kind]
                ):
                    params = MappingProxyType({**params, kind: instance.params[key]})
                if (instance.id, key) in fed:
                    wires.append(((instance.id, key, "in"), (inner_id, kind)))
                    overridden.add((node.id, kind))
            nodes.append(replace(node, id=inner_id, params=params, muted=node.muted or instance.muted))
        wires += [
            (
                junctions.get(link.source) or (rename(instance.id, link.source), link.output),
                junctions.get(link.target) or (rename(instance.id, link.target), link.input),
            )
            for link in group.links
            if (link.target, link.input) not in overridden
        ]
    return Group(tuple(nodes), tuple(sorted(set(_spliced(wires)))))


def _spliced(wires: list[tuple[tuple[str, ...], tuple[str, ...]]]) -> Iterator[Link]:
    onward = defaultdict(list)
    for source, target in wires:
        onward[source].append(target)
    followed = 0  # a port joins each wire that enters it to each that leaves, so a few can make millions
    for source in [end for end in onward if len(end) == 2]:
        pending, seen = list(onward[source]), set()
        while pending:
            check_opened_links(followed := followed + 1)
            if len(target := pending.pop()) == 2:
                yield Link(*source, *target)
            elif target not in seen:
                seen.add(target)
                pending += onward.get(target, ())


def group_nodes(effect: Effect, node_ids: Iterable[str], name: str) -> tuple[Effect, str]:
    """Moves nodes into a new group, with a port for each wire that crossed. Returns the instance's id too."""
    members = [effect.node(node_id) for node_id in dict.fromkeys(node_ids)]
    ids = {node.id for node in members}
    if not members or any(node.declaration and issubclass(node.declaration, Boundary) for node in members):
        raise EffectError("choose some nodes to group, and none of a group's own ports.")
    if name in effect.groups:
        raise EffectError(f"there is already a group called '{name}'.")
    inside = effect.without_nodes(effect.by_id.keys() - ids)
    instance_id = effect.unused_id(port_name(name).lower())
    entering: dict[_End, list[Link]] = defaultdict(list)
    leaving: dict[_End, list[Link]] = defaultdict(list)
    for link in effect.links:
        if link.target in ids and link.source not in ids:
            entering[link.target, link.input].append(link)
        elif link.source in ids and link.target not in ids:
            leaving[link.source, link.output].append(link)
    for node in members:  # the loose ends of a stream get ports too, so that the group is useful elsewhere
        inputs, outputs = (
            (node.declaration.inputs, node.declaration.outputs) if node.declaration else ((), ())
        )
        if PARTICLES in inputs and PARTICLES.name not in inside.wired_inputs(node.id):
            entering.setdefault((node.id, PARTICLES.name), [])
        if PARTICLES in outputs and all(link[:2] != (node.id, PARTICLES.name) for link in inside.links):
            leaving.setdefault((node.id, PARTICLES.name), [])

    crossing = []
    for ends, is_input in ((entering, True), (leaving, False)):
        taken = {port_name(node.params["name"]) for node in members if node.type == "parameter" and is_input}
        for row, (end, links) in enumerate(ends.items()):
            port = unused_name(end[1], taken)
            taken.add(port)
            xs, ys = zip(*[node.at or (0, 0) for node in members], strict=True)
            at = (min(xs) - _MARGIN if is_input else max(xs) + _MARGIN, min(ys) + 120 * row)
            inside = _with_port(
                inside, end, effect.wire(links[0]) if links else Wire.PARTICLES, port, at, is_input=is_input
            )
            crossing += [
                link._replace(target=instance_id, input=port)
                if is_input
                else link._replace(source=instance_id, output=port)
                for link in links
            ]
    grouped = (
        effect.without_nodes(ids)
        .with_group(name, inside)
        .with_node(instance_id, GROUP_PREFIX + name, _centre(members))
    )
    return grouped.with_graph(grouped.nodes, [*grouped.links, *crossing]), instance_id


def _with_port(
    inside: Effect, end: _End, wire: Wire, name: str, at: tuple[float, float], *, is_input: bool
) -> Effect:
    node_id = inside.unused_id(f"{name}_{'in' if is_input else 'out'}")
    if wire is Wire.VALUES and is_input:
        target = inside.node(end[0])
        param = target.declaration.params.get(end[1]) if target.declaration else None
        kind = "vector" if isinstance(param, Vector) else "colour" if isinstance(param, Colour) else "number"
        value = {} if param is None or target.params[end[1]] is None else {kind: target.params[end[1]]}
        return inside.with_node(node_id, "parameter", at, name=name, kind=kind, **value).with_link(
            Link(node_id, "value", *end)
        )
    port = "value" if wire is Wire.VALUES else str(wire)
    inside = inside.with_node(node_id, f"{port}_{'in' if is_input else 'out'}", at, name=name)
    return inside.with_link(Link(node_id, port, *end) if is_input else Link(*end, node_id, port))


def _centre(nodes: Iterable[Node]) -> tuple[float, float] | None:
    places = [node.at for node in nodes if node.at]
    return (fmean(x for x, _ in places), fmean(y for _, y in places)) if places else None
