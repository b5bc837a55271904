"""The bar of a gradient, or of a keyframed colour."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPaintEvent, QPen, QPolygonF

from sparkloom_editor.animation import sample
from sparkloom_editor.inspector.key_canvas import KeyCanvas
from sparkloom_editor.inspector.presets import GRADIENTS
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import blend, colour_of, paint_swatch, to_qt
from sparkloom_editor.ui.widgets import smooth_painter
from sparkloom_sim.params import Key
from sparkloom_sim.params.values import colour_text

MARKER = [QPointF(0, -10), QPointF(6, -4), QPointF(6, 7), QPointF(-6, 7), QPointF(-6, -4)]


class GradientCanvas(KeyCanvas):
    def __init__(self, span: float) -> None:
        super().__init__(span)
        self.setFixedHeight(54)

    def plot(self) -> QRectF:
        return self.rect().toRectF().adjusted(7, 0, -7, -18)

    def presets(self) -> Mapping[str, tuple[Key, ...]]:
        return GRADIENTS

    def from_channels(self, channels: Sequence[float]) -> str:
        return colour_text(channels)

    def handles(self, key: Key) -> list[QPointF]:
        return [QPointF(self.x_of(key.time), self.plot().bottom() + 9)]

    def paintEvent(self, event: QPaintEvent) -> None:
        plot = self.plot()
        colours = [
            colour_of(sample(self.keys, self.time_at(x)))
            for x in range(int(plot.left()), int(plot.right()) + 1)
        ]
        with smooth_painter(self) as painter:
            paint_swatch(painter, plot, blend(colours))
            for index in [*range(len(self.keys)), self.selected]:  # the selected one again, on top
                key = self.keys[index]
                painter.setPen(QPen(theme.TEXT, 2) if index == self.selected else QPen(theme.FAINT, 1))
                painter.setBrush(theme.faded(to_qt(key.value), 1))
                painter.drawPolygon(QPolygonF(MARKER).translated(self.handles(key)[0]))
