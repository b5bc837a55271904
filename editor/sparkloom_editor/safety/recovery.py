"""A copy of unsaved work, kept on disk for as long as it is unsaved, and offered after a crash."""

import os
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

import sparkloom_sim as sl
from sparkloom_editor import profile
from sparkloom_editor.document import Document
from sparkloom_editor.files import Files
from sparkloom_editor.ui.notices import Notices
from sparkloom_sim.document.unpacking import copy_back, copy_out
from sparkloom_sim.files import Drafts

DELAY_MS = 2000


class Draft:
    """An effect file in the profile, a note of where it belongs, and a lock that its editor holds.

    It has its own copy of the files that are only in the cache, such as an import's texture.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._origin = path, path.with_suffix(".origin")
        self._cached = path.with_suffix(".files")
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # stale only once its process is gone

    def write(self, effect: sl.Effect, origin: Path) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.lock.isLocked():
            self.lock.tryLock(0)
        with Drafts() as files:
            files.draft(self._origin).write_bytes(os.fsencode(origin))
            copy_out(effect.files, self._cached, files)
        sl.save(effect, self.path, copy_bundled=False)

    def read(self) -> sl.Effect:
        copy_back(self._cached)
        return replace(sl.load(self.path), folder=self.origin().parent)

    def origin(self) -> Path:
        """The effect's own file, or only a name if it never had one."""
        return Path(os.fsdecode(self._origin.read_bytes()) if self._origin.exists() else self.path.name)

    def remove(self) -> None:
        if self.lock.isLocked():
            self.path.unlink(missing_ok=True)
            self._origin.unlink(missing_ok=True)
            shutil.rmtree(self._cached, ignore_errors=True)
            self.lock.unlock()


class Recovery(QObject):
    _failed = Signal(str)

    def __init__(self, document: Document, files: Files, notices: Notices) -> None:
        super().__init__(document)
        self._document, self._files, self._notices = document, files, notices
        self.draft = Draft(profile.folder() / "drafts" / f"{uuid.uuid4().hex}.json")
        self._abandoned: list[Draft] = []
        self._writer = ThreadPoolExecutor(1, "autosave")  # a slow disk must not hold up the window
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.save_now)
        self._failed.connect(self._tell_failure)
        document.changed.connect(self._save_soon)
        document.history.cleanChanged.connect(self._save_soon)

    def _save_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def save_now(self) -> None:
        if self._document.history.isClean():
            self._writer.submit(self.draft.remove)
        else:
            self._writer.submit(
                self._write, self._document.effect, self._files.path or Path(self._files.name)
            )

    def leave_draft(self) -> None:
        """The editor has been told to stop, so it cannot ask. Returns once unsaved work is on disk."""
        self.save_now()
        self._writer.shutdown()

    def _write(self, effect: sl.Effect, origin: Path) -> None:
        try:
            self.draft.write(effect, origin)
        except (OSError, sl.EffectError) as error:
            self._failed.emit(str(error))

    def _tell_failure(self, reason: str) -> None:
        self._failed.disconnect()  # once is enough
        self._notices.post("autosave", f"Autosave is not working, so save often. {reason}", {})

    def offer_abandoned(self) -> None:
        """Offers the newest draft whose editor is gone. Answering brings up the next."""
        self._notices.withdraw("recovery")
        others = [Draft(path) for path in self.draft.path.parent.glob("*.json") if path != self.draft.path]
        self._abandoned += [draft for draft in others if draft.lock.tryLock(0)]
        self._abandoned = [draft for draft in self._abandoned if draft.path.exists()]
        if self._abandoned:
            draft = max(self._abandoned, key=lambda each: each.path.stat().st_mtime)
            when = datetime.fromtimestamp(draft.path.stat().st_mtime)
            name, moment = draft.origin().name, f"{when.day} {when:%B at %H:%M}"
            self._notices.post(
                "recovery",
                f"Sparkloom stopped with unsaved changes to {name}, on {moment}.",
                {"Recover": partial(self._recover, draft), "Discard": partial(self._drop, draft)},
            )

    def _recover(self, draft: Draft) -> None:
        try:
            effect = draft.read()
        except (OSError, sl.EffectError) as error:
            self._notices.post("recovery", str(error), {"Discard": partial(self._drop, draft)})
            return
        if self._files.may_discard():
            self._files.adopt_unsaved(effect, draft.origin())
            self._writer.submit(self.draft.remove)
            self.draft = draft  # it stays on disk until the work is saved
            self._abandoned.remove(draft)
            self.offer_abandoned()

    def _drop(self, draft: Draft) -> None:
        draft.remove()
        self.offer_abandoned()

    def close(self) -> None:
        """The user has saved the work or let it go. Drafts that were only offered stay for next time."""
        self._timer.stop()
        self._writer.submit(self.draft.remove)
        self._writer.shutdown()
        for draft in self._abandoned:
            draft.lock.unlock()
