"""The export dialog, worked with mouse and keys. Its files are read back."""

import os
import threading

import av
import numpy as np
import pytest
from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QApplication, QLabel

import sparkloom_sim as sl
from editor.driver import chain, small_fountain
from sparkloom_editor import profile
from sparkloom_editor.exporting import reel
from sparkloom_editor.exporting.memory import NEVER, Memory
from sparkloom_editor.exporting.request import Request
from sparkloom_editor.exporting.slide import Slide
from sparkloom_render import FORMATS
from sparkloom_sim.exchange.job import Job

STILL = {"rate": 0, "burst": 1, "speed": 0, "size": 2, "lifetime": 99, "position": [0, 1, 0]}


def brief(effect):
    return effect.with_setting("fps", 10).with_setting("duration", 0.5)


def card(colour="#ff0000", **look):
    look = {"texture": "square", "blend": "alpha", **look}
    nodes = chain(("one", "emitter", STILL | {"colour": colour}), ("draw", "sprites", look))
    return brief(nodes.with_node("eye", "camera"))


def middle(path):
    with Image.open(path) as image:
        return image.convert("RGBA").getpixel((image.width // 2, image.height // 2))


def files(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != "profile")


def small(user, effect, format, **options):
    user.start_with(effect)
    dialog = user.open_export(format)
    user.set_options(size="32x32", **options)
    return dialog


def leave(user):
    user.click(user.window.exports.dialog.close_button)
    user.take_focus()


@pytest.fixture
def gate(monkeypatch):
    """Holds each export at its second frame, until it is opened or the export is interrupted."""
    opened, numbers = threading.Event(), Job.numbers

    def held(job, frames=None):
        for index, number in enumerate(numbers(job, frames)):
            while index and job.progress is not Job.progress and not opened.wait(0.005):
                job.check_interrupt()
            yield number

    monkeypatch.setattr(Job, "numbers", held)
    yield opened
    opened.set()


def start_held(user):
    dialog = user.window.exports.dialog
    user.click(dialog.export_button)
    user.wait_until(lambda: "1 of " in dialog.status.text.text())


def test_every_format_is_offered_and_writes_what_python_would(user, tmp_path, monkeypatch):
    # Only Export then starts a preview, so none is drawn at full size on the way to a small one.
    monkeypatch.setattr("sparkloom_editor.exporting.dialog.SETTLING_MS", 600_000)
    user.start_with(brief(small_fountain()))
    dialog = user.open_export()
    assert list(dialog.formats.entries) == list(FORMATS)
    for name, kind in FORMATS.items():
        user.choose_format(name)
        options = {"size": "32x32"} if kind.command == "render" else {}
        options |= {"flipbook": "2x2"} if name == "flipbook" else {}
        user.set_options(**options)
        user.fill(dialog.destination.folder, str(tmp_path / name))
        assert user.export().startswith("Wrote untitled"), name
        assert dialog.width() <= 1366 - 40 and dialog.height() <= 768 - 90
        if not options:
            expected = FORMATS.export(
                user.effect, tmp_path / "python" / name / dialog.request.path.name, format=name
            )
            assert files(tmp_path / name) == files(expected.files[0].parent)
            for path in (each for each in expected.files if each.suffix in (".csv", ".ply", ".tscn")):
                assert (tmp_path / name / path.name).read_bytes() == path.read_bytes()
    assert files(tmp_path / "image") == [f"untitled_000{number}.png" for number in range(6)]
    for name in ("gif", "apng", "webp"):
        with Image.open(tmp_path / name / f"untitled.{name}") as animation:
            assert animation.size == (32, 32) and animation.n_frames > 3
    for name in ("mp4", "webm"):
        with av.open(tmp_path / name / f"untitled.{name}") as video:
            assert [frame.width for frame in video.decode()] == [32] * 6


def test_a_flipbook_previews_the_very_tiles_that_it_writes(user, tmp_path):
    dialog = small(user, brief(small_fountain()), "flipbook", flipbook="3x2", alpha="Premultiplied")
    slides = user.previewed().slides
    seen = set()
    user.wait_until(lambda: seen.add(dialog.preview.slider.value()) or len(seen) > 3)
    user.export()
    (sheet,) = tmp_path.glob("*.png")
    with Image.open(sheet) as image:
        tiles = np.array(image).reshape(2, 32, 3, 32, 4).swapaxes(1, 2).reshape(6, -1)
    assert [slide.image.tobytes() for slide in slides] == [tile.tobytes() for tile in tiles]
    assert tiles.any() and len(files(tmp_path)) == 2
    assert "6 frames" in dialog.preview.caption.text()


@pytest.mark.parametrize(
    ("blend", "alpha", "over_black", "over_white"),
    [
        ("alpha", "Straight", (188, 0, 0), (255, 187, 187)),  # half the light is 188 in sRGB
        ("additive", "Premultiplied", (188, 0, 0), (255, 255, 255)),
    ],
)
def test_the_preview_plays_over_black_white_and_a_checker(user, blend, alpha, over_black, over_white):
    screen = small(user, card("#ff000080", blend=blend), "apng", alpha=alpha).preview
    user.previewed()

    def shown(background):
        user.click(screen.backgrounds[background])
        return np.array(ImageQt.fromqpixmap(screen.picture.grab(screen.picture.box())).convert("RGB"))

    assert shown("Black")[32, 32] == pytest.approx(over_black, abs=1)
    assert shown("White")[32, 32] == pytest.approx(over_white, abs=1)
    assert np.unique(shown("Checker")[0]).tolist() == [72, 104]


@pytest.mark.parametrize("alpha", ["straight", "premultiplied"])
@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_any_pixel_is_composited_as_the_effect_blends(alpha, blending):
    pixels = np.random.default_rng(1).integers(0, 256, (12, 24, 4), np.uint8)
    stored, grey = pixels / 255, np.repeat([40 / 255, 200 / 255], 12)[:, None]

    def decoded(value):
        if blending == "srgb":
            return value
        return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)

    cover = stored[..., 3:]
    light = decoded(stored[..., :3]) * (cover if alpha == "straight" else 1) + decoded(grey) * (1 - cover)
    shown = Slide.of(pixels, alpha, QSize(99, 99), blending).over((40, 200), (24, 12))
    found = np.array(shown.constBits()).reshape(12, 24, 4)[..., :3]
    assert decoded(found / 255) == pytest.approx(light.clip(0, 1), abs=0.005)


def test_an_effect_that_blends_in_srgb_is_previewed_so(user):
    effect = card("#00000080").with_node("film", "picture", blending="srgb")
    small(user, effect, "image", alpha="Straight")
    shown = user.previewed().slides[0].over((255, 255), (32, 32))
    assert shown.pixelColor(16, 16).red() == 127  # in linear light it would be 187


def test_a_long_preview_stops_at_its_memory_and_says_so(user, monkeypatch):
    monkeypatch.setattr(reel, "MOST_BYTES", 2.5 * 32 * 32 * 4)
    dialog = small(user, card(), "gif")
    assert len(user.previewed().slides) == 3
    assert "The first 3 frames" in dialog.preview.caption.text()


def test_options_come_and_go_and_senseless_ones_are_refused_with_the_reason(user):
    dialog = small(user, card(), "image")
    with pytest.raises(ValueError, match="not enough values"):
        user.option("shutter")
    user.set_options(motion_blur=True, shutter="1/4", size="9x0")
    assert dialog.request.options == {"size": (32, 32), "motion_blur": True, "shutter": 0.25}
    assert dialog.toast.isVisible() and "from 1 to" in dialog.toast.text()
    user.set_options(motion_blur=False, alpha="Straight")
    user.pick(dialog.destination.suffix, ".jpg")
    user.previewed()
    assert "holds no alpha" in dialog.status.text.text() and not dialog.export_button.isEnabled()
    user.press("Return")
    assert user.window.exports.run is None


def test_the_frames_start_from_the_timeline_and_the_name_follows_them(user, tmp_path):
    user.start_with(card(), frame=4)
    user.player.set_loop_range(1, 3)
    dialog = user.open_export("image")
    user.set_options(size="32x32", frames="Range")
    user.export()
    user.set_options(frames="One frame")
    user.fill(dialog.destination.name, "sub/fire v1.2")
    user.export()
    assert files(tmp_path) == ["sub", "untitled_0001.png", "untitled_0002.png", "untitled_0003.png"]
    assert files(tmp_path / "sub") == ["fire v1.2.png"] and dialog.request.frames == range(4, 5)
    user.set_options(frames="Range", first_frame="5")
    assert dialog.request.frames == range(5, 6)
    user.fill(dialog.destination.name, "clip.gif")
    assert (dialog.request.format.name, dialog.request.path) == ("gif", tmp_path / "sub" / "clip.gif")


def test_losses_are_listed_as_plain_text_before_anything_is_written_and_lead_to_their_node(user, tmp_path):
    effect = card(blend="additive").with_node_name("draw", "<b>Glow & co")
    dialog = small(user, effect, "flipbook", flipbook="2x1", alpha="Straight")
    user.press("Return")  # before the list can have shown
    user.previewed()
    notes = dialog.notes.list
    assert notes.item(0).text().startswith("<b>Glow & co: straight alpha") and files(tmp_path) == []
    user.click(notes.viewport(), notes.visualItemRect(notes.item(0)).center())
    assert user.window.document.selection == {"draw"}
    user.fill(dialog.destination.name, "<i>a.png")
    assert "<i>a.png" in user.export() and "1 warning" in dialog.status.text.text()
    assert dialog.notes.heading.text() == "Warnings (1)"
    texts = [each for each in dialog.findChildren(QLabel) if each.text()]
    assert {each.textFormat() for each in texts} == {Qt.TextFormat.PlainText}

    user.window.document.edit("Blend", lambda effect: effect.with_param("draw", "blend", "alpha"))
    user.wait_until(lambda: not dialog.notes.isVisible())


def test_no_file_is_replaced_without_a_yes(user, tmp_path):
    dialog = small(user, card(), "flipbook", flipbook="1x1", motion_vectors=True)
    sheet, motion = tmp_path / "untitled.png", tmp_path / "untitled_motion.png"
    for path in (sheet, motion):
        path.write_text("mine")
    clicked = dialog.export_button.geometry()
    assert user.export() == f"{sheet.name} already exists. Replace it?"
    QApplication.processEvents()
    assert not dialog.replace_button.geometry().contains(clicked.center())
    user.press("Return", "Escape")
    assert user.exported().startswith("Cancelled") and dialog.isVisible()
    user.export()
    user.click(dialog.replace_button)
    assert user.exported() == f"{motion.name} already exists. Replace it?"
    user.click(dialog.cancel_button)
    user.exported()
    assert [tmp_path.joinpath(name).read_text() for name in files(tmp_path)] == ["mine", "mine"]
    user.export()
    for _ in range(2):
        user.click(dialog.replace_button)
        user.exported()
    assert middle(sheet) == (255, 0, 0, 255) and middle(motion) == (128, 128, 0, 255)


def test_the_effects_own_texture_is_never_replaced(user, tmp_path):
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "untitled.png")
    small(user, card(texture=str(tmp_path / "untitled.png")), "image", frames="One frame")
    assert "part of the effect itself" in user.export()
    assert middle(tmp_path / "untitled.png") == (0, 0, 255, 255)


