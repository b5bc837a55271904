"""Cloth, bodies, strands and shadows, drawn from structures whose shape is known."""

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import effect, node, one
from handmade import boxes, handmade, sheet, strands
from render.scenes import BEHIND, FLAT, FRONT, SIZE, extent, light, staged, to_linear
from sparkloom_render import Pick, View, fit_view
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.runtime.joined import poses_of
from sparkloom_sim.runtime.placement import rotation_matrix

UNLIT = [node("picture", sun_intensity=0, ambient="#000000")]
MATT = {"gloss": 0, "sheen": 0, "translucency": 0}
LINE = np.linspace((-6, 0, 0), (6, 0, 0), 7)


def sun(direction, **params):
    white = {"sun_colour": "#ffffff", "ambient": "#000000"}
    return [node("picture", sun_direction=direction, **white | params)]


def test_curved_cloth_is_shaded_by_its_true_normals(renderer, monkeypatch):
    barrel = handmade(monkeypatch, sheet(17, bend=lambda x, y: np.sqrt(25 - x * x)))
    seen = light(renderer, staged([barrel, node("surface", **MATT)], sun([1, 0, 1])), FLAT)
    x = np.arange(-34, 35) / 10
    assert extent(seen, 0.05)[1:] == (140, 60, 140)
    assert seen[100, 66:135] == pytest.approx((x + np.sqrt(25 - x * x)) / 5 / np.sqrt(2), abs=0.015)


def test_cloth_has_two_sides_and_lets_some_light_through(renderer, monkeypatch):
    cloth = [handmade(monkeypatch, sheet()), node("surface", **MATT | {"translucency": 0.3})]
    frame = staged(cloth, sun([0, 0, -1]))
    assert light(renderer, frame, BEHIND)[100, 100] == pytest.approx(1, abs=0.01)
    assert light(renderer, frame, FRONT)[100, 100] == pytest.approx(0.3, abs=0.01)


def test_no_light_comes_through_a_closed_surface(renderer, monkeypatch):
    box = boxes((0, 0, 0))
    closed = handmade(monkeypatch, Structure(box.body_corners, box.body_faces))
    frame = staged([closed, node("surface", translucency=1)], sun([0, 0, -1]))
    assert light(renderer, frame, FRONT)[100, 100] == 0 < light(renderer, frame, BEHIND)[100, 100]


@pytest.mark.parametrize("repeat", [1, 2])
def test_a_texture_lies_upright_and_its_clear_parts_are_holes(renderer, monkeypatch, tmp_path, repeat):
    quarters = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]])
    Image.fromarray(quarters.repeat(16, 0).repeat(16, 1)).save(tmp_path / "flag.png")
    drawn = node("surface", texture=str(tmp_path / "flag.png"), repeat=repeat, glow=1)
    frame = staged([handmade(monkeypatch, sheet()), drawn], UNLIT)
    places = 60 + (np.arange(2 * repeat) * 2 + 1) * 20 // repeat
    seen = renderer.image(frame, FLAT, SIZE, alpha="straight")[np.ix_(places, places)]
    assert seen.tolist() == np.tile(quarters, (repeat, repeat, 1)).tolist()
    assert renderer.pick(frame, FLAT, SIZE, places[-1], places[-1]) is None


def test_a_dead_particle_leaves_a_hole_and_a_break(renderer, monkeypatch):
    zone = {"shape": "sphere", "radius": 0.1, "position": [0, 0, 0]}
    for structure, drawn in ((sheet(), "surface"), (strands(LINE), "strands")):
        chain = [handmade(monkeypatch, structure, size=1), node("kill_zone", **zone), node(drawn, glow=1)]
        frame = staged(chain, UNLIT, seconds=0.1)
        assert len(frame["made"]) == len(structure.sites) - 1
        assert light(renderer, frame, FLAT)[100, [70, 90, 110, 130]].tolist() == [1, 0, 0, 1]
        assert renderer.pick(frame, FLAT, SIZE, 138, 100).id == (14 if drawn == "surface" else 5)


@pytest.mark.parametrize("seed", range(5))
def test_a_body_takes_the_pose_of_its_particles(monkeypatch, seed):
    random = np.random.default_rng(seed)
    turn, shift = rotation_matrix(random.uniform(-180, 180, 3)), random.normal(size=3)
    structure = boxes((0, 0, 0), (3, 1, 2), extent=(2, 1, 0.5 * (seed % 2)))  # flat ones must not be mirrored
    frame = staged([handmade(monkeypatch, structure, turn=turn, shift=list(shift)), node("surface")])
    poses = poses_of(frame["made"], structure)
    assert poses.turns == pytest.approx(np.array([turn, turn]), abs=1e-5)
    assert poses.shifts == pytest.approx(np.array([shift, shift]), abs=1e-4)


