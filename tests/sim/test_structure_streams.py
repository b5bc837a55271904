"""Structures as streams: pins, tears, deaths, scrubbing and bad input."""

import random

import numpy as np
import pytest
import trimesh

import sparkloom_sim as sl
from building import Run, between, bits, effect, keys, node, one, write_obj

GRAVITY = node("gravity")


def longest_link(particles):
    """Of those that are drawn."""
    structure = particles.structure
    faces = structure.whole_faces(particles)
    ends = np.vstack([structure.whole_segments(particles), faces[:, :2], faces[:, 1:]])
    return np.linalg.norm(np.subtract(*particles.position[ends.T]), axis=1).max()


def ripping(**settings):
    cloth = node("cloth", resolution=16, pins="left_edge", strength=60)
    grip = node("pin", shape="box", extent=[0.1, 9, 9], position=keys([0.1, [1, 2, 0]], [1.1, [3, 2, 0]]))
    return [[cloth, grip, GRAVITY], [one("fluff")]], {
        "wires": [("cloth.on_tear", "fluff.trigger")],
        **settings,
    }


def test_a_pin_carries_those_born_in_it_and_lets_them_go_with_its_velocity():
    turning = keys([0, [0, 0, 0]], [2, [0, 180, 0]])
    pin = node("pin", radius=1.5, position=keys([0, [0, 0, 0]], [2, [0, 4, 0]]), rotation=turning, release=1)
    run = Run([one("near", position=[1, 0, 0]), pin], [one("far", position=[0, 2, 0]), pin])
    assert run.at(1, "near").position[0] == pytest.approx([0, 2, -1], abs=1e-4)
    assert run.at(2, "near").velocity[0] == pytest.approx([-np.pi / 2, 2, 0], abs=0.03)
    assert run.at(2, "far").position.tolist() == [[0, 2, 0]]


def test_a_pin_chooses_by_where_it_was_at_each_birth():
    pin = node("pin", position=keys([0, [0, 0, 0]], [1, [1, 0, 0]]), radius=0.5)
    particles = Run([node("emitter", rate=10, speed=0), pin]).at(1)
    assert particles.position[:, 0] == pytest.approx([0.95, 0.85, 0.75, 0.65, 0.55, 0, 0, 0, 0, 0], abs=1e-4)


def test_built_in_pins_follow_the_source_through_colliders_until_released():
    rope = node("rope", span=[0, -1, 0], position=keys([0, [0, 0, 0]], [1, [2, 0, 0]]), release=1.5)
    run = Run([rope, GRAVITY, node("shape_collider", radius=0.1)])
    for seconds in (0, 0.5, 1.5):
        assert run.at(seconds, "rope").position[0] == pytest.approx([min(2 * seconds, 2), 0, 0], abs=1e-5)
    assert run.at(2.5, "rope").position[0, 1] < -3


def test_hair_grows_from_the_top_of_its_shape_and_its_roots_follow():
    turning = keys([0, [0, 0, 0]], [0.5, [0, 0, -90]])
    run = Run(
        [node("hair", strands=200, coverage=60, rotation=turning, colour=between("#000", "#fff")), GRAVITY]
    )
    born, later = (run.at(seconds, "hair") for seconds in (0, 0.5))
    before, after = (each.position[each.structure.strands[:, 0]] - (0, 2, 0) for each in (born, later))
    assert np.linalg.norm(before, axis=1) == pytest.approx(0.5, abs=1e-4)
    assert 0.249 < before[:, 1].min() < 0.26
    assert after == pytest.approx(before[:, [1, 0, 2]] * (1, -1, 1), abs=1e-4)
    shades = born.colour[:, 0].reshape(200, -1)
    assert np.ptp(shades, axis=1).max() == 0 < np.ptp(shades)


@pytest.mark.parametrize("fps", [30, 60, 240])
def test_pulled_cloth_tears_in_two_and_tells_where(fps):
    chains, settings = ripping(fps=fps)
    frame = Run(*chains, **settings).frame(1.5)
    cloth, structure = frame["cloth"], frame["cloth"].structure
    assert 0.7 < len(structure.whole_faces(cloth)) / len(structure.faces) < 0.97
    assert longest_link(cloth) < 2 * structure.spacing
    assert len(frame["fluff"]) >= 12
    assert abs(frame["fluff"].position[:, 1] - 1.5).max() < 2


def test_tears_and_deaths_scrub_exactly():
    chains, settings = ripping()
    chains[0].append(node("kill_zone", radius=0.2, position=keys([0, [0, 2, 1]], [0.5, [0, 2, -1]])))
    played, sought = (sl.Simulation(effect(*chains, **settings), threads=threads) for threads in (1, 2))
    expected = {number: bits(played.seek(number)) for number in (4, 17.5, 18, 35, 60)}
    assert len(played.seek(60)["cloth"]) < len(played.seek(0)["cloth"])
    for number in (60, 4, 35, 17.5, 18):
        assert bits(sought.seek(number)) == expected[number]


@pytest.mark.parametrize("type", ["rope", "cloth"])
def test_what_is_cut_from_its_pins_falls(type):
    source = (
        node(type, span=[0, -1.5, 0], position=[0, 2.75, 0]) if type == "rope" else node(type, resolution=12)
    )
    blade = node(
        "kill_zone",
        shape="box",
        extent=[9, 0.2, 9],
        position=keys([0, [0, 2, 9], "step"], [0.1, [0, 2, 0], "step"], [0.15, [0, 2, 9]]),
    )
    left = Run([source, GRAVITY, blade]).at(1.5, type)
    heights = left.position[:, 1]
    assert 0.3 < (heights > 2).mean() < 0.7
    assert (heights[heights < 2] < 0).all()
    assert longest_link(left) < 2 * left.structure.spacing


