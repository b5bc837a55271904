"""The editor's one window. Its panels know the document and the player, and not each other."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from sparkloom_editor.document import Document
from sparkloom_editor.exporting.exports import Exports
from sparkloom_editor.files import OPENED_SUFFIXES, Files
from sparkloom_editor.gallery import Gallery
from sparkloom_editor.graph.actions import GraphActions
from sparkloom_editor.graph.view import GraphView
from sparkloom_editor.inspector.panel import Inspector
from sparkloom_editor.menus import fill_menu_bar
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.problems import Problems
from sparkloom_editor.safety.mishaps import Mishaps
from sparkloom_editor.safety.recovery import Recovery
from sparkloom_editor.safety.watch import DiskWatch
from sparkloom_editor.streams import live_counts
from sparkloom_editor.timeline.bar import Timeline
from sparkloom_editor.timeline.panel import Tracks
from sparkloom_editor.ui.drops import FileDrop
from sparkloom_editor.ui.notices import Notices
from sparkloom_editor.ui.widgets import Toast, column, label, title_literal
from sparkloom_editor.viewport.widget import Viewport
from sparkloom_editor.why.systems import Systems
from sparkloom_editor.why.table import ParticleTable
from sparkloom_editor.workspace import Workspace

COUNT_INTERVAL_MS = 200  # any quicker, and the counts on the nodes could not be read


class EditorWindow(QMainWindow):
    def __init__(self, backend: str) -> None:
        super().__init__()
        self.document = Document(self)
        self.player = Player(self.document, backend)
        self.files = Files(self.document, self)
        self.viewport = Viewport(self.document, self.player)
        self.timeline = Timeline(self.player)
        self.tracks = Tracks(self.document, self.player)
        self.table = ParticleTable(self.document, self.player)
        self.systems = Systems(self.document, self.player)
        self.graph = GraphView(self.document)
        self.graph_actions = actions = GraphActions(self.graph, self.document)
        self.inspector = Inspector(self.document, [actions.rename, actions.mute, actions.solo])
        self.gallery = Gallery(self.files)
        self.notices = Notices()
        self.recovery = Recovery(self.document, self.files, self.notices)
        self.mishaps = Mishaps(self.files, self.recovery, self.notices)
        self._watch = DiskWatch(self.document, self.files, self.notices)
        self.exports = Exports(self, self.document, self.player, self.files, self.notices)
        self._backend = label(tone="dim")
        self.problems = Problems(self.document)
        self._count_timer = QTimer(self, singleShot=True, interval=COUNT_INTERVAL_MS)
        self._count_timer.timeout.connect(self._show_counts)
        self._lay_out()
        self.toast = Toast(self.workspace.below)
        fill_menu_bar(self)

        self.document.refused.connect(self.toast.say)
        self.document.changed.connect(self.toast.hide)
        self.document.history.cleanChanged.connect(self._show_title)
        self.files.renamed.connect(self._show_title)
        self.files.warned.connect(lambda text: self.notices.post("import", text, {}))
        self.document.opened.connect(lambda: self.notices.withdraw("import"))
        self.document.told.connect(self._tell)
        self.document.selection_changed.connect(self._show_inspector)
        self.player.answered.connect(self._show_result)
        self.problems.changed.connect(self.graph.show_problems)
        self.problems.changed.connect(self.inspector.show_problems)
        self.problems.node_wanted.connect(actions.go_to)
        self.exports.node_wanted.connect(actions.go_to)
        self.document.scope_changed.connect(self._show_counts)
        actions.view_wanted.connect(lambda: self.workspace.below.setCurrentWidget(self.graph))
        actions.writing_wanted.connect(self._start_writing)
        # Once the drop is over, since opening may have to ask about unsaved changes.
        FileDrop(
            self, OPENED_SUFFIXES, lambda path, _: QTimer.singleShot(0, self, lambda: self.files.open(path))
        )
        self._show_title()
        self.graph.setFocus()

    def _lay_out(self) -> None:
        self.timeline.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.workspace = Workspace(self, self.viewport, self.timeline)
        self.workspace.below.add("Graph", self.graph, "Ctrl+1")
        self.workspace.below.add("Tracks", self.tracks, "Ctrl+2")
        self.workspace.below.add("Particles", self.table, "Ctrl+3")
        self.workspace.below.add("Systems", self.systems, "Ctrl+4")
        self.workspace.side.add("Inspector", self.inspector, "Ctrl+I")
        self.workspace.side.add("Gallery", self.gallery, "Ctrl+Shift+O")
        self.workspace.restore()
        whole = column(self.notices, self.workspace, gap=0)
        whole.setStretch(1, 1)
        self.setCentralWidget(QWidget())
        self.centralWidget().setLayout(whole)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.exports.status)
        self.statusBar().addPermanentWidget(self.problems.button)
        self.statusBar().addPermanentWidget(self._backend)
        self._backend.setContentsMargins(0, 0, 8, 0)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def _show_title(self) -> None:
        name = title_literal(self.files.name)
        self.setWindowTitle(f"{name}[*]{'' if self.files.path else ' (not saved)'} – Sparkloom")
        self.setWindowModified(not self.document.history.isClean())

    def _tell(self, news: str) -> None:
        self.statusBar().showMessage(news, 6000)

    def _show_inspector(self) -> None:
        if self.document.selection and self.workspace.side.currentWidget() is self.gallery:
            self.workspace.side.setCurrentWidget(self.inspector)

    def _show_result(self, result: Result) -> None:
        self._backend.setText(f"Back end: {result.request.backend}")
        self.problems.show(result.problems)
        if not self._count_timer.isActive():
            self._count_timer.start()

    def _show_counts(self) -> None:
        if (result := self.player.result) and result.frame is not None:
            self.graph.show_counts(live_counts(result.frame, result.paths, self.document.local_id))

    def _start_writing(self) -> None:
        self.workspace.side.setCurrentWidget(self.inspector)
        self.inspector.start_writing()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.exports.may_stop() and self.files.may_discard()):
            event.ignore()
            return
        self.workspace.remember()
        self.hide()  # a solver that is being compiled cannot be stopped at once
        self.shut_down()

    def shut_down(self) -> None:
        self.exports.close()
        self.player.close()
        self.recovery.close()
        self._watch.close()
        self.viewport.release()
        # Both signal as they are destroyed, when what listens may be gone already.
        self.document.history.blockSignals(True)
        self.graph.scene().blockSignals(True)
