"""Mutual gravity against Kepler's orbits and a sum in double precision."""

import numpy as np
import pytest

import sparkloom_sim as sl
from building import Run, bits, effect, node, one, thrown
from sparkloom_sim.solvers.gravity.gravitation import MOST_DIRECT
from sparkloom_sim.solvers.gravity.multipole import tree_sum


def binary(period, masses=(1, 1), eccentricity=0, more=(), **options):
    """Two bodies at their furthest, on an orbit whose semi-major axis is 1."""
    whole, apart = sum(masses), 1 + eccentricity
    strength = (2 * np.pi / period) ** 2 / whole
    speed = np.sqrt(strength * whole * (2 / apart - 1))
    pull = node("mutual_gravity", strength=strength, softening=0)
    shares = masses[1] / whole, -masses[0] / whole
    bodies = [
        thrown([0, 0, speed * share], id=id, position=[apart * share, 0, 0], mass=mass)
        for id, mass, share in zip("ab", masses, shares, strict=True)
    ]
    run = Run([bodies[0], pull, *more], [bodies[1], pull], **options)

    def energy(frame):
        """As a share of its true value."""
        kinetic = sum(
            mass * (frame[id].velocity ** 2).sum() / 2 for id, mass in zip("ab", masses, strict=True)
        )
        binding = strength * masses[0] * masses[1]
        return (kinetic - binding / np.linalg.norm(frame["a"].position - frame["b"].position)) / (
            -binding / 2
        )

    return run, energy


def test_a_circular_orbit_keeps_its_energy_for_20_turns(fps):
    run, energy = binary(period=0.25, fps=fps)
    assert [energy(run.frame(step / 10)) for step in range(51)] == pytest.approx([1] * 51, rel=1e-3)
    assert run.at(5, "a").position[0] == pytest.approx([0.5, 0, 0], abs=0.02)


def test_a_comet_comes_back_after_keplers_period(fps):
    run, energy = binary(period=2, masses=(1, 1000), eccentricity=0.9, fps=fps)
    assert run.at(1, "a").position[0, 0] == pytest.approx(-0.1, abs=0.005)
    assert run.at(4, "a").position[0] == pytest.approx([1.9, 0, 0], abs=0.01)
    assert energy(run.frame(4)) == pytest.approx(1, rel=2e-3)
    assert run.frame(4).problems == ()


def test_an_orbit_lasts_when_its_bodies_can_also_collide():
    run, energy = binary(period=1, more=[node("particle_collision")])
    assert energy(run.frame(2)) == pytest.approx(1, rel=0.02)


def test_softening_is_plummers():
    pull = node("mutual_gravity", strength=2, softening=4)
    frame = Run([one("a"), pull], [one("b", position=[3, 0, 0], mass=5), pull]).frame(0.1)
    assert frame["a"].velocity[0, 0] == pytest.approx(0.1 * 2 * 5 * 3 / 125, rel=1e-3)


def bodies(kind, count):
    random = np.random.default_rng(count)
    places, mass = random.uniform(-1, 1, (3, count)), random.uniform(0.5, 2, count)
    bell, clump = random.normal(size=(3, count)), random.integers(0, 12, count)
    match kind:
        case "plummer":
            places = bell / np.linalg.norm(bell, axis=0) / np.sqrt(random.random(count) ** (-2 / 3) - 1)
        case "clumps":
            places = places[:, clump] + bell * 10 ** random.uniform(-2, -0.5, 12)[clump]
        case "disc" | "star":
            places = bell * [[1], [0.02], [1]]
            mass[0] *= count if kind == "star" else 1
        case "strays":
            places[:, :30] *= 10 ** random.uniform(3, 14, 30)
        case "pile":
            places[:, ::2] = 0.3
        case "remote":
            places += 1000
    return places.astype(np.float32), mass.astype(np.float32)


def exact(places, mass, softening, chosen):
    apart = places[:, None].astype(float) - places[:, chosen, None]
    return (apart * mass / ((apart**2).sum(axis=0) + softening**2) ** 1.5).sum(axis=2)


def rms_error(found, expected):
    return np.sqrt(np.mean(((found - expected) ** 2).sum(axis=0) / (expected**2).sum(axis=0)))


@pytest.mark.parametrize(("count", "softening"), [(40, 0.05), (1500, 1e-4), (20_000, 0.02)])
@pytest.mark.parametrize("kind", ["uniform", "plummer", "clumps", "disc", "star", "strays", "pile", "remote"])
def test_the_tree_is_within_a_hundredth_of_the_direct_sum(kind, count, softening):
    (places, mass), chosen = bodies(kind, count), np.arange(0, count, (count // 100) | 1)
    found = tree_sum(places, mass, np.float32(softening**2))
    assert np.isfinite(found).all()
    chosen = chosen[abs(places[:, chosen]).max(axis=0) < 1e9]  # beyond that, the pull rounds to nothing
    assert rms_error(found[:, chosen], exact(places, mass, softening, chosen)) < 0.01


@pytest.mark.parametrize("count", [MOST_DIRECT, 4 * MOST_DIRECT])
def test_a_cloud_starts_to_fall_as_the_direct_sum_says(count, fps):
    cloud = one(burst=count, shape="blob", radius=1, mass=1 / count)
    run, chosen = Run([cloud, node("mutual_gravity", strength=1)], fps=fps), np.arange(0, count, count // 100)
    expected = exact(run.at(0).position.T, 1 / count, 0.05, chosen)
    assert rms_error(run.at(1 / 30).velocity[chosen].T * 30, expected) < 0.01


def test_a_cold_ball_collapses_in_its_free_fall_time(fps):
    ball = one(burst=1500, shape="sphere", radius=1, mass=1 / 1500)
    run = Run([ball, node("mutual_gravity", strength=4, softening=0.02)], fps=fps)
    halved = (0.5 + np.pi / 4) / np.sqrt(2 * 4)  # when every shell is at half its first radius
    first, then = (np.median(np.linalg.norm(run.at(time).position, axis=1)) for time in (0, halved))
    assert then / first == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("count", [2, 3000])
def test_coincident_bodies_stay_put_and_the_node_says_why_it_cannot_follow_them(count):
    frame = Run([one(burst=count, position=[1, 2, 3]), node("mutual_gravity", softening=0)]).frame(2 / 60)
    assert (frame["emitter"].position == [1, 2, 3]).all()
    assert ["softening" in problem.message for problem in frame.problems] == [True]


def test_the_tree_gives_the_same_bits_on_any_number_of_threads():
    cloud = effect([one(burst=9000, shape="blob", mass=1e-4), node("mutual_gravity")])
    assert bits(sl.Simulation(cloud, threads=1).seek(3)) == bits(sl.Simulation(cloud, threads=2).seek(3))
