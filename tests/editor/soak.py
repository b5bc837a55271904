"""Long runs of the editor, which `scripts/soak` starts. They end with no error and nothing leaked."""

import ctypes
import gc
import os
import random
import threading
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from editor.driver import small_fountain
from editor.test_import import red_bundle, red_plist
from editor.test_random_editing import SEED, Fidget, check_agreement
from exchange.importing.sources import pixi
from sparkloom_render import FORMATS
from sparkloom_render.gl import GL
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.grouping import Boundary

ACTIONS = int(os.environ.get("SPARKLOOM_SOAK_ACTIONS", "10000"))
MINUTES = float(os.environ.get("SPARKLOOM_SOAK_MINUTES", "20"))
READINGS = 10
ACTIONS_ON_EACH_EFFECT = 50
PLAYED = ("firework", "flag", "dam_break", "ragdoll")
SHARED_POOLS = ("sparkloom-", "thumbnails")  # threads that belong to the process, and not to a window
GL_KINDS = ("Texture", "Buffer", "Framebuffer", "Renderbuffer", "VertexArray", "Program", "Shader")


class Reading(NamedTuple):
    megabytes: int
    python_objects: int
    qt_objects: int
    gl_objects: int
    threads: int
    open_files: int


# Caches fill in the first half of a run. This is how far the second half may rise above it.
SLACK = Reading(megabytes=60, python_objects=30_000, qt_objects=300, gl_objects=8, threads=0, open_files=0)


def reading(user):
    user.shown_frame()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    taken = Reading(
        pages * os.sysconf("SC_PAGE_SIZE") // 2**20,
        len(gc.get_objects()),
        len({*user.window.findChildren(QObject), *QApplication.allWidgets()}),
        gl_objects(user.window.viewport),
        *(len(list(Path("/proc/self", part).iterdir())) for part in ("task", "fd")),
    )
    print(time.strftime("%X"), taken, flush=True)
    return taken


def gl_objects(viewport):
    """OpenGL has no list of them, so this asks about each name up to the next free one."""
    viewport.makeCurrent()
    texture, buffer, program = int(GL.glGenTextures(1)), int(GL.glGenBuffers(1)), GL.glCreateProgram()
    GL.glDeleteTextures(1, [texture])
    GL.glDeleteBuffers(1, [buffer])
    GL.glDeleteProgram(program)
    names = range(1, max(texture, buffer, program) + 1000)
    count = sum(bool(getattr(GL, f"glIs{kind}")(name)) for kind in GL_KINDS for name in names)
    viewport.doneCurrent()
    # A program and its two shaders are kept for each variant, of which there are only so many.
    return count - 3 * len(viewport._renderer._programs._built)


def growth(readings):
    """What rose by more than its slack."""
    half = len(readings) // 2
    return {
        name: values
        for name, slack, values in zip(Reading._fields, SLACK, zip(*readings, strict=True), strict=True)
        if min(values[-2:]) > max(values[:half]) + slack
    }


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    left = [thread.name for thread in set(threading.enumerate()) - before]
    assert [name for name in left if not name.startswith(SHARED_POOLS)] == []


@pytest.fixture
def failures(user, monkeypatch):
    """The errors that the editor catches and shows, which no other hook sees."""
    monkeypatch.setattr("editor.driver.PATIENCE_MS", 600_000)  # the solvers may have to be compiled
    seen = set()
    user.player.answered.connect(lambda result: result.failure and seen.add(result.failure))
    yield seen
    assert seen == set()


