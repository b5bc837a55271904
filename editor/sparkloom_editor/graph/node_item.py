"""How a node is drawn."""

from collections.abc import Sequence
from typing import Any

from NodeGraphQt.qgraphics.node_abstract import AbstractNodeItem
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPainterPath, QPen

import sparkloom_sim as sl
from sparkloom_editor.graph.outline import HEADER_HEIGHT, PADDING, ROW_HEIGHT, WIDTH, Outline
from sparkloom_editor.graph.wire_items import Socket
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import sentence, tooltip, words

RADIUS = 6
INSET = 11
NOTE_LINES = 3
LEAST_ZOOM_FOR_DETAIL = 0.58
Align = Qt.AlignmentFlag


class NodeItem(AbstractNodeItem):  # type: ignore[misc]
    """One outline. When that changes, the item is replaced."""

    def __init__(self, outline: Outline) -> None:
        super().__init__()
        self.outline = outline
        self.problems: Sequence[sl.Diagnostic] = ()
        self._note_height = 0
        self.inputs: dict[str, Socket] = {}
        self.outputs: dict[str, Socket] = {}
        for index, (input_, output) in enumerate(outline.rows):
            middle = _row(index).center().y()
            if input_:
                self.inputs[input_.name] = Socket(self, outline.id, input_, QPointF(0, middle), is_input=True)
            if output:
                self.outputs[output.name] = Socket(
                    self, outline.id, output, QPointF(WIDTH, middle), is_input=False
                )
        self._describe()

    @property
    def sockets(self) -> list[Socket]:
        return [*self.inputs.values(), *self.outputs.values()]

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        """The gravest shows at the foot of the node, and all of them in its tooltip."""
        problems = sorted(problems, key=lambda problem: problem.severity != "error")
        if problems == list(self.problems):
            return
        self.prepareGeometryChange()
        self.problems, self._note_height = problems, 0
        if problems:
            metrics = QFontMetrics(theme.font(10))
            text = metrics.boundingRect(self._note_room().toRect(), Qt.TextFlag.TextWordWrap, self._note())
            self._note_height = text.height() + 3 * PADDING
        self._describe()
        self.update()

    def _describe(self) -> None:
        lines = [f"{self.outline.title}: {self.outline.id}", self.outline.help]
        lines += [f"{problem.severity.capitalize()}: {problem.message}" for problem in self.problems]
        self.setToolTip(tooltip("\n".join(filter(None, lines))))

    def _note(self) -> str:
        room = int(self._note_room().width() * NOTE_LINES * 0.8)  # wrapping leaves the ends of lines empty
        return QFontMetrics(theme.font(10)).elidedText(
            sentence(self.problems[0].message), Qt.TextElideMode.ElideRight, room
        )

    def _note_room(self) -> QRectF:
        return QRectF(24, self.outline.height + 1.5 * PADDING, WIDTH - 24 - PADDING, self._note_height)

    def body(self) -> QRectF:
        return QRectF(0, 0, WIDTH, self.outline.height + self._note_height)

    def boundingRect(self) -> QRectF:
        return self.body().adjusted(-2, -2, 2, 4)

    def paint(self, painter: QPainter, *_: Any) -> None:
        card = QPainterPath()
        card.addRoundedRect(self.body(), RADIUS, RADIUS)
        painter.fillPath(card.translated(0, 3), theme.faded(theme.LINE, 0.7))
        painter.fillPath(card, theme.RAISED)
        badge = theme.badge(self.outline.family)
        painter.fillPath(_band(card, 0, HEADER_HEIGHT), badge.colour)
        if painter.worldTransform().m11() < LEAST_ZOOM_FOR_DETAIL:
            self._paint_large_names(painter)
        else:
            self._paint_names(painter, badge.icon)
        edge = QPen(theme.faded(theme.TEXT, 0.1), 1)
        if self.problems:
            self._paint_note(painter, card)
            edge = QPen(theme.faded(theme.SEVERITIES[self.problems[0].severity], 0.6), 1)
        painter.strokePath(card, QPen(theme.TEXT, 1.8) if self.isSelected() else edge)

    def _paint_names(self, painter: QPainter, icon: str) -> None:
        theme.icon(icon, theme.ON_BADGE).paint(painter, QRect(7, 11, 16, 16))
        room = QRectF(28, 4, WIDTH - 31, 16)
        painter.setPen(Qt.GlobalColor.white)
        painter.setFont(theme.font(12, bold=True))
        if painter.fontMetrics().horizontalAdvance(self.outline.title) > room.width():
            painter.setFont(theme.font(11, bold=True))
        _draw_elided(painter, room, self.outline.title, Align.AlignLeft)
        painter.setPen(theme.faded(theme.ON_BADGE, 0.85))
        painter.setFont(theme.font(11))
        _draw_elided(painter, room.translated(0, 15), self.outline.id, Align.AlignLeft)
        painter.setPen(theme.TEXT.darker(115))
        for index, (input_, output) in enumerate(self.outline.rows):
            if input_ and output and input_.name == output.name:
                _draw_elided(painter, _row(index), words(input_.name), Align.AlignHCenter)
                continue
            half = _row(index).width() / 2 if input_ and output else 0
            if input_:
                _draw_elided(
                    painter, _row(index).adjusted(0, 0, -half, 0), words(input_.name), Align.AlignLeft
                )
            if output:
                _draw_elided(
                    painter, _row(index).adjusted(half, 0, 0, 0), words(output.name), Align.AlignRight
                )

    def _paint_large_names(self, painter: QPainter) -> None:
        """From far away, only what can still be read."""
        room = QRectF(6, 0, WIDTH - 10, HEADER_HEIGHT)
        painter.setPen(Qt.GlobalColor.white)
        painter.setFont(theme.font(18))
        _draw_elided(painter, room, self.outline.title, Align.AlignHCenter)
        if self.outline.rows:
            painter.setPen(theme.DIM)
            _draw_elided(painter, _row(0), self.outline.id, Align.AlignHCenter)

    def _paint_note(self, painter: QPainter, card: QPainterPath) -> None:
        severity, top = self.problems[0].severity, self.outline.height
        colour = theme.SEVERITIES[severity]
        painter.fillPath(_band(card, top, self._note_height), theme.faded(colour, 0.12))
        theme.icon(theme.SEVERITY_ICONS[severity], colour).paint(painter, QRect(6, top + 5, 14, 14))
        painter.setPen(colour)
        painter.setFont(theme.font(10))
        painter.drawText(self._note_room(), Qt.TextFlag.TextWordWrap, self._note())


def _row(index: int) -> QRectF:
    return QRectF(INSET, HEADER_HEIGHT + PADDING + index * ROW_HEIGHT, WIDTH - 2 * INSET, ROW_HEIGHT)


def _band(card: QPainterPath, top: float, height: float) -> QPainterPath:
    band = QPainterPath()
    band.addRect(-1, top, WIDTH + 2, height)
    return card.intersected(band)


def _draw_elided(painter: QPainter, room: QRectF, text: str, align: Qt.AlignmentFlag) -> None:
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room, align | Align.AlignVCenter, shown)
