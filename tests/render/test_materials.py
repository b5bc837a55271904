import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import Run, between, effect, node, one
from render.scenes import BEHIND, CENTRE, FLAT, FRONT, SIZE, extent, light, staged, to_bytes, to_linear
from sparkloom_sim.nodes.materials import TEXTURES

GREY = [node("picture", background="#808080")]
COVERING = {"texture": "square", "blend": "alpha"}


def saved(path, pixels):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path)
    return str(path)


def centre(renderer, frame, view=FRONT):
    return renderer.image(frame, view, SIZE)[CENTRE][:3]


def test_multiply_tints_each_channel_of_what_is_behind(renderer):
    frame = staged(
        [one(size=4, colour="#ff804080"), node("sprites", texture="square", blend="multiply")], GREY
    )
    through = 1 - 128 / 255 * (1 - to_linear([255, 128, 64]))
    assert centre(renderer, frame) == pytest.approx(to_bytes(to_linear(128) * through), abs=0.7)


@pytest.mark.parametrize(("alpha", "cover"), [(0, 1), (128, 1), (128, 0.5)])
def test_a_premultiplied_texture_adds_its_colour_and_hides_by_its_alpha(renderer, tmp_path, alpha, cover):
    texture = saved(tmp_path / "glow.png", [[(150, 0, 0, alpha)]])
    frame = staged([one(size=4), node("sprites", texture=texture, blend="premultiplied", cover=cover)], GREY)
    expected = to_linear([150, 0, 0]) + to_linear(128) * (1 - cover * alpha / 255)
    assert centre(renderer, frame) == pytest.approx(to_bytes(expected), abs=0.7)


def test_interleaved_emitters_textures_and_blends_composite_in_depth_order(renderer, tmp_path):
    white = saved(tmp_path / "white.png", [[(255,) * 3]])
    looks = {"alpha": "square", "additive": white, "multiply": "square", "premultiplied": white}
    cloud = {
        "burst": 5,
        "shape": "box",
        "extent": [0, 0, 4],
        "size": 4,
        "colour": between("#ff200050", "#0080ff70"),
    }
    chains = [
        [one(blend, **cloud), node("sprites", f"{blend}_look", blend=blend, texture=texture)]
        for blend, texture in looks.items()
    ]
    frame = staged(*chains, GREY)
    layers = [
        (at[2], blend, rgba)
        for blend in looks
        for at, rgba in zip(frame[blend].position, frame[blend].colour, strict=True)
    ]
    for view in (FRONT, BEHIND):
        expected = to_linear([128] * 3)
        for _, blend, rgba in sorted(layers, key=lambda layer: layer[0], reverse=view is BEHIND):
            colour, alpha = to_linear(255 * rgba[:3]), rgba[3]
            under = {"additive": expected + colour, "multiply": expected * colour}.get(blend, colour)
            expected = expected + alpha * (under - expected)
        assert centre(renderer, frame, view) == pytest.approx(to_bytes(expected), abs=1)


def test_sorting_by_birth_or_with_an_offset_overrides_depth(renderer):
    cloud = one(burst=9, shape="box", extent=[0, 0, 4], size=4, colour=between("#100000", "#ff0000"))
    frame = staged([cloud, node("sprites", **COVERING, sort="birth")])
    for view in (FRONT, BEHIND):
        assert centre(renderer, frame, view)[0] == pytest.approx(
            255 * frame["emitter"].colour[-1, 0], abs=0.7
        )
    behind = [
        one("blue", position=[0, 0, -3], size=4, colour="#0000ff"),
        node("sprites", "b", **COVERING, sort_offset=6),
    ]
    assert centre(renderer, staged([cloud, node("sprites", **COVERING)], behind)).tolist() == [0, 0, 255]


