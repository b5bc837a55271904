"""The answers to "why did it do that?"."""

import math

import numpy as np
import pytest
from pytest import approx

from building import G, Run, between, bits, keys, node, one, thrown


def test_a_story_has_the_birth_each_bounce_and_the_death():
    ball = thrown([1, 0, 0], position=[0, 1, 0], start=0.205, lifetime=1)
    run = Run([ball, node("gravity"), node("plane_collider", "floor", restitution=0.5, friction=0)])
    story, fall = run.simulation.inspect.story("emitter", 0, 30), math.sqrt(2 / G)
    assert [hit.node for hit in story.hits] == ["floor"] * 2
    assert [hit.time - 0.205 for hit in story.hits] == approx([fall, 2 * fall], abs=1e-4)
    assert story.hits[0].position == approx((fall, 0, 0), abs=1e-3)
    assert (story.times[0], story.times[-1], story.dies) == (approx(0.205), approx(1.205), True)
    assert story.positions[[0, -1], 0] == approx([0, 1], abs=1e-4)
    assert run.simulation.inspect.story("emitter", 1, 30) is None


@pytest.mark.parametrize("settings", [{}, {"prewarm": 1}, {"loop": True, "duration": 2, "substeps": 2}])
@pytest.mark.parametrize("emitter", ["emitter", "child"])
def test_a_story_is_the_path_that_the_frames_show_and_disturbs_nothing(emitter, settings):
    shared = [node("gravity"), node("turbulence"), node("plane_collider", roughness=0.5)]
    source = node("emitter", rate=200, lifetime=between(0.5, 1))
    run = Run(
        [source, *shared],
        [node("emitter", "child", burst=2, lifetime=1), shared[0]],
        wires=[("emitter.on_death", "child.trigger")],
        **settings,
    )
    before = run.simulation.seek(90)
    chosen = int(before[emitter].id[len(before[emitter]) // 2])
    story = run.simulation.inspect.story(emitter, chosen, 90)
    assert bits(run.simulation.seek(90)) == bits(before)
    seen = [
        (n, each.position[row])
        for n, each in enumerate(run.history(2, emitter))
        if (row := each.row_of(chosen)) is not None
    ]
    assert len(seen) > 25
    for number, position in seen:
        assert np.array_equal(story.positions[np.abs(story.times - number / 60).argmin()], position)


def test_each_nodes_force_is_in_newtons():
    particles = Run(
        [thrown([4, 0, 0], mass=2), node("gravity"), node("drag", coefficient=3, wind=[0, 0, 1])]
    ).at(0)
    assert particles.forces(0) == {"gravity": approx((0, -2 * G, 0)), "drag": approx((-12, 0, 3))}


def test_stories_and_forces_follow_edits():
    run = Run([one(lifetime=1), node("gravity")])
    run.simulation.inspect.story("emitter", 0, 0)
    run.simulation.update(run.effect.with_param("gravity", "acceleration", [0, -2, 0]))
    assert run.simulation.inspect.story("emitter", 0, 0).positions[-1] == approx([0, -1, 0], abs=1e-4)
    assert run.at(0).forces(0) == {"gravity": (0, -2, 0)}


def test_fields_and_values_follow_keys_ranges_and_wires():
    spring = node("attractor", position=keys([0, [0, 0, 0]], [2, [4, 0, 0]]), stiffness=3)
    inspect = Run(
        [one(speed=between(2, 6)), spring], [node("time")], wires=[("time.value", "emitter.radius")]
    ).simulation.inspect
    assert inspect.field("attractor", [[0, 0, 0], [2, 1, 0]], 60) == approx(np.array([[6, 0, 0], [0, -3, 0]]))
    assert inspect.values("attractor", 30)["position"] == (1, 0, 0)
    assert [inspect.values("emitter", 30)[name] for name in ("speed", "radius", "shape", "stop")] == [
        4,
        0.5,
        "point",
        None,
    ]


def test_counts_paths_and_costs():
    run = Run([one(burst=0, rate=600), node("gravity")], substeps=2)
    run.at(1)
    assert run.simulation.inspect.counts()["emitter"].tolist() == list(range(0, 601, 10))
    assert run.simulation.paths == {"emitter": ["emitter", "gravity"]}
    cost = run.simulation.inspect.costs()["emitter"]
    assert cost.pool_bytes >= 600 * 36
    assert cost.checkpoint_bytes == 36 * 5 * sum(range(0, 121, 16))
