"""Where the editor keeps what it remembers between runs."""

import os
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings, QStandardPaths

from sparkloom_editor.ui import theme

FOLDER_VARIABLE = "SPARKLOOM_PROFILE"
MOST_RECENT = 10


def folder() -> Path:
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get(FOLDER_VARIABLE) or Path(usual, "sparkloom"))


def settings() -> QSettings:
    return QSettings(str(folder() / "settings.ini"), QSettings.Format.IniFormat)


def chosen_theme() -> str:
    name = settings().value("theme")
    return str(name) if name in theme.THEMES else theme.THEMES[0]


def choose_theme(name: str) -> None:
    settings().setValue("theme", name)
    theme.switch(name)


def recent_files() -> list[Path]:
    """Newest first, and only those that are still there."""
    return [path for path in _remembered_files() if os.path.isfile(path)]  # noqa: PTH113 (Path's can raise)


def remember_file(path: Path) -> None:
    newest_first = dict.fromkeys([path, *_remembered_files()])
    settings().setValue("recent", list(map(str, newest_first))[:MOST_RECENT])


def _remembered_files() -> list[Path]:
    return [Path(str(each)) for each in cast(list[object], settings().value("recent", [], list))]
