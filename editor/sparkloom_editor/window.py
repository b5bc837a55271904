"""The editor's one window. Its panels know the document and the player, and not each other."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.files import Files
from sparkloom_editor.graph.view import GraphView
from sparkloom_editor.inspector.panel import Inspector
from sparkloom_editor.menus import fill_menu_bar
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.timeline import Timeline
from sparkloom_editor.preview.viewport import Viewport
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.widgets import Toast, label
from sparkloom_editor.workspace import Workspace


class EditorWindow(QMainWindow):
    def __init__(self, backend: str) -> None:
        super().__init__()
        self.document = Document(self)
        self.player = Player(self.document, backend)
        self.files = Files(self.document, self)
        self.viewport = Viewport(self.document, self.player)
        self.timeline = Timeline(self.player)
        self.graph = GraphView(self.document)
        self.inspector = Inspector(self.document)
        self.toast = Toast(self.graph)
        self._backend = label(tone="dim")
        self._problems: tuple[sl.Diagnostic, ...] = ()
        self._lay_out()
        fill_menu_bar(self)

        self.document.refused.connect(self.toast.say)
        self.document.changed.connect(self.toast.hide)
        self.document.history.cleanChanged.connect(self._show_title)
        self.files.renamed.connect(self._show_title)
        self.files.saved.connect(self._confirm_save)
        self.player.answered.connect(self._show_result)
        self._show_title()
        self.graph.setFocus()

    def _lay_out(self) -> None:
        self.timeline.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.workspace = Workspace(self, self.viewport, self.timeline)
        self.workspace.lower.add("Graph", self.graph, "Ctrl+1")
        self.workspace.side.add("Inspector", self.inspector, "Ctrl+I")
        self.workspace.restore()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self._backend)
        self._backend.setContentsMargins(0, 0, 8, 0)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def _show_title(self) -> None:
        name = self.files.name.replace("[*]", "[*][*]")  # Qt puts the mark of unsaved changes at a lone [*]
        self.setWindowTitle(f"{name}[*]{'' if self.files.path else ' (not saved)'} – Sparkloom")
        self.setWindowModified(not self.document.history.isClean())

    def _confirm_save(self, path: str) -> None:
        self.statusBar().showMessage(f"Saved {path}", 4000)

    def _show_result(self, result: Result) -> None:
        self._backend.setText(f"Back end: {result.request.backend}")
        if result.problems != self._problems:
            self._problems = result.problems
            self.graph.show_problems(result.problems)
            self.inspector.show_problems(result.problems)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.workspace.remember()
        self.shut_down()

    def shut_down(self) -> None:
        self.player.close()
        self.viewport.release()
        # Both signal as they are destroyed, when what listens may be gone already.
        self.document.history.blockSignals(True)
        self.graph.scene().blockSignals(True)
