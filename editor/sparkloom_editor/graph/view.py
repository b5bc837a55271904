"""The graph panel. It mirrors the document, and turns each gesture into an edit of it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import disconnected
from sparkloom_editor.graph.canvas import Canvas
from sparkloom_editor.graph.layout import free_place, tidied
from sparkloom_editor.graph.mirror import Mirror
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.outline import HEADER_HEIGHT, WIDTH
from sparkloom_editor.graph.search import NodeSearch
from sparkloom_editor.graph.wire_items import Socket, WireItem
from sparkloom_editor.graph.wiring import WireDrag
from sparkloom_editor.ui.widgets import command, float_over, label, passing_menu, tool_card

EMPTY_HINT = "Press Tab to add a node. An effect starts with an Emitter and ends in Sprites."


class GraphView(Canvas):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.mirror = Mirror(self.scene())
        self._grip: tuple[QPoint, Socket, WireItem | None] | None = None  # a press that may become a drag
        self._drag: WireDrag | None = None
        self.setMinimumHeight(140)
        self.setStatusTip(
            "Tab adds a node. Drag between ports to wire. Middle-drag or Alt+drag pans, and the wheel zooms."
        )

        self.add_action = command(self, "&Add Node…", self._search_at_pointer, "Tab", "Shift+A", icon="plus")
        self.delete_action = command(self, "&Delete", self._delete_selected, "Del", "Backspace")
        self.select_all_action = command(
            self, "Select &All", self._select_all, QKeySequence.StandardKey.SelectAll
        )
        self.tidy_action = command(self, "&Tidy Graph", self._tidy, "Ctrl+L", icon="sitemap-outline")
        self.frame_action = command(self, "Frame &Graph", self.frame_all, "A", icon="fit-to-screen-outline")
        corner = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
        float_over(self, tool_card(self.add_action, self.tidy_action, self.frame_action), corner)
        self._hint = label(EMPTY_HINT, "dim")
        self._hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        float_over(self, self._hint, Qt.AlignmentFlag.AlignCenter)

        self.scene().selectionChanged.connect(self._report_selection)
        self.connection_sliced.connect(self._cut)
        document.changed.connect(self._reconcile)
        document.selection_changed.connect(self._show_selection)
        document.opened.connect(self.frame_all)
        self._show_selection()

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        self.mirror.show_problems(problems)

    def frame_all(self) -> None:
        area = QRectF()
        for item in self.mirror.nodes.values():
            area |= item.sceneBoundingRect()
        self.frame(area)

    def _reconcile(self) -> None:
        self._abandon_wire()
        with QSignalBlocker(self.scene()):
            self.mirror.show(self._document.effect)
        self._show_selection()
        self._hint.setVisible(not self.mirror.nodes)

    def _show_selection(self) -> None:
        with QSignalBlocker(self.scene()):
            for node_id, item in self.mirror.nodes.items():
                item.setSelected(node_id in self._document.selection)
                item.setZValue(2 if item.isSelected() else 1)
        self.delete_action.setEnabled(bool(self.scene().selectedItems()))

    def _report_selection(self) -> None:
        self._document.select(node_id for node_id, item in self.mirror.nodes.items() if item.isSelected())
        self._show_selection()

    def _select_all(self) -> None:
        self._document.select(self._document.effect.by_id)

    def _delete_selected(self) -> None:
        links = [link for link, item in self.mirror.wires.items() if item.isSelected()]
        self._document.edit(
            "Delete", lambda effect: disconnected(effect, links).without_nodes(self._document.selection)
        )

    def _cut(self, ends: list[list[Socket]]) -> None:
        links = [sl.Link(out.node_id, out.port.name, into.node_id, into.port.name) for into, out in ends]
        self._document.edit("Cut Wires", partial(disconnected, links=links))

    def _tidy(self) -> None:
        self._document.edit("Tidy Graph", tidied)
        self.frame_all()

    def _search_at_pointer(self) -> None:
        self._search(self.pointer() or self.rect().center())

    def _search(self, point: QPoint) -> None:
        popup = NodeSearch(self)
        popup.chosen.connect(partial(self._add, self.mapToScene(point) - QPointF(WIDTH, HEADER_HEIGHT) / 2))
        popup.open_at(self.viewport().mapToGlobal(point) - QPoint(40, 20))

    def _add(self, corner: QPointF, node_type: str) -> None:
        node_id = self._document.effect.unused_id(node_type)
        place = free_place(self._document.effect, (corner.x(), corner.y()))
        if self._document.edit("Add Node", lambda effect: effect.with_node(node_id, node_type, place)):
            self._document.select([node_id])
            self.setFocus()
            self.reveal(self.mirror.nodes[node_id].sceneBoundingRect())

    def _grip_at(self, point: QPoint) -> tuple[QPoint, Socket, WireItem | None] | None:
        """A port starts a new wire. A wire, or an input with just one, gives up its nearer end."""
        if socket := self.item_at(point, Socket):
            if socket.is_input and len(socket.connected_pipes) == 1:
                return point, socket.connected_pipes[0].output_port, socket.connected_pipes[0]
            return point, socket, None
        if (wire := self.item_at(point, WireItem)) and not self.item_at(point, NodeItem):
            at = self.mapToScene(point)
            return (
                point,
                max(wire.input_port, wire.output_port, key=lambda end: QLineF(end.centre(), at).length()),
                wire,
            )
        return None

    def _abandon_wire(self) -> None:
        if self._drag:
            self._drag.cancel()
        self._drag = self._grip = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self._abandon_wire()
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._grip = self._grip_at(point)
        if not (self._grip and self.item_at(point, Socket)):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            super().mouseMoveEvent(event)
            return
        point, (start, anchor, lifted) = event.position().toPoint(), self._grip
        if self._drag is None and (point - start).manhattanLength() > QApplication.startDragDistance() / 2:
            self._drag = WireDrag(self, self._document, anchor, lifted)
        if self._drag:
            self._drag.move(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag, self._grip = self._drag, None, None
        super().mouseReleaseEvent(event)
        if drag:
            self._unselect_wires()
            drag.drop(event.position().toPoint())
        elif moved := self._moved_nodes():
            self._document.edit("Move Nodes", lambda effect: effect.with_positions(moved))

    def _unselect_wires(self) -> None:
        for item in self.mirror.wires.values():
            item.setSelected(False)

    def _moved_nodes(self) -> dict[str, tuple[float, float]]:
        effect, items = self._document.effect, self.mirror.nodes
        moved = [node.id for node in effect.nodes if items[node.id].pos() != QPointF(*node.at or (0, 0))]
        return {node_id: (round(items[node_id].x()), round(items[node_id].y())) for node_id in moved}

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and not self.items(point):
            self._search(point)
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._drag:
            self._abandon_wire()
        elif event.key() == Qt.Key.Key_Escape:
            self.scene().clearSelection()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.RMB_state = False
        under = self.item_at(event.pos(), NodeItem) or self.item_at(event.pos(), WireItem)
        if under and not under.isSelected():
            self.scene().clearSelection()
            under.setSelected(True)
        menu = passing_menu(self)
        menu.addAction(self.add_action.text(), partial(self._search, event.pos()))
        menu.addAction(self.delete_action)
        menu.addSeparator()
        menu.addActions([self.select_all_action, self.tidy_action, self.frame_action])
        menu.popup(event.globalPos())
