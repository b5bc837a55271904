"""The commands that work on the graph and its selection."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import disconnected, healed_without, with_group_renamed, without_unused_groups
from sparkloom_editor.graph.finding import node_options
from sparkloom_editor.graph.layout import pasted, tidied, ungrouped, with_every_node_placed, with_frame_round
from sparkloom_editor.graph.trail import Trail
from sparkloom_editor.graph.view import GraphView
from sparkloom_editor.ui import clipboard
from sparkloom_editor.ui.chooser import Chooser
from sparkloom_editor.ui.dialogs import choose_file
from sparkloom_editor.ui.drops import FileDrop
from sparkloom_editor.ui.prompt import Prompt
from sparkloom_editor.ui.widgets import command, commit_typing, float_over, passing_menu, tool_card
from sparkloom_sim.document import fragment, group_nodes, group_of
from sparkloom_sim.document.names import unused_name
from sparkloom_sim.nodes import Wire, catalogue
from sparkloom_sim.nodes.annotations import Note

# Copied asset paths start here, so they mean the same in a window whose effect is in another folder.
FILE_SYSTEM_ROOT = Path(Path.home().anchor)
Align = Qt.AlignmentFlag


class GraphActions(QObject):
    view_wanted = Signal()  # another panel may be in front of it
    writing_wanted = Signal()  # the selected note's text is to be typed

    def __init__(self, view: GraphView, document: Document) -> None:
        super().__init__(view)
        self._view, self._document = view, document
        self._menu_point: QPoint | None = None  # while the context menu is open
        make, in_view = partial(command, self), self._command_in_view
        self.cut = make("Cu&t", self._cut, "Ctrl+X")
        self.copy = make("&Copy", self._copy, "Ctrl+C")
        self.paste = in_view(
            "&Paste", self._paste, "Ctrl+V", help="Pastes nodes from this or another window."
        )
        self.duplicate = in_view("D&uplicate", self._duplicate, "Ctrl+D", "Shift+D")
        self.delete = make("&Delete", self._delete, "Del", "Backspace", help="The stream is joined up again.")
        self.select_all = make("Select &All", lambda: document.select_local(document.graph.by_id), "Ctrl+A")
        self.find = in_view("&Find Node…", self._find, "Ctrl+F", icon="magnify")
        self.add = in_view("&Add Node…", lambda: view.search(self._point()), "Tab", "Shift+A", icon="plus")
        self.insert = in_view(
            "&Insert Node After…", self._insert, "Shift+I", help="Adds to the selected stream."
        )
        self.place = in_view(
            "Place &Effect…", self._choose_effect, help="Adds another effect file as a node."
        )
        self.note = in_view("Add &Note", self._add_note, "Shift+N")
        self.frame = in_view("Add F&rame", self._add_frame, "Ctrl+J", help="Draws a box round the selection.")
        self.rename = in_view("Re&name…", self._rename, "F2", icon="pencil-outline")
        self.mute = make(
            "&Mute", self._mute, "M", icon="eye-off-outline", checked=False,
            help="A muted node only passes its particles on.",
        )  # fmt: skip
        self.solo = make(
            "&Solo", self._solo, "S", icon="star-outline", checked=False,
            help="Draws only the particles that pass through it.",
        )  # fmt: skip
        self.group = in_view(
            "&Group…", self._name_group, "Ctrl+G", help="Makes one reusable node of several."
        )
        self.ungroup = in_view("&Ungroup", self._ungroup, "Ctrl+Shift+G")
        self.rename_group = in_view(
            "Rename Grou&p…", self._rename_group, "Shift+F2", help="Renames the definition, for every copy."
        )
        self.enter = in_view("&Open Group", self._enter, "Ctrl+Down")
        self.leave = in_view("&Leave Group", self._leave, "Ctrl+Up")
        self.purge = make(
            "Remove Unused Groups", partial(document.edit, "Remove Groups", without_unused_groups)
        )
        self.tidy = in_view("&Tidy Graph", self._tidy, "Ctrl+L", icon="sitemap-outline", help="Lays it out.")
        self.show_all = in_view("Show &Whole Graph", view.frame_all, "A", icon="fit-to-screen-outline")
        self.show_selection = in_view(
            "Show Sele&cted Nodes", self._show_selection, ".", help="Frames the selection."
        )

        float_over(
            view,
            tool_card(self.add, self.find, self.tidy, self.show_all),
            Align.AlignBottom | Align.AlignRight,
        )
        self.trail = Trail(document)
        float_over(view, self.trail, Align.AlignTop | Align.AlignLeft)
        FileDrop(view.viewport(), (".json",), self._place_effect)
        view.picked.connect(self._enable)
        view.node_opened.connect(self._open_node)
        view.menu_wanted.connect(self._open_menu)
        document.solo_changed.connect(self._enable)
        self._enable()

    def _command_in_view(
        self, text: str, run: Callable[[], object], *keys: str, icon: str = "", help: str = ""
    ) -> QAction:
        def show_and_run() -> None:
            commit_typing(self._view)
            self.view_wanted.emit()
            run()

        return command(self, text, show_and_run, *keys, icon=icon, help=help)

    def _nodes(self) -> list[sl.Node]:
        return list(map(self._document.graph.node, self._document.selected))

    def _point(self) -> QPoint:
        return self._menu_point or self._view.pointer() or self._view.rect().center()

    def _streaming(self) -> set[str]:
        """The selected nodes that particles can pass through, by full id."""
        return {
            self._document.full_id(node.id)
            for node in self._nodes()
            if node.type == "effect"
            or group_of(node)
            or (node.declaration and any(port.wire is Wire.PARTICLES for port in node.declaration.outputs))
        }

    def _enable(self) -> None:
        nodes, streaming, document = self._nodes(), self._streaming(), self._document
        for action in (self.cut, self.copy, self.duplicate, self.mute, self.group, self.show_selection):
            action.setEnabled(bool(nodes))
        for action in (self.enter, self.ungroup):
            action.setEnabled(len(nodes) == 1 and group_of(nodes[0]) in document.graph.groups)
        self.delete.setEnabled(bool(nodes or self._view.selected_links()))
        self.rename.setEnabled(len(nodes) == 1)
        self.insert.setEnabled(len(nodes) == len(streaming) == 1)
        self.rename_group.setEnabled(self._group_in_question() is not None)
        self.leave.setEnabled(bool(document.scope))
        self.purge.setEnabled(bool(document.effect.groups))
        self.mute.setChecked(bool(nodes) and all(node.muted for node in nodes))
        self.solo.setEnabled(bool(streaming or document.solo))
        self.solo.setChecked(bool(document.solo) and streaming <= document.solo)

    def _open_menu(self, point: QPoint) -> None:
        sections = [
            [self.add, self.insert, self.note, self.frame],
            [self.cut, self.copy, self.paste, self.duplicate, self.delete],
            [self.rename, self.mute, self.solo],
            [self.group, self.ungroup, self.rename_group, self.enter, self.leave],
            [self.tidy, self.show_all],
        ]
        menu = passing_menu(self._view)
        for section in sections:
            menu.addActions([action for action in section if action.isEnabled()])
            menu.addSeparator()
        self._menu_point = point
        menu.destroyed.connect(self._forget_menu)
        menu.popup(self._view.viewport().mapToGlobal(point))

    def _forget_menu(self) -> None:
        self._menu_point = None

    def _delete(self) -> None:
        links, node_ids = self._view.selected_links(), self._document.selected
        # A box selects the wires that it touches too, and those at deleted nodes are for healing.
        links = [link for link in links if link.source not in node_ids and link.target not in node_ids]
        self._document.edit_graph(
            "Delete", lambda graph: healed_without(disconnected(graph, links), node_ids)
        )

    def _copy(self) -> None:
        clipboard.put(sl.to_dict(fragment(self._document.graph, self._document.selected), FILE_SYSTEM_ROOT))

    def _cut(self) -> None:
        self._copy()
        self._document.edit_graph("Cut", partial(healed_without, node_ids=self._document.selected))

    def _paste(self) -> None:
        def change(graph: sl.Effect) -> sl.Effect:
            part = with_every_node_placed(sl.from_dict(clipboard.take("nodes"), FILE_SYSTEM_ROOT))
            return pasted(graph, part, self._view.adder.centred_on(self._point()))

        self._view.adder.bring("Paste", change)

    def _duplicate(self) -> None:
        self._view.adder.bring(
            "Duplicate", lambda graph: pasted(graph, fragment(graph, self._document.selected))
        )

    def _insert(self) -> None:
        item = self._view.mirror.nodes[self._document.selected[0]]
        for socket in [each for each in item.outputs.values() if each.port.wire is Wire.PARTICLES][:1]:
            point = self._view.mapFromScene(socket.centre()) + QPoint(30, 0)
            if socket.connected_pipes:
                self._view.adder.search_into(socket.connected_pipes[0].link, point)
            else:
                self._view.adder.search_from(socket, point)

    def _choose_effect(self) -> None:
        point, folder = self._point(), self._document.effect.folder
        if path := choose_file(self._view.window(), "Place Effect", folder, "Sparkloom effects (*.json)"):
            self._place_effect(path, point)

    def _place_effect(self, path: Path, point: QPoint) -> None:
        self._view.adder.add(self._view.adder.centred_on(point), catalogue()["effect"], file=path)

    def _add_note(self) -> None:
        if self._view.adder.add(self._view.adder.centred_on(self._point()), Note):
            self.writing_wanted.emit()

    def _add_frame(self) -> None:
        members, place = self._document.selected, self._view.adder.centred_on(self._point())
        if self._view.adder.add(place, catalogue()["frame"], partial(with_frame_round, members=members)):
            self._rename()

    def _prompt(self, title: str, text: str) -> Prompt:
        area = self._view.area_of(self._view.selected_nodes())
        self._view.reveal(area)
        prompt = Prompt(self._view, title, text)
        corner = self.trail.pos() if area.isNull() else self._view.mapFromScene(area.topLeft())
        prompt.open_at(self._view.viewport().mapToGlobal(corner))
        return prompt

    def _rename(self) -> None:
        (node,) = self._nodes()
        self._prompt("Name", node.name).answered.connect(
            lambda name: self._document.edit_graph(
                "Rename", lambda graph: graph.with_node_name(node.id, name)
            )
        )

    def _mute(self) -> None:
        muted, node_ids = self.mute.isChecked(), self._document.selected
        self._document.edit_graph(
            "Mute" if muted else "Unmute", lambda graph: graph.with_muted(node_ids, muted)
        )

    def _solo(self) -> None:
        self._document.set_solo(self._streaming() if self.solo.isChecked() else ())
        self._enable()

    def _name_group(self) -> None:
        unused = unused_name("Group", self._document.effect.groups, " ")
        self._prompt("Group name", unused).answered.connect(self._group)

    def _group(self, name: str) -> None:
        self._view.adder.bring("Group", lambda graph: group_nodes(graph, self._document.selected, name)[0])

    def _group_in_question(self) -> str | None:
        """That of the selected instance, or else the one that is open."""
        nodes = self._nodes()
        if len(nodes) == 1 and (name := group_of(nodes[0])) in self._document.graph.groups:
            return name
        return next(reversed(self._document.group_names), None)

    def _rename_group(self) -> None:
        if old := self._group_in_question():
            self._prompt("Group name", old).answered.connect(
                lambda new: self._document.edit("Rename Group", partial(with_group_renamed, old=old, new=new))
            )

    def _ungroup(self) -> None:
        self._view.adder.bring("Ungroup", partial(ungrouped, node_id=self._document.selected[0]))

    def _enter(self) -> None:
        self._document.show_scope((*self._document.scope, *self._document.selected))

    def _leave(self) -> None:
        *outer, instance = self._document.scope
        self._document.show_scope(tuple(outer))
        self._document.select_local([instance])

    def _open_node(self) -> None:
        if self.enter.isEnabled():
            self._enter()
        elif self._nodes()[0].declaration is Note:
            self.writing_wanted.emit()
        else:
            self._rename()

    def _tidy(self) -> None:
        self._document.edit_graph("Tidy Graph", tidied)
        self._view.frame_all()

    def _show_selection(self) -> None:
        self._view.frame(self._view.area_of(self._view.selected_nodes()))

    def _find(self) -> None:
        options = node_options(self._document.effect, self.go_to)
        Chooser(self._view, "Find a node by name, type or text", options).open_over(self._view.window())

    def go_to(self, full_id: str) -> None:
        """Selects and shows a node, in whichever group it is."""
        self.view_wanted.emit()
        self._document.show_scope(tuple(full_id.split("/")[:-1]))
        self._document.select([full_id])
        self._show_selection()
