import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QApplication, QWidget

import sparkloom_sim as sl
from editor.driver import RIGHT, small_fountain
from sparkloom_editor.inspector.colours import ColourPicker
from sparkloom_editor.inspector.forms import Form, converted, field_for
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.params import Key, Keys, Range


@pytest.fixture
def user(user):
    user.start_with(small_fountain(), frame=30)
    return user


def test_every_node_type_has_a_page_that_fits_the_panel(user):
    inspector = user.window.inspector
    for kind in catalogue().values():
        user.window.files.adopt(sl.Effect().with_node("it", kind.type), None)
        user.player.pause()
        user.window.document.select(["it"])
        QApplication.processEvents()
        assert set(user.rows) == {
            each.name for each in kind.relevant(user.effect.node("it").params, frozenset())
        }
        assert inspector.page.minimumSizeHint().width() <= inspector.viewport().width(), kind.type


def test_every_parameter_draws_in_every_form_that_it_allows(application):
    for param in {param for kind in catalogue().values() for param in kind.params.values()}:
        for form in (Form.CONSTANT, *(form for form in (Form.RANGE, Form.KEYS) if form.mode in param.modes)):
            value = param.parse(converted(param.suggested, form, 5))
            assert Form.of(value) is form
            field = field_for(param, form, 5)
            field.display(value)
            field.resize(320, field.sizeHint().height())
            field.grab()


def test_dragging_a_number_is_one_step_that_shows_at_the_playhead(user):
    before = user.shown_frame().count
    user.select("jet")
    entry = user.row("rate").field.entry
    user.drag(entry, QPoint(20, 10), QPoint(60, 10))
    first = user.param("jet", "rate")
    assert user.shown_frame().count > before
    assert user.shown_frame().number == 30
    user.drag(entry, QPoint(20, 10), QPoint(-600, 10))
    assert user.param("jet", "rate") == 0
    user.press("Ctrl+Z")
    assert user.param("jet", "rate") == first
    user.press("Ctrl+Z")
    assert entry.text() == "40"
    assert user.history.isClean()


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("fast", "a number"), ("nan", "a number"), ("-3", "at least 0"), ("1e99", "at most")],
)
def test_a_wrong_number_is_refused_with_the_reason(user, typed, reason):
    user.select("jet")
    entry = user.row("rate").field.entry
    user.fill(entry, typed)
    assert reason in user.window.toast.text()
    assert (entry.text(), user.history.count()) == ("40", 0)


def test_tab_moves_on_and_escape_abandons(user):
    user.select("gravity")
    x, _, z = user.row("acceleration").field.parts
    user.fill(x.entry, "-1,5", then="Tab")
    user.type("2")
    user.press("Return")
    user.fill(z.entry, "7", then="Esc")
    assert user.param("gravity", "acceleration") == (-1.5, 2, 0)


def test_tab_reaches_a_field_that_was_built_later_in_its_turn(user):
    user.select("floor")
    user.change_form("friction", "Random Range")
    user.fill(user.row("restitution").field.entry, "0", then="Tab")
    user.type("0.125")
    user.press("Return")
    assert user.param("floor", "friction").low == 0.125


def test_typing_goes_to_the_node_that_was_selected_then(user):
    user.select("floor")
    user.fill(user.row("restitution").field.entry, "0.125", then=None)
    user.select("jet")
    assert user.param("floor", "restitution") == 0.125


def test_a_value_changes_form(user):
    user.select("jet")
    user.change_form("speed", "Random Range")
    user.fill(user.row("speed").field.parts[1].entry, "6")
    assert user.param("jet", "speed") == Range(4, 6)
    user.change_form("speed", "Keyframes")
    time, _, ease = user.row("speed").field.key.parts
    user.fill(time.entry, "1")
    user.click(ease.dropdown)
    user.popup(QWidget)
    user.press("Down", "Down", "Return")
    assert user.param("jet", "speed") == Keys((Key(1, 4, "smooth"), Key(5, 6)))
    user.change_form("speed", "Constant")
    assert user.param("jet", "speed") == 4
    user.change_form("speed", "Reset to Default")
    assert user.param("jet", "speed") == catalogue()["emitter"].params["speed"].default


