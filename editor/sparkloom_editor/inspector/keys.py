"""A canvas of keys, with presets, and fields for the selected key."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from sparkloom_editor.animation import reversed_keys, slopes_of
from sparkloom_editor.inspector.compound import TupleField
from sparkloom_editor.inspector.field import ChoiceField, Field
from sparkloom_editor.inspector.key_canvas import KeyCanvas
from sparkloom_editor.inspector.numbers import NumberField, Scale
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import paint_miniature
from sparkloom_editor.ui.widgets import column, command, passing_menu, row, tooltip
from sparkloom_sim.params import EASES, Key, Keys

TANGENTS = "tangents"
SLOPE = Scale(low=-100, high=100, slider=(0, 3))


class SlopesField(TupleField):
    def __init__(self) -> None:
        super().__init__([NumberField(SLOPE, "leaves at"), NumberField(SLOPE, "arrives at")])
        self.setLayout(row(*self.parts, gap=4))
        self.setToolTip(tooltip("The slopes at the two ends of the way to the next key. 1 is straight."))


class EaseField(ChoiceField):
    """The name of an ease, or a pair of slopes, which `slopes` then shows."""

    def __init__(self) -> None:
        super().__init__([*EASES, TANGENTS])
        self._ease: Any = "linear"
        self.slopes = SlopesField()
        self.slopes.edited.connect(self.edited)
        self.setToolTip(tooltip("How the value travels from this key to the next."))

    def display(self, value: Any) -> None:
        self._ease, is_named = value, isinstance(value, str)
        super().display(value if is_named else TANGENTS)
        self.slopes.display(slopes_of(Key(0, 0, value)))
        self.slopes.setVisible(not is_named)

    def _propose(self, index: int) -> None:
        name = self._options[index]
        self.edited.emit(slopes_of(Key(0, 0, self._ease)) if name == TANGENTS else name, False)


class KeyField(TupleField):
    """The time, value and ease of one key."""

    def __init__(self, time_scale: Scale, value: Field) -> None:
        time, ease = NumberField(time_scale, "at"), EaseField()
        super().__init__([time, value, ease])
        if value.is_wide:
            self.setLayout(column(row(time, ease, gap=4), value, ease.slopes, gap=4))
        else:
            layout = row(time, value, ease, gap=4)
            for index, share in enumerate((8, 13, 10)):
                layout.setStretch(index, share)
            self.setLayout(column(layout, ease.slopes, gap=4))


class PointsField(Field):
    """A curve or a gradient: a tuple of Key."""

    is_wide = True

    def __init__(self, canvas: KeyCanvas, value: Field, time_unit: str = "") -> None:
        super().__init__()
        self.canvas = canvas
        self.key = KeyField(Scale(time_unit, slider=canvas.times), value)
        canvas.edited.connect(self._propose)
        canvas.selection_changed.connect(self._show_selected)
        self.key.edited.connect(self._replace_selected)
        self.setLayout(column(canvas, self.key, gap=4))
        self.setContentsMargins(0, 0, 0, theme.GAP)
        if not value.is_wide:  # a vector has no one shape
            self.addAction(command(self, "Presets", self._offer_presets, icon="view-grid-outline"))
        self.addAction(command(self, "Reverse", self._reverse, icon="swap-horizontal"))

    def display(self, value: Any) -> None:
        self.canvas.display(value)
        self._show_selected()

    def _show_selected(self) -> None:
        self.key.display(self.canvas.keys[self.canvas.selected])

    def _replace_selected(self, items: Any, dragging: bool) -> None:
        self.canvas.replace_selected(Key(*items), dragging)

    def _propose(self, keys: Any, dragging: bool) -> None:
        self.edited.emit(keys, dragging)

    def _reverse(self) -> None:
        self._propose(reversed_keys(self.canvas.keys, sum(self.canvas.times)), False)

    def _offer_presets(self) -> None:
        menu = passing_menu(self.window())
        menu.setObjectName("pictures")
        for name, keys in self.canvas.presets().items():
            stretched = tuple(key._replace(time=round(key.time * self.canvas.times[1], 9)) for key in keys)
            menu.addAction(self._picture(keys), name, partial(self._propose, stretched, False))
        menu.popup(self.mapToGlobal(QPoint(self.width() - menu.sizeHint().width(), 0)))

    def _picture(self, keys: tuple[Key, ...]) -> QIcon:
        box = QRectF(0, 0, 48, 18)
        picture = QPixmap(box.size().toSize() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_miniature(painter, box, keys)
        return QIcon(picture)


class KeyframesField(PointsField):
    """A value over the effect's time: Keys."""

    def __init__(self, canvas: KeyCanvas, value: Field) -> None:
        super().__init__(canvas, value, "s")

    def display(self, value: Keys) -> None:
        super().display(value.keys)

    def _propose(self, keys: Any, dragging: bool) -> None:
        self.edited.emit(Keys(keys), dragging)
