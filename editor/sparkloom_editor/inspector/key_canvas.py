"""Selecting, dragging, adding and removing the keys of a curve or a gradient."""

import bisect
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from sparkloom_editor.animation import sample
from sparkloom_editor.inspector.field import Field
from sparkloom_editor.inspector.numbers import Scale
from sparkloom_sim.params import Key

REACH = 10  # pixels from a handle within which a press takes it


class KeyCanvas(Field):
    """Its value is a tuple of Key. A subclass draws them, and says what height means."""

    selection_changed = Signal()

    def __init__(self, span: float) -> None:
        super().__init__()
        self.keys: tuple[Key, ...] = ()
        self.selected = 0
        self._span = span
        self.times = (0.0, span)  # at the left and right edges
        self._pressed_at: QPointF | None = None
        self._channel = 0
        self._is_dragging = False
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setStatusTip("Click to add a key, drag to move it, right-click or press Delete to remove it.")

    def plot(self) -> QRectF:
        raise NotImplementedError

    def handles(self, key: Key) -> list[QPointF]:
        """Where a key can be taken hold of: one place for each channel that can be dragged."""
        raise NotImplementedError

    def presets(self) -> Mapping[str, tuple[Key, ...]]:
        """Each runs from time 0 to 1."""
        raise NotImplementedError

    def from_channels(self, channels: Sequence[float]) -> Any:
        raise NotImplementedError

    def dragged_value(self, value: Any, channel: int, y: float) -> Any:
        return value

    def fit(self) -> None:
        """Brings every key into view."""
        self.times = (min(0, self.keys[0].time), max(self._span, self.keys[-1].time))

    def display(self, value: tuple[Key, ...]) -> None:
        if value != self.keys:
            self.keys, self.selected = value, min(self.selected, len(value) - 1)
            self._redraw()

    def _redraw(self) -> None:
        if self._pressed_at is None:  # the scale holds still under the pointer
            self.fit()
        self.update()

    def x_of(self, time: float) -> float:
        first, last = self.times
        return self.plot().left() + self.plot().width() * (time - first) / (last - first)

    def time_at(self, x: float) -> float:
        first, last = self.times
        return first + (last - first) * (x - self.plot().left()) / self.plot().width()

    def replace_selected(self, key: Key, dragging: bool) -> None:
        self._propose_with(self._unselected(), key, dragging)

    def remove_selected(self) -> None:
        if len(self.keys) > 1:
            self.edited.emit(tuple(self._unselected()), False)

    def _unselected(self) -> list[Key]:
        return [key for index, key in enumerate(self.keys) if index != self.selected]

    def _propose_with(self, others: list[Key], key: Key, dragging: bool) -> None:
        """The selection follows the key to its place in time. Among equal times it keeps its place."""
        if isinstance(key.time, float | int):  # anything else is about to be refused
            times = [other.time for other in others]
            earliest, latest = bisect.bisect_left(times, key.time), bisect.bisect_right(times, key.time)
            self.selected = min(max(self.selected, earliest), latest)
        self.edited.emit((*others[: self.selected], key, *others[self.selected :]), dragging)

    def _tidy_time(self, x: float) -> float:
        first, last = self.times
        return Scale(low=first, high=last).tidy(self.time_at(x), (last - first) / self.plot().width())

    def _select_near(self, at: QPointF) -> bool:
        distance, _, index, channel = min(
            ((handle - at).manhattanLength(), index != self.selected, index, channel)
            for index, key in enumerate(self.keys)
            for channel, handle in enumerate(self.handles(key))
        )
        if distance > REACH * 1.4:
            return False
        self.selected, self._channel = index, channel
        self.selection_changed.emit()
        self.update()
        return True

    def _add_key(self, at: QPointF) -> None:
        time = self._tidy_time(at.x())
        earlier = next((key for key in reversed(self.keys) if key.time <= time), self.keys[0])
        key = Key(time, self.from_channels(sample(self.keys, time)), earlier.ease)
        gaps = [abs(handle.y() - at.y()) for handle in self.handles(key)]
        self._channel, self._is_dragging = gaps.index(min(gaps)), True
        placed = key._replace(value=self.dragged_value(key.value, self._channel, at.y()))
        self._propose_with(list(self.keys), placed, True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.position()
            if not self._select_near(event.position()):
                self._add_key(event.position())
        elif event.buttons() == Qt.MouseButton.RightButton and self._select_near(event.position()):
            self.remove_selected()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        at = event.position()
        self._is_dragging |= (at - self._pressed_at).manhattanLength() > QApplication.startDragDistance() / 3
        if self._is_dragging:
            _, value, ease = self.keys[self.selected]
            self.replace_selected(
                Key(self._tidy_time(at.x()), self.dragged_value(value, self._channel, at.y()), ease), True
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            was_dragging, self._is_dragging, self._pressed_at = self._is_dragging, False, None
            self._redraw()
            if was_dragging:
                self.edited.emit(self.keys, False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove_selected()
        else:
            super().keyPressEvent(event)
