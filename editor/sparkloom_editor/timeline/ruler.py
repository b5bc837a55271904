"""A ruler: seconds, the live count, the cached range, the loop range, and the playhead to drag."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sparkloom_editor.preview.player import Player
from sparkloom_editor.timeline.axis import TimeAxis
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.ticks import round_step, ticks
from sparkloom_editor.ui.widgets import smooth_painter

LABEL_SPACING = 56
REACH = 5  # pixels from an end of the loop range within which a press takes it
PLAYHEAD = [QPointF(-5, 0), QPointF(5, 0), QPointF(5, 6), QPointF(0, 11), QPointF(-5, 6)]


class Ruler(QWidget):
    """Over tracks, it leaves a `margin` for their names and can be zoomed. Alone, it is an overview."""

    def __init__(self, player: Player, margin: int = 0) -> None:
        super().__init__()
        overview = not margin
        self._player, self._margin, self._is_overview = player, margin, overview
        self.axis = TimeAxis(player, margin)
        self.cached = range(0)
        self._anchor: int | None = None  # the still end of the loop range, while the other is dragged
        self.setFixedHeight(32 if overview else 26)
        self.setMinimumWidth(160)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        rest = "The plot is the live count, and the bar under it is cached." if overview else "Wheel to zoom."
        self.setStatusTip(f"Drag to scrub. Shift+drag marks a range to loop. {rest}")
        player.moved.connect(self.update)
        player.cache_changed.connect(self._show_cached)
        self.axis.changed.connect(self.update)

    def x_of(self, number: float) -> float:
        return self.axis.x_of(number)

    def _show_cached(self, cached: range) -> None:
        self.cached = cached
        self.update()

    def _frame_at(self, event: QMouseEvent) -> int:
        return min(max(round(self.axis.number_at(event.position().x())), 0), self._player.last_frame)

    def _far_end(self, event: QMouseEvent) -> int | None:
        """The other end of the loop range, if the pointer is on one."""
        ends = self._player.loop_range
        for near, far in (ends, ends[::-1]) if ends else ():
            if abs(self.x_of(near) - event.position().x()) <= REACH:
                return far
        return None

    def _follow(self, event: QMouseEvent, *, streaming: bool) -> None:
        if self._anchor is None:
            self._player.pause()
            self._player.seek(self._frame_at(event), streaming=streaming)
        else:
            self._player.set_loop_range(*sorted((self._anchor, self._frame_at(event))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        marks = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._anchor = self._frame_at(event) if marks else self._far_end(event)
        self._follow(event, streaming=False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self._follow(event, streaming=True)
        else:
            is_on_end = self._far_end(event) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if is_on_end else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._follow(event, streaming=False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._is_overview:
            self.axis.follow_wheel(
                event, sideways=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.axis.lay_out(self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            area = self.rect().adjusted(self._margin, 0, 0, 0)
            painter.setClipRect(area)
            painter.setBrush(theme.CANVAS)
            painter.drawRoundedRect(area, theme.RADIUS, theme.RADIUS)
            if self._is_overview:
                self._paint_progress(painter)
            self._paint_seconds(painter)
            if self._player.loop_range:
                self._paint_loop(painter, *map(self.x_of, self._player.loop_range))
            x = self.x_of(self._player.number)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.ACCENT)
            painter.drawPolygon(QPolygonF(PLAYHEAD).translated(x, 0))
            painter.setPen(QPen(theme.ACCENT, 1.6))
            painter.drawLine(QLineF(x, 2, x, self.height()))

    def _paint_progress(self, painter: QPainter) -> None:
        if counts := self._player.result and self._player.result.counts:
            reached = min(map(len, counts.values()))
            total = np.sum([each[:reached] for each in counts.values()], axis=0)
            painter.setBrush(theme.faded(theme.SLIDER, 0.55))
            painter.drawPolygon(self.axis.plot(total, self.rect().toRectF().adjusted(0, 4, 0, -5)))
        if self.cached:
            left, right = self.x_of(self.cached[0]), self.x_of(min(self.cached[-1], self._player.last_frame))
            painter.setBrush(theme.CACHED)
            painter.drawRoundedRect(QRectF(left, self.height() - 5, right - left, 3), 1.5, 1.5)

    def _paint_loop(self, painter: QPainter, left: float, right: float) -> None:
        bottom = self.height() - 1
        painter.fillRect(QRectF(left, 0, right - left, self.height()), theme.faded(theme.ACCENT, 0.16))
        painter.setPen(QPen(theme.TEXT, 2))
        for x, inwards in ((left, 5), (right, -5)):
            corners = [(x + inwards, 1), (x, 1), (x, bottom), (x + inwards, bottom)]
            painter.drawPolyline([QPointF(*corner) for corner in corners])

    def _paint_seconds(self, painter: QPainter) -> None:
        fps, foot = self._player.fps, 25
        first, last = (number / fps for number in self.axis.span)
        step = round_step((last - first) * LABEL_SPACING / self.axis.width)
        painter.setFont(theme.font(10))
        for second in ticks(first, last, step / 5):
            x, is_labelled = round(self.x_of(second * fps)) + 0.5, round(second / step * 5) % 5 == 0
            painter.setPen(theme.FAINT if is_labelled else theme.HOVER)
            painter.drawLine(QLineF(x, 8 if is_labelled else 20, x, foot))
            text = f"{second:g} s"
            if is_labelled and x + 4 + painter.fontMetrics().horizontalAdvance(text) < self.width():
                painter.setPen(theme.DIM)
                painter.drawText(QPointF(x + 4, 16), text)
