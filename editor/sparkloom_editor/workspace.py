"""How the window is shared out among its panels, and remembering that."""

from functools import partial

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QWidget

from sparkloom_editor import profile
from sparkloom_editor.ui.widgets import command, tool_button

PREFERRED_SIZE = QSize(1600, 960)
WINDOW_FRAME = QSize(8, 36)  # room for the title bar and borders
SIDE_WIDTH = 356
VIEWPORT_SHARE = 0.55
SMALL_VIEWPORT_HEIGHT = 220


class Panels(QTabWidget):
    """Panels that take turns in one place. Each has a command that brings it to the front."""

    def __init__(self) -> None:
        super().__init__(tabBarAutoHide=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.commands: list[QAction] = []

    def add(self, title: str, panel: QWidget, shortcut: str) -> None:
        self.commands.append(command(self, title, partial(self.setCurrentWidget, panel), shortcut))
        self.setTabToolTip(self.addTab(panel, title), self.commands[-1].toolTip())


class Workspace(QSplitter):
    """The viewport, the timeline and the panels `below` from top to bottom, beside the `side` panels."""

    def __init__(self, window: QMainWindow, viewport: QWidget, timeline: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=2)
        self._window, self._viewport, self._timeline = window, viewport, timeline
        self.below, self.side = Panels(), Panels()
        self._stage = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=2)
        for index, (pane, stretch) in enumerate([(viewport, 1), (timeline, 0), (self.below, 1)]):
            self._stage.addWidget(pane)
            self._stage.setStretchFactor(index, stretch)
        self.addWidget(self._stage)
        self._beside = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=2)
        self._beside.addWidget(self.side)
        self.addWidget(self._beside)
        self.setStretchFactor(0, 1)
        self._usual_sizes: list[int] = []
        self.enlarge_action = command(
            self, "&Enlarge Lower Panel", self._arrange, "Ctrl+Space", icon="arrow-expand-vertical",
            help="Gives the graph the window's whole height, and moves the viewport above the inspector.",
            checked=False,
        )  # fmt: skip
        self.enlarge_action.setIconText("Enlarge")
        self.enlarge_button = tool_button(self.enlarge_action, 14, with_text=True)
        self.below.setCornerWidget(self.enlarge_button)
        self.reset_action = command(self, "&Reset Layout", self._reset)

    def restore(self) -> None:
        """Call it once every panel is added."""
        window, saved = self._window, profile.settings()
        window.resize(PREFERRED_SIZE.boundedTo(window.screen().availableSize() - WINDOW_FRAME))
        self._reset()
        parts = {
            "window": window.restoreGeometry,
            "across": self.restoreState,
            "down": self._stage.restoreState,
        }
        for name, restore in parts.items():
            if isinstance(state := saved.value(f"layout/{name}"), QByteArray):
                restore(state)

    def remember(self) -> None:
        self._shrink()
        saved = profile.settings()
        saved.setValue("layout/window", self._window.saveGeometry())
        saved.setValue("layout/across", self.saveState())
        saved.setValue("layout/down", self._stage.saveState())

    def _arrange(self) -> None:
        self.enlarge_action.setIconText("Put Back" if self.enlarge_action.isChecked() else "Enlarge")
        if self.enlarge_action.isChecked():
            self._usual_sizes = self._stage.sizes()
            self._beside.insertWidget(0, self._viewport)
            self._beside.setSizes([SMALL_VIEWPORT_HEIGHT, self.height() - SMALL_VIEWPORT_HEIGHT])
        else:
            self._stage.insertWidget(0, self._viewport)
            self._stage.setSizes(self._usual_sizes)

    def _shrink(self) -> None:
        if self.enlarge_action.isChecked():
            self.enlarge_action.trigger()

    def _reset(self) -> None:
        self._shrink()
        timeline = self._timeline.sizeHint().height()
        rest = self._window.height() - timeline
        self._stage.setSizes([round(rest * VIEWPORT_SHARE), timeline, round(rest * (1 - VIEWPORT_SHARE))])
        self.setSizes([self._window.width() - SIDE_WIDTH, SIDE_WIDTH])
