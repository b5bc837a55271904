"""What the simulation hands to the renderer."""

import numpy as np
import pytest

import sparkloom_sim as sl
from building import Run, between, bits, effect, keys, node, one, thrown


def spray(**params):
    return node(
        "emitter",
        **{"rate": 40, "speed": between(2, 5), "spread": 60, "lifetime": between(0.3, 0.9), **params},
    )


def history(layer):
    return np.array([layer.particles.attribute(name) for name in layer.attributes if "history" in name])


@pytest.mark.parametrize("backend", sl.BACKENDS)
@pytest.mark.parametrize(("seconds", "ticks"), [(0.05, 0), (0.31, 2), (1.234, 9)])
def test_a_trail_remembers_where_it_was_at_each_tick_since_its_birth(backend, seconds, ticks):
    emitter = thrown((3, 4, 0), position=[1, 2, 3], start=0.013)
    run = Run([emitter, node("gravity"), node("trails", length=0.5, points=4)], backend=backend)
    (layer,) = run.frame(seconds).layers
    ages = np.maximum(ticks - np.arange(6), 0)[:, None] * 0.125
    assert layer.particles.attribute("drawn.ticks").tolist() == [ticks]
    assert history(layer)[:, 0] == pytest.approx(
        (1, 2, 3) + ages * (3, 4, 0) + ages**2 * (0, -9.81 / 2, 0), abs=1e-4
    )


def test_a_trail_finer_than_a_step_remembers_each_step():
    (layer,) = Run([thrown((6, 0, 0)), node("trails", length=0.01, points=8)]).frame(1).layers
    assert np.diff(history(layer)[:, 0, 0]) == pytest.approx(-0.1, abs=1e-4)
    assert history(layer)[0, 0, 0] == pytest.approx(6, abs=0.101)


def test_trails_are_the_same_bits_after_any_seeks_on_either_back_end():
    chain = [
        spray(),
        node("gravity"),
        node("plane_collider"),
        node("trails", texture="flame"),
        node("meshes"),
    ]
    jumping = Run(chain).simulation
    for number in (300, 17, 120.5):
        jumping.seek(number)
    assert bits(jumping.seek(120)) == bits(Run(chain, backend="numpy").simulation.seek(120))


def test_trails_and_tiles_repeat_in_a_loop():
    run = Run([spray(), node("gravity"), node("trails", texture="flame", length=0.37)], loop=True, duration=1)
    (first,), (again,) = run.frame(0.25).layers, run.frame(1.25).layers
    assert run.frame(0).problems == ()
    for name in first.attributes:
        assert (first.particles.attribute(name) == again.particles.attribute(name)).all()


@pytest.mark.parametrize(
    ("node_id", "name", "value"),
    [
        ("trails", "gradient", [[0, "#ff0000"]]),
        ("trails", "texture", "puff"),
        ("trails", "intensity", between(1, 3)),
        ("plane_collider", "visible", True),
        ("picture", "bloom", 1),
    ],
)
def test_a_look_edit_simulates_nothing(node_id, name, value):
    run = Run([spray(), node("plane_collider"), node("trails")], [node("picture")])
    run.simulation.seek(100)
    run.simulation.update(run.effect.with_param(node_id, name, value))
    assert run.simulation.seek(100, interrupt=lambda: True).count > 0


def test_keyframed_and_wired_settings_are_those_of_the_frames_time():
    chains = [one(), node("sprites", aspect=keys([0, 1], [2, 5]))], [node("light")], [node("time")]
    run = Run(*chains, wires=[("time.value", "light.intensity")])
    for seconds in (1.5, 0.505):
        frame = run.frame(seconds)
        assert frame.layers[0].params["aspect"] == pytest.approx(1 + 2 * seconds)
        assert frame.params_of("light")[0]["intensity"] == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("kind", "name", "file"),
    [("sprites", "texture", "a.png"), ("meshes", "mesh", "a.obj"), ("picture", "image", "a.png")],
)
@pytest.mark.parametrize("content", [None, "nonsense"])
def test_a_bad_file_marks_its_node_which_still_draws(tmp_path, kind, name, file, content):
    if content:
        (tmp_path / file).write_text(content)
    bad = node(kind, **{name: str(tmp_path / file)})
    simulation = sl.Simulation(effect([bad] if kind == "picture" else [one(), bad]), "numpy")
    (found,), frame = simulation.diagnostics, simulation.seek(0)
    assert (found.node, found.severity) == (kind, "error") and file in found.message
    assert [each.node for each in (*frame.layers, *frame.props)] == [kind]


def test_a_built_in_name_is_saved_as_it_is_and_a_path_relative_to_the_file(tmp_path):
    looks = (
        node("sprites", "a", texture="smoke"),
        node("sprites", "b", texture=str(tmp_path / "art/smoke.png")),
    )
    sl.save(effect([one(), *looks]), tmp_path / "effect.json")
    text = (tmp_path / "effect.json").read_text()
    assert '"texture": "smoke"' in text and '"texture": "art/smoke.png"' in text
    assert sl.load(tmp_path / "effect.json").files == [str(tmp_path / "art/smoke.png")]
    with pytest.raises(sl.EffectError, match="Did you mean 'smoke'"):
        effect([node("sprites", texture="smok")])


def test_a_second_picture_and_a_ninth_light_are_marked():
    nodes = [node("picture", name) for name in "ab"] + [node("light", f"lamp{index}") for index in range(9)]
    assert [found.node for found in sl.diagnose(effect(*([each] for each in nodes)))] == ["b", "lamp8"]
