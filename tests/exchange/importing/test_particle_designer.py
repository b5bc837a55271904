"""Imports against the model's closed forms, and against a plain stepping of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sparkloom_sim as sl
from exchange.importing.sources import designer


@pytest.fixture
def played(tmp_path):
    def play(seconds, suffix=".plist", **keys):
        effect, _ = sl.import_effect(designer(tmp_path / f"it{suffix}", **keys))
        simulation = sl.Simulation(effect, "numpy")
        assert not simulation.diagnostics
        frame = simulation.seek(seconds * 60)
        assert not frame.problems  # a full pool is normal
        return frame["emitter"]

    return play


def pixels(particles):
    return particles.position[:, :2] * 100


@pytest.mark.parametrize(
    ("suffix", "flipped", "up"),
    [
        (".plist", None, 1),
        (".bplist", None, 1),
        (".json", None, 1),
        (".pex", None, -1),
        (".pex", 1, 1),
        (".json", -1, -1),
    ],
)
def test_a_throw_is_a_parabola_from_the_origin_and_turns_clockwise(played, suffix, flipped, up):
    keys = {
        "speed": 200,
        "angle": 30,
        "gravityx": 40,
        "gravityy": -300,
        "rotationStart": 10,
        "rotationEnd": 100,
    }
    particles = played(0.5, suffix, yCoordFlipped=flipped, **keys)
    t = particles.age
    assert len(particles) == 100
    assert_allclose(pixels(particles).T, [173.205 * t + 20 * t**2, up * (100 * t - 150 * t**2)], atol=0.01)
    assert_allclose(particles.rotation, -10 - 90 * t, atol=1e-3)
    assert_allclose(particles.size, 0.2)
    assert not particles.position[:, 2].any()


@pytest.mark.parametrize(("suffix", "up"), [(".plist", 1), (".pex", -1)])
def test_radial_and_tangential_acceleration_match_a_fine_stepping(played, suffix, up):
    keys = {
        "speed": 200,
        "angle": 20,
        "gravityy": 60,
        "radialAcceleration": -180,
        "tangentialAcceleration": 140,
    }
    particles = played(1, suffix, **keys)
    place, velocity, path = 0j, 200 * np.exp(1j * np.radians(20)), [0j]
    for _ in range(5000):
        outward = place / abs(place) if place else 0
        velocity += (60j + outward * (-180 + 140j)) / 5000
        path.append(place := place + velocity / 5000)
    expected = np.interp(particles.age, np.linspace(0, 1, 5001), path)
    assert_allclose(pixels(particles).T, [expected.real, up * expected.imag], atol=0.2)


@pytest.mark.parametrize(("suffix", "up", "last"), [(".plist", 1, 20), (".pex", -1, 150), (".plist", 1, -1)])
def test_radius_mode_spirals_and_ignores_the_keys_of_gravity_mode(played, suffix, up, last):
    keys = {
        "maxRadius": 100,
        "minRadius": last,
        "angle": 30,
        "rotatePerSecond": 200,
        "speed": 99,
        "gravityy": 99,
    }
    particles = played(1, suffix, emitterType=1.0, sourcePositionVariancex=50, **keys)
    angle = np.radians(30 + 200 * particles.age)
    radius = 100 + (0 if last == -1 else last - 100) * particles.age
    assert_allclose(pixels(particles).T, [-np.cos(angle) * radius, -up * np.sin(angle) * radius], atol=0.01)


def stepped(seconds, rng, most, lifespan, variance, duration=np.inf):
    """The ages and lifetimes in a pool that is refilled at `most` / `lifespan` a second."""
    ages, lifetimes, owed, step = np.empty(0), np.empty(0), 0, 1 / 1000
    for time in np.arange(0, seconds, step):
        owed += most / max(lifespan, 0.01) * step * (time < duration)
        births = lifespan + variance * rng.uniform(-1, 1, int(owed))
        births, owed = births[births > 0][: most - len(ages)], owed % 1
        ages, lifetimes = np.append(ages, 0 * births) + step, np.append(lifetimes, births)
        ages, lifetimes = ages[ages < lifetimes], lifetimes[ages < lifetimes]
    return ages, lifetimes


@pytest.mark.parametrize(
    ("lifespan", "variance", "duration", "seconds"),
    [(0.5, 0.4, None, 1.2), (0, 1, None, 0.1), (0, 1, None, 1), (0.2, 0.9, None, 0.2), (0.05, 0.5, 0.1, 0.3)],
)
def test_the_pool_fills_as_the_model_says(played, lifespan, variance, duration, seconds):
    keys = {"particleLifespan": lifespan, "particleLifespanVariance": variance, "duration": duration}
    particles = played(seconds, maxParticles=3000, **keys)
    ages, lifetimes = stepped(seconds, np.random.default_rng(1), 3000, lifespan, variance, duration or np.inf)
    assert len(particles) == pytest.approx(len(ages), rel=0.06)
    assert particles.age.mean() == pytest.approx(ages.mean(), rel=0.06)
    assert particles.lifetime.mean() == pytest.approx(lifetimes.mean(), rel=0.06)


def test_each_end_of_each_value_is_drawn_on_its_own_and_clamped(played):
    keys = {
        "startParticleSize": 5, "startParticleSizeVariance": 30, "finishParticleSize": 10,
        "finishParticleSizeVariance": -25, "startColorRed": 0.9, "startColorVarianceRed": 0.5,
        "startColorGreen": 0.5, "startColorVarianceGreen": 0.5, "finishColorAlpha": 0.1,
        "finishColorVarianceAlpha": 0.6, "rotationStart": 40, "rotationStartVariance": 90,
        "rotationEndVariance": 200, "sourcePositionVariancex": -64, "sourcePositionVariancey": 6,
        "speedVariance": 80, "angle": 90, "angleVariance": 40,
    }  # fmt: skip
    particles = played(1, maxParticles=8000, **keys)
    rng, life = np.random.default_rng(2), np.resize(particles.age, 80_000)

    def drawn(base, variance, low=-np.inf, high=np.inf):
        return (base + variance * rng.uniform(-1, 1, len(life))).clip(low, high)

    def blend(start, end):
        return start + (end - start) * life

    heading, speed = np.radians(drawn(90, 40)), drawn(0, 80)
    pairs = [
        (particles.size * 100, blend(drawn(5, 30, 0), drawn(10, 25, 0))),
        (particles.colour[:, 0], blend(drawn(0.9, 0.5, 0, 1), 1)),
        (particles.colour[:, 0] - particles.colour[:, 1], blend(drawn(0.9, 0.5, 0, 1) - drawn(0.5, 0.5), 0)),
        (particles.colour[:, 3], blend(1, drawn(0.1, 0.6, 0, 1))),
        (particles.rotation, -blend(drawn(40, 90), drawn(0, 200))),
        (pixels(particles)[:, 0], drawn(0, 64) + speed * np.cos(heading) * life),
        (pixels(particles)[:, 1], drawn(0, 6) + speed * np.sin(heading) * life),
    ]
    shares = [0.05, 0.25, 0.5, 0.75, 0.95]
    for ours, model in pairs:
        assert_allclose(np.quantile(ours, shares), np.quantile(model, shares), atol=0.08 * model.std())


@pytest.mark.parametrize(("start", "finish", "last"), [(20, -1, 20), (20, 0, 0), (0, 30, 30), (20, 50, 50)])
def test_sizes_and_colours_run_straight_over_life(played, start, finish, last):
    particles = played(
        1, startParticleSize=start, finishParticleSize=finish, finishColorRed=0.2, startColorAlpha=7
    )
    assert_allclose(particles.size * 100, start + (last - start) * particles.age, atol=1e-3)
    assert_allclose(particles.colour[:, [0, 3]].T, [1 - 0.8 * particles.age, np.ones(200)], atol=1e-3)


def test_rotation_can_follow_the_heading(played):
    particles = played(0.5, rotationIsDir=True, speed=50, angle=20, angleVariance=100)
    assert_allclose(particles.rotation, np.degrees(np.arctan2(*particles.velocity.T[1::-1])), atol=0.01)


@pytest.mark.parametrize(
    ("source", "destination", "blend", "exact"),
    [(770, 1, "additive", True), (1, 771, "alpha", True), (774, 771, "multiply", True),
     (770, 772, "additive", False), (772, 771, "alpha", False), (0, 768, "multiply", False)],
)  # fmt: skip
def test_a_blend_with_no_equal_is_named(tmp_path, source, destination, blend, exact):
    path = designer(tmp_path / "it.plist", blendFuncSource=source, blendFuncDestination=destination)
    effect, warnings = sl.import_effect(path)
    assert effect.node("draw").params["blend"] == blend
    assert any(f"{source} with {destination}" in warning for warning in warnings) != exact
    assert effect.node("picture").params["blending"] == "srgb"


def test_the_camera_frames_the_particles_and_the_timeline_outlasts_them(tmp_path):
    path = designer(tmp_path / "it.plist", speed=300, angle=90, duration=0.5, finishParticleSize=60)
    effect, _ = sl.import_effect(path)
    camera = effect.node("camera").params
    assert (camera["projection"], effect.settings.duration) == ("orthographic", 1.5)
    assert camera["target"] == pytest.approx((0, 1.6, 0), abs=0.1)  # it spans -0.1 to 3.3
    assert 3.4 < camera["height"] < 4
    assert [node.id for node in effect.nodes] == [
        "emitter",
        "size",
        "draw",
        "direction",
        "camera",
        "picture",
        "import_notes",
    ]


def test_a_full_pool_is_a_warning_only_if_asked_for(tmp_path):
    path = designer(tmp_path / "it.plist", particleLifespan=0, particleLifespanVariance=1)
    simulation = sl.Simulation(sl.import_effect(path).effect, "numpy")
    quiet = simulation.seek(30)
    simulation.update(simulation.effect.with_param("emitter", "warn_at_cap", True))
    (warning,) = simulation.seek(30).problems
    assert "cap of 200" in warning.message
    assert not quiet.problems and 190 < quiet.count == simulation.seek(30).count <= 200
