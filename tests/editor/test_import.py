"""Opening the files of other tools, and bundles."""

import shutil
import zipfile
from pathlib import Path

import pytest

import sparkloom_sim as sl
from editor.driver import small_fountain
from editor.test_app import start
from exchange.importing.sources import designer, embedded, over_life, picture, pixi
from sparkloom_editor import profile
from sparkloom_sim.geometry.assets import load_image

REPORT_AND_QUIT = """
from sparkloom_editor.window import EditorWindow

def show(window):
    print(window.files.name, window.files.path, window.isWindowModified(), *window.notices.shown)
    window.shut_down()
    sys.exit()

EditorWindow.show = show
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def red_plist(folder):
    return designer(folder / "fire.plist", speed=50, textureImageData=embedded(picture("red")))


def red_bundle(folder):
    effect = small_fountain().with_param("draw", "texture", "dot.png")
    sl.save(effect, "inner.json")
    with zipfile.ZipFile(folder / "fire.zip", "w") as archive:
        archive.write("inner.json", "effect.json")
        archive.writestr("dot.png", picture("red"))
    return folder / "fire.zip"


def assert_has_its_own_red_texture(path):
    (texture,) = sl.load(path).files
    assert path.parent in Path(texture).parents
    assert load_image(texture)[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("make", [red_plist, red_bundle])
def test_a_dropped_file_is_unsaved_work_whose_texture_goes_wherever_it_is_saved(user, tmp_path, cache, make):
    for folder in ("inbox", "elsewhere"):
        (tmp_path / folder).mkdir()
    source = make(tmp_path / "inbox")
    before = source.read_bytes()
    assert user.drop_file(user.window.viewport, source)
    user.wait_until(lambda: user.effect.files)
    user.player.pause()
    assert user.window.windowHandle().title() == "fire.json* (not saved) – Sparkloom"
    assert not user.window.notices.shown
    user.through_dialogs(lambda: user.press("Ctrl+S"), "fire.json")
    assert user.window.windowHandle().title() == "fire.json – Sparkloom"
    shutil.rmtree(cache)
    assert_has_its_own_red_texture(tmp_path / "inbox" / "fire.json")
    user.through_dialogs(lambda: user.press("Ctrl+Shift+S"), "../elsewhere/copy.json")
    assert sl.load(tmp_path / "elsewhere" / "copy.json") == sl.load(tmp_path / "inbox" / "fire.json")
    assert source.read_bytes() == before


def test_an_import_shows_its_warnings_and_a_tidy_graph_and_cannot_be_saved_over_its_source(user, tmp_path):
    source = pixi(
        tmp_path / "dust v1.2.json",
        ("movePath", {"path": "sin(x)", "speed": over_life((0, 9), (1, 0))}),
        ("rotation", {"minStart": 0, "maxStart": 9, "accel": 1}),
        ("spawnShape", {"type": "polygonalChain", "data": [{"x": 0, "y": 0}, {"x": 9, "y": 4}]}),
        ("<b>odd</b>", {}),
    )
    before = source.read_bytes()
    user.through_dialogs(lambda: user.press("Ctrl+O"), source.name)
    user.player.pause()
    shown = user.window.notices.shown["import"].text
    assert "names no texture" in shown.text() and "<b>odd</b>" in shown.text()
    assert (user.overlaps(), user.window.files.name) == ([], "dust v1.2_2.json")
    texts = user.through_dialogs(lambda: user.press("Ctrl+S"), "dust v1.2", "Yes", "Ok")
    assert "another tool's effect" in texts[-1]
    assert source.read_bytes() == before
    user.through_dialogs(lambda: user.press("Ctrl+N"), "Discard")
    assert not user.window.notices.shown
    assert not user.window.isWindowModified()


def test_a_bad_import_names_the_key_and_leaves_the_open_effect(user, tmp_path):
    user.start_with(small_fountain())
    designer(tmp_path / "bad.pex", speed="fast")
    before = user.effect
    (message,) = user.through_dialogs(lambda: user.press("Ctrl+O"), "bad.pex", "Ok")
    assert "key 'speed'" in message
    assert user.effect == before


def test_an_embedded_texture_survives_a_crash_and_an_emptied_cache(user, tmp_path, cache):
    source = red_plist(tmp_path)
    user.window.files.open(source)
    user.window.recovery.save_now()
    draft = user.window.recovery.draft.path
    user.wait_until(draft.exists)
    shutil.copy(draft, profile.folder() / "drafts" / "abandoned.json")
    shutil.copytree(draft.with_suffix(".files"), draft.with_name("abandoned.files"))
    source.unlink()
    shutil.rmtree(cache)
    user.start_with(small_fountain())
    user.window.recovery.offer_abandoned()
    user.click(user.window.notices.shown["recovery"].buttons["Recover"])
    user.player.pause()
    user.through_dialogs(lambda: user.press("Ctrl+S"), "kept.json")
    shutil.rmtree(cache)
    assert_has_its_own_red_texture(tmp_path / "kept.json")
    user.window.recovery.save_now()
    user.wait_until(lambda: not list(draft.parent.glob("*.files")))


def test_the_editor_starts_on_a_file_to_import(tmp_path):
    done = start(pixi(tmp_path / "dust.json"), before=REPORT_AND_QUIT)
    assert done.stdout == "dust_2.json None True import\n", done.stderr
