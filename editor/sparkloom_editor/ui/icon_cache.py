"""QtAwesome draws an icon anew each time, and the buttons over the viewport are painted on every frame."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache


class CachedIcon(QIconEngine):
    """`look` spells all that the icon's appearance depends on at present."""

    def __init__(self, source: QIcon, look: Callable[[], str]) -> None:
        super().__init__()
        self._source, self._look = source, look

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        key, made = f"{self._look()} {size.toTuple()} {mode.value} {state.value}", QPixmap()
        if not QPixmapCache.find(key, made):
            made = self._source.pixmap(size, 1.0, mode, state)
            QPixmapCache.insert(key, made)
        return made

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        shown = painter.deviceTransform().mapRect(rect)
        painter.drawPixmap(rect, self.pixmap(shown.size(), mode, state))

    def clone(self) -> QIconEngine:
        return CachedIcon(self._source, self._look)
