"""How an export is going, at the foot of the dialog and in the window's status bar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from sparkloom_editor.exporting.run import Run, State
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import sentence
from sparkloom_editor.ui.widgets import ElidedLabel, IconLabel, command, label, row, tool_button

SIGNS = {
    State.ASKING: ("alert", theme.SEVERITIES["warning"]),
    State.DONE: ("check-circle", theme.CACHED),
    State.FAILED: ("alert-octagon", theme.SEVERITIES["error"]),
    State.CANCELLED: ("cancel", theme.DIM),
}
LONGEST_TEXT = 400


class Status(QWidget):
    def __init__(self, text: QLabel | None = None) -> None:
        super().__init__()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(120, 6)
        self.text = text or label(wrap=True)
        self._signs = {state: IconLabel(theme.icon(*sign), 18) for state, sign in SIGNS.items()}
        self._row = row(self.bar, *self._signs.values(), self.text, gap=8)
        self._row.setStretchFactor(self.text, 1)
        self.setLayout(self._row)
        self.say("")

    def say(self, text: str, state: State | None = None) -> None:
        self.text.setText(text[:LONGEST_TEXT])
        self.bar.setVisible(state in (State.WORKING, State.STOPPING))
        for each, sign in self._signs.items():
            sign.setVisible(each is state)

    def refuse(self, reason: str) -> None:
        self.say(reason if "/" in reason.partition(" ")[0] else sentence(reason), State.FAILED)

    def display(self, run: Run) -> None:
        done, total = run.progress
        self.bar.setMaximum(max(total, 1))
        self.bar.setValue(done)
        self.say(run.text, run.state)


class SmallStatus(Status):
    """It shows only while an export goes on."""

    def __init__(self) -> None:
        super().__init__(ElidedLabel(tone="dim"))
        self._run: Run | None = None
        self.cancel = tool_button(command(self, "Cancel the Export", self._cancel, icon="close"), 12)
        self.text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for part in (*self._signs.values(), self.bar, self.cancel):
            self._row.removeWidget(part)
            self._row.addWidget(part)
        self.setFixedSize(460, 18)
        self.hide()

    def display(self, run: Run) -> None:
        self._run = run
        super().display(run)
        self.setVisible(not run.is_over)

    def _cancel(self) -> None:
        if self._run:
            self._run.cancel()
