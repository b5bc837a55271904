"""New, Open and Save, and the question before changes are lost."""

import os
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

import sparkloom_sim as sl
from sparkloom_editor import profile
from sparkloom_editor.document import Document
from sparkloom_editor.edits import starter
from sparkloom_editor.graph.layout import with_every_node_placed
from sparkloom_editor.opening import Opened, read
from sparkloom_editor.ui.dialogs import Button, ask, choose_file, choose_new_file
from sparkloom_editor.ui.widgets import commit_typing
from sparkloom_sim.document import unpacking
from sparkloom_sim.document.foreign import FOREIGN_SUFFIXES
from sparkloom_sim.document.names import numbered

OPENED_SUFFIXES = (".json", unpacking.SUFFIX, *FOREIGN_SUFFIXES)
SAVED_TYPES = "Sparkloom effects (*.json);;All files (*)"
OPENED_TYPES = f"Effects, bundles, Particle Designer and Pixi (*{' *'.join(OPENED_SUFFIXES)});;All files (*)"
UNTITLED = "untitled.json"
MOST_WARNINGS = 4


class Files(QObject):
    renamed = Signal()
    warned = Signal(str)  # what an import changed in the effect that was just opened

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self.path: Path | None = None  # None until the effect has a file of its own
        self.name = UNTITLED
        self._folder = Path.cwd()

    def adopt(self, effect: sl.Effect, source: Path | None) -> None:
        """Shows an effect that was read from `source`. A preset becomes a copy with no file."""
        is_preset = source is not None and source.resolve() in {
            path.resolve() for path in sl.presets().values()
        }
        self._document.open(with_every_node_placed(effect))
        self._document.history.setClean()  # clearing an empty history leaves it as unsaved as it was
        self._belong_to(None if is_preset else source, source.name if source else UNTITLED)

    def show(self, opened: Opened) -> None:
        """An import or a bundle becomes unsaved work, with a free name beside its source."""
        effect, source, is_copy, warnings = opened
        if not is_copy:
            self.adopt(effect, source)
            return
        self._folder = source.absolute().parent
        names = (f"{stem}.json" for stem in numbered(source.stem))
        name = next(name for name in names if not os.path.lexists(self._folder / name))
        profile.remember_file(source.absolute())
        self.adopt_unsaved(with_every_node_placed(effect), Path(name))
        if warnings:
            more = [f"…and {len(warnings) - MOST_WARNINGS} more, in the graph's note."]
            lines = warnings if len(warnings) <= MOST_WARNINGS else [*warnings[:MOST_WARNINGS], *more]
            self.warned.emit("\n• ".join([f"{source.name} was imported with changes:", *lines]))

    def adopt_unsaved(self, effect: sl.Effect, origin: Path) -> None:
        """Shows work that differs from its file, or that has only a name if `origin` is relative."""
        self._document.open(effect)
        self._document.history.resetClean()
        self._belong_to(origin if origin.is_absolute() else None, origin.name)

    def new(self) -> None:
        if self.may_discard():
            self.adopt(starter(), None)

    def choose_and_open(self) -> None:
        if path := choose_file(self._window, "Open Effect", self._folder, OPENED_TYPES):
            self.open(path)

    def open(self, path: Path) -> None:
        try:
            read(path)  # a broken file must not cost the user a question
            if self.may_discard():
                self.show(read(path))  # answering may have saved over this very file
        except sl.EffectError as error:
            ask(self._window, "Cannot Open the Effect", str(error), Button.Ok)

    def save(self) -> bool:
        return self._write(self.path) if self.path else self.save_as()

    def save_as(self) -> bool:
        path = choose_new_file(self._window, "Save Effect As", self._folder / self.name, SAVED_TYPES, "json")
        if path and path.suffix.lower() != ".json":  # the dialog takes the ".2" of "fire v1.2" for a suffix
            path = path.with_name(f"{path.name}.json")
            question = f"{path.name} already exists. Replace it?"
            if (
                path.exists()
                and ask(self._window, "Replace the File", question, Button.Yes | Button.No) != Button.Yes
            ):
                return False
        return path is not None and self._write(path)

    def may_discard(self) -> bool:
        """Whether the open effect can go. Asks if that would lose changes."""
        commit_typing(self._window)
        if self._document.history.isClean():
            return True
        question = f"Save the changes to {self.name}?"
        answer = ask(self._window, "Unsaved Changes", question, Button.Save | Button.Discard | Button.Cancel)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def _write(self, path: Path) -> bool:
        commit_typing(self._window)
        try:
            sl.save(self._document.effect, path)
            if any(unpacking.cache() in Path(file).parents for file in self._document.effect.files):
                self._document.edit("Use the Saved Files", lambda _: sl.load(path))  # and not the cache's
        except sl.EffectError as error:
            ask(self._window, "Cannot Save the Effect", str(error), Button.Ok)
            return False
        self._document.history.setClean()
        self._belong_to(path, path.name)
        self._document.told.emit(f"Saved {path}")
        return True

    def _belong_to(self, path: Path | None, name: str) -> None:
        self.path, self.name = path and path.absolute(), name
        if self.path:
            self._folder = self.path.parent
            profile.remember_file(self.path)
        self.renamed.emit()
