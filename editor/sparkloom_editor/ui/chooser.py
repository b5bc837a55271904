"""Picking one thing from many by typing: a node type, a node or a command."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import Popup, column, label

LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Option(NamedTuple):
    title: str
    detail: str  # shown at the right
    run: Callable[[], object]
    help: str = ""
    synonyms: Sequence[str] = ()
    icon: QIcon | None = None


def ranked(options: Sequence[Option], query: str) -> list[Option]:
    """The options that hold every word of the query, best first. Equals keep their order."""
    terms = _words(query)
    scored = [([_rank(option, term) for term in terms], option) for option in options]
    found = [(sum(ranks), _words(option.title) != terms, option) for ranks, option in scored if all(ranks)]
    return [option for *_, option in sorted(found, key=lambda each: each[:2])]


def _words(text: str) -> list[str]:
    return text.casefold().replace("colour", "color").replace("colou", "colo").replace("_", " ").split()


def _rank(option: Option, term: str) -> int:
    """1 for the most telling place where a word starts with the term, and 0 if none does."""
    name = _words(option.title)
    places = [name[:1], name, *map(_words, (" ".join(option.synonyms), option.detail, option.help))]
    return next(
        (rank for rank, place in enumerate(places, 1) if any(word.startswith(term) for word in place)), 0
    )


class Chooser(Popup):
    def __init__(self, parent: QWidget, prompt: str, options: Sequence[Option]) -> None:
        super().__init__(parent)
        self._options = options
        self.found: list[Option] = []
        self.query = QLineEdit(placeholderText=prompt)
        self.query.addAction(theme.icon("magnify", theme.DIM), QLineEdit.ActionPosition.LeadingPosition)
        self.query.setFixedHeight(28)
        self.query.textChanged.connect(self._list_matches)
        self.results = QTreeWidget(columnCount=2, headerHidden=True, rootIsDecorated=False)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.header().setStretchLastSection(False)
        self.results.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.results.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.results.setMouseTracking(True)
        self.results.itemEntered.connect(self._point_at)
        self.results.currentItemChanged.connect(self._explain)
        self.results.itemClicked.connect(self._choose)
        self._help = label(tone="dim", wrap=True)
        self._help.setFixedHeight(48)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.query, self.results, self._help, margin=8))
        self.setFixedSize(380, 380)
        self._list_matches("")
        self.query.setFocus()

    def open_over(self, panel: QWidget) -> None:
        self.open_at(panel.mapToGlobal(QPoint((panel.width() - self.width()) // 2, 40)))

    def _list_matches(self, query: str) -> None:
        self.results.clear()
        self.found = ranked(self._options, query)
        for option in self.found:
            item = QTreeWidgetItem(self.results, [option.title, option.detail])
            item.setIcon(0, option.icon or QIcon())
            item.setForeground(1, theme.DIM)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.results.setCurrentIndex(self.results.model().index(0, 0))
        self._explain()

    def _current(self) -> Option | None:
        index = self.results.currentIndex()
        return self.found[index.row()] if index.isValid() else None

    def _point_at(self, item: QTreeWidgetItem) -> None:
        self._help.setText(self.found[self.results.indexOfTopLevelItem(item)].help)

    def _explain(self) -> None:
        option = self._current()
        self._help.setText(option.help if option else "Nothing matches.")

    def _choose(self) -> None:
        if option := self._current():
            self.close()
            option.run()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        elif event.key() in LIST_KEYS:
            self.results.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
