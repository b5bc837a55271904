"""How many are born, when, where and how fast."""

import math

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from building import Run, between, keys, node, one, thrown, write_obj


def stream(**params):
    return one(burst=0, **params)


@pytest.mark.parametrize(("rate", "births"), [(0.5, 5), (1234.5, 12_345)])
def test_a_rate_gives_its_births(fps, rate, births):
    assert len(Run([stream(rate=rate)], fps=fps).at(10)) == births


def test_a_keyed_rate_leaves_earlier_particles_alone(fps):
    keyed = Run([stream(rate=keys([0, 100, "step"], [1, 10]), lifetime=5, speed=1, spread=90)], fps=fps).at(2)
    steady = Run([stream(rate=100, lifetime=5, speed=1, spread=90)], fps=fps).at(2)
    assert len(keyed) == 110
    assert np.array_equal(keyed.position[:100], steady.position[:100])


def test_a_rate_is_integrated_across_ramps_and_keys_between_frames(fps):
    assert len(Run([stream(rate=keys([0, 0], [2, 1000]))], fps=fps).at(2)) == 1000
    assert len(Run([stream(rate=keys([0, 10_000, "step"], [0.5123, 0]))], fps=fps).at(2)) == 5123


def test_start_and_stop_need_not_fall_on_frames(fps):
    times = 2 - Run([stream(rate=1000, start=0.2051, stop=0.7051)], fps=fps).at(2).age
    assert times == approx(0.2051 + (np.arange(500) + 0.5) / 1000, abs=1e-6)


def test_variance_strays_evenly_about_the_mean():
    counts = np.diff([len(frame) for frame in Run([stream(rate=6000, variance=3000)]).history(10)])
    assert 49 <= counts.min() < 55 and 145 < counts.max() <= 151
    assert counts.mean() == approx(100, abs=4)
    assert counts.std() == approx(50 / math.sqrt(3), rel=0.1)


def test_bursts_repeat_on_time_until_the_stop(fps):
    run = Run([one(burst=keys([0, 1], [1, 11]), start=0.1, repeat=0.3, stop=1)], fps=fps)
    assert 2 - run.at(2).age == approx([0.1] * 2 + [0.4] * 5 + [0.7] * 8, abs=1e-6)
    assert [len(run.at(time)) for time in (0.099, 0.1)] == [0, 2]
    assert len(Run([one(burst=7)], fps=fps).at(0)) == 7


def test_a_moving_emitter_leaves_even_gaps(fps):
    mover = stream(rate=600, position=keys([0, [0, 0, 0]], [1, [60, 0, 0]]))
    assert np.diff(Run([mover], fps=fps).at(1).position[:, 0]) == approx(0.1, abs=2e-5)


def test_a_stepped_key_leaves_nothing_in_between_and_gives_no_speed(fps):
    jumper = stream(
        rate=600, per_metre=50, inherit_velocity=1, position=keys([0, [0, 0, 0], "step"], [0.505, [9, 0, 0]])
    )
    particles = Run([jumper], fps=fps).at(1)
    assert particles.position[:, 0].tolist() == [0] * 303 + [9] * 297


@pytest.mark.parametrize("seconds", [0.01, 0.77, 4])
def test_births_per_metre_do_not_depend_on_speed(fps, seconds):
    walker = stream(per_metre=10, position=keys([0.5, [0, 0, 0]], [0.5 + seconds, [3, 4, 0]]))
    run = Run([walker], fps=fps)
    assert len(run.at(0.5)) == 0
    assert np.linalg.norm(run.at(6).position, axis=1) == approx(0.05 + np.arange(50) / 10, abs=1e-4)


def test_births_follow_the_screen_area():
    def births(distance, **camera):
        emitter = stream(rate=100_000, shape="sphere", radius=1, per_screen_area=True)
        return len(
            Run(
                [emitter], [node("camera", position=[0, 0, distance], target=[0, 0, 0], fov=90, **camera)]
            ).at(1)
        )

    assert [births(10), births(20)] == approx([100_000 * math.pi / 400, 100_000 * math.pi / 1600], abs=1)
    assert births(77, projection="orthographic", height=20) == births(10)


def test_a_cap_holds_and_says_how_many_it_dropped(fps):
    frame = Run([stream(rate=1000, cap=300)], fps=fps).frame(1)
    assert len(frame["emitter"]) == 300
    assert [str(problem) for problem in frame.problems] == [
        "node 'emitter': dropped 700 births at its cap of 300 live particles."
    ]


def test_the_cone_is_filled_evenly_round_any_direction():
    for direction in ([0, 1, 0], [0, -1, 0], [3, -1, 2]):
        velocity = Run([one(burst=50_000, direction=direction, spread=40, speed=2)]).at(0).velocity
        cosines = velocity @ direction / np.linalg.norm(direction) / 2
        assert np.linalg.norm(velocity, axis=1) == approx(2, rel=1e-5)
        assert np.quantile(cosines, [0, 0.5, 1]) == approx(
            np.linspace(math.cos(math.radians(40)), 1, 3), abs=0.003
        )
        assert np.linalg.norm(np.cross(velocity.mean(axis=0), direction)) < 0.03


