"""The open effect, its undo history and the selection: the only truth, which every panel mirrors."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

import sparkloom_sim as sl

Change = Callable[[sl.Effect], sl.Effect]


class Document(QObject):
    opened = Signal()  # another effect took this one's place; follows `changed`
    changed = Signal()
    drag_ended = Signal()
    selection_changed = Signal()
    refused = Signal(str)  # why an edit was not made

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.effect = sl.Effect()
        self.selection: frozenset[str] = frozenset()
        self.history = QUndoStack(self)
        self.is_dragging = False
        self._gesture = 0

    def open(self, effect: sl.Effect) -> None:
        self.select(())
        self.history.clear()
        self._become(effect)
        self.opened.emit()

    def edit(self, label: str, change: Change, *, dragging: bool = False) -> bool:
        """Makes one undo step, or says why not. A drag is one step: only its last edit is not `dragging`."""
        was_dragging, self.is_dragging = self.is_dragging, dragging
        try:
            after = change(self.effect)
            if after != self.effect:
                self.history.push(_Step(label, self._gesture, self.effect, after, self._become))
        except sl.EffectError as error:
            self.refused.emit(error.reason)
            return False
        finally:
            if not dragging:
                self._gesture += 1
                if was_dragging:
                    self.drag_ended.emit()
        return True

    def select(self, node_ids: Iterable[str]) -> None:
        selection = frozenset(node_ids).intersection(self.effect.by_id)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def _become(self, effect: sl.Effect) -> None:
        self.effect = effect
        self.select(self.selection)
        self.changed.emit()


class _Step(QUndoCommand):
    def __init__(
        self, label: str, gesture: int, before: sl.Effect, after: sl.Effect, show: Callable[[sl.Effect], None]
    ) -> None:
        super().__init__(label)
        self.gesture, self.before, self.after, self._show = gesture, before, after, show

    def id(self) -> int:
        return self.gesture

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Step) or other.text() != self.text():  # a key pressed during the drag
            return False
        self.after = other.after
        self.setObsolete(self.after == self.before)
        return True

    def undo(self) -> None:
        self._show(self.before)

    def redo(self) -> None:
        self._show(self.after)
