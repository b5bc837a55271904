import numpy as np
import pytest
from numpy.testing import assert_allclose

from building import Run, between, node, one, thrown


def test_a_radial_pull_of_v_squared_over_r_holds_a_circle():
    pull = node("radial_force", position=[1, 0, 0], radial=-4.5)
    particle = Run([thrown([0, 3, 0], position=[3, 0, 0]), pull]).at(1)
    assert_allclose(particle.position[0], [1 + 2 * np.cos(1.5), 2 * np.sin(1.5), 0], atol=1e-3)


def test_a_tangential_push_is_anticlockwise_about_the_axis_whatever_the_mass():
    push = node("radial_force", radial=0, tangential=2, axis=[0, 5, 0])
    particle = Run([one(position=[100, 30, 0], mass=7), push]).at(0.5)
    assert_allclose(particle.velocity[0], [0, 0, -1], atol=2e-3)


def test_an_orbit_is_a_spiral_with_its_true_velocity_whatever_else_pulls():
    orbit = node("orbit", position=[0, 1, 0], axis=[0, 1, 0], angle=30, turn_rate=120, radius=2, end_radius=0)
    run = Run([one(lifetime=2), node("gravity"), orbit])
    assert_allclose(run.at(0).position[0], [3**0.5, 1, -1], atol=1e-5)
    assert_allclose(run.at(0.5).position[0], [0, 1, -1.5], atol=1e-5)
    assert_allclose(run.at(0.5).velocity[0], [-np.pi, 0, 1], atol=1e-4)


@pytest.mark.parametrize("fps", [20, 60])
def test_speed_over_life_scales_the_speed_even_through_a_stop(fps):
    curve = node("speed_over_life", curve=[[0, 2], [0.25, 0], [0.5, 0], [1, 1]])
    run = Run([thrown([3, 0, 4], lifetime=2), curve], fps=fps)
    for seconds, pace, travel in [(0, 2, 0), (0.75, 0, 0.5), (1.5, 0.5, 0.625)]:
        assert_allclose(run.at(seconds).velocity[0], np.multiply([3, 0, 4], pace), atol=1e-3)
        assert_allclose(run.at(seconds).position[0], np.multiply([3, 0, 4], travel), atol=1e-3)


def test_speed_over_life_scales_what_forces_add_too():
    curve = node("speed_over_life", curve=[[0, 0], [1, 2]])
    particle = Run([one(lifetime=2), node("gravity", acceleration=[0, -6, 0]), curve]).at(1)
    assert_allclose([particle.velocity[0, 1], particle.position[0, 1]], [-6, -2], atol=1e-3)  # v = -6 t²


def test_a_polar_vector_with_ranges_fills_a_flat_sector():
    sector = node("polar_vector", angle=between(30, 60), length=between(1, 2), offset=[0, 0, 5])
    x, y, z = (
        Run([one(burst=2000)], [sector], wires=[("polar_vector.value", "emitter.position")]).at(0).position.T
    )
    assert_allclose(np.quantile(np.degrees(np.arctan2(y, x)), [0, 0.5, 1]), [30, 45, 60], atol=1)
    assert_allclose(np.quantile(np.hypot(x, y), [0, 0.5, 1]), [1, 1.5, 2], atol=0.04)
    assert (z == 5).all()
