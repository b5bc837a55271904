import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint

import sparkloom_sim as sl
from editor.driver import small_fountain
from sparkloom_editor import profile
from sparkloom_editor.safety.recovery import Recovery
from sparkloom_editor.ui import theme
from sparkloom_editor.window import EditorWindow

EDIT_AND_GET_KILLED = """
import os, signal, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from sparkloom_editor.app import run
from sparkloom_editor.window import EditorWindow

def show(window):  # it stays hidden, so that it takes no focus from other tests
    window.player.pause()
    window.document.edit("Change", lambda effect: effect.with_param("jet", "rate", 7))
    if sys.argv[2] == "error":
        QTimer.singleShot(0, lambda: 1 / 0)
    if sys.argv[2] == "ctrl+c":  # long before the draft is due
        window.recovery._timer.stop()
        os.kill(os.getpid(), signal.SIGINT)
    def die():
        if window.recovery.draft.path.exists():
            print(*(notice.text.text() for notice in window.notices.shown.values()), flush=True)
            os.kill(os.getpid(), 9)
    QTimer(window, interval=20, timeout=die).start()

EditorWindow.show = show
run(Path(sys.argv[1]), "numpy")
"""


@pytest.fixture
def path(tmp_path):
    sl.save(small_fountain(), tmp_path / "mine.json")
    return tmp_path / "mine.json"


def open_and_change(user, path, rate=None):
    user.window.files.open(path)
    user.player.pause()
    if rate:
        user.select("jet")
        user.fill(user.row("rate").field.entry, rate)


def notice(user, topic):
    user.wait_until(lambda: topic in user.window.notices.shown)
    return user.window.notices.shown[topic]


def drafts():
    return list(profile.folder().glob("drafts/*.json"))


@pytest.mark.parametrize("cause", ["kill", "error", "ctrl+c"])
def test_work_comes_back_after_the_editor_is_killed(user, path, cause):
    command = [sys.executable, "-c", EDIT_AND_GET_KILLED, str(path), cause]
    killed = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ("ZeroDivisionError" in killed.stdout) == (cause == "error"), killed.stderr
    assert killed.returncode == -(signal.SIGINT if cause == "ctrl+c" else signal.SIGKILL)
    user.window.recovery.offer_abandoned()
    assert "mine.json" in notice(user, "recovery").text.text()
    user.click(notice(user, "recovery").buttons["Recover"])
    user.player.pause()
    assert user.param("jet", "rate") == 7
    assert user.window.isWindowModified()
    assert sl.load(path).node("jet").params["rate"] == 40
    user.press("Ctrl+S")
    assert sl.load(path).node("jet").params["rate"] == 7
    user.wait_until(lambda: not drafts())


def test_the_draft_of_a_running_editor_is_not_offered_and_goes_when_it_closes(user, path):
    open_and_change(user, path, "7")
    user.window.recovery.save_now()
    user.wait_until(drafts)
    second = Recovery(user.window.document, user.window.files, user.window.notices)
    second.offer_abandoned()
    second.close()
    assert not user.window.notices.shown
    user.through_dialogs(lambda: user.press("Ctrl+Q"), "Discard")
    assert not drafts()


def test_a_damaged_draft_says_why_and_can_be_discarded(user):
    (profile.folder() / "drafts").mkdir(parents=True)
    (profile.folder() / "drafts" / "old.json").write_text("{")
    user.window.recovery.offer_abandoned()
    user.click(notice(user, "recovery").buttons["Recover"])
    assert "not valid JSON" in notice(user, "recovery").text.text()
    user.click(notice(user, "recovery").buttons["Discard"])
    assert (drafts(), user.window.notices.shown) == ([], {})


def test_autosave_says_so_when_it_cannot_write(user, path):
    profile.folder().mkdir(exist_ok=True)
    (profile.folder() / "drafts").write_text("in the way")
    open_and_change(user, path, "7")
    user.window.recovery.save_now()
    assert "Autosave is not working" in notice(user, "autosave").text.text()


