"""Finding a node type by typing."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import Popup, column, label
from sparkloom_sim.nodes import Family, NodeType, catalogue

LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def search(query: str) -> list[type[NodeType]]:
    """The types that hold every word of the query, best first. An empty query finds all, by family."""
    terms = _words(query)
    ranks = {kind: [_rank(kind, term) for term in terms] for kind in catalogue().values()}
    found = [kind for kind in ranks if all(ranks[kind])]
    families = list(Family)
    return sorted(
        found, key=lambda kind: (sum(ranks[kind]), _words(kind.label) != terms, families.index(kind.family))
    )


def _words(text: str) -> list[str]:
    return text.casefold().replace("colour", "color").replace("colou", "colo").replace("_", " ").split()


def _rank(kind: type[NodeType], term: str) -> int:
    """1 for the most telling place where a word starts with the term, and 0 if none does."""
    name = _words(kind.label)
    places = [name[:1], name, _words(" ".join(kind.synonyms)), _words(kind.family), _words(kind.help)]
    return next(
        (rank for rank, place in enumerate(places, 1) if any(word.startswith(term) for word in place)), 0
    )


class NodeSearch(Popup):
    chosen = Signal(str)  # a node type

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._found: list[type[NodeType]] = []
        self.query = QLineEdit(placeholderText="Search for a node")
        self.query.addAction(theme.icon("magnify", theme.DIM), QLineEdit.ActionPosition.LeadingPosition)
        self.query.setFixedHeight(28)
        self.query.textChanged.connect(self._list_matches)
        self.results = QTreeWidget(columnCount=2, headerHidden=True, rootIsDecorated=False)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.header().setStretchLastSection(False)
        self.results.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.results.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.results.currentItemChanged.connect(self._explain)
        self.results.itemClicked.connect(self._choose)
        self._help = label(tone="dim", wrap=True)
        self._help.setFixedHeight(48)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.query, self.results, self._help, margin=8))
        self.setFixedSize(340, 360)
        self._list_matches("")
        self.query.setFocus()

    def _list_matches(self, query: str) -> None:
        self.results.clear()
        self._found = search(query)
        for kind in self._found:
            badge = theme.badge(kind.family)
            item = QTreeWidgetItem(self.results, [kind.label, kind.family.value])
            item.setIcon(0, theme.icon(badge.icon, badge.colour.lighter(160)))
            item.setForeground(1, theme.DIM)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.results.setCurrentIndex(self.results.model().index(0, 0))
        self._explain()

    def _current(self) -> type[NodeType] | None:
        index = self.results.currentIndex()
        return self._found[index.row()] if index.isValid() else None

    def _explain(self) -> None:
        kind = self._current()
        self._help.setText(kind.help if kind else "No node matches.")

    def _choose(self) -> None:
        if kind := self._current():
            self.close()
            self.chosen.emit(kind.type)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        elif event.key() in LIST_KEYS:
            self.results.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
