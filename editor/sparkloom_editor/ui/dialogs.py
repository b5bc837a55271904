"""The questions that stop the work: message boxes and file dialogs."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton, QWidget

from sparkloom_editor.ui import theme

Button = QMessageBox.StandardButton
# Qt's own file dialog has black arrows, which vanish on a dark theme.
ARROWS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}


def ask(parent: QWidget, title: str, text: str, buttons: Button, default: Button = Button.NoButton) -> int:
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = box.exec()
    box.deleteLater()
    return answer


def choose_file(parent: QWidget, title: str, folder: Path, types: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(folder), types)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def choose_new_file(parent: QWidget, title: str, suggested: Path, types: str, suffix: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(suggested.parent), types)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggested.name)
    return _chosen(dialog)


def choose_folder(parent: QWidget, title: str, folder: Path) -> Path | None:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _chosen(dialog)


def _chosen(dialog: QFileDialog) -> Path | None:
    for button in dialog.findChildren(QToolButton):
        if button.objectName() in ARROWS:
            button.setIcon(theme.icon(ARROWS[button.objectName()]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
