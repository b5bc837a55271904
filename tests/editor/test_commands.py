import runpy
from collections import Counter
from pathlib import Path

from PySide6.QtGui import QAction

from sparkloom_editor.commands import listed
from sparkloom_editor.ui.chooser import Chooser


def test_the_page_of_shortcuts_is_current(user):
    page = Path(__file__).parents[2] / "docs" / "shortcuts.md"
    shortcuts_page = runpy.run_path(str(page.parents[1] / "scripts" / "shortcuts.py"))["shortcuts_page"]
    assert page.read_text(encoding="utf-8") == shortcuts_page(user.window), (
        "Run xvfb-run -a python scripts/shortcuts.py"
    )


def test_every_key_belongs_to_one_command_that_is_in_a_menu(user):
    in_menus = [each.action for each in listed(user.window.menuBar())]
    keyed = [action for action in user.window.findChildren(QAction) if action.shortcuts()]
    assert [action.text() for action in keyed if action not in in_menus] == []
    uses = Counter(key.toString() for action in in_menus for key in action.shortcuts())
    assert [key for key, count in uses.items() if count > 1] == []


def test_the_palette_runs_commands_from_submenus_and_leaves_out_disabled_ones(user):
    user.press("Ctrl+K")
    assert "Undo" not in [option.title for option in user.popup(Chooser).found]
    user.type("back end num")
    user.press("Return")
    assert user.player.backend == "numpy"