def test_intensity_multiplies_light_for_all_or_for_each(renderer):
    dim = one(size=4, colour="#404040")
    shared = staged([dim, node("sprites", texture="square", intensity=5)])
    wired = staged(
        [dim, node("sprites", texture="square")],
        [node("attribute")],
        wires=[("attribute.value", "sprites.intensity")],
        seconds=3,
    )
    assert light(renderer, shared)[CENTRE] == pytest.approx(5 * to_linear(64), rel=0.01)
    assert light(renderer, wired)[CENTRE] == pytest.approx(3 * to_linear(64), rel=0.01)


@pytest.mark.parametrize("view", [FRONT, FLAT])
def test_a_sprite_fades_as_it_sinks_into_a_solid(renderer, view):
    wall = [node("backdrop", shape="box", extent=[9, 9, 2], position=[0, 0, -1], colour="#000000", gloss=0)]

    def seen(z, softness):
        look = node("sprites", texture="square", softness=softness)
        return light(renderer, staged([one(size=4, position=[0, 0, z]), look], wall), view)[CENTRE]

    assert [seen(z, 1) for z in (2.5, -0.2, -2.5)] == pytest.approx([1, 0.5, 0], abs=0.02)
    assert [seen(z, 0) for z in (0, -0.4)] == [1, 0]


def test_lit_smoke_is_brighter_towards_the_sun_and_shades_itself(renderer):
    def halves(shadow, sun):
        cloud = one(burst=300, shape="sphere", radius=4, size=3)
        look = node("sprites", blend="alpha", lit=True, shadow=shadow)
        picture = light(renderer, staged([cloud, look], [node("picture", sun_direction=sun)]), FLAT)
        return picture[80:120, 70:85].mean(), picture[80:120, 116:131].mean()

    near, far = halves(1, [-1, 0, 0])
    assert near > 1.5 * far
    assert halves(1, [1, 0, 0]) == pytest.approx((far, near), rel=0.2)
    assert halves(0, [-1, 0, 0])[1] > 1.5 * far


def test_a_lone_puff_has_a_lit_side(renderer):
    look = node("sprites", texture="disc", blend="alpha", lit=True, shadow=0)
    frame = staged([one(size=10, start_rotation=70), look], [node("picture", sun_direction=[0, 1, 0])])
    picture = light(renderer, frame)
    assert picture[60, 100] > 1.8 * picture[140, 100]
    assert picture[100, 60] == pytest.approx(picture[100, 140], abs=0.01)


@pytest.mark.parametrize("name", sorted(set(TEXTURES) - {"square", "disc"}))
def test_a_built_in_texture_shows_and_fades_out_before_its_edge(renderer, name):
    run = Run([one(size=20, lifetime=1), node("sprites", texture=name)], backend="numpy")
    for seconds in (0, 0.5):
        picture = light(renderer, run.frame(seconds))
        assert picture.max() > 0.4
        assert max(picture[[1, -2]].max(), picture[:, [1, -2]].max()) < 0.01


def test_an_image_is_upright_and_keeps_its_proportions(renderer, tmp_path):
    pixels = np.zeros((33, 99, 3))
    pixels[:16, :33] = 255, 0, 0
    frame = staged(
        [one(size=12.1), node("sprites", texture=saved(tmp_path / "flag.png", pixels), blend="alpha")]
    )
    assert extent(renderer.image(frame, FRONT, SIZE, alpha="straight")[..., 3], 200) == (40, 160, 81, 119)
    assert extent(light(renderer, frame)) == pytest.approx((40, 80, 80, 99), abs=1)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "I;16", "RGB"])
def test_grey_palette_and_16_bit_images_of_odd_size(renderer, tmp_path, mode):
    grey = np.full((5, 37), 100, np.uint8)
    image = Image.fromarray(grey * np.uint16(257)) if mode == "I;16" else Image.fromarray(grey).convert(mode)
    image.save(tmp_path / "grey.png")
    frame = staged([one(size=12), node("sprites", texture=str(tmp_path / "grey.png"), blend="alpha")])
    assert centre(renderer, frame).tolist() == [100] * 3


