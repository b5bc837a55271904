"""Asking for one line of text, right where it will show."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from sparkloom_editor.ui.widgets import Popup, label, row


class Prompt(Popup):
    answered = Signal(str)

    def __init__(self, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent)
        self.entry = QLineEdit(text, maxLength=100)
        self.entry.setMinimumWidth(180)
        self.entry.returnPressed.connect(self._answer)
        self.setLayout(row(label(title, "dim"), self.entry, margin=8))
        self.entry.selectAll()
        self.entry.setFocus()

    def _answer(self) -> None:
        self.close()
        self.answered.emit(self.entry.text().strip())
