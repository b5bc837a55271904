"""How ports and wires are drawn. Each kind of wire has a colour, a port shape and a line of its own."""

from typing import Any

from NodeGraphQt.constants import Z_VAL_PIPE, PortTypeEnum
from NodeGraphQt.qgraphics.pipe import PipeItem
from NodeGraphQt.qgraphics.port import PortItem
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem

import sparkloom_sim as sl
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import words
from sparkloom_editor.ui.widgets import tooltip
from sparkloom_sim.nodes import Port, Wire

SOCKET_SIZE = 22
CORNERS = {
    Wire.EVENTS: [QPointF(-4.5, -6), QPointF(6, 0), QPointF(-4.5, 6)],
    Wire.VALUES: [QPointF(-6, 0), QPointF(0, -6), QPointF(6, 0), QPointF(0, 6)],
}
LINE_WIDTHS = {Wire.PARTICLES: 2.6, Wire.EVENTS: 1.8, Wire.VALUES: 1.5}
GRIP_WIDTH = 10
ABOVE_NODES = 10


class Socket(PortItem):  # type: ignore[misc]
    """A circle for particles, a triangle for events, a diamond for values. Filled while wired."""

    def __init__(
        self, parent: QGraphicsItem, node_id: str, port: Port, centre: QPointF, *, is_input: bool
    ) -> None:
        super().__init__(parent)
        self.node_id, self.port, self.is_input = node_id, port, is_input
        self.port_type = (PortTypeEnum.IN if is_input else PortTypeEnum.OUT).value
        self.setPos(centre - self.boundingRect().center())
        self.setToolTip(tooltip(f"{words(port.name)} ({port.wire})\n{port.help}".strip()))
        self.setCursor(Qt.CursorShape.CrossCursor)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, SOCKET_SIZE, SOCKET_SIZE)

    def centre(self) -> QPointF:
        return QPointF(self.sceneBoundingRect().center())

    def paint(self, painter: QPainter, *_: Any) -> None:
        shape = QPainterPath()
        if self.port.wire in CORNERS:
            shape.addPolygon(QPolygonF(CORNERS[self.port.wire]))
            shape.closeSubpath()
        else:
            shape.addEllipse(QPointF(), 5, 5)
        colour = theme.WIRES[self.port.wire].lighter(130 if self.hovered else 100)
        painter.save()
        painter.translate(self.boundingRect().center())
        painter.setBrush(colour if self.connected_pipes or self.hovered else theme.CANVAS)
        painter.setPen(QPen(colour, 1.6, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPath(shape)
        painter.restore()


class WireItem(PipeItem):  # type: ignore[misc]
    """`link` is None for the wire that follows the pointer."""

    def __init__(self, wire: Wire, link: sl.Link | None = None) -> None:
        super().__init__()
        self.wire, self.link = wire, link
        self.is_wrong = False
        self.is_target = False  # a node that is dropped now goes into it
        self.setCacheMode(QGraphicsItem.CacheMode.NoCache)  # a long wire would fill a huge pixmap

    def show_as_target(self, is_target: bool) -> None:
        self.is_target = is_target
        self.setZValue(ABOVE_NODES if is_target else Z_VAL_PIPE)
        self.update()

    def shape(self) -> QPainterPath:
        stroker = QPainterPathStroker()
        stroker.setWidth(GRIP_WIDTH)
        return stroker.createStroke(self.path())

    def boundingRect(self) -> QRectF:
        return QRectF(self.path().controlPointRect()).adjusted(
            -GRIP_WIDTH, -GRIP_WIDTH, GRIP_WIDTH, GRIP_WIDTH
        )

    def _draw_direction_pointer(self) -> None:
        self._dir_pointer.hide()

    def paint(self, painter: QPainter, *_: Any) -> None:
        colour = theme.SEVERITIES["error"] if self.is_wrong else theme.WIRES[self.wire]
        width = LINE_WIDTHS[self.wire] + self.active() + self.isSelected() + 3 * self.is_target
        pen = QPen(theme.TEXT if self.isSelected() or self.is_target else colour, width)
        if self.wire is Wire.EVENTS:
            pen.setDashPattern([3, 3])
        painter.strokePath(self.path(), pen)
