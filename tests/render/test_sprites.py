import math

import numpy as np
import pytest

from building import node, one
from render.scenes import BEHIND, CENTRE, FRONT, SIZE, effect_of, frame_of, light, simulate, sprite, staged
from sparkloom_render import BACKGROUND, GraphicsError, Renderer, View
from sparkloom_render.gl import GL
from sparkloom_render.quads import ascending_rows

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


@pytest.mark.parametrize(("texture", "share"), [("square", 1), ("soft", math.pi / 20)])
def test_a_sprite_has_its_place_and_width_in_a_wide_picture(renderer, texture, share):
    picture = light(renderer, frame_of(a=sprite((6, 3, 0), texture=texture)), size=(401, 201))
    rows, columns = np.indices(picture.shape)
    assert picture.sum() == pytest.approx(share * 40**2, rel=0.01)
    assert np.average(columns, weights=picture) == pytest.approx(260, abs=0.05)
    assert np.average(rows, weights=picture) == pytest.approx(70, abs=0.05)


def test_rotation_is_anticlockwise_in_degrees(renderer):
    picture = light(renderer, frame_of(a=sprite(size=10, start_rotation=30)))
    # The top right corner turns from 45 to 75 degrees, 70.7 pixels out.
    assert picture[100 - 64, 100 + 17] == 1
    assert picture[100 - 64, 100 - 17] == 0


@pytest.mark.parametrize(("texture", "share"), [("square", 1), ("soft", math.pi / 20)])
@pytest.mark.parametrize("pixels", [0.6, 1.5, 3.5])
def test_a_tiny_sprite_gives_the_same_light_wherever_it_falls(renderer, texture, share, pixels):
    frame = frame_of(a=sprite(size=pixels / 10, texture=texture, start_rotation=20))
    shifts = np.random.default_rng(1).random((12, 2)) / SIZE[1]
    totals = [light(renderer, frame, FRONT.pan(*shift)).sum() for shift in shifts]
    assert totals == pytest.approx([share * pixels**2] * len(totals), rel=0.08)


@pytest.mark.parametrize("far_texture", ["square", "soft"])
def test_the_nearer_of_two_emitters_is_on_top_from_either_side(renderer, far_texture):
    frame = frame_of(
        a=sprite((0, 0, 1), colour="#ff0000"), b=sprite((0, 0, -1), colour="#0000ff", texture=far_texture)
    )
    assert renderer.image(frame, FRONT, SIZE)[CENTRE].tolist() == RED
    assert renderer.image(frame, BEHIND, SIZE)[CENTRE].tolist() == BLUE


def test_particles_of_one_emitter_are_drawn_back_to_front(renderer):
    shades = {"range": ["#100000", "#ff0000"]}
    frame = frame_of(a=sprite(burst=50, shape="sphere", radius=1, colour=shades))
    depth, red = frame["a"].position[:, 2], frame["a"].colour[:, 0] * 255
    assert np.ptp(red) > 100
    assert renderer.image(frame, FRONT, SIZE)[CENTRE][0] == pytest.approx(red[depth.argmax()], abs=0.7)
    assert renderer.image(frame, BEHIND, SIZE)[CENTRE][0] == pytest.approx(red[depth.argmin()], abs=0.7)


def test_the_depth_sort_is_a_stable_argsort():
    values = np.random.default_rng(1).normal(size=5000).round(1).astype(np.float32)
    values[:4] = np.inf, -np.inf, 0.0, -0.0
    assert (ascending_rows(values) == np.argsort(values, kind="stable")).all()


def test_a_sprite_behind_the_eye_is_not_drawn(renderer):
    assert not light(renderer, frame_of(a=sprite((0, 0, 12), size=50))).any()


def test_a_sprite_whose_centre_is_out_of_the_picture_still_shows(renderer):
    assert light(renderer, frame_of(a=sprite((11, 0, 0))))[100, 200] == 1


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_effects_of_any_scale_draw_alike(renderer, scale):
    view = View((0, 0, 10.05 * scale), (0, 0, 0), 90)
    assert light(renderer, frame_of(a=sprite(size=4 * scale)), view).sum() == pytest.approx(1600, rel=0.01)


def test_one_renderer_follows_growing_shrinking_and_empty_frames(renderer):
    simulation = simulate(effect_of(a=sprite(rate=600, burst=0, speed=5, spread=180, size=0.3)))
    for number, size in [(2, SIZE), (90, (64, 48)), (0, SIZE), (10, (300, 100))]:
        frame, fresh = simulation.seek(number), Renderer()
        assert (renderer.image(frame, FRONT, size) == fresh.image(frame, FRONT, size)).all()
        fresh.release()
    assert (renderer.image(None, FRONT, SIZE)[..., :3] == BACKGROUND).all()


def test_the_same_frame_is_not_uploaded_again(renderer, monkeypatch):
    uploads = []
    upload = GL.glBufferSubData
    monkeypatch.setattr(GL, "glBufferSubData", lambda *call: (uploads.append(call), upload(*call)))
    frame = frame_of(a=sprite(), b=sprite(blend="additive"))
    renderer.image(frame, FRONT, SIZE)
    assert uploads
    uploads.clear()
    renderer.image(frame, FRONT.orbit(40, 10), SIZE)
    renderer.pick(frame, FRONT, SIZE, *CENTRE)
    assert [data.tolist() for *_, data in uploads] == [[0, 1], [0, 1]]  # only the order, for each new view


def test_release_frees_every_object(renderer):
    def alive():
        kinds = (GL.glIsBuffer, GL.glIsTexture, GL.glIsFramebuffer, GL.glIsVertexArray, GL.glIsProgram)
        return [sum(bool(is_kind(name)) for name in range(1, 200)) for is_kind in kinds]

    before, other = alive(), Renderer()
    scenery = [node("backdrop", shape="torus")], [node("picture", bloom=1)]
    for look in (node("sprites", texture="star", lit=True, blend="alpha"), node("meshes", mesh="cube")):
        frame = staged([one(), look], *scenery)
        other.image(frame, FRONT, SIZE)
        other.pick(frame, FRONT, SIZE, *CENTRE)
    assert all(now > then for now, then in zip(alive(), before, strict=True))
    other.release()
    assert alive() == before


def test_a_picture_beyond_the_driver_is_refused(renderer):
    with pytest.raises(GraphicsError, match="Keep each side within"):
        renderer.image(None, FRONT, (100_000, 1))
