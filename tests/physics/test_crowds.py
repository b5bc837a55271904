"""Crowds cross without overlap, go round colliders, and arrive."""

import numpy as np
import pytest
import trimesh

import sparkloom_sim as sl
from building import Run, between, bits, effect, keys, node, one, write_obj

WIDTH, SPEED, REACH = 0.5, 1.4, 0.1


def walker(id="emitter", **params):
    return one(id, **{"size": WIDTH, **params})


def group(id, x, z):
    return walker(id, burst=0, fill=0.8, shape="rectangle", extent=[3.2, 1, 3.2], position=[x, 0, z])


def scene(sources, goal, *more, crowd=None, **options):
    """Each arrival leaves a `mark`."""
    shared = node("crowd", **crowd or {})
    return Run(
        [sources[0], shared, *more],
        *([source, shared] for source in sources[1:]),
        [node("expression", "goal", text=goal)],
        [one("mark")],
        wires=[("goal.value", "crowd.goal"), ("crowd.on_arrival", "mark.trigger")],
        **options,
    )


def everyone(frame, name="position"):
    return np.concatenate([getattr(frame[emitter], name) for emitter in frame if emitter != "mark"])


def tightest(frame):
    """The least distance between two agents, as a share of that at which they touch."""
    position, size = everyone(frame), everyone(frame, "size")
    apart = np.linalg.norm(position[:, None] - position, axis=2) + np.eye(len(size)) * 1e9
    return (apart / ((size[:, None] + size) / 2)).min()


def assert_crosses(run, goals_of, seconds):
    """By that time all have told of their arrival, once, and stand at their goals."""
    goals = goals_of(everyone(run.frame(0)))
    for time in np.arange(0, seconds * 10) / 10:
        frame = run.frame(time)
        assert tightest(frame) >= 1 - 1e-4
        assert np.linalg.norm(everyone(frame, "velocity"), axis=1).max() < 1.5 * SPEED
        furthest = np.linalg.norm(everyone(frame) - goals, axis=1).max()
        if furthest < REACH / 2:
            break
    assert furthest < REACH / 2
    assert len(frame["mark"]) == len(goals)


@pytest.mark.parametrize("count", [2, 4])
def test_groups_cross_without_overlap_and_arrive(count, fps):
    centres = [(-6, 0), (6, 0), (0, -6), (0, 6)][:count]
    groups = [group(f"group {number}", *centre) for number, centre in enumerate(centres)]
    goal = "birth_position - 12 * round(birth_position / 6) * vec(1, 0, 1)"
    assert_crosses(
        scene(groups, goal, fps=fps), lambda start: start - 12 * np.round(start / 6), seconds=20 + 5 * count
    )


@pytest.mark.parametrize("count", [4, 48])
def test_a_perfectly_even_circle_swaps_sides(count, fps):
    turn = f"id * {2 * np.pi / count}"
    run = Run(
        [walker(burst=count), node("crowd")],
        [node("expression", "place", text=f"vec(cos({turn}), 0, sin({turn})) * 6")],
        [node("expression", "goal", text="-birth_position")],
        [one("mark")],
        wires=[
            ("place.value", "emitter.position"),
            ("goal.value", "crowd.goal"),
            ("crowd.on_arrival", "mark.trigger"),
        ],
        fps=fps,
    )
    assert_crosses(run, np.negative, seconds=24 if count > 4 else 12)


def test_alone_it_walks_straight_at_its_speed_faces_that_way_and_tells_when_it_arrives(fps):
    run = scene([walker(position=[0, 1, 0], speed=2)], "vec(3, 9, -4)", node("gravity"), fps=fps)
    walking, end = run.at(2), run.frame(6)
    assert walking.velocity[0] == pytest.approx([0.6 * SPEED, 0, -0.8 * SPEED], abs=0.01)
    assert walking.rotation[0] % 360 == pytest.approx(np.degrees(np.arctan2(3, -4)), abs=1)
    assert end["emitter"].position[0] == pytest.approx([3, 1, -4], abs=0.03)
    assert np.linalg.norm(end["mark"].position - [3, 1, -4], axis=1) == pytest.approx([REACH], abs=0.02)


def test_two_give_way_well_before_they_meet():
    pair = [walker("a", position=[-5, 0, 0]), walker("b", position=[5, 0, 0])]
    run = scene(pair, "-birth_position")
    frames = (run.frame(time) for time in np.arange(0, 4, 1 / 30))
    turning = next(frame for frame in frames if abs(frame["a"].velocity[0, 2]) > 0.1)
    assert turning["b"].position[0, 0] - turning["a"].position[0, 0] > 4 * WIDTH
    assert len(run.frame(9)["mark"]) == 2


