"""Impacts, friction and rest against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from building import G, Run, between, keys, node, one, thrown, write_obj

GRAVITY = node("gravity")
ON_HIT = [("floor.on_hit", "marker.trigger")]


@pytest.fixture(params=["plane", "box", "rectangle", "mesh"])
def floor(request, tmp_path):
    """The ground at y = 0, made in each way that there is."""
    quad = [[-20, 0, -20], [20, 0, -20], [20, 0, 20], [-20, 0, 20]]
    type, shape = {
        "plane": ("plane_collider", {}),
        "box": ("shape_collider", {"shape": "box", "extent": [40, 1, 40], "position": [0, -0.5, 0]}),
        "rectangle": ("shape_collider", {"shape": "rectangle", "extent": [40, 0, 40]}),
        "mesh": ("mesh_collider", {"mesh": write_obj(tmp_path / "quad.obj", quad, [[0, 2, 1], [0, 3, 2]])}),
    }[request.param]
    return lambda **response: node(type, "floor", **shape, **response)


def plane(**params):
    return node("plane_collider", "floor", **params)


def test_a_dropped_particle_peaks_lower_each_time_then_rests_quietly(fps, floor):
    run = Run(
        [one(position=[0, 1, 0]), GRAVITY, floor(restitution=0.5)], [one("marker")], wires=ON_HIT, fps=fps
    )
    for time, peak, tolerance in ((0.6, 0.25, 0.01), (1.0, 0.0625, 0.02)):
        particle = run.at(time)
        assert particle.position[0, 1] + particle.velocity[0, 1] ** 2 / (2 * G) == approx(peak, rel=tolerance)
    early, late = run.frame(2), run.frame(10)
    assert np.array_equal(early["emitter"].position, late["emitter"].position)
    assert not late["emitter"].velocity.any()
    assert 0 <= late["emitter"].position[0, 1] < 2e-4
    assert 3 <= len(early["marker"]) == len(late["marker"])


def test_sliding_stops_after_the_distance_that_friction_allows(fps, floor):
    run = Run([thrown([3, 0, 0], position=[-0.3, 2e-4, 0.1]), GRAVITY, floor(friction=0.5)], fps=fps)
    assert run.at(2).position[0, 0] + 0.3 == approx(0.917, rel=0.005)
    assert not run.at(2).velocity.any()


@pytest.mark.parametrize(("friction", "acceleration"), [(0.7, 0), (0.2, G * (0.5 - 0.2 * math.sqrt(0.75)))])
def test_a_slope_holds_a_particle_still_or_lets_it_slide(fps, friction, acceleration):
    slope = plane(normal=[0.5, math.sqrt(0.75), 0], position=[3, 2, 1], friction=friction)
    run = Run([one(position=[3, 2, 1]), GRAVITY, slope], fps=fps)
    assert np.linalg.norm(run.at(2).velocity[0]) == approx(2 * acceleration, rel=1e-3)
    travel = np.linalg.norm(run.at(2).position[0] - run.at(1).position[0])
    assert travel == approx(1.5 * acceleration, rel=1e-3, abs=0)


def test_an_impact_takes_friction_and_damping_from_the_tangent(fps):
    def leaving(**response):
        return Run(
            [thrown([4, -2, 0], position=[0, 1.01, 0]), plane(restitution=0.5, **response)], fps=fps
        ).at(1)

    assert leaving(friction=0.5).velocity[0] == approx([4 - 0.5 * 1.5 * 2, 1, 0], abs=1e-4)
    assert leaving(friction=0.5).position[0] == approx([4 * 0.505 + 2.5 * 0.495, 0.495, 0], abs=1e-4)
    assert leaving(friction=5).velocity[0] == approx([0, 1, 0], abs=1e-4)
    assert leaving(friction=0, damping=0.25).velocity[0] == approx([3, 1, 0], abs=1e-4)


@pytest.mark.parametrize(("restitution", "speed"), [(0, 2), (0.5, 3), (1, 4)])
@pytest.mark.parametrize("type", ["plane_collider", "shape_collider"])
def test_a_moving_wall_hands_on_its_speed(fps, type, restitution, speed):
    shape = (
        {"normal": [1, 0, 0]} if type == "plane_collider" else {"shape": "rectangle", "rotation": [0, 0, 90]}
    )
    wall = node(
        type, position=keys([0, [-1.01, 0, 0]], [10, [18.99, 0, 0]]), restitution=restitution, **shape
    )
    particle = Run([one(), wall], fps=fps).at(1)
    assert particle.velocity[0] == approx([speed, 0, 0], abs=1e-4)
    assert particle.position[0, 0] == approx(speed * 0.495, abs=1e-3)


@pytest.mark.parametrize(("restitution", "speed"), [(0, 2), (1, 4)])
def test_a_growing_ball_hands_on_the_speed_of_its_surface(fps, restitution, speed):
    ball = node("shape_collider", "floor", radius=keys([0, 0.1], [2, 4.1]), restitution=restitution)
    frame = Run([one(position=[0, 1, 0]), ball], [one("marker")], wires=ON_HIT, fps=fps).frame(1)
    assert frame["emitter"].velocity[0] == approx([0, speed, 0], abs=1e-4)
    assert frame["emitter"].position[0, 1] == approx(1 + speed * 0.55, abs=speed / fps)
    assert len(frame["marker"]) == 1


def test_a_turning_paddle_strikes_at_the_speed_of_its_surface(fps):
    turning = keys([0, [0, 0, -46]], [1, [0, 0, 44]])
    paddle = node(
        "shape_collider", shape="rectangle", extent=[6, 0, 1], rotation=turning, restitution=1, friction=0
    )
    velocity = Run([one(position=[2, 0, 0]), paddle], fps=fps).at(0.7).velocity[0]
    assert velocity == approx([0, 2 * 2 * math.pi / 2, 0], abs=0.3)
    assert np.linalg.norm(velocity) == approx(2 * math.pi, rel=0.01)


def test_a_conveyor_brings_particles_up_to_its_speed(fps):
    belt = plane(position=keys([0, [0, 0, 0]], [10, [20, 0, 0]]), friction=0.5)
    particle = Run([one(), GRAVITY, belt], fps=fps).at(2)
    assert particle.velocity[0] == approx([2, 0, 0], abs=1e-4)
    assert particle.position[0, 0] == approx(4 - 2**2 / G, rel=0.005)


def test_a_ball_rests_on_its_radius_as_its_size_changes(fps, floor):
    grow = node("size_over_life", curve=[[0, 1], [2, 1], [3, 2]], over="age")
    run = Run(
        [one(position=[0.2, 1, 0.1], size=0.4), GRAVITY, floor(particle_radius=0.5, restitution=0), grow],
        fps=fps,
    )
    assert [run.at(time).position[0, 1] for time in (1.5, 4)] == approx([0.2, 0.4], abs=3e-4)


def test_kill_ends_a_particle_where_and_when_it_lands(fps, floor):
    chain = [one(position=[0, 20, 0]), GRAVITY, floor(response="kill")]
    frame = Run(chain, [one("marker")], wires=[("emitter.on_death", "marker.trigger")], fps=fps).frame(3)
    assert len(frame["emitter"]) == 0
    assert frame["marker"].position[0] == approx([0, 0, 0], abs=3e-4)
    assert 3 - frame["marker"].age[0] == approx(2.0193, abs=1e-4)


def test_a_stuck_particle_rides_its_collider_and_fires_once(fps):
    turning = keys([1, [0, 0, 0]], [2, [0, 0, 180]])
    ball = node("shape_collider", "floor", radius=1, rotation=turning, response="stick")
    run = Run([one(position=[0, 2, 0]), GRAVITY, ball], [one("marker")], wires=ON_HIT, fps=fps)
    assert run.at(1.5).position[0] == approx([-1, 0, 0], abs=1e-3)
    assert run.at(3).position[0] == approx([0, -1, 0], abs=1e-3)
    assert len(run.at(3, "marker")) == 1


def test_a_soft_floor_gives_by_weight_over_stiffness(fps, floor, request):
    if request.node.callspec.params["floor"] == "rectangle":
        floor, height = (
            (lambda floor=floor, **params: floor(particle_radius=5, **params)),
            0.5,
        )  # it has no inside
    else:
        height = 0
    chain = [
        one(position=[0.3, 0.1 + height, 0.1], mass=2),
        GRAVITY,
        floor(response="soft", stiffness=400, cushioning=40),
    ]
    run = Run(chain, [one("marker")], wires=ON_HIT, fps=fps)
    assert run.at(4).position[0, 1] == approx(height - 2 * G / 400, rel=0.01)
    assert len(run.at(4, "marker")) == 1


def test_roughness_scatters_a_bounce_and_keeps_its_speed():
    velocity = (
        Run([thrown([0, -5, 0], burst=2000, position=[0, 1, 0]), plane(restitution=1, roughness=0.6)])
        .at(1)
        .velocity
    )
    assert np.linalg.norm(velocity, axis=1) == approx(5, rel=1e-5)
    assert velocity[:, 1].min() > 0
    assert velocity[:, 0].std() > 1


def test_each_impact_can_cost_life(fps):
    run = Run([one(position=[0, 1, 0], lifetime=4), GRAVITY, plane(restitution=1, life_loss=0.5)], fps=fps)
    assert [run.at(time).lifetime.tolist() for time in (0.4, 1, 1.5)] == [[4], [2], []]


def test_a_particle_that_has_died_hits_nothing_later_in_the_step():
    chain = [thrown([0, -1, 0], position=[0, 0.09, 0], lifetime=0.08), plane()]
    assert len(Run(chain, [one("marker")], wires=ON_HIT, fps=10).at(1, "marker")) == 0


def test_every_hit_within_one_step_is_an_event():
    box = node("shape_collider", "floor", shape="box", container=True, restitution=1, friction=0)
    markers = Run([thrown([50, 0, 0]), box], [one("marker")], wires=ON_HIT, fps=10).at(1, "marker")
    assert 1 - markers.age == approx((np.arange(50) + 0.5) / 50, abs=1e-4)
    assert markers.position[:, 0] == approx([0.5, -0.5] * 25, abs=1e-5)


def test_a_particle_born_inside_a_solid_comes_out_without_being_launched():
    particles = Run([one(burst=500, shape="sphere", radius=1), plane()]).at(0.1)
    assert particles.position[:, 1].min() >= 0
    assert not particles.velocity.any()


def test_a_groove_lets_particles_slide_along_it(fps):
    sides = [
        node("plane_collider", name, normal=[0, 1, side], friction=0, restitution=0)
        for name, side in (("a", 2), ("b", -2))
    ]
    particle = Run([thrown([2, 0, 0], position=[0, 0.5, 0.1]), GRAVITY, *sides], fps=fps).at(2)
    assert particle.position[0] == approx([4, 0, 0], abs=0.01)


def test_a_particle_swings_in_a_bowl_like_a_pendulum_without_hit_events(fps):
    bowl = node("shape_collider", "floor", radius=1, container=True, friction=0)
    start = [math.sin(0.2), -math.cos(0.2), 0]
    run = Run([one(position=start), GRAVITY, bowl], [one("marker")], wires=ON_HIT, fps=fps)
    assert run.at(1.005).position[0, 0] == approx(-start[0], rel=0.01)
    assert len(run.at(4, "marker")) == 0


@pytest.mark.parametrize("integrator", ["euler", "semi_implicit", "rk4", "verlet", "adaptive"])
def test_rest_is_quiet_with_any_integrator_and_in_a_gale(integrator):
    gale = node("drag", coefficient=between(0, 300), wind=[0, -5, 0])
    run = Run(
        [one(burst=50, position=[0, 1, 0]), GRAVITY, gale, plane(restitution=0.3)],
        [one("marker")],
        wires=ON_HIT,
        integrator=integrator,
    )
    assert run.at(5).position == approx(np.zeros((50, 3)), abs=1e-6)
    assert len(run.at(5, "marker")) == len(run.at(3, "marker"))
