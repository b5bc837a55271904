"""The Particles panel: a sortable table of every live particle, linked to the selection."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import title_of
from sparkloom_editor.ui.widgets import column, command, label, row, tool_button
from sparkloom_editor.why.listing import COLUMNS, Listing, ListParticles

TOPIC = "table"
REFRESH_MS = 300  # while playing: any quicker could not be read
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
DISPLAY, ALIGNMENT = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.TextAlignmentRole.value
LEFT, RIGHT = (Qt.AlignmentFlag[f"Align{side}"] | Qt.AlignmentFlag.AlignVCenter for side in ("Left", "Right"))


class ParticleModel(QAbstractTableModel):
    """Spells only the rows that are looked at."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.listing: Listing | None = None
        self._length = 0
        self._spelled: dict[int, list[str]] = {}

    def display(self, listing: Listing | None) -> None:
        """Without a reset, which would lose the scroll position."""
        old, new = self._length, len(listing.order) if listing else 0
        if new > old:
            self.beginInsertRows(ROOT, old, new - 1)
        elif new < old:
            self.beginRemoveRows(ROOT, new, old - 1)
        self.listing, self._length, self._spelled = listing, new, {}
        if new > old:
            self.endInsertRows()
        elif new < old:
            self.endRemoveRows()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._length

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 + len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == DISPLAY:
            return COLUMNS[section - 1].title if section else "Emitter"
        return (RIGHT if section else LEFT) if role == ALIGNMENT else None

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY and self.listing:
            at = index.row()
            if at not in self._spelled:
                emitter = title_of(self._document.effect, self.listing.pick(at).emitter)
                self._spelled[at] = [
                    "● " * bool(self.listing.is_chosen[at]) + emitter,
                    *self.listing.cells(at),
                ]
            return self._spelled[at][index.column()]
        return None


class _Cells(QStyledItemDelegate):
    """Qt's own asks the model for seven roles of each cell, which is slow through Python."""

    def __init__(self, model: ParticleModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if self._model.listing and self._model.listing.is_chosen[index.row()]:
            painter.fillRect(option.rect, theme.CHOSEN)
        painter.setPen(theme.TEXT)
        painter.drawText(
            option.rect.adjusted(6, 0, -6, 0), RIGHT if index.column() else LEFT, self._model.data(index)
        )


class _Grid(QTableView):
    """Rows change from frame to frame, so the selection is the player's, of particles, and not Qt's."""

    def __init__(self, document: Document, player: Player, model: ParticleModel) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True, wordWrap=False, tabKeyNavigation=False)
        self._document, self._player, self._model = document, player, model
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(22)
        self.setModel(model)
        self.setItemDelegate(_Cells(model))
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)

    def picked_row(self) -> int | None:
        listing, pick = self._model.listing, self._player.pick
        return listing.row_of(pick) if listing and pick else None

    def reveal_pick(self) -> None:
        if (at := self.picked_row()) is not None:
            self.updateGeometries()  # or the scroll bar may not yet reach that far
            self.scrollTo(self._model.index(at, 0))

    def _take(self, at: int, held: Qt.KeyboardModifier) -> None:
        listing = self._model.listing
        if listing is None or not 0 <= at < len(listing.order):
            return
        pick, last = listing.pick(at), self.picked_row()
        if held & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier):
            rows = listing.is_chosen.copy()
            if held & Qt.KeyboardModifier.ShiftModifier and last is not None:
                rows[min(at, last) : max(at, last) + 1] = True
            else:
                rows[at] ^= True
            self._player.set_pick(pick if rows[at] else None, listing.ids(rows))
        else:
            self._player.set_pick(pick)
        self._document.select([pick.emitter])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._take(self.rowAt(int(event.position().y())), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = self.verticalScrollBar().pageStep()
        strides = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -page, Qt.Key.Key_PageDown: page}
        if stride := strides.get(Qt.Key(event.key())):
            last = self.picked_row()
            at = self.rowAt(0) if last is None else min(max(last + stride, 0), self._model.rowCount() - 1)
            self._take(at, event.modifiers())
        else:
            event.ignore()  # Qt would search a million rows for a typed letter


class ParticleTable(QWidget):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self._player = player
        self.model = ParticleModel(document)
        self.grid = _Grid(document, player, self.model)
        self.only_selected = command(
            self, "List &Only the Selected", self._sort, icon="filter-outline", checked=False
        )
        button = tool_button(self.only_selected, 14, with_text=True)
        self.summary = label(tone="dim")
        self._question: ListParticles | None = None
        self._should_reveal = False
        top = row(self.summary, None, button)
        top.setContentsMargins(theme.MARGIN, 4, theme.MARGIN, 4)
        self.setLayout(column(top, self.grid, gap=0))
        self.setStatusTip(
            "Click a heading to sort, and a row to pick that particle. Ctrl or Shift selects more."
        )
        self._refresh = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh.timeout.connect(self._ask)
        self.grid.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        player.pick_changed.connect(self._follow_pick)
        player.playing_changed.connect(self._ask)
        player.answered.connect(self._show)

    def _sort(self) -> None:
        self.grid.scrollToTop()
        self._ask()

    def _follow_pick(self) -> None:
        self._should_reveal = True
        self._ask()

    def _ask(self) -> None:
        header = self.grid.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        question = ListParticles(
            header.sortIndicatorSection(),
            descending,
            self._player.chosen,
            self.only_selected.isChecked(),
            self._player.pick,
        )
        self._question = question if self.isVisible() else None
        self._player.ask(TOPIC, self._question)

    def _show(self, result: Result) -> None:
        if TOPIC not in result.answers or result.request.questions[TOPIC] is not self._question:
            return
        listing: Listing = result.answers[TOPIC]
        self.model.display(listing)
        self.grid.viewport().update()
        selected = f", {count:,} selected" if (count := np.count_nonzero(listing.is_chosen)) else ""
        self.summary.setText(
            f"{listing.frame.count:,} particles on frame {int(listing.frame.number)}{selected}"
        )
        if self._should_reveal:
            self.grid.reveal_pick()
        self._should_reveal = False
        if self._player.is_playing:
            self._question = None
            self._player.ask(TOPIC, None)
            self._refresh.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_pick()

    def hideEvent(self, event: QHideEvent) -> None:
        self._question = None
        self._player.ask(TOPIC, None)
        self.model.display(None)  # its frame holds as much memory as the simulation