def test_curve_points_are_added_dragged_and_removed(user):
    user.select("shrink")
    canvas = user.row("curve").field.canvas
    start = canvas.handles(Key(0.5, 0.75))[0]
    user.drag(canvas, start, canvas.handles(Key(0.25, 0.2))[0])
    assert user.param("shrink", "curve")[1][:2] == pytest.approx((0.25, 0.2), abs=0.02)
    assert user.history.count() == 1
    user.drag(canvas, canvas.handles(canvas.keys[0])[0], start)  # past its neighbour
    assert [key.time for key in user.param("shrink", "curve")] == pytest.approx([0.25, 0.5, 1], abs=0.02)
    user.press("Del")
    assert [key.time for key in user.param("shrink", "curve")] == pytest.approx([0.25, 1], abs=0.02)
    for _ in range(2):
        user.click(canvas, canvas.handles(canvas.keys[0])[0], RIGHT)
    assert user.param("shrink", "curve") == (Key(1, 0.5),)


def test_a_gradient_stop_starts_at_the_colour_there_and_takes_a_picked_one(user):
    user.select("cool")
    field = user.row("gradient").field
    user.click(field.canvas, QPointF(field.canvas.x_of(0.5), 10))
    assert tuple(bytes.fromhex(user.param("cool", "gradient")[1].value[1:])) == pytest.approx(
        (128, 0, 128, 255), abs=2
    )
    colour = field.key.parts[1]
    user.fill(colour.entry, "0f0")
    assert user.param("cool", "gradient")[1].value == "#00ff00ff"
    user.click(colour.swatch)
    picker = user.popup(ColourPicker)
    user.drag(picker.shade, QPoint(100, 100), QPoint(1, 1))
    user.click(picker.opacity, QPoint(1, 13))
    user.press("Esc")
    assert user.param("cool", "gradient")[1].value == "#ffffff00"
    user.press("Ctrl+Z")
    assert user.param("cool", "gradient")[1].value == "#00ff00ff"


def test_an_optional_parameter_switches_on_at_its_suggestion(user):
    user.select("jet")
    param = next(row.param for row in user.rows.values() if row.param.optional)
    user.click(user.row(param.name).switch)
    assert user.param("jet", param.name) == param.suggested
    user.click(user.row(param.name).switch)
    assert user.param("jet", param.name) is None


def test_rows_follow_what_is_relevant_and_sections_fold(user):
    user.select("jet")
    assert "radius" not in user.rows
    shape = user.row("shape")
    user.click(shape.field.dropdown)
    user.popup(QWidget)
    user.type("sph")
    user.press("Return")
    assert user.param("jet", "shape") == "sphere"
    assert "radius" in user.rows
    header = user.window.inspector.page.sections[shape.param.group].header
    user.window.inspector.ensureWidgetVisible(header)
    user.click(header)
    assert "radius" not in user.rows


def test_with_nothing_selected_it_edits_the_effect(user):
    user.fill(user.row("name").field.entry, "a f g 0")  # each of these keys is also a shortcut
    user.fill(user.row("duration").field.entry, "0.25")
    user.click(user.row("loop").field.switch)
    assert (user.effect.name, user.effect.settings.duration, user.effect.settings.loop) == (
        "a f g 0",
        0.25,
        True,
    )
    assert user.shown_frame().number == 15


def test_a_parameter_is_wired_to_a_new_node_or_an_old_one_and_unwired(user):
    user.select("floor")
    user.change_form("restitution", "Wire From…")
    user.search("random")
    user.change_form("friction", "Wire From…")
    user.search("random.value")
    assert user.effect.wired_inputs("floor") == {"particles", "restitution", "friction"}
    user.change_form("friction", "Constant")
    assert user.effect.wired_inputs("floor") == {"particles", "restitution"}
    user.click(user.row("restitution").field.button)
    assert user.window.document.selection == {"random"}
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert user.history.isClean()


def test_fields_stay_where_they_are_when_a_problem_appears(user):
    user.start_with(small_fountain())
    user.window.document.select(["jet"])
    inspector = user.window.inspector
    user.wait_until(lambda: inspector.page.y() > inspector.heading.height())
    before = inspector.page.y()
    user.window.document.edit("Stop", lambda effect: effect.with_param("jet", "rate", 0))
    user.wait_until(lambda: inspector.heading.problems)
    QApplication.processEvents()
    assert inspector.page.y() == before
