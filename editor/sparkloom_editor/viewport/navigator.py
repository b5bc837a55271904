"""Where the viewport looks from."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

import sparkloom_sim as sl
from sparkloom_editor.animation import effect_time, set_at
from sparkloom_editor.document import Document
from sparkloom_editor.graph.layout import with_every_node_placed
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.widgets import command
from sparkloom_editor.viewport.lens import Floats
from sparkloom_render import View, effect_view
from sparkloom_render.view import as_point
from sparkloom_sim.params import Varying

AXIS_VIEWS = {  # the way from the target to the eye
    "&Front": ((0, 0, 1), "1"),
    "&Back": ((0, 0, -1), "Alt+1"),
    "&Right": ((1, 0, 0), "3"),
    "&Left": ((-1, 0, 0), "Alt+3"),
    "&Top": ((0, 1, 0), "7"),
    "B&ottom": ((0, -1, 0), "Alt+7"),
}
OVERVIEW = "overview"
ROOM = 1.3  # an overview stands this much further back, to leave room for gizmos
SMALLEST_FRAMED = 0.5  # metres of radius


class Navigator(QObject):
    moved = Signal()

    def __init__(self, document: Document, player: Player) -> None:
        super().__init__(player)
        self._document, self._player = document, player
        self._home = View()  # the effect's camera, or an overview
        self._own_view: View | None = None  # once the user has moved away from home
        self._has_camera = False
        self._axis_name = ""
        self._is_flattened_for_axis = False
        self.home_action = command(
            self, "Look through the &Camera", partial(self.look, None), "0", icon="video-outline",
            help="Without a Camera node, this goes back to the first view.",
        )  # fmt: skip
        self.place_camera_action = command(
            self, "&Move the Camera Here", self._place_camera, "Ctrl+Alt+0",
            help="Makes rendered files use this view. It adds a Camera node if there is none.",
        )  # fmt: skip
        self.orthographic_action = command(self, "&Orthographic", self._toggle_projection, "5", checked=False)
        self.axis_actions = [
            command(self, name, partial(self._look_along, name), key) for name, (_, key) in AXIS_VIEWS.items()
        ]
        player.answered.connect(self._follow)
        document.opened.connect(self._forget)

    @property
    def view(self) -> View:
        return self._own_view or self._home

    @property
    def is_through_camera(self) -> bool:
        return self._has_camera and self._own_view is None

    @property
    def name(self) -> str:
        return "Camera" if self.is_through_camera else self._axis_name or "View"

    def look(self, view: View | None) -> None:
        if view is None:
            self._axis_name, self._is_flattened_for_axis = "", False
        self._own_view = view
        self._announce()

    def orbit(self, yaw: float, pitch: float) -> None:
        view = replace(self.view, orthographic=False) if self._is_flattened_for_axis else self.view
        self._axis_name, self._is_flattened_for_axis = "", False
        self.look(view.orbit(yaw, pitch))

    def frame(self, points: Floats, aspect: float) -> None:
        """Without turning the view."""
        view, centre = self.view, (points.min(axis=0) + points.max(axis=0)) / 2
        radius = max(np.linalg.norm(points - centre, axis=1).max(), SMALLEST_FRAMED)
        distance = radius / np.sin(np.arctan(view.half_height * min(aspect, 1)))
        self.look(replace(view, target=as_point(centre), position=as_point(centre + view.axes[2] * distance)))

    def frame_effect(self, aspect: float) -> None:
        self._player.ask(OVERVIEW, lambda simulation, _: effect_view(simulation, aspect))

    def _look_along(self, name: str) -> None:
        view = self.view
        eye = np.multiply(AXIS_VIEWS[name][0], view.distance) + view.target
        self._axis_name = name.replace("&", "")
        self._is_flattened_for_axis |= not view.orthographic
        self.look(replace(view, position=as_point(eye), orthographic=True))

    def _toggle_projection(self) -> None:
        self._is_flattened_for_axis = False
        self.look(replace(self.view, orthographic=not self.view.orthographic))

    def _place_camera(self) -> None:
        view = self.view
        lens = {"height": 2 * view.distance * view.half_height} if view.orthographic else {"fov": view.fov}

        def place(effect: sl.Effect) -> sl.Effect:
            cameras = [node.id for node in effect.nodes if node.type == "camera" and not node.muted]
            camera = cameras[0] if cameras else effect.unused_id("camera")
            if not cameras:
                effect = with_every_node_placed(effect.with_node(camera, "camera"))
            time = effect_time(effect.settings, int(self._player.number))
            for name, value in {"position": view.position, "target": view.target, **lens}.items():
                param = effect.node_types["camera"].params[name]
                assert isinstance(param, Varying)
                value = set_at(
                    param, effect.node(camera).params[name], time, np.array(value, float, ndmin=1).round(3)
                )
                effect = effect.with_param(camera, name, value)
            return effect.with_param(
                camera, "projection", "orthographic" if view.orthographic else "perspective"
            )

        if self._document.edit("Move the Camera", place):
            self._home = view
            self.look(None)

    def _follow(self, result: Result) -> None:
        if OVERVIEW in result.answers:
            self._player.ask(OVERVIEW, None)
            self.look(None)
            self.look(result.answers[OVERVIEW])
        camera = None if result.frame is None else result.frame.camera
        before = self.view, self.name
        self._has_camera = camera is not None
        self._home = (
            View.of(camera) if camera else result.overview.zoom(ROOM) if result.overview else self._home
        )
        if (self.view, self.name) != before:
            self._announce()

    def _forget(self) -> None:
        self._home = View()
        self.look(None)

    def _announce(self) -> None:
        self.orthographic_action.setChecked(self.view.orthographic)
        self.moved.emit()