class Wanderer(Fidget):
    """Also adds every type of node, works the viewport and the timeline, saves, imports and exports."""

    def __init__(self, user, seed, folder):
        super().__init__(user, seed)
        self.folder = folder
        self.imports = [red_plist(folder), red_bundle(folder), pixi(folder / "dust.json")]
        self.kinds = [kind for kind in catalogue().values() if not issubclass(kind, Boundary)]
        self.formats, self.presets = list(FORMATS), list(sl.presets().values())
        for options in (self.kinds, self.formats, self.presets):
            self.chance.shuffle(options)

    def in_turn(self, options):
        options.append(options.pop(0))
        return options[-1]

    def acts(self):
        return [*super().acts(), self.insert, self.insert, self.look_round, self.keep_time]

    def insert(self):
        self.user.select(self.node())
        self.user.press("Shift+I" if self.chance.random() < 0.7 else "Tab")
        if QApplication.activePopupWidget():
            self.user.type(self.in_turn(self.kinds).label.encode("ascii", "ignore").decode())
            self.user.press("Return")

    def look_round(self):
        viewport = self.user.window.viewport
        start, end = (QPoint(self.chance.randrange(300, 700), self.chance.randrange(90, 250)) for _ in "ab")
        self.user.drag(viewport, start, self.chance.choice([start, end]))
        self.user.press(self.chance.choice(["W", "E", "R", "F", "1", "5", "0", "H", "P", "Esc"]))

    def keep_time(self):
        self.user.press(self.chance.choice(["Space", "J", "Right", "Left", "Home", "K", "Shift+K"]))
        self.tidy_up()
        self.user.press(self.chance.choice(["Ctrl+2", "Ctrl+3", "Ctrl+4"]), "Ctrl+1")

    def start_over(self):
        self.user.history.setClean()
        if (roll := self.chance.random()) < 0.6:
            self.user.start_with(small_fountain())
        else:
            self.user.window.files.open(self.in_turn(self.imports if roll < 0.75 else self.presets))
        self.user.window.document.edit("Shorten", lambda effect: effect.with_setting("duration", 0.5))
        self.user.graph.setFocus()

    def save(self):
        path = self.folder / "saved.json"
        path.unlink(missing_ok=True)
        self.user.through_dialogs(lambda: self.user.press("Ctrl+Shift+S"), str(path))
        assert sl.load(path).nodes == self.user.effect.nodes

    def start_export(self):
        """Editing goes on meanwhile."""
        dialog = self.user.open_export(name := self.in_turn(self.formats))
        if FORMATS[name].command == "render":
            self.user.set_options(size="32x32")
        self.user.fill(dialog.destination.folder, f"out{self.chance.randrange(10**9)}")
        self.user.wait_until(lambda: dialog.is_checked)
        self.user.click(dialog.export_button)
        self.user.click(dialog.close_button)
        self.user.take_focus()

    def end_export(self):
        if run := self.user.window.exports.run:
            if self.chance.random() < 0.3:
                run.cancel()
            assert "error of its own" not in self.user.exported()
            assert not list(self.folder.glob("out*/**/.*.part*"))


def test_random_actions(user, clipboard, failures, tmp_path):
    wanderer, readings = Wanderer(user, SEED, tmp_path), []
    for done in range(1, ACTIONS + 1):
        if done % ACTIONS_ON_EACH_EFFECT == 1:
            wanderer.start_over()
        was_playing = user.player.is_playing
        wanderer.act()
        if was_playing:  # each event would wait for a picture
            user.player.pause()
        check_agreement(user)
        if done % (2 * ACTIONS_ON_EACH_EFFECT) == 20:
            wanderer.start_export()
        if done % ACTIONS_ON_EACH_EFFECT == 0:
            print(end=".", flush=True)
            wanderer.end_export()
            wanderer.save()
        if done % (ACTIONS // READINGS) == 0:
            print(f"{done:,} actions")
            user.start_with(small_fountain())
            readings.append(reading(user))
    assert growth(readings) == {}


def test_playing_and_scrubbing(user, failures):
    chance, grown = random.Random(SEED), {}
    for preset in PLAYED:
        print(preset)
        user.window.files.open(sl.presets()[preset])
        user.player.go_to(last := user.player.last_frame)
        frame, readings = user.shown_frame(), []
        user.click_particle(max(frame.values(), key=len).position[0])
        for _ in range(READINGS):
            until = time.monotonic() + MINUTES * 60 / len(PLAYED) / READINGS
            while time.monotonic() < until:
                user.scrub(chance.randint(0, last), chance.randint(0, last))
                user.press(chance.choice(["Space", "J"]))
                stop = time.monotonic() + 3 * chance.random()
                user.wait_until(lambda stop=stop: time.monotonic() > stop)
                user.player.pause()
            user.player.go_to(last // 2)
            readings.append(reading(user))
        grown |= {(preset, name): values for name, values in growth(readings).items()}
    assert grown == {}
