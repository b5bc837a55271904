"""How notes and frames are drawn."""

from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem

import sparkloom_sim as sl
from sparkloom_editor.graph.node_item import NodeItem, band
from sparkloom_editor.graph.outline import TITLE_HEIGHT, Outline
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import draw_elided, to_qt
from sparkloom_editor.ui.spelling import node_names

GRIP = 16
INSET = 9


class AnnotationItem(NodeItem):
    def __init__(self, outline: Outline, node: sl.Node) -> None:
        super().__init__(outline, node)
        self.setCacheMode(QGraphicsItem.CacheMode.NoCache)  # it can be far larger than the screen

    def grip(self) -> QRectF:
        """The corner that resizes it."""
        return QRectF(self.body().bottomRight() - QPointF(GRIP, GRIP), QSizeF(GRIP, GRIP))

    def paint(self, painter: QPainter, *_: Any) -> None:
        card, tint = self.card(), to_qt(self.node.params["colour"])
        painter.fillPath(card, theme.faded(tint, 0.14))
        painter.fillPath(band(card, 0, TITLE_HEIGHT), theme.faded(tint, 0.25))
        painter.strokePath(card, QPen(theme.TEXT, 2.6) if self.isSelected() else QPen(theme.faded(tint, 0.6)))
        painter.setPen(theme.DIM)
        corner = self.body().bottomRight() - QPointF(3, 3)
        for reach in (5, 10):
            painter.drawLine(QLineF(corner - QPointF(reach, 0), corner - QPointF(0, reach)))
        painter.setPen(theme.TEXT)
        painter.setFont(theme.font(13, bold=True))
        title = QRectF(INSET, 0, self.outline.width - 2 * INSET, TITLE_HEIGHT)
        draw_elided(painter, title, node_names(self.node)[0], Qt.AlignmentFlag.AlignLeft)


class NoteItem(AnnotationItem):
    layer = 0

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.fillPath(self.card(), theme.RAISED)
        super().paint(painter)
        text = self.node.params["text"]
        painter.setPen(theme.TEXT if text else theme.DIM)
        painter.setFont(theme.font(12))
        room = self.body().adjusted(INSET, TITLE_HEIGHT + 5, -INSET, -5)
        painter.drawText(room, Qt.TextFlag.TextWordWrap, text or "Double-click to write.")


class FrameItem(AnnotationItem):
    layer = -10

    def shape(self) -> QPainterPath:
        """Its inside belongs to the canvas, so that clicks and boxes there reach the nodes."""
        solid = QPainterPath()
        solid.addRect(0, 0, self.outline.width, TITLE_HEIGHT)
        solid.addRect(self.grip())
        return solid


def item_for(outline: Outline, node: sl.Node) -> NodeItem:
    kinds: dict[str, type[NodeItem]] = {"note": NoteItem, "frame": FrameItem}
    return kinds.get(node.type, NodeItem)(outline, node)
