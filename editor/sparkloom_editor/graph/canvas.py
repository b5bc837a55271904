"""NodeGraphQt's viewer, which pans, zooms, selects, moves and cuts, fitted to the editor's habits."""

from collections.abc import Iterable
from typing import Any, TypeVar

from NodeGraphQt.widgets.viewer import NodeViewer
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsItem, QGraphicsOpacityEffect, QGraphicsScene, QGraphicsView

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.ticks import ticks

Item = TypeVar("Item")

LEAST_ZOOM, MOST_ZOOM = 0.15, 2.5
FRAME_MARGIN = 16
DOT_SPACING = 24


class Canvas(NodeViewer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.acyclic = False  # the document checks for circles, and the viewer's own check can hang
        self._zoom = 1.0
        self._framed: tuple[QRectF, float] | None = None  # kept through resizes, until the user takes over
        self._cursor_text.hide()
        self._ctx_menu_bar.hide()
        self._rubber_band.setGraphicsEffect(QGraphicsOpacityEffect(self, opacity=0.45))
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def area_of(self, items: Iterable[QGraphicsItem]) -> QRectF:
        area = QRectF()
        for item in items:
            area |= item.sceneBoundingRect()
        return area

    def frame(self, area: QRectF, least_zoom: float = LEAST_ZOOM) -> None:
        """Shows all of an area, or its top left if that would take less than the least zoom."""
        self._framed = area, least_zoom
        room = QSizeF(self.size()) - QSizeF(2 * FRAME_MARGIN, 2 * FRAME_MARGIN)
        zoom = max(
            min(room.width() / max(area.width(), 1), room.height() / max(area.height(), 1), 1), least_zoom
        )
        self._look_at(QRectF(area.topLeft(), area.size().boundedTo(room / zoom)).center(), zoom)

    def reveal(self, area: QRectF) -> None:
        """Pans no further than it takes to show an area, and from then on leaves the view to the user."""
        seen, self._framed = self._scene_range, None
        if area.isNull():
            return
        if area.width() > seen.width() or area.height() > seen.height():
            self.frame(area)
            return
        area = area.adjusted(-8, -8, 8, 8)
        across = min(area.left() - seen.left(), 0) + max(area.right() - seen.right(), 0)
        down = min(area.top() - seen.top(), 0) + max(area.bottom() - seen.bottom(), 0)
        self._set_viewer_pan(across, down)

    def pointer(self) -> QPoint | None:
        """Where the mouse is, if it is over the canvas."""
        return QPoint(self._previous_pos) if self.viewport().underMouse() else None

    def item_at(self, point: QPoint, kind: type[Item]) -> Item | None:
        return next((item for item in self.items(point) if isinstance(item, kind)), None)

    def _look_at(self, centre: QPointF, zoom: float) -> None:
        self._zoom = min(max(zoom, LEAST_ZOOM), MOST_ZOOM)
        seen = QRectF(QPointF(), QSizeF(self.size()) / self._zoom)
        seen.moveCenter(centre)
        self.set_scene_rect(seen.getRect())

    def _update_scene(self) -> None:
        # The viewer fits with a margin, which blurs text at what should be full size.
        self.setSceneRect(self._scene_range)
        zoom = self.width() / self._scene_range.width()
        self.setTransform(self.transform().fromScale(zoom, zoom))

    def scale(self, factor: float, _: float, pos: QPointF | None = None) -> None:
        """Zooms within limits, holding `pos` still."""
        centre = self._scene_range.center()
        pivot = centre if pos is None else pos
        zoom = min(max(self._zoom * factor, LEAST_ZOOM), MOST_ZOOM)
        self._framed = None
        self._look_at(pivot + (centre - pivot) * (self._zoom / zoom), zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 1.001 ** event.angleDelta().y()
        self.scale(factor, factor, self.mapToScene(event.position().toPoint()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        QGraphicsView.resizeEvent(self, event)
        if self._framed is None:
            self._look_at(self._scene_range.center(), self._zoom)
        else:
            self.frame(*self._framed)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:  # the theme has changed, and the cached pictures have not
            self.resetCachedContent()
            for item in self.items():
                item.update()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The viewer tracks these through key events, and so misses a release in another window.
        held = event.modifiers()
        self.ALT_state = bool(held & Qt.KeyboardModifier.AltModifier)
        self.SHIFT_state = bool(held & Qt.KeyboardModifier.ShiftModifier)
        self.CTRL_state = bool(held & Qt.KeyboardModifier.ControlModifier)
        self._framed = None
        super().mousePressEvent(event)
        self.MMB_state = bool(event.buttons() & Qt.MouseButton.MiddleButton)  # pan from over a node too

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def _items_near(self, pos: QPointF, *_: Any) -> list[Any]:
        """Only what is under the pointer. The viewer also looks above and to the left of it."""
        return list(self.items(self.mapFromScene(pos)))

    def sceneMousePressEvent(self, _event: Any) -> None:
        """The viewer would start a wire here, and change its own wires before the document has agreed."""

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, theme.CANVAS)
        spacing = DOT_SPACING * (1 if self._zoom > 0.6 else 4)
        xs, ys = ticks(rect.left(), rect.right(), spacing), ticks(rect.top(), rect.bottom(), spacing)
        pen = QPen(theme.HOVER, 1.4)
        pen.setCosmetic(True)
        painter.setPen(pen)
        line = QPolygonF([QPointF(x, 0) for x in xs])
        for y in ys:
            painter.drawPoints(line.translated(0, y))
