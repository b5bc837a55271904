"""What an export loses or warns of, by node."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

import sparkloom_sim as sl
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import sentence, title_of
from sparkloom_editor.ui.widgets import column, label, row

LEAST_HEIGHT, MOST_HEIGHT = 44, 150


class Notes(QWidget):
    node_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.heading, self._hint = label(tone="strong"), label("Click one to select its node", "dim")
        self.list = QListWidget(wordWrap=True, textElideMode=Qt.TextElideMode.ElideNone)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setIconSize(QSize(16, 16))
        self.list.itemClicked.connect(self._choose)
        self.shown: Sequence[sl.Diagnostic] = ()
        top = row(self.heading, None, self._hint)
        top.setContentsMargins(6, 0, 6, 0)
        self.setLayout(column(top, self.list, margin=8, gap=4))
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.hide()

    def display(self, heading: str, notes: Sequence[sl.Diagnostic], effect: sl.Effect) -> None:
        self.heading.setText(f"{heading} ({len(notes)})")
        self._hint.setVisible(any(note.node for note in notes))
        self.setVisible(bool(notes))
        if notes != self.shown:
            self.shown = notes
            self.list.clear()
            for note in notes:
                text = (
                    f"{title_of(effect, note.node)}: {note.message}" if note.node else sentence(note.message)
                )
                icon = theme.severity_icon(note.severity)
                self.list.addItem(QListWidgetItem(icon, text))
            self.list.setFixedHeight(min(LEAST_HEIGHT + 36 * (len(notes) - 1), MOST_HEIGHT))

    def _choose(self, item: QListWidgetItem) -> None:
        if node := self.shown[self.list.row(item)].node:
            self.node_wanted.emit(node)
