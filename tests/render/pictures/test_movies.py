import av
import numpy as np
import pytest

import sparkloom_sim as sl
from render.pictures.shots import PURPLE, animation, centre, export, prepared, spray, square, video
from sparkloom_render import BACKGROUND, FORMATS

MOVIES = ["a.mp4", "a.webm", "a.gif", "a.apng", "a.webp"]


def read(name):
    """The frames, and the seconds that they last."""
    if name.endswith((".mp4", ".webm")):
        frames, rate = video(name)
        return frames, len(frames) / rate
    frames, durations = animation(name)
    return frames, sum(durations) / 1000


@pytest.mark.parametrize("name", MOVIES)
def test_frames_have_their_colour_place_and_time(name):
    steps = []
    export(square(), name, frames=range(2, 10), progress=lambda *step: steps.append(step))
    frames, seconds = read(name)
    assert (len(frames), seconds) == (8, pytest.approx(0.8))
    assert steps == [(done, 8) for done in range(9)]
    for number, frame in enumerate(frames, 2):
        assert centre(frame[..., 2] > 128) == pytest.approx((16 + 2 * number, 32), abs=0.3)
        assert frame[32, 16 + 2 * number].tolist() == pytest.approx([*PURPLE, 255], abs=5)
        assert frame[4, 4].tolist() == pytest.approx([*BACKGROUND, 255], abs=3)


@pytest.mark.parametrize("name", MOVIES[1:])
def test_alpha_survives_and_nothing_is_left_behind(name):
    export(square(colour="#cb70ff80", speed=80), name, frames=range(4), alpha="straight")
    last = read(name)[0][-1].astype(float)
    assert last[24:40, 32:48, 3].mean() == pytest.approx(128, abs=4)
    assert last[:, :28, 3].max() <= 2
    inside = last[24:40, 32:48]  # edges included, which a black surround would darken
    assert np.abs(inside[inside[..., 3] > 0][:, :3] - PURPLE).max() <= 12


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gif", {"alpha": "straight"}),
        ("gif", {}),
        ("apng", {"alpha": "premultiplied"}),
        ("webp", {"quality": 100}),
    ],
)
def test_the_preview_is_what_a_lossless_file_holds(name, options):
    export(spray(), f"a.{name}", frames=range(3), **options)
    shown = prepared(spray(), f"a.{name}", name, range(3), **options)
    assert np.array_equal(animation(f"a.{name}")[0], list(shown.preview()))


def test_another_decoder_agrees_on_apng_and_gif():
    for name in ("a.apng", "a.gif"):
        export(spray(), name, frames=range(3))
        assert np.array_equal(video(name)[0], animation(name)[0])


def test_a_gif_keeps_the_speed_of_an_effect_that_is_too_fast_for_it():
    export(square(fps=60), "a.gif", frames=range(12))
    frames, durations = animation("a.gif")
    assert durations == (20,) * 10
    assert centre(frames[5][..., 2] > 128)[0] == pytest.approx(16 + 12)


def test_ticks_do_not_drift():
    export(square(fps=30), "a.gif", frames=range(9))
    assert sorted(animation("a.gif")[1]) == [30] * 6 + [40] * 3


def test_another_rate_keeps_the_speed_and_a_loop_stays_whole():
    export(square(), "a.mp4", frames=range(10), fps=4)
    frames, rate = video("a.mp4")
    assert rate == 4 and [round(centre(frame[..., 2] > 128)[0]) for frame in frames] == [16, 21, 26, 31]
    looping = prepared(spray(), "a.gif", "gif", fps=3.3)
    assert looping.number(looping.count) == 8


def test_video_says_what_its_colours_are():
    for name in MOVIES[:2]:
        export(square(), name, frames=range(1))
        with av.open(name) as container:
            coder = container.streams.video[0].codec_context
            assert (coder.colorspace, coder.color_primaries, coder.color_trc, coder.color_range) == (
                1,
                1,
                13,
                1,
            )


def test_odd_sizes_work():
    (warning,) = export(square(), "a.mp4", size=(33, 1), frames=range(2)).warnings
    assert "34x2" in warning.message and video("a.mp4")[0][0].shape == (2, 34, 4)
    export(square(), "a.webm", size=(33, 1), frames=range(2), alpha="premultiplied")
    assert video("a.webm")[0][0].shape == (1, 33, 4)


@pytest.mark.parametrize(
    ("name", "frames", "options", "meant"),
    [
        ("a.webp", None, {}, "image"),
        ("a_##.webp", range(5), {}, "image"),
        ("a.webp", range(5), {}, "webp"),
        ("a.WEBP", None, {"fps": 5}, "webp"),
        ("a.webp", range(5), {"flipbook": (2, 2)}, "flipbook"),
        ("a.png", range(5), {}, "image"),
    ],
)
def test_a_shared_extension_means_the_format_that_suits(folder, name, frames, options, meant):
    assert FORMATS.choose(folder / name, None, options, frames).name == meant


@pytest.mark.parametrize("name", [*MOVIES, "a.png", "a.exr"])
@pytest.mark.parametrize("trouble", [sl.Interrupted, KeyboardInterrupt])
def test_stopping_halfway_leaves_the_earlier_file_and_nothing_else(folder, name, trouble):
    def stop(done, total):
        if done == 2:
            raise trouble

    (folder / name).write_text("earlier")
    sheet = {} if name in MOVIES else {"flipbook": (2, 2), "motion_vectors": True}
    with pytest.raises(trouble):
        export(square(), name, frames=range(4), progress=stop, size=(8, 8), **sheet)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [(name, "earlier")]


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.doc", {}, r"one of \.png.*\.mp4"),
        ("a.mp4", {"alpha": "straight"}, "holds no alpha. Use .webm"),
        ("a.gif", {"alpha": "premultiplied"}, "holds no premultiplied alpha"),
        ("a.gif", {"fps": 60}, "at most 50"),
        ("a_##.mp4", {}, "takes no ####"),
        ("a.png", {"frames": range(2)}, "a_####.png"),
        ("a.png", {"frames": range(10**10, 10**10 + 1)}, "at most 3,600,000"),
        ("a.mp4", {"frames": range(3, 2, -1)}, "rising"),
        ("a.png", {"sise": (4, 4)}, "Did you mean 'size'"),
        ("a.png", {"size": (4.5, 4)}, "whole numbers"),
        ("a.png", {"size": (10**400, 4)}, "from 1 to 8192"),
        ("a.png", {"size": (8000, 8), "supersample": 4}, "at most 16384"),
        ("a.png", {"flipbook": (16, 16), "size": (1280, 720)}, "20480x11520"),
        ("a.png", {"flipbook": (2, 2), "padding": 32}, "leaves nothing"),
    ],
)
def test_refusals_say_why_and_write_nothing(folder, name, options, words):
    with pytest.raises(sl.ExportError, match=words):
        export(square(), name, **options)
    assert not list(folder.iterdir())
