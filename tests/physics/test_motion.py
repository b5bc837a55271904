"""Forces and integrators against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from building import G, Run, between, keys, node, one, thrown
from sparkloom_sim.nodes.integrators import INTEGRATORS

GRAVITY = node("gravity")


def test_a_throw_follows_the_parabola_on_and_between_frames(fps):
    run = Run([thrown([3, 4, -1], position=[1, 2, 3]), GRAVITY], fps=fps)
    for time in (0, 0.5, 0.5123, 1, 2):
        particle = run.at(time)
        assert particle.position[0] == approx(
            [1 + 3 * time, 2 + 4 * time - G * time**2 / 2, 3 - time], abs=2e-4
        )
        assert particle.velocity[0] == approx([3, 4 - G * time, -1], abs=2e-4)
        assert particle.age[0] == approx(time, abs=1e-6)


def test_a_stream_lies_on_one_parabola_because_births_have_their_true_time(fps):
    particles = Run([thrown([2, 5, 0], burst=0, rate=777), GRAVITY], fps=fps).at(1)
    ages = 1 - (np.arange(777) + 0.5) / 777
    assert particles.age == approx(ages, abs=1e-6)
    assert particles.position[:, 1] == approx(5 * ages - G * ages**2 / 2, abs=5e-5)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_linear_drag_is_exact_with_every_integrator(fps, integrator):
    particle = Run([thrown([20, 0, 0]), node("drag", coefficient=2)], fps=fps, integrator=integrator).at(1)
    assert particle.velocity[0, 0] == approx(2.7067, rel=1e-4)
    assert particle.position[0, 0] == approx(8.6466, rel=1e-4)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_enormous_drag_never_reverses_and_drifts_with_the_wind(fps, integrator):
    air = node("drag", coefficient=1000, wind=[0, 0, 2])
    history = Run([thrown([20, 0, 0]), air], fps=fps, integrator=integrator).history(1)
    assert all(0 <= frame.velocity[0, 0] <= 20 for frame in history)
    assert history[-1].position[0] == approx([0.02, 0, 1.998], abs=1e-4)


def test_mass_divides_drag_and_weight_multiplies_gravity(fps):
    emitter = one(burst=50, mass=between(0.5, 4), weight=between(-1, 2))
    particles = Run([emitter, GRAVITY, node("drag", coefficient=3)], fps=fps).at(1)
    terminal = -G * particles.weight * particles.mass / 3
    assert particles.velocity[:, 1] == approx(terminal * (1 - np.exp(-3 / particles.mass)), abs=2e-4)


def test_quadratic_drag_follows_the_hyperbolic_tangent(fps):
    particle = Run([one(), GRAVITY, node("drag", coefficient=0, quadratic=0.2)], fps=fps).at(1)
    terminal = math.sqrt(G / 0.2)
    assert particle.velocity[0, 1] == approx(-terminal * math.tanh(G / terminal), rel=1e-3)
    assert particle.position[0, 1] == approx(-math.log(math.cosh(G / terminal)) / 0.2, rel=1e-3)


def test_enormous_quadratic_drag_settles_at_the_terminal_speed(fps):
    history = Run(
        [thrown([0, -50, 0]), GRAVITY, node("drag", coefficient=0, quadratic=1e4)], fps=fps
    ).history(1)
    assert [frame.velocity[0, 1] for frame in history[-3:]] == approx([-math.sqrt(G / 1e4)] * 3, rel=0.01)


def spring_error(integrator, fps, stiffness=25, **settings):
    spring = node("attractor", position=[0, 0, 0], stiffness=stiffness)
    particle = Run([one(position=[1, 0, 0]), spring], fps=fps, integrator=integrator, **settings).at(1)
    rate = math.sqrt(stiffness)
    return math.hypot(
        particle.position[0, 0] - math.cos(rate), particle.velocity[0, 0] / rate + math.sin(rate)
    )


@pytest.mark.parametrize(
    ("integrator", "fps", "gain"),
    [
        ("euler", 240, 2),
        ("semi_implicit", 240, 2),
        ("trapezoid", 30, 4),
        ("midpoint", 30, 4),
        ("verlet", 30, 4),
        ("rk4", 10, 16),
    ],
)
def test_halving_the_step_shows_each_integrators_order(integrator, fps, gain):
    assert spring_error(integrator, fps) / spring_error(integrator, 2 * fps) == approx(gain, rel=0.06)


def test_the_adaptive_integrator_follows_a_spring_that_the_default_cannot():
    assert spring_error("trapezoid", 30, stiffness=900) > 0.5
    assert spring_error("adaptive", 30, stiffness=900) < 0.01


def test_substeps_are_shorter_steps():
    assert spring_error("trapezoid", 30, substeps=4) == spring_error("trapezoid", 120)


def test_verlet_positions_obey_its_recurrence():
    spring = node("attractor", position=[0, 0, 0], stiffness=25)
    x = np.array(
        [
            frame.position[0, 0]
            for frame in Run([one(position=[1, 0, 0]), spring], fps=30, integrator="verlet").history(1)
        ]
    )
    assert x[2:] == approx(2 * x[1:-1] - x[:-2] - 25 * x[1:-1] / 900, abs=1e-6)


def test_a_spring_has_its_period(fps):
    spring = node("attractor", position=[0, 0, 0], stiffness=100)
    x = np.array(
        [frame.position[0, 0] for frame in Run([one(position=[1, 0, 0]), spring], fps=fps).history(4)]
    )
    before = np.flatnonzero((x[:-1] > 0) & (x[1:] <= 0))
    crossings = (before + x[before] / (x[before] - x[before + 1])) / fps
    assert np.diff(crossings).mean() == approx(0.6283, rel=0.01)


def test_an_inverse_square_keeps_a_circular_orbit(fps):
    sun = node("attractor", position=[0, 0, 0], law="inverse_square", strength=8, softening=1e-4)
    particle = Run([thrown([0, 0, 2], position=[2, 0, 0]), sun], fps=fps).at(3)
    assert particle.position[0] == approx([2 * math.cos(3), 0, 2 * math.sin(3)], abs=0.01)


def test_a_line_attracts_only_across_itself(fps):
    wire = node("attractor", to="line", position=[0, 9, 0], axis=[0, 5, 0], stiffness=4)
    assert Run([thrown([0, 1, 0], position=[1, 0, 0]), wire], fps=fps).at(1).position[0] == approx(
        [math.cos(2), 1, 0], abs=1e-3
    )


def test_target_velocity_ignores_mass(fps):
    particle = Run([one(mass=7), node("target_velocity", velocity=[4, 0, 0], rate=2)], fps=fps).at(0.5)
    assert particle.velocity[0, 0] == approx(4 * (1 - math.exp(-1)), rel=1e-4)


def test_particles_return_to_where_they_were_born(fps):
    run = Run(
        [one(burst=100, shape="box", speed=5, spread=180), node("return_to_birth", stiffness=25, damping=10)],
        fps=fps,
    )
    home = run.at(0).position
    assert np.linalg.norm(run.at(0.2).position - home, axis=1) == approx(
        math.exp(-1), rel=0.02
    )  # critically damped
    assert run.at(4).position == approx(home, abs=1e-4)


def test_a_speed_limit_bounds_velocity_and_travel(fps):
    run = Run([one(), GRAVITY, node("speed_limit", fastest=2)], fps=fps)
    assert run.at(1).velocity[0] == approx([0, -2, 0], abs=1e-5)
    assert run.at(1).position[0, 1] - run.at(2).position[0, 1] == approx(2, rel=1e-4)
    assert Run([thrown([0.1, 0, 0]), node("speed_limit", slowest=3)], fps=fps).at(1).position[0, 0] == approx(
        3, rel=1e-4
    )


def test_a_vortex_turns_anticlockwise_at_its_swirl():
    particle = Run(
        [one(position=[1, 0, 0]), node("vortex", swirl=3, inflow=0, lift=2, grip=1e4)], fps=1000
    ).at(0.002)
    assert particle.velocity[0] == approx([0, 1, -3], abs=0.02)


def test_a_jet_pushes_only_inside_its_cone():
    def pushed(position):
        return (
            Run([one(position=position), node("jet", spread=30, reach=4, strength=40)], fps=1000)
            .at(0.001)
            .velocity[0]
            * 1000
        )

    assert pushed([0, 1, 0]) == approx([0, 30, 0], rel=1e-3)
    assert pushed([1, 1, 0]) == approx([0, 0, 0])
    assert pushed([0, 5, 0]) == approx([0, 0, 0])


def test_a_thin_fast_blast_kicks_every_particle_once_when_it_arrives(fps):
    blast = node("blast_wave", start=0.2, speed=300, width=0.01, kick=1, reach=100)
    run = Run([one(burst=200, shape="line", width=40, position=[30, 0, 0]), blast], fps=fps)
    distance = run.at(0).position[:, 0]
    assert not run.at(0.2).velocity.any()
    assert run.at(1).velocity[:, 0] == approx(1 - distance / 100, rel=0.02)


def test_a_random_force_is_the_same_at_any_frame_rate_and_has_no_bias():
    slow, quick = (Run([one(burst=4000), node("random_force")], fps=fps).at(1).velocity for fps in (60, 240))
    assert slow == approx(quick, abs=0.01)
    assert slow.std(axis=0).min() > 1
    assert np.abs(slow.mean(axis=0)).max() < 0.1


def test_turbulence_has_its_strength_and_no_divergence():
    spacing = 0.01
    emitter = one(shape="box", extent=[0.4] * 3, fill=spacing)
    field = (
        Run([emitter, node("turbulence", size=0.5, strength=1, evolution=0)], fps=1000)
        .at(0.001)
        .velocity.reshape(40, 40, 40, 3)
    )
    slopes = [np.gradient(field[..., axis], spacing, axis=axis)[1:-1, 1:-1, 1:-1] for axis in range(3)]
    assert sum(slopes).std() < 0.02 * slopes[0].std()
    wide = Run(
        [one(burst=20_000, shape="box", extent=[50] * 3), node("turbulence", strength=3)], fps=1000
    ).at(0.001)
    assert np.sqrt(np.mean(np.sum((wide.velocity * 1000) ** 2, axis=1))) == approx(3, rel=0.05)


def test_steering_takes_particles_round_a_shape(fps):
    emitter = thrown([4, 0, 0], burst=300, shape="disc", radius=0.4, rotation=[0, 0, 0], position=[-4, 0, 0])
    history = Run([emitter, node("steer", radius=0.6)], fps=fps).history(2.5)
    assert min(np.linalg.norm(frame.position, axis=1).min() for frame in history) > 0.6
    assert history[-1].position[:, 0].min() > 2


def test_a_region_confines_a_force_and_fades_it():
    emitter = one(shape="line", width=6, fill=0.5, position=[0.25, 0, 0])
    region = node("region", shape="sphere", radius=1, falloff=1)
    run = Run([emitter, GRAVITY], [region], wires=[("region.value", "gravity.influence")], fps=1000)
    share = {
        x: -v * 1000 / G
        for x, v in zip(run.at(0).position[:, 0].tolist(), run.at(0.001).velocity[:, 1], strict=True)
    }
    assert [share[x] for x in (0, 1, 1.5, 2, 3)] == approx([1, 1, 0.5, 0, 0], abs=1e-4)


def test_a_keyed_force_is_integrated_over_time(fps):
    ramp = node("force_field", force=keys([0, [0, 0, 0]], [2, [12, 0, 0]]))
    assert Run([one(mass=2), ramp], fps=fps).at(1).velocity[0, 0] == approx(1.5, rel=1e-5)
