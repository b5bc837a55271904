"""Finding places for nodes."""

import graphlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QRectF

import sparkloom_sim as sl
from sparkloom_editor.edits import next_in_stream, spliced
from sparkloom_editor.graph.outline import TITLE_HEIGHT, WIDTH, outlines
from sparkloom_sim.document import paste, ungroup
from sparkloom_sim.nodes import Wire

Place = tuple[float, float]

COLUMN = WIDTH + 32
GAP = 22
FRAME_PADDING = 12
LEAST_LINE = 6 * COLUMN  # nodes with no wires share lines at the bottom, at least this long


def with_every_node_placed(effect: sl.Effect) -> sl.Effect:
    """Lays out the nodes that have no place below those that have, inside groups too."""
    for name, group in effect.groups.items():
        if not all(node.at for node in group.nodes):
            effect = effect.with_group(name, _placed(effect.group(name)))
    return _placed(effect)


def _placed(effect: sl.Effect) -> sl.Effect:
    if all(node.at for node in effect.nodes):
        return effect
    top = max(
        (box.bottom() + GAP for node_id, box in _boxes(effect).items() if effect.node(node_id).at), default=0
    )
    return effect.with_positions(
        _arrange(effect, [node.id for node in effect.nodes if not node.at], top, GAP)
    )


def tidied(effect: sl.Effect) -> sl.Effect:
    """Each frame is drawn again round the nodes that it held."""
    frames = {
        node.id: held
        for node in effect.nodes
        if node.type == "frame" and (held := framed_by(effect, node.id))
    }
    gap = GAP + (TITLE_HEIGHT + 2 * FRAME_PADDING if frames else 0)
    effect = effect.with_positions(
        _arrange(effect, [each for each in effect.by_id if each not in frames], 0, gap)
    )
    for frame in sorted(frames, key=lambda each: len(frames[each])):  # inner ones first
        effect = with_frame_round(effect, frame, frames[frame])
    return effect


def framed_by(effect: sl.Effect, frame: str) -> list[str]:
    boxes = _boxes(effect)
    return [node_id for node_id, box in boxes.items() if node_id != frame and boxes[frame].contains(box)]


def with_frame_round(effect: sl.Effect, frame: str, members: Collection[str]) -> sl.Effect:
    if not members:
        return effect
    pad = FRAME_PADDING
    box = _bounds(effect, members).adjusted(-pad, -pad - TITLE_HEIGHT, pad, pad)
    effect = effect.with_param(frame, "width", box.width()).with_param(frame, "height", box.height())
    return effect.with_positions({frame: (box.x(), box.y())})


def place_beside(effect: sl.Effect, node_id: str, columns: int) -> Place:
    x, y = effect.node(node_id).at or (0, 0)
    return x + columns * COLUMN, y


def moved_clear(effect: sl.Effect, *node_ids: str) -> sl.Effect:
    """Moves nodes down together, no further than it takes for them to cover no others."""
    boxes = {
        each: box
        for each, box in _boxes(effect).items()
        if each in node_ids or effect.node(each).type != "frame"
    }
    moving = [boxes.pop(each) for each in node_ids]
    blocked = [  # the distances down at which one node would cover another
        (other.top() - box.bottom() - GAP / 2, other.bottom() - box.top() + GAP)
        for box in moving
        for other in boxes.values()
        if box.left() < other.right() + GAP / 2 and other.left() < box.right() + GAP / 2
    ]
    down = 0.0
    for start, end in sorted(blocked):
        if start < down < end:
            down = end
    return _shifted(effect, node_ids, 0, down)


def pasted(effect: sl.Effect, part: sl.Effect, corner: Place | None = None) -> sl.Effect:
    """Adds a fragment at a corner, or where it came from, and then below whatever is there."""
    box = _bounds(part, part.by_id)
    effect, added = paste(effect, part, (corner[0] - box.x(), corner[1] - box.y()) if corner else (0, 0))
    return moved_clear(effect, *added)


def extended(effect: sl.Effect, last: str, kinds: Mapping[str, Mapping[str, Any]]) -> sl.Effect:
    """Carries a stream on from its last node, through new nodes of these types and parameters."""
    for kind, params in kinds.items():
        node_id = effect.unused_id(kind)
        effect = effect.with_node(node_id, kind, place_beside(effect, last, 1), **params)
        effect = moved_clear(effect.with_link(sl.Link(last, "particles", node_id, "particles")), node_id)
        last = node_id
    return effect