OBSTACLES = {
    "pillar": ({"shape": "cylinder", "radius": 1.5}, lambda x, z: np.hypot(x, z) - 1.5),
    "wall": (
        {"shape": "box", "extent": [0.4, 2, 7]},
        lambda x, z: np.hypot(np.maximum(abs(x) - 0.2, 0), np.maximum(abs(z) - 3.5, 0)),
    ),
}


@pytest.mark.parametrize(("obstacle", "fps"), [("pillar", 60), ("wall", 30), ("mesh", 30)])
def test_they_go_round_a_collider(obstacle, fps, tmp_path):
    params, distance = OBSTACLES.get(obstacle, OBSTACLES["wall"])
    collider = node("shape_collider", **params)
    if obstacle == "mesh":
        box = trimesh.creation.box(params["extent"])
        collider = node("mesh_collider", mesh=write_obj(tmp_path / "wall.obj", box.vertices, box.faces))
    few = walker(burst=0, fill=0.8, shape="rectangle", extent=[2.4, 1, 2.4], position=[-4, 0, 0])
    run = scene([few], "birth_position + vec(8, 0, 0)", collider, node("plane_collider"), fps=fps)
    for time in np.arange(0, 150) / 10:
        x, _, z = run.at(time).position.T
        assert distance(x, z).min() > 0.99 * WIDTH / 2
    assert len(run.frame(15)["mark"]) == len(run.at(15)) == 9


def test_a_crush_at_a_door_gets_through_without_overlap():
    sides = [
        node("shape_collider", f"side {z}", shape="box", extent=[0.4, 2, 8], position=[0, 0, z])
        for z in (-4.6, 4.6)
    ]
    run = scene([group("all", -4, 0)], "vec(3, 0, 0)", *sides, crowd={"arrival": "die", "reach": 0.5})
    assert min(tightest(run.frame(time / 4)) for time in range(16)) >= 1 - 1e-4
    assert (len(run.at(25, "all")), len(run.at(25, "mark"))) == (0, 16)


def test_those_who_share_a_goal_gather_round_it_and_stand_still(fps):
    end = scene([group("all", -4, 0)], "vec(2, 0, 0)", fps=fps).frame(8)
    assert len(end["mark"]) == 16
    assert np.linalg.norm(end["all"].position - [2, 0, 0], axis=1).max() < 4 * WIDTH
    assert np.linalg.norm(end["all"].velocity, axis=1).mean() < 0.1


def test_each_new_goal_has_its_own_arrival():
    goal = keys([0, [2, 0, 0], "step"], [4, [2, 0, 2]])
    run = Run(
        [walker(), node("crowd", goal=goal)], [one("mark")], wires=[("crowd.on_arrival", "mark.trigger")]
    )
    assert run.at(9, "mark").position == pytest.approx(np.array([[2, 0, 0], [2, 0, 2]]), abs=REACH)


def test_the_plane_may_stand_upright_or_follow_the_ground():
    upright = Run([walker(), node("crowd", goal=[1, 2, 3], up=[0, 0, 1])])
    assert upright.at(5).position[0] == pytest.approx([1, 2, 0], abs=0.03)
    slope = node("plane_collider", normal=[-1, 4, 0], restitution=0, friction=0)
    climbing = Run([walker(), node("gravity"), node("crowd", goal=[4, 0, 0], level=False), slope])
    x, y, _ = climbing.at(8).position[0]
    assert x > 3.7 and y == pytest.approx(x / 4, abs=0.01)


def test_agents_of_many_sizes_that_are_born_in_one_place_part_calmly():
    run = scene([walker(burst=40, size=between(0.3, 0.7))], "vec(0, 0, 0)")
    assert max(np.linalg.norm(each.velocity, axis=1).max() for each in run.history(1)) < 3 * SPEED
    assert tightest(run.frame(6)) > 0.97


def test_threads_and_seeking_change_nothing():
    source = walker(burst=0, fill=0.7, shape="rectangle", extent=[18, 1, 18])
    busy = effect([source, node("crowd", goal=between([-9, 0, -9], [9, 0, 9]))])
    played, sought = sl.Simulation(busy, threads=1), sl.Simulation(busy, threads=2)
    sought.seek(40)
    assert bits(sought.seek(21)) == bits(played.seek(21))
