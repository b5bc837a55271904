"""The field for a texture, a mesh or an effect file."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage, QPaintEvent
from PySide6.QtWidgets import QWidget

import sparkloom_sim as sl
from sparkloom_editor.inspector.field import TextField
from sparkloom_editor.inspector.thumbnails import SIDE, mesh_thumbnail, texture_thumbnail
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.dialogs import choose_file
from sparkloom_editor.ui.drops import FileDrop
from sparkloom_editor.ui.painting import DARK_CHEQUER
from sparkloom_editor.ui.spelling import words
from sparkloom_editor.ui.widgets import ElidedLabel, column, command, passing_menu, smooth_painter
from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, MESH_SUFFIXES, file_version
from sparkloom_sim.params import Asset

KINDS: dict[tuple[str, ...], str] = {MESH_SUFFIXES: "a mesh", IMAGE_SUFFIXES: "an image"}
_painter = ThreadPoolExecutor(1, "thumbnails")  # reading a large file must not hold up the window


@lru_cache(maxsize=64)
def _thumbnail(param: Asset, value: str, _version: object) -> Future[QImage]:
    def make() -> QImage:
        draw = mesh_thumbnail if param.suffixes == MESH_SUFFIXES else texture_thumbnail
        return QImage(
            draw(value, is_file=param.is_file(value)).tobytes(), SIDE, SIDE, QImage.Format.Format_RGBA8888
        ).copy()

    return _painter.submit(make)


class Thumbnail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(SIDE // 2, SIDE // 2)
        self._job: Future[QImage] | None = None

    def display(self, job: Future[QImage] | None) -> None:
        if job is not self._job:
            self._job = job
            self._look_again()

    @property
    def is_unreadable(self) -> bool:
        return bool(self._job and self._job.done() and isinstance(self._job.exception(), sl.EffectError))

    @property
    def picture(self) -> QImage | None:
        return self._job.result() if self._job and self._job.done() and not self.is_unreadable else None

    def _look_again(self) -> None:
        self.update()
        if self._job and not self._job.done():
            QTimer.singleShot(50, self, self._look_again)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            picture = self.picture
            painter.setBrush(DARK_CHEQUER if picture else theme.FIELD)
            painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
            if picture:
                painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.rect().adjusted(3, 3, -3, -3), picture)
            else:
                waiting = "dots-horizontal" if self._job else "file-outline"
                name = "file-alert-outline" if self.is_unreadable else waiting
                theme.icon(name, theme.DIM).paint(painter, self.rect().adjusted(16, 16, -16, -16))


class AssetField(TextField):
    is_wide = True

    def __init__(self, param: Asset) -> None:
        super().__init__()
        self._param = param
        self.thumbnail = Thumbnail()
        self.entry.setPlaceholderText("No file")
        self.entry.setAcceptDrops(False)  # it would take the file's address as text
        self._row.removeWidget(self.entry)
        self._row.addWidget(self.thumbnail)
        self._row.addLayout(
            column(
                self.entry, ElidedLabel(f"Or drop {KINDS.get(param.suffixes, 'a file')} here.", "dim"), gap=2
            )
        )
        self._row.setSpacing(8)
        if param.built_in:
            self.addAction(command(self, "Built In", self._offer, icon="view-grid-outline"))
        self.addAction(command(self, "Choose a File", self._browse, icon="folder-open-outline"))
        FileDrop(self, param.suffixes, lambda path, _: self._propose(str(path)))

    def display(self, value: str) -> None:
        super().display(value)
        self.entry.end(False)  # the name matters more than the folders
        has_picture = bool(value) and self._param.suffixes in KINDS
        self.thumbnail.display(_thumbnail(self._param, value, file_version(value)) if has_picture else None)

    def _offer(self) -> None:
        menu = passing_menu(self.window())
        for name in self._param.built_in:
            menu.addAction(words(name), partial(self._propose, name))
        menu.popup(self.entry.mapToGlobal(self.entry.rect().bottomLeft()))

    def _browse(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in self._param.suffixes)
        folder = Path(self.entry.text()).parent
        if path := choose_file(self.window(), "Choose a File", folder, f"Files ({patterns})"):
            self._propose(str(path))
