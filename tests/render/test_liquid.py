"""The liquid surface, against the optics of slabs and balls."""

import numpy as np
import pytest

import sparkloom_sim as sl
from building import effect, node, one
from render.scenes import FLAT, FRONT, SIZE, extent, light, staged, to_bytes, to_linear
from sparkloom_render import View, survey

CLEAR = {"cloudiness": 0, "gloss": 0, "refraction": 0, "foam": 0, "clarity": 2}
WHITE = [node("picture", background="#ffffff")]
TINT = to_linear([0x40, 0xA0, 0xE0])


def slab(depth=2, id="emitter", **params):
    placed = {"shape": "box", "extent": [10, 10, depth], "fill": 0.25, "size": 0.25, "colour": "#40a0e0"}
    return one(id, **placed | {"burst": 0} | params)


def board(z, x=0, width=30, **params):
    glowing = {"colour": "#ffffff", "glow": 1, "gloss": 0} | params
    return [
        node("backdrop", f"at_{x}_{z}", shape="box", extent=[width, 30, 0.01], position=[x, 0, z], **glowing)
    ]


def dark(**params):
    return [node("picture", **{"sun_intensity": 0, "ambient": "#000000", "background": "#000000"} | params)]


def middle(renderer, frame, view=FLAT, **options):
    return to_linear(renderer.image(frame, view, SIZE, **options)[90:110, 90:110, :3]).mean(axis=(0, 1))


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_it_tints_by_beers_law(renderer, depth):
    frame = staged([slab(depth), node("liquid", **CLEAR)], WHITE)
    assert middle(renderer, frame) == pytest.approx(TINT ** (depth / 2), abs=0.015)


def test_a_hurried_picture_keeps_the_volume(renderer):
    frame = staged([slab(extent=[16, 16, 2]), node("liquid", **CLEAR)], WHITE)
    assert middle(renderer, frame, share=0.25) == pytest.approx(TINT, abs=0.04)
    assert renderer.triangles == pytest.approx(2 * frame.count / 4, rel=0.01)


def test_a_solid_hides_it_or_cuts_its_thickness_short(renderer):
    frame = staged([slab(4), node("liquid", **CLEAR)], board(0), board(3, x=3, width=2), dark())
    assert middle(renderer, frame) == pytest.approx(TINT, abs=0.03)
    row = renderer.image(frame, FLAT, SIZE)[100, :, 0]
    assert (row[121:140] == 255).all() and row[[119, 141]].max() < 80
    assert renderer.pick(frame, FLAT, SIZE, 130, 100) is None


def test_drops_melt_into_a_flat_surface(renderer):
    def roughness(smoothing):
        paint = node("liquid", cloudiness=1, gloss=0, smoothing=smoothing)
        frame = staged(
            [slab(fill=1, size=1, colour="#ffffff"), paint], [node("picture", sun_direction=[1, 0, 0.5])]
        )
        return light(renderer, frame, FLAT)[80:120, 80:120].std()

    assert roughness(0.7) < 0.01 < 0.05 < roughness(0)


@pytest.mark.parametrize("view", [FLAT, FRONT])
def test_a_lone_drop_is_a_ball_with_its_glint_towards_the_sun(renderer, view):
    lit = dark(sun_intensity=0.2, sun_direction=[1, 0, 0.3])
    frame = staged([one(size=2, colour="#000000"), node("liquid", swell=2, cloudiness=1, smoothing=0)], lit)
    seen = renderer.image(frame, view, SIZE, alpha="premultiplied")
    assert extent(seen[..., 3], 127) == pytest.approx((80, 120, 80, 120), abs=2)
    row, column = np.unravel_index(seen[..., 0].argmax(), SIZE)
    assert abs(row - 100) <= 1 and 110 <= column <= 117


def test_foam_whitens_spray_but_not_a_calm_pool(renderer):
    def seen(foam):
        water = node("liquid", foam=foam)
        spray = one("spray", position=[8, 0, 0], size=2, colour="#40a0e0")
        return light(renderer, staged([slab(), water], [spray, water]), FLAT)[100, [100, 180]]

    pool, spray = seen(1) - seen(0)
    assert abs(pool) < 0.005 and spray > 0.2


def test_it_reflects_more_at_a_slant(renderer):
    ink = node("liquid", cloudiness=1, gloss=1)
    frame = staged([slab(0.5, rotation=[90, 0, 0], colour="#000000"), ink], dark(sky="#ffffff"))
    views = [View((0, 10 * np.sin(pitch), 10 * np.cos(pitch)), (0, 0, 0), 20) for pitch in (1.5, 0.6, 0.25)]
    above, slanting, grazing = (middle(renderer, frame, view)[0] for view in views)
    assert above == pytest.approx(0.03, abs=0.01) and above < slanting < grazing / 2 and grazing > 0.25


