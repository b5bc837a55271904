"""A parameter's name. Once the value is not the default, an arrow beside it puts that back."""

from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QToolTip

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import draw_elided
from sparkloom_editor.ui.spelling import param_label
from sparkloom_editor.ui.widgets import tooltip
from sparkloom_sim.params import Param

WIDTH = 124
ARROW = QRect(WIDTH - 18, 0, 18, theme.FIELD_HEIGHT)


class RowLabel(QAbstractButton):
    def __init__(self, param: Param[Any]) -> None:
        super().__init__()
        self._param = param
        self.is_changed = self.is_mixed = False
        self.setFixedSize(WIDTH, theme.FIELD_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def display(self, *, is_changed: bool, is_mixed: bool) -> None:
        if (is_changed, is_mixed) != (self.is_changed, self.is_mixed):
            self.is_changed, self.is_mixed = is_changed, is_mixed
            self.update()

    def hitButton(self, point: QPoint) -> bool:
        return self.is_changed and ARROW.contains(point)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().event(event)
        param = self._param
        lines = [param_label(param) + (f" ({param.unit})" if param.unit else ""), param.help]
        lines += ["The selected nodes differ. This is the first one's value."] * self.is_mixed
        text = "Reset to Default" if self.hitButton(event.pos()) else "\n".join(lines)
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.TEXT if self.is_changed else theme.DIM)
            room = self.rect().toRectF().adjusted(0, 0, -ARROW.width() * self.is_changed, 0)
            name = param_label(self._param) + " (mixed)" * self.is_mixed
            draw_elided(painter, room, name, Qt.AlignmentFlag.AlignLeft)
            if self.is_changed:
                arrow = theme.icon("arrow-u-left-top", theme.TEXT if self.underMouse() else theme.DIM)
                arrow.paint(painter, ARROW.adjusted(2, 5, -2, -5))
