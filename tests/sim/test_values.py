"""Value nodes, expressions, Set Attribute, and what happens when they are wrong."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import sparkloom_sim as sl
from building import Run, between, effect, node, one, thrown


def probe(*sources, wires=(), output="value", kind="number", count=1):
    """What the last value node gives for a particle thrown along X at 2 m/s, at 0.5 s of its 2 s."""
    store = node("set_attribute", attribute=f"named_{kind}", name="out", when="over_life")
    wire = (f"{sources[-1][0]}.{output}", "set_attribute." + ("value" if kind == "number" else "vector"))
    emitter = thrown([2, 0, 0], position=[0, 3, 4], lifetime=2, burst=count, colour="#ff000080")
    return (
        Run([emitter, store], *[[source] for source in sources], wires=[*wires, wire], backend="numpy")
        .at(0.5)
        .attribute("out")
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("2 ^ 3 ** 2 * -1", -512),
        ("-7 % 3", 2),
        ("position.x + age * 10 + life * 100 + speed", 33),
        ("length(position - (1, 0, 0))", 5),
        ("dot(cross(vec(1, 0, 0), vec(0, 1, 0)), position)", 4),
        ("colour.r + color.g + rgba(0, 0, 0, 2).a", 3),
        ("10 if 0 < time < 1 and not age > 1 else 20", 10),
        ("(time > 1 or time != 0.5) + (dt == 1 / 60)", 1),
        ("max(position, 3.5).y + clamp(9, 0, 2) + mix(2, 4, 0.25)", 8),
        ("  sin(pi / 6)\n + a", 1.5),
        ("position * 0 + 2", math.sqrt(12)),
    ],
)
def test_expressions(text, value):
    assert probe(node("expression", text=text))[0] == approx(value, rel=1e-5)


def test_value_nodes_chain():
    nodes = [
        node("attribute", attribute="position"),
        node("split_vector"),
        node("vector", y=7),
        node("maths", operation="add", b=1),
    ]
    wires = [
        ("attribute.value", "split_vector.vector"),
        ("split_vector.z", "vector.x"),
        ("vector.value", "maths.a"),
    ]
    assert probe(*nodes, wires=wires, kind="vector")[0] == approx([5, 8, 1])
    wires = [("time.value", "compare.a"), ("compare.value", "mix.share")]
    assert probe(node("time"), node("compare", b=0.4), node("mix", a=3, b=9), wires=wires)[0] == 9
    assert probe(node("time"), output="step")[0] == approx(1 / 60)
    assert probe(node("curve", curve=[[0, 0], [1, 8]]))[0] == approx(2)
    assert probe(node("gradient", gradient=[[0, "#000"], [1, "#f00"]], input_value=0.6), kind="vector")[
        0
    ] == approx([0.6, 0, 0])


def test_random_nodes_have_their_distributions():
    even = probe(node("random", low=2, high=4), count=20_000)
    assert np.quantile(even, [0, 0.25, 1]) == approx([2, 2.5, 4], abs=0.02)
    assert probe(node("random", kind="normal", low=2, high=6), count=20_000).std() == approx(1, abs=0.02)
    assert np.linalg.norm(
        probe(node("random", kind="direction", low=3, high=3), kind="vector", count=9), axis=1
    ) == approx(3)
    assert probe(node("expression", text="random() - random()"), count=20_000).std() == approx(
        6**-0.5, abs=0.01
    )


def test_noise_is_smooth_and_centred():
    wires = [("expression.value", "noise.point")]
    samples = probe(
        node("expression", text="vec(id * 0.01, 0, 0)"), node("noise", size=1), wires=wires, count=20_000
    )
    assert abs(samples.mean()) < 0.05 and 0.25 < samples.std() < 0.5
    assert np.abs(np.diff(samples)).max() < 0.1


def test_a_named_attribute_builds_up_and_drives_a_look():
    heat = node("set_attribute", "warm", attribute="named_number", when="each_step", operation="add")
    grow = node("set_attribute", "grow", attribute="size", when="over_life", operation="multiply")
    sources = [node("expression", text="dt * speed")], [node("attribute", attribute="named")]
    wires = [("expression.value", "warm.value"), ("attribute.value", "grow.value")]
    particles = Run([one(burst=5, speed=between(1, 3), size=2), heat, grow], *sources, wires=wires).at(1)
    assert particles.attribute("heat") == approx(particles.position[:, 1], rel=1e-5)
    assert particles.size == approx(2 * particles.position[:, 1], rel=1e-5)


def test_birth_parameters_can_read_the_place_of_birth():
    wires = [("expression.value", "emitter.speed")]
    particles = Run(
        [one(burst=50, shape="line")], [node("expression", text="position.x * 2")], wires=wires
    ).at(0)
    assert particles.velocity[:, 1] == approx(2 * particles.position[:, 0])


def test_a_value_wired_to_a_birth_parameter_is_fixed_at_birth():
    wires = [("random.value", "emitter.size"), ("random.value", "set_attribute.value")]
    chain = [one(burst=5), node("set_attribute", attribute="owner", when="over_life")]
    run = Run(chain, [node("random", each_step=True)], wires=wires)
    assert np.array_equal(run.at(0.1).size, run.at(0.2).size)
    assert not np.any(run.at(0.1).owner == run.at(0.2).owner)


def test_a_wired_rate_follows_time():
    assert (
        len(
            Run(
                [one(burst=0)],
                [node("expression", text="time * 200")],
                wires=[("expression.value", "emitter.rate")],
            ).at(2)
        )
        == 400
    )


def wired_gravity(text):
    chain = [one(burst=10), node("gravity"), node("drag", coefficient=0), node("sprites")]
    return effect(
        chain, [node("expression", text=text)], wires=[("expression.value", "gravity.acceleration")]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 +", "cannot be read"),
        ("", "is empty"),
        ("postion.x", "Did you mean 'position'?"),
        ("sine(1)", "Did you mean 'sin'?"),
        ("min(1)", "min() takes 2 values, not 1"),
        ("age.x", "there is no '.x'"),
        ("__import__(os).getcwd()", "is not allowed"),
        ("position.__class__", "there is no '.__class__'"),
        ("'text'", "has no meaning"),
        ("(x for x in position)", "is not allowed"),
        ("9" * 50, "above 1e38"),
        ("-" * 3000 + "1", "nested more than"),
        ("1" + "+1" * 2000, "nested more than"),
    ],
    ids=range(13),
)
def test_a_wrong_expression_marks_its_node_and_the_rest_runs(text, message):
    simulation = sl.Simulation(wired_gravity(text), "numpy")
    ((where, severity, said),) = [
        (found.node, found.severity, found.message) for found in simulation.diagnostics
    ]
    assert (where, severity) == ("expression", "error")
    assert message in said
    assert simulation.seek(60)["emitter"].velocity[0] == approx([0, -9.81, 0], rel=1e-5)


TOKENS = [
    *"()+-*/%^,.<",
    "1",
    "2.5",
    "age",
    "position",
    "colour",
    "x",
    "sin(",
    "mix(",
    " if ",
    " else ",
    "not ",
    " and ",
    "a",
    "None",
    "1j",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=7).map("".join))
def test_any_text_runs_or_gets_a_plain_message(text):
    loose = effect(
        [node("expression", text=text)], [node("camera")], wires=[("expression.value", "camera.fov")]
    )
    assert not any("failed with" in found.message for found in sl.diagnose(loose))


@pytest.mark.parametrize("backend", sl.BACKENDS)
def test_particles_that_turn_nan_are_removed_and_their_node_is_named(backend):
    frame = sl.Simulation(wired_gravity("sqrt(id - 3.5 * (age > 0.1))"), backend).seek(30)
    assert frame["emitter"].id.tolist() == [4, 5, 6, 7, 8, 9]
    assert [str(found) for found in frame.problems] == [
        "node 'gravity': made 4 particles infinite or not a number, so they were removed."
    ]


def test_a_spring_that_blows_up_is_named():
    frame = Run([one(), node("gravity"), node("attractor", stiffness=1e6)]).frame(1)
    assert (len(frame["emitter"]), [found.node for found in frame.problems]) == (0, ["attractor"])


def test_diamonds_of_value_nodes_stay_small_and_endless_chains_are_refused():
    def chain(length):
        nodes = [[node("maths", f"m{n}", operation="max")] for n in range(length)]
        wires = [(f"m{n}.value", f"m{n + 1}.{side}") for n in range(length - 1) for side in "ab"]
        return sl.diagnose(
            effect([one(), node("sprites")], *nodes, wires=[*wires, (f"m{length - 1}.value", "emitter.size")])
        )

    assert chain(60) == ()
    assert "more than 64 value nodes" in chain(400)[0].message


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.obj", None, "does not exist"),
        ("empty.obj", b"", "is empty"),
        ("points.obj", b"v 0 0 0\nv 1 1 1\n", "has no triangles"),
        ("nan.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not finite"),
        ("damaged.glb", b"glTF nonsense", "cannot be read"),
        ("model.fbx", b"x", "is not one of"),
    ],
)
def test_an_unreadable_mesh_marks_its_node_and_the_rest_runs(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    chains = (
        [one(), node("mesh_collider", mesh=tmp_path / name), node("sprites")],
        [one("on_mesh", shape="mesh", mesh=tmp_path / name)],
    )
    simulation = sl.Simulation(effect(*chains), "numpy")
    assert [
        (found.node, name in found.message and message in found.message) for found in simulation.diagnostics
    ] == [("mesh_collider", True), ("on_mesh", True)]
    assert {emitter: len(particles) for emitter, particles in simulation.seek(5).items()} == {
        "emitter": 1,
        "on_mesh": 0,
    }


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "gltf"])
def test_each_mesh_format_collides_and_a_changed_file_is_noticed(tmp_path, suffix):
    import trimesh

    path = tmp_path / f"slab.{suffix}"
    falling = effect(
        [one(position=[0, 5, 0]), node("gravity"), node("mesh_collider", mesh=path, restitution=0)]
    )
    simulation = sl.Simulation(falling)
    for height in (1, 2.5):
        box = trimesh.creation.box([4, 2 * height, 4])
        if suffix == "gltf":
            path.write_bytes(box.export(file_type="gltf", embed_buffers=True)["model.gltf"])
        else:
            box.export(path)
        simulation.update(falling)
        assert simulation.seek(120)["emitter"].position[0, 1] == approx(height, abs=1e-4)


SQUARE = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n"
FACET = "facet normal 0 1 0\nouter loop\nvertex 0 0 0\nvertex {}\nvertex 1 0 1\nendloop\nendfacet\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.obj", SQUARE.encode("utf-8-sig")),
        ("WINDOWS.OBJ", f"# Modèle\nmtllib gone.mtl\n{SQUARE}".replace("\n", "\r\n").encode("cp1252")),
        ("backwards.obj", SQUARE.replace("1 2 3 4", "-4 -3 -2 -1").encode()),
        (
            "named.stl",
            f"solid Modèle\n{FACET.format('1 0 0')}{FACET.format('0 0 1')}endsolid\n".encode("cp1252"),
        ),
    ],
    ids=range(4),
)
def test_untidy_meshes_read_whole(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    points = Run([one(burst=20_000, shape="mesh", mesh=tmp_path / name)], backend="numpy").at(0).position
    assert points.mean(axis=0) == approx([0.5, 0, 0.5], abs=0.01)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rate": 0.2}, "less than one birth in a loop"),
        ({"start": 3}, "starts after the loop"),
        ({"rate": 0.3}, None),
    ],
)
def test_an_emitter_that_a_loop_leaves_idle_says_so(params, message):
    run = Run([node("emitter", **params), node("sprites")], loop=True, duration=2, backend="numpy")
    assert [message in found.message for found in run.simulation.diagnostics] == [True] * bool(message)
    assert len(run.at(1)) == (0 if message else 1)


def test_an_infinite_wire_is_held_to_the_parameters_limits():
    run = Run([one()], [node("expression", text="1 / age")], wires=[("expression.value", "emitter.size")])
    assert run.at(1).size[0] == 1e9


def test_a_half_wired_graph_says_what_is_missing():
    loose = effect(
        [one()],
        [node("gravity")],
        [one("child", burst=0), node("sprites")],
        [node("camera")],
        [node("camera", "spare")],
    )
    found = {problem.node: problem.message for problem in sl.diagnose(loose)}
    assert list(found) == ["emitter", "gravity", "child", "spare"]
    assert (
        "nothing draws" in found["emitter"]
        and "no particles reach" in found["gravity"]
        and "emits nothing" in found["child"]
    )


@pytest.mark.parametrize(
    ("source", "target", "when", "warns"),
    [
        (node("attribute"), "emitter.size", "over_life", True),
        (node("gradient"), "emitter.colour", "over_life", True),
        (node("expression", text="heat + life"), "emitter.speed", "over_life", True),
        (node("curve"), "set_attribute.value", "at_birth", True),
        (node("curve"), "set_attribute.value", "over_life", False),
        (node("expression", text="time + position.x"), "emitter.size", "at_birth", False),
        (node("attribute"), "child.burst", "at_birth", False),
    ],
)
def test_age_wired_to_what_is_read_at_birth_says_that_it_is_zero(source, target, when, warns):
    chain = [one(), node("set_attribute", attribute="named_number", when=when), node("sprites")]
    wires = [(f"{source[0]}.value", target), ("emitter.on_death", "child.trigger")]
    found = sl.diagnose(effect(chain, [one("child"), node("sprites")], [source], wires=wires))
    where, param = target.split(".")
    assert [(each.node, each.message.split(",")[0]) for each in found] == [
        (where, f"'{param}' follows age")
    ] * warns
