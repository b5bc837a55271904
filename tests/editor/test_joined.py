"""Cloth, ropes and liquids in the real window."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint

import sparkloom_sim as sl
from editor.driver import chain
from editor.test_why import card_lines, is_inked
from sparkloom_editor.viewport import hurry
from sparkloom_render import Pick
from sparkloom_sim.solvers import compiling

FALL = ("gravity", "gravity", {})


def seen(*nodes):
    return chain(*nodes).with_node("eye", "camera", position=[0, 2, 6], target=[0, 1.5, 0])


def is_drawn(user, position):
    colour = user.window.viewport.grabFramebuffer().pixelColor(user.pixel(position).toPoint())
    return colour.lightness() > 80


@pytest.mark.parametrize(("kind", "renderer"), [("cloth", "surface"), ("rope", "strands")])
def test_a_new_structure_shows_at_once_and_is_one_step_to_undo(user, kind, renderer):
    before = sl.Effect().with_node("eye", "camera", position=[0, 2, 6], target=[0, 1.5, 0])
    user.start_with(before, frame=1)
    assert user.add_node(kind, QPoint(300, 120)) == kind
    (layer,) = user.shown_frame().layers
    assert (layer.emitter, layer.type, user.player.result.problems) == (kind, renderer, ())
    assert is_drawn(user, layer.particles.position[len(layer.particles) // 2 + 5])
    assert not user.overlaps()
    user.press("Ctrl+Z")
    assert list(user.effect.by_id) == ["eye"]


@pytest.mark.parametrize(
    ("nodes", "says", "offer"),
    [
        ([("rope", "rope", {})], "no renderer", "Strands"),
        ([("rope", "rope", {}), ("skin", "surface", {})], "skin draws nothing of rope", "Strands"),
        ([("jet", "emitter", {}), ("water", "fluid", {})], "no renderer", "Liquid"),
    ],
)
def test_a_blank_viewport_offers_the_renderer_that_fits(user, nodes, says, offer):
    user.start_with(seen(*nodes), frame=5)
    notice = user.window.viewport.notice
    user.wait_until(lambda: says in notice.text())
    assert notice.button.text() == f"Add {offer}"
    user.click(notice.button)
    assert user.shown_frame().layers[-1].type == offer.lower()
    user.wait_until(notice.isHidden)


def test_cloth_and_rope_have_outlines_and_handles(user):
    user.start_with(
        seen(("cloth", "cloth", {"resolution": 4})).with_node("rope", "rope", position=[-3, 1, 0])
    )
    user.click(user.window.viewport, user.pixel((0.6, 2.75, 0)))
    assert user.window.document.selection == {"cloth"}
    user.pull("Set Width", (-0.5, 0, 0), (-1, 2, 0))
    assert user.param("cloth", "width") == pytest.approx(3, abs=0.05)
    user.click(user.window.viewport, user.pixel((-2.2, 1, 0)))
    user.pull("Set Span", (0, -0.5, 0), (-1, 1, 0))
    assert user.param("rope", "span") == pytest.approx((2, -0.5, 0), abs=0.06)


def test_a_goal_is_dragged_like_a_position(user):
    effect = seen(("birds", "emitter", {"rate": 0}), ("flock", "flock", {"goal": [1, 2, 0]}))
    user.start_with(effect)
    user.click(user.window.viewport, user.pixel((1, 2, 0)))
    user.pull("Move along X", (0.5, 0, 0), (1, 2, 0))
    assert user.param("flock", "goal") == pytest.approx((1.5, 2, 0), abs=0.05)


def test_slow_surfaces_play_at_a_lower_resolution_and_sharpen_at_rest(user, monkeypatch):
    monkeypatch.setattr(hurry, "BUDGET", 0)
    user.start_with(seen(("cloth", "cloth", {"resolution": 3}), ("skin", "surface", {})))
    caption = user.window.viewport.caption
    user.press("Space")
    user.wait_until(lambda: caption.text() == "Drawn at 50% size while moving")
    assert is_drawn(user, (0.9, 2.6, 0)) and not is_drawn(user, (1.1, 2.6, 0))
    user.press("Space")
    user.wait_until(lambda: not caption.text())


def test_a_click_between_particles_picks_the_cloth_and_not_the_wall_behind(user):
    effect = seen(("cloth", "cloth", {"resolution": 3, "height": 2}), FALL, ("skin", "surface", {}))
    user.start_with(
        effect.with_node("wall", "backdrop", shape="box", extent=[9, 9, 1], position=[0, 0, -2]), 30
    )
    user.click_particle((0.25, 1.3, 0))
    assert user.shown_frame()["cloth"].position[user.player.pick.id] == pytest.approx((0, 1, 0), abs=0.02)
    lines = card_lines(user)
    held, weight = (float(lines[f"Force of {node}"].split(",")[1]) for node in ("cloth", "gravity"))
    assert weight < -0.5 and held == pytest.approx(-weight, abs=0.05)
    assert lines["Age"] == "0.500 s"


def test_the_card_of_a_bodys_particle_says_that_it_is_only_a_part(user):
    frame = user.start_with(seen(("box", "rigid_body", {}), ("skin", "surface", {})))
    user.player.set_pick(Pick("box", 3))
    user.shown_frame()
    assert card_lines(user)["One point of"] == f"body 1 of 1, which has {len(frame['box'])}"


def test_the_path_of_a_solved_particle_follows_the_playhead(user):
    user.start_with(seen(("rope", "rope", {"segments": 4}), FALL, ("cord", "strands", {})), frame=60)
    user.player.set_pick(Pick("rope", 4))
    for number, shown in ((60, "0.25 s to 1.75 s"), (180, "2.25 s to 3.75 s")):
        user.player.go_to(number)
        user.wait_until(lambda: card_lines(user).get("Path shown") == shown)  # noqa: B023
        past = sl.Simulation(user.effect).seek(number - 30)["rope"].position[4]
        assert np.abs(user.player.story.positions - past).max(axis=1).min() == 0 and is_inked(user, past)


def test_compiling_is_shown_until_the_frame_comes(user, monkeypatch):
    user.start_with(seen(("jet", "emitter", {}), ("draw", "sprites", {})))
    compiled, seek = threading.Event(), sl.Simulation.seek

    def compile_then_seek(*arguments):
        for _ in range(3):
            compiling.announce()
        compiled.wait(60)
        return seek(*arguments)

    monkeypatch.setattr(sl.Simulation, "seek", compile_then_seek)
    user.player.seek(30)
    notice = user.window.viewport.notice
    try:
        user.wait_until(lambda: "Compiling" in notice.text() and "part 3" in notice.text())
        assert notice.bar.isVisible()
    finally:
        compiled.set()
    user.wait_until(notice.isHidden)
