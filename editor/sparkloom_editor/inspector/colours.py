"""A colour's field, and the picker that opens from it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QLinearGradient,
    QMouseEvent,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QAbstractButton, QWidget

from sparkloom_editor.inspector.field import TextField
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import DARK_CHEQUER, blend, from_qt, paint_swatch, to_qt
from sparkloom_editor.ui.widgets import Popup, column, commit_typing, smooth_painter


class Pad(QWidget):
    """An area of colour with a ring to drag. A strip is a pad whose ring stays at half height."""

    moved = Signal(float, float)  # from the bottom left, each 0 to 1

    def __init__(self, height: int) -> None:
        super().__init__()
        self.setFixedSize(220, height)
        self._layers: Sequence[QLinearGradient] = ()
        self._ring = QPointF()

    def display(self, x: float, y: float, *layers: QLinearGradient) -> None:
        area = self._area()
        self._ring, self._layers = (
            QPointF(area.left() + x * area.width(), area.bottom() - y * area.height()),
            layers,
        )
        self.update()

    def _area(self) -> QRectF:
        return self.rect().toRectF().adjusted(6, 6, -6, -6)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area, at = self._area(), event.position()
        x, y = (at.x() - area.left()) / area.width(), (area.bottom() - at.y()) / area.height()
        self.moved.emit(min(max(x, 0), 1), min(max(y, 0), 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            paint_swatch(painter, self._area(), *self._layers)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for colour, width in ((DARK_CHEQUER, 3.5), (theme.ON_BADGE, 1.8)):
                painter.setPen(QPen(colour, width))
                painter.drawEllipse(self._ring, 4.5, 4.5)


class ColourPicker(Popup):
    """All that is done in it before it closes counts as one drag."""

    picked = Signal(object, bool)

    def __init__(self, parent: QWidget, colour: str) -> None:
        super().__init__(parent)
        self._colour, start = colour, to_qt(colour)
        # Kept apart from the colour, which forgets its hue when it turns grey.
        self._hsva = [max(start.hsvHueF(), 0), start.hsvSaturationF(), start.valueF(), start.alphaF()]
        self.shade, self.hue, self.opacity = Pad(150), Pad(26), Pad(26)
        for pad, channels in ((self.shade, (1, 2)), (self.hue, (0,)), (self.opacity, (3,))):
            pad.moved.connect(partial(self._set_channels, channels))
        self.setLayout(column(self.shade, self.hue, self.opacity, margin=theme.GAP, gap=0))
        self._refresh()

    def _set_channels(self, channels: tuple[int, ...], *amounts: float) -> None:
        for channel, amount in zip(channels, amounts, strict=False):
            self._hsva[channel] = amount
        self._colour = from_qt(QColor.fromHsvF(*self._hsva))
        self._refresh()
        self.picked.emit(self._colour, True)

    def _refresh(self) -> None:
        hue, saturation, value, alpha = self._hsva
        black, solid = QColor("black"), QColor.fromHsvF(hue, saturation, value)
        tints = blend([QColor("white"), QColor.fromHsvF(hue, 1, 1)])
        self.shade.display(saturation, value, tints, blend([black, theme.faded(black, 0)], upwards=True))
        self.hue.display(hue, 0.5, blend([QColor.fromHsvF(sixth / 6, 1, 1) for sixth in range(7)]))
        self.opacity.display(alpha, 0.5, blend([theme.faded(solid, 0), solid]))

    def hideEvent(self, event: QHideEvent) -> None:
        self.picked.emit(self._colour, False)


class Swatch(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.colour = "#ffffffff"
        self.setFixedSize(34, theme.FIELD_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            paint_swatch(painter, self.rect().toRectF(), to_qt(self.colour))
            painter.setPen(theme.faded(theme.TEXT, 0.2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(
                self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS
            )


class ColourField(TextField):
    def __init__(self) -> None:
        super().__init__()
        self.swatch = Swatch()
        self.swatch.clicked.connect(self._open_picker)
        self._row.insertWidget(0, self.swatch)

    def display(self, value: str) -> None:
        super().display(value)
        self.swatch.colour = value
        self.swatch.update()

    def _propose(self, text: str) -> None:
        super()._propose("#" + text.strip().removeprefix("#"))

    def _open_picker(self) -> None:
        commit_typing(self)
        picker = ColourPicker(self, self.swatch.colour)
        picker.picked.connect(self.edited)
        picker.open_at(self.mapToGlobal(self.rect().bottomLeft()))
