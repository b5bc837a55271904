"""The menu bar. Every command is in it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

import sparkloom_sim as sl
from sparkloom_editor.ui.widgets import command, literal, words

if TYPE_CHECKING:
    from sparkloom_editor.window import EditorWindow

Standard = QKeySequence.StandardKey
SEPARATOR = None


def fill_menu_bar(window: EditorWindow) -> None:
    files, graph, viewport, timeline = window.files, window.graph, window.viewport, window.timeline
    undo = window.document.history.createUndoAction(window, "&Undo")
    redo = window.document.history.createRedoAction(window, "&Redo")
    undo.setShortcut(Standard.Undo)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    menus: dict[str, list[QAction | QMenu | None]] = {
        "&File": [
            command(window, "&New", files.new, Standard.New),
            command(window, "&Open…", files.choose_and_open, Standard.Open),
            _presets(window),
            SEPARATOR,
            command(window, "&Save", files.save, Standard.Save),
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
            _backends(window),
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


def _backends(window: EditorWindow) -> QMenu:
    menu = QMenu("Back E&nd", window)
    group = QActionGroup(menu)
    for name in sl.BACKENDS:
        action = group.addAction(command(menu, name, partial(window.player.set_backend, name)))
        action.setCheckable(True)
        action.setChecked(name == window.player.backend)
    menu.addActions(group.actions())
    return menu
