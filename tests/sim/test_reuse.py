"""Groups, placed effects, copying and muting."""

import json
import random

import numpy as np
import pytest
from pytest import approx

import sparkloom_sim as sl
from building import G, Run, bits, effect, keys, node, one, thrown
from sparkloom_sim.document import flattened, fragment, group_nodes, paste, ungroup


def wired():
    """Has every kind of wire, and no randomness, which would follow the ids."""
    stream = [
        thrown([1, 2, 0], position=[0, 1, 0]),
        node("gravity"),
        node("drag"),
        node("plane_collider", "floor"),
        node("sprites"),
    ]
    child = [one("child", speed=1), stream[2]]
    values = [[node("time")], [node("vector")], [node("maths", operation="add")]]
    wires = [
        ("floor.on_hit", "child.trigger"),
        ("time.value", "vector.x"),
        ("vector.value", "maths.a"),
        ("maths.value", "drag.wind"),
    ]
    return effect(stream, child, *values, wires=wires).with_param("child", "cap", 3)


def positions(effect):
    simulation = sl.Simulation(effect, "numpy")
    assert simulation.diagnostics == ()
    return {
        name.split("/")[-1]: particles.position.tolist() for name, particles in simulation.seek(50).items()
    }


def test_grouping_any_nodes_changes_no_motion_and_survives_saving_and_ungrouping(tmp_path):
    chance, expected, done = random.Random(1), positions(wired()), 0
    assert expected["child"]
    while done < 12:
        try:
            once, instance = group_nodes(
                wired(), chance.sample(list(wired().by_id), chance.randint(1, 5)), "Inner"
            )
            twice, outer = group_nodes(once, [instance, chance.choice(list(once.by_id))], "Outer one")
        except sl.EffectError as error:
            assert "circle" in error.reason  # the stream would leave the group and come back
            continue
        sl.save(twice, tmp_path / "grouped.json")
        assert sl.load(tmp_path / "grouped.json") == twice
        assert positions(twice) == positions(ungroup(twice, outer)[0]) == expected
        done += 1


def with_fall():
    falling = effect(
        [one(), node("gravity"), node("sprites")],
        [node("parameter", name="pull", kind="vector", vector=[0, -2, 0])],
        wires=[("parameter.value", "gravity.acceleration")],
    )
    return group_nodes(falling, falling.by_id, "Fall")[0]


def test_instances_have_their_own_parameters_and_follow_edits_of_the_definition():
    both = with_fall().with_node("moon", "group:Fall", pull=[0, -1, 0])

    def speeds(effect):
        return {
            name: particles.velocity[0, 1]
            for name, particles in sl.Simulation(effect, "numpy").seek(60).items()
        }

    assert speeds(both) == approx({"fall/emitter": -2, "moon/emitter": -1}, rel=1e-5)
    edited = (
        both.group("Fall").with_param("emitter", "speed", 5).with_param("parameter", "vector", [0, -3, 0])
    )
    assert speeds(both.with_group("Fall", edited)) == approx({"fall/emitter": 2, "moon/emitter": 4}, rel=1e-5)
    assert dict(both.with_group("Fall", edited.without_nodes(["parameter"])).node("moon").params) == {}


def test_renaming_a_port_or_parameter_keeps_the_instances_wires_and_values():
    both = (
        with_fall()
        .with_node("moon", "group:Fall", pull=[0, -1, 0])
        .with_node("time", "time")
        .with_node("air", "drag")
    )
    both = both.with_link(sl.Link("time", "value", "fall", "pull")).with_link(
        sl.Link("moon", "particles", "air", "particles")
    )
    edited = (
        both.group("Fall")
        .with_param("parameter", "name", "tug")
        .with_param("particles_out", "name", "fallen")
    )
    renamed = both.with_group("Fall", edited)
    assert dict(renamed.node("moon").params) == {"tug": (0, -1, 0)}
    assert list(map(str, renamed.links)) == ["moon.fallen -> air.particles", "time.value -> fall.tug"]


def test_groups_that_contain_themselves_or_multiply_without_bound_are_refused():
    with pytest.raises(sl.EffectError, match="cannot contain itself"):
        with_fall().with_group("Fall", with_fall().group("Fall").with_node("again", "group:Fall"))
    levels = {
        f"g{n}": {"nodes": [{"id": f"n{k}", "type": f"group:g{n + 1}"} for k in range(10)]} for n in range(12)
    }
    with pytest.raises(sl.EffectError, match="at most 20,000 nodes"):
        sl.from_dict(
            {"format": "sparkloom-effect", "nodes": [{"id": "top", "type": "group:g0"}], "groups": levels}
        )


