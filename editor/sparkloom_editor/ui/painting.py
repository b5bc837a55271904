"""Colours, gradients and curves as pictures, for fields, nodes and menus alike."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QLinearGradient, QPainter, QPen, QPolygonF

from sparkloom_editor.animation import sample
from sparkloom_editor.ui import theme
from sparkloom_sim.params import Key, colour_channels

# The same in every theme, since effects are mostly seen against the dark.
DARK_CHEQUER, LIGHT_CHEQUER = QColor("#15161a"), QColor("#454b5a")
MINIATURE_SAMPLES = 48


def to_qt(colour: str) -> QColor:
    return QColor.fromRgbF(*colour_channels(colour))


def from_qt(colour: QColor) -> str:
    return f"{colour.name()}{colour.alpha():02x}"


def colour_of(channels: Sequence[float]) -> QColor:
    """A tangent can overshoot, so the channels are held within 0 to 1."""
    return QColor(*(round(min(max(channel, 0), 1) * 255) for channel in channels))


def chequers(dark: QColor = DARK_CHEQUER, light: QColor = LIGHT_CHEQUER, side: int = 6) -> QImage:
    tile = QImage(2 * side, 2 * side, QImage.Format.Format_RGB32)
    tile.fill(dark)
    with QPainter(tile) as painter:
        painter.fillRect(0, 0, side, side, light)
        painter.fillRect(side, side, side, side, light)
    return tile


def paint_swatch(painter: QPainter, box: QRectF, *layers: QBrush | QColor | QLinearGradient) -> None:
    """Paints over chequers, which show through wherever the layers are not opaque."""
    painter.setPen(Qt.PenStyle.NoPen)
    for layer in (QBrush(chequers()), *layers):
        painter.setBrush(layer)
        painter.drawRoundedRect(box, theme.RADIUS, theme.RADIUS)


def blend(colours: Sequence[QColor], *, upwards: bool = False) -> QLinearGradient:
    """Evenly spaced colours across whatever shape is painted."""
    gradient = QLinearGradient(0, 1, 0, 0) if upwards else QLinearGradient(0, 0, 1, 0)
    gradient.setCoordinateMode(QLinearGradient.CoordinateMode.ObjectMode)
    gradient.setStops([(index / (len(colours) - 1), colour) for index, colour in enumerate(colours)])
    return gradient


def paint_miniature(painter: QPainter, box: QRectF, keys: Sequence[Key]) -> None:
    """A gradient as a bar, or a curve as a line."""
    first, last = min(keys[0].time, 0), max(keys[-1].time, 1)
    parts = [index / MINIATURE_SAMPLES for index in range(MINIATURE_SAMPLES + 1)]
    samples = [sample(keys, first + (last - first) * part) for part in parts]
    if isinstance(keys[0].value, str):
        paint_swatch(painter, box, blend(list(map(colour_of, samples))))
        return
    heights = [channels[0] for channels in samples]
    low, high = min(0, *heights), max(0, *heights)
    ys = [box.bottom() - 1 - (box.height() - 2) * (each - low) / (high - low or 1) for each in heights]
    points = [QPointF(box.left() + box.width() * part, y) for part, y in zip(parts, ys, strict=True)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(theme.ACCENT, 0.15))
    painter.drawPolygon(QPolygonF([*points, box.bottomRight(), box.bottomLeft()]))
    painter.setPen(QPen(theme.ACCENT, 1.4))
    painter.drawPolyline(QPolygonF(points))


def draw_elided(painter: QPainter, room: QRectF, text: str, align: Qt.AlignmentFlag) -> None:
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
