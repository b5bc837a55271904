import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import between, effect, keys, node, one
from render.pictures.shots import CAMERA, PURPLE, centre, export, exr, pixels, prepared, spray, square, tiles
from sparkloom_render.pictures.edges import bled


def test_tiles_are_the_frames_in_reading_order():
    done = export(square(), "sheet.png", flipbook=(4, 2), frames=range(8), padding=0, alpha="premultiplied")
    export(square(), "##.png", frames=range(8), alpha="premultiplied")
    cut, meta = tiles("sheet.json")
    assert done == ([Path("sheet.png"), Path("sheet.json")], [])
    assert np.array_equal(cut, [pixels(f"0{number}.png") for number in range(8)])
    assert (pixels("sheet.png")[64:, :64] == pixels("04.png")).all()
    assert (meta["size"], meta["fps"], meta["loop"]) == ({"w": 256, "h": 128}, 10, False)


def test_tiles_fall_between_frames_to_stay_even():
    export(square(), "a.png", flipbook=(4, 1), frames=range(10), padding=0, alpha="straight")
    cut, meta = tiles("a.json")
    assert [centre(tile[..., 3])[0] for tile in cut] == pytest.approx([16, 21, 26, 31], abs=0.01)
    assert meta["fps"] == 4


def test_a_loop_is_seamless_and_does_not_repeat_its_first_tile():
    turbulent = effect(
        [node("emitter", rate=20, lifetime=0.6, size=0.4), node("turbulence"), node("sprites")],
        [node("emitter", "child", rate=0, burst=2, lifetime=0.3, size=0.2), node("sprites", "dots")],
        wires=[["emitter.on_death", "child.trigger"]],
        fps=4,
        duration=2,
        loop=True,
    )
    export(turbulent, "once.png", flipbook=(5, 1))
    export(turbulent, "twice.png", flipbook=(5, 2), frames=range(16))
    (once, meta), (twice, _) = tiles("once.json"), tiles("twice.json")
    assert np.abs(np.subtract(once + once, twice, dtype=int)).max() <= 1
    assert np.abs(np.subtract(once[0], once[-1], dtype=int)).max() > 100
    assert meta["loop"] and meta["fps"] == 2.5


LOOKS = [
    node("sprites", texture="square", aspect=3, pivot_y=0.5),
    node("sprites", texture="tall.png"),
    node("streaks", shutter=0.6, lead=1, fade=0),
    node("trails", length=1, width=[[0, 3]], gradient=[[0, "#ffffff"]]),
    node("meshes", mesh="cube", scale=[1, 3, 1]),
]


@pytest.mark.parametrize("look", LOOKS, ids=lambda look: look[1])
def test_the_fitted_camera_holds_every_tile_and_wastes_little(look):
    Image.new("RGB", (4, 16), "white").save("tall.png")
    burst = one(burst=6, spread=180, speed=between(1, 4), size=0.5, start_rotation=between(0, 360))
    done = export(
        effect([burst, look], duration=1, fps=6), "a.png", flipbook=(3, 2), alpha="black", padding=3
    )
    lit = np.any(tiles("a.json")[0], axis=(0, 3))
    assert not done.warnings
    assert lit.sum() == lit[4:-4, 4:-4].sum()
    assert max(np.ptp(places) for places in np.nonzero(lit)) > 38


@pytest.mark.parametrize("alpha", ["opaque", "straight"])
def test_a_tile_that_clips_is_named_and_fitting_cures_it(alpha):
    options = {"flipbook": (4, 1), "frames": range(4), "alpha": alpha}
    (warning,) = export(square(speed=240), "a.png", **options).warnings
    assert "clips 2 of 4 tiles, from tile 2" in warning.message
    assert not export(square(speed=240), "a.png", fit=True, **options).warnings


def test_a_sheet_is_the_same_whether_its_frames_are_kept_or_simulated_again(monkeypatch):
    export(spray(), "kept.png", flipbook=(3, 1))
    monkeypatch.setattr("sparkloom_render.pictures.rehearsal.MOST_KEPT", 100)
    export(spray(), "again.png", flipbook=(3, 1))
    assert (pixels("kept.png") == pixels("again.png")).all()


def test_bloom_fades_out_before_the_edge():
    glowing = effect([one(), node("sprites", intensity=50)], [node("picture", bloom=2, bloom_radius=0.4)])
    assert not export(glowing, "a.png", flipbook=(1, 1), alpha="black", padding=0).warnings
    assert pixels("a.png")[8, 32].min() > 50 and not pixels("a.png")[0].any()


def test_straight_alpha_filters_with_no_dark_fringe_at_any_size():
    export(square(look={"texture": "disc"}), "a.png", flipbook=(2, 2), alpha="straight")
    with Image.open("a.png") as sheet:
        for side in (300, 50, 8):  # each channel on its own, as a graphics card filters
            *colour, _ = (np.array(each.resize((side, side), Image.BILINEAR), int) for each in sheet.split())
            assert np.abs(np.dstack(colour) - PURPLE).max() <= 2


