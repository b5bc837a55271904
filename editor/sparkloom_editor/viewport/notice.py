"""The line at the top of the viewport: that a frame is on its way, or why there is nothing to see."""

import textwrap
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QPushButton

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import starter, stream_from
from sparkloom_editor.graph.layout import extended, pasted, with_every_node_placed
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.widgets import Card, label, row
from sparkloom_editor.viewport.blank import Reason, why_blank
from sparkloom_editor.viewport.guides import Guides

PATIENCE_MS = 300  # so that a short wait, or a gap between bursts, does not make it flicker
COLUMNS = 70
REMEDIES = {
    "emitter": "Add One",
    "select": "Select It",
    "go": "Go There",
    "renderer": "Add {}",
    "unsolo": "End Solo",
    "frame": "Frame Them",
}


class ViewportNotice(Card):
    def __init__(
        self, document: Document, player: Player, guides: Guides, frame_particles: Callable[[], None]
    ) -> None:
        self.label, self.button = label(), QPushButton()
        self.bar = QProgressBar(maximum=0, textVisible=False)  # how much there is to compile is not known
        self.bar.setFixedSize(56, 6)
        super().__init__(row(self.label, self.bar, self.button, margin=6, gap=10))
        self._parts_compiled = 0  # for the frame that is awaited
        self._document, self._player, self._guides = document, player, guides
        self._frame_particles = frame_particles
        self._reason: Reason | None = None
        self._graphics_failure = ""
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.clicked.connect(self._remedy)
        self._waiting, self._blank = (QTimer(self, singleShot=True, interval=PATIENCE_MS) for _ in range(2))
        self._waiting.timeout.connect(self._say_busy)
        self._blank.timeout.connect(self._explain)
        player.moved.connect(self._start_waiting)
        player.answered.connect(self._receive)
        player.compiling.connect(self._say_compiling)
        player.cache_changed.connect(self._end_compiling)
        guides.changed.connect(self._reconsider)
        self.hide()

    def text(self) -> str:
        return self._reason.text if self._reason else ""

    def report_graphics_failure(self, text: str) -> None:
        self._graphics_failure = text
        self._explain()

    def _start_waiting(self) -> None:
        if not self._waiting.isActive():
            self._waiting.start()

    def _receive(self, result: Result) -> None:
        self._waiting.stop()
        self._parts_compiled = 0
        if self._player.is_waiting:
            self._start_waiting()
        if result.failure or self._reason:
            self._explain()

    def _reconsider(self) -> None:
        if not self._blank.isActive():
            self._blank.start()

    def _say_compiling(self) -> None:
        if self._player.is_waiting:
            self._parts_compiled += 1
            self._blank.stop()
            self._waiting.stop()
            self._say(Reason(f"Compiling a solver, for its first use only: part {self._parts_compiled}…"))

    def _end_compiling(self) -> None:
        if self._parts_compiled:
            self._parts_compiled = 0
            self._say_busy()

    def _say_busy(self) -> None:
        if self._player.is_waiting and not self._parts_compiled:
            self._blank.stop()
            self._say(Reason(f"Simulating to frame {int(self._player.number)}…"))

    def _explain(self) -> None:
        result = self._player.result
        if failure := self._graphics_failure or (
            result and result.failure and f"The simulation stopped: {result.failure}"
        ):
            self._say(Reason(failure))
        elif (
            result and not self._parts_compiled and (self._waiting.isActive() or not self._player.is_waiting)
        ):
            self._say(why_blank(result, self._guides.lens))

    def _say(self, reason: Reason | None) -> None:
        self._reason = reason
        if reason:
            self.label.setText(textwrap.fill(reason.text, COLUMNS, max_lines=4))
            self.button.setText(REMEDIES.get(reason.remedy, "").format(reason.renderer.title()))
            self.button.setVisible(bool(reason.remedy))
        self.bar.setVisible(self._parts_compiled > 0)
        self.setVisible(reason is not None)

    def _remedy(self) -> None:
        match self._reason:
            case Reason(remedy="emitter"):
                self._document.edit(
                    "Add Emitter", lambda effect: pasted(effect, with_every_node_placed(starter()))
                )
            case Reason(remedy="select", node=node):
                self._document.select([node])
            case Reason(remedy="go", number=number):
                self._player.go_to(number)
            case Reason(remedy="renderer", node=node, renderer=kind):
                self._document.edit(self.button.text(), lambda effect: _with_renderer(effect, node, kind))
            case Reason(remedy="unsolo"):
                self._document.set_solo(())
            case Reason(remedy="frame"):
                self._frame_particles()


def _with_renderer(effect: sl.Effect, emitter: str, kind: str) -> sl.Effect:
    params = getattr(effect.node(emitter).declaration, "followers", {}).get(kind, {})
    return extended(effect, stream_from(effect, emitter)[-1], {kind: params})
