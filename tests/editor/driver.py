"""A user's hands. Events enter at the native window, so Qt routes focus, popups and shortcuts as ever."""

from itertools import combinations

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox, QToolButton

import sparkloom_sim as sl
from sparkloom_editor.graph.search import NodeSearch
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.chooser import Chooser
from sparkloom_editor.ui.prompt import Prompt

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
PLAIN = Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 60_000


def chain(*nodes):
    """An effect whose nodes, each (id, type, params), are wired in a row."""
    effect = sl.Effect()
    for index, (node_id, node_type, params) in enumerate(nodes):
        effect = effect.with_node(node_id, node_type, **params)
        if index:
            effect = effect.with_link(stream(nodes[index - 1][0], node_id))
    return effect


def stream(source, target):
    return sl.Link(source, "particles", target, "particles")


def small_fountain():
    return chain(
        ("jet", "emitter", {"rate": 40, "speed": 4, "size": 0.2, "lifetime": 2}),
        ("gravity", "gravity", {}),
        ("floor", "plane_collider", {}),
        ("cool", "colour_over_life", {"gradient": [[0, "#ff0000"], [1, "#0000ff"]]}),
        ("shrink", "size_over_life", {"curve": [[0, 1], [1, 0.5]]}),
        ("draw", "sprites", {}),
    )