def test_a_ball_of_it_magnifies_what_is_behind_but_not_what_is_before(renderer):
    def width(z, refraction):
        ball = slab(shape="sphere", radius=4, colour="#ffffff")
        frame = staged(
            [ball, node("liquid", **CLEAR | {"refraction": refraction})], board(z, width=2), dark()
        )
        return to_linear(renderer.image(frame, FLAT, SIZE)[100, :, 0]).sum()

    assert width(-6, 0) == pytest.approx(20, abs=0.5) == width(6, 0.5)
    assert width(-6, 0.5) > 28


def test_sprites_behind_it_are_tinted_and_those_before_it_are_not(renderer):
    squares = node("sprites", texture="square", blend="alpha")
    sprites = [[one(f"at_{z}", position=[z, 0, z], size=2, colour="#ffffff"), squares] for z in (-3, 3)]
    frame = staged([slab(), node("liquid", **CLEAR)], *sprites, dark())
    seen = renderer.image(frame, FLAT, SIZE)
    assert to_linear(seen[100, 70, :3]) == pytest.approx(TINT, abs=0.02)
    assert seen[100, 130, :3].tolist() == [255, 255, 255]
    assert [renderer.pick(frame, FLAT, SIZE, x, 100).emitter for x in (70, 130)] == ["emitter", "at_3"]


@pytest.mark.parametrize("nodes", [1, 2])
def test_the_nearest_paint_shows(renderer, nodes):
    paints = [node("liquid", f"paint_{n % nodes}", cloudiness=1, gloss=0, glow=1) for n in range(2)]
    red, blue = slab(1, "red", position=[0, 0, 1], colour="#ff0000"), slab(1, "blue", colour="#0000ff")
    frame = staged([red, paints[0]], [blue, paints[1]], dark())
    assert middle(renderer, frame) == pytest.approx([1, 0, 0], abs=0.01)
    assert middle(renderer, frame, View((0, 0, -10), (0, 0, 0))) == pytest.approx([0, 0, 1], abs=0.01)


def test_an_export_with_alpha_composites_to_the_direct_picture(renderer):
    water = [slab(shape="sphere", radius=4), node("liquid", clarity=6)]
    frame = staged(water, board(-6, x=3, width=2, colour="#c04020"), [node("picture", background="#8090a0")])
    cut = renderer.image(frame, FRONT, SIZE, alpha="premultiplied")
    composite = to_linear(cut[..., :3]) + to_linear([0x80, 0x90, 0xA0]) * (1 - cut[..., 3:] / 255)
    assert np.abs(to_bytes(composite) - renderer.image(frame, FRONT, SIZE)[..., :3]).max() <= 2
    assert cut[5, 5].tolist() == [0, 0, 0, 0] and 0 < cut[100, 64, 3] < 255


def test_a_click_picks_the_drop_on_top(renderer):
    frame = staged([slab(fill=1, size=1), node("liquid")])
    pick = renderer.pick(frame, FLAT, SIZE, 125, 85)
    assert frame["emitter"].position[pick.id].tolist() == [2.5, 1.5, 0.5]
    assert renderer.image(frame, FLAT, SIZE, mode="overdraw")[100, 100, :3].any()


@pytest.mark.parametrize("size", [(201, 201), (203, 97), (3, 2)])
def test_odd_drops_and_sizes_spoil_nothing(renderer, size):
    water = node("liquid", **CLEAR)
    strays = [
        one("far", position=[0, 0, -1e9], burst=500),
        one("behind", position=[0, 0, 1e9]),
        one("at_the_eye", position=list(FRONT.position), size=0.01),
        one("nothing", size=0, burst=9),
        one("clear", size=5, opacity=0),
    ]
    frame = staged(
        [slab(extent=[60, 30, 2], fill=1, size=1), water], *([stray, water] for stray in strays), WHITE
    )
    seen = renderer.exposure([(frame, FRONT)], size, linear=True)
    assert np.isfinite(seen).all() and seen[..., 0].max() < 0.6 and seen[..., 2].min() > 0.3


def test_framing_keeps_every_particle_that_acts_on_others(monkeypatch):
    monkeypatch.setattr(survey, "MOST_PARTICLES", 20)
    drawn = node("liquid")
    crowds = [one("stars", burst=50), node("mutual_gravity"), drawn], [one("dust", burst=50), drawn]
    *_, last = survey.survey(sl.Simulation(effect(*crowds, fps=10, duration=0.1)))
    assert len(last["dust"]) <= 20 and len(last["stars"]) == 50


@pytest.mark.parametrize("shadows", [0, 1])
def test_an_eye_that_is_at_its_target_sees_what_lies_ahead(renderer, shadows):
    frame = staged([slab(), node("liquid")], [node("picture", shadows=shadows)])
    assert light(renderer, frame, View(FRONT.position, FRONT.position, 90), channel=2)[100, 100] > 0.01
