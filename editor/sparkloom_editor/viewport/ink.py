"""Strokes that can be read over any effect. They ignore the theme, as the effect's background does."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from sparkloom_editor.ui import theme
from sparkloom_editor.viewport.lens import Floats
from sparkloom_sim.nodes import Family, NodeType

HALO = QColor(10, 11, 14, 170)
PLAIN, BRIGHT, SELECTED = QColor(190, 198, 214, 130), QColor("#ffffff"), QColor("#ffab4d")
PATH, FIELD, FORCE = QColor("#4dffd2"), QColor("#8fc0ff"), QColor("#ffe066")
AXES = (QColor("#ff6b6b"), QColor("#8fe07a"), QColor("#6fa8ff"))
ICONS = {"light": "lightbulb-on", "backdrop": "image-filter-hdr"}  # their family's is a camera
DOT_RADIUS = 3
FARTHEST = 1e5  # pixels. Qt's rasteriser is slow, or wrong, far beyond the picture.


def point(pixel: Floats) -> QPointF:
    return QPointF(*pixel[:2].tolist())


def polygon(pixels: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])


def stroke(painter: QPainter, lines: Floats, colour: QColor, width: float = 1) -> None:
    """(n, 2, 2 or more) lines. One pixel wide they are far quicker to draw than any wider."""
    ends = lines[:, :, :2].reshape(-1, 4)
    made = [QLineF(*each) for each in ends[(np.abs(ends) < FARTHEST).all(axis=1)].tolist()]
    shadow = QPointF() if width > 1 else QPointF(0.7, 0.7)
    painter.translate(shadow)
    painter.setPen(QPen(HALO, width + 2 if width > 1 else 1))
    painter.drawLines(made)
    painter.translate(-shadow)
    painter.setPen(QPen(colour, width))
    painter.drawLines(made)


def arrows(lines: Floats, head: float) -> Floats:
    """The lines, and two barbs at the end of each."""
    tips, run = lines[:, 1, :2], lines[:, 1, :2] - lines[:, 0, :2]
    back = run * np.minimum(head / np.maximum(np.linalg.norm(run, axis=1, keepdims=True), 1e-6), 0.5)
    barbs = [np.stack([tips, tips - back + back[:, ::-1] * (side, -side)], axis=1) for side in (-0.5, 0.5)]
    return np.concatenate([lines[:, :, :2], *barbs])


def shape(painter: QPainter, fill: QColor | None, edge: QColor = HALO, width: float = 1.5) -> None:
    painter.setPen(QPen(edge, width))
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)


def tag(
    painter: QPainter, at: QPointF, text: str, colour: QColor = BRIGHT, avoid: Iterable[QRectF] = ()
) -> QRectF:
    """Text on a dark plate, to the right of a point and inside the picture."""
    painter.setFont(theme.font(11))
    box, room = (
        QRectF(at.x(), at.y() - 9, painter.fontMetrics().horizontalAdvance(text) + 8, 18),
        painter.window(),
    )
    box.moveRight(min(box.right(), room.right() - 2))
    for other in sorted(avoid, key=QRectF.top):
        if box.intersects(other):
            box.moveTop(other.bottom())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(HALO)
    painter.drawRoundedRect(box, 3, 3)
    painter.setPen(colour)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return box


def dot(painter: QPainter, at: QPointF, kind: type[NodeType]) -> None:
    shape(painter, theme.badge(kind.family).colour.lighter(160), width=1)
    painter.drawEllipse(at, DOT_RADIUS, DOT_RADIUS)


def badge(painter: QPainter, at: QPointF, kind: type[NodeType], radius: int, edge: QColor) -> None:
    image = _badge(
        kind.family, ICONS.get(kind.type), radius, edge.rgba(), painter.device().devicePixelRatioF()
    )
    painter.drawImage(at - QPointF(radius + 1, radius + 1), image)


@cache
def _badge(family: Family, icon: str | None, radius: int, edge: int, scale: float) -> QImage:
    of, side = theme.badge(family), 2 * radius + 2
    image = QImage(QSize(side, side) * scale, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        shape(painter, of.colour, QColor.fromRgba(edge))
        painter.drawEllipse(QRect(1, 1, 2 * radius, 2 * radius))
        theme.icon(icon or of.icon, theme.ON_BADGE).paint(painter, QRect(radius - 5, radius - 5, 12, 12))
    return image
