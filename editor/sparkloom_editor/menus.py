"""The menu bar. Every command is in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

import sparkloom_sim as sl
from sparkloom_editor import profile
from sparkloom_editor.commands import open_palette
from sparkloom_editor.ui.theme import THEMES
from sparkloom_editor.ui.widgets import command, literal, words

if TYPE_CHECKING:
    from sparkloom_editor.window import EditorWindow

SEPARATOR = None


def fill_menu_bar(window: EditorWindow) -> None:
    files, graph, viewport, timeline = window.files, window.graph, window.viewport, window.timeline
    undo = window.document.history.createUndoAction(window, "&Undo")
    redo = window.document.history.createRedoAction(window, "&Redo")
    undo.setShortcut("Ctrl+Z")
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    menus: dict[str, list[QAction | QMenu | None]] = {
        "&File": [
            command(window, "&New", files.new, "Ctrl+N"),
            command(window, "&Open…", files.choose_and_open, "Ctrl+O"),
            _presets(window),
            SEPARATOR,
            command(window, "&Save", files.save, "Ctrl+S"),
            command(window, "Save &As…", files.save_as, "Ctrl+Shift+S"),
            SEPARATOR,
            command(window, "&Quit", window.close, "Ctrl+Q"),
        ],
        "&Edit": [
            undo,
            redo,
            SEPARATOR,
            graph.delete_action,
            graph.select_all_action,
            viewport.card.drop_action,
        ],
        "&Graph": [graph.add_action, SEPARATOR, graph.tidy_action, graph.frame_action],
        "&View": [viewport.home_action, viewport.frame_action, SEPARATOR, viewport.grid_action],
        "&Playback": [
            timeline.play_action,
            timeline.back_action,
            timeline.forward_action,
            timeline.restart_action,
            timeline.end_action,
            SEPARATOR,
            timeline.loop_action,
            timeline.speed_menu,
            timeline.slower_action,
            timeline.faster_action,
            SEPARATOR,
            _one_of(window, "Back E&nd", sl.BACKENDS, window.player.backend, window.player.set_backend),
        ],
        "&Window": [
            command(window, "&Command Palette…", partial(open_palette, window), "Ctrl+K", "F3"),
            SEPARATOR,
            *window.workspace.lower.commands,
            *window.workspace.side.commands,
            SEPARATOR,
            _one_of(window, "&Theme", THEMES, profile.chosen_theme(), profile.choose_theme, words),
            window.workspace.reset_action,
        ],
    }
    for title, entries in menus.items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            if entry is SEPARATOR:
                menu.addSeparator()
            else:
                menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)


def _presets(window: EditorWindow) -> QMenu:
    menu = QMenu("Open &Preset", window)
    for name, path in sl.presets().items():
        menu.addAction(command(menu, literal(words(name)), partial(window.files.open, path)))
    return menu


def _one_of(
    window: EditorWindow,
    title: str,
    names: Iterable[str],
    current: str,
    choose: Callable[[str], None],
    spell: Callable[[str], str] = str,
) -> QMenu:
    menu = QMenu(title, window)
    group = QActionGroup(menu)
    for name in names:
        action = group.addAction(command(menu, spell(name), partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == current)
    menu.addActions(group.actions())
    return menu
