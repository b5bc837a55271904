"""What every editor of a value has in common, and the ones that are a single stock widget."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QWidget,
)

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import command, literal, row, smooth_painter, tool_button, tooltip, words
from sparkloom_sim.nodes import Wire


class Field(QWidget):
    """Shows a value and proposes new ones. It shows a proposal only once its owner calls `display`."""

    edited = Signal(object, bool)  # the value, and whether a drag goes on

    is_wide = False  # too wide to sit beside its label

    def display(self, value: Any) -> None:
        raise NotImplementedError


class Entry(QLineEdit):
    """A line of text that is committed by Enter or by leaving it, and abandoned by Escape."""

    committed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._accepted = ""
        self.setFixedHeight(theme.FIELD_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def display(self, text: str) -> None:
        if text != self._accepted:
            self._accepted = text
            self._revert()

    def commit(self) -> None:
        typed = self.text()
        self._revert()  # it stays so if the value is refused
        if typed != self._accepted:
            self.committed.emit(typed)

    def _revert(self) -> None:
        self.setText(self._accepted)
        self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._revert()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:  # its own context menu, say
            self.commit()


class TextField(Field):
    def __init__(self) -> None:
        super().__init__()
        self.entry = Entry()
        self.entry.committed.connect(self._propose)
        self._row = row(self.entry, gap=4)
        self.setLayout(self._row)

    def display(self, value: str) -> None:
        self.entry.display(value)

    def _propose(self, text: str) -> None:
        self.edited.emit(text, False)


class AssetField(TextField):
    is_wide = True

    def __init__(self, suffixes: Sequence[str]) -> None:
        super().__init__()
        self._patterns = " ".join(f"*.{suffix.lstrip('.')}" for suffix in suffixes)
        self.entry.setPlaceholderText("No file")
        self._row.addWidget(
            tool_button(command(self, "Choose a File", self._browse, icon="folder-open-outline"))
        )

    def display(self, value: str) -> None:
        super().display(value)
        self.entry.end(False)  # the name matters more than the folders

    def _browse(self) -> None:
        folder = str(Path(self.entry.text()).parent)
        path, _ = QFileDialog.getOpenFileName(self, "Choose a File", folder, f"Files ({self._patterns})")
        if path:
            self._propose(path)


class Dropdown(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self.setMaxVisibleItems(20)
        self.setFixedHeight(theme.FIELD_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with smooth_painter(self) as painter:
            theme.icon("chevron-down", theme.DIM).paint(painter, QRect(self.width() - 20, 4, 16, 16))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the inspector must not change what passes under the pointer


class ChoiceField(Field):
    def __init__(self, options: Sequence[str]) -> None:
        super().__init__()
        self._options = list(options)
        self.dropdown = Dropdown()
        self.dropdown.addItems([words(option) for option in options])
        self.dropdown.activated.connect(self._propose)
        self.setLayout(row(self.dropdown))

    def display(self, value: str) -> None:
        self.dropdown.setCurrentIndex(self._options.index(value))

    def _propose(self, index: int) -> None:
        self.edited.emit(self._options[index], False)


class Switch(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedSize(QSize(30, theme.FIELD_HEIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        track = self.rect().toRectF().adjusted(1, 4, -1, -4)
        radius = track.height() / 2
        knob = QPointF(
            track.right() - radius if self.isChecked() else track.left() + radius, track.center().y()
        )
        with smooth_painter(self) as painter:
            painter.setBrush(theme.ACCENT if self.isChecked() else theme.HOVER)
            if self.hasFocus():
                painter.setPen(QPen(theme.TEXT))
            painter.drawRoundedRect(track, radius, radius)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.CANVAS if self.isChecked() else theme.DIM)
            painter.drawEllipse(knob, radius - 3, radius - 3)


class ToggleField(Field):
    def __init__(self) -> None:
        super().__init__()
        self.switch = Switch()
        self.switch.clicked.connect(self._propose)
        self.setLayout(row(self.switch, None))

    def display(self, value: bool) -> None:
        self.switch.setChecked(value)

    def _propose(self) -> None:
        self.edited.emit(self.switch.isChecked(), False)


class WireField(Field):
    """Names the node that a value comes from."""

    def __init__(self) -> None:
        super().__init__()
        self.button = QPushButton(theme.icon("arrow-left", theme.WIRES[Wire.VALUES]), "")
        self.button.setToolTip(tooltip("Select the node that gives this value."))
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.button))

    def display(self, value: str) -> None:
        self.button.setText(literal(value))