def test_a_failure_says_why_and_a_cancel_leaves_nothing(user, tmp_path, gate):
    (tmp_path / "wall").touch()
    dialog = small(user, card(), "mp4")
    start_held(user)
    assert (dialog.status.bar.value(), dialog.status.bar.maximum()) == (1, 6)
    user.click(dialog.cancel_button)
    assert user.exported().startswith("Cancelled")
    user.fill(dialog.destination.folder, "wall/inside")
    assert "cannot be written" in user.export()
    assert files(tmp_path) == ["wall"] and dialog.export_button.isEnabled()


def test_an_export_keeps_its_effect_through_an_edit_and_another_file(user, tmp_path, gate):
    small(user, card(), "image")
    start_held(user)
    leave(user)
    exports = user.window.exports
    assert exports.status.isVisible()
    user.select("one")
    user.fill(user.row("colour").field.entry, "#00ff00")
    user.start_with(card("#0000ff"))
    gate.set()
    user.exported()
    assert {middle(tmp_path / name) for name in files(tmp_path)} == {(255, 0, 0, 255)}
    assert "5 more files" in user.window.statusBar().currentMessage() and not exports.status.isVisible()
    user.press("Ctrl+Shift+E")  # this effect has no last settings
    assert exports.dialog.isVisible() and exports.dialog.request.options == {}


