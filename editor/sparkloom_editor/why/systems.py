"""The Systems panel: each emitter's count, time and memory, against a budget."""

from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

import sparkloom_sim as sl
from sparkloom_editor import profile
from sparkloom_editor.document import Document
from sparkloom_editor.inspector.numbers import NumberField, Scale
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import title_of
from sparkloom_editor.ui.widgets import column, label, row

TOPIC = "systems"
MIB = 2**20
SHARE = Qt.ItemDataRole.UserRole  # of the budget. In the first column, the emitter's id.


class Measure(NamedTuple):
    key: str
    title: str
    format: str
    budget: float  # until the user sets one
    scale: Scale


MEASURES = (
    Measure("particles", "Particles", "{:,.0f}", 100_000, Scale("particles", 1, slider=(0, 1e6), whole=True)),
    Measure("time", "Time for a frame", "{:.2f} ms", 4, Scale("ms", 0.01, slider=(0, 33))),
    Measure("memory", "Memory", "{:,.2f} MiB", 64, Scale("MiB", 0.01, slider=(0, 512))),
)


class Bill(NamedTuple):
    figures: dict[str, tuple[float, float, float]]  # in the order of MEASURES, by emitter
    footnote: str


def bill(simulation: sl.Simulation, frame: sl.Frame) -> Bill:
    figures = {
        emitter: (float(len(frame[emitter])), cost.seconds * 1e3, cost.pool_bytes / MIB)
        for emitter, cost in simulation.inspect.costs().items()
    }
    used, most = simulation.checkpoint_bytes / MIB, simulation.memory_budget / MIB
    return Bill(figures, f"Scrubbing cache: {used:,.1f} of {most:,.0f} MiB")


class _Gauge(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        share, bar = index.data(SHARE), QRectF(option.rect.adjusted(3, option.rect.height() - 5, -24, -2))
        painter.fillRect(bar, theme.HOVER)
        bar.setWidth(bar.width() * min(share, 1))
        painter.fillRect(bar, theme.SEVERITIES["error"] if share > 1 else theme.CACHED)


class Systems(QWidget):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self._document, self._player = document, player
        self._bill = Bill({}, "")
        self.budgets = {measure: _saved_budget(measure) for measure in MEASURES}
        self.fields = {measure: self._budget_field(measure) for measure in MEASURES}
        self.footnote = label(tone="dim")
        self.list = QTreeWidget(rootIsDecorated=False, uniformRowHeights=True)
        self.list.setHeaderLabels(["Emitter", *(measure.title for measure in MEASURES)])
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for index in range(len(MEASURES)):
            self.list.setItemDelegateForColumn(index + 1, _Gauge(self))
        self.list.itemClicked.connect(lambda item: document.select([item.data(0, SHARE)]))
        top = row(label("Budget", "dim"), *self.fields.values(), None, self.footnote)
        top.setContentsMargins(theme.MARGIN, 4, theme.MARGIN, 4)
        self.setLayout(column(top, self.list, gap=0))
        self.setStatusTip("What simulating each emitter takes, without drawing. Click one to select it.")
        player.answered.connect(self._receive)
        document.selection_changed.connect(self._show)

    def _budget_field(self, measure: Measure) -> NumberField:
        def change(value: object, dragging: bool) -> None:
            if isinstance(value, int | float) and measure.scale.low <= value <= measure.scale.high:
                self.budgets[measure] = value
                if not dragging:
                    profile.settings().setValue(f"budget/{measure.key}", value)
            else:
                self._document.refused.emit(f"a budget is a number of at least {measure.scale.low}.")
            field.display(self.budgets[measure])
            self._show()

        field = NumberField(measure.scale)
        field.setFixedWidth(140)
        field.display(self.budgets[measure])
        field.edited.connect(change)
        return field

    def _receive(self, result: Result) -> None:
        if TOPIC in result.answers:
            self._bill = result.answers[TOPIC]
            self._show()

    def _show(self) -> None:
        figures = self._bill.figures
        total = [sum(each[index] for each in figures.values()) for index in range(len(MEASURES))]
        if self.list.topLevelItemCount() != len(figures) + 1:
            self.list.clear()
            self.list.addTopLevelItems([QTreeWidgetItem() for _ in range(len(figures) + 1)])
        for place, (emitter, amounts) in enumerate({"": total, **figures}.items()):
            item = self.list.topLevelItem(place)
            assert item is not None
            item.setText(0, title_of(self._document.effect, emitter) or "Whole effect")
            item.setFont(0, theme.font(bold=not emitter))
            item.setData(0, SHARE, emitter)
            item.setSelected(emitter in self._document.selection)
            for index, (measure, amount) in enumerate(zip(MEASURES, amounts, strict=True), 1):
                share = amount / self.budgets[measure]
                item.setText(index, f"{measure.format.format(amount)}  ({share:.0%}{', over' * (share > 1)})")
                item.setData(index, SHARE, share)
        self.footnote.setText(self._bill.footnote)

    def showEvent(self, event: QShowEvent) -> None:
        self._player.ask(TOPIC, bill)

    def hideEvent(self, event: QHideEvent) -> None:
        self._player.ask(TOPIC, None)


def _saved_budget(measure: Measure) -> float:
    saved = profile.settings().value(f"budget/{measure.key}", measure.budget, float)
    return saved if isinstance(saved, float) and saved >= measure.scale.low else measure.budget
