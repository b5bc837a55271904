"""A canvas of keys, with fields for the selected one."""

from typing import Any

from sparkloom_editor.inspector.compound import TupleField
from sparkloom_editor.inspector.field import ChoiceField, Field
from sparkloom_editor.inspector.key_canvas import KeyCanvas
from sparkloom_editor.inspector.numbers import NumberField, Scale
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import column, row, tooltip
from sparkloom_sim.params import EASES, Key, Keys


class KeyField(TupleField):
    """The time, value and ease of one key."""

    def __init__(self, time_scale: Scale, value: Field) -> None:
        time, ease = NumberField(time_scale, "at"), ChoiceField(list(EASES))
        ease.setToolTip(tooltip("How the value travels from this key to the next."))
        super().__init__([time, value, ease])
        if value.is_wide:
            self.setLayout(column(row(time, ease, gap=4), value, gap=4))
        else:
            layout = row(time, value, ease, gap=4)
            for index, share in enumerate((8, 13, 10)):
                layout.setStretch(index, share)
            self.setLayout(layout)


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

    def display(self, value: Any) -> None:
        self.canvas.display(value)
        self._show_selected()

    def _show_selected(self) -> None:
        self.key.display(self.canvas.keys[self.canvas.selected])

    def _replace_selected(self, items: Any, dragging: bool) -> None:
        self.canvas.replace_selected(Key(*items), dragging)

    def _propose(self, keys: Any, dragging: bool) -> None:
        self.edited.emit(keys, dragging)


class KeyframesField(PointsField):
    """A value over the effect's time: Keys."""

    def __init__(self, canvas: KeyCanvas, value: Field) -> None:
        super().__init__(canvas, value, "s")

    def display(self, value: Keys) -> None:
        super().display(value.keys)

    def _propose(self, keys: Any, dragging: bool) -> None:
        self.edited.emit(Keys(keys), dragging)
