"""The top of the inspector: what is selected, the commands for it, and its problems."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPaintEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

import sparkloom_sim as sl
from sparkloom_editor.inspector.subjects import Selection
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import sentence
from sparkloom_editor.ui.widgets import (
    ElidedLabel,
    IconLabel,
    column,
    discard,
    label,
    row,
    smooth_painter,
    tool_button,
)

MOST_PROBLEMS = 6


class BadgeTile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.badge = theme.PLAIN_BADGE
        self.setFixedSize(34, 34)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setBrush(self.badge.colour)
            painter.drawRoundedRect(self.rect(), 6, 6)
            theme.icon(self.badge.icon, theme.ON_BADGE).paint(painter, self.rect().adjusted(7, 7, -7, -7))


class HeadingBar(QWidget):
    def __init__(self, node_actions: Sequence[QAction]) -> None:
        super().__init__()
        self._tile, self._help = BadgeTile(), label(tone="dim", wrap=True)
        self.title, self._subtitle = ElidedLabel(tone="title"), ElidedLabel(tone="dim")
        self._tools = QWidget()
        self._tools.setLayout(row(*map(tool_button, node_actions), gap=0))
        self.problems: list[sl.Diagnostic] = []
        self._problem_rows: list[QWidget] = []
        top = row(self._tile, column(self.title, self._subtitle, gap=0), self._tools, gap=10)
        top.setStretch(1, 1)
        # Problems take the place of the help, so that the fields below stay under the pointer.
        self._problems, self._text = QWidget(), QStackedLayout()
        self._column = column(None, gap=8)
        self._problems.setLayout(self._column)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._text.addWidget(self._help)
        self._text.addWidget(self._problems)
        self.setLayout(column(top, self._text, gap=8))

    def display(self, subject: Selection, problems: Sequence[sl.Diagnostic]) -> None:
        heading, node_ids = subject.heading(), {node.id for node in subject.nodes}
        if heading.badge is not self._tile.badge:
            self._tile.badge = heading.badge
            self._tile.update()
        self.title.setText(heading.title)
        self._subtitle.setText(heading.subtitle)
        self._help.setText(heading.help)
        self._tools.setVisible(bool(node_ids))
        own = [each for each in problems if each.node in node_ids][:MOST_PROBLEMS]
        if own != self.problems:
            for old in self._problem_rows:
                discard(old)
            self.problems, self._problem_rows = own, list(map(_problem_row, own))
            for place, new in enumerate(self._problem_rows):
                self._column.insertWidget(place, new)
            self._text.setCurrentWidget(self._problems if own else self._help)


def _problem_row(problem: sl.Diagnostic) -> QWidget:
    sign = IconLabel(theme.severity_icon(problem.severity), 16)
    layout = row(sign, label(sentence(problem.message), problem.severity, wrap=True))
    layout.setAlignment(sign, Qt.AlignmentFlag.AlignTop)
    whole = QWidget()
    whole.setLayout(layout)
    return whole
