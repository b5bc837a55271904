"""Being stopped from outside: by Ctrl+C, by closing the terminal, or by the system shutting down."""

import signal
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from sparkloom_editor.ui.widgets import commit_typing

STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def stop_safely_on_signals(window: QWidget, *last_steps: Callable[[], object]) -> None:
    """The signal then ends the process, as it would have. A second one does so at once."""

    def stop(number: int) -> None:
        try:
            commit_typing(window)
            for step in last_steps:
                step()
        finally:
            signal.raise_signal(number)

    def stop_soon(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        QTimer.singleShot(0, window, lambda: stop(number))  # this may be the middle of an edit

    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop_soon)
