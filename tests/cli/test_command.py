"""The command as a whole, in a process of its own where that matters."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import sparkloom_sim as sl
from render.scenes import release_qt_context
from sparkloom_editor.cli import main
from sparkloom_editor.offscreen import offscreen_context
from sparkloom_render import BACKGROUND, GraphicsError, Renderer, View


def start(line, *, python=(), **environment):
    """With no display."""
    inherited = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    return subprocess.Popen(
        [sys.executable, *python, "-m", "sparkloom_editor", *line.split()],
        env=inherited | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize(
    ("line", "opened"),
    [
        ("", (None, "fused")),
        ("puff.json", (Path("puff.json"), "fused")),
        ("--backend numpy fountain", (sl.presets()["fountain"], "numpy")),
        ("edit check", (Path("check"), "fused")),
    ],
)
def test_anything_but_a_command_opens_the_editor(sparkloom, monkeypatch, line, opened):
    calls = []
    monkeypatch.setattr("sparkloom_editor.app.run", lambda *call: calls.append(call) or 7)
    assert sparkloom(line).status == 7
    assert [call[:2] for call in calls] == [opened]


def test_a_mistyped_command_is_put_right_unless_a_file_has_that_name(sparkloom, monkeypatch):
    status, _, err = sparkloom("rendr puff.json -o a.png")
    assert status == 2 and "Did you mean 'render'?" in err
    monkeypatch.setattr("sparkloom_editor.app.run", lambda *call: 7)
    Path("rendr").touch()
    assert sparkloom("rendr").status == 7


def test_help_lists_the_commands_and_presets(sparkloom):
    status, out, _ = sparkloom("--help")
    assert status == 0
    assert all(word in out for word in ("check", "render", "fountain"))


@pytest.mark.parametrize(
    ("line", "unused"),
    [
        ("check puff.json", "OpenGL av OpenEXR pxr tqdm"),
        ("export puff.json -o a.csv", "OpenGL av OpenEXR pxr PySide6"),
        ("render puff.json -o a.png --size 8x8", "av OpenEXR pxr PySide6"),
    ],
)
def test_commands_need_no_display_and_load_only_what_they_use(line, unused):
    process = start(line, python=["-X", "importtime"])
    _, imports = process.communicate()
    assert process.returncode == 0
    assert "sparkloom_sim" in imports.split() and not {*unused.split()} & {*imports.split()}


@pytest.mark.parametrize(
    "environment", [{"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}, {"MESA_GL_VERSION_OVERRIDE": "2.1"}]
)
def test_missing_or_old_opengl_gives_a_sentence_on_what_to_do(environment):
    process = start("render puff.json -o a.png", **environment)
    _, err = process.communicate()
    assert process.returncode == 1
    assert "install or update your graphics driver" in err and "Traceback" not in err


@pytest.mark.parametrize(("stop", "output"), [(signal.SIGINT, "a.webp"), (signal.SIGTERM, "a.mp4")])
def test_ctrl_c_or_a_farm_manager_ends_a_render_cleanly(stop, output):
    process = start(f"render puff.json -o {output} --frames 0-999999 --size 8x8")
    while process.poll() is None and not list(Path().glob(".*.part*")):
        time.sleep(0.01)
    process.send_signal(stop)
    assert process.communicate(timeout=30) == ("", "Interrupted.\n")
    assert process.returncode == 130
    assert list(Path().iterdir()) == [Path("puff.json")]


def test_ctrl_c_inside_a_foreign_call_is_still_an_interruption(sparkloom, monkeypatch):
    class Argument:
        @classmethod
        def from_param(cls, value):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(
        sl, "diagnose", ctypes.CFUNCTYPE(None, Argument)(1)
    )  # never reached: its argument fails
    assert sparkloom("check puff.json") == (130, "", "Interrupted.\n")


def test_a_closed_pipe_is_not_complained_about():
    with start("check puff.json") as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_an_unforeseen_fault_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr(sl, "diagnose", lambda effect: 1 / 0)
    assert main(["check", "puff.json"]) == 1
    assert capsys.readouterr().err.startswith("sparkloom: error: a fault in Sparkloom: ZeroDivisionError")


def test_the_context_for_systems_without_egl_draws(qapp):
    release_qt_context()
    with offscreen_context():
        assert (Renderer().image(None, View(), (4, 4)) == (*BACKGROUND, 255)).all()
    with pytest.raises(GraphicsError, match="no OpenGL context"):
        Renderer()
