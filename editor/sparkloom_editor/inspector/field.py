"""What every editor of a value has in common, and the ones that are a single stock widget."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPointF, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QWidget,
)

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import words
from sparkloom_editor.ui.widgets import literal, row, smooth_painter, tooltip
from sparkloom_sim.nodes import Wire


class Field(QWidget):
    """Shows a value and proposes new ones. It shows a proposal only once its owner calls `display`.

    Its `actions()` become buttons beside its label.
    """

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


class ParagraphsField(Field):
    """It shows as it is typed, and all that is typed before leaving it counts as one drag."""

    is_wide = True

    def __init__(self) -> None:
        super().__init__()
        self.entry = QPlainTextEdit(tabChangesFocus=True)
        self.entry.setFixedHeight(120)
        self.entry.textChanged.connect(self._propose)
        self.entry.installEventFilter(self)
        self._is_typing = False
        self.setFocusProxy(self.entry)
        self.setLayout(row(self.entry))

    def display(self, value: str) -> None:
        if value != self.entry.toPlainText():
            with QSignalBlocker(self.entry):
                self.entry.setPlainText(value)

    def _propose(self, *, dragging: bool = True) -> None:
        self._is_typing = dragging
        self.edited.emit(self.entry.toPlainText(), dragging)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self._is_typing:
            self._propose(dragging=False)
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.entry.clearFocus()
        return False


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
            painter.setBrush(theme.PANEL if self.isChecked() else theme.DIM)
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
