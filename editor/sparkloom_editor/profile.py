"""Where the editor keeps what it remembers between runs."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from sparkloom_editor.ui import theme

FOLDER_VARIABLE = "SPARKLOOM_PROFILE"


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