@pytest.mark.parametrize("seed", range(5))
def test_bleeding_changes_only_clear_pixels_and_gives_them_a_neighbour(seed):
    random = np.random.default_rng(seed)
    image = random.integers(1, 256, (*random.integers(1, 40, 2), 4), np.uint8)
    image[random.random(image.shape[:2]) < 0.95] = 0
    image[0, 0] = 255
    result, shows = bled(image), image[..., 3] > 0
    assert (result[shows] == image[shows]).all() and (result[..., 3] == image[..., 3]).all()
    assert result[..., :3].all()
    for row, column in np.argwhere(~shows):
        near = image[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].reshape(-1, 4)
        assert not near.any() or (near[:, :3] == result[row, column, :3]).all(axis=1).any()


def vectors(sidecar):
    said = tiles(sidecar)[1]["motionVectors"]
    assert said["y"] == "down"
    return (np.array(tiles(sidecar, said["image"])[0], float)[..., :2] - 128) / 127 * said["scale"]


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_motion_vectors_lead_from_each_tile_to_the_next(blend):
    thrown = one(position=[-20, 0, 0], direction=[1, 2, 0], speed=40, size=8)
    look = node("sprites", blend=blend)
    arc = effect([thrown, node("gravity", acceleration=[0, -100, 0]), look], [CAMERA], fps=10)
    export(arc, "a.png", flipbook=(4, 1), frames=range(8), alpha="black", motion_vectors=True, padding=4)
    places = np.array([centre(tile[..., 0]) for tile in tiles("a.json")[0]])
    found = [
        tile[int(down), int(across)] for tile, (across, down) in zip(vectors("a.json"), places, strict=True)
    ]
    assert np.abs(found[:-1] - np.diff(places, axis=0)).max() < 0.2
    assert found[0][1] < -3 and found[-1][1] > 3


def test_motion_vectors_follow_growth_spin_and_the_camera():
    options = {"flipbook": (1, 1), "frames": range(1), "motion_vectors": True, "padding": 0}
    still = {"position": [0, 0, 0], "speed": 0, "size": 32}
    growing = node("size_over_life", curve=[[0, 1], [1, 2]])
    export(
        effect(
            [one(lifetime=0.2, spin=900, **still), growing, node("sprites", texture="square")],
            [CAMERA],
            fps=10,
        ),
        "a.png",
        **options,
    )
    # 10.5 right and 0.5 up, made half as long again and turned a quarter anticlockwise
    assert vectors("a.json")[0, 31, 42] == pytest.approx([-0.75 - 10.5, -15.75 + 0.5], abs=0.25)

    panning = square(**still).with_param("camera", "position", keys([0, [0, 0, 100]], [1, [50, 0, 100]]))
    export(panning.with_param("camera", "target", keys([0, [0, 0, 0]], [1, [50, 0, 0]])), "b.png", **options)
    assert vectors("b.json")[0, 32, 32] == pytest.approx([-5, 0], abs=0.05)


def test_the_sidecar_never_replaces_the_effect():
    sl.save(square(), "puff.json")
    for _ in range(2):
        assert export(square(), "puff.png", flipbook=(1, 1)).files[1] == Path("puff.sheet.json")
        assert export(square(), "other.png", flipbook=(1, 1)).files[1] == Path("other.json")
    assert sl.load("puff.json") == square()


def test_names_stay_names_in_the_sidecar():
    export(square(), 'a "b".v2\\é.png', flipbook=(2, 1))
    assert len(tiles('a "b".v2\\é.json')[0]) == 2


def test_an_exr_sheet_is_linear():
    export(square(look={"intensity": 4}), "a.exr", flipbook=(2, 1), alpha="straight", padding=0)
    assert exr("a.exr").shape == (64, 128, 4) and exr("a.exr")[32, 16, 2:].tolist() == [4, 1]


@pytest.mark.parametrize("alpha", ["opaque", "straight", "premultiplied", "black"])
def test_the_preview_is_the_tiles(alpha):
    options = {"flipbook": (3, 1), "alpha": alpha}
    export(square(), "a.png", **options)
    cut, _ = tiles("a.json")
    shown = np.array(list(prepared(square(), "a.png", "flipbook", **options).preview()))
    assert np.array_equal(shown[..., : cut[0].shape[2]], cut)
    assert (shown[..., 3] == 255).all() == (alpha in ("opaque", "black"))


@pytest.mark.parametrize(("name", "said"), [("a.png", "sRGB"), ("a.exr", "linear")])
def test_the_sidecar_says_in_which_space_to_blend(name, said):
    export(square(node("picture", blending="srgb")), name, flipbook=(1, 1), alpha="premultiplied")
    assert json.loads(Path("a.json").read_text())["meta"]["blending"] == said
