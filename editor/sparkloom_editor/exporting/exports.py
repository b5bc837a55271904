"""The window's side of exporting: its two commands, and the export that is going on."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from sparkloom_editor.document import Document
from sparkloom_editor.exporting.dialog import ExportDialog
from sparkloom_editor.exporting.lane import Lane
from sparkloom_editor.exporting.memory import Memory
from sparkloom_editor.exporting.request import Request
from sparkloom_editor.exporting.run import Run, State
from sparkloom_editor.exporting.status import SmallStatus
from sparkloom_editor.files import Files
from sparkloom_editor.preview.player import Player
from sparkloom_editor.ui.dialogs import Button, ask
from sparkloom_editor.ui.notices import Notices
from sparkloom_editor.ui.widgets import command, commit_typing, title_literal

TOPIC = "export"


class Exports(QObject):
    node_wanted = Signal(str)

    def __init__(
        self, window: QWidget, document: Document, player: Player, files: Files, notices: Notices
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._player = window, document, player
        self._files, self._notices = files, notices
        self._memory = Memory()
        self._has_dialog = False
        self._lane = Lane(self)
        self._was_playing = False
        self.run: Run | None = None
        self.status = SmallStatus()
        self.open_action = command(
            self,
            "&Export…",
            self.open,
            "Ctrl+E",
            help="Flipbooks, images, video, particle data and game scenes.",
        )
        self.again_action = command(
            self,
            "Export A&gain",
            self._export_again,
            "Ctrl+Shift+E",
            help="With this effect's last settings.",
        )
        document.opened.connect(self._forget)
        files.renamed.connect(self._follow_file)

    @cached_property
    def dialog(self) -> ExportDialog:
        dialog = ExportDialog(self._window, self._document, self._player)
        dialog.addAction(self.again_action)
        dialog.export_wanted.connect(self._start)
        dialog.notes.node_wanted.connect(self._go_to)
        dialog.finished.connect(self._return_to_window)
        self._has_dialog = True
        return dialog

    @property
    def is_open(self) -> bool:
        return self._has_dialog and self.dialog.isVisible()

    @property
    def is_busy(self) -> bool:
        return self.run is not None and not self.run.is_over

    def open(self) -> None:
        commit_typing(self._window)
        if not self.is_open:
            self._was_playing = self._player.is_playing
            self._player.pause()  # the preview needs the machine
        self._introduce()
        if self.run and (self.is_busy or TOPIC in self._notices.shown):
            self.dialog.follow(self.run)
        self._notices.withdraw(TOPIC)
        self.dialog.show()
        self.dialog.activateWindow()

    def may_stop(self) -> bool:
        """Whether the window can close. Asks if that would cut an export short."""
        if not (self.run and self.is_busy):
            return True
        question = f"{self.run.request.path.name} is still being exported. Cancel that, and quit?"
        return ask(self._window, "Quit", question, Button.Yes | Button.No, Button.No) == Button.Yes

    def close(self) -> None:
        if self._has_dialog:
            self.dialog.shut_down()
        self._lane.close()

    def _forget(self) -> None:
        self._memory = Memory()
        if not self.is_busy:  # its result would pass for the new effect's
            self.run = None
            self._notices.withdraw(TOPIC)
            if self._has_dialog:
                self.dialog.follow(None)

    def _follow_file(self) -> None:
        self._memory.belong_to(self._files.path)
        if self.is_open:
            self._introduce()

    def _introduce(self) -> None:
        self.dialog.setWindowTitle(f"Export {title_literal(self._files.name)}")
        self.dialog.turn_to(self._memory, self._files.path or Path.cwd() / self._files.name)

    def _return_to_window(self) -> None:
        if self._was_playing and not self.is_busy:
            self._player.play()
        if self.run and self.run.state is State.ASKING:
            self._tell(self.run)

    def _go_to(self, node: str) -> None:
        if node.partition("/")[0] in self._document.effect.by_id:  # a result may be of an earlier effect
            self.node_wanted.emit(node)

    def _export_again(self) -> None:
        commit_typing(self._window)
        if self.is_busy:
            self._document.refused.emit("an export is still going on.")
        elif self._memory.last:
            self._start(self._memory.last, again=True)
        else:
            self.open()

    def _start(self, request: Request, *, again: bool = False) -> None:
        job = request.job(self._document.effect, self._player.backend)
        self.run = run = Run(request, job, self._memory, self._files.path)
        run.changed.connect(self._report)
        run.progressed.connect(self._show_progress)
        run.start(self._lane, again=again)
        self._report()

    def _show_progress(self) -> None:
        if self.run:
            self.status.display(self.run)
            if self.is_open:
                self.dialog.status.display(self.run)

    def _report(self) -> None:
        assert self.run
        self.status.display(self.run)
        self._notices.withdraw(TOPIC)
        if self.is_open:
            self.dialog.follow(self.run)
        else:
            if self._has_dialog:
                self.dialog.follow(None)
            self._tell(self.run)

    def _tell(self, run: Run) -> None:
        post = partial(self._notices.post, TOPIC, run.text)
        if run.state is State.ASKING:
            post({"Replace": run.agree, "Cancel": run.cancel})
        elif run.state is State.FAILED or run.warnings:
            post({"Show": self.open})
        elif run.is_over:
            self._document.told.emit(run.text)