class User:
    def __init__(self, window, qtbot):
        self.window, self._qtbot = window, qtbot
        self.graph, self.player = window.graph, window.player
        self.history = window.document.history
        self._dialog = None  # one that leaves the window in use, while it has the keys

    @property
    def effect(self):
        return self.window.document.effect

    def param(self, node_id, name):
        return self.effect.node(node_id).params[name]

    def wait_until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def take_focus(self, dialog=None):
        """There is no window manager to hand the focus back after a dialog."""
        self._dialog, wanted = dialog, dialog or self.window
        wanted.activateWindow()
        self.wait_until(lambda: QApplication.activeWindow() is wanted)

    def start_with(self, effect, frame=0):
        self.window.files.adopt(effect, None)
        self.graph.frame_all()
        self.player.pause()
        self.player.seek(frame)
        return self.shown_frame()

    def shown_frame(self):
        self.wait_until(lambda: not self.player.is_waiting)
        assert not self.player.result.failure, self.player.result.failure
        return self.window.viewport.frame

    # Mouse and keys

    def mouse(self, action, widget, point=None, button=LEFT, held=PLAIN):
        QApplication.processEvents()  # lays out what the last event built
        point = widget.rect().center() if point is None else QPointF(point).toPoint()
        native, at = widget.window().windowHandle(), widget.mapTo(widget.window(), point)
        if action is QTest.mouseMove:
            action(native, at)
        else:
            action(native, button, held, at)

    def click(self, widget, point=None, button=LEFT, held=PLAIN):
        self.mouse(QTest.mouseMove, widget, point)
        self.mouse(QTest.mouseClick, widget, point, button, held)

    def hold_and_move(self, widget, start, end, button=LEFT, held=PLAIN):
        self.mouse(QTest.mouseMove, widget, start)
        self.mouse(QTest.mousePress, widget, start, button, held)
        for quarter in range(1, 5):
            self.mouse(QTest.mouseMove, widget, QPointF(start) + QPointF(end - start) * quarter / 4)

    def drag(self, widget, start, end, button=LEFT, held=PLAIN):
        self.hold_and_move(widget, start, end, button, held)
        self.mouse(QTest.mouseRelease, widget, end, button, held)

    def turn_wheel(self, widget, notches):
        at = widget.mapTo(self.window, widget.rect().center())
        QTest.wheelEvent(self.window.windowHandle(), QPointF(at), QPoint(0, 120 * notches))
        QApplication.processEvents()

    def drop_file(self, widget, path, point=None):
        """Drags a file in from outside. Returns whether it was taken."""
        QApplication.processEvents()
        data, at = QMimeData(), widget.mapTo(self.window, point or widget.rect().center())
        data.setUrls([QUrl.fromLocalFile(path)])
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(QPointF(at), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window.windowHandle(), event)
        return event.isAccepted()

    def _keyboard_target(self):
        QApplication.processEvents()
        return QApplication.modalWindow() or (self._dialog or self.window).windowHandle()

    def press(self, *shortcuts):
        for shortcut in shortcuts:
            combination = QKeySequence(shortcut)[0]
            QTest.keyClick(self._keyboard_target(), combination.key(), combination.keyboardModifiers())

    def type(self, text):
        for letter in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click, self._keyboard_target(), Qt.Key(ord(letter.upper())), letter, PLAIN
            )

    # Menus and dialogs

    def popup(self, kind):
        self.wait_until(lambda: isinstance(QApplication.activePopupWidget(), kind))
        return QApplication.activePopupWidget()

    def choose(self, *path):
        """Clicks through the menu that is open."""
        menu = self.popup(QMenu)
        for text in path:
            (action,) = [each for each in menu.actions() if each.text().replace("&", "") == text]
            submenu = QMenu.menuInAction(action)
            self.click(menu, menu.actionGeometry(action).center())
            if submenu:
                self.wait_until(submenu.isVisible)
                menu = submenu

    def context_menu(self, widget, point, *path):
        self.click(widget, point, RIGHT)
        self.choose(*path)

    def search(self, query):
        """Takes the best match in the list that is open."""
        self.popup(Chooser)
        self.type(query)
        self.press("Return")

    def answer(self, text):
        self.popup(Prompt)
        self.type(text)
        self.press("Return")

    def menu(self, title, *path):
        bar = self.window.menuBar()
        (action,) = [each for each in bar.actions() if each.text().replace("&", "") == title]
        self.click(bar, bar.actionGeometry(action).center())
        self.choose(*path)

    def through_dialogs(self, act, *answers):
        """Does something that opens dialogs, and gives each its answer: a file name, or a button.

        Returns the texts of the message boxes.
        """
        waiting, texts, seen, unexpected, arrows = list(answers), [], [], [], []

        def refuse(dialog):
            unexpected.append(dialog.windowTitle())
            dialog.reject()

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog in seen:
                return
            if not waiting:
                refuse(dialog)
            elif not dialog.isActiveWindow():
                dialog.activateWindow()
            else:
                seen.append(dialog)
                if isinstance(dialog, QFileDialog):
                    arrow = dialog.findChild(QToolButton, "toParentButton").icon()
                    arrows.append(arrow.pixmap(16).toImage())
                    self.press("Ctrl+A")
                    self.type(waiting.pop(0))
                    self.press("Return")
                else:
                    assert dialog.textFormat() == Qt.TextFormat.PlainText
                    texts.append(dialog.text())
                    self.click(dialog.button(QMessageBox.StandardButton[waiting.pop(0)]))

        poll = QTimer(interval=10)
        poll.timeout.connect(answer)
        give_up = QTimer(interval=PATIENCE_MS)
        give_up.timeout.connect(lambda: refuse(QApplication.activeModalWidget()))
        poll.start()
        give_up.start()
        try:
            act()
        finally:
            poll.stop()
            give_up.stop()
        assert not waiting
        assert not unexpected
        assert all(arrow == theme.icon("arrow-up").pixmap(16).toImage() for arrow in arrows)
        if self.window.isVisible():
            self.take_focus()
        return texts

    # The graph

    @property
    def canvas(self):
        return self.graph.viewport()

    def header(self, node_id):
        return self.graph.mapFromScene(self.graph.mirror.nodes[node_id].pos() + QPointF(70, 16))

    def input(self, node_id, port="particles"):
        return self.graph.mapFromScene(self.graph.mirror.nodes[node_id].inputs[port].centre())

    def output(self, node_id, port="particles"):
        return self.graph.mapFromScene(self.graph.mirror.nodes[node_id].outputs[port].centre())

    def add_node(self, query, at):
        """Returns the new node's id."""
        self.click(self.canvas, at)
        self.press("Tab")
        self.popup(NodeSearch)
        self.type(query)
        self.press("Return")
        (node_id,) = self.window.document.selection
        return node_id

    def overlaps(self):
        """The pairs of nodes that cover each other."""
        items = self.graph.mirror.nodes.items()
        areas = {
            name: item.body().translated(item.pos()) for name, item in items if item.node.type != "frame"
        }
        return [(one, other) for one, other in combinations(areas, 2) if areas[one].intersects(areas[other])]

    def wire(self, start, end):
        self.drag(self.canvas, start, end)

    def select(self, first, *others):
        self.click(self.canvas, self.header(first))
        for node_id in others:
            self.click(self.canvas, self.header(node_id), held=Qt.KeyboardModifier.ShiftModifier)

    # The inspector and the timeline

    @property
    def rows(self):
        sections = self.window.inspector.page.sections.values()
        return {name: row for section in sections for name, row in section.rows.items()}

    def row(self, name):
        """Scrolls to a parameter."""
        for _ in range(3):  # a change of size climbs one layout for each pass
            QApplication.processEvents()
        self.window.inspector.ensureWidgetVisible(self.rows[name])
        return self.rows[name]

    def fill(self, entry, text, then="Return"):
        self.click(entry)
        self.press("Ctrl+A")
        self.type(text)
        if then:
            self.press(then)

    def change_form(self, name, *path):
        self.click(self.row(name).form_button)
        self.choose(*path)

    def scrub(self, start, end):
        ruler = self.window.timeline.ruler
        self.drag(ruler, QPoint(round(ruler.x_of(start)), 16), QPoint(round(ruler.x_of(end)), 16))
        return self.shown_frame()

    # The export dialog

    def open_export(self, format=None):
        self.press("Ctrl+E")
        dialog = self.window.exports.dialog
        self.wait_until(dialog.windowHandle().isExposed)
        self.take_focus(dialog)
        if format:
            self.choose_format(format)
        return dialog

    def choose_format(self, name):
        formats = self.window.exports.dialog.formats
        formats.scrollToItem(formats.entries[name])
        self.click(formats.viewport(), formats.visualItemRect(formats.entries[name]).center())

    def option(self, name):
        options = self.window.exports.dialog.options
        rows = [section.rows for page in options.pages for section in page.sections.values()]
        (row,) = [each[name] for each in rows if name in each]
        for _ in range(3):
            QApplication.processEvents()
        options.ensureWidgetVisible(row)
        return row

    def set_options(self, **values):
        """A switch is flipped, whatever its value."""
        for name, text in values.items():
            field = self.option(name).field
            if hasattr(field, "switch"):
                self.click(field.switch)
            elif hasattr(field, "dropdown"):
                self.pick(field.dropdown, text)
            else:
                self.fill(getattr(field, "parts", [field])[0].entry, text)

    def pick(self, dropdown, text):
        self.click(dropdown)
        view = dropdown.view()
        self.wait_until(view.isVisible)
        for _ in range(dropdown.count()):
            QTest.keyClick(view, Qt.Key.Key_Up)
        for _ in range(dropdown.findText(text)):
            QTest.keyClick(view, Qt.Key.Key_Down)
        QTest.keyClick(view, Qt.Key.Key_Return)

    def previewed(self):
        dialog = self.window.exports.dialog
        self.wait_until(lambda: dialog.is_checked and not dialog.reel.is_growing)
        return dialog.reel

    def exported(self):
        """Waits until the export ends or has a question. Returns what it says."""
        exports = self.window.exports
        self.wait_until(lambda: exports.run and exports.run.state.name not in ("WORKING", "STOPPING"))
        return exports.run.text

    def export(self):
        exports = self.window.exports
        dialog, earlier = exports.dialog, exports.run
        self.click(dialog.export_button)
        self.wait_until(lambda: dialog.is_checked)
        if exports.run is earlier:  # it has only now listed what would be lost
            self.click(dialog.export_button)
        assert exports.run is not earlier, dialog.status.text.text()
        return self.exported()

    # The viewport

    def pixel(self, position):
        viewport = self.window.viewport
        return QPointF(*viewport.view.project(position, viewport.size().toTuple()))

    def click_particle(self, position):
        self.click(self.window.viewport, self.pixel(position))
        self.shown_frame()

    def handle(self, name):
        (found,) = [each for each in self.window.viewport.guides.handles if each.name == name]
        return found

    def pull(self, name, shift, origin):
        """Drags a handle as far as `origin` would go on the screen if it moved by `shift`."""
        start = QPointF(*self.handle(name).pixels[-1].tolist())
        travel = self.pixel([a + b for a, b in zip(origin, shift, strict=True)]) - self.pixel(origin)
        self.drag(self.window.viewport, start, start + travel)
