"""Finding places for nodes."""

import graphlib
from collections import defaultdict
from collections.abc import Iterable

import sparkloom_sim as sl
from sparkloom_editor.graph.outline import WIDTH, outlines
from sparkloom_sim.nodes import Wire

Place = tuple[float, float]

COLUMN = WIDTH + 32
GAP = 28


def with_every_node_placed(effect: sl.Effect) -> sl.Effect:
    """Lays out the nodes that have no place, below those that have."""
    shapes = outlines(effect)
    top = max((node.at[1] + shapes[node.id].height + GAP for node in effect.nodes if node.at), default=0)
    return effect.with_positions(_arrange(effect, [node.id for node in effect.nodes if not node.at], top))


def tidied(effect: sl.Effect) -> sl.Effect:
    return effect.with_positions(_arrange(effect, effect.by_id, 0))


def free_place(effect: sl.Effect, wanted: Place) -> Place:
    """The wanted place, or the first one below it where a new node covers no other."""
    x, y = wanted
    shapes = outlines(effect)
    near = [
        (node.at[1], shapes[node.id].height)
        for node in effect.nodes
        if node.at and abs(node.at[0] - x) < WIDTH
    ]
    for top, height in sorted(near):
        if top - 3 * GAP < y < top + height:
            y = top + height + GAP
    return round(x), round(y)


def place_left_of(effect: sl.Effect, node_id: str) -> Place:
    x, y = effect.node(node_id).at or (0, 0)
    return free_place(effect, (x - COLUMN, y))


def _arrange(effect: sl.Effect, node_ids: Iterable[str], top: float) -> dict[str, Place]:
    """Each stream reads from left to right on a line of its own, with the values that feed it below."""
    columns = _columns(effect)
    shapes = outlines(effect)
    onward = {link.source: link.target for link in effect.links if effect.wire(link) is Wire.PARTICLES}
    feeding = {link.source for link in effect.links if effect.wire(link) is Wire.VALUES}
    continued = set(onward.values())
    waiting = dict.fromkeys(node_ids)
    floors: defaultdict[int, float] = defaultdict(lambda: top)  # where each column is free from
    places = {}
    for first in sorted(waiting, key=lambda id: (id in continued, id not in onward, id not in feeding)):
        stream, node_id = [], first
        while node_id in waiting:
            del waiting[node_id]
            stream.append(node_id)
            node_id = onward.get(node_id, "")
        y = max((floors[columns[member]] for member in stream), default=top)
        for member in stream:
            places[member] = (float(columns[member] * COLUMN), y)
            floors[columns[member]] = y + shapes[member].height + GAP
    return places


def _columns(effect: sl.Effect) -> dict[str, int]:
    """A stream starts right of its trigger, and a value sits just left of the first node that reads it."""
    links = list(effect.links)
    try:
        upstream_first = _in_order(effect, links)
    except graphlib.CycleError:  # only events can form a circle
        links = [link for link in links if effect.wire(link) is not Wire.EVENTS]
        upstream_first = _in_order(effect, links)
    followers: defaultdict[str, list[str]] = defaultdict(list)
    readers: defaultdict[str, list[str]] = defaultdict(list)
    for link in links:
        (readers if effect.wire(link) is Wire.VALUES else followers)[link.source].append(link.target)
    columns = dict.fromkeys(upstream_first, 0)
    for node_id in upstream_first:
        for follower in followers[node_id]:
            columns[follower] = max(columns[follower], columns[node_id] + 1)
    for node_id in reversed(upstream_first):
        if readers[node_id] and not followers[node_id]:
            columns[node_id] = min(columns[reader] for reader in readers[node_id]) - 1
    return columns


def _in_order(effect: sl.Effect, links: Iterable[sl.Link]) -> list[str]:
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter(dict.fromkeys(effect.by_id, ()))
    for link in links:
        order.add(link.target, link.source)
    return list(order.static_order())
