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
from sparkloom_editor.ui.spelling import words
from sparkloom_editor.ui.theme import THEMES
from sparkloom_editor.ui.widgets import command, literal

if TYPE_CHECKING:
    from sparkloom_editor.window import EditorWindow

SEPARATOR = None


def fill_menu_bar(window: EditorWindow) -> None:
    files, graph, viewport, timeline = window.files, window.graph_actions, window.viewport, window.timeline
    undo = window.document.history.createUndoAction(window, "&Undo")
    redo = window.document.history.createRedoAction(window, "&Redo")
    undo.setShortcut("Ctrl+Z")
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    menus: dict[str, list[QAction | QMenu | None]] = {
        "&File": [
            command(window, "&New", files.new, "Ctrl+N"),
            command(window, "&Open…", files.choose_and_open, "Ctrl+O"),
            _recent(window),
            _presets(window),
            SEPARATOR,
            command(window, "&Save", files.save, "Ctrl+S"),
            command(window, "Save &As…", files.save_as, "Ctrl+Shift+S"),
            SEPARATOR,
            window.exports.open_action,
            window.exports.again_action,
            SEPARATOR,
            command(window, "&Quit", window.close, "Ctrl+Q"),
        ],
        "&Edit": [
            undo,
            redo,
            SEPARATOR,
            graph.cut,
            graph.copy,
            graph.paste,
            graph.duplicate,
            graph.delete,
            SEPARATOR,
            graph.select_all,
            graph.find,
            window.problems.next_action,
            SEPARATOR,
            window.inspector.reroll_action,
        ],
        "&Graph": [
            graph.add,
            graph.insert,
            graph.place,
            graph.note,
            graph.frame,
            SEPARATOR,
            graph.rename,
            graph.mute,
            graph.solo,
            SEPARATOR,
            graph.group,
            graph.ungroup,
            graph.rename_group,
            graph.enter,
            graph.leave,
            graph.purge,
            SEPARATOR,
            graph.tidy,
            graph.show_all,
            graph.show_selection,
        ],
        "&View": viewport.commands,
        "Pa&rticle": [*viewport.card.commands, SEPARATOR, window.table.only_selected],
        "&Animate": window.tracks.commands,
        "&Playback": [
            timeline.play_action,
            timeline.reverse_action,
            timeline.back_action,
            timeline.forward_action,
            timeline.restart_action,
            timeline.end_action,
            SEPARATOR,
            timeline.loop_action,
            *timeline.range_actions,
            SEPARATOR,
            timeline.speed_menu,
            timeline.slower_action,
            timeline.faster_action,
            SEPARATOR,
            _one_of(window, "Back E&nd", sl.BACKENDS, window.player.backend, window.player.set_backend),
        ],
        "&Window": [
            command(window, "&Command Palette…", partial(open_palette, window), "Ctrl+K", "F3"),
            SEPARATOR,
            *window.workspace.below.commands,
            *window.workspace.side.commands,
            SEPARATOR,
            _one_of(window, "&Theme", THEMES, profile.chosen_theme(), profile.choose_theme, words),
            window.workspace.enlarge_action,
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


def _recent(window: EditorWindow) -> QMenu:
    menu = QMenu("Open &Recent", window)

    def fill() -> None:
        for old in menu.actions():
            menu.removeAction(old)
            old.deleteLater()  # it may be the one that is running
        for path in profile.recent_files():
            menu.addAction(
                command(menu, literal(path.name), partial(window.files.open, path), help=str(path))
            )
        menu.setEnabled(not menu.isEmpty())

    window.files.renamed.connect(fill)
    fill()
    return menu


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
        group.addAction(command(menu, spell(name), partial(choose, name), checked=name == current))
    menu.addActions(group.actions())
    return menu
