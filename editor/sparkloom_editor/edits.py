"""Edits that take more than one call on the effect, so that they do what the user meant."""

import random
from collections.abc import Iterable
from dataclasses import replace

import sparkloom_sim as sl
from sparkloom_sim.document import fragment, group_of
from sparkloom_sim.nodes import NodeType, Wire
from sparkloom_sim.nodes.grouping import GROUP_PREFIX, port_name

USEFUL_BURST = 20


def starter() -> sl.Effect:
    """A new effect: the shortest chain that shows something worth changing."""
    return (
        sl.Effect()
        .with_node("emitter", "emitter")
        .with_node("colour_over_life", "colour_over_life")
        .with_node("sprites", "sprites")
        .with_link(sl.Link("emitter", "particles", "colour_over_life", "particles"))
        .with_link(sl.Link("colour_over_life", "particles", "sprites", "particles"))
    )


def connected(effect: sl.Effect, link: sl.Link) -> sl.Effect:
    """Adds a wire. A triggered emitter emits its burst for each event, so it gets one if it has none."""
    wired, target = effect.with_link(link), effect.node(link.target)
    is_first_trigger = link.input == "trigger" and "trigger" not in effect.wired_inputs(target.id)
    if is_first_trigger and target.declaration and target.params.get("burst") == 0:
        return wired.with_param(target.id, "burst", USEFUL_BURST)
    return wired


def disconnected(effect: sl.Effect, links: list[sl.Link]) -> sl.Effect:
    for link in links:
        effect = effect.without_link(link)
    return effect


def links_into(effect: sl.Effect, node_id: str, port: str) -> list[sl.Link]:
    return [link for link in effect.links if (link.target, link.input) == (node_id, port)]


def next_in_stream(effect: sl.Effect) -> dict[str, str]:
    """For each node, the one that its particles go on to."""
    return {link.source: link.target for link in effect.links if effect.wire(link) is Wire.PARTICLES}


def stream_from(effect: sl.Effect, node_id: str) -> list[str]:
    onward, stream = next_in_stream(effect), [node_id]
    while stream[-1] in onward:
        stream.append(onward[stream[-1]])
    return stream


def healed_without(effect: sl.Effect, node_ids: Iterable[str]) -> sl.Effect:
    """Removes nodes, and joins up each stream that passed through them."""
    gone = set(node_ids)
    streams = [link for link in effect.links if effect.wire(link) is Wire.PARTICLES]
    onward = {link.source: link for link in streams if link.source in gone}
    bridges = []
    for link in streams:
        end: sl.Link | None = link
        while end and end.target in gone:
            end = onward.get(end.target)
        if end and end is not link and link.source not in gone:
            bridges.append(link._replace(target=end.target, input=end.input))
    rest = effect.without_nodes(gone)
    return rest.with_graph(rest.nodes, [*rest.links, *bridges])


def port_for(kind: type[NodeType], wire: Wire, *, is_input: bool) -> str | None:
    """Where a node takes or gives a wire when the user has not said. A value may go to a parameter."""
    names = [port.name for port in (kind.inputs if is_input else kind.outputs) if port.wire is wire]
    if is_input and wire is Wire.VALUES:
        defaults = {name: param.default for name, param in kind.params.items()}
        names += [param.name for param in kind.relevant(defaults, frozenset()) if "wire" in param.modes]
    return next(iter(names), None)


def passes_on(kind: type[NodeType] | None, wire: Wire) -> bool:
    """Whether a node of this type could sit in the middle of such a wire."""
    sides = (port_for(kind, wire, is_input=side) for side in (True, False)) if kind else (None,)
    return wire is not Wire.EVENTS and all(sides)


def spliced(effect: sl.Effect, node_id: str, link: sl.Link) -> sl.Effect:
    """Puts a node in the middle of a wire."""
    kind, wire = effect.node(node_id).declaration, effect.wire(link)
    into, out = (port_for(kind, wire, is_input=side) if kind else None for side in (True, False))
    if not into or not out:
        raise sl.EffectError(f"that node cannot pass {wire} on.")
    return (
        effect.without_link(link)
        .with_link(link._replace(target=node_id, input=into))
        .with_link(link._replace(source=node_id, output=out))
    )


def without_unused_groups(effect: sl.Effect) -> sl.Effect:
    return effect.with_graph(effect.nodes, effect.links, fragment(effect, effect.by_id).groups)


def with_group_renamed(effect: sl.Effect, old: str, new: str) -> sl.Effect:
    """Instances keep their ids, and so their randomness."""
    if new != old and new in effect.groups:
        raise sl.EffectError(f"there is already a group called '{new}'.")

    def followed(nodes: Iterable[sl.Node]) -> tuple[sl.Node, ...]:
        return tuple(
            replace(node, type=GROUP_PREFIX + new) if group_of(node) == old else node for node in nodes
        )

    groups = {
        new if name == old else name: group._replace(nodes=followed(group.nodes))
        for name, group in effect.groups.items()
    }
    return effect.with_graph(followed(effect.nodes), effect.links, groups)


def another_seed(seed: int) -> int:
    return next(other for other in random.sample(range(1, 10_000), 2) if other != seed)


def rerolled(effect: sl.Effect) -> sl.Effect:
    return effect.with_setting("seed", another_seed(effect.settings.seed))


def id_for(effect: sl.Effect, kind: type[NodeType]) -> str:
    return effect.unused_id(port_name(kind.type.removeprefix(GROUP_PREFIX)).lower())
