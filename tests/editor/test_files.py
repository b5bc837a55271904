import json
from pathlib import Path

import pytest
from PIL import Image

import sparkloom_sim as sl
from editor.driver import small_fountain
from sparkloom_sim.document import to_dict


@pytest.fixture
def path(user, tmp_path):
    """The file of the open effect, whose rate the user has changed from 40 to 7."""
    path = tmp_path / "mine.json"
    sl.save(small_fountain(), path)
    user.window.files.open(path)
    user.press("Space")
    user.select("jet")
    user.fill(user.row("rate").field.entry, "7")
    return path


def saved_rate(path):
    return sl.load(path).node("jet").params["rate"]


def test_saving_commits_what_is_being_typed_and_always_writes(user, path):
    assert user.window.windowHandle().title() == "mine.json* – Sparkloom"
    user.fill(user.row("rate").field.entry, "12,5", then="Ctrl+S")
    assert saved_rate(path) == 12.5
    assert user.window.windowHandle().title() == "mine.json – Sparkloom"
    path.unlink()
    user.press("Ctrl+S")
    assert saved_rate(path) == 12.5
    user.fill(user.row("rate").field.entry, "3", then=None)
    user.menu("File", "Save")
    assert saved_rate(path) == 3


@pytest.mark.parametrize("shortcut", ["Ctrl+N", "Ctrl+Q"])
@pytest.mark.parametrize(
    ("answer", "rate", "goes"), [("Cancel", 40, False), ("Discard", 40, True), ("Save", 7, True)]
)
def test_changes_are_never_lost_without_a_question(user, path, shortcut, answer, rate, goes):
    assert user.through_dialogs(lambda: user.press(shortcut), answer) == ["Save the changes to mine.json?"]
    assert saved_rate(path) == rate
    assert (not user.window.isVisible() or "jet" not in user.effect.by_id) == goes


def test_a_broken_file_leaves_the_open_effect_as_it_was(user, path, tmp_path):
    data = to_dict(small_fountain())
    data["nodes"][0]["params"]["rate"] = "<h1>lots"
    (tmp_path / "broken.json").write_text(json.dumps(data))
    before = user.effect
    (message,) = user.through_dialogs(lambda: user.press("Ctrl+O"), "broken.json", "Ok")
    assert all(part in message for part in ("broken.json", "'jet'", "'rate'", "<h1>lots"))
    assert (user.effect, user.window.files.path, user.history.canUndo()) == (before, path, True)


def test_a_failed_save_is_told_and_stops_the_window_closing(user, path):
    path.unlink()
    path.mkdir()
    _, message = user.through_dialogs(lambda: user.press("Ctrl+Q"), "Save", "Ok")
    assert "cannot be written" in message
    assert user.window.isVisible()
    assert user.window.isWindowModified()


def test_a_preset_opens_playing_as_a_copy(user, tmp_path):
    user.menu("File", "Open Preset", "Sparks")
    assert user.player.is_playing
    assert user.window.files.path is None  # or the next line would write over the preset
    user.press("Space")
    user.through_dialogs(lambda: user.press("Ctrl+S"), "copy.json")
    assert sl.load(tmp_path / "copy.json").links == sl.load(sl.presets()["sparks"]).links


def test_a_name_with_a_dot_still_gets_its_suffix_and_asks_before_replacing(user, tmp_path):
    user.start_with(small_fountain())
    (tmp_path / "fire v1.2.json").write_text("earlier work")
    user.through_dialogs(lambda: user.press("Ctrl+Shift+S"), "fire v1.2", "No")
    assert (tmp_path / "fire v1.2.json").read_text() == "earlier work"
    user.through_dialogs(lambda: user.press("Ctrl+Shift+S"), "fire v1.2", "Yes")
    assert sl.load(tmp_path / "fire v1.2.json") == user.effect


def test_the_last_effects_particles_go_as_soon_as_another_opens(user):
    assert user.start_with(small_fountain(), frame=30).count
    user.window.files.open(sl.presets()["sparks"])
    assert user.window.viewport.frame is None
    user.wait_until(lambda: user.window.viewport.frame is not None)
    assert list(user.window.viewport.frame) == ["grinder"]


def test_a_texture_an_effect_to_place_and_a_folder_to_export_to_are_chosen_in_dialogs(user, tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    sl.save(sl.Effect(), tmp_path / "b.json")
    (tmp_path / "out").mkdir()
    user.start_with(small_fountain())
    user.select("draw")
    user.through_dialogs(lambda: user.click(user.row("texture").tools["Choose a File"]), "a.png")
    user.through_dialogs(lambda: user.menu("Graph", "Place Effect…"), "b.json")
    assert set(map(Path, user.effect.files)) == {tmp_path / "a.png", tmp_path / "b.json"}
    dialog = user.open_export("bundle")
    user.through_dialogs(lambda: user.click(dialog.destination.browse), "out")
    assert dialog.request.path.parent == tmp_path / "out"
