"""The menu bar is the register of commands. The palette and the page of shortcuts are read from it."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from sparkloom_editor.ui.chooser import Chooser, Option
from sparkloom_editor.ui.widgets import commit_typing


class Listed(NamedTuple):
    menus: tuple[str, ...]  # the way to it
    action: QAction

    @property
    def title(self) -> str:
        return ": ".join([*self.menus[1:], _plain(self.action.text())])


def listed(holder: QWidget, menus: tuple[str, ...] = ()) -> Iterator[Listed]:
    """Every command in a menu bar or a menu, in order."""
    for action in holder.actions():
        if menu := QMenu.menuInAction(action):
            yield from listed(menu, (*menus, _plain(action.text())))
        elif not action.isSeparator():
            yield Listed(menus, action)


def _plain(text: str) -> str:
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def open_palette(window: QMainWindow) -> None:
    commit_typing(window)
    options = [
        Option(
            each.title,
            each.action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
            each.action.trigger,
            f"{each.menus[0]} menu. {each.action.statusTip()}",
        )
        for each in listed(window.menuBar())
        if each.action.isEnabled()
    ]
    Chooser(window, "Search for a command", options).open_over(window)
