"""The timeline's ruler: seconds, the cached range, and the playhead to drag."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from sparkloom_editor.preview.player import Player
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.ticks import round_step, ticks
from sparkloom_editor.ui.widgets import smooth_painter

INSET = 9
LABEL_SPACING = 56
PLAYHEAD = [QPointF(-5, 0), QPointF(5, 0), QPointF(5, 6), QPointF(0, 11), QPointF(-5, 6)]


class Ruler(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.cached = range(0)
        self.setFixedHeight(32)
        self.setMinimumWidth(160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStatusTip(
            "Drag to scrub, in either direction. The green bar marks the frames that are quick to reach."
        )
        player.moved.connect(self.update)
        player.cache_changed.connect(self._show_cached)

    def x_of(self, number: float) -> float:
        return INSET + (self.width() - 2 * INSET) * min(number / self._player.last_frame, 1)

    def _show_cached(self, cached: range) -> None:
        if cached != self.cached:
            self.cached = cached
            self.update()

    def _scrub(self, event: QMouseEvent, *, streaming: bool) -> None:
        part = (event.position().x() - INSET) / (self.width() - 2 * INSET)
        self._player.pause()
        self._player.seek(round(part * self._player.last_frame), streaming=streaming)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._scrub(event, streaming=False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._scrub(event, streaming=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._scrub(event, streaming=False)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setBrush(theme.CANVAS)
            painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
            self._paint_seconds(painter)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.cached:
                left, right = self.x_of(self.cached[0]), self.x_of(self.cached[-1])
                painter.setBrush(theme.CACHED)
                painter.drawRoundedRect(QRectF(left, self.height() - 5, right - left, 3), 1.5, 1.5)
            x = self.x_of(self._player.number)
            painter.setBrush(theme.ACCENT)
            painter.drawPolygon(QPolygonF(PLAYHEAD).translated(x, 0))
            painter.setPen(QPen(theme.ACCENT, 1.6))
            painter.drawLine(QLineF(x, 2, x, self.height()))

    def _paint_seconds(self, painter: QPainter) -> None:
        fps = self._player.fps
        duration = self._player.last_frame / fps
        step = round_step(duration * LABEL_SPACING / self.width())
        painter.setFont(theme.font(10))
        for index, second in enumerate(ticks(0, duration, step / 5)):
            x, is_labelled = round(self.x_of(second * fps)) + 0.5, index % 5 == 0
            painter.setPen(theme.FAINT if is_labelled else theme.HOVER)
            painter.drawLine(QLineF(x, 8 if is_labelled else 20, x, 25))
            text = f"{second:g} s"
            if is_labelled and x + 4 + painter.fontMetrics().horizontalAdvance(text) < self.width():
                painter.setPen(theme.DIM)
                painter.drawText(QPointF(x + 4, 16), text)
