"""How a node is drawn."""

from collections.abc import Sequence
from typing import Any

from NodeGraphQt.qgraphics.node_abstract import AbstractNodeItem
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

import sparkloom_sim as sl
from sparkloom_editor.graph.outline import FOOT_HEIGHT, HEADER_HEIGHT, PADDING, ROW_HEIGHT, WIDTH, Outline
from sparkloom_editor.graph.summary import key_param, paint_value
from sparkloom_editor.graph.wire_items import Socket
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import draw_elided
from sparkloom_editor.ui.spelling import node_names, sentence, type_label, words
from sparkloom_editor.ui.widgets import tooltip
from sparkloom_sim.document import group_of
from sparkloom_sim.nodes import Port, Wire

RADIUS = 6
INSET = 11
LEAST_ZOOM_FOR_DETAIL = 0.58
MUTED_OPACITY = 0.6
Align = Qt.AlignmentFlag


class NodeItem(AbstractNodeItem):  # type: ignore[misc]
    """One outline. When that changes, the item is replaced."""

    layer = 1

    def __init__(self, outline: Outline, node: sl.Node) -> None:
        super().__init__()
        self.outline = outline
        self.problems: Sequence[sl.Diagnostic] = ()
        self.count: int | None = None  # of the live particles that pass through
        self.is_solo = False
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
        self.setZValue(self.layer)
        self.show_node(node)

    def show_node(self, node: sl.Node) -> None:
        self.node = node
        self.go_to_place()
        self._describe()

    def go_to_place(self) -> None:
        self.setPos(QPointF(*self.node.at or (0, 0)))

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        """The gravest shows at the foot of the node, and all of them in its tooltip."""
        problems = sorted(problems, key=lambda problem: problem.severity != "error")
        if problems != list(self.problems):
            self.problems = problems
            self._describe()

    def show_state(self, count: int | None, is_solo: bool) -> None:
        if (count, is_solo) != (self.count, self.is_solo):
            self.count, self.is_solo = count, is_solo
            self.update()

    def _describe(self) -> None:
        known = self.node.declaration
        lines = [f"{type_label(self.node)}: {self.node.id}", known.help if known else ""]
        lines += [f"{problem.severity.capitalize()}: {problem.message}" for problem in self.problems]
        self.setToolTip(tooltip("\n".join(filter(None, lines))))
        self.update()

    def body(self) -> QRectF:
        return QRectF(0, 0, self.outline.width, self.outline.height)

    def boundingRect(self) -> QRectF:
        return self.body().adjusted(-2, -2, 2, 4)

    def card(self) -> QPainterPath:
        card = QPainterPath()
        card.addRoundedRect(self.body(), RADIUS, RADIUS)
        return card

    def paint(self, painter: QPainter, *_: Any) -> None:
        card, badge = self.card(), theme.badge(self.outline.family)
        painter.fillPath(card.translated(0, 2), theme.faded(theme.LINE, 0.7))
        painter.fillPath(card, theme.RAISED)
        painter.fillPath(band(card, 0, HEADER_HEIGHT), theme.MUTED if self.node.muted else badge.colour)
        edge = QPen(theme.faded(theme.TEXT, 0.14), 1)
        is_near = painter.worldTransform().m11() >= LEAST_ZOOM_FOR_DETAIL
        if is_near:
            self._paint_header(painter, badge.icon)
            painter.setOpacity(MUTED_OPACITY if self.node.muted else 1)
            self._paint_rows(painter)
        else:
            self._paint_large_names(painter)
        if self.problems:
            painter.setOpacity(1)
            self._paint_problem(painter, card)
            edge = QPen(theme.SEVERITIES[self.problems[0].severity], 1)
        elif is_near:
            self._paint_summary(painter)
        painter.setOpacity(1)
        if self.isSelected():
            edge = QPen(theme.TEXT, 2.6)
        if self.node.muted:
            edge.setDashPattern([4, 3])
        painter.strokePath(card, edge)

    def _paint_header(self, painter: QPainter, icon: str) -> None:
        title, subtitle = node_names(self.node)
        states = ["muted"] * self.node.muted + ["solo"] * self.is_solo
        icon = "eye-off" if self.node.muted else "star" if self.is_solo else icon
        theme.icon(icon, theme.ON_BADGE).paint(painter, QRect(7, 11, 16, 16))
        room = QRectF(28, 4, WIDTH - 31, 16)
        painter.setPen(theme.ON_BADGE)
        painter.setFont(theme.font(12, bold=True))
        if painter.fontMetrics().horizontalAdvance(title) > room.width():
            painter.setFont(theme.font(11, bold=True))
        draw_elided(painter, room, title, Align.AlignLeft)
        painter.setPen(theme.faded(theme.ON_BADGE, 0.85))
        painter.setFont(theme.font(11))
        draw_elided(painter, room.translated(0, 15), " · ".join([*states, subtitle]), Align.AlignLeft)

    def _paint_rows(self, painter: QPainter) -> None:
        known = self.node.declaration
        for index, (input_, output) in enumerate(self.outline.rows):
            room = _row(index)
            painter.setPen(theme.TEXT)
            if input_ and output and input_.name == output.name:
                draw_elided(painter, room, self._caption(output), Align.AlignHCenter)
            elif (
                input_
                and known
                and input_.name in known.params
                and not self.inputs[input_.name].connected_pipes
            ):
                paint_value(painter, room, known.params[input_.name], self.node.params[input_.name])
            else:
                name = words(input_.name) if input_ else ""
                taken = min(painter.fontMetrics().horizontalAdvance(name) + 4, room.width() / 2)
                draw_elided(
                    painter,
                    room.adjusted(0, 0, taken - room.width(), 0) if output else room,
                    name,
                    Align.AlignLeft,
                )
                if output:
                    draw_elided(
                        painter, room.adjusted(taken, 0, 0, 0), self._caption(output), Align.AlignRight
                    )

    def _caption(self, output: Port) -> str:
        if self.count is None or (output.wire, output.name) != (Wire.PARTICLES, "particles"):
            return words(output.name)
        return f"{self.count:,} alive" if self.count < 100_000 else f"{self.count // 1000:,}k alive"

    def _foot(self) -> QRectF:
        return QRectF(INSET, self.outline.height - FOOT_HEIGHT, WIDTH - 2 * INSET, FOOT_HEIGHT)

    def _paint_summary(self, painter: QPainter) -> None:
        foot = self._foot()
        if self.outline.rows:
            painter.fillRect(QRectF(1, foot.top(), WIDTH - 2, 1), theme.faded(theme.TEXT, 0.08))
        if group_of(self.node):
            painter.setPen(theme.DIM)
            draw_elided(painter, foot, "Double-click to open", Align.AlignHCenter)
        elif param := key_param(self.node, self.outline):
            paint_value(painter, foot, param, self.node.params[param.name])

    def _paint_large_names(self, painter: QPainter) -> None:
        """From far away, only what can still be read."""
        title, subtitle = node_names(self.node)
        painter.setPen(theme.ON_BADGE)
        painter.setFont(theme.font(18))
        draw_elided(painter, QRectF(6, 0, WIDTH - 10, HEADER_HEIGHT), title, Align.AlignHCenter)
        painter.setPen(theme.DIM)
        draw_elided(painter, _row(0), subtitle, Align.AlignHCenter)

    def _paint_problem(self, painter: QPainter, card: QPainterPath) -> None:
        problem, foot = self.problems[0], self._foot()
        colour = theme.SEVERITIES[problem.severity]
        painter.fillPath(band(card, foot.top(), FOOT_HEIGHT), theme.faded(colour, 0.12))
        theme.severity_icon(problem.severity).paint(painter, QRect(6, int(foot.top()) + 6, 14, 14))
        painter.setPen(colour)
        painter.setFont(theme.font(10))
        room = foot.adjusted(13, 0, 7, 0)
        first, rest = _split_to_fit(painter, sentence(problem.message), room.width())
        draw_elided(painter, room.translated(0, -6 if rest else 0), first, Align.AlignLeft)
        draw_elided(painter, room.translated(0, 6), rest, Align.AlignLeft)


def _split_to_fit(painter: QPainter, text: str, width: float) -> tuple[str, str]:
    parts = text.split()
    count = 1
    while (
        count < len(parts) and painter.fontMetrics().horizontalAdvance(" ".join(parts[: count + 1])) < width
    ):
        count += 1
    return " ".join(parts[:count]), " ".join(parts[count:])


def _row(index: int) -> QRectF:
    return QRectF(INSET, HEADER_HEIGHT + PADDING + index * ROW_HEIGHT, WIDTH - 2 * INSET, ROW_HEIGHT)


def band(card: QPainterPath, top: float, height: float) -> QPainterPath:
    strip = QPainterPath()
    strip.addRect(-1, top, card.boundingRect().width() + 2, height)
    return card.intersected(strip)
