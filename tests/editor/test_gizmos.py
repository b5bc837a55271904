import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import sparkloom_sim as sl
from editor.driver import small_fountain
from sparkloom_editor.viewport.figures import Figure
from sparkloom_editor.viewport.handles import ARM
from sparkloom_editor.viewport.outlines import mesh
from sparkloom_sim.geometry.triangles import Triangles
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.grouping import GROUP_PREFIX
from sparkloom_sim.nodes.shapes import SHAPES

NEAR = 0.04  # metres: about two pixels


def handle_on(user, node_type, frame=0, **params):
    effect = small_fountain().with_node("it", node_type, **params)
    user.start_with(effect.with_node("eye", "camera", position=[2, 3, 7]), frame)
    user.select("it")
    user.shown_frame()


def turn(user, axis, centre, start, end):
    """Drags a ring from the side of one direction to that of another."""
    ring = user.handle(f"Rotate about {axis}").pixels
    middle = user.window.viewport.guides.lens.pixel(centre)
    ends = [ring[((ring - middle) @ np.array(each)).argmax()] for each in (start, end)]
    user.drag(user.window.viewport, *(QPointF(*each.tolist()) for each in ends))


def test_an_arrow_moves_along_its_axis_in_one_undo_step_and_snaps(user):
    handle_on(user, "shape_collider", position=[0.13, 1, 0])
    tip = 0.13 + ARM * user.window.viewport.guides.lens.metres_per_pixel((0.13, 1, 0))
    user.pull("Move along X", (1.1, 0, 0), (tip, 1, 0))
    x, y, z = user.param("it", "position")
    assert (x, y, z) == (pytest.approx(1.23, abs=NEAR), 1, 0)
    assert user.history.count() == 1
    user.press("Shift+S")
    user.pull("Move along Y", (0, 0.9, 0), (x, 1, 0))
    assert user.param("it", "position") == (x, 2, 0)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.param("it", "position") == (0.13, 1, 0)


def test_escape_abandons_a_drag(user):
    handle_on(user, "region")
    before, viewport = user.effect, user.window.viewport
    user.hold_and_move(viewport, user.pixel((0, 0, 0)), user.pixel((1, 1, 0)))
    assert user.effect != before
    user.press("Esc")
    user.mouse(QTest.mouseRelease, viewport, user.pixel((1, 1, 0)))
    assert (user.effect, user.history.count()) == (before, 0)


def test_a_keyframed_value_gets_a_key_and_a_range_moves_whole(user):
    keys = {"keys": [[0, [0, 0, 0]], [2, [2, 0, 0]]]}
    handle_on(user, "emitter", 60, position=keys, shape="disc", radius={"range": [1, 2]})
    user.press("1")
    user.pull("Move along Y", (0, 1, 0), (1, 0, 0))
    first, added, last = user.param("it", "position").keys
    assert (first.value, added.time, last.value) == ((0, 0, 0), 1, (2, 0, 0))
    assert added.value == pytest.approx((1, 1, 0), abs=NEAR)
    user.pull("Set Radius", (-0.5, 0, 0), added.value)
    radius = user.param("it", "radius")
    assert (radius.low, radius.high) == pytest.approx((1.5, 2.5), abs=NEAR)


def test_a_wired_position_shows_where_it_is_and_has_no_gizmo(user):
    effect = small_fountain().with_node("where", "vector", x=1, y=2)
    user.start_with(effect.with_link(sl.Link("where", "value", "jet", "position")).with_node("eye", "camera"))
    user.shown_frame()
    user.click_particle((1, 2, 0))
    assert user.window.document.selection == {"jet"}
    assert not user.window.viewport.guides.handles


def test_several_nodes_move_together(user):
    handle_on(user, "attractor", position=[2, 0, 0])
    user.click(user.window.viewport, user.pixel((0, 0, 0)), held=Qt.KeyboardModifier.ShiftModifier)
    user.press("1")
    user.pull("Move along Y", (0, 1, 0), (1, 0, 0))
    assert user.param("jet", "position") == pytest.approx((0, 1, 0), abs=NEAR)
    assert user.param("it", "position") == pytest.approx((2, 1, 0), abs=NEAR)