def test_quitting_during_an_export_asks_and_leaves_nothing(user, tmp_path, gate):
    small(user, card(), "webm")
    start_held(user)
    leave(user)
    user.through_dialogs(lambda: user.press("Ctrl+Q"), "No")
    assert user.window.exports.is_busy
    (question,) = user.through_dialogs(lambda: user.press("Ctrl+Q"), "Yes")
    assert "untitled.webm" in question and files(tmp_path) == []
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("export")]


def test_one_key_exports_again_with_each_effects_own_settings(user, tmp_path):
    small(user, card(), "gif")
    user.export()
    leave(user)
    user.through_dialogs(lambda: user.press("Ctrl+S"), "red.json")
    user.press("Ctrl+N")
    user.window.files.open(tmp_path / "red.json")
    user.player.pause()
    user.window.document.edit("Colour", lambda effect: effect.with_param("one", "colour", "#0000ff"))
    user.press("Ctrl+Shift+E")
    assert user.exported().startswith("Wrote untitled.gif")
    assert middle(tmp_path / "untitled.gif") == (0, 0, 255, 255) and not user.window.exports.is_open

    os.utime(tmp_path / "untitled.gif", (0, 0))  # as if someone else had written it
    user.press("Ctrl+Shift+E")
    assert "already exists" in user.exported()
    user.click(user.window.notices.shown["export"].buttons["Replace"])
    assert user.exported().startswith("Wrote") and not user.window.notices.shown


