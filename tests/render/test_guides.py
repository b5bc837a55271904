import numpy as np
import pytest

from render.scenes import BEHIND, FRONT, SIZE, frame_of, sprite
from sparkloom_render import BACKGROUND, Pick, View


def ring_pixels(renderer, frame, pick, view=FRONT):
    changed = renderer.image(frame, view, SIZE, highlight=pick) != renderer.image(frame, view, SIZE)
    return np.argwhere(changed.any(axis=2))


@pytest.mark.parametrize(("size", "radius"), [(0, 9), (0.01, 9), (4, 24), (1000, 60)])
def test_the_ring_surrounds_a_particle_of_any_size(renderer, size, radius):
    frame = frame_of(a=sprite((2, 3, 0), size=size))
    pixels = ring_pixels(renderer, frame, Pick("a", int(frame["a"].id[0])))
    assert pixels.mean(axis=0) == pytest.approx((70, 120), abs=0.2)
    assert np.hypot(*(pixels - (70, 120)).T).mean() == pytest.approx(radius, abs=1)


def test_there_is_no_ring_for_a_particle_that_is_gone_or_behind(renderer):
    frame = frame_of(a=sprite((0, 0, -20)))
    alive = Pick("a", int(frame["a"].id[0]))
    assert len(ring_pixels(renderer, frame, alive))
    assert not len(ring_pixels(renderer, frame, alive, BEHIND))
    assert not len(ring_pixels(renderer, frame, Pick("a", 99)))
    assert not len(ring_pixels(renderer, frame, Pick("deleted", 0)))


def test_grid_lines_fall_on_whole_metres(renderer):
    above = View((0, 10.05, 0), (0, 0, 0), 90)
    row = renderer.image(None, above, SIZE, grid=True)[105, :, 0]
    peaks = [x for x in range(1, 200) if row[x - 1] < row[x] > row[x + 1]]
    assert peaks == [*range(10, 200, 10)]


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_the_grid_fades_out_before_the_horizon_at_any_scale(renderer, scale):
    level = View((0, 2 * scale, 10 * scale), (0, 2 * scale, 0), 60)
    lines = renderer.image(None, level, SIZE, grid=True)[..., :3].astype(int) - BACKGROUND
    assert not lines[:108].any()
    assert lines[160:].max() > 3 * lines[:115].max() > 0


def test_an_opaque_sprite_hides_the_grid(renderer):
    image = renderer.image(frame_of(a=sprite(colour="#102030")), FRONT.orbit(0, 30), SIZE, grid=True)
    assert (image[85:115, 85:115] == (16, 32, 48, 255)).all()
