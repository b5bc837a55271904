"""The open effect, its undo history and the selection: the only truth, which every panel mirrors.

The graph panel may show the inside of a group. `graph` is what it shows, and `selected` has ids of that.
`selection` and `solo` have full ids, such as "instance/node", as frames and diagnostics do.
"""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

import sparkloom_sim as sl
from sparkloom_sim.document import group_of

Change = Callable[[sl.Effect], sl.Effect]
Scope = tuple[str, ...]  # the ids of the instances that were entered, outermost first


class Document(QObject):
    opened = Signal()  # another effect took this one's place; follows `changed`
    changed = Signal()
    graph_changed = Signal()  # by an edit, or by entering or leaving a group
    scope_changed = Signal()  # follows `graph_changed`
    drag_ended = Signal()
    selection_changed = Signal()
    solo_changed = Signal()
    told = Signal(str)  # what was done, where that would not be plain to see
    refused = Signal(str)  # why an edit was not made

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.effect = self.graph = sl.Effect()
        self.scope: Scope = ()
        self.group_names: tuple[str, ...] = ()  # one for each instance in the scope
        self.selection: frozenset[str] = frozenset()
        self.solo: frozenset[str] = frozenset()  # if any, only what passes through these is drawn
        self.history = QUndoStack(self)
        self.is_dragging = False
        self.is_opening = False  # so that `changed` need not start work that `opened` starts again
        self._gesture = 0
        self._is_changing = False

    def open(self, effect: sl.Effect) -> None:
        self.is_opening = True
        self.select(())
        self.set_solo(())
        self.history.clear()
        self._become(effect, ())
        self.is_opening = False
        self.opened.emit()

    def edit(self, label: str, change: Change, *, dragging: bool = False) -> bool:
        """Makes one undo step, or says why not. A drag is one step: only its last edit is not `dragging`."""
        if self._is_changing:  # text left in a field whose node is going. The history cannot nest steps.
            return False
        was_dragging, self.is_dragging = self.is_dragging, dragging
        try:
            after = change(self.effect)
            if after != self.effect:
                show = partial(self._become, scope=self.scope)  # undoing goes to where the edit was made
                self.history.push(_Step(label, self._gesture, self.effect, after, show))
        except sl.EffectError as error:
            self.refused.emit(error.reason)
            return False
        finally:
            if not dragging:
                self._gesture += 1
                if was_dragging:
                    self.drag_ended.emit()
        return True

    def edit_graph(self, label: str, change: Change, *, dragging: bool = False) -> bool:
        """Like `edit`, for the graph that is shown."""

        def within_group(effect: sl.Effect) -> sl.Effect:
            return effect.with_group(self.group_names[-1], change(self.graph))

        return self.edit(label, within_group if self.scope else change, dragging=dragging)

    @property
    def selected(self) -> list[str]:
        """In the graph's order."""
        local = set(map(self.local_id, self.selection))
        return [node_id for node_id in self.graph.by_id if node_id in local]

    def full_id(self, local_id: str) -> str:
        return "/".join((*self.scope, local_id))

    def local_id(self, full_id: str) -> str:
        """The node of `graph` that is or holds this one, or "" if it lies elsewhere."""
        prefix = self.full_id("")
        return full_id.removeprefix(prefix).partition("/")[0] if full_id.startswith(prefix) else ""

    def select(self, full_ids: Iterable[str]) -> None:
        """A node inside an instance selects the instance. One outside the group that is shown leaves it."""
        wanted = list(full_ids)
        while self.scope and wanted and not any(map(self.local_id, wanted)):
            self.show_scope(self.scope[:-1])
        self.select_local(map(self.local_id, wanted))

    def select_local(self, local_ids: Iterable[str]) -> None:
        selection = frozenset(self.full_id(each) for each in local_ids if each in self.graph.by_id)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def set_solo(self, full_ids: Iterable[str]) -> None:
        solo = frozenset(filter(self._exists, full_ids))
        if solo != self.solo:
            self.solo = solo
            self.solo_changed.emit()

    def show_scope(self, scope: Scope) -> None:
        before = self.scope, self.group_names
        self.graph, self.group_names = self._follow(scope)
        self.scope = scope[: len(self.group_names)]
        self.select_local(map(self.local_id, self.selection))
        self.graph_changed.emit()
        if (self.scope, self.group_names) != before:
            self.scope_changed.emit()

    def _follow(self, scope: Iterable[str]) -> tuple[sl.Effect, tuple[str, ...]]:
        """Goes into instances for as long as they exist."""
        graph, names = self.effect, list[str]()
        for instance in scope:
            name = group_of(graph.by_id[instance]) if instance in graph.by_id else None
            if name is None or name not in graph.groups:
                break
            graph = graph.group(name)
            names.append(name)
        return graph, tuple(names)

    def _exists(self, full_id: str) -> bool:
        *scope, node_id = full_id.split("/")
        graph, names = self._follow(scope)
        return len(names) == len(scope) and node_id in graph.by_id

    def _become(self, effect: sl.Effect, scope: Scope) -> None:
        self.effect, self._is_changing = effect, True
        try:
            self.show_scope(scope)
        finally:
            self._is_changing = False
        self.set_solo(self.solo)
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
