import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QPointF
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from editor.driver import chain
from render.scenes import release_qt_context
from sparkloom_editor.viewport import hurry
from sparkloom_render import Renderer
from sparkloom_render.gl import GL
from sparkloom_render.gl.headless import headless_context

STILL = {"rate": 0, "burst": 1, "speed": 0, "size": 2, "lifetime": 99, "position": [0, 1, 0]}


def card(emitter=STILL, **look):
    return chain(("one", "emitter", emitter), ("draw", "sprites", look)).with_node("eye", "camera")


def pixels(viewport):
    image = viewport.grabFramebuffer().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


def middle(viewport):
    return pixels(viewport)[viewport.height() // 2 - 5, viewport.width() // 2 - 5, :3].tolist()


def test_the_viewport_shows_the_pixels_of_a_file(user):
    effect = (
        card(texture="star", intensity=4).with_node("floor", "backdrop").with_node("look", "picture", bloom=1)
    )
    frame, viewport = user.start_with(effect), user.window.viewport
    viewport.guides.grid_action.trigger()
    shown = pixels(viewport)
    release_qt_context()
    with headless_context():
        assert (Renderer().image(frame, viewport.view, viewport.size().toTuple()) == shown).all()


def test_the_overdraw_and_velocity_views_explain_their_colours(user):
    user.start_with(card())
    viewport, plain = user.window.viewport, middle(user.window.viewport)
    user.menu("View", "Overdraw")
    assert middle(viewport) == [0, 0, 255] and "blue 1" in viewport.caption.text()
    user.menu("View", "Velocity")
    assert max(middle(viewport)) < 60 and "0.1 s" in viewport.caption.text()
    user.menu("View", "Picture")
    assert middle(viewport) == plain and not viewport.caption.isVisible()


def test_the_view_follows_an_orthographic_camera_and_can_be_switched(user):
    user.start_with(card(texture="square").with_param("eye", "projection", "orthographic"))
    viewport = user.window.viewport
    assert viewport.navigator.orthographic_action.isChecked()
    assert (pixels(viewport)[viewport.height() // 2, :, 0] > 200).sum() == pytest.approx(
        viewport.height() / 3, abs=2
    )
    user.menu("View", "Look From", "Orthographic")
    assert not viewport.view.orthographic
    user.press("0")
    assert viewport.view.orthographic and viewport.navigator.orthographic_action.isChecked()


def test_a_heavy_effect_moves_as_a_subset_says_so_and_fills_in_at_rest(user, monkeypatch):
    monkeypatch.setattr(hurry, "BUDGET", 0)
    user.start_with(card(STILL | {"burst": 40_000, "shape": "sphere", "radius": 3, "size": 0.01}))
    viewport = user.window.viewport
    user.press("Space")
    user.wait_until(lambda: "1 particle in 4" in viewport.caption.text() and viewport.caption.isVisible())
    thinned = pixels(viewport)
    assert (pixels(viewport) == thinned).all()
    user.press("Space")
    user.wait_until(lambda: not viewport.caption.isVisible())
    assert (pixels(viewport)[..., 0] > 30).sum() > 2 * (thinned[..., 0] > 30).sum()
    user.drag(viewport, viewport.rect().center(), viewport.rect().center() + QPoint(40, 0))
    user.wait_until(viewport.caption.isVisible)


def test_a_missing_texture_is_marked_and_shows_once_its_file_is_there(user, tmp_path):
    user.start_with(card(texture=str(tmp_path / "skin.png"), blend="alpha"))
    assert middle(user.window.viewport) == [255, 0, 255]
    assert [found.node for found in user.player.result.problems] == ["draw"]
    for side, colour in ((1, (0, 200, 0)), (9, (0, 0, 90))):
        Image.new("RGB", (side, side), colour).save(tmp_path / "skin.png")
        user.wait_until(lambda: middle(user.window.viewport) == list(colour))  # noqa: B023
        user.wait_until(lambda: not user.player.result.problems)


def test_the_texture_field_offers_the_built_in_ones(user):
    user.start_with(card())
    user.select("draw")
    user.click(user.row("texture").tools["Built In"])
    user.choose("Star")
    assert user.param("draw", "texture") == "star"


def test_a_node_is_a_dot_over_the_effect_until_it_is_pointed_at_or_selected(user):
    user.start_with(card())
    viewport = user.window.viewport

    def covered():
        layer = QImage(viewport.size(), QImage.Format.Format_RGBA8888)
        layer.fill(0)
        viewport.overlay.render(layer, renderFlags=QWidget.RenderFlag.DrawChildren)
        return np.count_nonzero(np.array(layer.constBits())[3::4])

    user.mouse(QTest.mouseMove, viewport, QPoint(30, 30))
    assert 20 < covered() < 70
    user.mouse(QTest.mouseMove, viewport, user.pixel((0, 1, 0)) + QPointF(7, 0))
    user.wait_until(lambda: covered() > 250)


def test_the_picture_comes_back_in_a_new_context(user):
    user.start_with(card(texture="star"))
    viewport, replaced = user.window.viewport, []
    before = pixels(viewport)
    viewport.context().aboutToBeDestroyed.connect(lambda: replaced.append(True))
    for change in (QEvent.Type.WindowAboutToChangeInternal, QEvent.Type.WindowChangeInternal):
        QApplication.sendEvent(viewport, QEvent(change))  # as Qt does once it finds the device lost
    assert (pixels(viewport) == before).all()
    assert replaced and not viewport.notice.isVisible()


def test_the_picture_comes_back_when_the_context_has_dropped_what_it_held(user):
    user.start_with(card(texture="star"))
    viewport = user.window.viewport
    before = pixels(viewport)
    viewport.makeCurrent()
    for program in viewport._renderer._programs._built.values():  # not Qt's, which would crash without them
        GL.glDeleteProgram(program.name)
    assert (pixels(viewport) == before).all()
    assert not viewport.notice.isVisible()
