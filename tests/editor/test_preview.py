import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import sparkloom_sim as sl
from editor.driver import RIGHT, chain, small_fountain
from sparkloom_render import View


class SlowSeeks:
    """Holds each seek, as a heavy effect would, until it is let through or interrupted."""

    def __init__(self, monkeypatch):
        self.started, self.interrupted = [], []
        self.passes = threading.Semaphore(0)
        real_seek = sl.Simulation.seek

        def seek(simulation, number, interrupt=None):
            self.started.append(number)
            while not interrupt():
                if self.passes.acquire(timeout=0.005):
                    return real_seek(simulation, number, interrupt)
            self.interrupted.append(number)
            raise sl.Interrupted

        monkeypatch.setattr(sl.Simulation, "seek", seek)


def test_transport_keys(user):
    user.start_with(small_fountain())
    user.press("Right", "Right", "Right", "Left")
    assert user.shown_frame().number == 2
    user.press("Space")
    user.wait_until(lambda: user.player.number > 5)
    user.press("Space")
    assert float(user.shown_frame().number).is_integer()
    user.press("End", "Right")
    assert user.shown_frame().number == 300
    assert 290 in user.window.timeline.ruler.cached
    user.press("Home", "Left")
    assert user.shown_frame().number == 0


def test_the_rest_of_the_timeline_is_simulated_while_paused(user):
    user.start_with(small_fountain(), frame=5)
    user.wait_until(lambda: 300 in user.window.timeline.ruler.cached)
    assert user.shown_frame().number == 5


def test_playing_loops_or_stops_at_the_end(user):
    user.start_with(small_fountain(), frame=298)
    user.press("Space")
    user.wait_until(lambda: user.player.number < 298)
    user.press("End", "Left", "L", "Space")
    user.wait_until(lambda: not user.player.is_playing)
    assert user.shown_frame().number == 300


def test_slow_motion_shows_pictures_between_frames(user):
    user.start_with(small_fountain(), frame=30)
    user.menu("Playback", "Speed", "0.05×")
    shown = []
    user.player.answered.connect(lambda result: shown.append(result.frame.number))
    user.press("Space")
    user.wait_until(lambda: len(shown) >= 3)
    assert 30 < shown[0] < shown[1] < shown[2] < 31


def test_the_other_back_end_shows_the_same_frame(user):
    fused = user.start_with(small_fountain(), frame=45)
    user.menu("Playback", "Back End", "numpy")
    np.testing.assert_array_equal(user.shown_frame()["jet"].position, fused["jet"].position)
    assert user.player.result.request.backend == "numpy"


def test_the_window_works_while_a_seek_is_under_way_and_the_newest_wins(user, monkeypatch):
    user.start_with(small_fountain())
    slow = SlowSeeks(monkeypatch)
    user.press("End")
    user.wait_until(lambda: "Simulating" in user.window.viewport.notice.text() and slow.started)
    user.select("gravity")
    assert "acceleration" in user.rows
    user.press("Home")
    user.wait_until(lambda: slow.started == [300, 0])
    slow.passes.release()
    assert user.shown_frame().number == 0
    assert slow.interrupted == [300]
    assert "Simulating" not in user.window.viewport.notice.text()


def test_a_drag_on_a_slow_effect_shows_frames_as_it_goes(user, monkeypatch):
    user.start_with(small_fountain(), frame=30)
    user.select("jet")
    entry = user.row("rate").field.entry
    slow = SlowSeeks(monkeypatch)
    user.hold_and_move(entry, QPoint(20, 10), QPoint(60, 10))
    user.wait_until(lambda: slow.started)
    user.mouse(QTest.mouseMove, entry, QPoint(90, 10))
    slow.passes.release()
    user.wait_until(lambda: user.window.viewport.frame.count > 25)
    assert not slow.interrupted
    user.mouse(QTest.mouseRelease, entry, QPoint(90, 10))
    slow.passes.release(3)
    assert user.shown_frame().count == sl.Simulation(user.effect).seek(30, lambda: False).count


def test_a_failure_in_the_simulation_is_told_and_recovered_from(user, monkeypatch):
    def run_out(*_):
        raise MemoryError

    user.start_with(small_fountain())
    with monkeypatch.context() as patch:
        patch.setattr(sl.Simulation, "seek", run_out)
        user.press("Space")
        user.wait_until(lambda: not user.player.is_playing)
        assert "MemoryError" in user.window.viewport.notice.text()
    user.press("End")
    assert user.shown_frame().count


def test_the_view_starts_at_the_camera_moves_and_returns(user):
    user.start_with(small_fountain().with_node("eye", "camera", position=[0, 1, 8], target=[0, 1, 0]))
    viewport, middle = user.window.viewport, user.window.viewport.rect().center()
    home = viewport.view
    assert (home.position, home.target) == ((0, 1, 8), (0, 1, 0))
    user.drag(viewport, middle, middle + QPoint(80, 0))
    assert viewport.view.position[0] < -1
    assert viewport.view.distance == pytest.approx(8)
    user.turn_wheel(viewport, 2)
    assert viewport.view.distance < 7
    user.drag(viewport, middle, middle + QPoint(0, 60), RIGHT)
    assert viewport.view.target[1] > 1
    user.press("0")
    assert viewport.view == home
    assert user.player.pick is None


def test_an_effect_without_a_camera_is_framed(user):
    frame = user.start_with(small_fountain().with_param("jet", "position", [500, 0, 0]), frame=60)
    viewport = user.window.viewport
    assert viewport.view != View()
    x, y = viewport.view.project(frame["jet"].position.mean(axis=0), viewport.size().toTuple())
    assert viewport.rect().contains(round(x), round(y))


def test_a_picked_particle_is_highlighted_and_outlasts_its_life(user):
    one = {"rate": 0, "burst": 1, "speed": 0, "size": 1, "lifetime": 1, "position": [0, 1, 0]}
    user.start_with(
        chain(("<i>one", "emitter", one), ("draw", "sprites", {})).with_node("eye", "camera"), frame=10
    )
    viewport = user.window.viewport
    plain = viewport.grabFramebuffer()
    user.click_particle((0.35, 1, 0))
    assert viewport.grabFramebuffer() != plain
    user.scrub(10, 200)
    assert "Not alive" in viewport.card.names.text()
    user.scrub(200, 30)
    assert "0.00, 1.00, 0.00 m" in viewport.card.values.text()
    user.click(viewport, QPoint(viewport.width() - 30, 30))
    user.shown_frame()
    assert not viewport.card.isVisible()
