"""Effect files and edits."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparkloom_sim as sl
from building import effect, keys, node, one


def content():
    return {
        "format": "sparkloom-effect",
        "version": 1,
        "name": "Fontäne",
        "settings": {"fps": 60},
        "nodes": [
            {
                "id": "jet",
                "type": "emitter",
                "at": [0, 0],
                "params": {"speed": {"range": [4, 6]}, "colour": "#ffffffff"},
            },
            {"id": "air", "type": "drag"},
            {"id": "draw", "type": "sprites"},
        ],
        "links": [["jet.particles", "air.particles"], ["air.particles", "draw.particles"]],
    }


@pytest.fixture
def path(tmp_path):
    return tmp_path / "effect.json"


def test_saving_writes_every_parameter_and_an_edit_changes_one_line(path):
    original = sl.from_dict(content())
    sl.save(original, path)
    before = path.read_text(encoding="utf-8")
    assert sl.load(path) == original
    assert json.loads(before)["nodes"][1]["params"]["wind"] == [0, 0, 0]
    sl.save(original.with_param("jet", "rate", keys([0, 1], [2, 3, "step"])), path)
    changed = [
        new
        for old, new in zip(before.splitlines(), path.read_text(encoding="utf-8").splitlines(), strict=True)
        if old != new
    ]
    assert [line.strip() for line in changed] == ['"rate": {"keys": [[0, 1], [2, 3, "step"]]},']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_files_as_people_save_them_read_the_same(path, encoding):
    untidy = content()
    untidy["version"], untidy["settings"] = 1.0, {"fps": 60.0, "seed": 1.0}
    untidy["nodes"][0]["params"]["colour"] = "#FFF"
    untidy["links"].reverse()
    path.write_bytes(
        json.dumps(untidy, indent="\t", sort_keys=True, ensure_ascii=False)
        .replace("\n", "\r\n")
        .encode(encoding)
    )
    assert sl.load(path) == sl.from_dict(content())


def with_param(name, value):
    return lambda data: data["nodes"][0]["params"].update({name: value})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (with_param("rate", -1), "node 'jet', parameter 'rate': expected at least 0, got -1"),
        (with_param("rate", "fast"), "node 'jet', parameter 'rate': expected a number, got 'fast'"),
        (with_param("rate", float("nan")), "parameter 'rate': expected a number"),
        (with_param("rate", 10**400), "parameter 'rate': expected at most 100,000,000"),
        (with_param("rate", True), "parameter 'rate': expected a number"),
        (with_param("burst", 1.5), "parameter 'burst': expected a whole number"),
        (
            with_param("lifetme", 1),
            "parameter 'lifetme': there is no such parameter. Did you mean 'lifetime'?",
        ),
        (with_param("position", [1, 2]), "parameter 'position': expected three numbers"),
        (with_param("colour", "red"), "parameter 'colour': expected a colour such as"),
        (with_param("shape", "spere"), "Did you mean 'sphere'?"),
        (with_param("start", {"range": [0, 1]}), "parameter 'start': this parameter cannot take a range"),
        (with_param("speed", {"keys": []}), "parameter 'speed': expected a list of 1 to"),
        (with_param("speed", {"keys": [[0, 1, "smoth"]]}), "Did you mean 'smooth'?"),
        (lambda data: data.update(version=2), "saved by a newer Sparkloom"),
        (lambda data: data.pop("format"), "not a Sparkloom effect"),
        (lambda data: data.update(link=[]), "Did you mean 'links'?"),
        (lambda data: data["settings"].update(fps=0), "parameter 'fps': expected at least 1"),
        (lambda data: data["nodes"][1].update(id="jet"), "node 'jet': two nodes have this id"),
        (lambda data: data["nodes"][1].update(at="left"), "node 'air': expected \"at\" to be"),
        (lambda data: data["links"].append(["jet.particles", "drw.particles"]), "Did you mean 'draw'?"),
        (
            lambda data: data["links"].append(["jet.particles", "draw.particles"]),
            "node 'jet': 'particles' takes one wire",
        ),
        (
            lambda data: data["links"].append(["jet.on_death", "air.particles"]),
            "'on_death' gives events, but 'particles' takes particles",
        ),
        (
            lambda data: data["links"].append(["draw.particles", "air.particles"]),
            "only event wires may form a circle",
        ),
        (lambda data: data["links"].append(["jet.on_deth", "jet.trigger"]), "Did you mean 'on_death'?"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(path, damage, message):
    data = content()
    damage(data)
    path.write_text(json.dumps(data))
    with pytest.raises(sl.EffectError) as refusal:
        sl.load(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 2, column 7: a comma is missing"),
        (b'{"a": [1,\r\n2,\r\n\r\n]}', "line 2, column 2: remove this comma"),
        ('{"a": 1,\n"b": 2,\n}'.encode("utf-16"), "line 2, column 7: remove this comma"),
        (b"{\n// why\n}", "line 2, column 1: JSON has no comments"),
        (b'{"a": "my\\mesh.obj"}', "a backslash must be doubled"),
        (b"{'a': 1}", "straight double quotes"),
        (b'{"a": .5}', "a digit before its point"),
        (b'{"a": [1\n\n', "line 1, column 9: it ends too soon"),
        (b"", "it is empty"),
        (b'{"name": "\xe4\xe4"}', "not text in UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"a": 1, "a": 2}', '"a" is given twice'),
    ],
    ids=range(12),
)
def test_what_is_not_json_is_refused(path, text, message):
    path.write_bytes(text)
    with pytest.raises(sl.EffectError, match=message):
        sl.load(path)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["range", "keys", "id", ""]), inner, max_size=2)
    ),
    max_leaves=6,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6), JSON)
def test_any_damage_is_refused_or_survives_a_round_trip(place, replacement):
    data = sl.to_dict(sl.from_dict(content()).with_node("tint", "colour_over_life"))
    options = list(places(data))
    parent, key = options[place % len(options)]
    parent[key] = replacement
    try:
        loaded = sl.from_dict(data)
    except sl.EffectError:
        return
    assert sl.from_dict(json.loads(json.dumps(sl.to_dict(loaded)))) == loaded


def test_an_unknown_node_is_marked_passes_the_stream_on_and_survives_saving(path):
    data = content()
    data["nodes"][1] = {"id": "air", "type": "gravty", "params": {"odd": {"nested": [1.0, None]}}}
    sl.save(sl.from_dict(data), path)
    assert json.loads(path.read_text(encoding="utf-8"))["nodes"][1] == data["nodes"][1]
    simulation = sl.Simulation(sl.load(path), "numpy")
    assert [str(found) for found in simulation.diagnostics] == [
        "node 'air': unknown node type 'gravty'. Did you mean 'gravity'?"
    ]
    assert len(simulation.seek(6).layers[0].particles) == 10


def test_a_failed_save_leaves_the_old_file_and_no_litter(path, monkeypatch):
    sl.save(sl.from_dict(content()), path)
    before = path.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(sl.EffectError, match="No space left"):
        sl.save(sl.Effect(), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_asset_paths_stay_linked_wherever_the_effect_is_saved(tmp_path):
    data = sl.to_dict(effect([node("mesh_collider")]))
    data["nodes"][0]["params"]["mesh"] = "my meshes\\röck.obj"
    (tmp_path / "elsewhere").mkdir()
    sl.save(sl.from_dict(data, tmp_path), tmp_path / "elsewhere" / "copy.json")
    assert '"mesh": "../my meshes/röck.obj"' in (tmp_path / "elsewhere" / "copy.json").read_text(
        encoding="utf-8"
    )
    assert sl.load(tmp_path / "elsewhere" / "copy.json").node("mesh_collider").params["mesh"] == str(
        tmp_path / "my meshes" / "röck.obj"
    )


def test_edits_leave_the_original_alone():
    original = sl.from_dict(content())
    rewired = original.with_link(sl.Link("jet", "particles", "draw", "particles"))
    assert [str(link) for link in rewired.links] == [
        "air.particles -> draw.particles",
        "jet.particles -> draw.particles",
    ]
    assert original.without_nodes(["air"]).links == ()
    assert original.with_param("air", "wind", (1, 2, 3)).node("air").params["wind"] == (1, 2, 3)
    assert original == sl.from_dict(content())
    with pytest.raises(TypeError):
        original.node("air").params["wind"] = (1, 2, 3)


def test_exposed_parameters_are_set_by_name():
    exposed = effect(
        [one()], [node("parameter", name="count", number=3)], wires=[("parameter.value", "emitter.burst")]
    )
    assert exposed.parameters == {"count": 3}
    assert len(sl.Simulation(exposed.with_parameter("count", 8), "numpy").seek(0)["emitter"]) == 8
    with pytest.raises(sl.EffectError, match="Did you mean 'count'"):
        exposed.with_parameter("cont", 1)
