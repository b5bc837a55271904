"""The card that says when the graph shows the inside of a group, or solo hides something, and undoes that."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from sparkloom_editor.document import Document
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import Card, commit_typing, discard, label, literal, row

LONGEST_NAME = 24


class Trail(Card):
    def __init__(self, document: Document) -> None:
        self._row = row(margin=2, gap=0)
        super().__init__(self._row)
        self._document = document
        self.parts: list[QWidget] = []
        document.scope_changed.connect(self._refresh)
        document.solo_changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        document = self._document
        for old in self.parts:
            discard(old)
        self.parts = []
        if document.scope:
            *outer, here = ("Effect", *(name[:LONGEST_NAME] for name in document.group_names))
            for depth, name in enumerate(outer):
                self._offer(name, "arrow-up-left", partial(document.show_scope, document.scope[:depth]))
            self.parts.append(label(f" ›  {here}  ", "strong"))  # noqa: RUF001
        if document.solo:
            self._offer("Solo is on. Show all", "star", partial(document.set_solo, ()))
        for part in self.parts:
            self._row.addWidget(part)
        self.setVisible(bool(self.parts))

    def _offer(self, text: str, icon: str, run: Callable[[], None]) -> None:
        button = QPushButton(theme.icon(icon, theme.ACCENT), literal(text), flat=True)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.pressed.connect(partial(commit_typing, self))
        button.clicked.connect(lambda: run())
        self.parts.append(button)
