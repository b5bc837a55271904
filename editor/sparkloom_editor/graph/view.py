"""The graph panel. It mirrors the document, and turns each gesture into an edit of it."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QLineF, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import disconnected
from sparkloom_editor.graph.annotation_items import AnnotationItem
from sparkloom_editor.graph.canvas import Canvas
from sparkloom_editor.graph.mirror import Mirror
from sparkloom_editor.graph.moving import NodeDrag, Resize
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.search import Adder
from sparkloom_editor.graph.wire_items import Socket, WireItem
from sparkloom_editor.graph.wiring import WireDrag
from sparkloom_editor.ui.widgets import float_over, label

LEGIBLE_ZOOM = 0.72
EMPTY_HINT = "Press Tab to add a node. An effect starts with an Emitter and ends in Sprites."


class GraphView(Canvas):
    node_opened = Signal()  # the selected node was double-clicked
    menu_wanted = Signal(QPoint)
    picked = Signal()  # the selected items changed, wires included

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.mirror = Mirror(self.scene())
        self.adder = Adder(self, document)
        self._grip: tuple[QPoint, Socket, WireItem | None] | None = None  # a press that may become a drag
        self._drag: WireDrag | None = None
        self._node_drag: NodeDrag | None = None
        self._resize: Resize | None = None
        self._raised: list[NodeItem] = []
        self._counts: Mapping[str, int] = {}
        self.setMinimumHeight(140)
        self.setStatusTip(
            "Tab adds a node, and so does dropping a wire on empty space. Drop a node on a wire to insert it."
            " Middle-drag or Alt+drag pans."
        )
        self._hint = label(EMPTY_HINT, "dim")
        self._hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        float_over(self, self._hint, Qt.AlignmentFlag.AlignCenter)

        self.scene().selectionChanged.connect(self._report_selection)
        self.connection_sliced.connect(self._cut)
        document.graph_changed.connect(self._reconcile)
        document.selection_changed.connect(self._show_selection)
        document.solo_changed.connect(self._show_states)
        document.opened.connect(self._frame_legibly)
        document.scope_changed.connect(self.frame_all)

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        self.mirror.show_problems(problems)

    def show_counts(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self._show_states()

    def frame_all(self) -> None:
        self.frame(self.area_of(self.mirror.nodes.values()))

    def _frame_legibly(self) -> None:
        self.frame(self.area_of(self.mirror.nodes.values()), LEGIBLE_ZOOM)

    def selected_links(self) -> list[sl.Link]:
        return [item.link for item in self.selected_pipes()]

    def _show_states(self) -> None:
        self.mirror.show_states(self._counts, set(map(self._document.local_id, self._document.solo)))

    def _reconcile(self) -> None:
        self._abandon_drags()
        with QSignalBlocker(self.scene()):
            self.mirror.show(self._document.graph)
        self._show_selection()
        self._hint.setVisible(not self.mirror.nodes)

    def _show_selection(self) -> None:
        items = self.mirror.nodes
        wanted = [items[node_id] for node_id in self._document.selected if node_id in items]
        with QSignalBlocker(self.scene()):
            for item in {*self._raised, *self.selected_nodes()}.difference(wanted):
                item.setSelected(False)
                item.setZValue(item.layer)
            for item in wanted:
                item.setSelected(True)
                item.setZValue(item.layer + 0.5)
        self._raised = wanted
        self.picked.emit()

    def _report_selection(self) -> None:
        self._document.select_local(item.node.id for item in self.selected_nodes())
        self.picked.emit()

    def _cut(self, ends: list[list[Socket]]) -> None:
        links = [sl.Link(out.node_id, out.port.name, into.node_id, into.port.name) for into, out in ends]
        self._document.edit_graph("Cut Wires", partial(disconnected, links=links))

    def wire_at(self, point: QPoint) -> WireItem | None:
        return None if self.item_at(point, NodeItem) else self.item_at(point, WireItem)

    def search(self, point: QPoint) -> None:
        """Offers nodes to add at a point, or to insert if a wire is there."""
        if (wire := self.wire_at(point)) and wire.link:
            self.adder.search_into(wire.link, point)
        else:
            self.adder.search_at(point)

    def _grip_at(self, point: QPoint) -> tuple[QPoint, Socket, WireItem | None] | None:
        """A port starts a new wire. A wire, or an input with just one, gives up its nearer end."""
        if socket := self.item_at(point, Socket):
            if socket.is_input and len(socket.connected_pipes) == 1:
                return point, socket.connected_pipes[0].output_port, socket.connected_pipes[0]
            return point, socket, None
        if wire := self.wire_at(point):
            at = self.mapToScene(point)
            far = max(wire.input_port, wire.output_port, key=lambda end: QLineF(end.centre(), at).length())
            return point, far, wire
        return None

    def _corner_at(self, point: QPoint) -> AnnotationItem | None:
        item = self.item_at(point, NodeItem)
        if isinstance(item, AnnotationItem) and item.grip().contains(self.mapToScene(point) - item.pos()):
            return item
        return None

    def _abandon_drags(self) -> None:
        for drag in (self._drag, self._node_drag):
            if drag:
                drag.cancel()
        if self._node_drag and (grabber := self.scene().mouseGrabberItem()):
            grabber.ungrabMouse()
        self._drag = self._grip = self._node_drag = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, is_left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        self._abandon_drags()
        if is_left and not event.modifiers():
            if corner := self._corner_at(point):
                self._resize = Resize(self._document, corner, self.mapToScene(point))
                return
            self._grip = self._grip_at(point)
        if not (self._grip and self.item_at(point, Socket)):
            super().mousePressEvent(event)
        if is_left and isinstance(self.scene().mouseGrabberItem(), NodeItem):
            self._node_drag = NodeDrag(self._document, self.mirror)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._resize:
            self._resize.to(self.mapToScene(point), dragging=True)
        elif self._grip:
            start, anchor, lifted = self._grip
            if (
                self._drag is None
                and (point - start).manhattanLength() > QApplication.startDragDistance() / 2
            ):
                self._drag = WireDrag(self, self._document, anchor, lifted, self.adder.search_from)
            if self._drag:
                self._drag.move(point)
        else:
            super().mouseMoveEvent(event)
            if self._node_drag:
                self._node_drag.move()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point, drag, node_drag, resize = event.position().toPoint(), self._drag, self._node_drag, self._resize
        self._drag = self._grip = self._node_drag = self._resize = None
        super().mouseReleaseEvent(event)
        if resize:
            resize.to(self.mapToScene(point), dragging=False)
        elif drag:
            for item in self.selected_pipes():
                item.setSelected(False)
            drag.drop(point)
        elif node_drag:
            node_drag.drop()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point, node = event.position().toPoint(), self.item_at(event.position().toPoint(), NodeItem)
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() or self.item_at(point, Socket):
            self.mousePressEvent(event)
        elif node:
            self._document.select_local([node.node.id])
            self.node_opened.emit()
        else:
            self.search(point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self._drag or self._node_drag:
            self._abandon_drags()
        else:
            self.scene().clearSelection()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.RMB_state = False
        under = self.item_at(event.pos(), NodeItem) or self.item_at(event.pos(), WireItem)
        if not (under and under.isSelected()):
            self.scene().clearSelection()
        if under:
            under.setSelected(True)
        self.menu_wanted.emit(event.pos())
