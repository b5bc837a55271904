"""The inspector: a heading, the node's problems, and its parameters in sections."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QLayout, QPushButton, QScrollArea, QWidget

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.inspector.row import ParamRow
from sparkloom_editor.inspector.subjects import EffectSubject, Heading, NodeSubject, Subject
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import (
    ElidedLabel,
    column,
    commit_typing,
    discard,
    label,
    literal,
    row,
    sentence,
)
from sparkloom_sim.params import Param

EDITING_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class Section(QWidget):
    """The parameters of one group. A row is built when it is first seen."""

    def __init__(self, document: Document, subject: Subject, group: str, folded: set[str]) -> None:
        super().__init__()
        self._document, self._subject, self._group, self._folded = document, subject, group, folded
        self._params: Sequence[Param[Any]] = ()
        self.rows: dict[str, ParamRow] = {}
        self.header = QPushButton(literal(group))
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.clicked.connect(self._toggle)
        self._column = column(self.header, gap=4)
        self.setLayout(self._column)
        self.header.setVisible(bool(group))
        self._point_arrow()

    def display(self, params: Sequence[Param[Any]]) -> None:
        self._params = params
        shown = {} if self._group in self._folded else {param.name: param for param in params}
        for name in self.rows.keys() - shown.keys():
            self._column.removeWidget(self.rows[name])
            discard(self.rows.pop(name))
        for index, (name, param) in enumerate(shown.items(), 1):
            if name not in self.rows:
                self.rows[name] = ParamRow(self._document, self._subject, param)
                self._column.insertWidget(index, self.rows[name])
            self.rows[name].refresh()
        self.setVisible(bool(params))

    def _toggle(self) -> None:
        commit_typing(self)
        self._folded ^= {self._group}
        self._point_arrow()
        self.display(self._params)

    def _point_arrow(self) -> None:
        self.header.setIcon(
            theme.icon("chevron-right" if self._group in self._folded else "chevron-down", theme.DIM)
        )


class Page(QWidget):
    def __init__(self, parent: QWidget, document: Document, subject: Subject, folded: set[str]) -> None:
        super().__init__(parent)
        self._document, self.subject, self._folded = document, subject, folded
        self.sections: dict[str, Section] = {}
        self._problems: list[sl.Diagnostic] = []
        self._problem_labels: list[QLabel] = []
        self._problem_column, self._section_column = column(), column(gap=10)
        heading = _heading(subject.heading(document.effect))
        self.setLayout(
            column(heading, self._problem_column, self._section_column, None, margin=theme.MARGIN, gap=10)
        )

    def refresh(self) -> None:
        groups: dict[str, list[Param[Any]]] = {"": []}  # what has no group comes first
        for param in self.subject.params(self._document.effect):
            groups.setdefault(param.group, []).append(param)
        for index, group in enumerate(groups):
            if group not in self.sections:
                self.sections[group] = Section(self._document, self.subject, group, self._folded)
                self._section_column.insertWidget(index, self.sections[group])
        for group, section in self.sections.items():
            section.display(groups.get(group, []))

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        own = [
            each
            for each in problems
            if isinstance(self.subject, NodeSubject) and each.node == self.subject.id
        ]
        if own != self._problems:
            for old in self._problem_labels:
                discard(old)
            self._problems = own
            self._problem_labels = [label(sentence(each.message), each.severity, wrap=True) for each in own]
            for new in self._problem_labels:
                self._problem_column.addWidget(new)


def _heading(heading: Heading) -> QWidget:
    badge = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
    badge.setFixedSize(34, 34)
    badge.setPixmap(theme.icon(heading.badge.icon, theme.ON_BADGE).pixmap(20))
    badge.setStyleSheet(f"background: {heading.badge.colour.name()}; border-radius: 6px")
    names = column(ElidedLabel(heading.title, "title"), ElidedLabel(heading.subtitle, "dim"), gap=0)
    whole = QWidget()
    whole.setLayout(column(row(badge, names, gap=10), label(heading.help, "dim", wrap=True), gap=8))
    return whole


class Inspector(QScrollArea):
    """Shows the one selected node, and otherwise the effect's settings."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._folded: set[str] = set()  # groups stay folded from one node to the next
        self._problems: Sequence[sl.Diagnostic] = ()
        self._holder = column()
        self._holder.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)  # never paint a page squeezed
        self._content = QWidget()
        self._content.setLayout(self._holder)
        self.setWidget(self._content)
        self.setWidgetResizable(True)
        self.setMinimumWidth(340)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._turn_to(EffectSubject())
        document.changed.connect(self._refresh)
        document.selection_changed.connect(self._refresh)

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        self._problems = problems
        self.page.show_problems(problems)

    def _refresh(self) -> None:
        subject: Subject = EffectSubject()
        if len(self._document.selection) == 1:
            (node_id,) = self._document.selection
            subject = NodeSubject(node_id, self._document.effect.node(node_id).type)
        if subject == self.page.subject:
            self.page.refresh()
        else:
            discard(self.page)
            self._turn_to(subject)

    def _turn_to(self, subject: Subject) -> None:
        self.page = Page(self._content, self._document, subject, self._folded)
        self.page.refresh()
        self.page.show_problems(self._problems)
        self._holder.addWidget(self.page)
        self.page.show()
        self.verticalScrollBar().setValue(0)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab goes in reading order. Qt's own order is that of creation, and rows come and go."""
        stops = [
            each
            for each in self.page.findChildren(QWidget)
            if each.isVisible() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        stops.sort(key=lambda each: each.mapTo(self.page, QPoint()).toTuple()[::-1])
        if (current := self.focusWidget()) not in stops:
            return super().focusNextPrevChild(forwards)
        stop = stops[(stops.index(current) + (1 if forwards else -1)) % len(stops)]
        self.ensureWidgetVisible(stop)
        stop.setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def event(self, event: QEvent) -> bool:
        # While a field has the focus, these keys are for it and not for the graph or the timeline.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and not self.hasFocus()
        ):
            presses_button = event.key() == Qt.Key.Key_Space and isinstance(
                self.focusWidget(), QAbstractButton
            )
            if event.key() in EDITING_KEYS or presses_button:
                event.accept()
                return True
        return super().event(event)
