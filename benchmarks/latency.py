"""How long input waits in the real window, while a million particles are simulated.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/latency.py

An input is charged the worst case: the longest turn of the event loop since the last input, as if it had come
just as that began, plus its own handling. Only OpenGL's time is taken off: drawing the viewport, and
composing the window. Painting the overlay and the other panels, and waiting for the simulation, all count.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from fountain import fountain
from measuring import header, row, verdict
from sparkloom_editor import profile
from sparkloom_editor.app import put_input_first
from sparkloom_editor.desktop import connect_to_desktop
from sparkloom_editor.viewport.widget import Viewport
from sparkloom_editor.window import EditorWindow

PARTICLES = 1_000_000
TARGET_MS = 50
PAUSE = 0.03  # seconds between inputs
FULL = 120  # the frame from which they are all alive
LEFT, PLAIN, CTRL = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ControlModifier,
)


class Hands:
    """Sends input, and notes how long each one waits."""

    def __init__(self) -> None:
        self.waits: list[float] = []
        self.drawings: list[float] = []
        self.composings: list[float] = []
        self._longest_turn = self._composing_since = 0.0
        paint = Viewport.paintGL

        def timed_paint(viewport: Viewport) -> None:
            start = time.perf_counter()
            paint(viewport)
            self.drawings.append((time.perf_counter() - start) * 1e3)

        Viewport.paintGL = timed_paint
        self.window = EditorWindow("fused")
        self.window.setGeometry(0, 0, 1358, 732)
        self.window.viewport.aboutToCompose.connect(self._start_composing)
        self.window.viewport.frameSwapped.connect(self._finish_composing)
        self.window.show()
        self.window.activateWindow()
        put_input_first()

    def _start_composing(self) -> None:
        self._composing_since = time.perf_counter()

    def _finish_composing(self) -> None:
        self.composings.append((time.perf_counter() - self._composing_since) * 1e3)

    def _time(self, work: Callable[[], object]) -> float:
        drawn, composed, start = len(self.drawings), len(self.composings), time.perf_counter()
        work()
        return (time.perf_counter() - start) * 1e3 - sum(self.drawings[drawn:] + self.composings[composed:])

    def idle(self, seconds: float, until: Callable[[], bool] = lambda: True) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end or not until():
            self._longest_turn = max(self._longest_turn, self._time(QApplication.processEvents))
            time.sleep(0.002)

    def send(self, event: Callable[[], object]) -> None:
        self.waits.append(self._longest_turn + self._time(event))
        self._longest_turn = 0.0
        self.idle(PAUSE)

    def press(self, shortcut: str) -> None:
        keys = QKeySequence(shortcut)[0]
        self.send(partial(QTest.keyClick, self.window.windowHandle(), keys.key(), keys.keyboardModifiers()))

    def mouse(self, action: Callable, widget: QWidget, at: QPoint, held: Qt.KeyboardModifier = PLAIN) -> None:
        details = () if action is QTest.mouseMove else (LEFT, held)
        self.send(partial(action, self.window.windowHandle(), *details, widget.mapTo(self.window, at)))

    def drag(self, widget: QWidget, start: QPoint, travel: QPoint, held: Qt.KeyboardModifier = PLAIN) -> None:
        self.mouse(QTest.mousePress, widget, start, held)
        for step in range(1, 31):
            self.mouse(QTest.mouseMove, widget, start + travel * step / 30)
        self.mouse(QTest.mouseRelease, widget, start + travel, held)

    def settle(self) -> None:
        """Plays among the frames that have all the particles, and forgets what that took."""
        player = self.window.player
        player.set_loop_range(FULL, player.last_frame)
        player.go_to(FULL)
        self.idle(0, lambda: not player.is_waiting)
        assert player.result.frame.count == PARTICLES, player.result.failure
        player.play()
        self.idle(1.5)
        self.waits, self.drawings, self.composings, self._longest_turn = [], [], [], 0.0


def activities(hands: Hands) -> dict[str, Callable[[], object]]:
    window = hands.window
    viewport, grid, ruler = window.viewport, window.table.grid, window.timeline.ruler
    middle = viewport.rect().center()

    def hover() -> None:
        for step in range(40):
            hands.mouse(QTest.mouseMove, viewport, middle + QPoint(5 * step - 100, 0))
            hands.idle(0.03)

    def pick() -> None:
        for step in range(10):
            hands.mouse(QTest.mouseClick, viewport, middle + QPoint(step // 2 * 9, -30))
        assert window.player.pick

    def select() -> None:
        for item in window.graph.mirror.nodes.values():
            at = window.graph.mapFromScene(item.pos() + QPointF(70, 16))
            hands.mouse(QTest.mouseClick, window.graph.viewport(), at)
            hands.idle(0.2)

    def edit(widget: QWidget, start: QPoint) -> None:
        before = window.document.effect
        hands.drag(widget, start, QPoint(20, 0))
        assert window.document.effect != before
        hands.press("Ctrl+Z")

    def gizmo() -> None:
        window.document.select(["source"])
        edit(viewport, QPointF(*viewport.guides.handles[0].pixels[-1].tolist()).toPoint())

    def number() -> None:
        rows = {
            name: row
            for section in window.inspector.page.sections.values()
            for name, row in section.rows.items()
        }
        edit(rows["rate"].field.entry, QPoint(20, 10))

    def tracks() -> None:
        hands.press("Ctrl+2")
        edit(window.tracks.canvas, QPoint(round(window.tracks.ruler.x_of(0)), 14))

    def table() -> None:
        hands.press("Ctrl+3")
        for section in (5, 7, 7):
            at = QPoint(grid.horizontalHeader().sectionViewportPosition(section) + 30, 10)
            hands.mouse(QTest.mouseClick, grid.horizontalHeader().viewport(), at)
            hands.idle(1)
        hands.mouse(QTest.mouseClick, grid.viewport(), QPoint(30, 30))
        for key in ["Down", "PgDown"] * 3:
            hands.press(key)
        bar = grid.verticalScrollBar()
        hands.drag(bar, QPoint(5, 10), QPoint(0, bar.height() - 40))
        assert window.table.model.rowCount() > 0.99 * PARTICLES

    return {
        "Hover": hover,
        "Orbit": partial(hands.drag, viewport, middle + QPoint(300, 0), QPoint(60, 10)),
        "Select nodes": select,
        "Pick particles": pick,
        "Drag a gizmo": gizmo,
        "Drag a number": number,
        "Drag a start on the tracks": tracks,
        "Scrub": partial(hands.drag, ruler, QPoint(round(ruler.x_of(290)), 16), QPoint(-250, 0)),
        "Box-select particles": partial(
            hands.drag, viewport, middle - QPoint(200, 170), QPoint(400, 300), CTRL
        ),
        "Sort and scroll the table": table,
    }


def main() -> bool:
    connect_to_desktop()
    hands = Hands()
    hands.window.files.adopt(
        fountain(PARTICLES).with_param("source", "size", 0.01).with_node("eye", "camera"), None
    )
    hands.settle()
    header("Activity", "Inputs", "Median wait (ms)", "Longest wait (ms)", "Drawing (ms)", "Composing (ms)")
    worst = 0.0
    for name, activity in activities(hands).items():
        hands.settle()
        activity()
        hands.idle(0.5)
        hands.press("F12")  # is charged with what the activity set off
        worst = max(worst, *hands.waits)
        row(
            name,
            len(hands.waits),
            statistics.median(hands.waits),
            max(hands.waits),
            statistics.median(hands.drawings),
            statistics.median(hands.composings),
        )
    hands.window.shut_down()
    print()
    return verdict(
        f"no input waits over {TARGET_MS} ms on anything but drawing", f"{worst:.0f} ms", worst <= TARGET_MS
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ[profile.FOLDER_VARIABLE] = folder
        sys.exit(0 if main() else 1)
