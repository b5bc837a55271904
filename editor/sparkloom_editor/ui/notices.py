"""Bars across the top of the window that ask something without stopping the work."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import IconLabel, column, command, discard, label, row, tool_button


class Notice(QFrame):
    def __init__(
        self, text: str, answers: Mapping[str, Callable[[], object]], close: Callable[[], None]
    ) -> None:
        super().__init__()
        self.text = label(text, wrap=True)
        self.buttons = {title: QPushButton(title) for title in answers}
        for title, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(command(self, title, answers[title]).trigger)
        sign = IconLabel(theme.severity_icon("warning"), 18)
        closer = tool_button(command(self, "Close", close, icon="close"), 16)
        layout = row(sign, self.text, *self.buttons.values(), closer, gap=8)
        layout.setContentsMargins(theme.MARGIN, 5, 6, 5)
        layout.setStretch(1, 1)
        self.setLayout(layout)


class Notices(QWidget):
    """At most one notice for each topic."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Notice] = {}
        self._column = column(gap=0)
        self.setLayout(self._column)

    def post(self, topic: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """An answer leaves the notice up, until its owner withdraws it."""
        self.withdraw(topic)
        self.shown[topic] = Notice(text, answers, partial(self.withdraw, topic))
        self._column.addWidget(self.shown[topic])

    def withdraw(self, topic: str) -> None:
        if notice := self.shown.pop(topic, None):
            discard(notice)