def test_aimed_particles_reach_the_target_on_time(fps):
    emitter = one(
        burst=50, shape="box", aim="target", target=[6, 2, -3], flight_time=1.5, weight=between(0.5, 2)
    )
    assert Run([emitter, node("gravity")], fps=fps).at(1.5).position == approx(
        np.tile([6, 2, -3], (50, 1)), abs=1e-3
    )


def test_particles_inherit_the_velocity_of_a_moving_turning_emitter():
    motion = {
        "position": keys([0, [0, 0, 0]], [1, [0, 4, 0]]),
        "rotation": keys([0, [0, 0, 0]], [1, [0, 360, 0]]),
    }
    particles = Run([one(burst=20, start=0.3, shape="disc", inherit_velocity=0.5, **motion)]).at(0.3)
    assert particles.velocity == approx(
        0.5 * (np.cross([0, math.tau, 0], particles.position) + np.array([0, 4, 0])), abs=1e-4
    )


def test_local_particles_move_with_their_emitter(fps):
    motion = {
        "position": keys([0, [0, 0, 0]], [1, [0, 5, 0]]),
        "rotation": keys([0, [0, 0, 0]], [1, [0, 90, 0]]),
    }
    assert Run([thrown([2, 0, 0], space="local", **motion)], fps=fps).at(1).position[0] == approx(
        [0, 5, -2], abs=1e-3
    )
    assert Run([thrown([2, 0, 0], **motion)], fps=fps).at(1).position[0] == approx([2, 0, 0], abs=1e-3)


def across(points):
    return np.hypot(points[:, 0], points[:, 2])


def reach(points):
    return np.linalg.norm(points, axis=1)


def tube(points):
    return np.hypot(across(points) - 1, points[:, 1])


# A part of each shape, and that part's share, at the sizes in the test below.
PARTS = [
    ("sphere", False, lambda p: reach(p) < 0.5, 0.125),
    ("sphere", False, lambda p: reach(p) <= 1.000001, 1),
    ("sphere", True, lambda p: (abs(reach(p) - 1) < 1e-5) & (p[:, 1] > 0.5), 0.25),
    ("disc", False, lambda p: (reach(p) < 0.5) & (p[:, 1] == 0), 0.25),
    ("disc", True, lambda p: (abs(reach(p) - 1) < 1e-5) & (p[:, 0] > 0.5), 1 / 3),
    ("ring", False, lambda p: (reach(p) > 0.4999) & (reach(p) < 1), 0.375),
    ("ring", True, lambda p: abs(reach(p) - 0.5) < 1e-5, 0.25),
    ("line", False, lambda p: (p[:, 0] > 0.5) & (p[:, 0] == reach(p)), 0.25),
    ("rectangle", False, lambda p: (p[:, 0] > 0.5) & (p[:, 2] > 1) & (p[:, 1] == 0), 1 / 12),
    ("rectangle", True, lambda p: abs(p[:, 0]) == 1, 0.75),
    ("plane", False, lambda p: (p[:, 2] > 1.5) & (p[:, 1] == 0), 0.25),
    ("box", False, lambda p: (p > [0, 1, 0]).all(axis=1), 1 / 16),
    ("box", True, lambda p: p[:, 1] == 2, 12 / 88),
    ("cylinder", False, lambda p: (across(p) < 0.5) & (p[:, 1] > 0.5), 1 / 16),
    ("cylinder", True, lambda p: (p[:, 1] == -1) & (across(p) < 0.5), 1 / 24),
    ("cone", False, lambda p: (p[:, 1] > 0) & (across(p) <= (1 - p[:, 1]) / 2 + 1e-6), 1 / 8),
    ("cone", True, lambda p: p[:, 1] > 0, math.sqrt(5) / 4 / (1 + math.sqrt(5))),
    ("capsule", False, lambda p: p[:, 1] > 1, 0.2),
    ("capsule", True, lambda p: (p[:, 1] > 0) & (abs(across(p) - 1) < 1e-6), 0.25),
    ("torus", False, lambda p: (across(p) > 1) & (tube(p) <= 0.50001), 0.5 + 1 / (3 * math.pi)),
    ("torus", True, lambda p: (across(p) > 1) & (abs(tube(p) - 0.5) < 1e-5), 0.5 + 0.5 / math.pi),
    ("triangle", False, lambda p: p[:, 2] < 0, 0.25),
    ("triangle", True, lambda p: p[:, 2] == 0.5, 1 / (1 + math.sqrt(5))),
    ("blob", False, lambda p: (abs(p) < 1).all(axis=1), math.erf(0.5**0.5) ** 3),
    ("point", False, lambda p: reach(p) == 0, 1),
]


