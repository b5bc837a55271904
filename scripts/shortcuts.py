"""Writes docs/shortcuts.md from the editor's menus."""

from itertools import groupby
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from sparkloom_editor.commands import listed
from sparkloom_editor.desktop import connect_to_desktop
from sparkloom_editor.window import EditorWindow


def shortcuts_page(window: QMainWindow) -> str:
    lines = [
        "# Shortcuts",
        "",
        "Every command is in a menu and in the command palette. These have keys too. On macOS, Ctrl is Cmd.",
        "The mouse gestures are in [The editor](editor.md).",
        "",
        "<!-- Written by: xvfb-run -a python scripts/shortcuts.py -->",
    ]
    with_keys = [each for each in listed(window.menuBar()) if each.action.shortcuts()]
    for menu, members in groupby(with_keys, lambda each: each.menus[0]):
        lines += ["", f"## {menu}", "", "| Command | Keys |", "|---|---|"]
        for each in members:
            keys = " or ".join(
                f"`{key.toString(QKeySequence.SequenceFormat.PortableText)}`"
                for key in each.action.shortcuts()
            )
            lines.append(f"| {each.title.removesuffix('…')} | {keys} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    application = connect_to_desktop()
    window = EditorWindow("numpy")
    (Path(__file__).parents[1] / "docs" / "shortcuts.md").write_text(shortcuts_page(window), encoding="utf-8")
    window.shut_down()
