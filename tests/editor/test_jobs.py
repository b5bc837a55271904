"""What the tutorial's three jobs make, from an empty effect, on the real window."""

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from editor import jobs
from editor.driver import small_fountain


def saved(user, tmp_path):
    user.through_dialogs(lambda: user.press("Ctrl+S"), "made")
    simulation = sl.Simulation(sl.load(tmp_path / "made.json"))
    assert simulation.diagnostics == ()
    assert user.overlaps() == []
    return simulation


def picture(user):
    image = user.window.viewport.grabFramebuffer()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def test_a_looping_campfire(user, tmp_path):
    list(jobs.campfire(user))
    user.shown_frame()
    red, green, blue = picture(user).transpose(2, 0, 1)
    assert np.count_nonzero((red > 150) & (red > green) & (green > blue + 30)) > 1000
    simulation = saved(user, tmp_path)
    first, middle, last = (simulation.seek(number) for number in (0, 60, 120))
    assert first.count > 50 and first.camera
    np.testing.assert_array_equal(first["emitter"].position, last["emitter"].position)
    assert not np.array_equal(first["emitter"].position, middle["emitter"].position)
    assert first.layers[0].params["texture"] == "flame"
    assert 0.6 <= first["emitter"].lifetime.min() < 0.7 < 1 < first["emitter"].lifetime.max() <= 1.1

    jobs.flipbook(user)
    with Image.open(tmp_path / "made.png") as sheet:
        tiles = np.array(sheet).reshape(4, 128, 8, 128, 4)[..., 0]
    assert tiles.max(axis=(1, 3)).min() > 150 and not tiles[:, 0].any()
    assert sl.load(tmp_path / "made.json") == user.effect


def test_a_firework_with_children_and_trails(user, tmp_path):
    list(jobs.firework(user))
    red, _, blue = picture(user).transpose(2, 0, 1)
    assert np.count_nonzero((blue > 120) & (blue > red)) > 500
    simulation = saved(user, tmp_path)
    assert len(simulation.seek(60)["emitter_2"]) == 0
    frame = simulation.seek(115)
    stars = frame["emitter_2"]
    assert np.bincount(stars.parent).tolist() == [200, 200]
    assert stars.position[:, 1].mean() > 8
    assert {layer.emitter for layer in frame.layers if layer.type == "trails"} == {"emitter", "emitter_2"}


def test_sparks_bouncing_off_a_dropped_mesh(user, tmp_path):
    list(jobs.sparks(user))
    assert user.player.story.hits[0].node == "mesh_collider"
    simulation = saved(user, tmp_path)
    stories = [simulation.inspect.story("emitter", particle, 0) for particle in range(40)]
    assert sum(story.hits[0].node == "mesh_collider" for story in stories) > 20
    assert min(story.positions[:, 1].min() for story in stories) == pytest.approx(0, abs=1e-6)
    assert [layer.type for layer in simulation.seek(60).layers] == ["streaks"]


def test_a_range_is_typed_in_one_go_and_a_bad_one_changes_nothing(user):
    user.start_with(small_fountain())
    user.select("jet")
    jobs.type_in(user, speed="-1..3/2", lifetime="1 to many", start="1 to 2")
    assert user.param("jet", "speed") == sl.Range(-1, 1.5)
    assert user.history.count() == 1
