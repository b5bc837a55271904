"""Drawing only what has changed gives the pixels of drawing it all."""

import numpy as np
import pytest

import sparkloom_sim as sl
from sparkloom_render import View
from sparkloom_render.patches import Patch

SIZE = (192, 108)
VIEW = View((1, 3, 9), (0, 1, 0))
MOVERS = {
    "meshes": (
        "emitter",
        {"size": 0.3, "rate": 20, "speed": 1},
        "meshes",
        {"scale": [1, 2, 1], "variety": 1},
    ),
    "hair": ("hair", {"strands": 20}, "strands", {"style": "hair", "hairs": 6, "spread": 0.2}),
}


def staged(sun, mover=None):
    effect = sl.Effect().with_node("look", "picture", shadows=1, sun_direction=sun, sky="#406080")
    effect = effect.with_node("floor", "backdrop", mottle=0.5)
    effect = effect.with_node("wall", "backdrop", shape="box", extent=[9, 6, 0.3], position=[0, 3, -2])
    effect = effect.with_node("ball", "backdrop", shape="sphere", radius=0.6, position=[-2, 1, 0])
    if mover is None:
        path = {"keys": [[0, [0, 2, 1]], [1, [1, 2.5, 0]]]}
        return effect.with_node("mover", "backdrop", shape="cone", rotation=[20, 0, 30], position=path)
    source, source_params, look, look_params = MOVERS[mover]
    effect = effect.with_node("source", source, position=[0, 2.5, 1], **source_params)
    effect = effect.with_node("fall", "gravity").with_node("drawn", look, **look_params)
    effect = effect.with_link(sl.Link("source", "particles", "fall", "particles"))
    return effect.with_link(sl.Link("fall", "particles", "drawn", "particles"))


@pytest.mark.parametrize("mover", [None, *MOVERS])
def test_a_frame_is_the_same_whatever_was_drawn_before(renderer, monkeypatch, mover):
    areas, only = [], Patch.only
    monkeypatch.setattr(
        Patch, "only", lambda at: areas.append((at.right - at.left) * (at.top - at.bottom)) or only(at)
    )
    random, simulation = np.random.default_rng(1), sl.Simulation(staged([0, 1, 0], mover))
    for turn in range(12):
        simulation.update(staged(random.uniform((-1, 0.1, -1), 1).tolist(), mover))
        view = VIEW.orbit(*random.uniform(-40, 40, 2)).zoom(random.uniform(0.3, 1.5))
        view = View(view.position, view.target, orthographic=turn % 3 == 0)
        for number in random.integers(1, 40, 3).tolist():
            frame = simulation.seek(number)
            patched = renderer.image(frame, view, SIZE, grid=True)
        renderer.image(frame, view.orbit(5, 0), SIZE)
        assert np.array_equal(patched, renderer.image(frame, view, SIZE, grid=True)), turn
    assert min(areas) < SIZE[0] * SIZE[1] / 2


def test_the_inside_of_a_closed_backdrop_shows(renderer):
    room = sl.Effect().with_node("room", "backdrop", shape="sphere", radius=20, colour="#ff0000", glow=1)
    assert (renderer.image(sl.Simulation(room).seek(0), VIEW, SIZE)[..., 0] > 200).all()
