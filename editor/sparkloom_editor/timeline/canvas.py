"""Selecting and dragging what is on the tracks."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

import sparkloom_sim as sl
from sparkloom_editor.animation import frame_of, time_of
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.timeline.axis import TimeAxis
from sparkloom_editor.timeline.lanes import HEIGHT, NAMES_WIDTH, Lanes
from sparkloom_editor.timeline.tracks import Mark, Track, keyed, keys_of, moved, tracks_of, without_keys
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import words
from sparkloom_editor.ui.widgets import smooth_painter

Button, Held = Qt.MouseButton, Qt.KeyboardModifier
EMPTY_HINT = "Emitters and keyframed values get a track here."


@dataclass
class _Drag:
    origin: sl.Effect
    grip: Mark
    marks: set[Mark]
    seconds: float | None = None  # None until the pointer has moved


class TrackCanvas(QWidget):
    chosen_changed = Signal()

    def __init__(self, document: Document, player: Player, axis: TimeAxis) -> None:
        super().__init__()
        self._document, self._player, self._axis = document, player, axis
        self._lanes: Lanes | None = None
        self._chosen: set[Mark] = set()
        self._hot: Mark | None = None
        self._pressed_at = QPointF()
        self._drag: _Drag | None = None
        self._band: QRectF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStatusTip(
            "Drag bars, their ends, bursts and keys. Double-click adds a key, and right-click has more."
            " Ctrl+wheel zooms, and middle-drag pans."
        )
        document.graph_changed.connect(self._forget_lanes)
        document.selection_changed.connect(self._forget_lanes)
        for signal in (player.moved, player.answered, axis.changed):
            signal.connect(lambda *_: self.update())

    @property
    def lanes(self) -> Lanes:
        """Made when first needed, so that edits cost nothing here while the panel is hidden."""
        effect = self._document.graph
        if self._lanes is None or self._lanes.effect is not effect:
            self._lanes = Lanes(effect, tracks_of(effect, self._document.selected), self._axis)
            self.setMinimumHeight(HEIGHT * len(self._lanes.tracks))
        return self._lanes

    @property
    def chosen(self) -> set[Mark]:
        """The selected keys that are still there."""
        return {mark for mark in self._chosen if mark in self.lanes.marks.get(mark.track, ())}

    def choose(self, marks: set[Mark]) -> None:
        self._chosen = marks
        self.chosen_changed.emit()
        self.update()

    def add_keys(self, tracks: list[Track], time: float) -> None:
        if self._document.edit_graph("Add Key", lambda effect: keyed(effect, tracks, time)):
            self.choose({Mark(track, "key", time) for track in tracks})

    def delete_keys(self) -> None:
        self._document.edit_graph("Delete Keys", lambda effect: without_keys(effect, self.chosen))
        self.choose(set())

    def on_frame(self, time: float) -> float:
        settings = self._document.graph.settings
        return round(time_of(settings, round(frame_of(settings, time))), 6)

    def take(self, mark: Mark | None, track: Track | None, *, adding: bool = False) -> None:
        """Selects as a click does."""
        if mark and mark.kind == "key":
            self.choose(self.chosen ^ {mark} if adding else self.chosen if mark in self.chosen else {mark})
        elif not adding:
            self.choose(set())
        if track:
            self._document.select_local([track.node])

    def _forget_lanes(self) -> None:
        self._lanes = None
        if self._chosen:
            self.chosen_changed.emit()
        self.update()

    def _move(self, drag: _Drag, seconds: float, *, dragging: bool) -> None:
        drag.seconds = seconds
        label = "Move Keys" if drag.grip.kind == "key" else f"Move {words(drag.grip.kind)}"
        after = moved(drag.origin, drag.marks, seconds) if seconds else drag.origin
        self._document.edit_graph(label, lambda _: after, dragging=dragging)
        self._hot = drag.grip._replace(time=round(drag.grip.time + seconds, 6))
        if drag.grip.kind == "key":
            self.choose({mark._replace(time=round(mark.time + seconds, 6)) for mark in drag.marks})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = point = event.position()
        if event.button() != Button.LeftButton:
            return
        mark = self.lanes.mark_at(point)
        track = self.lanes.track_at(point.y()) if mark or point.x() < NAMES_WIDTH else None
        self.take(mark, track, adding=bool(event.modifiers() & (Held.ShiftModifier | Held.ControlModifier)))
        if mark and (mark.kind != "key" or mark in self.chosen):
            self._drag = _Drag(self._document.graph, mark, self.chosen if mark.kind == "key" else {mark})
        elif not track:
            self._band = QRectF(point, point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        travel = point.x() - self._pressed_at.x()
        if event.buttons() & Button.MiddleButton:
            self._pressed_at = point
            self._axis.pan(travel)
        elif drag and (drag.seconds is not None or abs(travel) > QApplication.startDragDistance() / 3):
            time = self.on_frame(self.lanes.time_at(self.lanes.x_of(drag.grip.time) + travel))
            self._move(drag, time - drag.grip.time, dragging=True)
        elif self._band is not None:
            self._band = QRectF(self._pressed_at, point).normalized()
        elif not drag:
            self._hot = self.lanes.mark_at(point)
            grip = Qt.CursorShape.OpenHandCursor if self._hot and self._hot.kind == "span" else None
            self.setCursor(
                grip or (Qt.CursorShape.SizeHorCursor if self._hot else Qt.CursorShape.ArrowCursor)
            )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, band, self._drag, self._band = self._drag, self._band, None, None
        if drag and drag.seconds is not None:
            self._move(drag, drag.seconds, dragging=False)
        elif band is not None:
            self.choose(self.chosen | self.lanes.keys_in(band))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        track, mark = self.lanes.track_at(point.y()), self.lanes.mark_at(point)
        if mark and mark.kind == "key":
            self._player.go_to(round(frame_of(self._document.graph.settings, mark.time)))
        elif track and track.param and point.x() > NAMES_WIDTH:
            self._band = None
            self.add_keys([track], self.on_frame(self.lanes.time_at(point.x())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() or event.angleDelta().x():
            self._axis.follow_wheel(event, sideways=bool(event.modifiers() & Held.ShiftModifier))
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._hot = None
        self.update()

    def event(self, event: QEvent) -> bool:
        # Here Delete is for keys. It must never take their node with it, even if none is selected.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_Escape))
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_keys()
        elif event.key() == Qt.Key.Key_Escape and self._drag:
            self._move(self._drag, 0, dragging=False)
            self._drag = None
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        lanes, chosen, result = self.lanes, self.chosen, self._player.result
        shown = lanes.tracks[event.rect().top() // HEIGHT : event.rect().bottom() // HEIGHT + 1]
        with smooth_painter(self) as painter:
            painter.fillRect(self.rect().adjusted(NAMES_WIDTH, 0, 0, 0), theme.CANVAS)
            for track in shown:
                lanes.paint_name(painter, track, track.node in self._document.selected)
            painter.setClipRect(self.rect().adjusted(NAMES_WIDTH, 0, 0, 0))
            for track in shown:
                if track.param:
                    lanes.paint_keys(painter, track, chosen, self._hot)
                else:
                    lanes.paint_span(
                        painter,
                        track,
                        result.counts.get(self._document.full_id(track.node)) if result else None,
                        self._hot,
                    )
            x = self._axis.x_of(self._player.number)
            painter.setPen(QPen(theme.ACCENT, 1.6))
            painter.drawLine(QLineF(x, 0, x, self.height()))
            if self._band is not None:
                painter.setPen(QPen(theme.TEXT, 1, Qt.PenStyle.DashLine))
                painter.setBrush(theme.faded(theme.TEXT, 0.08))
                painter.drawRect(self._band)
            if self._hot and self._hot in lanes.marks.get(self._hot.track, ()):
                self._paint_caption(painter, self._hot)
            if not lanes.tracks:
                painter.setPen(theme.DIM)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, EMPTY_HINT)

    def _paint_caption(self, painter: QPainter, mark: Mark) -> None:
        effect = self._document.graph
        text = f"{words(mark.kind)} at {frame_of(effect.settings, mark.time) / effect.settings.fps:.2f} s"
        if mark.kind == "key":
            key = keys_of(effect, mark.track)[self.lanes.marks[mark.track].index(mark)]
            text += f", {words(key.ease).lower() if isinstance(key.ease, str) else 'tangents'}"
        painter.setFont(theme.font(11))
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 12, 20)
        beside = box.width() / 2 + 12
        centre = self.lanes.centre(mark)
        box.moveCenter(centre + QPointF(beside if centre.x() + 2 * beside < self.width() else -beside, 0))
        painter.setPen(theme.SLIDER)
        painter.setBrush(theme.RAISED)
        painter.drawRoundedRect(box, theme.RADIUS, theme.RADIUS)
        painter.setPen(theme.TEXT)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