def test_transparent_pixels_lend_no_colour_to_their_neighbours(renderer, tmp_path):
    texture = saved(tmp_path / "edge.png", [[(255, 0, 0, 255), (0, 255, 0, 0)]] * 2)
    frame = staged([one(size=12), node("sprites", texture=texture, blend="alpha")])
    assert light(renderer, frame)[CENTRE] == pytest.approx(0.5, abs=0.02)
    assert not light(renderer, frame, channel=1).any()


@pytest.fixture
def numbered_sheet(tmp_path):
    """Tile n of 8x8 has red 4 n + 3."""
    red = (np.arange(64).reshape(8, 8) * 4 + 3).repeat(5, axis=0).repeat(5, axis=1)
    return {
        "texture": saved(tmp_path / "sheet.png", np.dstack([red, 0 * red, 0 * red])),
        "columns": 8,
        "rows": 8,
    }


@pytest.mark.parametrize("blend_tiles", [False, True])
def test_a_sheet_played_once_ends_on_tile_63(renderer, numbered_sheet, blend_tiles):
    look = node("sprites", **numbered_sheet, blend="alpha", blend_tiles=blend_tiles)
    run = Run([one(size=4, lifetime=1), look], backend="numpy", fps=64)
    for seconds, tile in [(0, 0), (9 / 64, 9), (0.5, 32), (63.5 / 64, 63), (0.99999, 63)]:
        assert (renderer.image(run.frame(seconds), FRONT, SIZE)[81:120, 81:120, 0] == 4 * tile + 3).all()


def test_a_looping_sheet_blends_from_its_last_tile_into_its_first(renderer, numbered_sheet):
    look = node("sprites", **numbered_sheet, play="loop", tile_rate=64)
    run = Run([one(size=4), look], backend="numpy")
    first = (centre(renderer, staged([one(size=4), look], [node("picture", background="#000")]))[0] - 3) // 4
    frame = run.frame((63.25 - first) / 64)
    assert light(renderer, frame)[CENTRE] == pytest.approx(0.75 + 0.25 * to_linear(3), abs=0.01)


def test_a_tiny_sprite_takes_nothing_from_neighbouring_tiles(renderer, tmp_path):
    pixels = np.full((128, 128, 3), 255)
    pixels[:64, :64] = 0, 255, 0
    look = node("sprites", texture=saved(tmp_path / "sheet.png", pixels), columns=2, rows=2)
    frame = staged([one(size=0.15), look])
    assert not light(renderer, frame).any()
    assert light(renderer, frame, channel=1).sum() == pytest.approx(1.5**2, rel=0.03)


def test_a_texture_repeats_and_slides_along_a_trail(renderer, tmp_path):
    texture = saved(tmp_path / "bands.png", np.repeat([255, 0], 32)[:, None].repeat(64, axis=1))
    look = {"texture": texture, "width": [[0, 1]], "gradient": [[0, "#fff"]], "length": 1, "repeat": 2}
    emitter = one(direction=[1, 0, 0], speed=16, position=[-8, 0, 0], size=2)
    for slide, expected in ((0, [1, 0, 1, 0]), (0.5, [0, 1, 0, 1])):
        frame = staged([emitter, node("trails", **look, slide=slide)], seconds=1)
        assert light(renderer, frame)[100, [160, 120, 80, 40]].tolist() == expected


def test_a_texture_is_a_placeholder_while_bad_and_follows_its_file(renderer, tmp_path):
    path = tmp_path / "skin.png"
    simulation = sl.Simulation(
        effect([one(size=8), node("sprites", texture=str(path), blend="alpha")]), "numpy"
    )

    def corner():
        return renderer.image(simulation.seek(0), FRONT, SIZE)[70, 70, :3].tolist()

    assert corner() == [255, 0, 255]
    saved(path, [[(0, 200, 0)]])
    assert corner() == [0, 200, 0]
    saved(path, [[(0, 0, 90)] * 7] * 7)
    assert corner() == [0, 0, 90]
    path.write_text("no longer a picture")
    assert corner() == [255, 0, 255]
