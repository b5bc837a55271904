"""The viewport: it draws the frame, and holds the parts that make it interactive."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QMenu, QToolButton

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.widgets import Card, command, float_over, label, row, tool_button, tool_card
from sparkloom_editor.viewport.drops import Drops
from sparkloom_editor.viewport.guides import Guides
from sparkloom_editor.viewport.hurry import Hurry
from sparkloom_editor.viewport.lens import Floats
from sparkloom_editor.viewport.navigator import Navigator
from sparkloom_editor.viewport.notice import ViewportNotice
from sparkloom_editor.viewport.overlay import Overlay
from sparkloom_editor.viewport.pointer import JOINED, Pointer
from sparkloom_editor.why.card import ParticleCard
from sparkloom_render import GraphicsError, Mode, Pick, Renderer, Size, View, fit_view
from sparkloom_render.gl import GL

Align = Qt.AlignmentFlag
MODES: dict[Mode, tuple[str, str]] = {
    "picture": ("&Picture", ""),
    "overdraw": ("Over&draw", "Quads on each pixel: blue 1, cyan 4, green 16, yellow 64, red 256"),
    "velocity": ("&Velocity", "The next 0.1 s of travel. Red is +X, green +Y, blue +Z"),
}


def _described(error: Exception) -> str:
    return (
        str(error)
        if isinstance(error, GraphicsError)
        else "OpenGL has stopped drawing. The effect is intact."
    )


class Viewport(QOpenGLWidget):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self._player = player
        self._renderer: Renderer | None = None
        self._has_drawn = False
        self.frame: sl.Frame | None = None  # as it is drawn
        self._source: sl.Frame | None = None
        self._mode: Mode = "picture"
        self._hurry = Hurry(self)
        self._share = self._sharpness = 1.0
        self.setMinimumSize(320, 200)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStatusTip(
            "Drag to orbit, right-drag to pan, wheel to zoom. Click to pick, and again for what is behind."
            " Ctrl+drag selects a box. Drop a mesh or an image here."
        )

        self.navigator = Navigator(document, player)
        self.guides = Guides(document, player, self.navigator, self)
        self.pointer = Pointer(document, player, self.navigator, self.guides, self._drawn_at)
        self.drops = Drops(self, document, self.guides, self.pointer)
        self.overlay = Overlay(self, document, player, self.guides, self.pointer)
        self.card = ParticleCard(document, player)
        self.notice = ViewportNotice(document, player, self.guides, self._frame_particles)
        self.caption = label(tone="dim")
        self._caption_card = Card(row(self.caption, margin=7))
        self._view_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._make_commands()
        self._lay_out()

        self._hurry.rested.connect(self._fill_in)
        self.navigator.moved.connect(self._move)
        self.guides.grid_action.toggled.connect(self._move)
        player.answered.connect(self._show)
        player.pick_changed.connect(self._move)
        player.playing_changed.connect(self._hurry.note_movement)

    def _make_commands(self) -> None:
        navigator, guides = self.navigator, self.guides
        self.frame_action = command(
            self, "&Frame Selection", self._frame_selection, "F", icon="fit-to-screen-outline",
            help="Frames the selected particles or nodes, or else all the particles.",
        )  # fmt: skip
        overview = command(
            self,
            "Frame &Whole Effect",
            lambda: navigator.frame_effect(self.width() / self.height()),
            "Shift+F",
            help="Fits in everything that the particles do, over the whole timeline.",
        )
        self.scenery_action = command(
            self, "Sc&enery", self._dress, "H", icon="image-filter-hdr", checked=True,
            help="Backdrops and visible colliders.",
        )  # fmt: skip
        modes = QActionGroup(self)
        self._view_menu = QMenu("&Look From", self)
        self._view_menu.addActions(
            [*navigator.axis_actions, navigator.home_action, navigator.orthographic_action]
        )
        self._view_menu.insertSeparator(navigator.home_action)
        self.commands: list[QAction | QMenu | None] = [
            *(*guides.tool_actions, guides.snap_action, None),
            *(self.frame_action, overview, self._view_menu, navigator.place_camera_action, None),
            *(guides.grid_action, self.scenery_action, guides.show_action, guides.arrows_action, None),
            *(modes.addAction(self._mode_action(mode)) for mode in MODES),
        ]

    def _lay_out(self) -> None:
        guides = self.guides
        self._view_button.setMenu(self._view_menu)
        self._view_button.setText(self.navigator.name)
        self._view_button.setToolTip("Look From")
        self._view_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view_button.setFixedSize(64, 26)
        tools = tool_card(*guides.tool_actions, guides.snap_action)
        switches = (guides.grid_action, self.scenery_action, guides.show_action)
        buttons = map(tool_button, (*switches, self.navigator.home_action, self.frame_action))
        float_over(self, tools, Align.AlignBottom | Align.AlignLeft)
        float_over(
            self,
            Card(row(*buttons, self._view_button, margin=2, gap=0)),
            Align.AlignBottom | Align.AlignRight,
        )
        float_over(self, self._caption_card, Align.AlignTop | Align.AlignRight)
        float_over(self, self.notice, Align.AlignTop | Align.AlignHCenter)
        float_over(self, self.card, Align.AlignTop | Align.AlignLeft)
        self._caption_card.hide()

    @property
    def view(self) -> View:
        return self.navigator.view

    def _pixels(self) -> Size:
        size = self.size() * self.devicePixelRatioF()
        return size.width(), size.height()

    def _move(self) -> None:
        self._view_button.setText(self.navigator.name)
        self._hurry.note_movement()
        self.update()

    def _fill_in(self) -> None:
        if min(self._share, self._sharpness) < 1 and not self._player.is_playing:
            self.update()

    def _mode_action(self, mode: Mode) -> QAction:
        text, legend = MODES[mode]
        return command(self, text, partial(self._set_mode, mode), help=legend, checked=mode == self._mode)

    def _set_mode(self, mode: Mode) -> None:
        self._mode = mode
        self._move()

    def _frame_selection(self) -> None:
        points = [self.guides.marked]
        if self._player.story:
            points.append(self._player.story.positions)
        figures = [] if self._player.chosen else self.guides.selected
        points += [
            part.reshape(-1, 3) for each in figures for part in (each.position, each.body, each.details)
        ]
        found = np.concatenate(points)
        if len(found := found[np.isfinite(found).all(axis=1)]):
            self.navigator.frame(found, self.width() / self.height())
        else:
            self._frame_particles()

    def _frame_particles(self) -> None:
        if self.frame is not None and self.frame.count:
            fitted = fit_view([self.frame], self.width() / self.height())
            self.navigator.look(replace(fitted, orthographic=self.view.orthographic))

    def _show(self, result: Result) -> None:
        if result.frame is not self._source:
            self._source = result.frame
            self._dress()

    def _dress(self) -> None:
        self.frame = frame = self._source
        if frame is not None and not self.scenery_action.isChecked():
            self.frame = replace(
                frame, props=tuple(prop for prop in frame.props if "gloss" not in prop.params)
            )
        self._move()

    def initializeGL(self) -> None:
        """Qt calls it again with a new context when the last is lost, as after a driver's reset."""
        self.context().aboutToBeDestroyed.connect(self.release, Qt.ConnectionType.DirectConnection)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._renderer, self._has_drawn = None, False
        try:
            self._renderer = Renderer()
        except (GraphicsError, GL.Error) as error:
            self.notice.report_graphics_failure(_described(error))
        else:
            self.notice.report_graphics_failure("")

    def paintGL(self) -> None:
        if self._renderer is None:
            return
        target, grid = self.defaultFramebufferObject(), self.guides.grid_action.isChecked()
        count = 0 if self.frame is None else self.frame.count
        self._share = self._hurry.share(count, is_playing=self._player.is_playing)
        has_surfaces = self.frame is not None and any(layer.type in JOINED for layer in self.frame.layers)
        self._sharpness = self._hurry.sharpness(is_playing=self._player.is_playing) if has_surfaces else 1.0
        start = time.perf_counter()
        try:
            self._renderer.draw(
                self.frame,
                self.view,
                self._pixels(),
                framebuffer=target,
                grid=grid,
                highlight=self._player.pick,
                mode=self._mode,
                share=self._share,
                sharpness=self._sharpness,
            )
            self._renderer.finish()
            self._has_drawn = True
        except (GraphicsError, GL.Error) as error:
            if isinstance(error, GL.Error) and self._has_drawn:  # what it held in the context has gone
                self._start_afresh()
                self.paintGL()
            else:
                self.notice.report_graphics_failure(_described(error))
            return
        seconds = time.perf_counter() - start
        self._hurry.note_drawing(count * self._share, self._renderer.triangles, seconds)
        if has_surfaces:
            self._hurry.note_surfaces(self._sharpness, seconds)
        self._explain()

    def _explain(self) -> None:
        subset = f"Showing 1 particle in {1 / self._share:,.0f} while moving" if self._share < 1 else ""
        blur = f"Drawn at {self._sharpness:.0%} size while moving" if self._sharpness < 1 else ""
        self.caption.setText("\n".join(filter(None, [MODES[self._mode][1], subset, blur])))
        self._caption_card.setVisible(bool(self.caption.text()))

    def release(self) -> None:
        """Frees what the renderer holds, while its context is still there."""
        if self._renderer:
            self.makeCurrent()
            with suppress(GL.Error):  # a lost context has nothing left to free
                self._renderer.release()
            self._renderer = None
            self.doneCurrent()

    def _drawn_at(self, pixel: Floats) -> Pick | None:
        """Sprites and points are near enough to discs, so they are not worth drawing again."""
        if self._renderer is None or self.frame is None:
            return None
        if self._mode != "velocity" and all(
            layer.type in ("sprites", "points") for layer in self.frame.layers
        ):
            return None
        x, y = (pixel * self.devicePixelRatioF()).tolist()
        self.makeCurrent()
        pick = self._renderer.pick(self.frame, self.view, self._pixels(), x, y, mode=self._mode)
        self.doneCurrent()
        return pick

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overlay.resize(event.size())
        self._hurry.note_movement()
        super().resizeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.down(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.up(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.leave()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.pointer.escape()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.navigator.look(self.view.zoom(0.999 ** event.angleDelta().y()))