def test_an_unexpected_error_keeps_the_document_and_offers_to_save(user, path):
    open_and_change(user, path, "7")
    user.window.mishaps.report(KeyError, KeyError("<odd>"), None)
    user.click(notice(user, "mishap").buttons["Save"])
    assert sl.load(path).node("jet").params["rate"] == 7


def test_a_change_on_disk_is_loaded_if_that_loses_nothing_and_can_be_undone(user, path):
    open_and_change(user, path)
    for rate in (11, 222):  # saving replaces the file, which must not end the watch
        sl.save(small_fountain().with_param("jet", "rate", rate), path)
        user.wait_until(lambda rate=rate: user.param("jet", "rate") == rate)
    assert not user.window.isWindowModified()
    user.press("Ctrl+Z")
    assert user.param("jet", "rate") == 11


@pytest.mark.parametrize(("answer", "rate"), [("Keep Mine", 7), ("Load Theirs", 11)])
def test_a_change_on_disk_asks_if_there_are_changes_here_too(user, path, answer, rate):
    open_and_change(user, path, "7")
    sl.save(small_fountain().with_param("jet", "rate", 11), path)
    user.click(notice(user, "disk").buttons[answer])
    assert (user.param("jet", "rate"), user.window.notices.shown) == (rate, {})
    assert user.window.isWindowModified() == (answer == "Keep Mine")


@pytest.mark.parametrize(
    "harm", [lambda path: path.unlink(), lambda path: path.write_text("{")], ids=["deleted", "broken"]
)
def test_a_file_that_is_lost_on_disk_counts_as_unsaved(user, path, harm):
    open_and_change(user, path)
    harm(path)
    button = notice(user, "disk").buttons["Save Mine"]
    assert user.window.isWindowModified()
    user.click(button)
    assert (sl.load(path), user.window.notices.shown) == (user.effect, {})


def test_the_layout_is_remembered_and_can_be_reset(user):
    workspace = user.window.workspace
    usual = workspace.side.width()
    user.drag(workspace.handle(1), QPoint(1, 100), QPoint(-40, 100))
    widened = workspace.side.width()
    assert widened > usual + 30
    workspace.remember()
    later = EditorWindow("numpy")
    later.grab()
    width = later.workspace.side.width()
    later.shut_down()
    later.deleteLater()
    assert width == widened
    user.menu("Window", "Reset Layout")
    assert workspace.side.width() == usual
    height = user.graph.height()
    user.press("Ctrl+Space")
    user.wait_until(lambda: user.graph.height() > height + 100)
    user.press("Ctrl+Space")
    user.wait_until(lambda: user.graph.height() == height)


def test_the_theme_switches_everywhere_and_is_remembered(user):
    user.start_with(small_fountain())
    item = user.graph.mirror.nodes["floor"]
    spots = [
        (user.canvas, QPoint(3, 3)),
        (user.canvas, user.graph.mapFromScene(item.pos() + QPoint(8, 70))),
        (user.window.inspector, QPoint(3, 3)),
    ]

    def lightness():
        return [widget.grab().toImage().pixelColor(at).lightnessF() for widget, at in spots]

    assert max(lightness()) < 0.3
    try:
        user.menu("Window", "Theme", "Light")
        assert min(lightness()) > 0.7
        assert profile.chosen_theme() == "light"
    finally:
        theme.switch("dark")


def test_an_effect_file_dropped_beside_the_graph_opens(user, path):
    assert user.drop_file(user.window.viewport, path)
    user.wait_until(lambda: user.window.files.path == path)


def test_the_gallery_opens_presets_and_recent_files(user, path):
    user.window.files.open(path)
    user.press("Ctrl+Shift+O")
    gallery = user.window.gallery
    gallery.ensureWidgetVisible(gallery.tiles["sparks"])
    user.click(gallery.tiles["sparks"])
    assert (user.window.files.name, user.window.files.path, user.player.is_playing) == (
        "sparks.json",
        None,
        True,
    )
    (recent,) = gallery.recent
    gallery.ensureWidgetVisible(recent)
    user.click(recent)
    assert user.window.files.path == path
    user.press("Ctrl+N")
    user.menu("File", "Open Recent", "mine.json")
    user.select("jet")
    assert user.window.inspector.isVisible()
