"""What holds for any particles that act on each other, whatever the solver."""

import subprocess
import sys

import numpy as np
import pytest

import sparkloom_sim as sl
from building import G, Run, between, bits, effect, keys, node, one

PULL = node("mutual_gravity", "pull", strength=1, softening=0)
NO_PULL = node("mutual_gravity", "pull", strength=0)


def cloud(id, **params):
    return node("emitter", id, **{"rate": 200, "shape": "box", "lifetime": between(0.3, 0.9), **params})


def busy(**settings):
    shared = [node("mutual_gravity", "pull", strength=0.01), node("gravity"), node("plane_collider", "floor")]
    return effect(
        [cloud("left", position=[-1, 1, 0]), *shared, node("trails")],
        [cloud("right", position=[1, 1, 0], rate=77), node("drag"), shared[0]],
        [node("emitter", "splash", burst=1, lifetime=0.1), node("sprites")],
        wires=[("floor.on_hit", "splash.trigger")],
        **settings,
    )


def test_emitters_that_share_a_node_pull_on_each_other():
    run = Run([one("a", position=[-1, 0, 0], mass=8), PULL], [one("b", position=[1, 0, 0], mass=2), PULL])
    frame = run.frame(0.1)
    assert frame["a"].velocity[0] == pytest.approx([0.05, 0, 0], abs=1e-3)
    assert frame["b"].velocity[0] == pytest.approx([-0.2, 0, 0], abs=2e-3)
    assert frame["a"].forces(0)["pull"] == pytest.approx((4, 0, 0), abs=0.06)


def test_emitters_with_nodes_of_their_own_do_not():
    run = Run([one("a", position=[-1, 0, 0]), PULL], [one("b"), node("mutual_gravity", "other")])
    assert run.at(0.5, "a").velocity.tolist() == [[0, 0, 0]]


def test_any_order_of_seeks_any_back_end_and_any_thread_count_give_the_same_bits():
    played, sought = sl.Simulation(busy(), "numpy"), sl.Simulation(busy(), threads=2)
    expected = {number: bits(played.seek(number)) for number in (5, 33.5, 34, 60)}
    assert len(played.seek(60)["splash"])
    for number in (60, 5, 34, 33.5):
        assert bits(sought.seek(number)) == expected[number]


def test_a_moment_between_frames_lies_between_them():
    run = Run([one(position=[0, 5, 0]), NO_PULL, node("gravity")])
    before, middle, after = (run.simulation.seek(n)["emitter"].position[0, 1] for n in (30, 30.25, 31))
    assert before == pytest.approx(5 - G / 8, abs=1e-4)
    assert middle == pytest.approx(before * 0.75 + after * 0.25, abs=1e-5)


@pytest.mark.parametrize("response", ["bounce", "kill", "stick"])
def test_colliders_respond_and_tell_as_they_do_without_an_interaction(response):
    def run(*between):
        floor = node("plane_collider", response=response, position=keys([0, [0, 0, 0]], [9, [9, 0, 0]]))
        return Run(
            [one(position=[0, 1, 0]), *between, node("gravity"), floor],
            [one("hit")],
            [one("death")],
            wires=[("plane_collider.on_hit", "hit.trigger"), ("emitter.on_death", "death.trigger")],
        ).frame(0.7)

    alone, solved = run(), run(NO_PULL)
    assert len(alone["hit"]) == 1
    for name in alone:
        assert solved[name].position == pytest.approx(alone[name].position, abs=1e-4)
        assert solved[name].age == pytest.approx(alone[name].age, abs=1e-4)


def test_a_particle_that_turns_nan_goes_alone():
    run = Run(
        [one("sound"), PULL],
        [one("lost", position=[1, 0, 0], mass=1e-6), node("force_field", force=[1e9, 0, 0]), PULL],
        fps=1,
    )
    frame = run.frame(3)
    assert (len(frame["sound"]), len(frame["lost"])) == (1, 0)
    assert [problem.node for problem in frame.problems] == ["force_field"]


def test_a_loop_starts_them_again_and_the_node_says_so():
    simulation = sl.Simulation(busy(loop=True, duration=0.5))
    assert [found.node for found in simulation.diagnostics if "again" in found.message] == ["pull"]
    assert bits(simulation.seek(40))[0] == bits(simulation.seek(10))[0]


def test_a_story_follows_the_particle_among_the_others():
    simulation = sl.Simulation(busy())
    left = simulation.seek(30)["left"]
    story = simulation.inspect.story("left", left.id[40], 30)
    assert story.positions[np.argmin(abs(story.times - 0.5))].tolist() == left.position[40].tolist()
    assert story.dies


def test_other_effects_and_checking_do_not_load_numba():
    script = """
import sys, sparkloom_sim as sl
sl.Simulation(sl.load(sl.presets()["fountain"])).seek(3)
sl.diagnose(sl.Effect().with_node("a", "emitter").with_node("b", "mutual_gravity")
    .with_link(sl.Link("a", "particles", "b", "particles")))
sys.exit("numba" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
