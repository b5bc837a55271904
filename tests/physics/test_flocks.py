"""Each of a flock's urges alone, and what they do together."""

import numpy as np
import pytest
import trimesh

import sparkloom_sim as sl
from building import Run, between, bits, effect, node, one, thrown, write_obj

SPEED, AGILITY, SPACING = 3, 12, 0.4
ALOOF = {"separation": 0, "alignment": 0, "cohesion": 0}


def birds(id="emitter", **params):
    return one(id, **{"burst": 80, "shape": "sphere", "radius": 1, "spread": 180, "speed": SPEED, **params})


def order(velocity):
    """1 when all fly the same way, and near 0 when each flies its own."""
    return np.linalg.norm((velocity / np.linalg.norm(velocity, axis=1, keepdims=True)).mean(axis=0))


def nearest(position):
    return (np.linalg.norm(position[:, None] - position, axis=2) + np.eye(len(position)) * 1e9).min(axis=1)


def spread(position):
    return np.linalg.norm(position - position.mean(axis=0), axis=1).mean()


def test_alone_it_keeps_its_course_and_takes_up_its_speed(fps):
    flown = Run([thrown([0.6, 0, 0.8]), node("flock")], fps=fps).at(4)
    assert flown.velocity[0] == pytest.approx([0.6 * SPEED, 0, 0.8 * SPEED], abs=0.01)


def test_with_defaults_they_fly_as_one_and_keep_apart(fps):
    flown = Run([birds(spread=90), node("flock")], fps=fps).at(6)
    assert order(flown.velocity) > 0.95
    assert np.linalg.norm(flown.velocity, axis=1) == pytest.approx(SPEED, rel=0.2)
    assert nearest(flown.position).min() > SPACING / 2
    assert spread(flown.position) < 1.5


def test_each_urge_does_its_own_work():
    def flown(seconds, launch, **urges):
        return Run([birds(**launch), node("flock", **ALOOF | urges, sight=3)]).at(seconds)

    assert order(flown(3, {}).velocity) < 0.3 < 0.95 < order(flown(5, {}, alignment=2).velocity)
    assert (
        spread(flown(3, {"spread": 30}, cohesion=2).position)
        < 1.5
        < spread(flown(3, {"spread": 30}).position)
    )
    apart, together = (nearest(flown(1, {"spread": 0}, separation=each).position).min() for each in (1, 0))
    assert together < SPACING / 3 and apart > 0.9 * SPACING


def test_two_emitters_make_one_flock(fps):
    def angle(first, second):
        frame = Run(
            [birds("a", burst=30, direction=[1, 0, 0], spread=0), first],
            [birds("b", burst=30, direction=[0, 0, 1], spread=0), second],
            fps=fps,
        ).frame(3)
        a, b = (frame[name].velocity.mean(axis=0) for name in "ab")
        return np.degrees(np.arccos(min(a @ b / np.linalg.norm(a) / np.linalg.norm(b), 1)))

    assert angle(node("flock"), node("flock")) < 10
    assert angle(node("flock"), node("flock", "other")) > 80


def test_they_fly_to_a_goal_and_stay_about_it_within_their_agility(fps):
    run = Run([birds(), node("flock", goal=[10, 3, 0])], fps=fps)
    velocities = np.array([run.at(step / 30).velocity for step in range(60)])
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=2).max() * 30 <= AGILITY * 1.001
    for time in (7, 9):
        assert np.linalg.norm(run.at(time).position.mean(axis=0) - [10, 3, 0]) < 2.5


def test_they_follow_the_most_senior_who_goes_its_own_way(fps):
    flock = node("flock", leader="one")
    frame = Run(
        [birds(burst=20), flock],
        [thrown([SPEED, 0, 0], id="leader", position=[0, 0, 5], owner=1), flock],
        [node("attribute", attribute="owner")],
        wires=[("attribute.value", "flock.seniority")],
        fps=fps,
    ).frame(6)
    assert frame["leader"].position[0] == pytest.approx([6 * SPEED, 0, 5], abs=0.01)
    behind = frame["leader"].position[0] - frame["emitter"].position.mean(axis=0)
    assert behind == pytest.approx([2 * SPACING, 0, 0], abs=0.3)


def test_a_line_forms_in_order_of_age(fps):
    source = node("emitter", rate=10, stop=0.8, spread=60, lifetime=100)
    line = Run([source, node("flock", leader="line", cohesion=0)], fps=fps).at(8)
    heading = line.velocity[0] / SPEED
    assert np.diff(line.position, axis=0) == pytest.approx(np.tile(-2 * SPACING * heading, (7, 1)), abs=0.05)


@pytest.mark.parametrize(("obstacle", "fps"), [("ball", 30), ("wall", 240), ("cage", 60), ("mesh", 60)])
def test_they_turn_before_a_collider_without_touching_it(obstacle, fps, tmp_path):
    ball = trimesh.creation.icosphere(1, 1.5)
    cage = {"shape": "box", "extent": [8, 4, 4], "position": [-3, 0, 0], "container": True}
    type, params = {
        "ball": ("shape_collider", {"radius": 1.5}),
        "wall": ("plane_collider", {"normal": [-1, 0, 0]}),
        "cage": ("shape_collider", cage),
        "mesh": ("mesh_collider", {"mesh": write_obj(tmp_path / "ball.obj", ball.vertices, ball.faces)}),
    }[obstacle]

    def survivors(avoid, seconds):
        source = birds(burst=30, position=[-5, 0, 0], direction=[1, 0, 0], spread=0)
        flock, collider = node("flock", avoid=avoid), node(type, response="kill", **params)
        return Run([source, flock, collider], fps=fps).at(seconds)

    assert len(survivors(False, 2.5)) < 5
    assert len(flown := survivors(True, 5)) == 30
    assert np.linalg.norm(flown.velocity, axis=1).mean() > SPEED * 0.6


def test_one_that_flies_dead_at_a_ball_goes_round_it():
    ball = node("shape_collider", radius=1, response="kill")
    flown = Run([thrown([SPEED, 0, 0], position=[-5, 0, 0]), node("flock", goal=[30, 0, 0]), ball]).at(5)
    assert flown.position[0, 0] > 5


def test_two_spins_meet_at_their_mean_at_the_rate_asked(fps):
    flock = node("flock", **ALOOF, match_spin=0.5)
    pair = [[thrown([SPEED, 0, 0], id=id, spin=spin), flock] for id, spin in (("a", 300), ("b", -100))]
    frame = Run(*pair, fps=fps).frame(1)
    left = 200 * np.exp(-1)
    assert [frame["a"].spin[0], frame["b"].spin[0]] == pytest.approx([100 + left, 100 - left], abs=2)
    assert frame["a"].rotation[0] == pytest.approx(100 + 200 - left, rel=0.02)


def test_birds_that_are_born_in_one_place_and_at_rest_part():
    flown = Run([one(burst=200), node("flock")]).at(4)
    assert nearest(flown.position).min() > SPACING / 4


def test_threads_and_seeking_change_nothing():
    busy = effect(
        [birds(burst=5000, radius=4, spin=between(-90, 90)), node("flock", match_spin=1, leader="line")]
    )
    played, sought = sl.Simulation(busy, threads=1), sl.Simulation(busy, threads=2)
    sought.seek(20)
    assert bits(sought.seek(17)) == bits(played.seek(17))
