"""Draws the tracks, and finds what is under the pointer."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

import sparkloom_sim as sl
from sparkloom_editor.animation import channels_at, frame_of, time_of
from sparkloom_editor.timeline.axis import TimeAxis
from sparkloom_editor.timeline.tracks import Mark, Track, animatable_params, keys_of, label_of, marks_of
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import draw_elided
from sparkloom_sim.params import Colour

NAMES_WIDTH = 176
HEIGHT = 28
REACH = 7
CURVE_STEP = 5  # pixels
DIAMOND = QPolygonF([QPointF(-6, 0), QPointF(0, -6), QPointF(6, 0), QPointF(0, 6)])
BURST = QPolygonF([QPointF(-5, 0), QPointF(0, -10), QPointF(5, 0)])
Align = Qt.AlignmentFlag


class Lanes:
    """The tracks of one version of the effect."""

    def __init__(self, effect: sl.Effect, tracks: list[Track], axis: TimeAxis) -> None:
        self.effect, self.tracks, self._axis = effect, tracks, axis
        self._sampled: dict[Track, tuple[object, np.ndarray]] = {}
        self.marks = {track: marks_of(effect, track) for track in tracks}

    def x_of(self, time: float) -> float:
        return self._axis.x_of(frame_of(self.effect.settings, time))

    def time_at(self, x: float) -> float:
        return time_of(self.effect.settings, self._axis.number_at(x))

    def centre(self, mark: Mark) -> QPointF:
        return QPointF(self.x_of(mark.time), (self.tracks.index(mark.track) + 0.5) * HEIGHT)

    def track_at(self, y: float) -> Track | None:
        return self.tracks[int(y // HEIGHT)] if 0 <= y < HEIGHT * len(self.tracks) else None

    def mark_at(self, point: QPointF) -> Mark | None:
        track = self.track_at(point.y())
        if track is None or point.x() < NAMES_WIDTH or not self.marks[track]:
            return None
        nearest = min(self.marks[track], key=lambda mark: abs(self.x_of(mark.time) - point.x()))
        if abs(self.x_of(nearest.time) - point.x()) <= REACH:
            return nearest
        if not track.param and (bar := self._bar(track)).left() < point.x() < bar.right():
            return Mark(track, "span", self.effect.node(track.node).params["start"])
        return None

    def keys_in(self, box: QRectF) -> set[Mark]:
        keys = (mark for track in self.tracks if track.param for mark in self.marks[track])
        return {mark for mark in keys if box.contains(self.centre(mark))}

    def _area(self, track: Track) -> QRectF:
        return QRectF(NAMES_WIDTH, self.tracks.index(track) * HEIGHT, self._axis.width + 40, HEIGHT)

    def _bar(self, track: Track) -> QRectF:
        ends = {mark.kind: self.x_of(mark.time) for mark in self.marks[track]}
        bar = self._area(track).adjusted(0, 3, 0, -3)
        bar.setRight(ends.get("stop", bar.right()))
        bar.setLeft(ends["start"])
        return bar

    def paint_name(self, painter: QPainter, track: Track, is_selected: bool) -> None:
        node, area = self.effect.node(track.node), self._area(track)
        box = QRectF(0, area.top(), NAMES_WIDTH, HEIGHT)
        painter.fillRect(box, theme.CHOSEN if is_selected and not track.param else theme.PANEL)
        painter.fillRect(QRectF(0, area.bottom() - 1, area.right(), 1), theme.faded(theme.HOVER, 0.7))
        if not track.param:
            icon = theme.icon(theme.badge_of(node).icon, theme.DIM)
            icon.paint(painter, box.adjusted(10, 6, 26 - NAMES_WIDTH, -6).toRect())
        box.adjust(44 if track.param else 32, 0, -6, 0)
        painter.setFont(theme.font())
        painter.setPen(theme.DIM if track.param or node.muted else theme.TEXT)
        draw_elided(painter, box, label_of(self.effect, track), Align.AlignLeft)

    def paint_span(
        self, painter: QPainter, track: Track, counts: np.ndarray | None, hot: Mark | None
    ) -> None:
        area, marks = self._area(track), self.marks[track]
        if not marks:
            return
        node, bar = self.effect.node(track.node), self._bar(track)
        colour = theme.badge_of(node).colour
        is_triggered = "trigger" in self.effect.wired_inputs(node.id)
        is_steady = node.params.get("rate") != 0 and not is_triggered and not node.muted
        painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine if is_triggered else Qt.PenStyle.SolidLine))
        is_hot = hot is not None and (hot.track, hot.kind) == (track, "span")
        painter.setBrush(theme.faded(colour, (0.36 if is_steady else 0.1) + 0.14 * is_hot))
        painter.drawRoundedRect(bar, 3, 3)
        notes = ["on events"] * is_triggered
        painter.setPen(Qt.PenStyle.NoPen)
        if counts is not None and len(counts):
            painter.setBrush(theme.faded(theme.TEXT, 0.2))
            painter.drawPolygon(self._axis.plot(counts, area.adjusted(0, 5, 0, -3)))
            notes.append(f"peak {counts.max():,}")
        for mark in marks:
            x = self.x_of(mark.time)
            painter.setBrush(
                theme.ACCENT if mark == hot else theme.TEXT if mark.kind == "burst" else theme.DIM
            )
            if mark.kind == "burst":
                painter.drawPolygon(BURST.translated(x, bar.bottom() + 1))
            else:
                painter.drawRoundedRect(QRectF(x - 2, bar.top(), 4, bar.height()), 2, 2)
        painter.setFont(theme.font(10))
        painter.setPen(theme.TEXT)
        right = self._axis.left + self._axis.width - 10
        painter.drawText(QRectF(0, area.top() + 3, right, 14), Align.AlignRight, ", ".join(notes))

    def paint_keys(self, painter: QPainter, track: Track, chosen: Collection[Mark], hot: Mark | None) -> None:
        self._paint_values(painter, track)
        for mark, key in zip(self.marks[track], keys_of(self.effect, track), strict=True):
            centre = self.centre(mark)
            if not NAMES_WIDTH - REACH < centre.x() < self._axis.left + self._axis.width + 2 * REACH:
                continue
            painter.setPen(QPen(theme.TEXT if mark in chosen or mark == hot else theme.DIM, 1.5))
            painter.setBrush(theme.ACCENT if mark in chosen else theme.PANEL)
            if key.ease == "linear":
                painter.drawPolygon(DIAMOND.translated(centre))
            elif key.ease == "step":
                painter.drawRect(QRectF(-4.5, -4.5, 9, 9).translated(centre))
            else:
                painter.drawEllipse(centre, 5, 5)

    def _paint_values(self, painter: QPainter, track: Track) -> None:
        """A strip of the colours, or a curve for each channel, so that eases can be seen."""
        param = animatable_params(self.effect, track.node)[track.param]
        keys, area = sl.Keys(keys_of(self.effect, track)), self._area(track).adjusted(0, 5, 0, -6)
        first, last = (self.x_of(keys.keys[end].time) for end in (0, -1))
        first, last = max(first, area.left()), min(last, area.right())
        xs = np.linspace(first, last, max(2, int((last - first) / CURVE_STEP))).tolist()
        seen = (self._axis.span, self._axis.width)
        if track not in self._sampled or self._sampled[track][0] != seen:
            self._sampled[track] = seen, np.array([channels_at(keys, self.time_at(x)) for x in xs])
        values = self._sampled[track][1]
        if isinstance(param, Colour):
            for left, right, value in zip(xs, xs[1:], values.clip(0, 1).tolist(), strict=False):
                painter.setPen(QPen(QColor.fromRgbF(*value[:3]), 8, c=Qt.PenCapStyle.FlatCap))
                painter.drawLine(QLineF(left, area.center().y(), right + 1, area.center().y()))
            return
        low, high = values.min(axis=0), values.max(axis=0)
        shares = 0.5 + (values - (low + high) / 2) / ((high - low).max() or 1)
        colours = theme.AXES if values.shape[1] > 1 else [theme.DIM]
        for ys, colour in zip((area.bottom() - shares.T * area.height()).tolist(), colours, strict=True):
            painter.setPen(QPen(colour, 1.2))
            painter.drawPolyline(list(map(QPointF, xs, ys)))
