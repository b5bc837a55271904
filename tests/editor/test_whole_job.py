"""One effect, from an empty window to a reopened file, with only mouse and keys."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPoint

import sparkloom_sim as sl
from editor.driver import stream


def test_build_scrub_pick_undo_save_and_reopen(user, tmp_path):
    user.press("Ctrl+N", "Ctrl+A", "Del")
    queries = ["emitter", "grav", "plane coll", "color over", "sprites"]
    ids = [user.add_node(query, QPoint(100 + 185 * index, 40)) for index, query in enumerate(queries)]
    assert ids == ["emitter", "gravity", "plane_collider", "colour_over_life", "sprites"]
    for source, target in pairwise(ids):
        user.wire(user.output(source), user.input(target))
    assert set(user.effect.links) == {stream(*pair) for pair in pairwise(ids)}

    user.select("emitter")
    for name, text in {"rate": "6", "size": "0,25", "lifetime": "3", "speed": "5"}.items():
        user.change_form(name, "Constant")
        user.fill(user.row(name).field.entry, text)
    assert user.param("emitter", "size") == 0.25

    user.scrub(0, 200)
    frame = user.scrub(200, 60)
    assert not user.player.is_playing
    assert abs(frame.number - 60) <= 1
    played = sl.Simulation(user.effect).seek(frame.number)["emitter"]
    assert len(played) >= 5
    np.testing.assert_array_equal(frame["emitter"].position, played.position)
    assert user.window.timeline.count.text() == str(len(played))

    user.select("gravity")
    highest = int(played.position[:, 1].argmax())
    user.click_particle(played.position[highest])
    card = user.window.viewport.card
    assert (user.player.pick.emitter, user.player.pick.id) == ("emitter", played.id[highest])
    assert user.window.document.selection == {"emitter"}
    assert card.isVisible()
    assert f"{played.age[highest]:.3f} s" in card.values.text()

    later = user.scrub(60, 90)["emitter"]
    assert f"{later.age[later.row_of(user.player.pick.id)]:.3f} s" in card.values.text()

    built = user.effect
    user.select("gravity")
    user.press("Del")
    assert user.shown_frame()["emitter"].position[:, 1].max(initial=0) != later.position[:, 1].max()
    user.press("Ctrl+Z")
    assert user.effect == built
    np.testing.assert_array_equal(user.shown_frame()["emitter"].position, later.position)

    user.through_dialogs(lambda: user.press("Ctrl+S"), "mine")
    assert sl.load(tmp_path / "mine.json") == built
    assert user.window.windowHandle().title() == "mine.json – Sparkloom"

    user.press("Ctrl+N")
    assert "gravity" not in user.graph.mirror.nodes
    user.through_dialogs(lambda: user.press("Ctrl+O"), "mine.json")
    assert user.effect == built
    assert set(user.graph.mirror.nodes) == set(ids)
    assert set(user.graph.mirror.wires) == set(built.links)
    np.testing.assert_array_equal(user.scrub(0, 90)["emitter"].position, later.position)
