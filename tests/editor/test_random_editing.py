"""Whatever is done, undone and redone, the graph view, the inspector and the document agree."""

import os
import random

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from editor.driver import small_fountain
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.outline import outlines
from sparkloom_editor.graph.wire_items import WireItem
from sparkloom_editor.inspector.compound import TupleField
from sparkloom_editor.inspector.field import ChoiceField, ToggleField, WireField
from sparkloom_editor.inspector.keys import PointsField
from sparkloom_editor.inspector.numbers import NumberEntry, NumberField
from sparkloom_editor.ui.chooser import Chooser
from sparkloom_editor.ui.prompt import Prompt

SEED = int(os.environ.get("SPARKLOOM_TEST_SEED", "2"))
STEPS = 100
KEYS = [
    "Del",
    "Ctrl+D",
    "Ctrl+X",
    "Ctrl+V",
    "M",
    "S",
    "F2",
    "Ctrl+G",
    "Ctrl+G",
    "Ctrl+Shift+G",
    "Ctrl+Down",
    "Ctrl+Down",
    "Ctrl+Up",
    "Ctrl+J",
    "Ctrl+L",
    "Shift+I",
    "Tab",
    "Tab",
    "Ctrl+R",
]


def shown_by(field):
    match field:
        case NumberField():
            return field.entry.value
        case PointsField():
            return field.canvas.keys
        case TupleField():
            return tuple(map(shown_by, field.parts))
        case ChoiceField():
            return field.dropdown.currentText().lower().replace(" ", "_")
        case ToggleField():
            return field.switch.isChecked()
        case WireField():
            return "wire"
        case None:
            return None
    return field.entry.toPlainText() if hasattr(field.entry, "toPlainText") else field.entry.text()


def check_agreement(user):
    document, mirror = user.window.document, user.graph.mirror
    graph = document.effect.group(document.group_names[-1]) if document.scope else document.effect
    items = user.graph.scene().items()
    nodes, wires = ([item for item in items if isinstance(item, kind)] for kind in (NodeItem, WireItem))
    assert sorted((item.node for item in nodes), key=lambda node: node.id) == sorted(
        graph.nodes, key=lambda node: node.id
    )
    assert {item.node.id: item.outline for item in nodes} == outlines(graph)
    assert all(item.pos() == QPointF(*item.node.at) for item in nodes)
    assert sorted(item.link for item in wires) == sorted(graph.links)
    for item in wires:
        assert item.output_port is mirror.nodes[item.link.source].outputs[item.link.output]
        assert item.input_port is mirror.nodes[item.link.target].inputs[item.link.input]
        assert item.input_port.centre() in (item.path().pointAtPercent(0), item.path().pointAtPercent(1))
    assert {document.full_id(item.node.id) for item in nodes if item.isSelected()} == document.selection

    first = graph.node(document.selected[0]) if document.selected else None
    wired = graph.wired_inputs(first.id) if first else ()
    values = first.params if first else {"name": document.effect.name, **vars(document.effect.settings)}
    if len(document.selected) == 1:
        relevant = {param.name for param in first.declaration.relevant(values, wired)}
        assert set(user.rows) == relevant | (wired & values.keys())
    for name, row in user.rows.items():
        value = "wire" if name in wired else values[name]
        value = (value.low, value.high) if isinstance(value, sl.Range) else getattr(value, "keys", value)
        assert shown_by(row.field) == value, name


class Fidget:
    def __init__(self, user, seed):
        self.user, self.chance = user, random.Random(seed)

    def node(self):
        return self.chance.choice(sorted(self.user.graph.mirror.nodes))

    def spot(self):
        return QPoint(self.chance.randrange(200, 800), self.chance.randrange(45, 160))

    def select(self):
        self.user.select(*[self.node() for _ in range(self.chance.choice([1, 1, 2, 3]))])

    def move(self):
        self.user.drag(self.user.canvas, self.user.header(self.node()), self.spot())

    def wire(self):
        items = [item for _, item in sorted(self.user.graph.mirror.nodes.items())]
        ends = [
            [
                self.user.graph.mapFromScene(socket.centre())
                for item in items
                for socket in getattr(item, side).values()
            ]
            for side in ("outputs", "inputs")
        ]
        self.user.wire(*(self.chance.choice([*points, self.spot()]) for points in ends))

    def command(self):
        if self.chance.random() < 0.5:
            self.select()
        self.user.press(self.chance.choice(KEYS))

    def type_number(self):
        entries = [
            (name, entry)
            for name, row in self.user.rows.items()
            for entry in row.findChildren(NumberEntry)
            if entry.isVisible()
        ]
        # A longer or finer simulation would only make the test slow.
        if entries := [each for each in entries if each[0] not in ("fps", "substeps", "prewarm", "duration")]:
            name, entry = self.chance.choice(entries)
            self.user.row(name)
            self.user.fill(entry, self.chance.choice(["0", "2", "*2", "-1", "0.5", "x"]))

    def change_form(self):
        if names := [
            name for name, row in self.user.rows.items() if row.param.modes >= {"range", "keys", "wire"}
        ]:
            forms = [
                "Constant",
                "Random Range",
                "Keyframes",
                "Wire From…",
                "Expose as a Parameter",
                "Reset to Default",
            ]
            self.user.change_form(self.chance.choice(names), self.chance.choice(forms))

    def undo(self):
        self.user.press(*["Ctrl+Z"] * self.chance.randint(1, 3))

    def redo(self):
        self.user.press(*["Ctrl+Y"] * self.chance.randint(1, 3))

    def acts(self):
        edits = [self.select, self.move, self.wire, *[self.command] * 4, self.type_number, self.change_form]
        return [*edits, self.undo, self.redo]

    def act(self):
        self.user.press("A")
        self.chance.choice(self.acts() if self.user.graph.mirror.nodes else [self.undo])()
        self.tidy_up()

    def tidy_up(self):
        """Answers whatever has popped up."""
        popup = QApplication.activePopupWidget()
        if isinstance(popup, Chooser):
            self.user.press(*["Down"] * self.chance.randrange(len(popup.found) or 1), "Return")
        elif isinstance(popup, Prompt):
            self.user.answer(f"name {self.chance.randrange(5)}")
        while popup := QApplication.activePopupWidget():
            popup.close()
        self.user.graph.setFocus()


def test_random_edits_undos_and_redos_leave_everything_in_agreement(user, clipboard):
    user.start_with(small_fountain())
    fidget, history = Fidget(user, SEED), user.history
    after = {None: user.effect}  # by the last step that is done
    for _ in range(STEPS):
        fidget.act()
        check_agreement(user)
        assert after.setdefault(history.command(history.index() - 1), user.effect) == user.effect
    assert len({history.text(index) for index in range(history.count())}) >= 6
    assert sl.from_dict(sl.to_dict(user.effect)) == user.effect
    while history.canUndo():
        user.press("Ctrl+Z")
        check_agreement(user)
    assert user.effect == after[None]
