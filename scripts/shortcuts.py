"""Writes docs/shortcuts.md from the editor's menus."""

from pathlib import Path

from sparkloom_editor.commands import shortcuts_page
from sparkloom_editor.desktop import connect_to_desktop
from sparkloom_editor.window import EditorWindow

if __name__ == "__main__":
    application = connect_to_desktop()
    window = EditorWindow("numpy")
    (Path(__file__).parents[1] / "docs" / "shortcuts.md").write_text(shortcuts_page(window), encoding="utf-8")
    window.shut_down()
