"""Somewhere to start: a new effect, the recent files, and the presets with their thumbnails."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainterPath, QPaintEvent, QPen, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QPushButton, QScrollArea, QSizePolicy, QWidget

import sparkloom_sim as sl
from sparkloom_editor import profile
from sparkloom_editor.files import Files
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import draw_elided
from sparkloom_editor.ui.spelling import words
from sparkloom_editor.ui.widgets import column, discard, label, literal, row, smooth_painter, tooltip

LEAST_TILE_WIDTH = 140
CAPTION_HEIGHT = 22
MOST_RECENT_SHOWN = 4


class Tile(QAbstractButton):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.is_open = path, False
        self._picture: QPixmap | None = None
        self.setText(words(path.stem))
        self.setStatusTip(f"Open a copy of {self.text()}.")
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None:
            self._picture = QPixmap(self.path.parent / "thumbnails" / f"{self.path.stem}.webp")
        box = QRectF(1, 1, self.width() - 2, self.height() - CAPTION_HEIGHT - 2)
        edge = QPainterPath()
        edge.addRoundedRect(box, 6, 6)
        with smooth_painter(self) as painter:
            if self._picture.isNull():
                painter.fillPath(edge, theme.CANVAS)
                middle = QRect(0, 0, 32, 32)
                middle.moveCenter(box.center().toPoint())
                theme.icon("creation", theme.FAINT).paint(painter, middle)
            else:
                painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
                painter.setClipPath(edge)
                painter.drawPixmap(box.toRect(), self._picture)
                painter.setClipping(False)
            colour = theme.ACCENT if self.is_open else theme.DIM if self.underMouse() else theme.FIELD
            painter.strokePath(edge, QPen(colour, 2 if self.is_open else 1))
            painter.setPen(theme.TEXT)
            painter.setFont(theme.font(12, bold=self.is_open))
            caption = QRectF(2, box.bottom(), self.width() - 4, CAPTION_HEIGHT)
            draw_elided(painter, caption, self.text(), Qt.AlignmentFlag.AlignLeft)


class Gallery(QScrollArea):
    def __init__(self, files: Files) -> None:
        super().__init__()
        self._files = files
        self.recent: list[QPushButton] = []
        self.tiles = {name: Tile(path) for name, path in sl.presets().items()}
        for tile in self.tiles.values():
            tile.clicked.connect(partial(files.open, tile.path))
        self.new_button, opener = _button("New Effect", "plus"), _button("Open…", "folder-open-outline")
        self.new_button.clicked.connect(files.new)
        opener.clicked.connect(files.choose_and_open)
        self._recent_column = column(label("Recent", "strong"), gap=2)
        self._recent_panel = QWidget()
        self._recent_panel.setLayout(self._recent_column)
        self._grid = QGridLayout()
        self._grid.setSpacing(theme.GAP)
        parts = (row(self.new_button, opener), self._recent_panel, label("Presets", "strong"), self._grid)
        content = QWidget()
        content.setLayout(column(*parts, None, margin=theme.MARGIN, gap=10))
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        files.renamed.connect(self._refresh)

    def _refresh(self) -> None:
        for tile in self.tiles.values():
            tile.is_open = self._files.path is None and self._files.name == tile.path.name
            tile.update()
        for old in self.recent:
            discard(old)
        self.recent = []
        for path in profile.recent_files()[:MOST_RECENT_SHOWN]:
            button = _button(path.name, "file-outline")
            button.setFlat(True)
            button.setToolTip(tooltip(str(path)))
            button.clicked.connect(partial(self._files.open, path))
            self.recent.append(button)
            self._recent_column.addWidget(button)
        self._recent_panel.setVisible(bool(self.recent))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - 2 * theme.MARGIN - self.verticalScrollBar().sizeHint().width() + theme.GAP
        columns = max(room // (LEAST_TILE_WIDTH + theme.GAP), 1)
        width = room // columns - theme.GAP
        for index, tile in enumerate(self.tiles.values()):
            tile.setFixedSize(QSize(width, width * 9 // 16 + CAPTION_HEIGHT))
            self._grid.addWidget(tile, *divmod(index, columns), Qt.AlignmentFlag.AlignLeft)
        super().resizeEvent(event)


def _button(text: str, icon: str) -> QPushButton:
    button = QPushButton(theme.icon(icon), literal(text))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    button.setFixedHeight(28)
    return button
