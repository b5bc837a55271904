"""The parts of the dialog that change a request: its format, its options and its destination."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QScrollArea,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.exporting.request import SPAN, Request, with_defaults
from sparkloom_editor.inspector.field import Dropdown, Entry
from sparkloom_editor.inspector.panel import Page
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.dialogs import choose_folder
from sparkloom_editor.ui.widgets import ElidedLabel, column, command, commit_typing, label, row, tool_button
from sparkloom_render import FORMATS
from sparkloom_sim.params import Param

QUIET = QColor("#858b98")  # a list keeps a copy, so it must read in both themes
HEADINGS = {"render": "Pictures", "export": "Particles and scenes"}


class FormatList(QTreeWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(columnCount=2, headerHidden=True, rootIsDecorated=False)
        self.setFixedWidth(250)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.entries: dict[str, QTreeWidgetItem] = {}
        for kind, formats in groupby(FORMATS.values(), lambda each: each.command):
            heading = QTreeWidgetItem(self, [HEADINGS[kind]])
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(0, theme.font(11, bold=True))
            heading.setFirstColumnSpanned(True)
            for each in formats:
                self.entries[each.name] = item = QTreeWidgetItem(self, [each.label, each.suffixes[0]])
                item.setData(0, Qt.ItemDataRole.UserRole, each.name)
                item.setForeground(1, QUIET)
                item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.currentItemChanged.connect(lambda item: self.chosen.emit(item.data(0, Qt.ItemDataRole.UserRole)))

    def display(self, request: Request) -> None:
        with QSignalBlocker(self):
            self.setCurrentItem(self.entries[request.format.name])


@dataclass(frozen=True)
class _Values:
    """Some of a request's parameters, for the inspector's rows."""

    document: Document
    declared: Mapping[str, Param[Any]]
    given: Mapping[str, Any]
    change: Callable[[str, Any], None]

    def params(self) -> list[Param[Any]]:
        values = with_defaults(self.declared, self.given)
        return [param for param in self.declared.values() if param.applies(values)]

    def values(self, name: str) -> list[Any]:
        return [self.given.get(name, self.declared[name].default)]

    def link(self, name: str) -> sl.Link | None:
        return None

    def set(self, label: str, name: str, value: Any, *, dragging: bool) -> None:
        self.change(name, value)


class Options(QScrollArea):
    span_edited = Signal(str, object)
    option_edited = Signal(str, object)

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self._document = document
        self._title, self._help = ElidedLabel(tone="title"), label(tone="dim", wrap=True)
        content = QWidget()
        self.pages = self._span, self._options = Page(content, set()), Page(content, set())
        layout = column(self._title, self._help, *self.pages, None, margin=theme.MARGIN, gap=4)
        layout.insertSpacing(2, 8)
        layout.setStretch(layout.count() - 1, 1)
        content.setLayout(layout)
        self.setWidget(content)
        self.setFixedWidth(356)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def display(self, request: Request) -> None:
        kind = request.format
        self._title.setText(kind.label)
        self._help.setText(kind.help.replace("`", ""))
        span = SPAN if kind.takes_frames else {}
        self._span.display(_Values(self._document, span, request.span, self.span_edited.emit))
        self._options.display(_Values(self._document, kind.params, request.options, self.option_edited.emit))


class Destination(QWidget):
    edited = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self._path = Path()
        self.name, self.suffix, self.folder = Entry(), Dropdown(), Entry()
        self.browse = tool_button(command(self, "Choose a Folder…", self._browse, icon="folder-open-outline"))
        self.name.setToolTip("In a sequence, #### becomes the frame's number.")
        self.suffix.setFixedWidth(76)
        self.suffix.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        layout = row(
            label("Save as", "dim"), self.name, self.suffix, label(" in", "dim"), self.folder, self.browse
        )
        layout.setStretch(1, 2)
        layout.setStretch(4, 5)
        self.setLayout(layout)
        self.name.committed.connect(self._take_name)
        self.folder.committed.connect(lambda text: self.edited.emit(self._resolved(text) / self._path.name))
        self.suffix.textActivated.connect(lambda suffix: self.edited.emit(self._path.with_suffix(suffix)))

    def display(self, request: Request) -> None:
        self._path = path = request.path
        self.name.display(path.name)
        self.folder.display(str(path.parent))
        self.suffix.clear()
        self.suffix.addItems(request.format.suffixes)
        self.suffix.setCurrentText(path.suffix.lower())
        self.suffix.setVisible(self.suffix.count() > 1)

    def _resolved(self, text: str) -> Path:
        """A relative path starts from the folder that shows. Copying a path may put quotes round it."""
        typed = os.path.expanduser(text.strip().strip('"'))  # noqa: PTH111 (Path's can raise)
        return Path(os.path.normpath(self._path.parent / typed))

    def _take_name(self, text: str) -> None:
        path = self._resolved(text)
        names_folder = text.strip().endswith(("/", os.sep)) or path in (
            self._path.parent,
            *self._path.parents,
        )
        self.edited.emit(path / self._path.name if names_folder else path)

    def _browse(self) -> None:
        commit_typing(self)
        if folder := choose_folder(self, "Export To", self._path.parent):
            self.edited.emit(folder / self._path.name)
