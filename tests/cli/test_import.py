from pathlib import Path

import pytest

import sparkloom_sim as sl
from exchange.importing.sources import designer, embedded, picture, pixi


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: folder)


def test_it_writes_a_sound_effect_and_its_texture_and_names_both(sparkloom):
    designer(Path("fire.plist"), textureImageData=embedded(picture()))
    status, out, err = sparkloom("import fire.plist -o new/fire.json")
    written = [Path(line.removeprefix("Wrote ")) for line in out.splitlines()]
    assert (status, err) == (0, "")
    assert set(written) == {path for path in Path("new").rglob("*") if path.is_file()}
    assert sl.load("new/fire.json").files == [str(written[1].absolute())]
    assert sparkloom("check new/fire.json").status == 0


def test_it_warns_of_a_missing_texture_which_an_option_supplies(sparkloom):
    pixi(Path("dust.json"))
    Path("dot.png").write_bytes(picture())
    status, _, err = sparkloom("import dust.json -o out.json")
    assert status == 0
    assert err.startswith("sparkloom: warning: dust.json: the file names no texture")
    assert sparkloom("import dust.json -o out.json --texture dot.png").err == ""
    assert Path(sl.load("out.json").files[0]).name == "dot.png"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import bad.pex -o puff.json", "bad.pex: key 'speed'"),
        ("import gone.pex -o puff.json", "gone.pex: cannot be read"),
        ("import dust.json -o dust.json", "another tool's effect"),
        ("import dust.json -o bad.pex", "ends in .json"),
        ("import dust.json -o puff.json/inner.json", "cannot be written"),
        ("import puff.json -o out.json", "needs no import"),
        ("check dust.json", "sparkloom import"),
        ("render bad.pex -o out.png", "sparkloom import"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(sparkloom, line, words):
    pixi(Path("dust.json"))
    designer(Path("bad.pex"), speed="fast")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = sparkloom(line)
    assert status == 1
    assert words in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
