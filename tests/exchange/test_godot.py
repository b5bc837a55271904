"""The Godot scene, as far as it can be checked without Godot. tests/readers/test_godot.py does the rest."""

from pathlib import Path

import numpy as np
import pytest

import sparkloom_sim as sl
from building import keys, node, one, thrown, write_obj
from exchange import godot_stand_in
from exchange.godot_cases import CASES, GRAVITY, PARAMETERS, SPRITES, child, short, spray
from exchange.matching import assert_alike
from render.scenes import release_qt_context
from sparkloom_render.gl.headless import headless_context
from sparkloom_sim.document import group_nodes
from sparkloom_sim.errors import Interrupted
from sparkloom_sim.exchange.formats import export
from sparkloom_sim.exchange.godot.format import GodotScene
from sparkloom_sim.exchange.job import ExportError, Job
from sparkloom_sim.nodes import PARTICLES, catalogue


@pytest.fixture
def loaded(tmp_path):
    def load(effect, **options):
        export(effect, tmp_path / "effect.tscn", **options)
        return godot_stand_in.load(tmp_path / "effect.tscn")

    release_qt_context()
    with headless_context():
        yield load


def advanced(nodes, delta):
    for particles in nodes.values():
        particles.process(delta)
    return {name: particles.rows for name, particles in nodes.items()}


def assert_plays_like(effect, nodes, frames=range(0, 100, 9), **limits):
    simulation, count = sl.Simulation(effect), 0
    for number in frames:
        frame = simulation.seek(number)
        assert_alike(frame, advanced(nodes, frames.step / effect.settings.fps), **limits)
        count += frame.count
    assert count > 30


def losses(effect, **options):
    found = GodotScene(Job(effect, Path("effect.tscn")), options).losses()
    return {loss.node: " ".join(each.message for each in found if each.node == loss.node) for loss in found}


@pytest.mark.parametrize("name", CASES)
def test_the_shader_makes_the_same_particles(name, loaded):
    assert_plays_like(CASES[name], loaded(CASES[name]))
    assert losses(CASES[name]) == {}


def test_a_mesh_collider_travels_as_a_texture(loaded, tmp_path):
    corners = [(-2, 1, -2), (2, 0.8, -2), (2, 1, 2), (-2, 1.1, 2)]
    roof = write_obj(tmp_path / "roof.obj", corners, [(0, 1, 2), (0, 2, 3)])
    effect = short([spray(), node("mesh_collider", mesh=roof), SPRITES])
    assert_plays_like(effect, loaded(effect))


def test_parameters_are_uniforms_that_reach_births_motion_and_looks(loaded):
    nodes = loaded(PARAMETERS)
    (particles,) = nodes.values()
    particles.set("exposed_flow_rate", 171)
    particles.set("exposed_pull", 3, 0, 1)
    particles.set("exposed_tint", 0, 1, 0.2, 1)
    changed = PARAMETERS.with_parameter("flow rate", 171).with_parameter("pull", [3, 0, 1])
    assert_plays_like(changed.with_parameter('"tint"; /* é', "#00ff33"), nodes)


def test_an_emitter_that_waits_for_a_parameter_has_room(loaded):
    nodes = loaded(PARAMETERS.with_parameter("flow rate", 0).with_param("emitter", "lifetime", 0.5))
    nodes["emitter sprites"].set("exposed_flow_rate", 301)
    assert_plays_like(
        PARAMETERS.with_parameter("flow rate", 301).with_param("emitter", "lifetime", 0.5), nodes
    )


def test_any_display_rate_shows_the_right_moment(loaded):
    effect = short([thrown((3, 4, 0), lifetime=2), GRAVITY, SPRITES], fps=24)
    nodes, time = loaded(effect), 0.0
    advanced(nodes, 1 / 60)
    for delta in np.random.default_rng(1).uniform(0, 0.05, 40):
        time += delta
        ((x, y, *_),) = advanced(nodes, delta)["emitter sprites"]
        # Within a step it follows a straight line.
        assert (x, y) == pytest.approx((3 * time, 4 * time - 9.81 * time**2 / 2), abs=9.81 / 24**2 / 2 + 1e-4)


def test_a_trail_is_an_unbroken_line_along_the_path(loaded):
    effect = short([thrown((3, 4, 0), lifetime=2), GRAVITY, node("trails", length=0.5, points=7)])
    nodes = loaded(effect)
    advanced(nodes, 0), advanced(nodes, 0.9)
    state = nodes["emitter trails"].showing
    order = [row for row in np.argsort(-state["CUSTOM"][:, 0]) if state["CUSTOM"][row, 1] < 1]
    tails, heads = state["axis3"][order, :2], (state["axis3"] + state["axis0"])[order, :2]
    times = 0.9 - 0.5 * state["CUSTOM"][order, 0]
    assert times[0] <= 0.4
    assert tails == pytest.approx(np.column_stack([3 * times, 4 * times - 9.81 * times**2 / 2]), abs=1e-3)
    assert heads[:-1] == pytest.approx(tails[1:], abs=1e-5)
    assert heads[-1, 0] == pytest.approx(2.7, abs=1e-4)


def test_a_placed_effect_waits_for_its_start(loaded, tmp_path):
    sl.save(CASES["loop"], tmp_path / "inner.json")
    effect = short([node("effect", "copy", file=str(tmp_path / "inner.json"), start=0.25, seed=7)])
    assert_plays_like(effect, loaded(effect))


