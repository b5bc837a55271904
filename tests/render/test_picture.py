"""Scenery, lights, the camera, and the way from light to pixels."""

import math

import numpy as np
import pytest
from PIL import Image

from building import Run, keys, node, one, thrown, write_obj
from render.scenes import CENTRE, FLAT, FRONT, SIZE, extent, light, staged, to_bytes, to_linear
from sparkloom_render import View

MATT = {"colour": "#ffffff", "gloss": 0}
SUNLESS = {"sun_intensity": 0, "ambient": "#000000"}


def square(size=4, colour="#ffffff", **look):
    return [one(size=size, colour=colour), node("sprites", texture="square", **look)]


def picture(**params):
    return [node("picture", **params)]


def test_a_keyframed_background_and_its_sky(renderer):
    frame = staged(picture(background=keys([0, "#000000"], [2, "#c86400"])), seconds=1)
    assert (renderer.image(frame, FRONT, SIZE) == (100, 50, 0, 255)).all()
    shaded = renderer.image(staged(picture(background="#000000", sky="#0000c8")), FRONT, SIZE)
    assert shaded[[0, 100, 200], 7, 2] == pytest.approx([200, 100, 0], abs=1)
    assert not renderer.image(frame, FRONT, SIZE, alpha="straight").any()


def test_a_background_image_fills_the_picture_without_stretching(renderer, tmp_path):
    pixels = np.zeros((100, 300, 3), np.uint8)
    pixels[:50, 125:175, 0] = 255
    Image.fromarray(pixels).save(tmp_path / "wide.png")
    image = renderer.image(staged(picture(image=str(tmp_path / "wide.png"))), FRONT, (200, 200))
    assert extent(image[..., 0], 187) == (50, 149, 0, 99)


def test_each_stop_of_exposure_doubles_the_light(renderer):
    frame = staged(square(colour="#404040"), picture(exposure=2))
    assert light(renderer, frame)[CENTRE] == pytest.approx(4 * to_linear(64), rel=0.01)


@pytest.mark.parametrize("tone_mapping", ["soft", "filmic"])
def test_tone_mapping_tells_apart_light_that_would_clip_and_ends_in_white(renderer, tone_mapping):
    frames = [
        staged(square(colour="#ff0000", intensity=each), picture(tone_mapping=tone_mapping))
        for each in (1, 2, 1000)
    ]
    dim, bright, blinding = (renderer.image(frame, FRONT, SIZE)[CENTRE] for frame in frames)
    assert 200 < dim[0] < bright[0] - 8 < 247
    assert blinding.min() > 250


def test_bloom_adds_its_share_of_the_light_evenly_and_alike_at_any_size(renderer):
    source, spilled = square(colour="#808080"), []
    frames = staged(source, picture(bloom=0.5, bloom_threshold=0, bloom_radius=0.04)), staged(source)
    for side in (201, 603):
        glowing, plain = (light(renderer, frame, size=(side, side)) for frame in frames)
        glow = glowing - plain
        assert glow.sum() == pytest.approx(0.5 * plain.sum(), rel=0.06)
        middle = np.average(np.arange(side) + 0.5, weights=glow.sum(axis=0))
        assert middle / side == pytest.approx(0.5, abs=0.005)
        spilled.append(glow[plain == 0].sum() / glow.sum())
    assert spilled[0] == pytest.approx(spilled[1], rel=0.15) and spilled[0] > 0.1


def test_dim_light_does_not_bloom_and_overflowing_light_stays_white(renderer):
    dim = staged(square(colour="#404040"), picture(bloom=1, bloom_threshold=2))
    assert not light(renderer, dim)[:, :78].any()
    blinding = [one(burst=500, size=4), node("sprites", texture="square", intensity=1000)]
    image = renderer.image(staged(blinding, picture(bloom=0.1, tone_mapping="filmic")), FRONT, SIZE)
    assert image[70:130, 70:130].min() > 250


def test_an_orthographic_camera_spans_its_keyframed_height_at_any_depth(renderer):
    camera = node(
        "camera",
        projection="orthographic",
        position=[0, 0, 5],
        target=[0, 0, 0],
        height=keys([0, 10], [2, 30]),
    )
    for depth in (0, -40):
        frame = staged(
            [one(size=4, position=[5, 0, depth]), node("sprites", texture="square")], [camera], seconds=1
        )
        assert extent(light(renderer, frame, View.of(frame.camera), (200, 200))) == (130, 169, 80, 119)


def test_a_matt_ball_follows_lamberts_law_and_has_a_smooth_edge(renderer):
    sun = picture(sun_direction=[1, 0, 0], sun_colour="#ffffff", ambient="#000000")
    frame = staged([node("backdrop", shape="sphere", radius=8, **MATT)], sun)
    assert light(renderer, frame, FLAT)[100, [60, 120, 140, 160]] == pytest.approx(
        [0, 0.25, 0.5, 0.75], abs=0.01
    )
    alpha = renderer.image(frame, FLAT, SIZE, alpha="straight")[..., 3] / 255
    assert alpha.sum() == pytest.approx(math.pi * 80**2, rel=0.005)
    assert ((alpha > 0) & (alpha < 1)).sum() > 300


