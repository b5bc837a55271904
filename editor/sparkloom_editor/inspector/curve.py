"""The plot of a curve, or of a keyframed number or vector."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF

from sparkloom_editor.animation import channels_of, sample
from sparkloom_editor.inspector.key_canvas import REACH, KeyCanvas
from sparkloom_editor.inspector.numbers import Scale
from sparkloom_editor.inspector.presets import CURVES
from sparkloom_editor.inspector.tangents import Tangent, tangents
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import number_text
from sparkloom_editor.ui.ticks import round_step, ticks
from sparkloom_editor.ui.widgets import smooth_painter
from sparkloom_sim.params import Key


class CurveCanvas(KeyCanvas):
    def __init__(self, span: float, scale: Scale) -> None:
        super().__init__(span)
        self._scale = scale
        self._heights = (0.0, 1.0)  # the values at the bottom and top edges
        self._held: Tangent | None = None
        self.setFixedHeight(140)

    def plot(self) -> QRectF:
        return self.rect().toRectF().adjusted(40, 10, -12, -20)

    def presets(self) -> Mapping[str, tuple[Key, ...]]:
        """As tall as the curve is now."""
        peak = max((key.value for key in self.keys), key=abs) or 1
        return {
            name: tuple(
                key._replace(value=self._scale.tidy(key.value * peak, abs(peak) / 1000)) for key in keys
            )
            for name, keys in CURVES.items()
        }

    def tangents(self) -> list[Tangent]:
        points = [(handles := self.handles(key))[self._channel % len(handles)] for key in self.keys]
        return tangents(self.keys, points, self.selected)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        def gap(point: QPointF) -> float:
            return (point - event.position()).manhattanLength()

        nearest_key = min(gap(handle) for key in self.keys for handle in self.handles(key))
        near = [
            each for each in self.tangents() if gap(each.tip(self.keys[each.owner])) < min(REACH, nearest_key)
        ]
        if near and event.button() == Qt.MouseButton.LeftButton:
            self._held, self._pressed_at = near[0], event.position()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held and self._held.owner < len(self.keys):
            keys, self._is_dragging = list(self.keys), True
            keys[self._held.owner] = self._held.aimed_at(keys[self._held.owner], event.position())
            self.edited.emit(tuple(keys), True)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        super().mouseReleaseEvent(event)

    def from_channels(self, channels: Sequence[float]) -> Any:
        return tuple(channels) if len(channels) > 1 else channels[0]

    def handles(self, key: Key) -> list[QPointF]:
        return [QPointF(self.x_of(key.time), self._y_of(part)) for part in channels_of(key.value)]

    def dragged_value(self, value: Any, channel: int, y: float) -> Any:
        low, high = self._heights
        step = (high - low) / self.plot().height()
        parts = list(channels_of(value))
        parts[channel] = self._scale.tidy(low + (self.plot().bottom() - y) * step, step)
        return self.from_channels(parts)

    def fit(self) -> None:
        super().fit()
        parts = [part for key in self.keys for part in channels_of(key.value)]
        first, last = self.times  # tangents can carry the line beyond its keys
        parts += [
            part for step in range(64) for part in sample(self.keys, first + (last - first) * step / 63)
        ]
        low, high = min(0, *parts), max(0, *parts)
        if high - low < 1e-9:
            high = max(self._scale.slider[1], 1)
        headroom = (high - low) * 0.15
        self._heights = (low - headroom if low else 0, high + headroom)

    def _y_of(self, value: float) -> float:
        low, high = self._heights
        return self.plot().bottom() - self.plot().height() * (value - low) / (high - low)

    def paintEvent(self, event: QPaintEvent) -> None:
        plot = self.plot()
        xs = range(int(plot.left()), int(plot.right()) + 1)
        lines = list(zip(*(sample(self.keys, self.time_at(x)) for x in xs), strict=True))
        colours = theme.AXES if len(lines) > 1 else [theme.ACCENT]
        with smooth_painter(self) as painter:
            painter.setBrush(theme.CANVAS)
            painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
            self._paint_grid(painter, plot)
            for line, colour in zip(lines, colours, strict=True):
                points = [QPointF(x, self._y_of(value)) for x, value in zip(xs, line, strict=True)]
                if len(lines) == 1:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(theme.faded(colour, 0.1))
                    floor = [QPointF(x, self._y_of(0)) for x in (xs[-1], xs[0])]
                    painter.drawPolygon(QPolygonF(points + floor))
                painter.setPen(QPen(colour, 1.6))
                painter.drawPolyline(QPolygonF(points))
            for tangent in self.tangents():
                tip = tangent.tip(self.keys[tangent.owner])
                painter.setPen(QPen(theme.DIM, 1))
                painter.setBrush(theme.TEXT)
                painter.drawLine(tangent.root, tip)
                painter.drawRect(QRectF(tip.x() - 2.5, tip.y() - 2.5, 5, 5))
            for index, key in enumerate(self.keys):
                is_selected = index == self.selected
                for handle, colour in zip(self.handles(key), colours, strict=True):
                    painter.setPen(QPen(colour, 1.6))
                    painter.setBrush(theme.TEXT if is_selected else theme.CANVAS)
                    painter.drawEllipse(handle, 3.5 + is_selected, 3.5 + is_selected)

    def _paint_grid(self, painter: QPainter, plot: QRectF) -> None:
        painter.setFont(theme.font(10))

        def rule(line: QLineF, number: float, room: QRectF, align: Qt.AlignmentFlag) -> None:
            painter.setPen(theme.faded(theme.TEXT, 0.09))
            painter.drawLine(line)
            painter.setPen(theme.DIM)
            painter.drawText(
                room, align, f"{number / 1000:g}k" if abs(number) >= 1e4 else number_text(number, 3)
            )

        for time in ticks(*self.times, round_step((self.times[1] - self.times[0]) / 5)):
            x = round(self.x_of(time)) + 0.5
            room = QRectF(x - 25, plot.bottom() + 4, 50, 14)
            rule(QLineF(x, plot.top(), x, plot.bottom()), time, room, Qt.AlignmentFlag.AlignCenter)
        for value in ticks(*self._heights, round_step((self._heights[1] - self._heights[0]) / 4)):
            y = round(self._y_of(value)) + 0.5
            room = QRectF(0, y - 7, plot.left() - 7, 14)
            rule(QLineF(plot.left(), y, plot.right(), y), value, room, Qt.AlignmentFlag.AlignRight)
