import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import sparkloom_sim as sl
from editor.driver import MIDDLE, chain, small_fountain, stream
from sparkloom_editor.graph.layout import tidied
from sparkloom_editor.graph.search import NodeSearch, type_options
from sparkloom_editor.ui.chooser import ranked
from sparkloom_sim.document import from_dict, to_dict
from sparkloom_sim.nodes import catalogue

EMPTY_SPOT = QPoint(30, 8)


def search(query):
    return [option.run() for option in ranked(type_options(catalogue().values(), lambda kind: kind), query)]


@pytest.mark.parametrize("kind", catalogue().values(), ids=catalogue())
def test_search_puts_a_type_first_for_its_own_name(application, kind):
    assert search(kind.label)[0] is kind


def test_search_takes_either_spelling_and_any_text(application):
    assert catalogue()["colour_over_life"] in search("color")
    assert search("color") == search("Colour") == search("colou")
    assert search("([\\") == []


def test_search_follows_arrow_keys_and_escape(user):
    user.press("Tab")
    user.popup(NodeSearch)
    user.type("over life")
    user.press("Down", "Return")
    assert [node.type for node in user.effect.nodes] == [search("over life")[1].type]
    user.press("Shift+A")
    user.popup(NodeSearch)
    user.type("zzzz")
    user.press("Return", "Esc")
    assert len(user.effect.nodes) == 1


def test_no_nodes_overlap_in_a_preset_as_saved_or_tidied(user):
    for name, path in sl.presets().items():
        for effect in (sl.load(path), tidied(sl.load(path))):
            user.window.files.adopt(effect, None)
            assert user.overlaps() == [], name


def test_laying_out_is_not_a_change_but_moving_is_one_step(user):
    user.start_with(small_fountain())
    before = user.effect
    assert [node.at[0] for node in before.nodes] == sorted({node.at[0] for node in before.nodes})
    assert user.history.isClean()
    user.drag(user.canvas, user.header("floor"), user.header("floor") + QPoint(0, 50))
    assert user.effect.node("floor").at[1] > before.node("floor").at[1] + 45
    user.press("Ctrl+Z")
    assert user.effect == before
    assert user.graph.mirror.nodes["floor"].pos() == QPointF(*before.node("floor").at)


@pytest.mark.parametrize(
    ("start", "end", "reason"),
    [
        (("output", "floor", "on_hit"), ("input", "draw"), "gives events, but 'particles' takes particles"),
        (("output", "draw"), ("input", "gravity"), "circle"),
        (("output", "jet"), ("output", "floor"), "both outputs"),
        (("output", "floor", "on_hit"), ("header", "gravity"), "Gravity has no input for events"),
    ],
)
def test_a_wrong_wire_is_refused_with_the_reason(user, start, end, reason):
    user.start_with(small_fountain())
    user.wire(*(getattr(user, side)(*place) for side, *place in (start, end)))
    assert reason in user.window.toast.text()
    assert user.window.toast.isVisible()
    assert user.history.count() == 0
    assert set(user.graph.mirror.wires) == set(small_fountain().links)


def test_wires_are_replaced_moved_and_removed(user):
    user.start_with(small_fountain())
    links = set(user.effect.links)
    user.wire(user.output("jet"), user.header("floor"))
    assert set(user.effect.links) ^ links == {stream("jet", "gravity"), stream("jet", "floor")}
    user.press("Ctrl+Z")
    user.wire(user.input("shrink"), user.input("draw"))
    assert set(user.effect.links) ^ links == {stream("cool", "shrink"), stream("cool", "draw")}
    user.press("Ctrl+Z")
    user.wire(user.input("draw"), EMPTY_SPOT)
    assert set(user.effect.links) ^ links == {stream("shrink", "draw")}
    user.press("Ctrl+Z")
    user.click(user.canvas, (user.output("jet") + user.input("gravity")) / 2)
    user.press("Del")
    assert set(user.effect.links) ^ links == {stream("jet", "gravity")}
    assert set(user.graph.mirror.wires) == set(user.effect.links)


@pytest.mark.parametrize("key", ["Esc", "Ctrl+Z"])
def test_a_wire_in_hand_is_dropped_by_escape_and_by_undo(user, key):
    user.start_with(small_fountain())
    user.add_node("drag", EMPTY_SPOT)
    user.hold_and_move(user.canvas, user.output("drag"), user.input("floor"))
    user.press(key)
    user.mouse(QTest.mouseRelease, user.canvas, user.input("floor"))
    assert user.effect.links == small_fountain().links


