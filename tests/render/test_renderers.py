"""Where each renderer node puts its light. One metre is 10 pixels, and the origin is pixel (100, 100)."""

import numpy as np
import pytest

from building import Run, between, keys, node, one, thrown, write_obj
from render.scenes import CENTRE, FLAT, FRONT, SIZE, extent, light, staged
from sparkloom_render import Pick, View
from sparkloom_render.gl import GL
from sparkloom_render.runs import Run as Drawn

SQUARE = {"texture": "square"}
PLAIN = SQUARE | {"width": [[0, 1]], "gradient": [[0, "#ffffff"]]}
RENDERERS = ("sprites", "points", "streaks", "trails", "ribbons", "meshes")


@pytest.mark.parametrize(
    ("look", "lit"),
    [
        ({"aspect": 3}, (90, 110, 69, 131)),
        ({"pivot_y": -0.5, "pivot_x": 0.5}, (80, 99, 80, 99)),
        ({"facing": "velocity", "aspect": 3, "pivot_y": 0.5}, (38, 99, 90, 110)),
        ({"facing": "upright", "axis": [1, 0, 0], "aspect": 3}, (69, 131, 90, 110)),
        ({"facing": "axis", "axis": [0, 3**0.5, 1]}, (90, 110, 95, 105)),
    ],
)
def test_a_sprite_takes_its_aspect_pivot_and_facing(renderer, look, lit):
    frame = staged([thrown((1, 0, 0), size=2.1), node("sprites", **SQUARE, **look)])
    assert extent(light(renderer, frame, FLAT), 0.6) == lit


@pytest.mark.parametrize("depth", [0, -90])
@pytest.mark.parametrize("anti_aliasing", ["edges", "supersample"])
def test_a_point_keeps_its_pixels_at_any_size_and_distance(renderer, depth, anti_aliasing):
    picture = [node("picture", anti_aliasing=anti_aliasing)]
    frame = staged([one(position=[0, 0, depth], size=7), node("points", pixels=20)], picture)
    assert light(renderer, frame).sum() == pytest.approx(np.pi * 10**2, rel=0.04)


@pytest.mark.parametrize(
    ("lead", "seconds", "ends"), [(0, 1, (60, 100)), (1, 1, (100, 140)), (0, 0.1, (80, 100))]
)
def test_a_streak_spans_the_shutter_but_never_reaches_before_birth(renderer, lead, seconds, ends):
    emitter = thrown((20, 0, 0), position=[-20 * seconds, 0, 0])
    frame = staged(
        [emitter, node("streaks", **SQUARE, shutter=0.2, lead=lead, fade=0, pixels=3)], seconds=seconds
    )
    assert extent(light(renderer, frame)) == (ends[0] - 1, ends[1] + 1, 99, 101)


def test_a_streak_fades_from_head_to_tail_and_a_still_one_is_a_sprite(renderer):
    frame = staged([thrown((8, 0, 0), position=[-4, 0, 0], size=0.5), node("streaks", shutter=1)], seconds=1)
    row = light(renderer, frame)[100]
    assert row[140] > 0.95 and row[100] == pytest.approx(0.25, abs=0.02) and row[62] < 0.01
    still = [light(renderer, staged([one(size=3), node(kind)])) for kind in ("streaks", "sprites")]
    assert np.abs(still[0] - still[1]).max() < 0.01


def test_a_trail_lies_on_the_parabola_that_was_flown(renderer):
    emitter = thrown((8, 12, 0), position=[-8, -4, 0], size=0.3)
    frame = staged([emitter, node("gravity"), node("trails", **PLAIN, length=1.5)], seconds=2)
    picture = light(renderer, frame)
    columns = np.arange(64, 176)
    times = ((columns - 100) / 10 + 8) / 8
    heights = (100 - np.arange(201)) / 10 @ picture[:, columns] / picture[:, columns].sum(axis=0)
    assert heights == pytest.approx(-4 + 12 * times - 9.81 / 2 * times**2, abs=0.03)
    assert extent(picture)[:2] == pytest.approx((60, 181), abs=1)


