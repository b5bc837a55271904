"""Noticing when another program changes the effect's file."""

import os
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.files import Files
from sparkloom_editor.graph.layout import with_every_node_placed
from sparkloom_editor.ui.notices import Notices
from sparkloom_sim.geometry.assets import file_version

SETTLE_MS = 250  # a program may write a file in several goes
TOPIC = "disk"


class DiskWatch(QObject):
    def __init__(self, document: Document, files: Files, notices: Notices) -> None:
        super().__init__(document)
        self._document, self._files, self._notices = document, files, notices
        self._version: object = None
        self._watcher = QFileSystemWatcher(self)
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self._look)
        self._watcher.fileChanged.connect(self._look_soon)
        self._watcher.directoryChanged.connect(self._look_soon)
        files.renamed.connect(self._accept_file)

    def _look_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _accept_file(self) -> None:
        """The editor itself has just read or written it."""
        self._version = self._files.path and file_version(str(self._files.path))
        self._notices.withdraw(TOPIC)
        self._look()

    def _look(self) -> None:
        path = self._files.path
        self._watch([path, path.parent] if path else [])
        if path and (version := file_version(str(path))) != self._version:
            self._version = version
            if version and self._document.history.isClean():
                self._reload(path)
            elif version:
                answers = {"Load Theirs": lambda: self._reload(path), "Keep Mine": self._accept_file}
                self._document.history.resetClean()  # undoing no longer leads back to what is on disk
                self._notices.post(TOPIC, f"Another program has changed {path.name}.", answers)
            else:
                self._offer_to_save(f"{path.name} has been moved or deleted.")

    def _watch(self, paths: list[Path]) -> None:
        """With its folder, since a file that is replaced or deleted drops out of the watch."""
        wanted = {str(path) for path in paths if os.path.exists(path)}  # noqa: PTH110 (Path.exists can raise)
        watched = {*self._watcher.files(), *self._watcher.directories()}
        for gone in watched - wanted:
            self._watcher.removePath(gone)
        for new in wanted - watched:
            self._watcher.addPath(new)

    def _reload(self, path: Path) -> None:
        """As an edit, so that Undo brings back what was open."""
        try:
            theirs = with_every_node_placed(sl.load(path))
        except sl.EffectError as error:
            self._offer_to_save(f"Another program has left {path.name} unreadable: {error.reason}")
            return
        self._document.edit("Load from Disk", lambda _: theirs)
        self._document.history.setClean()
        self._notices.withdraw(TOPIC)
        self._document.told.emit(f"Loaded the new {path.name}. Undo goes back.")

    def _offer_to_save(self, text: str) -> None:
        self._document.history.resetClean()
        self._notices.post(TOPIC, text, {"Save Mine": self._files.save, "Save As…": self._files.save_as})

    def close(self) -> None:
        self._watcher.blockSignals(True)
        self._timer.stop()
