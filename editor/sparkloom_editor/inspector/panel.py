"""The inspector: a heading, the node's problems, and its parameters in sections."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QLayout, QPushButton, QScrollArea, QWidget

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import rerolled
from sparkloom_editor.inspector.heading import HeadingBar
from sparkloom_editor.inspector.key_canvas import KeyCanvas
from sparkloom_editor.inspector.row import ParamRow
from sparkloom_editor.inspector.subjects import NodesSubject, Subject, subject_of
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import column, command, commit_typing, discard, literal, tab_stops
from sparkloom_sim.params import Param

EDITING_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
MOST_KEPT_PAGES = 12
PREPARE_EVERY_MS = 150


class Section(QWidget):
    """The parameters of one group. A row is built when it is first seen."""

    def __init__(self, subject: Subject, group: str, folded: set[str]) -> None:
        super().__init__()
        self._subject, self._group, self._folded = subject, group, folded
        self._params: Sequence[Param[Any]] = ()
        self.rows: dict[str, ParamRow] = {}
        self.header = QPushButton(literal(group))
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.clicked.connect(self._toggle)
        self._column = column(self.header, gap=4)
        self.setLayout(self._column)
        self.header.setVisible(bool(group))
        self._is_folded: bool | None = None

    def display(self, subject: Subject, params: Sequence[Param[Any]]) -> None:
        self._subject, self._params = subject, params
        if self._is_folded != (self._group in self._folded):
            self._is_folded = self._group in self._folded
            self.header.setIcon(theme.icon("chevron-right" if self._is_folded else "chevron-down", theme.DIM))
        shown = {} if self._is_folded else {param.name: param for param in params}
        for name in [name for name, row in self.rows.items() if row.param is not shown.get(name)]:
            self._column.removeWidget(self.rows[name])
            discard(self.rows.pop(name))
        for index, (name, param) in enumerate(shown.items(), 1):
            if name not in self.rows:
                self.rows[name] = ParamRow(subject, param)
                self._column.insertWidget(index, self.rows[name])
            self.rows[name].refresh(subject)
        self.setVisible(bool(params))

    def _toggle(self) -> None:
        commit_typing(self)
        self._folded ^= {self._group}
        self.display(self._subject, self._params)


class Page(QWidget):
    """The fields for one type of node. It is kept and used again, since building it takes a moment."""

    def __init__(self, parent: QWidget, folded: set[str]) -> None:
        super().__init__(parent)
        self._folded = folded
        self.sections: dict[str, Section] = {}
        self._column = column(gap=10)
        self.setLayout(self._column)

    def display(self, subject: Subject, most_sections: int | None = None) -> None:
        groups: dict[str, list[Param[Any]]] = {"": []}  # what has no group comes first
        for param in subject.params():
            groups.setdefault(param.group, []).append(param)
        for index, group in enumerate(list(groups)[:most_sections]):
            if group not in self.sections:
                self.sections[group] = Section(subject, group, self._folded)
                self._column.insertWidget(index, self.sections[group])
        for group, section in self.sections.items():
            section.display(subject, groups.get(group, []))


class Inspector(QScrollArea):
    """Shows the selected nodes, and otherwise the effect's settings."""

    def __init__(self, document: Document, node_actions: Sequence[QAction]) -> None:
        super().__init__()
        self._document, self.subject = document, subject_of(document)
        self._folded: set[str] = set()  # groups stay folded from one node to the next
        self._problems: Sequence[sl.Diagnostic] = ()
        self._content, self.heading = QWidget(), HeadingBar(node_actions)
        self.page = Page(self._content, self._folded)
        self._pages = {frozenset[str](): self.page}  # by the types selected, the last used last
        self._holder = column(self.heading, self.page, None, margin=theme.MARGIN, gap=10)
        self._holder.setStretch(2, 1)
        self._holder.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)  # never paint a page squeezed
        self._content.setLayout(self._holder)
        self.setWidget(self._content)
        self.setWidgetResizable(True)
        self.setMinimumWidth(340)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        reroll = partial(document.edit, "Reroll Seed", rerolled)
        self.reroll_action = command(
            self, "Reroll &Seed", reroll, "Ctrl+R", help="Tries another random pattern."
        )
        self._refresh()
        document.graph_changed.connect(self._refresh)
        document.selection_changed.connect(self._refresh)
        self._idle = QTimer(self, singleShot=True, interval=PREPARE_EVERY_MS)
        self._idle.timeout.connect(self._prepare_a_section)
        document.opened.connect(self._idle.start)

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        self._problems = problems
        self.heading.display(self.subject, problems)

    def start_writing(self) -> None:
        """Puts the cursor in the selected note's text."""
        for section in self.page.sections.values():
            if "text" in section.rows and (field := section.rows["text"].field):
                field.setFocus()

    def _refresh(self) -> None:
        if subject_of(self._document) != self.subject:
            commit_typing(self)  # while the fields still belong to what they showed
        self.subject = subject_of(self._document)
        types = frozenset(node.type for node in self.subject.nodes)
        self._pages[types] = page = self._pages.pop(types, None) or Page(self._content, self._folded)
        page.display(self.subject)
        self.heading.display(self.subject, self._problems)
        if page is not self.page:
            self.page.hide()
            self._holder.replaceWidget(self.page, page)
            self.page = page
            page.show()
            self.verticalScrollBar().setValue(0)
        if len(self._pages) > MOST_KEPT_PAGES:
            discard(self._pages.pop(next(iter(self._pages))))

    def _prepare_a_section(self) -> None:
        """Builds the pages of the effect's nodes ahead, bit by bit, so that a first click is quick too."""
        examples = {frozenset([node.type]): node.id for node in self._document.graph.nodes}
        for types, node_id in list(examples.items())[: MOST_KEPT_PAGES - 1]:
            if types not in self._pages:
                if len(self._pages) == MOST_KEPT_PAGES:
                    return
                self._pages[types] = Page(self._content, self._folded)
                self._pages[types].hide()
            page, subject = self._pages[types], NodesSubject(self._document, (node_id,))
            if page is not self.page and any(each.group not in page.sections for each in subject.params()):
                page.display(subject, len(page.sections) + 1)
                list(page.sections.values())[-1].grab()  # styles it, and lays it out
                self._idle.start()
                return

    def focusNextPrevChild(self, forwards: bool) -> bool:
        stops = tab_stops(self.page)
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
            copies_keys = isinstance(self.focusWidget(), KeyCanvas) and (
                event.matches(QKeySequence.StandardKey.Copy) or event.matches(QKeySequence.StandardKey.Paste)
            )
            if event.key() in EDITING_KEYS or presses_button or copies_keys:
                event.accept()
                return True
        return super().event(event)
