"""Picking, framing, dropping, and the reasons for an empty view."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import sparkloom_sim as sl
from editor.driver import chain, small_fountain, stream
from sparkloom_render import Pick, View

Held = Qt.KeyboardModifier
STILL = {"rate": 0, "burst": 1, "speed": 0, "size": 0.3}


def head_on(effect):
    return effect.with_node("eye", "camera", position=[0, 1, 8], target=[0, 1, 0])


def one_particle(**params):
    return head_on(chain(("dot", "emitter", STILL | params), ("draw", "sprites", {})))


def test_clicking_again_goes_through_what_overlaps_nearest_first(user):
    towards = {"rate": 2, "speed": 2, "spread": 0, "direction": [0, 0, 1], "size": 0.5, "position": [0, 1, 0]}
    effect = head_on(chain(("jet", "emitter", towards), ("draw", "sprites", {})))
    user.start_with(effect.with_node("zone", "region", position=[0, 1, -3]), frame=60)
    seen = []
    for _ in range(5):
        user.click_particle((0, 1, 0))
        seen.append((*user.window.document.selection, user.player.pick))
    first, second = Pick("jet", 0), Pick("jet", 1)
    assert seen == [("jet", None), ("zone", None), ("jet", first), ("jet", second), ("jet", second)]


def test_outlines_light_up_and_are_picked_and_a_box_takes_nodes_and_particles(user):
    effect = one_particle(burst=200, shape="line", width=4, size=0.05, position=[0, 2, 0])
    effect = effect.with_node("ball", "shape_collider", position=[3, 1, 0], radius=1)
    frame, viewport = user.start_with(effect), user.window.viewport
    plain = viewport.overlay.grab().toImage()
    user.mouse(QTest.mouseMove, viewport, user.pixel((3.707, 1.707, 0)))
    user.wait_until(lambda: viewport.pointer.caption == "ball")
    assert viewport.overlay.grab().toImage() != plain
    user.click_particle((3.707, 1.707, 0))
    assert user.window.document.selection == {"ball"}

    corner, far = user.pixel((-2.5, 2.5, 0)), user.pixel((0.5, 1.5, 0))
    user.drag(viewport, corner, far, held=Held.ControlModifier)
    xs, chosen = frame["dot"].position[:, 0], set(user.player.chosen["dot"].tolist())
    assert set(frame["dot"].id[xs < 0.48].tolist()) <= chosen <= set(frame["dot"].id[xs < 0.52].tolist())
    assert user.window.document.selection == {"dot"}
    user.press("Q")
    user.drag(viewport, user.pixel((4.5, 2.5, 0)), user.pixel((0.3, 0, 0)), held=Held.ShiftModifier)
    assert user.window.document.selection == {"dot", "ball"}
    assert sorted(user.player.chosen["dot"]) == sorted(frame["dot"].id)


def test_a_trail_is_picked_far_from_its_particle(user):
    comet = STILL | {"speed": 4, "spread": 0, "direction": [1, 0, 0], "position": [-2, 1, 0]}
    user.start_with(head_on(chain(("comet", "emitter", comet), ("draw", "trails", {"length": 1}))), frame=60)
    user.click_particle((1, 1, 0))
    assert user.player.pick == Pick("comet", 0)


def test_axis_views_framing_and_placing_the_camera(user):
    user.start_with(small_fountain().with_node("far", "shape_collider", position=[40, 5, 0], radius=2))
    viewport, middle = user.window.viewport, user.window.viewport.rect().center()
    for key, back in {"1": (0, 0, 1), "3": (1, 0, 0), "Alt+3": (-1, 0, 0), "7": (0, 1, 0)}.items():
        user.press(key)
        assert viewport.view.axes[2] == pytest.approx(back, abs=1e-9)
        assert viewport.view.orthographic
    user.drag(viewport, middle + QPoint(200, 0), middle + QPoint(260, -90))
    assert not viewport.view.orthographic
    user.select("far")
    user.press("F")
    assert viewport.view.target == pytest.approx((40, 5, 0))
    assert 0 < user.pixel((40, 7, 0)).y() < viewport.height() / 4
    framed = viewport.view
    user.press("Ctrl+Alt+0")
    assert View.of(user.shown_frame().camera).position == pytest.approx(framed.position, abs=1e-3)
    assert viewport.navigator.name == "Camera"


def test_scenery_and_guides_can_be_hidden(user):
    user.start_with(one_particle(position=[0, 3, 0]).with_node("rock", "backdrop", shape="sphere", glow=2))
    viewport, centre = user.window.viewport, user.pixel((0.2, 0.2, 0.4)).toPoint()
    lit = viewport.grabFramebuffer().pixelColor(centre).lightness()
    user.press("H")
    assert viewport.grabFramebuffer().pixelColor(centre).lightness() < lit / 2
    user.press("Shift+G")
    user.click_particle((0, 0, 0))
    assert not user.window.document.selection


def test_a_selected_force_or_its_region_shows_the_field(user):
    effect = small_fountain().with_node("zone", "region", radius=1.2, falloff=0.01)
    user.start_with(head_on(effect.with_link(sl.Link("zone", "value", "gravity", "influence"))))
    guides = user.window.viewport.guides
    for node in ("gravity", "zone"):
        user.select(node)
        user.shown_frame()
        points, accelerations, _ = guides.findings.arrows
        is_inside = np.linalg.norm(points, axis=1) < 1.2
        assert is_inside.any() and not is_inside.all()
        assert accelerations[:, 1] == pytest.approx(np.where(is_inside, -9.81, 0))
    user.press("V")
    assert guides.findings.arrows is None


def test_the_field_of_a_force_that_was_selected_only_briefly_does_not_stay(user):
    user.start_with(small_fountain())
    user.window.document.select(["gravity"])
    user.window.document.select(["draw"])
    user.shown_frame()
    assert user.window.viewport.guides.findings.arrows is None


def test_a_dropped_mesh_stands_where_it_fell_in_the_stream_and_at_a_sensible_size(user, tmp_path):
    trimesh.creation.box((1000, 1000, 1000)).export(tmp_path / "crate.stl")  # in millimetres
    user.start_with(small_fountain().with_node("eye", "camera", position=[0, 4, 7]))
    user.drop_file(user.window.viewport, tmp_path / "crate.stl", user.pixel((1, 0, 1)))
    user.wait_until(lambda: user.window.document.selection == {"mesh_collider"})
    assert user.param("mesh_collider", "scale") == (0.001,) * 3
    assert user.param("mesh_collider", "position") == pytest.approx((1, 0.5, 1), abs=0.05)
    assert {stream("floor", "mesh_collider"), stream("mesh_collider", "cool")} <= set(user.effect.links)
    assert (user.history.count(), user.overlaps()) == (1, [])
    user.shown_frame()
    assert np.ptp(user.window.viewport.guides.selected[0].body.reshape(-1, 3), axis=0) == pytest.approx(1)


def test_a_dropped_image_goes_to_the_particles_under_it_and_a_broken_file_changes_nothing(user, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "leaf.png")
    (tmp_path / "torn.obj").write_text("f 1 2")
    effect = (
        one_particle().with_node("other", "emitter", **STILL, position=[2, 2, 0]).with_node("own", "sprites")
    )
    user.start_with(effect.with_link(stream("other", "own")))
    user.drop_file(user.window.viewport, tmp_path / "torn.obj", QPointF(50, 50))
    user.wait_until(user.window.toast.isVisible)
    assert "torn.obj" in user.window.toast.text()
    user.drop_file(user.window.viewport, tmp_path / "leaf.png", user.pixel((2, 2, 0)))
    user.wait_until(user.history.count)
    assert (user.param("own", "texture"), user.param("draw", "texture")) == (
        str(tmp_path / "leaf.png"),
        "soft",
    )
    assert user.history.count() == 1


def test_an_empty_view_says_why_and_offers_the_remedy(user):
    notice = user.window.viewport.notice
    mendable = {
        "has no emitter": sl.Effect(),
        "no renderer draws them": one_particle().without_nodes(["draw"]),
        "dot starts at 2.00 s": one_particle(start=2),
        "has died, the last at 0.2": one_particle(lifetime=0.25),
        "outside the view": one_particle(position=[0, 0, 50]),
    }
    others = {
        "dot is muted": one_particle().with_muted(["dot"], True),
        "emits nothing": one_particle(burst=0),
        "after the timeline ends": one_particle(start=9),
        "fully transparent": one_particle(opacity=0),
        "are black": one_particle(colour="#000"),
        "a size of 0": one_particle(size=0),
    }
    for reason, effect in (mendable | others).items():
        user.start_with(effect, frame=30)
        user.wait_until(lambda reason=reason: reason in notice.text() and notice.isVisible())
        user.click(notice.button)
        if reason in mendable:
            assert user.shown_frame().count
            user.wait_until(lambda: not notice.isVisible())
        else:
            assert user.window.document.selection == {"dot"}
