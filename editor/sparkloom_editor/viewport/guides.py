"""What the viewport knows of the nodes: their figures, the selection's handles, and what to ask about."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QWidget

import sparkloom_sim as sl
from sparkloom_editor.animation import effect_time
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.ticks import round_step
from sparkloom_editor.ui.widgets import command
from sparkloom_editor.viewport.figures import ANCHORS, Figure, is_spatial
from sparkloom_editor.viewport.handles import Handle, handles_for
from sparkloom_editor.viewport.lens import Floats, Lens
from sparkloom_editor.viewport.navigator import Navigator
from sparkloom_editor.viewport.survey import Findings, Lattice, Locate, Survey
from sparkloom_sim.nodes import Force

SURVEY, MARKED = "survey", "selected particles"
ARROWS_IN_HEIGHT = 8
TOOLS = {
    "box": ("&Box Select", "Q", "selection-drag", "Drag a box round nodes or particles. So does Ctrl+drag."),
    "move": ("&Move", "W", "cursor-move", "Drag an arrow to move the node, or a dot to change its shape."),
    "rotate": ("&Rotate", "E", "rotate-360", "Drag a ring to turn the node."),
    "scale": ("&Scale", "R", "arrow-expand", "Drag a lever, or the middle, to resize the node."),
}


class Guides(QObject):
    """It covers the graph that the graph panel shows, so a group's nodes appear once it is opened."""

    changed = Signal()

    def __init__(self, document: Document, player: Player, navigator: Navigator, viewport: QWidget) -> None:
        super().__init__(viewport)
        self._document, self._player, self._navigator, self._viewport = document, player, navigator, viewport
        self.findings = Findings()
        self.marked: Floats = np.empty((0, 3))
        self.tool = "move"
        self._figures: list[Figure] | None = None
        self._made: dict[str, tuple[object, Figure | None]] = {}
        self._handles: list[Handle] | None = None
        self._lens = Lens(navigator.view, (1, 1))

        tools = QActionGroup(self)
        self.tool_actions = [tools.addAction(self._tool_action(tool)) for tool in TOOLS]
        self.snap_action = self._switch(
            "S&nap", "Shift+S", "magnet", "Drags go in round steps. Holding Ctrl does the opposite.", on=False
        )
        self.grid_action = self._switch("Ground Gr&id", "G", "grid", "Files never show it.", on=True)
        self.show_action = self._switch(
            "G&uides", "Shift+G", "vector-square", "The icons, outlines and gizmos of nodes.", on=True
        )
        self.arrows_action = self._switch(
            "Force &Arrows",
            "V",
            "weather-windy",
            "How the selected forces push a still particle.",
            on=True,
        )
        for signal in (document.graph_changed, document.selection_changed, navigator.moved):
            signal.connect(self._rethink)
        player.pick_changed.connect(self._locate)
        player.answered.connect(self._receive)

    def _tool_action(self, tool: str) -> QAction:
        text, key, icon, help = TOOLS[tool]
        take = partial(self._take_tool, tool)
        return command(self, text, take, key, icon=icon, help=help, checked=tool == self.tool)

    def _switch(self, text: str, key: str, icon: str, help: str, *, on: bool) -> QAction:
        return command(self, text, self._rethink, key, icon=icon, help=help, checked=on)

    def _take_tool(self, tool: str) -> None:
        self.tool = tool
        self.show_action.setChecked(True)
        self._rethink()
        if self.selected and tool != "box" and not self.handles:
            self._document.told.emit(f"The selection has nothing to {tool}, or that value comes from a wire.")

    @property
    def time(self) -> float:
        """Of the frame that shows."""
        number = self._player.result.request.number if self._player.result else 0
        return effect_time(self._document.effect.settings, number)

    @property
    def key_time(self) -> float:
        return effect_time(self._document.effect.settings, int(self._player.number))

    @property
    def lens(self) -> Lens:
        lens = Lens(self._navigator.view, (self._viewport.width(), self._viewport.height()))
        if lens != self._lens:
            self._lens, self._handles = lens, None
        return self._lens

    @property
    def figures(self) -> list[Figure]:
        """Those that show. A triggered emitter has no place of its own, so it shows only when asked for."""
        if self._figures is None:
            nodes, selected = self._placed_nodes(), self._document.selected
            self._made = {node.id: self._make(node) for node in nodes}
            self._figures = [
                figure
                for _, figure in self._made.values()
                if figure and not (figure.node.type == "camera" and self._navigator.is_through_camera)
                if figure.node.id in selected or not (figure.node.muted or "trigger" in figure.wired)
                if not (self._player.pick and "trigger" in figure.wired)
            ]
        return self._figures if self.show_action.isChecked() else []

    @property
    def selected(self) -> list[Figure]:
        selected = self._document.selected
        return [figure for figure in self.figures if figure.node.id in selected]

    @property
    def handles(self) -> list[Handle]:
        lens = self.lens
        if self._handles is None:
            self._handles = handles_for(self.tool, self.selected, lens)
        return self._handles

    def _placed_nodes(self) -> list[sl.Node]:
        return [
            node for node in self._document.graph.nodes if node.declaration and node.params.keys() & ANCHORS
        ]

    def _make(self, node: sl.Node) -> tuple[object, Figure | None]:
        """Keeps the last figure unless something that it was made from has changed."""
        graph, found = self._document.graph, self.findings
        through_wires = found.through_wires.get(self._document.full_id(node.id), {})
        mesh = found.meshes.get(node.params.get("mesh", ""))
        is_keyed = any(isinstance(value, sl.Keys) for value in node.params.values())
        sources = (node, graph.links, is_keyed and self.time, through_wires, id(mesh))
        if node.id in self._made and self._made[node.id][0] == sources:
            return self._made[node.id]
        return sources, Figure.of(graph, node, self.time, through_wires, mesh)

    def _forces(self) -> list[str]:
        """The selected ones, and those that a selected node feeds."""
        graph, selected = self._document.graph, self._document.selected
        fed = [link.target for link in graph.links if link.source in selected and link.input != "particles"]
        nodes = [graph.node(node_id) for node_id in dict.fromkeys([*selected, *fed])]
        return [node.id for node in nodes if node.declaration and issubclass(node.declaration, Force)]

    def _lattice(self) -> Lattice:
        view = self._navigator.view
        spacing = round_step(2 * view.distance * view.half_height / ARROWS_IN_HEIGHT)
        centre = self.selected[0].position if self.selected else np.array(view.target)
        return Lattice(tuple((np.round(centre / spacing) * spacing).tolist()), spacing)

    def _rethink(self) -> None:
        self._forget()
        document, wired = self._document, []
        for figure in self.figures:
            if names := frozenset(
                name for name in figure.wired & figure.params.keys() if is_spatial(figure.params[name])
            ):
                wired.append((document.full_id(figure.node.id), names))
        meshes = frozenset(figure.node.params["mesh"] for figure in self.figures if figure.has_mesh)
        forces = tuple(map(document.full_id, self._forces())) if self.arrows_action.isChecked() else ()
        if not forces:
            self.findings = self.findings._replace(arrows=None)
        survey = Survey(meshes, tuple(wired), forces, self._lattice() if forces else None)
        self._player.ask(SURVEY, survey if meshes or wired or forces else None)

    def _locate(self) -> None:
        chosen = self._player.chosen
        self.marked = np.empty((0, 3))
        is_pick_alone = self._player.pick and sum(map(len, chosen.values())) == 1
        self._player.ask(MARKED, Locate(chosen) if chosen and not is_pick_alone else None)
        self._forget()

    def _receive(self, result: Result) -> None:
        self.findings = result.answers.get(SURVEY, Findings())
        self.marked = result.answers.get(MARKED, np.empty((0, 3)))
        self._forget()

    def _forget(self) -> None:
        self._figures = self._handles = None
        self.changed.emit()