def test_a_tail_glides_between_ticks_and_between_frames(renderer):
    emitter = thrown((6, 0, 0), position=[-9, 0, 0], size=0.4)
    run = Run([emitter, node("trails", **PLAIN, length=1, points=2)], backend="numpy", fps=5)
    for seconds in np.arange(0.55, 2.5, 0.13):
        tail, head = 10 + 60 * max(seconds - 1, 0), 10 + 60 * seconds
        assert extent(light(renderer, run.frame(seconds)))[:2] == pytest.approx(
            (tail + 0.5, head + 1.5), abs=0.6
        )


def test_no_trail_joins_particles_that_die_and_are_replaced(renderer):
    rain = {"rate": 12, "lifetime": between(0.2, 0.9), "shape": "line", "width": 18, "spread": 0, "size": 0.2}
    run = Run([node("emitter", **rain, speed=8), node("trails", **PLAIN, length=2)], backend="numpy")
    for seconds in (1.3, 2.05, 2.9):
        frame = run.frame(seconds)
        picture, allowed = light(renderer, frame), np.zeros(SIZE, bool)
        assert frame["emitter"].id.max() >= 2 * len(frame["emitter"]) > 4
        for x, y, _ in frame["emitter"].position:
            allowed[round(97 - 10 * y) : 102, round(98 + 10 * x) : round(103 + 10 * x)] = True
            assert (
                picture[round(100 - 5 * y), round(100 + 10 * x)] > 0.4 or y < 0.2
            )  # shorter than it is wide
        assert not picture[~allowed].any()


def test_width_and_colour_run_from_head_to_tail(renderer):
    look = SQUARE | {"width": [[0, 1], [1, 0]], "gradient": [[0, "#ff0000"], [1, "#0000ff"]], "length": 1}
    frame = staged([thrown((16, 0, 0), position=[-8, 0, 0], size=4), node("trails", **look)], seconds=1)
    image = renderer.image(frame, FRONT, SIZE, alpha="premultiplied")
    for column, along in ((140, 0.25), (60, 0.75)):
        assert image[100, column, :3] == pytest.approx((255 * (1 - along), 0, 255 * along), abs=2)
        assert (image[:, column, 0] > 30).sum() == pytest.approx(40 * (1 - along), abs=1.5)


@pytest.mark.parametrize(("join", "crossed"), [("parent", False), ("all", True)])
def test_ribbons_join_the_children_of_each_parent(renderer, join, crossed):
    parents = [one(name, position=[x, -5, 0], speed=10) for name, x in (("left", -5), ("right", 5))]
    path, child = (
        node("path_event", per_second=5),
        [one("child", size=0.5), node("ribbons", **PLAIN, join=join)],
    )
    wires = [("path_event.on_path", "child.trigger")]
    picture = light(renderer, staged(*([each, path] for each in parents), child, wires=wires, seconds=1))
    assert picture[:, 100].any() == crossed
    if not crossed:
        assert extent(picture[:, :100]) == pytest.approx((48, 52, 60, 140), abs=1)
        assert extent(picture[:, 100:]) == pytest.approx((48, 52, 60, 140), abs=1)


@pytest.mark.parametrize(("along", "middle"), [("life", 64), ("order", 128)])
def test_a_ribbon_runs_by_life_or_by_order(renderer, along, middle):
    emitter = node("emitter", rate=60, speed=0, size=1, position=keys([0, [-8, 0, 0]], [1, [8, 0, 0]]))
    look = PLAIN | {"gradient": [[0, "#000000"], [1, "#ff0000"]], "along": along}
    frame = staged([emitter, node("ribbons", **look)], seconds=1)
    assert renderer.image(frame, FRONT, SIZE, alpha="premultiplied")[CENTRE][0] == pytest.approx(
        middle, abs=3
    )


def test_a_mesh_file_is_fitted_to_the_size_and_points_along_the_velocity(renderer, tmp_path):
    arrow = write_obj(tmp_path / "arrow.obj", [(99, 0, 0), (101, 0, 0), (100, 8, 0)], [(0, 1, 2)])
    look = node("meshes", mesh=arrow, facing="velocity", variety=0, glow=1)
    picture = light(renderer, staged([thrown((1, 0, 0), size=12, start_rotation=90), look]), FLAT)
    assert extent(picture, 0.1) == pytest.approx((40, 160, 85, 115), abs=3)
    assert picture[:, 50].sum() > 5 * picture[:, 150].sum()


