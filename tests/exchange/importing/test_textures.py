import base64
import shutil
import zlib
from pathlib import Path

import pytest
from PIL import Image

import sparkloom_sim as sl
from exchange.importing.sources import designer, embedded, picture, pixi
from sparkloom_sim.geometry.assets import load_image

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


def pixels(effect):
    return load_image(effect.node("draw").params["texture"])


@pytest.mark.parametrize("suffix", [".plist", ".pex", ".json"])
def test_the_named_file_comes_first_and_then_what_is_embedded(tmp_path, suffix):
    data = embedded(picture("blue", format="TIFF"))
    source = designer(tmp_path / f"it{suffix}", textureFileName="dot.png", textureImageData=data)
    for content, colour in [(None, BLUE), (b"not an image", BLUE), (picture("red", format="TIFF"), RED)]:
        if content:
            (tmp_path / "dot.png").write_bytes(content)
        effect, warnings = sl.import_effect(source)
        assert (pixels(effect)[0, 0].tolist(), warnings) == (colour, ())


@pytest.mark.parametrize(
    "data",
    [
        base64.b64encode(picture()).decode(),
        base64.encodebytes(zlib.compress(picture())).decode(),
        embedded(picture()).rstrip("="),
        picture(),
    ],
    ids=["bare", "zlib in lines", "unpadded", "data"],
)
def test_embedded_data_in_other_wrappings(tmp_path, data):
    effect, _ = sl.import_effect(designer(tmp_path / "it.bplist", textureImageData=data))
    assert pixels(effect)[0, 0].tolist() == RED


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "names no texture"),
        ({"textureFileName": "gone.png", "textureImageData": ""}, "'gone.png' is not in the file's folder"),
        ({"textureImageData": embedded(picture())[:-40] + "A" * 40}, "'textureImageData' is damaged"),
        ({"textureImageData": embedded(b"junk")}, "not an image"),
        ({"textureImageData": "é?"}, "damaged"),
    ],
)
def test_with_no_usable_texture_it_is_soft_and_says_why(tmp_path, keys, words):
    effect, (warning,) = sl.import_effect(designer(tmp_path / "it.plist", **keys))
    assert effect.node("draw").params["texture"] == "soft"
    assert words in warning


@pytest.mark.parametrize(
    "name",
    ["art/Étoile 1.png", "art\\e\u0301toile 1.PNG", "C:\\game\\art\\Étoile 1.png", "../art/Étoile 1",
     "/art/%C3%89toile%201.png?v=2"],
)  # fmt: skip
def test_a_name_is_found_as_other_systems_spell_it(tmp_path, name):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "Étoile 1.png").write_bytes(picture())
    effect, warnings = sl.import_effect(pixi(tmp_path / "it.json", ("textureSingle", {"texture": name})))
    assert (pixels(effect)[0, 0].tolist(), warnings) == (RED, ())


def test_a_name_reads_nothing_outside_the_files_folder_and_writes_nothing_outside_the_outputs(tmp_path):
    inbox, out, private = tmp_path / "inbox", tmp_path / "out", tmp_path / "private.png"
    inbox.mkdir()
    out.mkdir()
    for path in (private, out / "private.png"):
        path.write_bytes(picture("red"))
    for name in ("../private.png", str(private), "..\\private.png", ".."):
        source = designer(
            inbox / "it.plist", textureFileName=name, textureImageData=embedded(picture("blue"))
        )
        sl.save(sl.import_effect(source).effect, out / "it.json")
        saved = sl.load(out / "it.json")
        assert pixels(saved)[0, 0].tolist() == BLUE
        assert Path(saved.files[0]).is_relative_to(out)
    assert set(tmp_path.iterdir()) == {inbox, out, private}
    assert private.read_bytes() == (out / "private.png").read_bytes() == picture("red")


def test_a_saved_import_needs_neither_its_source_nor_the_cache(tmp_path):
    source = designer(tmp_path / "it.plist", textureImageData=embedded(picture()))
    effect, _ = sl.import_effect(source)
    (tmp_path / "project").mkdir()
    sl.save(effect, tmp_path / "project" / "it.json")
    shutil.rmtree(Path(effect.files[0]).parent)
    moved = (tmp_path / "project").rename(tmp_path / "moved")
    assert pixels(sl.load(moved / "it.json"))[0, 0].tolist() == RED


@pytest.mark.parametrize(("suffix", "aspect"), [(".plist", 0.5), (".pex", 1)])
def test_only_cocos_squeezes_a_texture_into_a_square(tmp_path, suffix, aspect):
    source = designer(tmp_path / f"it{suffix}", textureImageData=embedded(picture(size=(5, 10))))
    assert sl.import_effect(source).effect.node("draw").params["aspect"] == aspect


def test_textures_of_different_sizes_share_a_sheet_at_their_own_sizes(tmp_path):
    (tmp_path / "a.png").write_bytes(picture("red", (4, 4)))
    (tmp_path / "b.png").write_bytes(picture("blue", (20, 6)))
    behaviours = (
        ("textureRandom", {"textures": ["a.png", "gone.png", "b.png"]}),
        ("scaleStatic", {"min": 2, "max": 2}),
    )
    effect, (warning,) = sl.import_effect(pixi(tmp_path / "it.json", *behaviours))
    draw, sheet = effect.node("draw").params, pixels(effect)
    assert (draw["columns"], draw["rows"], draw["play"], sheet.shape) == (2, 1, "random", (6, 40, 4))
    assert (sheet[1:5, 8:12] == RED).all() and (sheet[:, 20:] == BLUE).all()
    assert (sheet[:, :20, 3] > 0).sum() == 16
    assert effect.node("emitter").params["size"] == 0.4
    assert "'gone.png'" in warning


def test_a_chosen_texture_gives_an_old_pixi_file_its_size(tmp_path):
    source = pixi(tmp_path / "it.json", scale={"start": 0.5, "end": 0.5})
    with pytest.raises(sl.EffectError, match=r"dot\.png' cannot be read"):
        sl.import_effect(source, textures=[tmp_path / "dot.png"])
    (tmp_path / "dot.png").write_bytes(picture(size=(44, 44)))
    effect, warnings = sl.import_effect(source, textures=[tmp_path / "dot.png"])
    assert (effect.node("emitter").params["size"], warnings) == (0.22, ())


def test_a_texture_bomb_is_refused(tmp_path):
    Image.new("1", (5000, 5000)).save(tmp_path / "huge.png")
    with pytest.raises(sl.EffectError, match=r"'huge\.png'.*at most 4,096 pixels a side"):
        sl.import_effect(designer(tmp_path / "it.pex", textureFileName="huge.png"))
    with pytest.raises(sl.EffectError, match=r"key 'textureImageData'.*at most 80 MiB"):
        sl.import_effect(designer(tmp_path / "it.pex", textureImageData=embedded(bytes(81 * 2**20))))
