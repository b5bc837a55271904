"""Choosing a view must not simulate particles that act on each other a second time."""

import pytest

import sparkloom_sim as sl
from building import effect, node
from render.pictures.shots import export, pixels
from sparkloom_render import Renderer, effect_view
from sparkloom_render.pictures import rehearsal
from sparkloom_sim.runtime.stepper import Stepper

ROPE = [node("rope"), node("gravity"), node("sprites")]


@pytest.fixture
def steps(monkeypatch):
    """The whole steps that any simulation has made."""
    made, advance = [], Stepper.advance

    def counted(self, state, shortfall=0.0):
        made.extend([state.step] * (not shortfall))
        return advance(self, state, shortfall)

    monkeypatch.setattr(Stepper, "advance", counted)
    return made


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.png", {}),
        ("a_##.png", {"frames": range(5, 9), "motion_blur": True, "blur_samples": 3}),
        ("a.gif", {}),
        ("a.png", {"flipbook": (3, 2), "motion_blur": True, "blur_samples": 3}),
    ],
)
def test_each_step_is_made_once_and_the_files_are_the_same(steps, monkeypatch, context, name, options):
    rope = effect(ROPE, fps=12, duration=1)
    monkeypatch.setattr(rehearsal, "MOST_KEPT", 0)
    kept = [path.read_bytes() for path in export(rope, name, **options).files]
    assert len(steps) == len(set(steps)) > 5
    monkeypatch.setattr(rehearsal, "MOST_KEPT_IF_COSTLY", 300)
    assert [path.read_bytes() for path in export(rope, name, **options).files] == kept


@pytest.mark.parametrize("burst", [10, 5000])
def test_the_view_is_the_viewports_even_beside_an_emitter_that_is_thinned(context, burst):
    both = effect(ROPE, [node("emitter", burst=burst), node("points")], fps=12, duration=0.5)
    export(both, "a.png", frames=range(3, 4))
    simulation = sl.Simulation(both, "numpy")
    shown = Renderer().image(simulation.seek(3), effect_view(simulation, 1), (64, 64))
    assert (pixels("a.png") == shown[..., :3]).all()
