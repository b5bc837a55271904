"""Fields made of other fields."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QBoxLayout

from sparkloom_editor.inspector.field import Field
from sparkloom_editor.inspector.numbers import NumberField, Scale
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import column, label, row
from sparkloom_sim.params import Range


class TupleField(Field):
    """One field for each item of a tuple."""

    is_wide = True

    def __init__(self, parts: Sequence[Field]) -> None:
        super().__init__()
        self.parts = parts
        self._items: tuple[Any, ...] = ()
        for index, part in enumerate(parts):
            part.edited.connect(partial(self._replace, index))

    def display(self, value: Any) -> None:
        self._items = tuple(value)
        for part, item in zip(self.parts, self._items, strict=True):
            part.display(item)

    def _replace(self, index: int, item: Any, dragging: bool) -> None:
        self._propose((*self._items[:index], item, *self._items[index + 1 :]), dragging)

    def _propose(self, items: tuple[Any, ...], dragging: bool) -> None:
        self.edited.emit(items, dragging)


class VectorField(TupleField):
    def __init__(self, unit: str) -> None:
        scale = Scale(unit, slider=(-180, 180)) if unit in ("°", "deg", "degrees") else Scale(unit)
        super().__init__([NumberField(scale, *axis) for axis in zip("XYZ", theme.AXES, strict=True)])
        self.setLayout(row(*self.parts, gap=4))


class PairField(TupleField):
    is_wide = False

    def __init__(self, scale: Scale) -> None:
        super().__init__([NumberField(scale), NumberField(scale)])
        layout = row(self.parts[0], label("×", "dim"), self.parts[1], gap=4)
        layout.setStretch(0, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def _replace(self, index: int, item: Any, dragging: bool) -> None:
        if isinstance(item, str):  # both may be typed at once, as in 1280x720
            self.edited.emit(item, dragging)
        else:
            super()._replace(index, item, dragging)


class RangeField(TupleField):
    def __init__(self, low: Field, high: Field) -> None:
        super().__init__([low, high])
        if low.is_wide:
            self.setLayout(column(_captioned("from", low), _captioned("to", high), gap=4))
        else:
            layout = row(low, label("to", "dim"), high)
            layout.setStretch(0, 1)
            layout.setStretch(2, 1)
            self.setLayout(layout)

    def display(self, value: Range) -> None:
        super().display((value.low, value.high))

    def _propose(self, items: tuple[Any, ...], dragging: bool) -> None:
        self.edited.emit(Range(*items), dragging)


def _captioned(caption: str, field: Field) -> QBoxLayout:
    text = label(caption, "dim")
    text.setFixedWidth(30)
    return row(text, field, gap=4)