@pytest.mark.parametrize(
    ("node_type", "name", "expected"),
    [("shape_collider", "rotation", (0, 0, 90)), ("plane_collider", "normal", (-1, 0, 0))],
)
def test_a_ring_turns_the_rotation_or_else_the_direction(user, node_type, name, expected):
    handle_on(user, node_type, position=[0, 1, 0])
    user.press("1", "E", "Shift+S")
    turn(user, "Z", (0, 1, 0), (1, -1), (-1, -1))
    assert user.param("it", name) == expected


def test_levers_and_dots_resize_a_turned_box_along_its_own_axes(user):
    handle_on(user, "shape_collider", shape="box", position=[0, 1, 0], rotation=[0, 0, 90], extent=[1, 2, 1])
    user.press("1")
    user.pull("Set Extent Y", (0.5, 0, 0), (0, 1, 0))
    assert user.param("it", "extent") == pytest.approx((1, 3, 1), abs=2 * NEAR)
    user.press("Ctrl+Z", "R", "Shift+S")
    tip, centre = QPointF(*user.handle("Scale X").pixels[-1].tolist()), user.pixel((0, 1, 0))
    user.drag(user.window.viewport, tip, tip + (tip - centre) / 2)
    assert user.param("it", "extent") == (1.5, 2, 1)


def test_a_node_in_an_open_group_is_handled_too(user):
    handle_on(user, "region", position=[1, 1, 0])
    user.press("Ctrl+G")
    user.answer("zone")
    user.press("Ctrl+Down", "1")
    user.click_particle((1, 1, 0))
    user.pull("Move along X", (1, 0, 0), (1, 1, 0))
    assert user.effect.group("zone").node("it").params["position"] == pytest.approx((2, 1, 0), abs=NEAR)


@pytest.mark.parametrize("shape", sorted(set(SHAPES) - {"point", "blob", "mesh", "image"}))
def test_an_outline_spans_what_the_emitter_fills(shape):
    place = {"position": [1, 2, 3], "rotation": [0, 0, 90], "radius": 0.7, "height": 1.5, "extent": [1, 2, 3]}
    effect = sl.Effect().with_node("it", "emitter", shape=shape, burst=200_000, speed=0, **place)
    filled = sl.Simulation(effect, "numpy").seek(0)["it"].position
    outline = Figure.of(effect, effect.node("it"), 0, {}, None).body.reshape(-1, 3)
    for end in (np.min, np.max):
        assert end(outline, axis=0) == pytest.approx(end(filled, axis=0), abs=0.06)


def test_every_node_type_with_a_position_has_a_figure():
    for name, declaration in catalogue().items():
        effect = sl.Effect().with_node("it", name)
        if "position" in declaration.params:
            figure = Figure.of(effect, effect.node("it"), 0, {}, None)
            assert np.isfinite([*figure.body.ravel(), *figure.details.ravel(), *figure.position]).all(), name


def test_a_large_mesh_is_outlined_by_contours_on_its_surface():
    contours = mesh(Triangles(trimesh.creation.icosphere(4).triangles))
    assert 500 < len(contours) <= 1500
    assert np.linalg.norm(contours, axis=2) == pytest.approx(1, abs=0.01)
    assert np.linalg.norm(contours[:, 0] - contours[:, 1], axis=1).max() < 0.1


@pytest.mark.parametrize(("kind", "handles"), [("vector", True), ("number", False)])
def test_a_group_has_a_gizmo_if_it_exposes_a_vector_called_position(user, kind, handles):
    effect = small_fountain()
    inside = sl.Effect().with_node("where", "parameter", name="position", kind=kind)
    for name in ("start", "mesh", "projection"):
        inside = inside.with_node(name, "parameter", name=name, kind="vector")
    user.start_with(effect.with_group("odd", inside).with_node("it", f"{GROUP_PREFIX}odd"))
    user.select("it")
    user.press("Ctrl+2")
    user.shown_frame()
    assert user.window.tracks.canvas.lanes.marks["it", ""] == []
    assert bool(user.window.viewport.guides.handles) == handles
