"""Small building blocks. Text that passes through them is always shown as plain text."""

import html
from collections.abc import Callable, Sequence
from typing import cast

from PySide6.QtCore import QObject, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QLabel,
    QLayout,
    QMenu,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import sentence

Shortcut = str | QKeySequence.StandardKey


def label(text: str = "", tone: str = "", *, wrap: bool = False) -> QLabel:
    """`tone` names one of the label styles in theme.qss."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("tone", tone)
    if wrap:
        made.setWordWrap(True)
        made.setMinimumWidth(1)  # or one long word would widen its panel
    return made


def tooltip(text: str) -> str:
    """Qt takes a tooltip for markup whenever it looks like it, so make it markup that shows `text`."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def literal(text: str) -> str:
    """The text of a menu item or a button, where & would mark a shortcut."""
    return text.replace("&", "&&")


def title_literal(text: str) -> str:
    """The text of a window's title, where [*] would stand for the mark of unsaved changes."""
    return text.replace("[*]", "[*][*]")


def command(
    owner: QObject,
    text: str,
    run: Callable[[], object],
    *shortcuts: Shortcut,
    icon: str = "",
    help: str = "",
    checked: bool | None = None,
) -> QAction:
    """Once it is listed in menus.py, its keys work and it is in the palette and the page of shortcuts.

    Giving `checked` makes it a switch.
    """
    action = QAction(text, owner)
    action.setStatusTip(help)
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    keys = [QKeySequence(shortcut) for shortcut in shortcuts]
    action.setShortcuts(keys)
    if keys:
        action.setToolTip(f"{action.toolTip()} ({keys[0].toString(QKeySequence.SequenceFormat.NativeText)})")
    if icon:
        action.setIcon(theme.icon(icon))
        action.setIconVisibleInMenu(False)
    action.triggered.connect(lambda: run())
    return action


def tool_button(action: QAction, size: int = 18, *, with_text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setIconSize(QSize(size, size))
    button.setMinimumSize(size + 6, size + 6)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button


def tool_card(*actions: QAction) -> "Card":
    return Card(row(*map(tool_button, actions), margin=2, gap=0))


def float_over(view: QWidget, overlay: QWidget, where: Qt.AlignmentFlag) -> None:
    """Keeps a widget in a corner, or at an edge, of a view."""
    stack = view.layout() or QGridLayout(view)
    stack.setContentsMargins(8, 8, 8, 8)
    stack.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
    cast(QGridLayout, stack).addWidget(overlay, 0, 0, where)


def passing_menu(parent: QWidget) -> QMenu:
    """A menu for one use."""
    menu = QMenu(parent)
    menu.setToolTipsVisible(True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = theme.GAP) -> QBoxLayout:
    """Parts from left to right. None is stretchable space."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = theme.GAP) -> QBoxLayout:
    """Parts from top to bottom. None is stretchable space."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def _box(
    direction: QBoxLayout.Direction, parts: Sequence[QWidget | QLayout | None], margin: int, gap: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def discard(widget: QWidget) -> None:
    """Removes a widget, even from inside one of its own events."""
    widget.hide()
    widget.deleteLater()


def commit_typing(near: QWidget) -> None:
    """Fields commit when they lose focus, so take it from whichever has it in this window."""
    focused = near.window().focusWidget()
    if focused and (focused.inherits("QLineEdit") or focused.inherits("QPlainTextEdit")):
        focused.clearFocus()


def tab_stops(panel: QWidget) -> list[QWidget]:
    """In reading order. Qt's own order is that of creation, and rows come and go."""
    stops = [
        each
        for each in panel.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    return sorted(stops, key=lambda each: each.mapTo(panel, QPoint()).toTuple()[::-1])


def smooth_painter(widget: QWidget) -> QPainter:
    painter = QPainter(widget)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    return painter


class ElidedLabel(QLabel):
    """One line that is cut short where it would not fit."""

    def __init__(self, text: str = "", tone: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class IconLabel(QWidget):
    """Unlike a QLabel's pixmap, it follows the theme and the screen's scale."""

    def __init__(self, icon: QIcon, size: int) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class Card(QFrame):
    """A small panel that floats over a view."""

    def __init__(self, content: QLayout) -> None:
        super().__init__()
        self.setLayout(content)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)


class Popup(QFrame):
    """A panel that goes when the user clicks elsewhere or presses Escape."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def open_at(self, corner: QPoint) -> None:
        """Opens as near to a global position as fits on the screen."""
        self.adjustSize()
        room: QRect = self.screen().availableGeometry()
        left = max(room.left(), min(corner.x(), room.right() - self.width()))
        self.move(left, max(room.top(), min(corner.y(), room.bottom() - self.height())))
        self.show()


class Toast(QLabel):
    """Says for a few seconds, at the foot of a panel, why something was not done."""

    def __init__(self, panel: QWidget) -> None:
        super().__init__(panel)
        self._panel = panel
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=5000)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(sentence(text))
        self.setWordWrap(False)
        width = min(self.sizeHint().width() + 2, self._panel.width() * 2 // 3)
        self.setWordWrap(True)
        self.resize(width, self.heightForWidth(width))
        self.move(
            (self._panel.width() - width) // 2, max(self._panel.height() - self.height() - theme.MARGIN, 0)
        )
        self.show()
        self.raise_()
        self._timer.start()
