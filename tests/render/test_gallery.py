"""Each preset still draws its thumbnail, plays through cleanly, and loops if it says so."""

import dataclasses
import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from sparkloom_render import View

ROOT = Path(__file__).parents[2]
GALLERY = runpy.run_path(str(ROOT / "scripts" / "gallery.py"))
LOOPING = [name for name, path in sl.presets().items() if sl.load(path).settings.loop]


def difference(a, b):
    """The worst tenth of a per cent, in blocks large enough to even out the thumbnails' compression."""
    a, b = (np.asarray(picture.reduce(4), float) for picture in (a, b))
    return np.quantile(np.abs(a - b), 0.999)


@pytest.mark.parametrize("name", sl.presets())
def test_it_draws_its_thumbnail_and_plays_to_its_end_without_a_problem(renderer, name):
    simulation = sl.Simulation(sl.load(sl.presets()[name]), memory_budget=0)
    frame = GALLERY["best_frame"](name, simulation)
    with Image.open(ROOT / "effects" / "thumbnails" / f"{name}.webp") as reference:
        assert difference(GALLERY["thumbnail"](renderer, frame), reference) < 14
        scenery_alone = GALLERY["thumbnail"](renderer, dataclasses.replace(frame, layers=()))
        assert difference(scenery_alone, reference) > 20
    assert simulation.diagnostics + simulation.seek(simulation.effect.settings.last_frame).problems == ()


@pytest.mark.parametrize("name", LOOPING)
def test_a_looping_preset_draws_the_same_pixels_one_loop_later(renderer, name):
    simulation = sl.Simulation(sl.load(sl.presets()[name]))
    period = simulation.effect.settings.last_frame
    first, second, again = (
        renderer.image(frame, View.of(frame.camera), (160, 90))
        for frame in map(simulation.seek, (7, 27, period + 7))
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, second)


def test_the_gallery_page_is_current():
    assert (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8") == GALLERY["page"]()


def test_the_volcano_is_the_reference_that_it_claims_to_be():
    simulation = sl.Simulation(sl.load(sl.presets()["volcano"]))
    assert [simulation.seek(number).count for number in (1, 2, 3)] == [20, 40, 60]
    (layer,) = simulation.seek(200).layers
    stops = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0], [0.5, 0.5, 0.5]])
    expected = [np.interp(layer.particles.age, [0.1, 1.5, 2, 3], channel) for channel in stops.T]
    assert layer.particles.colour[:, :3] == pytest.approx(np.transpose(expected), abs=1 / 255)
    assert (layer.type, layer.params["shutter"], layer.params["lead"]) == ("streaks", pytest.approx(0.04), 1)
