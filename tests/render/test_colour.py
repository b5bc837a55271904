import numpy as np
import pytest

from render.scenes import CENTRE, FRONT, SIZE, frame_of, sprite, to_bytes, to_linear
from sparkloom_render import BACKGROUND
from sparkloom_render.gl import GL


def test_the_driver_is_held_to_version_3_3(renderer):
    assert GL.glGetString(GL.GL_VERSION).startswith(b"3.3 (Core Profile)")


def test_the_background_is_flat_and_opaque(renderer):
    assert (renderer.image(None, FRONT, SIZE) == (*BACKGROUND, 255)).all()


def test_an_opaque_sprite_shows_its_picked_colour(renderer):
    image = renderer.image(frame_of(a=sprite(colour="#cb70ff")), FRONT, SIZE)
    assert image[CENTRE].tolist() == [203, 112, 255, 255]


def test_every_byte_value_survives_the_trip_through_linear_light(renderer):
    values = (np.arange(258) % 256).reshape(-1, 3)
    sprites = {
        f"s{index}": sprite((index % 10 - 5, 5 - index // 10, 0), size=0.8, colour=f"#{bytes(rgb).hex()}")
        for index, rgb in enumerate(values.tolist())
    }
    image = renderer.image(frame_of(**sprites), FRONT, SIZE)
    assert (image[50:150:10, 50:150:10, :3].reshape(-1, 3)[: len(values)] == values).all()


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_half_transparent_white_in_straight_alpha(renderer, blend):
    image = renderer.image(frame_of(a=sprite(colour="#ffffff80", blend=blend)), FRONT, SIZE, alpha="straight")
    assert image[CENTRE].tolist() == [255, 255, 255, 128]
    assert image[0, 0].tolist() == [0, 0, 0, 0]


def test_straight_alpha_keeps_the_colour_out_to_a_soft_edge(renderer):
    frame = frame_of(a=sprite(colour="#cb70ff", texture="soft", size=12))
    image = renderer.image(frame, FRONT, SIZE, alpha="straight")
    covered = image[image[..., 3] > 0]
    assert covered[:, 3].min() == 1
    assert np.abs(covered[:, :3] - np.array([203, 112, 255])).max() <= 1


@pytest.mark.parametrize(("blend", "background_kept"), [("alpha", 127 / 255), ("additive", 1)])
def test_blending_is_in_linear_light(renderer, blend, background_kept):
    image = renderer.image(frame_of(a=sprite(colour="#ff800080", blend=blend)), FRONT, SIZE)
    expected = to_bytes(to_linear([255, 128, 0]) * 128 / 255 + to_linear(BACKGROUND) * background_kept)
    assert image[CENTRE][:3] == pytest.approx(expected, abs=0.6)


def test_light_too_faint_for_eight_bits_adds_up(renderer):
    frame = frame_of(a=sprite(burst=200, colour="#030303", blend="additive"))
    image = renderer.image(frame, FRONT, SIZE, alpha="premultiplied")
    assert to_linear(image[CENTRE][0]) == pytest.approx(200 * to_linear(3), rel=0.05)


@pytest.mark.parametrize("grey", [0, 64, 128, 255])
def test_a_premultiplied_export_composites_to_the_direct_render(renderer, grey):
    cloud = {"texture": "soft", "burst": 15, "shape": "sphere", "radius": 4, "size": 6}
    sprites = {
        "smoke": sprite(colour="#6080a0c0", **cloud),
        "glow": sprite(colour="#ff7020a0", blend="additive", **cloud),
    }
    wall = sprite((0, 0, -20), size=100, colour="#" + f"{grey:02x}" * 3)
    direct = renderer.image(frame_of(**sprites, wall=wall), FRONT, SIZE)
    export = renderer.image(frame_of(**sprites), FRONT, SIZE, alpha="premultiplied")
    composite = to_bytes(to_linear(export[..., :3]) + (1 - export[..., 3:] / 255) * to_linear(grey))
    assert export[..., 3].max() > 150
    assert np.abs(composite - direct[..., :3]).max() <= 2
