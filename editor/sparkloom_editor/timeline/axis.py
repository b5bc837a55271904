"""Which frames a strip of the timeline shows."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QPolygonF, QWheelEvent

from sparkloom_editor.preview.player import Player

INSET = 9
FEWEST_FRAMES = 8


class TimeAxis(QObject):
    """It shows the whole timeline, whatever its length, until it is zoomed."""

    changed = Signal()

    def __init__(self, player: Player, margin: int) -> None:
        super().__init__(player)
        self._player = player
        self._zoomed: tuple[float, float] | None = None
        self.left, self.width = margin + INSET, 1.0

    @property
    def span(self) -> tuple[float, float]:
        return self._zoomed or (0, self._player.last_frame)

    def lay_out(self, width: float) -> None:
        self.width = max(width - self.left - INSET, 1)
        self.changed.emit()

    def x_of(self, number: float) -> float:
        first, last = self.span
        return self.left + self.width * (number - first) / (last - first)

    def number_at(self, x: float) -> float:
        first, last = self.span
        return first + (last - first) * (x - self.left) / self.width

    def show(self, span: tuple[float, float] | None) -> None:
        self._zoomed = span
        self.changed.emit()

    def zoom(self, factor: float, about: float) -> None:
        first, last = self.span
        length = min(max((last - first) * factor, FEWEST_FRAMES), 20 * self._player.last_frame)
        first = about - (about - first) * length / (last - first)
        self.show((first, first + length))

    def pan(self, pixels: float) -> None:
        self.show((self.number_at(self.left - pixels), self.number_at(self.left + self.width - pixels)))

    def follow_wheel(self, event: QWheelEvent, *, sideways: bool) -> None:
        turn = event.angleDelta()
        if sideways or abs(turn.x()) > abs(turn.y()):
            self.pan((turn.x() or turn.y()) / 2)
        else:
            self.zoom(0.998 ** turn.y(), self.number_at(event.position().x()))

    def plot(self, counts: NDArray[np.int64], area: QRectF) -> QPolygonF:
        """The area under a count for each frame. Where frames share a pixel, it shows the highest."""
        first, last = max(int(self.span[0]), 0), min(int(self.span[1]) + 2, len(counts))
        if first >= last:
            return QPolygonF()
        starts = np.arange(first, last, max(1, int(2 * (self.span[1] - self.span[0]) / self.width)))
        heights = np.maximum.reduceat(counts[:last], starts) * (area.height() / max(counts.max(), 1))
        step = self.x_of(1) - self.x_of(0)
        xs, ys = (self.x_of(0) + starts * step).tolist(), (area.bottom() - heights).tolist()
        return QPolygonF(
            [QPointF(xs[0], area.bottom()), *map(QPointF, xs, ys), QPointF(xs[-1], area.bottom())]
        )