def test_nodes_in_a_group_run_under_their_full_names(loaded):
    effect = group_nodes(CASES["relay in a prewarm"], ["relay", "sparks"], "Embers")[0]
    assert_plays_like(effect, loaded(effect))


def test_a_cap_that_most_births_would_meet_holds(loaded):
    effect = short([one(burst=500, cap=40, speed=1, spread=90, lifetime=0.5), SPRITES])
    assert_plays_like(effect, loaded(effect))
    assert "cap" in losses(effect)["emitter"]


@pytest.mark.parametrize("type", [name for name, each in catalogue().items() if PARTICLES in each.outputs])
def test_every_node_type_either_reaches_the_shader_or_is_a_loss(type):
    declared, tested = catalogue()[type], node(type, "tested")
    chain = [spray(), tested, SPRITES] if PARTICLES in declared.inputs else [tested, SPRITES]
    carried = {"EMITTER": ["emitter"], "RENDERER": ["sprites", "points", "streaks", "trails", "meshes"]}
    is_lost = declared.family.name == "INTERACTION" or type not in carried.get(declared.family.name, [type])
    assert ("left out" in losses(short(chain)).get("tested", "")) == is_lost


def test_what_acts_between_particles_is_left_out_and_the_rest_runs(loaded):
    chains = [spray(), node("particle_collision"), GRAVITY, SPRITES], [child("sparks"), node("points")]
    port = next(port.name for port in catalogue()["particle_collision"].outputs if port != PARTICLES)
    effect = short(*chains, wires=[(f"particle_collision.{port}", "sparks.trigger")])
    assert losses(effect).keys() == {"particle_collision", "sparks"}
    assert_plays_like(short([spray(), GRAVITY, SPRITES]), loaded(effect))


def test_losses_name_their_nodes():
    named = [
        node("set_attribute", f"set{n}", attribute="named_number", name=f"n{n}", when="each_step")
        for n in range(15)
    ]
    effect = short(
        [spray(), node("sprites", "smoke", blend="alpha", lit=True), node("ribbons")],
        [child("echo"), node("streaks")],
        [spray("crowded"), *named, node("points")],
        [node("expression", text=" + ".join(f"n{n}" for n in range(15)))],
        [
            node("attribute", attribute="id"),
        ],
        [node("parameter", name="power")],
        [node("parameter", "keyed", name="keyed", number=keys([0, 1], [1, 2]))],
        [node("light")],
        [node("backdrop", shape="sphere", radius=keys([0, 1], [1, 2]))],
        [node("picture", bloom=0.5)],
        wires=[
            ("emitter.on_death", "echo.trigger"),
            ("echo.on_death", "echo.trigger"),
            ("attribute.value", "echo.speed"),
            ("parameter.value", "light.intensity"),
            ("expression.value", "points.intensity"),
        ],
    )
    expected = {
        "smoke": ("shade itself", "wholly before or behind"),
        "ribbons": ("left out",),
        "echo": ("lead back", "ids"),
        "crowded": ("numbers to remember",),
        "keyed": ("cannot be set",),
        "light": ("intensity does not follow",),
        "backdrop": ("radius",),
        "picture": ("glow",),
    }
    found = losses(effect)
    assert found.keys() == expected.keys()
    assert all(words in found[name] for name in expected for words in expected[name])
    assert losses(effect, camera=False, scenery=False).keys() == expected.keys() - {"picture", "backdrop"}


def test_names_stay_names(tmp_path):
    name = '"]\n[node name="x"] \\ $maths */ é'
    effect = PARAMETERS.with_param("flow", "name", name).with_param("pull", "name", "tint")
    export(effect, tmp_path / 'a "b.c.tscn')
    found = godot_stand_in.sections((tmp_path / 'a "b.c.tscn').read_text(encoding="utf-8"))
    assert [each["name"] for each in found if "name" in each] == ["a _b_c", "emitter sprites", "Camera"]
    code = "".join(each.get("code", "") for each in found)
    assert code.isascii()
    assert "uniform vec3 exposed_tint;\nuniform vec4 exposed_tint_2;" in code


def test_the_same_effect_gives_the_same_file_and_a_cancelled_export_none(tmp_path):
    path, told = tmp_path / "effect.tscn", []
    with pytest.raises(Interrupted):
        export(
            PARAMETERS,
            path,
            progress=lambda *state: told.append(state),
            interrupt=lambda: len(told) > 9,
        )
    assert list(tmp_path.iterdir()) == []
    export(PARAMETERS, path, progress=lambda *state: told.append(state))
    first = path.read_bytes()
    export(PARAMETERS, path, backend="numpy")
    assert path.read_bytes() == first
    assert told[-1] == (100, 100)


def test_too_many_particles_are_refused_by_node(tmp_path):
    effect = short([one(burst=140_000, lifetime=0.02), node("trails", points=64, length=2)], duration=0.02)
    with pytest.raises(ExportError, match=r"node 'trails' would need 9,240,000 particles"):
        export(effect, tmp_path / "effect.tscn")


def test_an_empty_effect_is_a_scene_with_a_camera(tmp_path):
    export(sl.Effect(), tmp_path / "effect.tscn")
    found = godot_stand_in.sections((tmp_path / "effect.tscn").read_text())
    assert [each["type"] for each in found if "name" in each] == ["Node3D", "Camera3D"]
