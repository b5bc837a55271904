"""Pixi imports against closed forms. `tests/readers/test_pixi.py` compares them with Pixi itself."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sparkloom_sim as sl
from exchange.importing.sources import over_life, picture, pixi


@pytest.fixture
def played(tmp_path):
    def play(seconds, *behaviours, **keys):
        effect, _ = sl.import_effect(pixi(tmp_path / "it.json", *behaviours, **keys))
        simulation = sl.Simulation(effect, "numpy")
        assert not simulation.diagnostics
        return simulation.seek(seconds * 60)["emitter"]

    return play


def on_screen(particles):
    return (particles.position[:, 0] - 1j * particles.position[:, 1]) * 100


def test_the_three_schemas_give_one_effect(tmp_path):
    ends = {"alpha": (1, 0.2), "scale": (0.5, 2), "color": ("ff8800", "#0044ff"), "speed": (200, 50)}
    shared = {
        "startRotation": {"min": 260, "max": 280},
        "rotationSpeed": {"min": 0, "max": 30},
        "blendMode": "add",
        "spawnType": "ring",
        "spawnCircle": {"x": 1, "y": 2, "r": 30, "minR": 10},
    }
    first = {key: {"start": start, "end": end} for key, (start, end) in ends.items()}
    first["scale"]["minimumScaleMultiplier"] = 0.5
    lists = {key: over_life((0, start), (1, end)) for key, (start, end) in ends.items()}
    torus = {"x": 1, "y": 2, "radius": 30, "innerRadius": 10, "affectRotation": True}
    behaviours = [
        ("alpha", {"alpha": lists["alpha"]}),
        ("scale", {"scale": lists["scale"], "minMult": 0.5}),
        ("color", {"color": lists["color"]}),
        ("moveSpeed", {"speed": lists["speed"]}),
        ("rotation", {"minStart": 260, "maxStart": 280, "minSpeed": 0, "maxSpeed": 30, "accel": 0}),
        ("blendMode", {"blendMode": "ADD"}),
        ("spawnShape", {"type": "torus", "data": torus}),
    ]
    path = tmp_path / "it.json"
    oldest = sl.import_effect(pixi(path, **first, **shared))
    assert sl.import_effect(pixi(path, **lists, **shared, minimumScaleMultiplier=0.5)) == oldest
    assert sl.import_effect(pixi(path, *behaviours)) == oldest


def test_a_particle_goes_the_way_that_it_is_turned_at_the_speed_of_its_curve(played):
    turns = {"startRotation": {"min": 0, "max": 360}, "pos": {"x": 5, "y": 7}}
    particles = played(1, speed={"start": 200, "end": 0}, **turns)
    t, heading = particles.age, np.exp(-1j * np.radians(particles.rotation))
    assert_allclose(on_screen(particles), 5 + 7j + heading * (200 * t - 100 * t**2), atol=0.02)
    assert particles.rotation.std() == pytest.approx(360 / 12**0.5, rel=0.1)


@pytest.mark.parametrize(("acceleration", "fastest"), [(400, 150), (0, 100)])
def test_acceleration_turns_the_speed_curve_off_and_the_top_speed_on(played, acceleration, fastest):
    keys = {"speed": {"start": 100, "end": 0}, "acceleration": {"x": 0, "y": acceleration}}
    particles = played(1, maxSpeed=150 if acceleration else 10, **keys)
    assert np.linalg.norm(particles.velocity, axis=1).max() * 100 == pytest.approx(fastest, rel=0.01)
    assert (particles.velocity[:, 1] <= 0).all()


def test_an_ease_warps_every_curve(played):
    squared = [{"s": 0, "cp": 0, "e": 0.25}, {"s": 0.25, "cp": 0.5, "e": 1}]
    curves = {"alpha": over_life((0, 0), (0.5, 1), (1, 0)), "scale": {"start": 1, "end": 3}}
    particles = played(1, ease=squared, color={"start": "000000", "end": "ff0000"}, **curves)
    eased = particles.age**2
    assert_allclose(particles.colour[:, 3], 1 - abs(2 * eased - 1), atol=0.005)
    assert_allclose(particles.colour[:, 0], eased, atol=0.006)
    assert_allclose(particles.size, 0.64 * (1 + 2 * eased), atol=0.007)


def test_a_circle_is_even_in_radius(played):
    particles = played(1, frequency=0.001, spawnType="circle", spawnCircle={"x": 10, "y": 20, "r": 50})
    assert_allclose(np.quantile(abs(on_screen(particles) - 10 - 20j), [0.2, 0.5, 1]), [10, 25, 50], atol=2)


def test_births_lie_along_each_chain_by_length_and_never_between_them(played):
    chains = [[{"x": 0, "y": 0}, {"x": 300, "y": 0}], [{"x": 0, "y": 50}, {"x": 0, "y": 150}]]
    places = on_screen(played(1, ("spawnShape", {"type": "polygonalChain", "data": chains}), frequency=0.001))
    on_first, on_second = places.imag == 0, (places.real == 0) & (places.imag >= 50)
    assert (on_first | on_second).all()
    assert on_first.mean() == pytest.approx(0.75, abs=0.04)


def test_waves_fan_out_and_stop_as_pixi_counts_them(played):
    fan = {"spawnType": "burst", "angleStart": 10, "particleSpacing": 30, "particlesPerWave": 3}
    particles = played(0.9, frequency=0.25, emitterLifetime=0.75, speed={"start": 100, "end": 100}, **fan)
    assert_allclose(particles.age, [0.9] * 3 + [0.65] * 3, atol=1e-5)
    assert_allclose(np.angle(on_screen(particles), deg=True), [10, 40, 70] * 2, atol=1e-3)


@pytest.mark.parametrize(
    ("keys", "count"),
    [({"emitterLifetime": 0}, 200), ({"emitterLifetime": -1}, 200), ({"maxParticles": 50}, 50),
     ({"frequency": 0.001, "spawnChance": 0.3}, 300)],
)  # fmt: skip
def test_counts(played, keys, count):
    assert len(played(1, **keys)) == pytest.approx(count, rel=0.12)


@pytest.mark.parametrize(
    ("path", "formula"),
    [
        ("sin(x/10)*20", lambda x: math.sin(x / 10) * 20),
        ("Math.atan(x / 50) * -PI + hypot(x, 30)", lambda x: math.hypot(x, 30) - math.atan(x / 50) * math.pi),
        ("tanh(x / 40) * E + cbrt(x - 200)", lambda x: math.tanh(x / 40) * math.e + math.cbrt(x - 200)),
    ],
)  # fmt: skip
def test_a_path_bends_the_line_of_flight(played, path, formula):
    speed = over_life((0, 150), (1, 100))
    particles = played(
        1, ("movePath", {"path": path, "speed": speed}), ("rotationStatic", {"min": 250, "max": 250})
    )
    along = 150 * particles.age - 25 * particles.age**2
    expected = (along + 1j * np.array(list(map(formula, along.tolist())))) * np.exp(1j * np.radians(250))
    assert_allclose(on_screen(particles), expected, atol=0.05)


@pytest.mark.parametrize(
    "path",
    ["__import__('os').mkdir('ran')", "x.real", "open(x)", "(lambda: 1)()", "x if x else 1", "x^2",
     "sin(x, x)", "position", "-" * 900 + "x", "cosh(" * 14 + "x" + ")" * 14, "1e999", "x\0"],
)  # fmt: skip
def test_a_path_is_only_ever_parsed(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    source = pixi(tmp_path / "it.json", ("movePath", {"path": path, "speed": over_life((0, 1))}))
    with pytest.raises(sl.EffectError, match=r"key 'behaviors\[0\]\.config\.path'"):
        sl.import_effect(source)
    assert list(tmp_path.iterdir()) == [source]


def test_older_particles_are_drawn_in_front_when_new_ones_go_at_the_back(played):
    depth = played(0.5, addAtBack=True).position[:, 2]
    assert (np.diff(depth) <= 0).all()
    assert 0 < depth[0] - depth[-1] < 0.001


@pytest.mark.parametrize(
    ("behaviour", "words"),
    [
        (("scale", {"scale": over_life((0, 1)), "minMult\0": 1}), "minmult\\x00' was ignored"),
        (("wobble", {}), "'wobble' is unknown"),
        (("blendMode", {"blendMode": "screen"}), "The nearest is additive"),
        (("textureOrdered", {"textures": ["a.png", "a"]}), "not in turn"),
        (
            ("animatedSingle", {"anim": {"framerate": 9, "textures": [{"texture": "a", "count": 3}]}}),
            "not at 9",
        ),
        (("moveSpeed", {"speed": over_life((0, 0), (1, 9))}), "nothing moves"),
        (("scale", {"scale": over_life((0, 1)), "minMullt": 0.5}), "Did you mean 'minMult'?"),
    ],
)
def test_what_is_approximated_is_named_and_noted_in_the_graph(tmp_path, behaviour, words):
    (tmp_path / "a.png").write_bytes(picture())
    effect, warnings = sl.import_effect(pixi(tmp_path / "it.json", behaviour))
    assert any(words in warning for warning in warnings)
    assert words in effect.node("import_notes").params["text"]
