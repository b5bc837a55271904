"""Numbers that can be dragged or typed."""

import math
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QApplication

from sparkloom_editor.inspector.arithmetic import typed_number
from sparkloom_editor.inspector.field import Entry, Field
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import local_number
from sparkloom_editor.ui.widgets import commit_typing, row, smooth_painter
from sparkloom_sim.params.kinds import LARGEST

PIXELS_ACROSS_SLIDER = 250
FINE = 0.1  # with Shift held


@dataclass(frozen=True)
class Scale:
    """What a number may be, and how quickly a drag changes it."""

    unit: str = ""
    low: float = -LARGEST
    high: float = LARGEST
    slider: tuple[float, float] = (-2.5, 2.5)
    whole: bool = False
    shows_slider: bool = False

    def per_pixel(self, near: float) -> float:
        """A value far beyond the slider moves in proportion to its size."""
        return (max(self.slider[1] - self.slider[0], abs(near)) or 1) / PIXELS_ACROSS_SLIDER

    def tidy(self, value: float, step: float) -> float:
        """Within the limits, and with no more digits than a gesture of that precision can mean."""
        digits = -math.floor(math.log10(step))
        return min(max(round(value, min(digits, 0) if self.whole else digits), self.low), self.high)


class NumberEntry(Entry):
    """A slider until it is clicked or tabbed to, and then a line of text."""

    dragged = Signal(float, bool)

    def __init__(self, scale: Scale, prefix: str, prefix_colour: QColor) -> None:
        super().__init__()
        self._scale, self._prefix, self._prefix_colour = scale, prefix, prefix_colour
        self.value = 0.0
        self._pointer: float | None = None  # where it last was, while the button is down
        self._unrounded: float | None = None  # set once the press has become a drag
        self._per_pixel = 0.0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.hasFocus():
            super().mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            commit_typing(self)
            self._pointer, self._per_pixel = event.position().x(), self._scale.per_pixel(self.value)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.IBeamCursor if self.hasFocus() else Qt.CursorShape.SizeHorCursor)
        if self._pointer is None:
            super().mouseMoveEvent(event)
            return
        travel = event.position().x() - self._pointer
        if self._unrounded is None:
            if abs(travel) < QApplication.startDragDistance() / 2:
                return
            self._unrounded = self.value
        step = self._per_pixel * (FINE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        self._pointer = event.position().x()
        self._unrounded = min(max(self._unrounded + travel * step, self._scale.low), self._scale.high)
        self.dragged.emit(self._scale.tidy(self._unrounded, step), True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pointer is None or event.button() != Qt.MouseButton.LeftButton:
            super().mouseReleaseEvent(event)
            return
        was_dragged, self._pointer, self._unrounded = self._unrounded is not None, None, None
        if was_dragged:
            self.dragged.emit(self.value, False)
        else:
            self.setFocus()
            self.selectAll()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.hasFocus():
            super().contextMenuEvent(event)
        else:
            event.ignore()  # the row has a menu

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
            return
        self.commit()
        step = 10.0 ** math.ceil(math.log10(self._scale.per_pixel(self.value)))
        step = max(step, 1) if self._scale.whole else step
        nudged = self.value + (step if event.key() == Qt.Key.Key_Up else -step)
        self.dragged.emit(self._scale.tidy(nudged, step), False)
        self.selectAll()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus():
            super().paintEvent(event)
            return
        box = self.rect().toRectF()
        outline = QPainterPath()
        outline.addRoundedRect(box, theme.RADIUS, theme.RADIUS)
        with smooth_painter(self) as painter:
            painter.fillPath(outline, theme.HOVER if self.underMouse() else theme.FIELD)
            if self._scale.shows_slider:
                low, high = self._scale.slider
                painter.setClipRect(
                    QRectF(0, 0, box.width() * max(0, self.value - low) / (high - low or 1), box.height())
                )
                painter.fillPath(outline, theme.SLIDER)
                painter.setClipping(False)
            room = box.adjusted(7, 0, -6, 0)
            middle, metrics = Qt.AlignmentFlag.AlignVCenter, self.fontMetrics()
            if self._prefix:
                painter.setPen(self._prefix_colour)
                painter.drawText(room, middle, self._prefix)
                room.setLeft(room.left() + metrics.horizontalAdvance(self._prefix) + 5)
            number = local_number(self.value, 5)
            painter.setPen(theme.TEXT)
            painter.drawText(
                room, middle, metrics.elidedText(number, Qt.TextElideMode.ElideRight, int(room.width()))
            )
            painter.setFont(theme.font(11))
            needed = metrics.horizontalAdvance(number) + painter.fontMetrics().horizontalAdvance(
                self._scale.unit
            )
            if needed + 2 < room.width():
                painter.setPen(theme.DIM)
                painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, self._scale.unit)


class NumberField(Field):
    def __init__(self, scale: Scale, prefix: str = "", prefix_colour: QColor = theme.DIM) -> None:
        super().__init__()
        self.entry = NumberEntry(scale, prefix, prefix_colour)
        self.entry.dragged.connect(self._propose)
        self.entry.committed.connect(self._propose_typed)
        self.setLayout(row(self.entry))

    def display(self, value: float) -> None:
        self.entry.value = value
        self.entry.display(local_number(value))

    def _propose(self, value: Any, dragging: bool) -> None:
        self.edited.emit(value, dragging)

    def _propose_typed(self, text: str) -> None:
        self._propose(typed_number(text, self.entry.value), False)
