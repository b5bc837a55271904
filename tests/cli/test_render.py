from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from render.scenes import effect_of, sprite
from sparkloom_render import BACKGROUND, Renderer, View
from sparkloom_render.gl.headless import headless_context

RENDER = "render puff.json --size 64x48"


def pixels(name):
    with Image.open(name) as image:
        return np.array(image)


def written():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file() and path.suffix != ".json")


def test_the_default_is_one_opaque_busy_frame_with_no_grid(sparkloom):
    assert sparkloom("render puff.json -o out.png") == (0, "Wrote frame 3 to out.png\n", "")
    image = pixels("out.png")
    assert image.shape == (720, 1280, 3)
    assert (image == (203, 112, 255)).all(axis=2).sum() > 1000
    assert (image[-10:] == BACKGROUND).all()


def test_a_range_includes_both_ends_and_makes_its_folder(sparkloom):
    assert sparkloom(f"{RENDER} -o shots/a_####.png --frames 9-11").status == 0
    assert written() == ["shots/a_0009.png", "shots/a_0010.png", "shots/a_0011.png"]


@pytest.mark.parametrize(("loop", "count"), [(False, 6), (True, 5)])
def test_a_numbered_name_alone_gives_the_whole_timeline(sparkloom, puff, loop, count):
    sl.save(puff.with_param("puff", "lifetime", 0.4).with_setting("loop", loop), "puff.json")
    assert sparkloom(f"{RENDER} -o ##.png").status == 0
    assert written() == [f"{number:02}.png" for number in range(count)]


def test_a_frame_is_the_same_alone_in_a_range_and_on_either_back_end(sparkloom):
    sparkloom(f"{RENDER} -o ##.png --frames 1-4")
    sparkloom(f"{RENDER} -o alone.png --frame 2 --backend numpy")
    assert (pixels("02.png") == pixels("alone.png")).all()
    assert (pixels("03.png") != pixels("alone.png")).any()


def test_the_camera_node_sets_the_view_and_alpha_is_straight(sparkloom):
    effect = effect_of(a=sprite((5, 5, 0), colour="#ffffff80"))
    sl.save(effect.with_node("eye", "camera", None, position=[0, 0, 10], target=[0, 0, 0], fov=90), "a.json")
    assert sparkloom("render a.json -o a.png --frame 0 --size 100x100 --alpha straight").status == 0
    expected = np.zeros((100, 100, 4))
    expected[15:35, 65:85] = 255, 255, 255, 128
    assert (pixels("a.png") == expected).all()


@pytest.mark.parametrize("extension", ["tga", "TIF", "webp"])
def test_lossless_formats_keep_premultiplied_glow(sparkloom, puff, extension):
    sl.save(puff.with_param("puff_look", "blend", "additive"), "puff.json")
    for name in ("a.png", f"a.{extension}"):
        assert sparkloom(f"{RENDER} -o {name} --alpha premultiplied").status == 0
    assert pixels("a.png")[..., :3].any() and not pixels("a.png")[..., 3].any()
    assert (pixels("a.png") == pixels(f"a.{extension}")).all()


@pytest.mark.parametrize("extension", ["jpg", "bmp"])
def test_opaque_formats(sparkloom, extension):
    for name in ("a.png", f"a.{extension}"):
        assert sparkloom(f"{RENDER} -o {name}").status == 0
    assert np.abs(pixels("a.png").astype(int) - pixels(f"a.{extension}")).mean() < 2


def test_a_flipbook_is_implied_by_its_flag_and_leaves_the_effect_alone(sparkloom, puff):
    outcome = sparkloom(f"{RENDER} -o puff.png --flipbook 3x2 --alpha black --motion-vectors")
    assert outcome == (0, "Wrote puff.png, puff.sheet.json, puff_motion.png\n", "")
    assert pixels("puff.png").shape == (96, 192, 3) and sl.load("puff.json") == puff


def test_a_preset_is_drawn_through_its_camera_at_a_moment_with_particles(sparkloom):
    status, out, err = sparkloom("render sparks -o out.png --size 160x90")
    assert (status, err) == (0, "")
    frame = sl.Simulation(sl.load(sl.presets()["sparks"])).seek(int(out.split()[2]))
    with headless_context():
        direct = Renderer().image(frame, View.of(frame.camera), (160, 90))
    assert frame.count and (pixels("out.png")[..., :3] == direct[..., :3]).all()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("", 2, "--output"),
        ("-o a.png --size 640", 2, "as in 1280x720"),
        ("-o a.png --size 0x10", 2, "from 1 to 8192"),
        ("-o a.png --size 99999x10", 2, "from 1 to 8192"),
        ("-o a.png --frame -1", 2, "whole number"),
        ("-o a.png --frame 1.5", 2, "whole number"),
        ("-o a.png --frame 99999999999", 2, "whole number"),
        ("-o ##.png --frames 5-2", 2, "ends before it starts"),
        ("-o ##.png --frames 5", 2, "as in 0-59"),
        ("-o ##.png --frames 1-2 --frame 1", 2, "not allowed with"),
        ("-o a.png --frames 1-2", 2, "a_####.png"),
        ("-o a.png --backend gpu", 2, "invalid choice"),
        ("-o a.doc", 1, "must end in one of .png"),
        ("-o .", 1, "must end in one of .png"),
        ("-o a.csv", 1, "For .csv, use `sparkloom export`"),
        ("-o a.png --format movie", 2, "invalid choice"),
        ("-o a.png --format gif", 1, "must end in one of .gif"),
        ("-o a.png --padding 3", 2, "--padding is not for the image format, only for: flipbook"),
        ("-o a.png --shutter 1", 2, "--shutter needs --motion-blur"),
        ("-o a.png --supersample lots", 2, "expected a number"),
        ("-o a.png --alpha strait", 2, "Did you mean 'straight'?"),
        ("-o a.mp4 --fps nan", 2, "expected a number"),
        ("-o a.mp4 --alpha straight", 1, "holds no alpha"),
        ("-o puff.json/a.mp4", 1, "puff.json/a.mp4: cannot be written"),
        ("-o a.jpg --alpha straight", 1, "JPEG holds no alpha"),
        ("-o puff.json/a.png", 1, "puff.json/a.png: cannot be written"),
    ],
)
def test_refusals_say_why_and_write_nothing(sparkloom, arguments, status, words):
    outcome = sparkloom(f"{RENDER} {arguments}")
    assert outcome.status == status
    assert words in outcome.err
    assert not written()
