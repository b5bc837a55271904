"""Rebuilds the screenshots in docs/images by working the real window through the tutorial.

xvfb-run -a -s "-screen 0 1600x1000x24" python scripts/screenshots.py
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageOps, ImageQt
from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from sparkloom_editor import profile
from sparkloom_editor.desktop import connect_to_desktop
from sparkloom_editor.window import EditorWindow

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
SMALL, LARGE = QSize(1358, 732), QSize(1600, 960)
SETTLING = 0.6  # seconds, for counts and the full picture to arrive

sys.path.insert(0, str(ROOT / "tests"))
from editor import jobs  # noqa: E402
from editor.driver import User  # noqa: E402


class Waiter:
    """What `User` needs of pytest-qt."""

    def waitUntil(self, condition: Callable[[], bool], timeout: int) -> None:
        deadline = time.monotonic() + timeout / 1000
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError
            QApplication.processEvents()
            time.sleep(0.005)


def seat(size: QSize) -> User:
    window = EditorWindow("fused")
    window.resize(size)
    window.show()
    user = User(window, Waiter())
    user.take_focus()
    user.menu("Window", "Reset Layout")
    return user


def photograph(user: User) -> Image.Image:
    user.shown_frame()
    QApplication.sendEvent(user.window.viewport, QEvent(QEvent.Type.Leave))
    user.window.statusBar().clearMessage()
    end = time.monotonic() + SETTLING
    user.wait_until(lambda: time.monotonic() > end)
    return ImageQt.fromqpixmap(user.window.grab()).convert("RGB")


def leave(user: User) -> None:
    user.window.shut_down()
    user.window.hide()


def front_page() -> None:
    user = seat(LARGE)
    sparks = user.start_with(sl.load(sl.presets()["sparks"]), frame=150)["grinder"]
    user.select("grinder", "draw", "about")
    user.press(".")
    flying = sparks.position[(sparks.position[:, 1] > 0.9) & (sparks.lifetime - sparks.age > 0.7)]
    user.click_particle(flying[flying[:, 0].argmax()])
    ImageOps.posterize(photograph(user), 6).save(IMAGES / "editor.png", optimize=True)
    leave(user)


def export_dialog() -> None:
    user = seat(SMALL)
    user.window.files.open(sl.presets()["explosion"])
    dialog = user.open_export("flipbook")
    user.set_options(size="512x512", flipbook="4x4", alpha="Premultiplied", scenery=True)
    user.set_options(frames="Range", last_frame="95")
    user.fill(dialog.destination.folder, "/game/textures")
    user.previewed()
    user.click(dialog.preview.play_button)
    dialog.preview.slider.setValue(5)
    ImageQt.fromqpixmap(dialog.grab()).convert("RGB").save(IMAGES / "export.webp", quality=88, method=6)
    leave(user)


def tutorial() -> None:
    for job in (jobs.campfire, jobs.firework, jobs.sparks):
        user = seat(SMALL)
        for name in job(user):
            photograph(user).save(IMAGES / f"tutorial-{name}.webp", quality=82, method=6)
        leave(user)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ[profile.FOLDER_VARIABLE] = folder
        application = connect_to_desktop()
        front_page()
        export_dialog()
        tutorial()