@pytest.mark.parametrize("opacity", [0, 0.3, 1])
def test_a_mesh_fades_by_its_alpha(renderer, opacity):
    look = node("meshes", mesh="cube", facing="upright", variety=0)
    image = renderer.image(staged([one(size=6, opacity=opacity), look]), FLAT, SIZE, alpha="premultiplied")
    assert image[75:125, 75:125, 3].mean() == pytest.approx(255 * opacity, abs=2)


@pytest.mark.parametrize("kind", RENDERERS)
@pytest.mark.parametrize("view", [FRONT, FLAT])
def test_every_renderer_can_be_picked_unless_a_solid_hides_it(renderer, kind, view):
    stream = {"rate": 4, "speed": 8, "spread": 0, "size": 1, "direction": [1, 0, 0], "position": [-6, 0, 0]}
    others = [one("other", position=[0, 7, 0], size=1), node("sprites", "look", blend="alpha")]
    wall = [node("backdrop", shape="box", position=[-4, 0, 1], extent=[5, 3, 0.1])]
    frame = staged(others, [node("emitter", **stream), node(kind)], wall, seconds=1.6)
    x = frame["emitter"].position[:, 0]
    row = np.abs(x - 2).argmin()
    assert renderer.pick(frame, view, SIZE, 99 + 10 * x[row], 100) == Pick(
        "emitter", frame["emitter"].id[row]
    )
    assert renderer.pick(frame, view, SIZE, 100, 30).emitter == "other"
    assert renderer.pick(frame, view, SIZE, 58, 100) is None


def test_renderers_look_the_same_merged_into_one_sorted_call_as_apart(renderer):
    emitter = node("emitter", rate=30, speed=6, spread=180, size=0.8, colour="#604020")
    looks = [node(kind) for kind in RENDERERS[:5]] + [
        node("sprites", "star", texture="star", facing="velocity")
    ]
    unseen = [one("unseen", position=[99, 0, 0]), node("sprites", "cover", blend="multiply", lit=True)]
    apart, merged = (light(renderer, staged([emitter, *looks], *more, seconds=1)) for more in ([], [unseen]))
    assert apart.sum() > 100
    assert np.abs(apart - merged).max() < 0.02


def test_draw_calls_do_not_grow_with_the_particles(renderer, monkeypatch):
    calls = []
    for name in ("glDrawArrays", "glDrawArraysInstanced", "glDrawElementsInstanced"):
        monkeypatch.setattr(GL, name, lambda *_: calls.append(1))

    def count(burst):
        looks = [node(kind, blend="alpha") for kind in RENDERERS[:5]]
        calls.clear()
        renderer.image(staged([one(burst=burst, shape="sphere"), *looks, node("meshes")]), FRONT, SIZE)
        return len(calls)

    assert count(3) == count(30_000) == 5  # meshes, resolving and laying them over, all quads, developing


def test_a_subset_keeps_the_same_particles_and_nests(renderer):
    run = Run([node("emitter", rate=4000, lifetime=1, speed=8, spread=180), node("points")], backend="numpy")
    early, late = (run.frame(seconds) for seconds in (1, 1.5))
    kept = [
        set(Drawn(frame.layers[0], share).read("id"))
        for frame, share in ((early, 0.25), (late, 0.25), (late, 0.5))
    ]
    both = set(early["emitter"].id) & set(late["emitter"].id)
    assert kept[0] & both == kept[1] & both and kept[1] < kept[2]
    assert len(kept[1]) == pytest.approx(1000, abs=5)
    assert 0.2 < light(renderer, late, share=0.25).sum() / light(renderer, late).sum() < 0.4


@pytest.mark.parametrize("kind", RENDERERS)
def test_nothing_alive_and_a_lone_still_particle_draw_without_fault(renderer, kind):
    run = Run([one(start=0.5, size=0), node(kind)], backend="numpy")
    for seconds in (0, 0.5, 1):
        lit = light(renderer, run.frame(seconds), View((0, 5, 0), (0, 0, 0))).any()
        assert lit == (kind == "points" and seconds > 0)
