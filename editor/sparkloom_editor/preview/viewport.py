"""The picture of the effect, with orbit, pan, zoom and picking."""

import textwrap

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.preview.particle_card import ParticleCard
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.widgets import Card, command, float_over, label, row, tool_card
from sparkloom_render import GraphicsError, Renderer, Size, View, fit_view

DEGREES_PER_PIXEL = 0.35
PATIENCE_MS = 300  # before saying that a frame is on its way
NOTICE_COLUMNS = 70
Align = Qt.AlignmentFlag


class Viewport(QOpenGLWidget):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self._document, self._player = document, player
        self._renderer: Renderer | None = None
        self._graphics_failure = ""
        self._home = View()  # the effect's camera, or an overview
        self._own_view: View | None = None  # once the user has moved away from home
        self._pointer: QPointF | None = None
        self._has_dragged = False
        self.setMinimumSize(320, 180)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStatusTip(
            "Drag to orbit, right-drag or Shift+drag to pan, wheel to zoom. Click a particle to follow it."
        )

        self.home_action = command(self, "&Reset View", self._go_home, "0", icon="video-outline")
        self.frame_action = command(
            self, "&Frame Particles", self._frame_particles, "F", icon="fit-to-screen-outline"
        )
        self.grid_action = command(self, "Ground Gr&id", self.update, "G", icon="grid")
        self.grid_action.setCheckable(True)
        self.grid_action.setChecked(True)
        self.card = ParticleCard(player)
        self.notice = label(tone="dim")
        self._notice_card = Card(row(self.notice, margin=7))
        float_over(
            self,
            tool_card(self.grid_action, self.home_action, self.frame_action),
            Align.AlignBottom | Align.AlignRight,
        )
        float_over(self, self.card, Align.AlignTop | Align.AlignLeft)
        float_over(self, self._notice_card, Align.AlignBottom | Align.AlignHCenter)
        self._notice_card.hide()
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._say_busy)

        player.answered.connect(self._show)
        player.moved.connect(self._start_waiting)
        document.opened.connect(self._forget_view)

    @property
    def view(self) -> View:
        return self._own_view or self._home

    @property
    def frame(self) -> sl.Frame | None:
        return self._player.result.frame if self._player.result else None

    def _pixels(self) -> Size:
        size = self.size() * self.devicePixelRatioF()
        return size.width(), size.height()

    def _look(self, view: View | None) -> None:
        self._own_view = view
        self.update()

    def _go_home(self) -> None:
        self._look(None)

    def _forget_view(self) -> None:
        self._home, self._own_view = View(), None

    def _frame_particles(self) -> None:
        if self.frame is not None and self.frame.count:
            self._look(fit_view([self.frame], self.width() / self.height()))

    def _show(self, result: Result) -> None:
        camera = None if result.frame is None else result.frame.camera
        self._home = View.of(camera) if camera else result.overview or self._home
        self._say(self._graphics_failure or (result.failure and f"The simulation stopped: {result.failure}"))
        self._patience.stop()
        if self._player.is_waiting:
            self._start_waiting()
        self.update()

    def _start_waiting(self) -> None:
        if not self._patience.isActive():
            self._patience.start()

    def _say_busy(self) -> None:
        self._say("Simulating…")

    def _say(self, text: str) -> None:
        self.notice.setText(textwrap.fill(text, NOTICE_COLUMNS, max_lines=4))
        self._notice_card.setVisible(bool(text))

    def initializeGL(self) -> None:
        try:
            self._renderer = Renderer()
        except GraphicsError as error:
            self._graphics_failure = str(error)

    def paintGL(self) -> None:
        if self._renderer is None:
            return
        target, grid = self.defaultFramebufferObject(), self.grid_action.isChecked()
        try:
            self._renderer.draw(
                self.frame,
                self.view,
                self._pixels(),
                framebuffer=target,
                grid=grid,
                highlight=self._player.pick,
            )
        except GraphicsError as error:
            self._say(str(error))

    def release(self) -> None:
        """Frees what the renderer holds, while its context is still there."""
        if self._renderer:
            self.makeCurrent()
            self._renderer.release()
            self._renderer = None
            self.doneCurrent()

    def _pick_at(self, point: QPointF) -> None:
        if self._renderer is None or self.frame is None:
            return
        pixel = (point * self.devicePixelRatioF()).toPoint()
        self.makeCurrent()
        pick = self._renderer.pick(self.frame, self.view, self._pixels(), pixel.x(), pixel.y())
        self.doneCurrent()
        self._player.set_pick(pick)
        if pick:
            self._document.select([pick.emitter])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._has_dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer is None:
            return
        travel = event.position() - self._pointer
        self._has_dragged |= travel.manhattanLength() > QApplication.startDragDistance() / 2
        if not self._has_dragged:
            return
        self._pointer = event.position()
        if (
            event.buttons() == Qt.MouseButton.LeftButton
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self._look(self.view.orbit(-travel.x() * DEGREES_PER_PIXEL, travel.y() * DEGREES_PER_PIXEL))
        else:
            self._look(self.view.pan(travel.x() / self.height(), travel.y() / self.height()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and self._pointer is not None
            and not self._has_dragged
        ):
            self._pick_at(event.position())
        self._pointer = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._look(self.view.zoom(0.999 ** event.angleDelta().y()))
