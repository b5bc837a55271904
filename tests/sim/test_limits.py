"""Each stated limit gives a clear refusal, in a process whose memory and processor time are capped."""

import json
import os
import struct
import subprocess
import sys
import zlib

import pytest

import sparkloom_sim as sl
from building import Run, effect, node, one
from sparkloom_sim.compiler import compile_effect
from sparkloom_sim.compiler.wiring import Wiring, joined

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
import sparkloom_sim as sl
for path in sys.argv[1:]:
    try:
        said = [str(found) for found in sl.diagnose(sl.load(path)) if found.severity == "error"]
    except sl.EffectError as error:
        said = [str(error)]
    print(json.dumps(said), flush=True)
"""


def nodes(count, type="drag", stem="n", **params):
    return [{"id": f"{stem}{number}", "type": type, "params": params} for number in range(count)]


def chain(count, output="particles", input="particles"):
    return [[f"n{number}.{output}", f"n{number + 1}.{input}"] for number in range(count - 1)]


def nested(depth, width):
    groups = {f"g{level}": {"nodes": nodes(width, f"group:g{level + 1}")} for level in range(depth)}
    return {"nodes": nodes(1, "group:g0"), "groups": groups}


def typed(text):
    return {
        "nodes": nodes(1, "expression", text=text) + nodes(1, "camera", "c"),
        "links": [["n0.value", "c0.fov"]],
    }


def through_a_port(count):
    ports = [{"id": "in", "type": "events_in"}, {"id": "out", "type": "events_out"}]
    return {
        "nodes": nodes(count, "emitter") + nodes(1, "group:g", "g"),
        "links": [
            wire
            for n in range(count)
            for wire in ([f"n{n}.on_death", "g0.trigger"], ["g0.on_event", f"n{n}.trigger"])
        ],
        "groups": {"g": {"nodes": ports, "links": [["in.events", "out.events"]]}},
    }


def scene(count=3, nodes=({"mesh": 0},), uri="data:;base64," + "A" * 48, **accessor):
    positions = {"count": count, "type": "VEC3", "componentType": 5126, **(accessor or {"bufferView": 0})}
    return json.dumps(
        {
            "scenes": [{"nodes": [0]}],
            "nodes": list(nodes),
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [positions],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": uri}],
        }
    ).encode()


def empty_png(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


def effects():
    """By name: the content, and what is said about it."""
    return {
        "size": ({"name": " " * 2**25}, "at most 32 MiB"),
        "nodes": ({"nodes": [{"id": "a", "type": "emitter"}] * 300_000}, "at most 5,000 nodes"),
        "wires": ({"links": [["a.b", "c.d"]] * 20_001}, "at most 20,000 wires"),
        "groups": ({"groups": {str(n): {} for n in range(2001)}}, "at most 2,000 groups"),
        "defined": ({"groups": {str(n): {"nodes": nodes(5000)} for n in range(5)}}, "20,000 nodes in all"),
        "deep groups": (nested(17, 1), "groups nest at most 16 deep"),
        "wide groups": (nested(15, 10), "at most 20,000 nodes"),
        "own group": ({"groups": {"g": {"nodes": nodes(1, "group:g")}}}, "a group cannot contain itself"),
        "port": (through_a_port(2000), "at most 100,000 wires"),
        "shared": (
            {
                "nodes": nodes(2000) + nodes(2000, "emitter", "e"),
                "links": chain(2000) + [[f"e{n}.particles", "n0.particles"] for n in range(2000)],
            },
            "at most 50,000 nodes, counting a shared one for each emitter",
        ),
        "same id": ({"nodes": nodes(1) * 2}, "two nodes have this id"),
        "not a number": ({"nodes": nodes(1, coefficient=float("nan"))}, "expected a number, got nan"),
        "plug-in": ({"nodes": nodes(1, "acme", odd=json.loads("[" * 70 + "]" * 70))}, "more than 64 deep"),
        "rate": ({"nodes": nodes(1, "emitter", rate=1e9)}, "at most 100,000,000"),
        "keys": ({"nodes": nodes(1, "curve", curve=[[0, 0]] * 10_001)}, "1 to 10,000 points"),
        "stream circle": (
            {"nodes": nodes(5000), "links": [*chain(5000), ["n4999.particles", "n0.particles"]]},
            "only event wires may form a circle",
        ),
        "value circle": ({"nodes": nodes(1, "maths"), "links": [["n0.value", "n0.a"]]}, "may form a circle"),
        "value chain": (
            {
                "nodes": nodes(999, "maths") + nodes(1, "camera", "c"),
                "links": [*chain(999, "value", "a"), ["n998.value", "c0.fov"]],
            },
            "more than 64 value nodes",
        ),
        "long expression": (typed("1" * 4097), "at most 4,096 characters"),
        "deep expression": (typed("(" * 2000 + "1" + ")" * 2000), "nested"),
        "power": (typed("9^" * 2000 + "9"), "nested more than 60 deep"),
        "itself": ({"nodes": nodes(1, "effect", file="itself.json")}, "includes itself"),
        "ping": ({"nodes": nodes(1, "effect", file="pong.json")}, "includes itself"),
        "pong": ({"nodes": nodes(1, "effect", file="ping.json")}, "includes itself"),
        "deep effects": ({"nodes": nodes(1, "effect", file="deep0.json")}, "nest at most 8 deep"),
        "wide effects": ({"nodes": nodes(1, "effect", file="wide0.json")}, "20,000 nodes in all"),
        "lattice": ({"nodes": nodes(1, "emitter", shape="box", fill=0.001)}, "8,000,000 sites"),
    }


def assets():
    triangles = "more than 2,000,000 triangles"
    return {
        "many.obj": (b"v 0 0 0\n" + b"f 1 1 1\n" * 2_000_001, triangles),
        "one face.obj": (b"v 0 0 0\nf" + b" 1" * 2_000_003, triangles),
        "claimed.stl": (bytes(80) + b"\xff" * 4, "cut short"),
        "claimed.ply": (b"ply\nformat ascii 1.0\nelement face 999999999\nend_header\n", triangles),
        "claimed.gltf": (scene(count=10**10), triangles),
        "zeros.gltf": (scene(sparse={}), "sparse"),
        "copies.gltf": (scene(count=30_000, nodes=[{"mesh": 0}] * 201), triangles),
        "parts.gltf": (scene(nodes=[{}] * 20_001), "more than 20,000 parts"),
        "circle.gltf": (scene(nodes=[{"children": [1]}, {"mesh": 0, "children": [0]}]), "hold themselves"),
        "piped.gltf": (scene(uri="pipe.obj"), "not in its folder"),
        "huge buffer.gltf": (scene(uri="huge.obj"), "buffers of more than 512 MiB"),
        "wide.png": (empty_png(13_000), "more than 150,000,000 pixels"),
        "wider.png": (empty_png(10**6), "more than 150,000,000 pixels"),
        "huge.obj": (None, "larger than 512 MiB"),
        **dict.fromkeys(("pipe.obj", "pipe.png", "pipe.json", "device.png"), (None, "is not a file")),
    }


def write_cases(folder):
    def write(name, content):
        path = folder / f"{name}.json"
        path.write_text(json.dumps({"format": "sparkloom-effect", **content}))
        return path

    for level in range(9):
        write(f"deep{level}", {"nodes": nodes(1, "effect", file=f"deep{level + 1}.json")})
        write(f"wide{level}", {"nodes": nodes(30 * (level < 6), "effect", file=f"wide{level + 1}.json")})
    for suffix in ("obj", "png", "json"):
        os.mkfifo(folder / f"pipe.{suffix}")
    (folder / "device.png").symlink_to("/dev/zero")
    with (folder / "huge.obj").open("wb") as sparse:
        sparse.truncate(2**29 + 1)
    cases = {write(name, content): message for name, (content, message) in effects().items()}
    for name, (content, message) in assets().items():
        if content:
            (folder / name).write_bytes(content)
        user = {"png": ("sprites", "texture"), "json": ("effect", "file")}
        type, param = user.get(name.split(".")[1], ("mesh_collider", "mesh"))
        cases[write(f"uses {name}", {"nodes": nodes(1, type, **{param: name})})] = message
    return cases


@pytest.mark.skipif(sys.platform != "linux", reason="needs caps on a process, and named pipes")
def test_past_each_limit_the_refusal_is_cheap_and_names_it(tmp_path):
    cases = write_cases(tmp_path)
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, *cases],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread would reserve memory
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (run.returncode, run.stderr) == (0, "")
    said = dict(zip(cases, run.stdout.splitlines(), strict=True))
    assert {
        path.stem: line[:300] for path, line in said.items() if cases[path] not in line or len(line) > 600
    } == {}


def test_the_longest_chain_of_the_deepest_expressions_runs():
    steps = [[node("expression", f"n{n}", text="abs(" * 58 + "a + 1" + ")" * 58)] for n in range(64)]
    wires = [*chain(64, "value", "a"), ("n63.value", "emitter.size")]
    assert Run([one()], *steps, wires=wires, backend="numpy").at(0).size[0] == 65


def test_what_could_not_be_opened_again_is_not_saved(tmp_path):
    wordy = sl.from_dict({"format": "sparkloom-effect", "nodes": nodes(3000, "note", text="語" * 4096)})
    with pytest.raises(sl.EffectError, match="at most 32 MiB"):
        sl.save(wordy, tmp_path / "effect.json")
    assert list(tmp_path.iterdir()) == []


def test_an_emitter_that_joins_a_shared_chain_compiles_alone():
    shared = effect([one("a"), node("drag"), node("sprites")], [one("b")])
    before = compile_effect(shared)
    after = compile_effect(shared.with_link(sl.Link("b", "particles", "drag", "particles")), before)
    assert after.systems["a"] is before.systems["a"] and after.systems["b"].drawings


def test_circles_of_events_and_families_are_found():
    wires = [
        (f"{parent}.on_death", f"{child}.trigger") for parent, child in ("ab", "bc", "cb", "cd", "de", "ee")
    ]
    assert Wiring(effect(*[[one(id)] for id in "abcdef"], wires=wires)).circular == set("bce")
    assert joined(["ab", "cd", "e", "db", ""]) == [tuple("abcd"), ("e",)]