def test_one_effects_warnings_go_when_another_opens(user):
    user.start_with(brief(small_fountain()))
    user.open_export("usd")
    user.export()
    leave(user)
    user.press("Ctrl+Shift+E")
    user.exported()
    assert "export" in user.window.notices.shown
    user.start_with(card())
    assert not user.window.notices.shown and user.window.exports.run is None


def test_a_copy_saved_under_another_name_asks_before_it_replaces_the_originals_export(user, tmp_path):
    dialog = small(user, card(), "gif")
    leave(user)
    user.through_dialogs(lambda: user.press("Ctrl+S"), "red.json")
    user.open_export()
    assert user.export().startswith("Wrote red.gif")
    leave(user)
    user.through_dialogs(lambda: user.press("Ctrl+Shift+S"), "copy.json")
    user.press("Ctrl+Shift+E")
    assert user.exported() == "red.gif already exists. Replace it?"
    user.open_export()
    assert dialog.replace_button.isVisible() and not user.window.notices.shown
    user.click(dialog.cancel_button)
    user.exported()


def test_the_keyboard_alone_is_enough(user, tmp_path):
    dialog = small(user, card(), "flipbook", flipbook="1x1")
    user.click(dialog.formats.viewport(), QPoint(20, 40))
    user.press("Down")
    assert dialog.request.format.name == "flipbook"
    user.press("Tab", "Tab")
    user.type("16")
    user.press("Return", "Return")
    user.exported()
    with Image.open(dialog.request.path) as sheet:
        assert sheet.size == (16, 32)
    user.press("Escape")
    assert not dialog.isVisible() and QApplication.activeModalWidget() is None


@pytest.mark.parametrize(
    "damage", ["", "7", "[1]", '[{"format": "gone"}]', ('"size"', '"gone"'), ("[9, 9]", "[0, 0]")]
)
def test_damaged_settings_are_forgotten(application, tmp_path, damage):
    def recalled():
        memory = Memory()
        memory.belong_to(tmp_path / "fire.json")
        return memory

    request = Request.fresh(FORMATS["gif"], tmp_path / "fire.json").with_option("size", "9x9")
    recalled().note(request, NEVER)
    assert recalled().last == request
    settings = profile.settings()
    (key,) = settings.allKeys()
    settings.setValue(key, damage if isinstance(damage, str) else settings.value(key).replace(*damage))
    assert recalled().last is None


def test_a_data_format_shows_the_effect_playing(user):
    user.start_with(card())
    user.open_export(next(iter(sl.FORMATS)))
    slides = user.previewed().slides
    assert len(slides) == 6 and slides[0].image.getpixel((slides[0].size / 2).toTuple())[:3] == (255, 0, 0)
