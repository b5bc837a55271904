"""The quicker ways to give a parameter its value."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from PySide6.QtCore import QLocale, QPoint, QPointF

from editor.driver import chain, small_fountain
from sparkloom_editor.animation import reversed_keys, sample
from sparkloom_editor.inspector.arithmetic import typed_number
from sparkloom_editor.inspector.presets import CURVES, GRADIENTS
from sparkloom_editor.inspector.row_label import ARROW
from sparkloom_editor.inspector.thumbnails import mesh_thumbnail, texture_thumbnail
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.params import Asset, Key, Keys, Range


@pytest.fixture
def user(user):
    user.start_with(small_fountain(), frame=30)
    return user


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1/4", 0.25),
        ("2^3 + 1", 9),
        ("-(1,5 × 2)", -3),
        ("*2", -20),
        ("/4", -2.5),
        ("^2", 100),
        ("0.1*3", 0.3),
        ("sqrt(9)", 3),
        ("007", 7),
    ],
)
def test_arithmetic(text, number):
    assert typed_number(text, -10) == number


@pytest.mark.parametrize(
    "text",
    ["", "1/0", "9^9^9^9", "(-8)^0.5", "sqrt(-1)", "exit()", "1+", "1+" * 3000 + "1"],
    ids=lambda text: text[:9],
)
def test_anything_else_stays_text(text):
    assert typed_number(text, 1) == text


def test_a_number_takes_arithmetic_and_the_arrow_beside_it_resets(user):
    user.select("jet")
    user.fill(user.row("rate").field.entry, "*2+1")
    assert user.param("jet", "rate") == 81
    user.click(user.row("rate").label, QPoint(5, 10))
    assert user.param("jet", "rate") == 81
    user.click(user.row("rate").label, ARROW.center())
    assert user.param("jet", "rate") == catalogue()["emitter"].params["rate"].default
    assert not user.row("rate").label.is_changed


def test_several_nodes_are_edited_together(user):
    user.start_with(small_fountain().with_node("other", "emitter", rate=5, speed=4))
    user.select("jet", "other")
    assert (user.row("rate").label.is_mixed, user.row("speed").label.is_mixed) == (True, False)
    user.fill(user.row("rate").field.entry, "9")
    assert (user.param("jet", "rate"), user.param("other", "rate"), user.history.count()) == (9, 9, 1)
    user.select("cool", "shrink")
    assert set(user.rows) == {"over"}


def test_a_kept_page_shows_and_edits_the_node_that_is_selected_now(user):
    user.start_with(small_fountain().with_node("other", "emitter", rate=Range(1, 2)))
    user.select("jet")
    user.fill(user.row("size").field.entry, "0.5", then=None)
    user.window.document.select(["other"])  # as a click in the viewport does
    user.fill(user.row("rate").field.parts[1].entry, "3")
    assert (user.param("jet", "size"), user.param("jet", "rate")) == (0.5, 40)
    assert (user.param("other", "size") != 0.5, user.param("other", "rate")) == (True, Range(1, 3))


def test_tangents_are_dragged_on_both_sides_of_a_key(user):
    user.start_with(small_fountain().with_param("shrink", "curve", [[0, 0], [0.5, 1], [1, 0]]))
    user.select("shrink")
    field = user.row("curve").field
    canvas = field.canvas
    user.click(canvas, canvas.handles(canvas.keys[1])[0])
    for tangent, across in zip(canvas.tangents(), (40, -40), strict=True):
        level = QPointF(tangent.root.x() + across, tangent.root.y())
        user.drag(canvas, tangent.tip(canvas.keys[tangent.owner]), level)
    rising, falling, _ = user.param("shrink", "curve")
    assert (*rising.ease, *falling.ease) == pytest.approx((1, 0, 0, 1), abs=0.03)
    assert user.history.count() == 2
    user.fill(field.key.parts[2].slopes.parts[1].entry, "2")
    assert user.param("shrink", "curve")[1].ease[1] == 2


def test_presets_apply_and_a_curve_is_pasted_as_keyframes(user, clipboard):
    user.select("cool")
    user.click(user.row("gradient").tools["Presets"])
    user.choose("Fire")
    assert user.param("cool", "gradient") == GRADIENTS["Fire"]
    user.select("shrink")
    user.click(user.row("curve").tools["Presets"])
    user.choose("Bell")
    canvas = user.row("curve").field.canvas
    user.click(canvas, canvas.handles(canvas.keys[0])[0])
    user.press("Ctrl+C")
    user.select("jet")
    user.context_menu(user.row("speed").field.entry, None, "Paste Value")
    assert user.param("jet", "speed") == Keys(CURVES["Bell"])
    user.select("cool")
    user.click(user.row("gradient").tools["Paste"])
    assert "expected a colour" in user.window.toast.text().lower()
    assert user.param("cool", "gradient") == GRADIENTS["Fire"]


@pytest.mark.parametrize(
    "keys", [*CURVES.values(), (Key(0, 0, "step"), Key(0.3, 1, "step"), Key(0.6, 3), Key(1, 2))]
)
def test_a_reversed_curve_is_its_mirror_image(keys):
    for time in np.linspace(0.01, 0.99, 15):
        assert sample(reversed_keys(keys, 1), time) == pytest.approx(sample(keys, 1 - time))


def test_points_beyond_the_usual_span_stay_in_view(user):
    user.start_with(small_fountain().with_param("shrink", "curve", [[-1, 0], [4, 7]]))
    user.select("shrink")
    canvas = user.row("curve").field.canvas
    assert all(canvas.rect().contains(canvas.handles(key)[0].toPoint()) for key in canvas.keys)


def test_asset_fields_take_drops_of_their_kind_and_show_thumbnails(user, tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    trimesh.creation.box().export(tmp_path / "box.obj")
    (tmp_path / "broken.png").write_text("no")
    user.start_with(chain(("jet", "emitter", {}), ("rock", "mesh_collider", {}), ("draw", "sprites", {})))
    user.select("rock")
    field = user.row("mesh").field
    assert not user.drop_file(field.entry, tmp_path / "red.png")
    assert user.drop_file(field.entry, tmp_path / "box.obj")
    assert user.param("rock", "mesh") == str(tmp_path / "box.obj")
    user.wait_until(lambda: field.thumbnail.picture)
    assert [field.thumbnail.picture.pixelColor(at, at).alpha() for at in (1, 56)] == [0, 255]
    user.select("draw")
    field = user.row("texture").field
    user.drop_file(field, tmp_path / "red.png")
    user.wait_until(lambda: field.thumbnail.picture)
    assert field.thumbnail.picture.pixelColor(56, 56).name() == "#ff0000"
    user.drop_file(field, tmp_path / "broken.png")
    user.wait_until(lambda: field.thumbnail.is_unreadable)


def test_every_built_in_asset_has_a_thumbnail_of_its_own():
    assets = [
        each for kind in catalogue().values() for each in kind.params.values() if isinstance(each, Asset)
    ]
    makers = {
        name: mesh_thumbnail if asset.name == "mesh" else texture_thumbnail
        for asset in assets
        for name in asset.built_in
    }
    names = {make(name, is_file=False).tobytes(): name for name, make in makers.items()}
    assert set(makers) - set(names.values()) <= {"square"}  # which is as white as plain cloth


def test_the_seed_is_rerolled_by_its_button_and_by_a_key(user):
    assert user.row("fps").statusTip().startswith("Frame rate")
    seen = [user.shown_frame()["jet"].position]
    for reroll in (lambda: user.click(user.row("seed").tools["Reroll"]), lambda: user.press("Ctrl+R")):
        reroll()
        seen.append(user.shown_frame()["jet"].position)
        assert not np.array_equal(*seen[-2:])


@pytest.fixture
def speaking():
    yield lambda name: QLocale.setDefault(QLocale(name))
    QLocale.setDefault(QLocale.system())


@pytest.mark.parametrize(
    ("language", "numbers"),
    [
        ("en_GB", {"10,000": 1e4, "1,234,567.5": 1234567.5, "1.500": 1.5, "0,125": 0.125, "1,5": 1.5}),
        ("de_DE", {"10.000": 1e4, "1.234,5": 1234.5, "1,500": 1.5, "0.125": 0.125, "2.000/0,5": 4000}),
        ("fr_FR", {"10 000": 1e4, "1\u202f234,5": 1234.5, ",5": 0.5, "1,5e3": 1500, "1.2345": 1.2345}),
    ],
)
def test_numbers_are_read_as_the_locale_writes_them(speaking, language, numbers):
    speaking(language)
    assert {text: typed_number(text, 0) for text in numbers} == numbers


def test_a_field_shows_and_takes_a_decimal_comma(user, speaking):
    speaking("de_DE")
    user.select("jet")
    entry = user.row("speed").field.entry
    user.fill(entry, "1,125")
    assert (user.param("jet", "speed"), entry.text()) == (1.125, "1,125")
    user.click(entry)
    user.press("End")
    user.type("*2")
    user.press("Return")
    assert user.param("jet", "speed") == 2.25
    user.fill(entry, "0,5..1,5")
    assert user.param("jet", "speed") == Range(0.5, 1.5)


def test_the_effects_settings_come_straight_after_the_heading(user):
    inspector = user.window.inspector
    assert user.row("name").mapTo(inspector, QPoint()).y() < 110
