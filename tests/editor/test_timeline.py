import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

import sparkloom_sim as sl
from editor.driver import RIGHT, chain, small_fountain
from sparkloom_editor.timeline.lanes import HEIGHT
from sparkloom_editor.timeline.tracks import Track
from sparkloom_editor.ui.chooser import Chooser
from sparkloom_sim.document import group_nodes

SHIFT = Qt.KeyboardModifier.ShiftModifier
JET, SPEED = Track("jet"), Track("jet", "speed")


def on_tracks(user, effect):
    user.start_with(effect)
    user.press("Ctrl+2")
    canvas = user.window.tracks.canvas
    user.wait_until(lambda: canvas.width() > 900)
    return canvas


def spot(canvas, track, time):
    return QPointF(canvas.lanes.x_of(time), (canvas.lanes.tracks.index(track) + 0.5) * HEIGHT)


def slide(user, track, start, end):
    canvas = user.window.tracks.canvas
    user.drag(canvas, spot(canvas, track, start), spot(canvas, track, end))


def speed_keys(user):
    return [tuple(key) for key in user.param("jet", "speed").keys]


def keyed_fountain():
    return small_fountain().with_param("jet", "speed", {"keys": [[0, 2], [2, 6], [4, 1]]})


def test_an_emitters_start_and_stop_are_dragged_one_undo_step_each(user):
    on_tracks(user, small_fountain())
    timing = lambda: (user.param("jet", "start"), user.param("jet", "stop"))  # noqa: E731
    slide(user, JET, 0, 1)
    slide(user, JET, 5, 3)
    assert timing() == (1, 3)
    slide(user, JET, 2, 2.5)
    assert timing() == (1.5, 3.5)
    slide(user, JET, 1.5, 4.5)
    assert timing() == pytest.approx((3.5 - 1 / 60, 3.5))
    slide(user, JET, 3.52, 5.03)
    assert user.param("jet", "stop") is None
    assert user.history.count() == 5


def test_dragging_a_later_burst_sets_the_interval(user):
    canvas = on_tracks(user, small_fountain().with_param("jet", "burst", 9).with_param("jet", "rate", 0))
    user.click(canvas, spot(canvas, JET, 1), RIGHT)
    user.choose("Burst Again Here")
    slide(user, JET, 2, 3)
    assert user.param("jet", "repeat") == 1.5
    user.press("End")
    user.shown_frame()
    assert np.flatnonzero(np.diff(user.player.result.counts["jet"]) > 0).tolist() == [89, 179, 269]


def test_tracks_count_from_the_end_of_the_prewarm(user):
    canvas = on_tracks(user, small_fountain().with_setting("prewarm", 2))
    user.player.seek(60)
    user.click(canvas, QPoint(60, 14))
    user.press("K")
    user.search("speed")
    assert speed_keys(user) == [(3, 4, "linear")]
    assert spot(canvas, SPEED, 3).x() == pytest.approx(user.window.tracks.ruler.x_of(60))


def test_keys_are_added_moved_eased_and_deleted(user):
    canvas = on_tracks(user, keyed_fountain())
    user.mouse(QTest.mouseDClick, canvas, spot(canvas, SPEED, 1))
    assert speed_keys(user)[1] == (1, 4, "linear")
    user.drag(canvas, spot(canvas, SPEED, 0.5) - QPointF(0, 10), spot(canvas, SPEED, 2.5) + QPointF(0, 40))
    slide(user, SPEED, 2, 2.5)
    user.click(canvas, spot(canvas, SPEED, 1.5), RIGHT)
    user.choose("Smooth")
    assert speed_keys(user) == [(0, 2, "linear"), (1.5, 4, "smooth"), (2.5, 6, "smooth"), (4, 1, "linear")]
    user.press("Del", "Del")
    assert speed_keys(user) == [(0, 2, "linear"), (4, 1, "linear")]
    user.click(canvas, spot(canvas, SPEED, 0))
    user.click(canvas, spot(canvas, SPEED, 4), held=SHIFT)
    user.press("Del")
    assert user.param("jet", "speed") == 2
    assert user.history.count() == 5