def test_pasting_renames_what_is_taken_and_brings_its_groups():
    copied = sl.from_dict(json.loads(json.dumps(sl.to_dict(fragment(with_fall(), ["fall"])))))
    same, ids = paste(with_fall(), copied)
    assert (ids, list(same.groups)) == (["fall_2"], ["Fall"])
    other = with_fall().with_group("Fall", with_fall().group("Fall").with_param("emitter", "speed", 9))
    assert [node.type for node in paste(other, copied)[0].nodes] == ["group:Fall", "group:Fall 2"]
    doubled, ids = paste(
        wired().with_positions({"drag": (1, 2)}),
        fragment(wired().with_positions({"drag": (1, 2)}), ["gravity", "drag"]),
        (10, 10),
    )
    assert sl.Link("gravity_2", "particles", "drag_2", "particles") in doubled.links
    assert (len(doubled.links), doubled.node("drag_2").at) == (len(wired().links) + 1, (11, 12))


def test_muting_and_naming(tmp_path):
    simulation = sl.Simulation(wired(), "numpy")
    before = bits(simulation.seek(50))
    simulation.update(wired().with_node_name("emitter", "<b>Ball</b>"))
    assert bits(simulation.seek(50)) == before
    simulation.update(muted := wired().with_muted(["gravity", "drag"], True).with_node_name("drag", "Air"))
    assert simulation.seek(60)["emitter"].position[0] == approx([1, 3, 0], abs=1e-4)
    simulation.update(wired().with_muted(["emitter"], True))
    assert (simulation.seek(60).count, simulation.diagnostics) == (0, ())
    sl.save(muted, tmp_path / "muted.json")
    assert sl.load(tmp_path / "muted.json") == muted
    assert all(node.muted for node in flattened(with_fall().with_muted(["fall"], True)).nodes)


@pytest.fixture
def ball(tmp_path):
    inner = effect(
        [thrown([2, 0, 0], size=0.5), node("gravity"), node("sprites")],
        [node("light")],
        [node("camera")],
        fps=24,
    )
    sl.save(inner, tmp_path / "ball.json")
    return tmp_path / "ball.json"


def test_a_placed_effect_has_its_transform_and_start(ball):
    run = Run(
        [
            node(
                "effect",
                file=ball,
                position=keys([0, [0, 0, 0]], [2, [0, 0, 8]]),
                rotation=[0, 90, 0],
                scale=3,
                start=0.5,
            )
        ]
    )
    assert len(run.at(0.4, "effect/emitter")) == 0
    frame = run.frame(1.5)
    (layer,) = frame.layers
    assert layer.particles.position[0] == approx([0, -3 * G / 2, 6 - 6], abs=1e-4)
    assert frame["effect/emitter"].velocity[0] == approx([0, -3 * G, -6], abs=1e-4)
    assert (layer.emitter, layer.particles.size[0], frame.camera) == ("effect/emitter", 1.5, None)
    ((light,),) = [frame.params_of("light")]
    assert (*light["position"], light["radius"]) == approx((0, 3, 6, 3), abs=1e-5)
    story = run.simulation.inspect.story("effect/emitter", 0, 90)
    assert story.times[0] == approx(0.5)
    assert np.interp(1.5, story.times, story.positions[:, 1]) == approx(-3 * G / 2, abs=1e-3)


def test_a_changed_placed_file_is_noticed(ball):
    host = effect([node("effect", file=ball)])
    simulation = sl.Simulation(host, "numpy")
    sl.save(sl.load(ball).with_param("emitter", "burst", 12), ball)
    simulation.update(host)
    assert (simulation.seek(0).count, simulation.files) == (12, [str(ball)])


def test_a_placed_file_that_is_missing_broken_or_includes_itself_marks_its_node(tmp_path, ball):
    def problem(path):
        (found,) = sl.diagnose(effect([node("effect", file=path)]))
        return str(found)

    assert "does not exist" in problem(tmp_path / "gone.json")
    (tmp_path / "broken.json").write_text("{")
    assert "broken.json' is refused: not valid JSON" in problem(tmp_path / "broken.json")
    sl.save(sl.load(ball).with_node("inner", "effect", file=tmp_path / "gone.json"), tmp_path / "outer.json")
    assert problem(tmp_path / "outer.json").startswith("node 'effect/inner'")
    sl.save(sl.load(ball).with_node("again", "effect", file=ball), ball)
    assert "includes itself" in problem(ball)


def test_tangents_shape_a_segment_and_cannot_push_a_value_past_its_limits():
    curve = node("size_over_life", curve=[[0, 0, [2, 0.5]], [1, 1]])
    run = Run([one(size=1, lifetime=1), curve])
    assert [run.at(0.001).size[0] / 0.001, (1 - run.at(0.999).size[0]) / 0.001] == approx([2, 0.5], abs=0.01)
    assert Run([one(start=0.3, size=keys([0, 0, [-9, 0]], [1, 1]))]).at(1).size[0] == 0


@pytest.mark.parametrize("muted", [True, False])
def test_an_emitter_that_cannot_run_inside_a_group_leaves_the_rest_running(muted):
    both = effect([one(), node("sprites")], [one("inner", shape="mesh")]).with_muted(["inner"], muted)
    frame = sl.Simulation(group_nodes(both, ["inner"], "Box")[0], "numpy").seek(1)
    assert {emitter: len(particles) for emitter, particles in frame.items()} == {"emitter": 1, "box/inner": 0}