@pytest.mark.parametrize(("shape", "surface", "part", "share"), PARTS)
def test_shapes_are_sampled_uniformly(shape, surface, part, share):
    sizes = {"radius": 1, "height": 2, "width": 2, "thickness": 1, "extent": [2, 4, 6]}
    points = Run([one(burst=100_000, shape=shape, surface=surface, **sizes)], backend="numpy").at(0).position
    assert part(points).mean() == approx(share, abs=4 * math.sqrt(share * (1 - share) / len(points)))


@pytest.mark.parametrize("shape", ["sphere", "box", "cylinder", "cone", "capsule", "torus"])
def test_leaving_along_the_normal_gains_distance_at_full_speed(shape):
    emitter = one(burst=2000, shape=shape, surface=True, aim="shape_normal", speed=1, rotation=[10, 20, 30])
    store = node("set_attribute", attribute="named_number", name="gap", when="over_life")
    region = node("region", shape=shape, rotation=[10, 20, 30])
    run = Run([emitter, store], [region], wires=[("region.distance", "set_attribute.value")], backend="numpy")
    assert run.at(0).attribute("gap") == approx(0, abs=1e-5)
    assert run.at(0.1).attribute("gap") == approx(0.1, abs=1e-5)


def test_a_mesh_emits_by_area_after_scaling(tmp_path):
    corners = [[0, 0, 0], [0, 0, 1], [1, 0, 0], [5, 0, 0], [5, 3, 0], [5, 0, 1]]
    path = write_obj(tmp_path / "two.obj", corners, [[0, 1, 2], [3, 4, 5]])
    for scale, share in ((1, 0.25), ([3, 1, 1], 0.5)):
        particles = Run(
            [one(burst=100_000, shape="mesh", mesh=path, scale=scale, aim="shape_normal", speed=1)]
        ).at(0)
        assert np.mean(particles.position[:, 0] < 4) == approx(share, abs=0.006)
        assert np.mean(particles.velocity[:, 1] > 0.999) == approx(share, abs=0.006)


@pytest.mark.parametrize("fill", [None, 0.25])
def test_an_image_masks_and_colours_births(tmp_path, fill):
    pixels = np.array(
        [[[255, 0, 0, 255], [9, 9, 9, 0]], [[9, 9, 9, 0], [0, 102, 255, 85 if fill is None else 255]]],
        np.uint8,
    )
    Image.fromarray(pixels).save(tmp_path / "mask.png")
    particles = Run([one(burst=40_000, shape="image", image=tmp_path / "mask.png", width=2, fill=fill)]).at(0)
    top_left = (particles.position[:, [0, 2]] < 0).all(axis=1)
    assert (top_left | (particles.position[:, [0, 2]] >= 0).all(axis=1)).all()
    assert top_left.mean() == approx(0.75 if fill is None else 0.5, abs=0.01)
    assert particles.colour == approx(np.where(top_left[:, None], [1, 0, 0, 1], [0, 0.4, 1, 1]))


def test_a_lattice_fills_a_shape_once(tmp_path):
    box = Run([one(shape="box", extent=[1, 0.5, 0.3], fill=0.1, rate=500)]).at(1).position
    assert len(np.unique(box, axis=0)) == len(box) == 150
    assert box.max(axis=0) == approx([0.45, 0.2, 0.1], abs=1e-6)
    assert len(Run([one(shape="sphere", radius=1, fill=0.05)]).at(0)) == approx(
        4 / 3 * math.pi * 20**3, rel=0.01
    )
    corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    tetrahedron = write_obj(tmp_path / "solid.obj", corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    assert len(Run([one(shape="mesh", mesh=tetrahedron, fill=0.05)]).at(0)) == approx(20**3 / 6, rel=0.01)


def test_random_attributes_are_independent():
    ranges = {name: between(1, 2) for name in ("speed", "lifetime", "size", "mass", "spin")}
    particles = Run([one(burst=100_000, shape="box", **ranges)]).at(0)
    columns = [
        *particles.position.T,
        particles.velocity[:, 1],
        particles.lifetime,
        particles.size,
        particles.mass,
        particles.spin,
    ]
    columns.append(np.roll(particles.size, 1))
    assert np.abs(np.corrcoef(columns) - np.eye(len(columns))).max() < 0.015


def test_a_pattern_belongs_to_its_emitter_and_seed_alone():
    params = {"burst": 1000, "speed": between(1, 2), "spread": 90}
    alone = Run([one(**params)]).at(1).position
    frame = Run([one(**params), node("colour_over_life")], [one("copy", **params)]).frame(1)
    assert np.array_equal(frame["emitter"].position, alone)
    for other in (frame["copy"].position, Run([one(**params)], seed=2).at(1).position):
        assert abs(np.corrcoef(other[:, 0], alone[:, 0])[0, 1]) < 0.1
