import math

import numpy as np
import pytest

import sparkloom_sim as sl
from building import keys
from render.scenes import FRONT, SIZE, effect_of, frame_of, simulate, sprite
from sparkloom_render import View, effect_view, fit_view, showcase_frame
from sparkloom_render.survey import survey

ASKEW = View((3, 4, 5), (1, 1, -1), 50)


def places(view, frame, size):
    """Where the particles fall, from 0 to 1 across and down the picture."""
    points = np.concatenate([particles.position for particles in frame.values()])
    return np.array([view.project(point, size) for point in points]) / size


def test_projection():
    assert FRONT.project((2, 3, 0), SIZE) == pytest.approx((120.5, 70.5))
    assert FRONT.project((2, 3, -10.05), (401, 201)) == pytest.approx((210.5, 85.5))
    assert FRONT.project((0, 0, 11), SIZE) is None
    assert FRONT.project((math.nan, 0, 0), SIZE) is None


def test_orbit_carries_the_eye_right_and_up_and_stops_short_of_the_pole():
    assert FRONT.orbit(90, 0).position == pytest.approx((10.05, 0, 0))
    assert FRONT.orbit(0, 30).position == pytest.approx((0, 10.05 / 2, 10.05 * 0.75**0.5))
    _, y, z = FRONT.orbit(0, 500).position
    assert y > 10 and z > 0


def test_the_scene_follows_a_pan():
    assert ASKEW.pan(0.1, 0.25).project(ASKEW.target, (400, 200)) == pytest.approx((220, 150))


def test_zoom_scales_the_distance_and_can_always_come_back():
    assert ASKEW.zoom(0.5).position == pytest.approx((2, 2.5, 2))
    assert ASKEW.zoom(0).zoom(1e300).project(ASKEW.target, SIZE) == pytest.approx((100.5, 100.5))


@pytest.mark.parametrize("position", [(0, 5, 0), (0, -5, 0), (0, 0, 0)])
def test_a_camera_on_the_vertical_or_on_its_target_has_x_to_the_right(position):
    view = View(position, (0, 0, 0), 60)
    assert view.axes[0] == pytest.approx((1, 0, 0))
    assert np.isfinite(view.matrix(SIZE)).all()


@pytest.mark.parametrize("size", [(400, 100), (100, 400)])
@pytest.mark.parametrize("radius", [0.05, 300])
def test_a_fitted_view_is_filled_and_crops_nothing(size, radius):
    frame = frame_of(a=sprite((7, 50, -3), burst=500, shape="sphere", radius=radius, size=radius / 100))
    at = places(fit_view([frame], size[0] / size[1]), frame, size)
    assert at.min() > 0.03 and at.max() < 0.97
    assert np.ptp(at, axis=0).max() > 0.8


def test_strays_and_invisible_particles_do_not_widen_the_view():
    cloud = sprite(burst=200, shape="sphere", radius=1, size=0.1)
    strays, ghosts = sprite((900, 0, 0), burst=4), sprite((0, 30, 0), burst=500, colour="#ffffff00")
    assert fit_view([frame_of(a=cloud, b=strays, c=ghosts)], 1.5) == fit_view([frame_of(a=cloud)], 1.5)


def test_a_lone_particle_is_framed_whole():
    view = fit_view([frame_of(a=sprite((5, 5, 5), size=2))], 1)
    assert view.target == pytest.approx((5, 5, 5))
    assert 1 < view.distance * view.half_height < 1.5


def test_nothing_to_fit_gives_a_view_of_the_origin():
    for frames in ([], [frame_of(a=sprite(burst=0))]):
        x, y = fit_view(frames, 1).project((0, 0, 0), SIZE)
        assert 0 < x < SIZE[0] and 0 < y < SIZE[1]


def test_the_effect_view_holds_the_whole_timeline_wherever_the_playhead_is():
    simulation = simulate(effect_of(a=sprite(burst=20, speed=10, size=0.1)).with_setting("duration", 3))
    view = effect_view(simulation, 1)
    for number in (180, 0, 77):
        at = places(view, simulation.seek(number), SIZE)
        assert at.min() > 0 and at.max() < 1
    assert effect_view(simulation, 1) == view


def test_a_short_late_burst_is_framed_and_showcased():
    simulation = simulate(effect_of(a=sprite((40, 0, 0), start=3, lifetime=0.4)).with_setting("duration", 10))
    assert effect_view(simulation, 1).target == pytest.approx((40, 0, 0), abs=1e-6)
    assert 180 <= showcase_frame(simulation) < 204


def test_an_hour_long_effect_is_not_simulated_to_its_end(monkeypatch):
    monkeypatch.setattr("sparkloom_render.survey.WORK_BUDGET", 1e7)
    simulation = simulate(effect_of(a=sprite(rate=5, lifetime=1)).with_setting("duration", 3600))
    assert 60 < survey(simulation)[-1].number < 1000


@pytest.mark.parametrize(
    "crowd",
    [
        {"burst": 300_000},
        {"burst": 0, "rate": 300_000},
        {"burst": 0, "rate": keys([0, 0], [1, 1e6])},
        {"fill": 0.05},
    ],
)
def test_a_crowd_is_framed_from_a_few_of_its_particles(crowd):
    box = {"shape": "box", "extent": [8, 2, 2], "size": 0.01}
    simulation = simulate(effect_of(a=sprite(**box, **crowd)).with_setting("duration", 0.5))
    few = simulate(effect_of(a=sprite(**box, burst=2000)).with_setting("duration", 0.5))
    assert 300 < max(frame.count for frame in survey(simulation)) < 4000
    assert effect_view(simulation, 1).position == pytest.approx(effect_view(few, 1).position, abs=0.6)


def test_children_are_thinned_and_the_view_is_the_same_on_both_back_ends():
    effect = effect_of(a=sprite(burst=100, speed=5, spread=180, lifetime=0.1), b=sprite(burst=2000, speed=3))
    effect = effect.with_link(sl.Link("a", "on_death", "b", "trigger")).with_setting("duration", 0.3)
    last = survey(simulate(effect))[-1]["b"]
    assert len(last) < 4000 and len(set(last.parent)) == 100
    assert effect_view(simulate(effect), 1) == effect_view(sl.Simulation(effect, "fused"), 1)
