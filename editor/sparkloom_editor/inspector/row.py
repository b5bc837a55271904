"""One parameter: its label, the field for the form that it has, and the menu of its other forms."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

import sparkloom_sim as sl
from sparkloom_editor.edits import another_seed
from sparkloom_editor.inspector.arithmetic import typed_range
from sparkloom_editor.inspector.field import Field, Switch, WireField
from sparkloom_editor.inspector.forms import Form, converted, field_for
from sparkloom_editor.inspector.keys import PointsField
from sparkloom_editor.inspector.numbers import NumberField
from sparkloom_editor.inspector.row_label import RowLabel
from sparkloom_editor.inspector.sources import expose, source_options
from sparkloom_editor.inspector.subjects import NodesSubject, Subject
from sparkloom_editor.ui import clipboard, theme
from sparkloom_editor.ui.chooser import Chooser
from sparkloom_editor.ui.spelling import param_label
from sparkloom_editor.ui.widgets import (
    column,
    command,
    commit_typing,
    discard,
    passing_menu,
    row,
    tool_button,
)
from sparkloom_sim.params import Curve, Gradient, Param, to_json


class ParamRow(QWidget):
    def __init__(self, subject: Subject, param: Param[Any]) -> None:
        super().__init__()
        self._subject, self.param, self._document = subject, param, subject.document
        self.field: Field | None = None  # None while an optional parameter is off
        self.tools: dict[str, QWidget] = {}  # the buttons that come with the field, by title
        self._built_for: tuple[Form | None, float] | None = None
        self.setStatusTip(f"{param_label(param)}: {param.help}")

        self.label = RowLabel(param)
        self.label.clicked.connect(self._reset)
        self.switch = Switch() if param.optional else None
        if self.switch:
            self.switch.clicked.connect(self._switch)
        purpose = "Constant, Random Range, Keyframes or Wire" if param.modes else "Reset, Copy or Paste"
        self._menu_action = command(self, purpose, self._open_menu)
        self.form_button = tool_button(self._menu_action, 16)
        self._beside_label = row(gap=0)
        top = row(*filter(None, [self.label, self.switch]), None, self._beside_label, self.form_button, gap=4)
        self._top, self._rows = top, column(top, gap=2)
        self.setLayout(self._rows)

    def refresh(self, subject: Subject) -> None:
        self._subject = subject
        (value, *others), link = subject.values(self.param.name), subject.link(self.param.name)
        form = Form.WIRE if link else None if value is None else Form.of(value)
        wanted = (form, self._document.effect.settings.duration if form is Form.KEYS else 0)
        if wanted != self._built_for:
            self._built_for = wanted
            self._build_field(*wanted)
        if self.switch:
            self.switch.setChecked(form is not None)
        is_mixed = any(other != value for other in others)
        self.label.display(
            is_changed=is_mixed or bool(link) or value != self.param.default, is_mixed=is_mixed
        )
        if self.field and link:
            self.field.display(f"{self._document.graph.node(link.source).name or link.source}.{link.output}")
        elif self.field:
            self.field.display(value)

    def _build_field(self, form: Form | None, duration: float) -> None:
        for old in filter(None, [self.field, *self.tools.values()]):
            discard(old)
        self.field = field_for(self.param, form, duration) if form else None
        actions = list(self.field.actions()) if self.field else []
        if self.field:
            (self._rows if self.field.is_wide else self._beside_label).addWidget(self.field)
            self._top.setStretchFactor(self._beside_label, not self.field.is_wide)
            self.field.edited.connect(self._set)
        if isinstance(self.field, WireField):
            self.field.button.clicked.connect(self._select_source)
        elif isinstance(self.field, PointsField):
            actions.append(command(self.field, "Copy", self._copy, icon="content-copy"))
            actions.append(command(self.field, "Paste", self._paste, icon="content-paste"))
        elif self.field and self.param.name == "seed":
            actions.append(command(self.field, "Reroll", self._reroll, icon="dice-multiple-outline"))
        self.tools = {action.text(): tool_button(action, 16) for action in actions}
        for button in self.tools.values():
            self._beside_label.addWidget(button)
        if form in (None, Form.CONSTANT):
            self._menu_action.setIcon(
                theme.icon("dots-vertical", theme.DIM if self.param.modes else theme.FAINT)
            )
        else:
            self._menu_action.setIcon(theme.icon(form.icon, theme.ACCENT))

    def _value(self) -> Any:
        """What it is, or would be if it were turned on."""
        value = self._subject.values(self.param.name)[0]
        return self.param.suggested if value is None else value

    def _set(self, value: Any, dragging: bool = False) -> None:
        if isinstance(value, str) and isinstance(self.field, NumberField):
            value = typed_range(value)
        self._subject.set(f"Change {param_label(self.param)}", self.param.name, value, dragging=dragging)

    def _reset(self) -> None:
        commit_typing(self)
        self._set(self.param.default)

    def _reroll(self) -> None:
        commit_typing(self)
        self._set(another_seed(self._value()))

    def _switch(self) -> None:
        commit_typing(self)
        self._set(self.param.suggested if self.field is None else None)

    def _select_source(self) -> None:
        if link := self._subject.link(self.param.name):
            self._document.select_local([link.source])

    def _convert(self, form: Form) -> None:
        self._set(converted(self._value(), form, self._document.effect.settings.duration))

    def _copy(self) -> None:
        commit_typing(self)
        clipboard.put(to_json(self._value()))
        self._document.told.emit(f"Copied {param_label(self.param)}.")

    def _paste(self) -> None:
        """Keyframes and the points of a curve or a gradient can stand in for each other."""
        commit_typing(self)
        try:
            match clipboard.take("value"), isinstance(self.param, Curve | Gradient):
                case {"keys": value}, True:
                    self._set(value)
                case [[*_], *_] as points, False:
                    self._set({"keys": points})
                case value, _:
                    self._set(value)
        except sl.EffectError as error:
            self._document.refused.emit(error.reason)

    def _menu(self) -> QMenu:
        commit_typing(self)
        menu, subject = passing_menu(self.window()), self._subject
        for form in (Form.CONSTANT, Form.RANGE, Form.KEYS) if self.param.modes else ():
            if form is Form.CONSTANT or form.mode in self.param.modes:
                is_current = self._built_for is not None and form is self._built_for[0]
                menu.addAction(command(menu, form.label, partial(self._convert, form), checked=is_current))
        if Form.WIRE.mode in self.param.modes and isinstance(subject, NodesSubject):
            menu.addAction(Form.WIRE.label, partial(self._choose_source, subject))
            menu.addAction("Expose as a Parameter", partial(expose, subject, self.param, self._value()))
        menu.addSeparator()
        menu.addAction("Copy Value", self._copy)
        menu.addAction("Paste Value", self._paste)
        menu.addAction("Reset to Default", self._reset)
        return menu

    def _open_menu(self) -> None:
        menu, corner = self._menu(), self.form_button.mapToGlobal(self.form_button.rect().bottomRight())
        menu.popup(corner - QPoint(menu.sizeHint().width(), 0))

    def _choose_source(self, subject: NodesSubject) -> None:
        chooser = Chooser(
            self.window(), "Search for a value to wire from", source_options(subject, self.param)
        )
        chooser.open_at(self.mapToGlobal(QPoint(self.width() - chooser.width(), theme.FIELD_HEIGHT)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu().popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        else:
            super().keyPressEvent(event)
