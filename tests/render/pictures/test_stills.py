import resource
from pathlib import Path

import numpy as np
import pytest

import sparkloom_sim as sl
from building import node
from render.pictures.shots import PURPLE, centre, export, exr, pixels, prepared, spray, square
from render.scenes import to_bytes, to_linear
from sparkloom_render.gl import has_context


def test_exr_is_linear_unclamped_and_not_tone_mapped():
    effect = square(node("picture", tone_mapping="filmic", exposure=1), look={"intensity": 5})
    done = export(effect, "a.exr", frames=range(1), alpha="premultiplied")
    light = exr("a.exr")
    assert light[32, 16] == pytest.approx([*to_linear(PURPLE) * 10, 1], rel=3e-3)
    assert not light[0].any()
    assert [warning.node for warning in done.warnings] == ["picture"]


def test_an_opaque_exr_is_the_png_in_linear_light():
    for name in ("a.exr", "a.png"):
        export(square(colour="#cb70ff80"), name, frames=range(1))
    assert np.abs(to_bytes(exr("a.exr").astype(float)) - pixels("a.png")).max() < 1


def test_on_black_is_the_effect_over_a_black_background():
    glow = {"look": {"blend": "additive", "texture": "soft"}}
    export(square(**glow), "a.png", alpha="black", frames=range(1))
    export(square(node("picture", background="#000000"), **glow), "b.png", frames=range(1))
    assert pixels("a.png").any() and (pixels("a.png") == pixels("b.png")).all()


def test_motion_blur_averages_linear_light_over_a_centred_shutter():
    effect = square(colour="#ffffff", speed=160)  # its own width in a frame, so the smear is a triangle
    export(effect, "a.png", frames=range(1, 2), alpha="black", motion_blur=True, shutter=1, blur_samples=16)
    expected = np.clip(1 - np.abs(np.arange(64) + 0.5 - 32) / 16, 0, 1)
    assert to_linear(pixels("a.png")[32, :, 0]) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("factor", [2, 3])
def test_supersampling_averages_a_larger_picture_in_linear_light(factor):
    effect, options = square(look={"texture": "star"}, size=40), {"frames": range(1), "alpha": "black"}
    export(effect, "small.exr", supersample=factor, **options)
    export(effect, "large.exr", size=(64 * factor, 64 * factor), **options)
    export(effect, "plain.exr", **options)
    mean = exr("large.exr").astype(float).reshape(64, factor, 64, factor, 3).mean(axis=(1, 3))
    assert np.abs(exr("small.exr") - mean).max() < 2e-3 < np.abs(exr("plain.exr") - mean).max()


def test_scenery_can_be_left_out_and_the_camera_fitted():
    effect = square(node("backdrop", shape="sphere", radius=200, position=[0, 0, -300]), speed=0)
    export(effect, "with.png", alpha="straight")
    export(effect, "without.png", alpha="straight", scenery=False, fit=True)
    assert pixels("with.png")[..., 3].all()
    alpha = pixels("without.png")[..., 3] / 255
    assert centre(alpha) == pytest.approx((32, 32), abs=0.1) and 0.7 < alpha.mean() < 0.85


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("png", {"motion_blur": True, "blur_samples": 2}), ("exr", {"supersample": 2}), ("tif", {"fit": True})],
)
def test_a_slice_has_the_bytes_of_a_whole_run(suffix, options):
    effect = spray(node("picture", bloom=0.5), node("backdrop"))
    export(effect, f"whole/##.{suffix}", **options)
    for frames in (range(5, 8), range(1), range(1, 5)):
        export(effect, f"sliced/##.{suffix}", frames=frames, **options)
    whole, sliced = (
        {path.name: path.read_bytes() for path in Path(name).iterdir()} for name in ("whole", "sliced")
    )
    assert whole == sliced and len(set(whole.values())) == 8


def test_a_blurred_loop_has_no_seam():
    options = {"motion_blur": True, "blur_samples": 2, "shutter": 1}
    export(spray(), "first.png", frames=range(1), **options)
    export(spray(), "again.png", frames=range(8, 9), **options)
    assert (pixels("first.png") == pixels("again.png")).all()


def test_the_preview_is_the_sequence():
    export(square(), "##.png", frames=range(2, 5), alpha="straight")
    shown = prepared(square(), "##.png", "image", range(2, 5), alpha="straight")
    assert np.array_equal(list(shown.preview()), [pixels(f"0{number}.png") for number in (2, 3, 4)])
    assert (shown.alpha, shown.fps) == ("straight", 10)


def test_its_own_context_goes_when_it_is_done():
    export(square(), "a.png")
    assert not has_context()


def test_a_context_that_was_current_stays_so(context):
    export(square(), "a.png")
    assert has_context()


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "exr", "mp4", "gif"])
def test_a_file_that_does_not_fit_is_an_error_and_leaves_nothing(folder, suffix):
    size = export(square(), f"whole/a.{suffix}", frames=range(1)).files[0].stat().st_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(done, total):
        if done == 0:
            resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1, limits[1]))

    with pytest.raises(sl.ExportError, match="cannot be written: File too large"):
        try:
            export(square(), f"a.{suffix}", frames=range(1), progress=fill_the_disk)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(folder.iterdir()) == [folder / "whole"]


def test_a_cancelled_sequence_does_not_mix_with_an_earlier_one(folder):
    export(square(), "##.png", frames=range(4))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    steps = []
    with pytest.raises(sl.Interrupted):
        export(
            square(colour="#ff0000"),
            "##.png",
            progress=lambda done, total: steps.append(done),
            interrupt=lambda: 2 in steps,
        )
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
