"""Reaching the display and OpenGL. Qt would abort the process where it cannot."""

import locale
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from sparkloom_editor import profile
from sparkloom_editor.ui import theme

OPENGL_VERSION = (3, 3)
NO_WINDOW = (
    "Sparkloom cannot open a window: start it on a desktop that has the system libraries which the README"
    " lists, or use 'sparkloom render', which needs no display."
)
NO_OPENGL = (
    "Sparkloom needs OpenGL 3.3, which this display does not offer: update the graphics driver, or on Linux"
    " install Mesa (libgl1-mesa-dri)."
)


class DesktopError(Exception):
    """The editor cannot run here. The text says what to do."""


def connect_to_desktop() -> QApplication:
    """The themed application, on a display that can draw the viewport."""
    QSurfaceFormat.setDefaultFormat(surface_format())
    with _instead_of_aborting(NO_WINDOW):
        application = QApplication(["sparkloom"])
    locale.setlocale(locale.LC_NUMERIC, "C")  # Qt takes the user's, and C libraries would write it into files
    with _instead_of_aborting(NO_OPENGL):
        context = QOpenGLContext()
        granted = context.format() if context.create() else None
    if granted is None or (granted.majorVersion(), granted.minorVersion()) < OPENGL_VERSION:
        raise DesktopError(NO_OPENGL)
    theme.apply(application, profile.chosen_theme())
    return application


def surface_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(*OPENGL_VERSION)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setOption(QSurfaceFormat.FormatOption.ResetNotification)  # Qt then replaces a lost context
    return wanted


@contextmanager
def _instead_of_aborting(advice: str) -> Iterator[None]:
    def on_message(kind: QtMsgType, _context: QMessageLogContext, _text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(advice, file=sys.stderr, flush=True)
            os._exit(1)  # Qt aborts as soon as this handler returns or raises

    qInstallMessageHandler(on_message)
    try:
        yield
    finally:
        qInstallMessageHandler(None)
