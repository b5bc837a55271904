"""Taking files that are dragged in from a file manager."""

from collections.abc import Callable, Collection
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


class FileDrop(QObject):
    """Makes a widget accept a file that has one of some suffixes."""

    def __init__(
        self, widget: QWidget, suffixes: Collection[str], take: Callable[[Path, QPoint], object]
    ) -> None:
        super().__init__(widget)
        self._suffixes, self._take = suffixes, take
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # entering and moving are kinds of it
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        fitting = next((path for path in paths if path.suffix.lower() in self._suffixes), None)
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source may delete its file
        event.setAccepted(fitting is not None)
        if fitting and event.type() == QEvent.Type.Drop:
            self._take(fitting, event.position().toPoint())
        return True
