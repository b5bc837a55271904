"""Adding a node by name, wired to whatever the gesture pointed at."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QPoint, QPointF

import sparkloom_sim as sl
from sparkloom_editor.document import Change, Document
from sparkloom_editor.edits import connected, id_for, passes_on, port_for, spliced
from sparkloom_editor.graph.canvas import Canvas
from sparkloom_editor.graph.layout import Place, extended, inserted, moved_clear, place_beside
from sparkloom_editor.graph.outline import HEADER_HEIGHT, ROW_HEIGHT, WIDTH
from sparkloom_editor.graph.wire_items import Socket
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.chooser import Chooser, Option
from sparkloom_sim.nodes import Family, NodeType, Wire
from sparkloom_sim.nodes.grouping import GROUP_PREFIX, Boundary
from sparkloom_sim.nodes.sources import Built

Kind = type[NodeType]
Settle = Callable[[sl.Effect, str], sl.Effect]  # wires and places the node that was just added


class NodeSearch(Chooser):
    """The popup that lists node types."""


def type_options(kinds: Iterable[Kind], choose: Callable[[Kind], object]) -> list[Option]:
    return [
        Option(
            kind.label,
            kind.family.value,
            partial(choose, kind),
            kind.help,
            kind.synonyms,
            theme.family_icon(kind.family),
        )
        for kind in kinds
    ]


class Adder:
    def __init__(self, canvas: Canvas, document: Document) -> None:
        self._canvas, self._document = canvas, document

    def search_at(self, point: QPoint) -> None:
        self._search(point, "Search for a node", self._kinds(), self.centred_on(point), moved_clear)

    def search_into(self, link: sl.Link, point: QPoint) -> None:
        wire = self._document.graph.wire(link)
        kinds = _values_first(wire, [kind for kind in self._kinds() if passes_on(kind, wire)])
        if not kinds:
            self.search_at(point)
            return
        place = place_beside(self._document.graph, link.source, 1)
        self._search(point, "Search for a node to insert", kinds, place, partial(inserted, link=link))

    def search_from(self, anchor: Socket, point: QPoint) -> None:
        """For a new wire that was let go over nothing."""
        wire, held, is_input = anchor.port.wire, (anchor.node_id, anchor.port.name), anchor.is_input
        was_feeding = [
            item.link for item in anchor.connected_pipes if wire is Wire.PARTICLES and not is_input
        ]

        def join(graph: sl.Effect, node_id: str) -> sl.Effect:
            kind = graph.node_types[graph.node(node_id).type]
            if was_feeding and passes_on(kind, wire):  # rather than cut off the rest of the stream
                return moved_clear(spliced(graph, node_id, was_feeding[0]), node_id)
            end = node_id, port_for(kind, wire, is_input=not is_input) or ""
            return moved_clear(
                connected(graph, sl.Link(*end, *held) if is_input else sl.Link(*held, *end)), node_id
            )

        kinds = _values_first(
            wire, [kind for kind in self._kinds() if port_for(kind, wire, is_input=not is_input)]
        )
        corner = self._canvas.mapToScene(point) - QPointF(WIDTH * is_input, HEADER_HEIGHT + ROW_HEIGHT / 2)
        prompt = f"Search for a node that {'gives' if is_input else 'takes'} {wire}"
        self._search(point, prompt, kinds, (corner.x(), corner.y()), join)

    def centred_on(self, point: QPoint) -> Place:
        corner = self._canvas.mapToScene(point) - QPointF(WIDTH, HEADER_HEIGHT) / 2
        return round(corner.x()), round(corner.y())

    def add(self, place: Place, kind: Kind, settle: Settle = moved_clear, **params: object) -> bool:
        node_id = id_for(self._document.graph, kind)

        def change(graph: sl.Effect) -> sl.Effect:
            graph = settle(graph.with_node(node_id, kind.type, place, **params), node_id)
            if issubclass(kind, Built) and not any(link.source == node_id for link in graph.links):
                return extended(graph, node_id, kind.followers)
            return graph

        if is_added := self.bring(f"Add {kind.label}", change):
            self._document.select_local([node_id])
        return is_added

    def bring(self, label: str, change: Change) -> bool:
        """Makes an edit, then selects and shows the nodes that it added."""
        before = self._document.graph.by_id
        if not self._document.edit_graph(label, change):
            return False
        self._document.select_local(self._document.graph.by_id.keys() - before.keys())
        self._canvas.setFocus()
        self._canvas.reveal(self._canvas.area_of(self._canvas.selected_nodes()))
        return True

    def _kinds(self) -> list[Kind]:
        """A group's ports are offered only inside one, and no group is offered inside itself."""
        entered = [GROUP_PREFIX + name for name in self._document.group_names]
        return [
            kind
            for kind in self._document.graph.node_types.values()
            if kind.type not in entered and (entered or not issubclass(kind, Boundary))
        ]

    def _search(self, point: QPoint, prompt: str, kinds: list[Kind], place: Place, settle: Settle) -> None:
        popup = NodeSearch(self._canvas, prompt, type_options(kinds, partial(self.add, place, settle=settle)))
        popup.open_at(self._canvas.viewport().mapToGlobal(point) - QPoint(40, 20))


def _values_first(wire: Wire, kinds: list[Kind]) -> list[Kind]:
    return sorted(kinds, key=lambda kind: wire is Wire.VALUES and kind.family is not Family.VALUE)