def test_a_lamp_is_half_as_bright_at_its_radius(renderer):
    lamp = [node("light", position=[0, 0, 3], colour="#ffffff", intensity=1, radius=3)]
    wall = [node("backdrop", shape="rectangle", extent=[20, 0, 20], rotation=[90, 0, 0], **MATT)]
    row = light(renderer, staged(lamp, wall, picture(**SUNLESS)), FLAT)[100]
    assert row[[100, 140]] == pytest.approx([0.5, 0.6 / (1 + 25 / 9)], abs=0.005)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ({"shape": "box", "extent": [6, 4, 1]}, 24),
        ({"shape": "cylinder", "radius": 2, "height": 6}, 24),
        ({"shape": "cone", "radius": 2, "height": 6}, 12),
        ({"shape": "capsule", "radius": 2, "height": 6}, 24 + 4 * math.pi),
        ({"shape": "disc", "radius": 4, "rotation": [30, 0, 0]}, 8 * math.pi),
        ({"shape": "triangle", "corner_a": [0, 0, 0], "corner_b": [4, 0, 0], "corner_c": [0, 5, 0]}, 10),
    ],
)
def test_a_visible_collider_covers_its_shape(renderer, shape, area):
    for visible in (True, False):
        frame = staged([node("shape_collider", **shape, visible=visible)])
        alpha = renderer.image(frame, FLAT, SIZE, alpha="straight")[..., 3] / 255
        assert alpha.sum() == pytest.approx(100 * area * visible, rel=0.01)


def test_a_mesh_collider_is_drawn_where_particles_meet_it_as_it_moves(renderer, tmp_path):
    corners = [(0, 0, 0), (2, 0, 0), (0, 1, 0), (0, 0, 1)]
    mesh = write_obj(tmp_path / "wedge.obj", corners, [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    placed = {
        "mesh": mesh,
        "scale": 3,
        "rotation": [0, 0, 90],
        "position": keys([0, [0, 0, 0]], [1, [2, 0, 0]]),
    }
    run = Run([node("mesh_collider", **placed, visible=True, glow=9)], backend="numpy")
    for seconds in (0, 1):
        shift = 20 * seconds
        assert extent(light(renderer, run.frame(seconds), FLAT), 0.05) == pytest.approx(
            (70 + shift, 100 + shift, 40, 100), abs=2
        )


def test_a_floor_hides_what_is_under_it_and_a_container_shows_what_is_in_it(renderer):
    floor = [node("plane_collider", position=[0, 1, 0], visible=True, colour="#000000", gloss=0)]
    above, below = FRONT.orbit(0, 60), FRONT.orbit(0, -60)
    assert light(renderer, staged(square(1), floor), above)[CENTRE] == 0
    assert light(renderer, staged(square(1), floor), below)[CENTRE] == 1
    for container in (True, False):
        ball = [
            node("shape_collider", radius=3, container=container, visible=True, colour="#000000", gloss=0)
        ]
        assert light(renderer, staged(square(1), ball))[CENTRE] == container


def test_supersampling_keeps_picked_colours_and_smooths_blinding_edges(renderer):
    fine = picture(anti_aliasing="supersample")
    assert renderer.image(staged(square(colour="#cb70ff", blend="alpha"), fine), FRONT, SIZE)[
        CENTRE
    ].tolist() == [203, 112, 255, 255]
    assert light(renderer, staged(square(intensity=50), fine))[100, 120] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("layers", "colour"), [(1, (0, 0, 255)), (16, (0, 255, 0)), (256, (255, 0, 0))])
def test_overdraw_counts_whole_quads(renderer, layers, colour):
    frame = staged([one(burst=layers, size=4), node("sprites", blend="alpha")], picture(bloom=1, exposure=3))
    image = renderer.image(frame, FRONT, SIZE, mode="overdraw")[..., :3]
    assert (image[82:119, 82:119] == colour).all()
    assert not image[:78].any()


def test_the_velocity_view_draws_a_tenth_of_a_second_ahead(renderer):
    frame = staged([thrown((0, 50, 0))], picture(exposure=5))
    lines = light(renderer, frame, mode="velocity", channel=1)
    assert extent(lines, 0.3) == pytest.approx((100, 100, 50, 100), abs=1)
    colour = renderer.image(frame, FRONT, SIZE, mode="velocity", alpha="straight")[52, 100, :3]
    assert colour == pytest.approx(to_bytes(to_linear([128, 255, 128])), abs=1)
    assert renderer.pick(frame, FRONT, SIZE, 100, 60, mode="velocity").emitter == "emitter"
