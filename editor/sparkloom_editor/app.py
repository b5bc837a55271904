"""Starts the editor, or says in one sentence why it cannot."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import sparkloom_sim as sl
from sparkloom_editor.opening import read

FIRST_PRESET = "fountain"


def run(
    path: Path | None, backend: str, change: Callable[[sl.Effect], sl.Effect] = lambda effect: effect
) -> int:
    """Opens a window on a file, or on a preset, and returns the exit status once it is closed.

    `change` is made as a first edit, so that it can be undone.
    """
    gc.disable()  # starting up makes many objects and no garbage
    source = path or sl.presets()[FIRST_PRESET]
    try:
        opened = read(source)
        changed = change(opened.effect)
    except sl.EffectError as error:
        return _fail(str(error))
    try:
        from sparkloom_editor.desktop import DesktopError, connect_to_desktop
    except ImportError as error:
        return _fail(f"Qt cannot load ({error}): install the system libraries that the README lists.")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would raise inside some slot
    try:
        application = connect_to_desktop()
    except DesktopError as error:
        return _fail(str(error))

    from sparkloom_editor.safety.signals import stop_safely_on_signals
    from sparkloom_editor.window import EditorWindow

    window = EditorWindow(backend)
    window.files.show(opened)
    if changed != opened.effect:
        window.document.edit("Set Parameters", change)
    if path is None:
        window.workspace.side.setCurrentWidget(window.gallery)
    window.recovery.offer_abandoned()
    sys.excepthook = window.mishaps.report
    stop_safely_on_signals(window, window.recovery.leave_draft, window.exports.close)
    window.show()
    put_input_first()
    return application.exec()


def put_input_first() -> None:
    """Shortens the pauses that Python itself makes the window take. Call it once the window is built."""
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(0.0005)  # each event that Qt hands to Python waits this long for a busy simulation


def _fail(message: str) -> int:
    print(message, file=sys.stderr)
    return 1
