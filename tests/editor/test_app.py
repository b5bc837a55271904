"""Starting the editor in a process of its own."""

import os
import subprocess
import sys

import pytest

RUN = """
import sys
from pathlib import Path
from sparkloom_editor.app import run
sys.exit(run(Path(sys.argv[1]) if sys.argv[1:] else None, "fused"))
"""
QUIT_ONCE_PLAYING = """
from sparkloom_editor.window import EditorWindow

def show(window):
    def on_frame(result):
        if result.frame.count and window.isVisible():
            print(window.files.name, window.files.path, window.player.is_playing)
            window.close()
    window.player.answered.connect(on_frame)
    window.setVisible(True)

EditorWindow.show = show
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses the settings of X11 and Mesa")


def start(*arguments, before="", **environment):
    wanted = {name: value for name, value in (os.environ | environment).items() if value is not None}
    command = [sys.executable, "-c", before + RUN, *map(str, arguments)]
    return subprocess.run(command, env=wanted, capture_output=True, text=True, timeout=120)


def test_it_opens_on_the_fountain_playing_and_leaves_quietly():
    done = start(before=QUIT_ONCE_PLAYING)
    assert (done.returncode, done.stdout, done.stderr) == (0, "fountain.json None True\n", "")


@on_linux
@pytest.mark.parametrize(
    ("environment", "advice"),
    [
        ({"DISPLAY": None, "WAYLAND_DISPLAY": None, "QT_QPA_PLATFORM": "xcb"}, "sparkloom render"),
        ({"QT_QPA_PLATFORM": "missing"}, "system libraries"),
        ({"MESA_GL_VERSION_OVERRIDE": "2.1"}, "OpenGL 3.3"),
        ({"QT_XCB_GL_INTEGRATION": "none"}, "OpenGL 3.3"),
    ],
)
def test_it_says_in_one_line_what_the_desktop_lacks(environment, advice):
    done = start(**environment)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert advice in line


def test_it_says_so_when_qt_cannot_load():
    done = start(before="import sys; sys.modules['PySide6.QtGui'] = None")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "system libraries" in line


def test_a_broken_file_is_named_before_any_window_opens(tmp_path):
    (tmp_path / "broken.json").write_text("{")
    done = start(tmp_path / "broken.json")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "broken.json: not valid JSON" in line