def test_a_key_dragged_past_another_leaves_it_and_escape_abandons(user):
    canvas = on_tracks(user, keyed_fountain())
    slide(user, SPEED, 4, 0)  # it passes exactly over the key at 2 s, and lands on the first
    assert speed_keys(user) == [(0, 1, "linear"), (2, 6, "linear")]
    before = user.effect
    user.hold_and_move(canvas, spot(canvas, SPEED, 2), spot(canvas, SPEED, 3))
    assert user.effect != before
    user.press("Esc")
    user.mouse(QTest.mouseRelease, canvas, spot(canvas, SPEED, 3))
    assert (user.effect, user.history.count()) == (before, 1)


def test_a_new_key_holds_what_the_simulation_had_there(user):
    effect = small_fountain().with_param("jet", "colour", {"keys": [[0, "#f00", [0, 2]], [4, "#00f"]]})
    user.start_with(effect, frame=60)
    user.select("jet")
    user.press("K", "Shift+Right")
    added = user.param("jet", "colour").keys[1]
    expected = sl.Simulation(effect).inspect.values("jet", 60)["colour"]
    assert (added.time, user.player.number) == (1, 240)
    np.testing.assert_allclose(list(bytes.fromhex(added.value[1:])), np.multiply(expected, 255), atol=0.5)


def test_a_key_is_added_to_an_animated_value_inside_a_group(user):
    effect, instance = group_nodes(keyed_fountain(), ["jet", "gravity"], "Jet")
    user.start_with(effect, frame=60)
    user.select(instance)
    user.press("Ctrl+Down")
    user.select("jet")
    user.press("K")
    assert [key.time for key in user.effect.group("Jet").node("jet").params["speed"].keys] == [0, 1, 2, 4]


@pytest.mark.parametrize("start", [sl.Range(1, 2), {"keys": [[0, 1], [2, 3]]}])
def test_a_track_has_its_menu_whatever_form_the_start_has(user, start):
    canvas = on_tracks(user, chain(("jet", "emitter", {}), ("blast", "blast_wave", {"start": start})))
    user.click(canvas, spot(canvas, Track("blast"), 3), RIGHT)
    assert [action.text() for action in user.popup(QMenu).actions()] == ["Animate a Value…"]


def test_a_keyed_value_is_called_what_the_inspector_calls_it(user):
    user.start_with(small_fountain().with_node("camera", "camera"))
    told = []
    user.window.document.told.connect(told.append)
    user.select("camera")
    user.press("Shift+K")
    assert "Field of view" in [option.title for option in user.popup(Chooser).found]
    user.search("field")
    assert told[-1].startswith("Keyed Field of view")


def test_zooming_keeps_the_time_under_the_pointer(user):
    on_tracks(user, small_fountain())
    ruler = user.window.tracks.ruler
    under = ruler.axis.number_at(ruler.rect().center().x())
    user.turn_wheel(ruler, 5)
    first, last = ruler.axis.span
    assert last - first < 150
    user.click(ruler)
    assert user.player.number == round(under)
    user.press("\\")
    assert ruler.axis.span == (0, 300)


@pytest.mark.parametrize(("key", "direction"), [("Space", 1), ("J", -1)])
def test_playing_goes_round_the_loop_range_in_either_direction(user, key, direction):
    user.start_with(small_fountain())
    ruler, seen = user.window.timeline.ruler, []
    user.drag(ruler, QPointF(ruler.x_of(100), 16), QPointF(ruler.x_of(150), 16), held=SHIFT)
    user.drag(ruler, QPointF(ruler.x_of(150), 16), QPointF(ruler.x_of(130), 16))
    assert user.player.loop_range == (100, 130)
    user.player.answered.connect(lambda result: seen.append(result.frame.number))
    user.press(key)
    user.wait_until(lambda: np.any(np.diff(seen) * direction < -15) and np.any(np.diff(seen) * direction > 0))
    assert 100 <= min(seen) <= max(seen) <= 130
    user.press("L")
    user.wait_until(lambda: not user.player.is_playing)
    assert user.player.number == (130 if direction > 0 else 100)


def test_the_loop_range_is_marked_by_keys_and_shrinks_with_the_timeline(user):
    user.start_with(small_fountain(), frame=30)
    user.press("I", "End", "Left", "O")
    assert user.player.loop_range == (30, 299)
    user.window.document.edit("Shorten", lambda effect: effect.with_setting("duration", 1))
    assert user.player.loop_range == (30, 60)
    user.press("Shift+L")
    assert user.player.loop_range is None
