"""The Tracks panel: its ruler, its canvas, and the commands for keys and zoom."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QScrollArea, QWidget

from sparkloom_editor.animation import effect_time, frame_of
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.timeline.canvas import TrackCanvas
from sparkloom_editor.timeline.lanes import NAMES_WIDTH
from sparkloom_editor.timeline.ruler import Ruler
from sparkloom_editor.timeline.tracks import Track, animatable_params, eased, label_of, timings
from sparkloom_editor.ui.chooser import Chooser, Option
from sparkloom_editor.ui.spelling import param_label, title_of, words
from sparkloom_editor.ui.widgets import column, command, passing_menu, row, tool_button
from sparkloom_sim.params import EASES

ZOOM_STEP = 1.6
SCROLL_BAR_WIDTH = 10


class Tracks(QWidget):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self._document, self._player = document, player
        self.ruler = Ruler(player, NAMES_WIDTH)
        self.canvas = TrackCanvas(document, player, self.ruler.axis)

        add = command(
            self, "Add &Key", self._add_key, "K", icon="rhombus-medium",
            help="Keys the selected node's animated values at the playhead.",
        )  # fmt: skip
        animate = command(
            self, "&Animate a Value…", self._choose_value, "Shift+K", icon="plus",
            help="Gives a value of the selected node its first key, at the playhead.",
        )  # fmt: skip
        previous = command(self, "&Previous Key", partial(self._jump, -1), "Shift+Left", icon="chevron-left")
        following = command(self, "&Next Key", partial(self._jump, 1), "Shift+Right", icon="chevron-right")
        self._delete = command(self, "&Delete Keys", self.canvas.delete_keys)
        self._ease_menu = QMenu("&Ease", self)
        for ease in EASES:
            self._ease_menu.addAction(command(self, words(ease), partial(self._ease, ease)))
        fit = command(self, "&Fit Tracks", self._fit, "\\", icon="arrow-expand-horizontal")
        self.commands: list[QAction | QMenu | None] = [
            *(add, animate, self._delete, self._ease_menu, None, previous, following, None),
            command(self, "Zoom Tracks &In", partial(self._zoom, 1 / ZOOM_STEP), "=", "+"),
            command(self, "Zoom Tracks &Out", partial(self._zoom, ZOOM_STEP), "-"),
            fit,
        ]

        tools = QWidget(self.ruler)
        tools.setLayout(
            row(*map(tool_button, (previous, add, following, animate)), None, tool_button(fit), gap=0)
        )
        tools.setContentsMargins(4, 0, 4, 0)
        tools.setFixedSize(NAMES_WIDTH, self.ruler.height())
        tools.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that the ruler lines up
        scroll.setWidget(self.canvas)
        top = row(self.ruler)
        top.setContentsMargins(0, 2, SCROLL_BAR_WIDTH, 2)
        self.setLayout(column(top, scroll, gap=0))

        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._offer)
        self.canvas.chosen_changed.connect(self._enable)
        document.opened.connect(self._fit)
        self._enable()

    @property
    def _now(self) -> float:
        return effect_time(self._document.graph.settings, int(self._player.number))

    def _enable(self) -> None:
        for each in (self._delete, self._ease_menu.menuAction(), *self._ease_menu.actions()):
            each.setEnabled(bool(self.canvas.chosen))

    def _selected_tracks(self) -> list[Track]:
        return [
            each for each in self.canvas.lanes.tracks if each.param and each.node in self._document.selected
        ]

    def _add_key(self) -> None:
        if tracks := self._selected_tracks():
            self._key(tracks, self._now)
        else:
            self._choose_value()

    def _key(self, tracks: list[Track], time: float) -> None:
        self.canvas.add_keys(tracks, time)
        names = ", ".join(label_of(self._document.graph, track) for track in tracks)
        seconds = time - self._document.graph.settings.prewarm
        self._document.told.emit(f"Keyed {names} at {seconds:.2f} s. The keys are in the Tracks panel.")

    def _choose_value(self, time: float | None = None) -> None:
        effect, time = self._document.graph, self._now if time is None else time
        options = [
            Option(
                param_label(param),
                title_of(effect, node),
                partial(self._key, [Track(node, name)], time),
                param.help,
            )
            for node in sorted(self._document.selected)
            for name, param in animatable_params(effect, node).items()
        ]
        if options:
            Chooser(self.window(), "Which value gets a key?", options).open_over(self.window())
        else:
            self._document.refused.emit("select a node with a value to animate first.")

    def _ease(self, ease: str) -> None:
        self._document.edit_graph("Ease Keys", lambda effect: eased(effect, self.canvas.chosen, ease))

    def _jump(self, direction: int) -> None:
        lanes, now = self.canvas.lanes, int(self._player.number)
        tracks = self._selected_tracks() or [track for track in lanes.tracks if track.param]
        frames = [
            round(frame_of(lanes.effect.settings, mark.time))
            for track in tracks
            for mark in lanes.marks[track]
        ]
        if ahead := [frame for frame in frames if (frame - now) * direction > 0]:
            self._player.go_to(min(ahead, key=lambda frame: abs(frame - now)))

    def _zoom(self, factor: float) -> None:
        self.ruler.axis.zoom(factor, self._player.number)

    def _fit(self) -> None:
        self.ruler.axis.show(None)

    def _offer(self, point: QPoint) -> None:
        lanes = self.canvas.lanes
        track, mark = lanes.track_at(point.y()), lanes.mark_at(point.toPointF())
        if track is None:
            return
        self.canvas.take(mark, track)
        time = self.canvas.on_frame(lanes.time_at(point.x())) if point.x() > NAMES_WIDTH else self._now
        menu = passing_menu(self)
        if self.canvas.chosen:
            menu.addActions(self._ease_menu.actions())
            menu.addSeparator()
            menu.addAction(self._delete)
        elif track.param:
            menu.addAction(command(menu, "Add Key Here", partial(self._key, [track], time)))
        else:
            for title, name, value in timings(self._document.graph, track.node, time):
                menu.addAction(command(menu, title, partial(self._set, title, track.node, name, value)))
            menu.addAction(command(menu, "Animate a Value…", partial(self._choose_value, time)))
        menu.popup(self.canvas.mapToGlobal(point))

    def _set(self, label: str, node: str, name: str, value: float | None) -> None:
        self._document.edit_graph(label, lambda effect: effect.with_param(node, name, value))
