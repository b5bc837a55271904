import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import sparkloom_sim as sl
from editor.driver import chain, small_fountain
from editor.test_preview import SlowSeeks
from sparkloom_editor import profile
from sparkloom_editor.preview import worker
from sparkloom_editor.why.card import PARENT
from sparkloom_render import Pick

Held = Qt.KeyboardModifier


def pick_a_ball(user):
    """It is thrown sideways from 2 m up, and bounces."""
    ball = {"rate": 0, "burst": 1, "position": [-2, 2, 0], "direction": [1, 0, 0], "spread": 0, "speed": 2}
    effect = chain(
        ("ball", "emitter", ball | {"mass": 2, "lifetime": 1.5, "size": 0.2}),
        ("gravity", "gravity", {"acceleration": [0, -4, 0]}),
        ("floor", "plane_collider", {"friction": 0}),
        ("draw", "sprites", {}),
    )
    user.click_particle(user.start_with(effect.with_node("eye", "camera"), frame=30)["ball"].position[0])


def card_lines(user):
    user.shown_frame()
    card = user.window.viewport.card
    return dict(zip(card.names.text().split("\n"), card.values.text().split("\n"), strict=True))


def is_inked(user, position):
    viewport = user.window.viewport
    image, (x, y) = (
        viewport.overlay.grab().toImage(),
        viewport.guides.lens.pixel(position).round().astype(int),
    )
    return any(
        image.pixelColor(x + dx, y + dy).name() == "#4dffd2" for dx in range(-4, 5) for dy in range(-4, 5)
    )


def test_a_picked_particle_shows_its_past_its_future_its_hits_and_its_forces(user):
    pick_a_ball(user)
    assert is_inked(user, (-1.5, 2 - 2 * 0.25**2, 0))
    assert is_inked(user, (-0.4, 2 - 2 * 0.8**2, 0))
    assert not is_inked(user, (-0.4, 2, 0))
    lines = card_lines(user)
    assert lines["Force of gravity"] == "0.00, -8.00, 0.00 N"
    assert lines["Hits"] == "0 of 1, next floor, 1.00 s"
    user.press("Ctrl+Right")
    assert user.player.number in (60, 61)
    user.press("Ctrl+Right", "Ctrl+Right")
    assert card_lines(user)["Hits"] == "1 of 1"
    assert user.player.result.picked["age"] == pytest.approx(1.5, abs=0.02)


def test_the_path_follows_a_drag_even_while_no_frame_can_be_had(user, monkeypatch):
    pick_a_ball(user)
    monkeypatch.setattr(worker, "STORY_PATIENCE", 0)
    entry = user.row("speed").field.entry
    SlowSeeks(monkeypatch)
    user.hold_and_move(entry, QPoint(20, 10), QPoint(50, 10))
    for x in (70, 90):
        user.mouse(QTest.mouseMove, entry, QPoint(x, 10))
        end = pytest.approx(-2 + 1.5 * user.param("ball", "speed"), abs=1e-3)
        user.wait_until(lambda end=end: user.player.story.positions[-1, 0] == end)
    assert user.param("ball", "speed") > 3
    user.mouse(QTest.mouseRelease, entry, QPoint(90, 10))


def test_a_child_shows_its_parents_path_and_leads_to_it(user):
    once = {"rate": 0, "burst": 1, "spread": 0}
    effect = (
        chain(("child", "emitter", once | {"size": 0.4, "speed": 0}), ("draw", "sprites", {}))
        .with_node("shell", "emitter", **once, lifetime=0.5, speed=3)
        .with_node("eye", "camera")
        .with_link(sl.Link("shell", "on_death", "child", "trigger"))
    )
    user.start_with(effect, frame=50)
    user.click_particle((0, 1.5, 0))
    assert user.window.document.selection == {"child"}
    assert card_lines(user)["Parent"] == "shell #0"
    assert user.player.result.answers[PARENT].positions[-1] == pytest.approx((0, 1.5, 0), abs=1e-4)
    user.press("P")
    assert card_lines(user)["Position"].startswith("0.00, 1.")
    assert (user.player.pick, user.window.document.selection) == (Pick("shell", 0), {"shell"})


