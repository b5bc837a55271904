"""One parameter: its label, the field for the form that it has, and the menu of its other forms."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.graph.layout import place_left_of
from sparkloom_editor.inspector.field import Field, Switch, WireField
from sparkloom_editor.inspector.forms import Form, converted, field_for
from sparkloom_editor.inspector.subjects import NodeSubject, Subject
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import (
    ElidedLabel,
    column,
    command,
    commit_typing,
    discard,
    literal,
    passing_menu,
    row,
    tool_button,
    tooltip,
)
from sparkloom_sim.nodes import NodeType, Wire, catalogue
from sparkloom_sim.params import Param

LABEL_WIDTH = 116


class ParamRow(QWidget):
    def __init__(self, document: Document, subject: Subject, param: Param[Any]) -> None:
        super().__init__()
        self._document, self._subject, self.param = document, subject, param
        self.field: Field | None = None  # None while an optional parameter is off
        self._built_for: tuple[Form | None, float] | None = None
        self.setStatusTip(f"{param.label}: {param.help}")

        name = ElidedLabel(param.label, "dim")
        name.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        name.setFixedSize(LABEL_WIDTH, theme.FIELD_HEIGHT)
        name.setToolTip(tooltip(f"{param.label}{f' ({param.unit})' if param.unit else ''}\n{param.help}"))
        self.switch = Switch()
        self.switch.clicked.connect(self._switch)
        self._menu_action = command(self, "Constant, Random Range, Keyframes or Wire", self._open_menu)
        self.form_button = tool_button(self._menu_action, 16)
        self._beside_label = row()
        top = row(name, self.switch, self._beside_label, self.form_button, gap=4)
        top.setStretchFactor(self._beside_label, 1)
        top.insertStretch(3, 0)
        self._rows = column(top, gap=2)
        self.setLayout(self._rows)
        if not param.modes:
            self._menu_action.setToolTip("Reset")

    def refresh(self) -> None:
        effect = self._document.effect
        value, link = self._value(), self._subject.link(effect, self.param.name)
        form = Form.WIRE if link else None if value is None else Form.of(value)
        wanted = (form, effect.settings.duration if form is Form.KEYS else 0)
        if wanted != self._built_for:
            self._built_for = wanted
            self._build_field(*wanted)
        self.switch.setChecked(form is not None)
        if self.field:
            self.field.display(f"{link.source}.{link.output}" if link else value)

    def _build_field(self, form: Form | None, duration: float) -> None:
        if self.field:
            discard(self.field)
        self.field = field_for(self.param, form, duration) if form else None
        if self.field:
            (self._rows if self.field.is_wide else self._beside_label).addWidget(self.field)
            self.field.edited.connect(self._set)
        if isinstance(self.field, WireField):
            self.field.button.clicked.connect(self._select_source)
        self.switch.setVisible(self.param.optional)
        if form in (None, Form.CONSTANT):
            self._menu_action.setIcon(
                theme.icon("dots-vertical", theme.DIM if self.param.modes else theme.FAINT)
            )
        else:
            self._menu_action.setIcon(theme.icon(form.icon, theme.ACCENT))

    def _value(self) -> Any:
        return self._subject.value(self._document.effect, self.param.name)

    def _set(self, value: Any, dragging: bool = False) -> None:
        change = partial(self._subject.with_value, name=self.param.name, value=value)
        self._document.edit(f"Change {self.param.label}", change, dragging=dragging)

    def _switch(self) -> None:
        commit_typing(self)
        self._set(self.param.suggested if self.field is None else None)

    def _select_source(self) -> None:
        if link := self._subject.link(self._document.effect, self.param.name):
            self._document.select([link.source])

    def _open_menu(self) -> None:
        commit_typing(self)
        menu = passing_menu(self.window())
        if self.param.modes:
            for form in (Form.CONSTANT, Form.RANGE, Form.KEYS):
                if form is Form.CONSTANT or form.mode in self.param.modes:
                    action = command(menu, form.label, partial(self._convert, form))
                    menu.addAction(action)
                    action.setCheckable(True)
                    action.setChecked(self._built_for is not None and form is self._built_for[0])
            if Form.WIRE.mode in self.param.modes and isinstance(self._subject, NodeSubject):
                self._list_sources(menu.addMenu(Form.WIRE.label), self._subject.id)
            menu.addSeparator()
        menu.addAction("Reset to Default", partial(self._set, self.param.default))
        corner = self.form_button.mapToGlobal(self.form_button.rect().bottomRight())
        menu.popup(corner - QPoint(menu.sizeHint().width(), 0))

    def _convert(self, form: Form) -> None:
        value = self.param.suggested if self._value() is None else self._value()
        self._set(converted(value, form, self._document.effect.settings.duration))

    def _list_sources(self, menu: QMenu, target: str) -> None:
        """Every value output in the graph, and then every type of node that has one."""
        for node in self._document.effect.nodes:
            if node.declaration and node.id != target:
                for output in _value_outputs(node.declaration):
                    link = sl.Link(node.id, output, target, self.param.name)
                    menu.addAction(literal(f"{node.id}.{output}"), partial(self._wire, link))
        menu.addSeparator()
        for declaration in catalogue().values():
            if outputs := _value_outputs(declaration):
                link = sl.Link(
                    self._document.effect.unused_id(declaration.type), outputs[0], target, self.param.name
                )
                menu.addAction(f"New {declaration.label}", partial(self._wire, link, declaration.type))

    def _wire(self, link: sl.Link, new_type: str = "") -> None:
        def change(effect: sl.Effect) -> sl.Effect:
            if new_type:
                effect = effect.with_node(link.source, new_type, place_left_of(effect, link.target))
            return effect.with_link(link)

        self._document.edit(f"Wire {self.param.label}", change)


def _value_outputs(declaration: type[NodeType]) -> list[str]:
    return [port.name for port in declaration.outputs if port.wire is Wire.VALUES]
