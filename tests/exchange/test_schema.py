"""The published JSON Schema agrees with the loader."""

import json
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

import sparkloom_sim as sl
from sparkloom_sim.nodes import catalogue

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "node_reference.py"))
VALIDATOR = Draft7Validator(json.loads(SCRIPT["schema"]()))


def holding(type, **params):
    return {"format": "sparkloom-effect", "nodes": [{"id": "a", "type": type, "params": params}]}


def loads(content):
    try:
        sl.from_dict(content)
    except sl.EffectError:
        return False
    return True


def test_the_schema_is_current_and_sound():
    assert SCRIPT["SCHEMA"].read_text(encoding="utf-8") == SCRIPT["schema"](), (
        "Run python scripts/node_reference.py"
    )
    Draft7Validator.check_schema(VALIDATOR.schema)


def test_the_presets_and_every_default_are_valid():
    for path in sl.presets().values():
        VALIDATOR.validate(json.loads(path.read_text(encoding="utf-8")))
    everything = sl.Effect()
    for type in catalogue():
        everything = everything.with_node(type, type)
    VALIDATOR.validate(sl.to_dict(everything))


VALUES = [
    None, True, -1, 0, 2.5, 3, 2e9, "", "#f80", "#ff88001", "disc", "a.png", [1, 2], [1, 2, 3], [0, 1, 0],
    [], {}, {"range": [1, 2]}, {"range": [1]}, {"range": ["#f00", "#00f"]}, {"keys": []},
    {"keys": [[0, 1, "smooth"]]}, {"keys": [[0, 1, "wobbly"]]}, [[0, 1, [0, 2]]], [[0, "#fff"]],
    {"range": [1, 2], "keys": [[0, 1]]},
]  # fmt: skip


@pytest.mark.parametrize(
    "named",
    [
        *(f"emitter.{name}" for name in ("speed", "colour", "position", "shape", "fill", "wrong")),
        *(f"trails.{name}" for name in ("points", "width", "gradient", "texture", "lit")),
        "meshes.scale",
    ],
)
def test_it_refuses_exactly_the_values_that_loading_refuses(named):
    type, param = named.split(".")
    own = Draft7Validator(
        VALIDATOR.schema["definitions"][type] | {"definitions": VALIDATOR.schema["definitions"]}
    )
    assert [
        value for value in VALUES if own.is_valid({param: value}) != loads(holding(type, **{param: value}))
    ] == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"format": "other"},
        {"version": 2},
        {"node": []},
        {"settings": {"fps": 0}},
        {"links": [["a", "b"]]},
        {"nodes": [{"id": "a/b", "type": "emitter"}]},
        {"nodes": [{"id": "a", "type": "emiter"}]},
        {"nodes": [{"id": "a"}]},
        holding("emitter", rate="fast"),
        {"groups": {"G": {"nodes": holding("drag", coefficient=-1)["nodes"]}}},
    ],
)
def test_a_wrong_file_is_refused(wrong):
    assert VALIDATOR.is_valid(holding("emitter"))
    assert not VALIDATOR.is_valid(holding("emitter") | wrong)


def test_a_file_keeps_the_name_of_its_schema(tmp_path):
    sl.save(
        sl.from_dict({"$schema": "effect.schema.json", **holding("drag")}).with_name("B"), tmp_path / "a.json"
    )
    saved = json.loads((tmp_path / "a.json").read_text())
    assert saved["$schema"] == "effect.schema.json"
    VALIDATOR.validate(saved)
