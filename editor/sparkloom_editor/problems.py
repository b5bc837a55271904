"""The effect's problems: their count in the status bar, and the way to each."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import command, tool_button


class Problems(QObject):
    changed = Signal(list)  # by the ids of the graph that is shown: a problem inside a group is the group's
    node_wanted = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._all: Sequence[sl.Diagnostic] = ()
        self.next_action = command(self, "Go to Next &Problem", self._go_to_next, "F8", icon="alert")
        self.button = tool_button(self.next_action, 14, with_text=True)
        self.button.setFixedHeight(18)
        document.scope_changed.connect(self._refresh)
        self._refresh()

    def show(self, problems: Sequence[sl.Diagnostic]) -> None:
        if problems != self._all:
            self._all = problems
            self._refresh()

    def _refresh(self) -> None:
        count = len(self._all)
        severity = "error" if any(each.severity == "error" for each in self._all) else "warning"
        self.next_action.setEnabled(count > 0)
        self.next_action.setIcon(theme.severity_icon(severity))
        self.next_action.setIconText(f"{count} problem{'s' * (count != 1)}")
        self.button.setVisible(count > 0)
        self.changed.emit([replace(each, node=self._document.local_id(each.node)) for each in self._all])

    def _go_to_next(self) -> None:
        nodes, selected = list(dict.fromkeys(each.node for each in self._all)), self._document.selected
        here = [index for index, each in enumerate(nodes) if self._document.local_id(each) in selected]
        self.node_wanted.emit(nodes[(here[-1] + 1) % len(nodes) if here else 0])
