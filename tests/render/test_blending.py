"""Blending in sRGB, against a plain painter that knows nothing of the renderer; and oblong textures."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import sparkloom_sim as sl
from building import node, one
from exchange.importing.sources import designer, pixi
from render.scenes import CENTRE, FLAT, SIZE, effect_of, simulate, sprite, staged, to_linear
from sparkloom_render import BACKGROUND, View

SAMPLES = Path(os.environ.get("SPARKLOOM_SAMPLES", "/nowhere"))
PHOTO = np.array([40, 160, 220])


def painted(frame, side, fine=2):
    """Oldest first, clipped after each sprite, in `fine` times the pixels: what a 2D engine does."""
    (layer,), camera = frame.layers, frame.camera
    params, particles, scale = layer.params, layer.particles, side * fine / frame.camera.height
    sheet = np.asarray(Image.open(params["texture"]).convert("RGBA")) / 255
    sheet[..., :3] *= sheet[..., 3:]
    tiles = [tile for row in np.vsplit(sheet, params["rows"]) for tile in np.hsplit(row, params["columns"])]
    which = particles.attribute("drawn.tile").astype(int) if len(tiles) > 1 else np.zeros(len(particles), int)
    canvas = np.tile(np.divide(BACKGROUND, 255), (side * fine, side * fine, 1))
    centres = (particles.position[:, :2] - camera.target[:2]) * [scale, -scale] + side * fine / 2
    for (x, y), size, turn, colour, index in zip(
        centres, particles.size * scale, np.radians(particles.rotation), particles.colour, which, strict=True
    ):
        tile = tiles[index]
        tall = size * params["aspect"] * tile.shape[0] / tile.shape[1]
        reach = np.hypot(size, tall) / 2 + 1
        box = tuple(slice(*np.clip([int(at - reach), int(at + reach) + 1], 0, len(canvas))) for at in (y, x))
        down, across = (axis + 0.5 - at for axis, at in zip(np.ogrid[box], (y, x), strict=True))
        u = (across * np.cos(turn) - down * np.sin(turn)) / max(size, 1e-9) + 0.5
        v = (across * np.sin(turn) + down * np.cos(turn)) / max(tall, 1e-9) + 0.5
        inside = (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
        texels = tile[tuple((at * count).astype(int) * inside for at, count in zip((v, u), tile.shape))]  # noqa: B905
        source = texels * inside[..., None] * [*colour[:3], 1] * colour[3]
        kept = 1 if params["blend"] == "additive" else 1 - source[..., 3:]
        canvas[box] = np.minimum(source[..., :3] + canvas[box] * kept, 1)
    return 255 * canvas.reshape(side, fine, side, fine, 3).mean(axis=(1, 3))


def error_of(renderer, effect, number, side, fine=2):
    """The mean, in levels out of 255, over the pixels that particles touch."""
    frame = simulate(effect).seek(number)
    expected = painted(frame, side, fine)
    drawn = renderer.image(frame, View.of(frame.camera), (side, side))[..., :3]
    touched = np.maximum(abs(expected - BACKGROUND), abs(drawn - np.array(BACKGROUND))).max(axis=2) > 3
    assert touched.sum() > 100
    return abs(drawn - expected)[touched].mean()


@pytest.fixture
def blob(tmp_path):
    """Lopsided and coloured, so that a wrong turn or a wrongly decoded texel shows."""
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    channels = [np.ones_like(x), 0.6 + 0.3 * x, 0.5 + 0.4 * y, (1 - np.hypot(x, y)).clip(0)]
    Image.fromarray((np.dstack(channels) * 255).astype(np.uint8)).save(tmp_path / "blob.png")
    return tmp_path / "blob.png"


@pytest.mark.parametrize("tool", ["designer", "pixi"])
@pytest.mark.parametrize("adds", [True, False])
def test_an_import_looks_as_a_2d_engine_would_paint_it(renderer, tmp_path, blob, tool, adds):
    if tool == "designer":
        keys = {"maxParticles": 60, "speed": 60, "angleVariance": 180, "rotationStartVariance": 180}
        keys |= {"startParticleSize": 50, "startColorGreen": 0.4, "finishColorAlpha": 0}
        source = designer(tmp_path / "it.plist", blendFuncDestination=1 if adds else 771, **keys)
    else:
        keys = {
            "speed": {"start": 90, "end": 90},
            "startRotation": {"min": 0, "max": 360},
            "frequency": 0.015,
        }
        keys |= {"color": {"start": "#ff8030", "end": "#3060ff"}, "alpha": {"start": 0.8, "end": 0}}
        source = pixi(tmp_path / "it.json", blendMode="add" if adds else "normal", **keys)
    effect, warnings = sl.import_effect(source, textures=[blob])
    assert warnings == ()
    assert error_of(renderer, effect, 70, 128) < 1
    assert error_of(renderer, effect.with_param("picture", "blending", "linear"), 70, 128) > 8


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="SPARKLOOM_SAMPLES names no folder")
@pytest.mark.parametrize(
    "name",
    ["pex/starling/fire.pex", "plist/cocos/Galaxy.plist", "plist/zame/fire.plist",
     "pixi/emitter/flamePolygonal.json", "pixi/emitter/explosionRing.json"],
)  # fmt: skip
def test_real_files_look_as_a_2d_engine_would_paint_them(renderer, name):
    effect, _ = sl.import_effect(SAMPLES / name)
    assert error_of(renderer, effect, min(90, effect.settings.last_frame // 2), 256) < 5


def smoke_and_glow(**picture):
    effect = effect_of(
        smoke=sprite(size=12, texture="soft", colour="#605040"),
        glow=sprite((1, 0, 1), size=8, texture="soft", blend="additive", colour="#803010"),
    )
    return simulate(effect.with_node("picture", "picture", blending="srgb", **picture)).seek(0)


def test_transparent_pictures_composite_in_srgb(renderer):
    direct = renderer.image(smoke_and_glow(background="#28a0dc"), FLAT, SIZE)[..., :3]
    on_black = renderer.image(smoke_and_glow(background="#000000"), FLAT, SIZE)[..., :3]
    held = renderer.image(smoke_and_glow(), FLAT, SIZE, alpha="premultiplied")
    assert_allclose(held[..., :3] + PHOTO * (1 - held[..., 3:] / 255), direct, atol=2)
    held = renderer.image(smoke_and_glow(), FLAT, SIZE, alpha="straight")
    assert_allclose(held[..., :3] * (held[..., 3:] / 255), on_black, atol=1.5)


@pytest.mark.parametrize("behind", ["#000000", "#ffffff"])
def test_linear_files_match_over_black_and_white_when_composited_in_linear_light(renderer, behind):
    effect = effect_of(puff=sprite(size=12, texture="soft", colour="#b0b0b0"))
    frame = simulate(effect.with_node("picture", "picture", blending="srgb", background=behind)).seek(0)
    held = renderer.exposure([(frame, FLAT)], SIZE, alpha="premultiplied", linear=True).astype(float)
    composite = held[..., :3] + (behind == "#ffffff") * (1 - held[..., 3:])
    assert_allclose(composite, to_linear(renderer.image(frame, FLAT, SIZE)[..., :3]), atol=0.008)


def test_a_dense_pile_stays_finite_and_bloom_spreads_its_light(renderer):
    pile = effect_of(pile=sprite(size=2, blend="additive", burst=8))
    sums = []
    for bloom in (None, 1):
        look = {"blending": "srgb", "background": "#000000", "bloom": bloom, "bloom_threshold": 0}
        frame = simulate(pile.with_node("picture", "picture", bloom_radius=0.02, **look)).seek(0)
        sums.append(renderer.exposure([(frame, FLAT)], SIZE, linear=True)[..., 0].astype(float).sum())
    assert sums == pytest.approx([8 * 400, 16 * 400], rel=0.03)


def test_what_is_opaque_keeps_its_colour(renderer, blob):
    Image.open(blob).convert("RGB").save(blob)
    pictures = []
    for blending in ("linear", "srgb"):
        frame = staged(
            [one("drop", position=[-5, 0, 0], size=4, colour="#4080ff"), node("liquid")],
            [
                one("grain", position=[0, 5, 0], size=4),
                node("sprites", blend="alpha", texture="disc", lit=True),
            ],
            [node("backdrop", shape="sphere", radius=2)],
            [node("picture", blending=blending, image=str(blob), exposure=-0.5, tone_mapping="soft")],
        )
        pictures.append(renderer.image(frame, FLAT, SIZE).astype(int))
    for place in (CENTRE, (100, 50), (50, 100), (180, 180)):
        assert_allclose(pictures[1][place], pictures[0][place], atol=2)


@pytest.mark.parametrize("tall", [True, False])
def test_an_oblong_texture_stays_sharp_across_its_narrow_side(renderer, tmp_path, tall):
    stripes = np.tile(np.repeat(np.uint8([0, 255] * 16), 8)[:, None], (1, 32))  # 32 x 256, in bands of 8
    Image.fromarray(stripes if tall else stripes.T).save(tmp_path / "stripes.png")
    look = sprite(size=1.6 if tall else 12.8, texture=str(tmp_path / "stripes.png"))  # at half its size
    drawn = renderer.image(simulate(effect_of(it=look)).seek(0), FLAT, SIZE)[..., 0]
    along = drawn[50:150, 100] if tall else drawn[100, 50:150]
    assert along.min() < 30 and along.max() > 240