@pytest.mark.parametrize("type", ["rope", "hair", "cloth", "soft_body"])
def test_it_stays_sound_as_its_particles_die(type):
    small = {"hair": {"strands": 20}, "cloth": {"resolution": 12}}.get(type, {})
    run = Run([node(type, lifetime=between(0.1, 0.5), start=0.1, **small), GRAVITY])
    frames = run.history(0.7, type)
    assert len(frames[0]) == len(frames[-1]) == 0 < len(frames[20]) < len(frames[7])
    assert max(abs(each.velocity).max(initial=0) for each in frames) < 10
    assert run.frame(0.7).problems == ()


def test_a_mesh_is_welded_and_keeps_every_edge(tmp_path):
    ball = trimesh.creation.icosphere(2)
    ball.export(tmp_path / "soup.stl")
    cloth = Run([node("cloth", shape="mesh", mesh=tmp_path / "soup.stl")]).at(0.2, "cloth")
    assert (len(cloth), len(cloth.structure.links)) == (len(ball.vertices), len(ball.edges_unique))
    assert abs(cloth.velocity).max() < 1e-2  # it is at rest in the shape that it has


@pytest.mark.parametrize("type", ["cloth", "soft_body"])
def test_an_untidy_mesh_falls_like_any_other(type, tmp_path):
    corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, -1, 0), (0.5, 1e-5, 0), (1, 0, 0), (5, 5, 5)]
    faces = [(0, 1, 2), (2, 1, 0), (0, 1, 3), (1, 0, 4), (0, 1, 5), (0, 6, 1), (2, 6, 3)]
    source = node(type, shape="mesh", mesh=write_obj(tmp_path / "untidy.obj", corners, faces))
    fallen = Run([source, GRAVITY, node("plane_collider", friction=1)]).at(3, type)
    assert len(fallen) == 6
    assert abs(fallen.position).max() < 4
    assert abs(fallen.velocity).max() < 3


@pytest.mark.parametrize("type", ["rope", "cloth"])
def test_it_settles_again_after_its_pins_jump(type):
    source = node(type, position=keys([0, [0, 2, 0], "step"], [0.2, [10, 2, 0]]), damping=3)
    settled = Run([source, GRAVITY]).at(4, type)
    assert longest_link(settled) < 1.5 * settled.structure.spacing
    assert abs(settled.velocity).max() < 0.5


def test_a_rope_that_is_pulled_too_far_stretches_evenly_and_lies_still():
    rope = Run(
        [node("rope"), node("pin", radius=0.01, position=keys([0, [2, 2, 0]], [0.5, [4, 2, 0]])), GRAVITY]
    ).at(1, "rope")
    assert rope.position[:, 0] == pytest.approx(np.linspace(0, 4, 41), abs=0.05)
    assert abs(rope.velocity).max() < 0.02


@pytest.mark.parametrize("type", ["rope", "hair", "cloth", "soft_body", "springs"])
def test_extreme_materials_stay_finite(type):
    chance, declared = random.Random(type), sl.nodes.catalogue()[type].params
    small = {"rope": {"segments": 9}, "hair": {"strands": 3}, "springs": {}}.get(type, {"resolution": 5})
    names = "stiffness", "shear_stiffness", "bend_length", "strength", "air_drag", "damping", "firmness"
    names += "inflation", "mass", "length", "width"
    before = [node("emitter", speed=0, cap=50)] if type == "springs" else []
    rest = node("drag", wind=[30, 0, 5]), GRAVITY, node("plane_collider")
    simulation = sl.Simulation(effect())
    for _ in range(12):
        params = {
            name: chance.choice([each.low, each.high, each.suggested])
            for name, each in declared.items()
            if name in names
        }
        simulation.update(effect([*before, node(type, **small, **params), *rest]))
        frame = simulation.seek(12)
        assert [problem.message for problem in frame.problems] == [], params
        assert frame.count


def test_a_rope_of_no_length_hangs_from_its_pin():
    rope = Run([node("rope", span=[0, 0, 0]), GRAVITY]).at(1, "rope")
    assert rope.position == pytest.approx(np.tile([0, 2, 0], (41, 1)), abs=0.01)


def test_springs_join_a_stream_in_order_but_not_across_a_death_or_to_another_emitter():
    springs = node("springs", length=0.5, damping=5)
    frame = Run(
        [one("line", burst=3, shape="line", width=0.1), springs], [one("alone", position=[5, 0, 0]), springs]
    ).frame(4)
    assert abs(np.diff(frame["line"].position[:, 0])) == pytest.approx(0.5, abs=0.01)
    assert frame["alone"].position.tolist() == [[5, 0, 0]]


def test_a_picked_particle_tells_what_holds_it_up():
    rope = Run([node("rope", span=[0, -1, 0], segments=2, mass=2), GRAVITY]).at(1, "rope")
    assert rope.forces(1) == {
        "gravity": pytest.approx((0, -9.81, 0)),
        "rope": pytest.approx((0, 9.81, 0), abs=0.1),
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (node("rope", length=1), "give it a stiffness"),
        (node("cloth", shape="mesh"), "choose a file"),
        (node("soft_body", shape="box", extent=[1, 0, 1]), "use Cloth"),
        (node("hair", strands=20_000, segments=100), "at most 500,000"),
    ],
)
def test_settings_that_cannot_work_are_explained(source, message):
    (found,) = sl.diagnose(effect([source, node("sprites")]))
    assert message in found.message
