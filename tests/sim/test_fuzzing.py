"""Damaged effects, expressions, meshes and images run, or get a plain message.

The cases are seeded. SPARKLOOM_FUZZ multiplies their number, for a longer search.
"""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

import sparkloom_sim as sl
from building import effect, node, one
from sparkloom_sim.expr.functions import FUNCTIONS
from sparkloom_sim.geometry.assets import load_image, load_mesh
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.particle import READABLE

FROZEN = Path(__file__).parents[1] / "frozen" / "version_1"
EFFECTS = [FROZEN / f"{name}.json" for name in ("groups", "values", "collisions", "loop")]
ODD = [None, True, 0, -1, 1e-30, 0.5, 1e9, -1e9, 1e400, float("nan"), "", "a.b", "\ud800", "\0", "../x.obj"]
ODD += [[], {}, [[]], [0, 0, 0], [1e9] * 3, {"range": [1e9, 0]}, {"keys": [[0, 1], [0, 2], [1e-9, 0]]}]
ODD += ["group:Inner", "group:Outer", "group:", "//host/share/a.png", "#0000", "particles", "trigger"]


def cases(count):
    return map(random.Random, range(count * int(os.environ.get("SPARKLOOM_FUZZ", 1))))


def scrambled(content, dice):
    content = bytearray(content)
    for _ in range(dice.choice([1, 1, 2, 8])):
        at, other = (dice.randrange(len(content) + 1) for _ in range(2))
        scraps = [
            b"",
            dice.randbytes(1),
            content[other : other + 20],
            *b', - 9999999999 " ] \\ \xff\xff'.split(),
        ]
        content[at : at + dice.choice([0, 1, 1, 4, 60])] = dice.choice(scraps)
    return bytes(content)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def rearranged(data, dice):
    for _ in range(dice.choice([1, 1, 2])):
        options = list(places(data))
        (parent, key), (donor, other) = dice.choice(options), dice.choice(options)
        parent[key] = json.loads(json.dumps(dice.choice([donor[other], dice.choice(ODD)])))
    return data


def rewired(data, dice):
    """Sound in form, so that it gets as far as the compiler."""
    graph = dice.choice([data, *data.get("groups", {}).values()])
    for _ in range(dice.choice([1, 2, 3])):
        changed, link = dice.choice(graph["nodes"]), dice.choice(graph["links"])
        match dice.randrange(5):
            case 0:
                changed.update(type=dice.choice([*sorted(catalogue()), "plug_in"]), params={})
            case 1:
                changed["muted"] = True
            case 2:
                graph["links"].append([link[0], dice.choice(graph["links"])[1]])
            case 3 if changed["params"]:
                link[1] = f"{changed['id']}.{dice.choice(list(changed['params']))}"
            case _ if declared := catalogue().get(changed["type"]):
                for name, param in declared.params.items():
                    if hasattr(param, "options") and dice.random() < 0.5:
                        changed["params"][name] = dice.choice(param.options)
    return data


def assert_no_crash(diagnostics, case):
    assert [str(found) for found in diagnostics if "failed with" in found.message] == [], case


def test_any_bytes_open_and_save_or_are_refused(tmp_path):
    path, opened = tmp_path / "effect.json", 0
    for dice in cases(300):
        path.write_bytes(scrambled(dice.choice(EFFECTS).read_bytes(), dice))
        try:
            loaded = sl.load(path)
        except sl.EffectError:
            continue
        opened += 1
        sl.save(loaded, path)
        assert sl.load(path) == loaded
    assert opened > 3


@pytest.mark.parametrize(("damage", "count"), [(rearranged, 200), (rewired, 25)])
def test_any_graph_compiles_or_is_refused(damage, count):
    opened = 0
    for seed, dice in enumerate(cases(count)):
        try:
            loaded = sl.from_dict(damage(json.loads(dice.choice(EFFECTS).read_bytes()), dice), FROZEN)
        except sl.EffectError:
            continue
        opened += 1
        assert_no_crash(sl.diagnose(loaded), seed)
    assert opened > 3


def expression(dice, depth):
    if depth == 0:
        return dice.choice(
            [*READABLE, *"abcd", "time", "dt", "pi", "0", "1", ".5", "1e30", "True", "random()"]
        )
    if dice.random() < 0.4:
        name = dice.choice(sorted(FUNCTIONS))
        return f"{name}({', '.join(expression(dice, depth - 1) for _ in range(FUNCTIONS[name].arguments))})"
    forms = [f"({{}} {sign} {{}})" for sign in [*"+-*/%^<", "==", "and", "or"]]
    forms += ["-{}", "(not {})", "({} if {} else {})", "({}, {}, {})", "rgba({}, {}, {}, 1)", "({}).y"]
    form = dice.choice([*forms, "noise({}, {})", "curl({}, {})"])
    return form.format(*[expression(dice, dice.randrange(depth)) for _ in range(form.count("{}"))])


def test_any_expression_runs_or_gets_a_plain_message():
    start = effect(
        [one(), node("sprites")], [node("expression")], wires=[("expression.value", "emitter.direction")]
    )
    for dice in cases(40):
        text = expression(dice, dice.randrange(1, 4))
        if dice.random() < 0.5:
            text = scrambled(text.encode(), dice).decode("latin-1").replace("\0", "")
        simulation = sl.Simulation(start.with_param("expression", "text", text), "numpy")
        assert_no_crash(simulation.diagnostics, text)
        assert np.isfinite(simulation.seek(1)["emitter"].position).all(), text


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "png", "tif"])
def test_any_mesh_or_image_is_read_or_refused(tmp_path, suffix):
    import trimesh
    from PIL import Image

    is_image, sound = suffix in ("png", "tif"), tmp_path / f"sound.{suffix}"
    if is_image:
        Image.fromarray(np.arange(48, dtype=np.uint16).reshape(6, 8) * 999).save(sound)
    else:
        trimesh.creation.box().export(sound)
    for seed, dice in enumerate(cases(40)):
        path = tmp_path / f"{seed}.{suffix}"
        path.write_bytes(scrambled(sound.read_bytes(), dice))
        try:
            found = load_image(str(path)) if is_image else load_mesh(str(path)).corners
        except sl.EffectError as error:
            assert path.name in str(error) and "allocate" not in str(error), seed
        else:
            assert found.ndim == 3 and np.isfinite(found).all(), seed
        path.unlink()