def test_a_placed_body_is_turned_scaled_picked_and_framed(renderer, monkeypatch, tmp_path):
    sl.save(effect([handmade(monkeypatch, boxes((1, 0, 0))), node("surface", glow=1)]), tmp_path / "box.json")
    placed = node("effect", "placed", file=str(tmp_path / "box.json"), rotation=[0, 0, 90], scale=2)
    frame = staged([placed], UNLIT)
    assert extent(light(renderer, frame, FLAT), 0.6) == (81, 119, 41, 119)
    pick = renderer.pick(frame, FLAT, SIZE, 115, 45)
    assert frame[pick.emitter].position[pick.id] == pytest.approx([1, 4, 0.5])
    left, right, top, bottom = extent(light(renderer, frame, fit_view([frame], 1)))
    assert min(left, top) > 0 and max(right, bottom) < 200 and bottom - top > 150


@pytest.mark.parametrize("style", ["smooth", "twisted", "hair"])
def test_a_strand_tapers_and_is_picked_by_its_nearest_particle(renderer, monkeypatch, style):
    drawn = node("strands", style=style, width=[[0, 1], [1, 0]], glow=1)
    frame = staged([handmade(monkeypatch, strands(LINE), size=3), drawn], UNLIT)
    coverage = renderer.image(frame, FLAT, SIZE, alpha="premultiplied")[..., 3] / 255
    assert coverage.sum(axis=0)[[60, 100, 140]] == pytest.approx([25, 15, 5], rel=0.06)
    picks = [renderer.pick(frame, FLAT, SIZE, x, 100) for x in (44, 56, 104, 118)]
    assert picks == [Pick("made", id) for id in (0, 1, 3, 4)]