def inserted(effect: sl.Effect, node_id: str, link: sl.Link) -> sl.Effect:
    """Splices a node into a wire, in line with the wire's source. What follows moves over to make room."""
    effect = spliced(effect, node_id, link)
    (x, _), (least_x, y) = effect.node(node_id).at or (0, 0), place_beside(effect, link.source, 1)
    effect = effect.with_positions(
        {node_id: (max(least_x, min(x, place_beside(effect, link.target, -1)[0])), y)}
    )
    return _with_room_for(effect, [node_id])


def ungrouped(effect: sl.Effect, node_id: str) -> sl.Effect:
    """The nodes start where the instance was. What follows moves over to make room."""
    x, y = effect.node(node_id).at or (0, 0)
    effect, added = ungroup(effect, node_id)
    box = _bounds(effect, added)
    return _with_room_for(_shifted(effect, added, x - box.x(), y - box.y()), added)


def _with_room_for(effect: sl.Effect, node_ids: Collection[str]) -> sl.Effect:
    onward = defaultdict(list)
    for link in effect.links:
        onward[link.source].append(link.target)
    start, reached = _bounds(effect, node_ids).left() - COLUMN, list(node_ids)
    for node_id in reached:  # events can lead back to what comes before, which stays
        later = {each for each in onward[node_id] if place_beside(effect, each, 0)[0] > start}
        reached += later.difference(reached)
    following = reached[len(node_ids) :]
    if following:
        short = _bounds(effect, node_ids).right() + COLUMN - WIDTH - _bounds(effect, following).left()
        effect = _shifted(effect, following, max(short, 0), 0)
    return moved_clear(effect, *node_ids, *following)


def _shifted(effect: sl.Effect, node_ids: Iterable[str], across: float, down: float) -> sl.Effect:
    places = {node_id: effect.node(node_id).at or (0, 0) for node_id in node_ids}
    return effect.with_positions(
        {each: (round(x + across), round(y + down)) for each, (x, y) in places.items()}
    )


def _boxes(effect: sl.Effect, node_ids: Iterable[str] | None = None) -> dict[str, QRectF]:
    return {
        node_id: QRectF(0, 0, shape.width, shape.height).translated(*place_beside(effect, node_id, 0))
        for node_id, shape in outlines(effect, node_ids).items()
    }


def _bounds(effect: sl.Effect, node_ids: Iterable[str]) -> QRectF:
    bounds = QRectF()
    for box in _boxes(effect, node_ids).values():
        bounds |= box
    return bounds


def _arrange(effect: sl.Effect, node_ids: Iterable[str], top: float, gap: float) -> dict[str, Place]:
    """Each stream reads from left to right on a line of its own, with the values that feed it below."""
    columns = _columns(effect)
    shapes = outlines(effect)
    onward = next_in_stream(effect)
    feeding = {link.source for link in effect.links if effect.wire(link) is Wire.VALUES}
    continued = set(onward.values())
    waiting = dict.fromkeys(node_ids)
    floors: defaultdict[int, float] = defaultdict(lambda: top)  # where each column is free from
    places = {}
    wired = {end for link in effect.links for end in (link.source, link.target)}
    loose = [each for each in waiting if each not in wired]
    for each in loose:
        del waiting[each]
    for first in sorted(waiting, key=lambda id: (id in continued, id not in onward, id not in feeding)):
        stream, node_id = [], first
        while node_id in waiting:
            del waiting[node_id]
            stream.append(node_id)
            node_id = onward.get(node_id, "")
        y = max((floors[columns[member]] for member in stream), default=top)
        for member in stream:
            places[member] = (float(columns[member] * COLUMN), y)
            floors[columns[member]] = y + shapes[member].height + gap
    left, right = min(floors, default=0) * COLUMN, max(LEAST_LINE, max(floors, default=0) * COLUMN)
    x, y = float(left), max(floors.values(), default=top)
    floor = y
    for each in loose:
        if x > right:
            x, y = left, floor
        places[each] = (x, y)
        x, floor = x + shapes[each].width + COLUMN - WIDTH, max(floor, y + shapes[each].height + gap)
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