def open_table(user):
    low = {"rate": 0, "burst": 300, "shape": "sphere", "speed": 0, "position": [2, 0, 0]}
    effect = small_fountain().with_node("cloud", "emitter", **low)
    frame = user.start_with(effect.with_link(sl.Link("cloud", "particles", "draw", "particles")), frame=45)
    user.press("Ctrl+3")
    user.shown_frame()
    return frame, user.window.table


def click_heading(user, table, title):
    header, model = table.grid.horizontalHeader(), table.model
    section = [
        model.headerData(each, Qt.Orientation.Horizontal) for each in range(model.columnCount())
    ].index(title)
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(section) + 30, 10))
    user.shown_frame()
    return [float(model.index(at, section).data()) for at in range(model.rowCount())]


def click_row(user, table, at, held=Held.NoModifier):
    user.click(table.grid.viewport(), QPoint(30, table.grid.rowViewportPosition(at) + 10), held=held)
    user.shown_frame()


def test_the_table_sorts_every_emitters_particles_together(user):
    frame, table = open_table(user)
    heights = np.sort(np.concatenate([particles.position[:, 1] for particles in frame.values()]))
    assert heights[0] < 0 < heights[-1]
    assert click_heading(user, table, "Y (m)") == pytest.approx(heights, abs=6e-4)
    assert click_heading(user, table, "Y (m)") == pytest.approx(heights[::-1], abs=6e-4)
    click_row(user, table, 0)
    user.press("Down")
    user.shown_frame()
    assert user.player.result.picked["position"][1] == heights[-2]
    user.press("Home")
    user.shown_frame()
    assert table.model.rowCount() == 300


def test_the_table_and_the_viewport_share_one_selection(user):
    frame, table = open_table(user)
    click_row(user, table, 1)
    click_row(user, table, 4, Held.ShiftModifier)
    click_row(user, table, 2, Held.ControlModifier)
    first = next(iter(frame.values()))
    np.testing.assert_array_equal(user.window.viewport.guides.marked, first.position[[1, 3, 4]])
    user.click(user.window.viewport, QPoint(700, 30))
    click_heading(user, table, "X (m)")
    user.press("Shift+G", "Ctrl+1")
    user.click_particle(frame["cloud"].position[frame["cloud"].position[:, 0].argmax()])
    user.press("Ctrl+3")
    user.shown_frame()
    at = table.grid.picked_row()
    assert at > 30
    assert 0 <= table.grid.rowViewportPosition(at) < table.grid.viewport().height()
    user.menu("Particle", "List Only the Selected")
    user.shown_frame()
    assert table.model.rowCount() == 1
    assert table.model.index(0, 1).data() == str(user.player.pick.id)


def test_the_table_keeps_up_while_playing_and_costs_nothing_once_hidden(user):
    _, table = open_table(user)
    user.press("Space")
    user.wait_until(lambda: table.model.listing.frame.number > 60)
    user.press("Space")
    assert table.model.rowCount() > 0 and user.shown_frame() is table.model.listing.frame
    user.press("Ctrl+1", "Right")
    user.shown_frame()
    assert not user.player.result.answers


def test_systems_are_listed_against_a_budget(user):
    user.start_with(small_fountain().with_node("<b>puff", "emitter", rate=0, burst=70), frame=45)
    user.press("Ctrl+4")
    user.shown_frame()
    systems = user.window.systems
    entry = next(iter(systems.fields.values())).entry
    user.fill(entry, "80")
    user.fill(entry, "none")
    items = {item.text(0): item for item in map(systems.list.topLevelItem, range(3))}
    counts = {name: item.text(1) for name, item in items.items()}
    assert counts == {"Whole effect": "100  (125%, over)", "jet": "30  (38%)", "<b>puff": "70  (88%)"}
    assert items["jet"].data(2, Qt.ItemDataRole.UserRole) > 0 < items["jet"].data(3, Qt.ItemDataRole.UserRole)
    assert profile.settings().value("budget/particles", type=float) == 80
    user.click(systems.list.viewport(), QPointF(systems.list.visualItemRect(items["<b>puff"]).center()))
    assert user.window.document.selection == {"<b>puff"}