@pytest.mark.parametrize("style", ["smooth", "hair"])
def test_a_strand_curves_smoothly_through_its_particles(renderer, monkeypatch, style):
    angles = np.radians(np.arange(0, 271, 30))
    arc = strands(8 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    frame = staged([handmade(monkeypatch, arc, size=0.3), node("strands", style=style, glow=1)], UNLIT)
    coverage = renderer.image(frame, FLAT, SIZE, alpha="premultiplied")[:100, :100, 3]
    radii = np.hypot(*np.ogrid[-100:0, -100:0])
    assert np.average(radii, weights=coverage) == pytest.approx(80, abs=0.4)  # straight segments give 78.2


def test_chain_links_alternate_and_reach_their_particles(renderer, monkeypatch):
    chain = strands(LINE[::2])
    frame = staged([handmade(monkeypatch, chain, size=2), node("strands", style="chain", glow=1)], UNLIT)
    around = [View((0, np.sin(angle), np.cos(angle)), (0, 0, 0), 168.6, True) for angle in np.arange(12) / 4]
    pictures = [light(renderer, frame, view) > 0.5 for view in around]
    spans = np.array([[np.ptp(np.flatnonzero(seen[:, x])) + 1 for x in (60, 100, 140)] for seen in pictures])
    flat = spans[:, 0].argmax()
    assert spans[flat] == pytest.approx([20, 6, 20], abs=2)
    assert not pictures[flat][100, 60] and pictures[flat][100, 100]
    assert extent(pictures[flat])[:2] == pytest.approx((34, 166), abs=1)


def test_extra_hairs_stay_within_their_spread(renderer, monkeypatch):
    drawn = node("strands", style="hair", hairs=40, spread=1, clump=1, glow=1)
    seen = light(renderer, staged([handmade(monkeypatch, strands(LINE)), drawn], UNLIT), FLAT) > 0.05
    root, middle = (np.ptp(np.flatnonzero(seen[:, x])) for x in (41, 100))
    assert 16 <= root <= 22 and middle == pytest.approx(root / 2, abs=2)


@pytest.mark.parametrize("style", ["smooth", "twisted", "hair", "chain"])
def test_strands_of_no_length_or_that_double_back_spoil_nothing(renderer, monkeypatch, style):
    odd = strands(np.zeros((4, 3)), [(3, 0, 0), (3, 2, 0), (3, 0, 0)], [(5, 5, 5)])
    frame = staged([handmade(monkeypatch, odd, size=1), node("strands", style=style)])
    exposed = renderer.exposure([(frame, FLAT)], SIZE, linear=True)
    assert exposed[..., :3].max() < 3 and renderer.pick(frame, FLAT, SIZE, 130, 90).id in (4, 5, 6)


def test_a_hurried_picture_is_softer_but_in_the_same_place(renderer, monkeypatch):
    frame = staged([handmade(monkeypatch, sheet(), shift=[2, 1, 0]), node("surface", glow=1)], UNLIT)
    sharp, soft = (light(renderer, frame, FLAT, sharpness=sharpness) for sharpness in (1, 0.5))
    assert extent(soft, 0.2) == pytest.approx(extent(sharp, 0.2), abs=1)
    soft_edge, sharp_edge = (np.count_nonzero((seen > 0) & (seen < 1)) for seen in (soft, sharp))
    assert soft_edge > 1.5 * sharp_edge


def test_the_debug_views_count_skins_and_replace_them(renderer, monkeypatch):
    frame = staged([handmade(monkeypatch, sheet(), velocity=[10, 0, 0]), node("surface")])
    assert renderer.image(frame, FLAT, SIZE, mode="overdraw")[90, 93, :3].tolist() == [0, 0, 255]
    lines = light(renderer, frame, FLAT, mode="velocity")
    assert lines[100, 105] > 0.3 and lines[90, 105] == 0


@pytest.mark.parametrize(
    ("source", "drawn", "advice"),
    [
        (None, "surface", "Sprites"),
        (None, "strands", "Trails"),
        (sheet(), "strands", "Surface"),
        (strands(LINE), "surface", "Strands"),
    ],
)
def test_a_renderer_that_cannot_draw_its_stream_says_so(renderer, monkeypatch, source, drawn, advice):
    simulation = sl.Simulation(
        effect([handmade(monkeypatch, source) if source else one(), node(drawn)]), "numpy"
    )
    (found,) = simulation.diagnostics
    assert found.node == drawn and advice in found.message
    assert not light(renderer, simulation.seek(1)).any()


CASTERS = {
    "cloth": lambda patch: [handmade(patch, sheet(width=2), shift=[-4, 0, 4]), node("surface")],
    "body": lambda patch: [handmade(patch, boxes((-4, 0, 4), extent=(2, 2, 0.01))), node("surface")],
    "mesh": lambda _: [one(position=[-4, 0, 4], size=2), node("meshes", mesh="sphere", variety=0)],
    "grain": lambda _: [
        one(position=[-4, 0, 4], size=2),
        node("sprites", texture="disc", blend="alpha", lit=True),
    ],
    "scenery": lambda _: [node("backdrop", "ball", shape="sphere", position=[-4, 0, 4], radius=1)],
}
WALL = [
    node("backdrop", shape="rectangle", extent=[30, 1, 30], rotation=[90, 0, 0], colour="#ffffff", gloss=0)
]


@pytest.mark.parametrize("caster", CASTERS)
def test_a_shadow_falls_where_the_sun_throws_it(renderer, monkeypatch, caster):
    def wall(**params):
        frame = staged(CASTERS[caster](monkeypatch), WALL, sun([-1, 0, 1], **params))
        return to_linear(renderer.image(frame, FLAT, SIZE)[:, 75:, 0])

    assert wall() == pytest.approx(np.sqrt(0.5), abs=0.01)
    shaded = wall(shadows=0.6)
    assert shaded[100, 25] == pytest.approx(0.4 * np.sqrt(0.5), abs=0.01)
    half = 10 if caster in ("cloth", "body") else 14  # a ball's is stretched by the slant
    assert extent(-shaded, -0.5) == pytest.approx((25 - half, 25 + half, 90, 110), abs=1.5)
    assert np.delete(shaded, np.s_[85:116], axis=0) == pytest.approx(np.sqrt(0.5), abs=0.01)


def test_the_shadow_of_a_moving_grain_moves_over_still_scenery(renderer):
    source, drawn = CASTERS["grain"](None)
    moving = source[0], source[1], source[2] | {"speed": 4}
    for seconds, row in ((0, 100), (1, 60)):
        frame = staged([moving, drawn], WALL, sun([-1, 0, 1], shadows=1), seconds=seconds)
        assert [y for y in (60, 100) if renderer.image(frame, FLAT, SIZE)[y, 100, 0] < 10] == [row]