def test_wiring_a_trigger_gives_a_burst_in_the_same_step(user):
    user.start_with(small_fountain().with_node("splash", "emitter", burst=0))
    user.wire(user.output("floor", "on_hit"), user.input("splash", "trigger"))
    assert user.param("splash", "burst") > 0
    user.press("Ctrl+Z")
    assert user.param("splash", "burst") == 0
    assert user.effect.links == small_fountain().links


def test_rubber_band_and_shift_select_several(user):
    user.start_with(small_fountain())
    user.drag(user.canvas, QPoint(5, 5), user.header("gravity"))
    user.click(user.canvas, user.header("draw"), held=Qt.KeyboardModifier.ShiftModifier)
    assert user.window.document.selection == {"jet", "gravity", "draw"}
    user.press("Del")
    assert set(user.effect.by_id) == set(user.graph.mirror.nodes) == {"floor", "cool", "shrink"}


def test_panning_and_zooming_edit_nothing_and_zoom_has_limits(user):
    user.start_with(small_fountain())
    home = user.header("floor")
    user.drag(user.canvas, home, home + QPoint(60, 30), MIDDLE)
    assert (user.header("floor") - home - QPoint(60, 30)).manhattanLength() <= 4
    for _ in range(3):
        user.turn_wheel(user.canvas, -20)
    assert 0.1 < user.graph.transform().m11() < 0.2
    user.press("A")
    assert user.header("floor") == home
    assert user.history.count() == 0


def test_a_problem_shows_on_its_node_until_it_is_mended(user):
    user.start_with(chain(("jet", "emitter", {})).with_node("draw", "sprites"))
    nodes = user.graph.mirror.nodes
    expected = sl.Simulation(user.effect).diagnostics
    assert expected
    for problem in expected:
        assert problem in nodes[problem.node].problems
    user.wire(user.output("jet"), user.input("draw"))
    user.shown_frame()
    assert not any(item.problems for item in nodes.values())


def test_an_unknown_node_is_marked_keeps_its_wires_and_is_saved(user, tmp_path):
    data = to_dict(small_fountain())
    data["nodes"][1] |= {"type": "<b>future</b>", "params": {"odd": [1, {"a": None}]}}
    user.start_with(from_dict(data))
    item = user.graph.mirror.nodes["gravity"]
    assert item.problems
    assert "<b>" not in item.toolTip()
    assert set(user.graph.mirror.wires) == set(small_fountain().links)
    user.select("gravity")
    assert user.rows == {}
    user.through_dialogs(lambda: user.press("Ctrl+S"), "kept.json")
    saved = sl.load(tmp_path / "kept.json")
    assert saved.node("gravity").params == {"odd": [1, {"a": None}]}
    assert saved.links == small_fountain().links


def test_a_value_wire_dropped_on_a_node_picks_a_parameter_whose_port_shows_while_wired(user):
    user.start_with(small_fountain().with_node("dice", "random"))
    user.wire(user.output("dice", "value"), user.header("jet"))
    user.search("spe")
    assert sl.Link("dice", "value", "jet", "speed") in user.graph.mirror.wires
    assert list(user.graph.mirror.nodes["jet"].inputs) == ["trigger", "speed"]
    user.wire(user.input("jet", "speed"), EMPTY_SPOT)
    assert list(user.graph.mirror.nodes["jet"].inputs) == ["trigger"]
    assert set(user.graph.mirror.wires) == set(small_fountain().links)


def test_a_stroke_cuts_the_wires_that_it_crosses(user):
    user.start_with(small_fountain())
    middle = (user.output("jet") + user.input("gravity")) / 2
    held = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ShiftModifier
    user.drag(user.canvas, middle - QPoint(0, 30), middle + QPoint(0, 60), held=held)
    assert set(small_fountain().links) - set(user.effect.links) == {stream("jet", "gravity")}


def test_tidying_puts_a_child_right_of_its_trigger_and_copes_with_a_circle_of_events():
    effect = small_fountain().with_node("splash", "emitter")
    effect = effect.with_link(sl.Link("floor", "on_hit", "splash", "trigger"))
    assert tidied(effect).node("splash").at[0] > tidied(effect).node("floor").at[0]
    circle = tidied(effect.with_link(sl.Link("splash", "on_death", "jet", "trigger")))
    assert len({node.at for node in circle.nodes}) == len(circle.nodes)
