"""The export dialog. The window stays in use behind it, and it follows each edit."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QPushButton, QWidget

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.exporting.form import Destination, FormatList, Options
from sparkloom_editor.exporting.lane import Lane, Post, described
from sparkloom_editor.exporting.memory import Memory
from sparkloom_editor.exporting.notes import Notes
from sparkloom_editor.exporting.reel import Reel
from sparkloom_editor.exporting.request import Request
from sparkloom_editor.exporting.run import Run, State
from sparkloom_editor.exporting.screen import Screen
from sparkloom_editor.exporting.status import Status
from sparkloom_editor.preview.player import Player
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import Toast, column, commit_typing, row, tab_stops
from sparkloom_render import FORMATS

PREFERRED_SIZE = QSize(1190, 660)
SCREEN_MARGIN = QSize(40, 90)
SETTLING_MS = 200  # a drag changes a value many times


class ExportDialog(QDialog):
    export_wanted = Signal(Request)

    def __init__(self, window: QWidget, document: Document, player: Player) -> None:
        super().__init__(window)
        self._document, self._player = document, player
        self.request = Request.fresh(next(iter(FORMATS.values())), Path("effect"))
        self._memory, self._source = Memory(), Path()
        self._tried: dict[str, Request] = {}  # what each format was left at
        self._run: Run | None = None
        self._refusal = ""
        self._losses: Sequence[sl.Diagnostic] = ()
        self.is_checked = False  # whether the refusal and the losses are those of the request as it is
        self._is_export_waiting = False
        self._checker, self.reel = Lane(self), Reel(self)
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MS)

        self.formats, self.options, self.destination = FormatList(), Options(document), Destination()
        self.preview, self.notes, self.status = Screen(self.reel), Notes(), Status()
        self.reveal_button = self._button("Open Folder", self._reveal)
        self.replace_button = self._button("Replace", lambda: self._run.agree() if self._run else None)
        self.cancel_button = self._button("Cancel", lambda: self._run.cancel() if self._run else None)
        self.close_button = self._button("Close", self.close)
        self.export_button = self._button("Export", self._export)
        self._lay_out()
        self.toast = Toast(self.preview.picture)

        self.formats.chosen.connect(self._choose_format)
        self.options.option_edited.connect(self._set_option)
        self.options.span_edited.connect(self._set_span)
        self.destination.edited.connect(self._set_path)
        self.reel.warned.connect(self._show_notes)
        self._settling.timeout.connect(self._check)
        document.changed.connect(self._reconsider)

    def _button(self, text: str, run: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False, focusPolicy=Qt.FocusPolicy.TabFocus)
        button.clicked.connect(lambda: run())
        return button

    def _lay_out(self) -> None:
        for button in (self.export_button, self.replace_button):
            button.setObjectName("primary")
        # Replace never takes Export's place, or a double click would answer the question.
        buttons = [self.reveal_button, self.close_button, self.replace_button, self.cancel_button]
        actions = row(self.status, *buttons, self.export_button, gap=8)
        actions.setStretch(0, 1)
        self._foot = QFrame(objectName="foot")
        self._foot.setLayout(column(self.destination, actions, margin=theme.MARGIN, gap=10))
        shown = column(self.preview, self.notes, gap=0)
        shown.setStretch(0, 1)
        whole = column(row(self.formats, shown, self.options, gap=0), self._foot, gap=0)
        whole.setStretch(0, 1)
        self.setLayout(whole)
        self.resize(PREFERRED_SIZE.boundedTo(self.screen().availableSize() - SCREEN_MARGIN))

    def turn_to(self, memory: Memory, source: Path) -> None:
        """Follows the open effect. Its first export goes beside `source`, and takes its name."""
        commit_typing(self)
        is_renamed, self._source = source != self._source, source
        if memory is not self._memory:
            self._memory, self._tried = memory, {}
            self._take(memory.last or Request.fresh(self.request.format, source))
        elif is_renamed and not memory.last:
            self._take(self.request.named_like(source))

    def follow(self, run: Run | None) -> None:
        self._run = run
        if self._is_busy:
            self.reel.stop()  # it would slow the export
        self._show_state()
        self._show_notes()
        if self.isVisible() and not self._is_busy:
            self._settling.start()

    def shut_down(self) -> None:
        self.hide()
        self._checker.close()
        self.reel.close()

    @property
    def _is_busy(self) -> bool:
        return self._run is not None and not self._run.is_over

    # Changing the request

    def _choose_format(self, name: str) -> None:
        commit_typing(self)
        self._tried[self.request.format.name] = self.request
        self._take(self._request_for(name))

    def _request_for(self, name: str) -> Request:
        """A format that has been exported keeps its own destination. Any other takes the one that shows."""
        if name in self._memory.requests:
            return self._tried.get(name, self._memory.requests[name])
        like = self.request.path
        return (
            self._tried[name].named_like(like) if name in self._tried else Request.fresh(FORMATS[name], like)
        )

    def _set_option(self, name: str, value: Any) -> None:
        self._try(lambda: self.request.with_option(name, value))

    def _set_span(self, name: str, value: Any) -> None:
        request = self.request
        if not request.span:  # a range starts as the one that plays, and one frame as the playhead's
            first, last = self._player.span
            for each, number in {
                "last_frame": last,
                "first_frame": first,
                "frame": self._player.number,
            }.items():
                request = request.with_span(each, int(number))
        self._try(lambda: request.with_span(name, value))

    def _set_path(self, path: Path) -> None:
        request, suffix = self.request, path.suffix.lower()
        if suffix in FORMATS.suffixes and suffix not in request.format.suffixes:
            self._tried[request.format.name] = request
            request = self._request_for(FORMATS.choose(path, None, {}).name)
        self._take(request.to(path))

    def _try(self, change: Callable[[], Request]) -> None:
        try:
            self._take(change())
        except sl.EffectError as error:
            self.toast.say(error.reason)

    def _take(self, request: Request) -> None:
        self.request = request
        self.toast.hide()
        for part in (self.formats, self.options, self.destination):
            part.display(request)
        self._reconsider()

    def _reconsider(self) -> None:
        self.is_checked = self._is_export_waiting = False
        self._checker.abandon()
        if self.isVisible():
            if not self._is_busy:
                self._run = None  # its result was of other settings
            self._settling.start()
        self._show_state()

    # Looking ahead

    def _check(self) -> None:
        request = self.request
        job = request.job(self._document.effect, self._player.backend)

        def work(post: Post) -> None:
            post(self._checked, "", [*request.export(job).losses(), *job.simulation.diagnostics])

        self._settling.stop()
        self._checker.start(job, work, lambda error: self._checked(described(error), ()), draws=False)

    def _checked(self, refusal: str, losses: Sequence[sl.Diagnostic]) -> None:
        is_news = not set(losses) <= set(self._losses)
        self._refusal, self._losses, self.is_checked = refusal, losses, True
        self._show_notes()
        self._show_state()
        wanted, self._is_export_waiting = self._is_export_waiting, False
        if refusal:
            self.reel.clear()
            self.preview.say("There is nothing to show with these settings.")
            return
        job = self.request.job(self._document.effect, self._player.backend)
        self.reel.load(self.request, job, self.preview.room)
        if self._is_busy:
            self.reel.stop()
        elif wanted and is_news:
            self.status.say("Not everything carries over: see the list, then export.", State.ASKING)
        elif wanted:
            self._export()

    def _export(self) -> None:
        commit_typing(self)
        if self._is_busy:
            return
        if not self.is_checked:  # nothing is written before its losses have been shown
            self._is_export_waiting = True
            self._check()
        elif not self._refusal:
            self.export_wanted.emit(self.request)

    def _reveal(self) -> None:
        if self._run:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._run.request.path.parent))

    def _show_notes(self) -> None:
        run = self._run
        if run and run.state is State.DONE and run.warnings:
            self.notes.display("Warnings", run.warnings, run.effect)
        else:
            notes = list(dict.fromkeys([*self._losses, *self.reel.warnings]))
            self.notes.display("Before you export", notes, self._document.effect)

    def _show_state(self) -> None:
        run, is_refused = self._run, self.is_checked and bool(self._refusal)
        state = run.state if run else None
        if run:
            self.status.display(run)
        elif is_refused:
            self.status.refuse(self._refusal)
        else:
            self.status.say("")
        self.reveal_button.setVisible(state is State.DONE)
        self.replace_button.setVisible(state is State.ASKING)
        self.close_button.setText("Hide" if self._is_busy else "Close")
        self.close_button.setVisible(state is not State.ASKING)
        self.cancel_button.setVisible(self._is_busy)
        self.cancel_button.setEnabled(state is not State.STOPPING)
        self.export_button.setVisible(state is not State.ASKING)
        self.export_button.setEnabled(not (self._is_busy or is_refused))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.is_checked = False
        self._settling.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._settling.stop()
        self._checker.abandon()
        self.reel.clear()
        self.preview.say()
        if not self._is_busy:
            self._run = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (focused if isinstance(focused, QPushButton) else self.export_button).click()
        elif event.key() == Qt.Key.Key_Escape and self._run and self._run.state is State.ASKING:
            self._run.cancel()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        stops = [self.formats, *tab_stops(self.options), *tab_stops(self.destination)]
        stops += [each for each in tab_stops(self._foot) if each not in stops]
        here = stops.index(focused) if (focused := self.focusWidget()) in stops else 0
        stop = stops[(here + (1 if forwards else -1)) % len(stops)]
        self.options.ensureWidgetVisible(stop)
        stop.setFocus(Qt.FocusReason.TabFocusReason)
        return True
