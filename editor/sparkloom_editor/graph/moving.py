"""Dragging nodes, from the press to the edit that it makes."""

from PySide6.QtCore import QPointF

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import passes_on
from sparkloom_editor.graph.annotation_items import AnnotationItem
from sparkloom_editor.graph.layout import framed_by, inserted
from sparkloom_editor.graph.mirror import Mirror
from sparkloom_editor.graph.wire_items import WireItem
from sparkloom_sim.nodes import Family, Wire
from sparkloom_sim.nodes.annotations import Annotation


class NodeDrag:
    """The scene moves the selection. This carries what frames hold, and finds the wire to drop a node on."""

    def __init__(self, document: Document, mirror: Mirror) -> None:
        self._document = document
        selected, graph = document.selected, document.graph
        self._held = [mirror.nodes[node_id] for node_id in selected]
        frames = [node_id for node_id in selected if graph.node(node_id).type == "frame"]
        carried = {member for frame in frames for member in framed_by(graph, frame)} - set(selected)
        self._carried = [mirror.nodes[node_id] for node_id in carried]
        self._wire_kind = self._insertable()
        self._target: WireItem | None = None

    def _insertable(self) -> Wire | None:
        """The kind of wire that the one dragged node passes on, if it is not yet in such a wire."""
        if len(self._held) != 1:
            return None
        (item,) = self._held
        wire = Wire.VALUES if item.outline.family is Family.VALUE else Wire.PARTICLES
        sockets = [*item.inputs.values(), *item.outputs.values()]
        is_free = not any(socket.connected_pipes for socket in sockets if socket.port.wire is wire)
        return wire if is_free and passes_on(item.node.declaration, wire) else None

    def _travel(self) -> QPointF:
        return QPointF(self._held[0].pos() - QPointF(*self._held[0].node.at or (0, 0)))

    def move(self) -> None:
        for item in self._carried:
            item.setPos(QPointF(*item.node.at or (0, 0)) + self._travel())
        if self._wire_kind and not self._travel().isNull():
            item = self._held[0]
            under = [each for each in item.collidingItems() if isinstance(each, WireItem)]
            middle = item.sceneBoundingRect().center()
            self._aim_at(
                min(
                    (each for each in under if each.wire is self._wire_kind),
                    key=lambda each: (each.boundingRect().center() - middle).manhattanLength(),
                    default=None,
                )
            )

    def _aim_at(self, wire: WireItem | None) -> None:
        """The wire shows through the node, which would otherwise hide it."""
        for item, is_target in ((self._target, False), (wire, True)):
            if item:
                item.show_as_target(is_target)
        if wire is not self._target:
            self._held[0].setOpacity(0.7 if wire else 1)
        self._target = wire

    def cancel(self) -> None:
        self._aim_at(None)
        for item in self._held + self._carried:
            item.go_to_place()

    def drop(self) -> None:
        if not self._held or self._travel().isNull():
            return
        places = {item.node.id: (round(item.x()), round(item.y())) for item in self._held + self._carried}
        link = self._target.link if self._target else None
        self.cancel()
        if link:
            (node_id,) = places
            self._document.edit_graph(
                "Insert Node", lambda graph: inserted(graph.with_positions(places), node_id, link)
            )
        else:
            self._document.edit_graph("Move Nodes", lambda graph: graph.with_positions(places))


class Resize:
    """Dragging the corner of a note or a frame."""

    def __init__(self, document: Document, item: AnnotationItem, grabbed: QPointF) -> None:
        self._document, self._node_id = document, item.node.id
        self._origin = grabbed - item.body().bottomRight()

    def to(self, point: QPointF, *, dragging: bool) -> None:
        size = point - self._origin

        def change(graph: sl.Effect) -> sl.Effect:
            for param, length in ((Annotation.width, size.x()), (Annotation.height, size.y())):
                graph = graph.with_param(self._node_id, param.name, max(round(length), param.low))
            return graph

        self._document.edit_graph("Resize", change, dragging=dragging)
