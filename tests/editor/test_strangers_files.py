"""Effects that were made elsewhere."""

import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import QAbstractButton, QApplication, QGraphicsTextItem, QGraphicsView, QLabel

import sparkloom_sim as sl
from editor.driver import small_fountain
from sparkloom_sim.document import group_nodes

TAG = "<b>R&D"  # markup, and the mark of a shortcut


def test_nodes_of_a_missing_plug_in_are_saved_as_they_were(user, tmp_path):
    data = sl.to_dict(small_fountain())
    strange = [
        {"id": "swirl", "type": "acme_swirl", "at": [5, 400], "params": {"odd": [1.5, {"a": None}]}},
        {"id": "gauge", "type": "acme_gauge", "name": "Gauge", "muted": True, "at": [300, 400], "params": {}},
    ]
    wires = [["gauge.reading", "jet.speed"], ["jet.on_death", "swirl.kick"], ["swirl.out", "gauge.in"]]
    path = tmp_path / "theirs.json"
    path.write_text(json.dumps(data | {"nodes": data["nodes"] + strange, "links": data["links"] + wires}))
    user.window.files.open(path)
    user.press("Space")
    user.window.document.select(["swirl"])
    user.window.document.edit("Edit", lambda effect: effect.with_param("jet", "rate", 7))
    user.press("Ctrl+S")
    saved = json.loads(path.read_text())
    assert saved["nodes"][0]["params"]["rate"] == 7
    assert saved["nodes"][-2:] == strange and all(wire in saved["links"] for wire in wires)


def as_shown(text):
    """By Qt, where it guesses whether a text is markup."""
    return QTextDocumentFragment.fromHtml(text).toPlainText() if GuiQt.mightBeRichText(text) else text


def texts(window):
    """What each label, button, menu item, tooltip and title shows."""
    for widget in QApplication.allWidgets():
        yield widget, as_shown(widget.toolTip())
        yield widget, widget.windowTitle()
        if isinstance(widget, QLabel):
            yield widget, (str if widget.textFormat() == Qt.TextFormat.PlainText else as_shown)(widget.text())
    for item in (*window.findChildren(QAction), *window.findChildren(QAbstractButton)):
        yield item, "&".join(part.replace("&", "") for part in item.text().split("&&"))
        if isinstance(item, QAction) and item.toolTip() != item.iconText():
            yield item, as_shown(item.toolTip())
    for item in (item for view in window.findChildren(QGraphicsView) for item in view.items()):
        yield item, as_shown(item.toolTip())
        if isinstance(item, QGraphicsTextItem):
            yield item, item.toPlainText()


def test_names_and_notes_show_as_they_were_typed(user, tmp_path):
    effect = small_fountain().with_name(TAG).with_node(TAG, "parameter", name=TAG)
    effect = effect.with_link(sl.Link(TAG, "value", "jet", "speed"))
    effect = effect.with_node("note", "note", text=TAG).with_node("box", "frame")
    effect = effect.with_node("mesh", "mesh_collider", mesh=f"{TAG}.obj").with_node(
        "sum", "expression", text=TAG
    )
    effect = effect.with_node("inner", "parameter", name=TAG).with_node("port", "drag")
    effect, _ = group_nodes(effect, ["inner", "port"], TAG)
    for each in effect.nodes:
        effect = effect.with_node_name(each.id, TAG)
    data = sl.to_dict(effect, tmp_path)
    data["nodes"].append({"id": "strange", "type": TAG})
    data["links"].append([f"strange.{TAG}", "jet.size"])
    (tmp_path / f"{TAG}.json").write_text(json.dumps(data))
    window, seen = user.window, set()
    window.files.open(tmp_path / f"{TAG}.json")
    user.press("Space")
    user.shown_frame()
    for each in (*user.effect.nodes, None):
        window.document.select([each.id] if each else [])
        QApplication.processEvents()
        seen |= {(type(owner).__name__, text) for owner, text in texts(window)}
    mentions = {(owner, text) for owner, text in seen if "r&d" in text.lower() or "RD" in text}
    assert len({owner for owner, _ in mentions}) >= 6
    assert {(owner, text) for owner, text in mentions if TAG.lower() not in text.lower()} == set()
