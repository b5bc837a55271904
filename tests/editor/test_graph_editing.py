"""The gestures and commands that build a graph quickly."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import sparkloom_sim as sl
from editor.driver import chain, small_fountain, stream
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.search import NodeSearch
from sparkloom_editor.window import EditorWindow

FOUNTAIN = ["jet", "gravity", "floor", "cool", "shrink", "draw"]
EMPTY_SPOT = QPoint(300, 12)


@pytest.fixture
def user(user):
    user.start_with(small_fountain(), frame=30)
    return user


def path(user, emitter="jet"):
    user.shown_frame()
    return user.player.result.paths[emitter]


def test_a_new_effect_is_a_chain_that_draws_without_problems(user):
    user.press("Ctrl+N")
    user.player.pause()
    user.player.seek(30)
    (layer,) = user.shown_frame().layers
    assert len(layer.particles) > 0
    assert user.player.result.problems == ()


def test_a_wire_dropped_on_nothing_offers_what_fits_and_connects_it(user):
    user.wire(user.output("floor", "on_hit"), EMPTY_SPOT)
    assert [option.title for option in user.popup(NodeSearch).found] == ["Emitter"]
    user.press("Return")
    assert sl.Link("floor", "on_hit", "emitter", "trigger") in user.effect.links
    assert user.param("emitter", "burst") > 0
    user.press("Ctrl+Z", "A")
    user.wire(user.output("gravity"), EMPTY_SPOT)
    user.search("wind")
    assert path(user) == ["jet", "gravity", "drag", *FOUNTAIN[2:]]
    assert user.overlaps() == []
    assert user.history.count() == 1


def test_value_nodes_show_their_inputs_and_take_a_new_source(user):
    user.start_with(small_fountain().with_node("sum", "maths").with_node("when", "condition_event"))
    assert list(user.graph.mirror.nodes["sum"].inputs) == ["a", "b"]
    assert "condition" in user.graph.mirror.nodes["when"].inputs
    user.wire(user.input("sum", "b"), EMPTY_SPOT)
    user.search("time")
    assert sl.Link("time", "value", "sum", "b") in user.effect.links


def test_a_node_dropped_on_a_wire_goes_into_it_in_one_step(user):
    user.start_with(small_fountain().with_node("air", "drag"))
    before = user.effect
    user.drag(user.canvas, user.header("air"), (user.output("gravity") + user.input("floor")) / 2)
    assert path(user) == ["jet", "gravity", "air", *FOUNTAIN[2:]]
    assert user.overlaps() == []
    user.press("Ctrl+Z")
    assert user.effect == before


def test_a_node_is_inserted_after_the_selection_or_on_a_wire(user):
    user.select("jet")
    user.press("Shift+I")
    user.search("turb")
    user.press("A")
    user.mouse(QTest.mouseDClick, user.canvas, (user.output("shrink") + user.input("draw")) / 2)
    user.search("opacity")
    assert path(user) == ["jet", "turbulence", *FOUNTAIN[1:5], "opacity_over_life", "draw"]
    assert user.overlaps() == []


def test_deleting_heals_every_stream_that_passed_through(user):
    user.start_with(small_fountain().with_node("other", "emitter").with_link(stream("other", "floor")))
    user.select("gravity", "floor", "shrink")
    user.press("Del")
    assert set(user.effect.links) == {stream("jet", "cool"), stream("other", "cool"), stream("cool", "draw")}


def test_duplicates_keep_their_values_and_inner_wires_and_cover_nothing(user):
    user.select("cool", "shrink")
    user.press("Ctrl+D")
    assert user.window.document.selection == {"cool_2", "shrink_2"}
    assert set(user.effect.links) - set(small_fountain().links) == {stream("cool_2", "shrink_2")}
    assert user.effect.node("cool_2").params == user.effect.node("cool").params
    assert user.overlaps() == []


def test_nodes_paste_into_another_window_with_their_files(user, clipboard, tmp_path):
    user.start_with(small_fountain().with_param("draw", "texture", tmp_path / "art" / "dot.png"))
    user.select("shrink", "draw")
    user.press("Ctrl+X")
    assert list(user.effect.by_id) == FOUNTAIN[:4]
    other = EditorWindow("numpy")
    other.graph_actions.paste.trigger()
    pasted = other.document.effect
    other.shut_down()
    other.deleteLater()
    assert pasted.links == (stream("shrink", "draw"),)
    assert pasted.node("draw").params["texture"] == str(tmp_path / "art" / "dot.png")


@pytest.mark.parametrize(
    "text", ["", "123", "[" * 100_000, '{"format": "sparkloom-effect", "nodes": [7]}'], ids=len
)
def test_pasting_anything_else_is_refused(user, clipboard, text):
    clipboard.setText(text)
    user.press("Ctrl+V")
    assert user.window.toast.isVisible()
    assert user.history.count() == 0


def test_mute_is_an_edit_and_solo_only_hides(user):
    falling = user.shown_frame()["jet"].position[:, 1].max()
    user.select("gravity")
    user.press("M")
    assert user.shown_frame()["jet"].position[:, 1].max() > falling
    user.press("M")
    assert not user.effect.node("gravity").muted

    user.start_with(small_fountain().with_node("other", "emitter").with_link(stream("other", "shrink")), 30)
    for node_id, drawn in (("floor", {"jet"}), ("other", {"other"}), ("shrink", {"jet", "other"})):
        user.select(node_id)
        user.press("S")
        assert {layer.emitter for layer in user.shown_frame().layers} == drawn
    user.select("other")
    user.press("S")
    user.click(user.window.graph_actions.trail.parts[0])
    assert len(user.shown_frame().layers) == 2
    assert user.history.isClean()


def test_nodes_count_the_particles_that_pass_through_them(user):
    frame = user.start_with(
        small_fountain().with_node("other", "emitter").with_link(stream("other", "draw")), 30
    )
    nodes = user.graph.mirror.nodes
    assert len(frame["jet"]) < frame.count
    user.wait_until(lambda: (nodes["floor"].count, nodes["draw"].count) == (len(frame["jet"]), frame.count))


def test_a_renamed_node_keeps_its_id_and_is_found_by_name(user):
    user.select("floor")
    user.press("F2")
    user.answer("<b>Wet ground")
    assert user.effect.node("floor").name == user.window.inspector.heading.title.text() == "<b>Wet ground"
    user.select("jet")
    user.press("Ctrl+F")
    user.search("ground")
    assert user.window.document.selection == {"floor"}
    middle = user.graph.mapToScene(user.canvas.rect().center())
    assert user.graph.mirror.nodes["floor"].sceneBoundingRect().contains(middle)


def test_a_frame_carries_its_nodes_resizes_and_survives_tidying(user):
    user.select("gravity", "floor")
    user.press("Ctrl+J")
    user.answer("Physics")
    user.press("A")
    before = user.effect
    user.drag(user.canvas, user.header("frame"), user.header("frame") + QPoint(0, 40))
    moved = {node.id: node.at[1] - before.node(node.id).at[1] for node in user.effect.nodes}
    assert moved["gravity"] == moved["floor"] == moved["frame"] > 30
    assert moved["jet"] == 0
    user.press("Ctrl+L")
    item = user.graph.mirror.nodes["frame"]
    inside = [
        name
        for name, each in user.graph.mirror.nodes.items()
        if item.sceneBoundingRect().contains(each.sceneBoundingRect())
    ]
    assert set(inside) == {"frame", "gravity", "floor"}
    steps, height = user.history.count(), user.param("frame", "height")
    corner = user.graph.mapFromScene(item.pos() + item.grip().center())
    user.drag(user.canvas, corner, corner + QPoint(0, 20))
    assert user.param("frame", "height") >= height + 18
    assert user.history.count() == steps + 1


def test_a_note_is_typed_as_soon_as_it_is_added(user):
    user.context_menu(user.canvas, EMPTY_SPOT, "Add Note")
    user.type("same as mist")  # each of s, a and m is also a shortcut
    user.press("Return")
    user.type("ok")
    user.press("Esc")
    assert user.param("note", "text") == "same as mist\nok"
    user.press("Ctrl+Z")
    assert user.param("note", "text") == ""


def test_a_group_is_made_opened_given_a_parameter_reused_and_undone(user):
    document, count = user.window.document, user.shown_frame().count
    user.select("gravity", "floor")
    user.press("Ctrl+G")
    user.answer("Fall")
    assert path(user) == ["jet", "fall/gravity", "fall/floor", *FOUNTAIN[3:]]
    user.mouse(QTest.mouseDClick, user.canvas, user.header("fall"))
    assert {"gravity", "floor"} < user.graph.mirror.nodes.keys()
    user.wait_until(lambda: user.graph.mirror.nodes["floor"].count == count)
    user.select("floor")
    assert document.selection == {"fall/floor"}
    user.change_form("restitution", "Expose as a Parameter")
    user.press("Ctrl+Up")
    user.fill(user.row("restitution").field.entry, "0.125")
    user.add_node("fall", EMPTY_SPOT)
    assert user.effect.node("fall_2").type == "group:Fall"
    assert user.param("fall", "restitution") == 0.125 != user.param("fall_2", "restitution")

    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert document.scope == ("fall",)  # where that edit was made
    user.press("Ctrl+Z")
    assert list(document.graph.by_id) == FOUNTAIN
    user.press("Ctrl+Y", "A")
    user.select("fall")
    user.press("Ctrl+Shift+G")
    assert path(user) == FOUNTAIN
    assert user.overlaps() == []
    user.menu("Graph", "Remove Unused Groups")
    assert not user.effect.groups


def test_a_problem_inside_a_group_shows_on_it_and_f8_goes_there(user):
    user.start_with(chain(("jet", "emitter", {}), ("rock", "mesh_collider", {}), ("draw", "sprites", {})))
    assert user.graph.mirror.nodes["rock"].problems
    user.select("rock")
    user.press("Ctrl+G")
    user.answer("Scenery")
    user.shown_frame()
    assert user.graph.mirror.nodes["scenery"].problems
    user.press("Esc", "F8")
    assert user.window.document.selection == {"scenery/rock"}
    assert user.window.inspector.heading.problems


def test_an_effect_file_dropped_on_the_graph_is_placed(user, tmp_path):
    sl.save(small_fountain(), tmp_path / "other.json")
    assert not user.drop_file(user.canvas, tmp_path / "other.txt")
    assert user.drop_file(user.canvas, tmp_path / "other.json")
    user.fill(user.row("start").field.entry, "0.25")
    frame = user.shown_frame()
    assert 0 < len(frame["effect/jet"]) < len(frame["jet"])


def test_a_command_brings_the_graph_to_the_front_and_keeps_what_was_being_typed(user):
    user.select("jet")
    user.press("Ctrl+2")
    user.fill(user.row("rate").field.entry, "none")
    assert (user.graph.isVisible(), user.window.toast.isVisible()) == (False, True)
    user.fill(user.row("rate").field.entry, "7", then="Ctrl+G")
    user.answer("Source")
    assert user.graph.isVisible()
    assert user.effect.group("Source").node("jet").params["rate"] == 7


def test_escape_puts_a_dragged_node_back(user):
    home = user.graph.mirror.nodes["floor"].pos()
    user.hold_and_move(user.canvas, user.header("floor"), user.header("floor") + QPoint(0, 50))
    user.press("Esc")
    user.mouse(QTest.mouseMove, user.canvas, QPointF(500, 200))
    user.mouse(QTest.mouseRelease, user.canvas, QPointF(500, 200), Qt.MouseButton.LeftButton)
    assert user.graph.mirror.nodes["floor"].pos() == home
    assert user.history.count() == 0


def test_an_edit_touches_only_the_items_that_it_changes(user, monkeypatch):
    items, wires, shown = dict(user.graph.mirror.nodes), dict(user.graph.mirror.wires), []
    show_node = NodeItem.show_node
    monkeypatch.setattr(
        NodeItem, "show_node", lambda item, node: (shown.append(node.id), show_node(item, node))
    )
    user.select("jet")
    user.fill(user.row("rate").field.entry, "7")
    assert shown == ["jet"]
    user.wire(user.input("draw"), EMPTY_SPOT)
    assert shown == ["jet", "draw", "shrink"]
    del wires[stream("shrink", "draw")]
    assert (user.graph.mirror.nodes, user.graph.mirror.wires) == (items, wires)


def test_a_group_is_renamed_for_every_copy_from_outside_or_inside(user):
    user.select("gravity", "floor")
    user.press("Ctrl+G")
    user.answer("Fall")
    before = user.shown_frame()["jet"].position.copy()
    user.press("Ctrl+D", "Ctrl+G")
    user.answer("Outer")
    user.press("A")
    user.select("fall")
    user.press("Shift+F2")
    user.answer("<b>Drop")
    assert list(user.effect.groups) == ["<b>Drop", "Outer"]
    for graph in (user.effect, user.effect.group("Outer")):
        assert "group:<b>Drop" in [node.type for node in graph.nodes if node.declaration]
    assert (user.shown_frame()["jet"].position == before).all()

    user.press("Ctrl+Down")
    for name in ("Sink", "Outer", ""):  # only the first is allowed
        user.press("Shift+F2", "Backspace")
        user.answer(name)
        assert user.window.document.group_names == ("Sink",)
    assert sl.from_dict(sl.to_dict(user.effect)) == user.effect
    user.press("Ctrl+Z", "Ctrl+Z")
    assert list(user.effect.groups) == ["Fall", "Outer"]


def test_enlarged_the_graph_shows_all_of_a_big_preset_and_the_viewport_still_plays(user):
    user.start_with(sl.load(sl.presets()["campfire"]))
    viewport, size = user.window.viewport, user.window.size()
    usual = viewport.geometry()
    user.click(user.window.workspace.enlarge_button)
    user.wait_until(lambda: user.graph.height() > 570)
    assert user.graph.transform().m11() > 0.55 and user.window.size() == size
    assert viewport.isVisible() and viewport.mapTo(user.window, QPoint()).x() > user.graph.width()
    assert viewport.grabFramebuffer().pixelColor(viewport.rect().center()).red() > 100
    user.click(user.window.workspace.enlarge_button)
    user.wait_until(lambda: viewport.geometry() == usual)
