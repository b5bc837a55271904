"""Starts the editor, or says in one sentence why it cannot."""

import signal
import sys
from pathlib import Path

import sparkloom_sim as sl

FIRST_PRESET = "fountain"


def run(path: Path | None, backend: str) -> int:
    """Opens a window on an effect file, or on a preset, and returns the exit status once it is closed."""
    source = path or sl.presets()[FIRST_PRESET]
    try:
        effect = sl.load(source)
    except sl.EffectError as error:
        return _fail(str(error))
    try:
        from sparkloom_editor.desktop import DesktopError, connect_to_desktop
    except ImportError as error:
        return _fail(f"Qt cannot load ({error}): install the system libraries that the README lists.")
    try:
        application = connect_to_desktop()
    except DesktopError as error:
        return _fail(str(error))

    from sparkloom_editor.window import EditorWindow

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would raise inside some slot
    window = EditorWindow(backend)
    window.files.adopt(effect, source)
    window.show()
    return application.exec()


def _fail(message: str) -> int:
    print(message, file=sys.stderr)
    return 1
