"""A zip of an effect with its files."""

import json
import os
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import sparkloom_sim as sl
from building import bits, effect, node, one
from sparkloom_sim.document import group_nodes, unpacking

PLAIN = json.dumps(sl.to_dict(effect([one()])))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "cache", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def image(path, colour):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (2, 2), colour).save(path)
    return str(path)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def rich(tmp_path):
    """Two images of one name, one of them in a placed effect; a glTF with buffers; an OBJ with a material."""
    work = tmp_path / "work"
    red, blue = image(work / "a" / "dot.png", "red"), image(work / "b" / "dot.png", "blue")
    image(work / "maps" / "old wood.png", "brown")
    (work / "rock.obj").write_text("mtllib rock.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (work / "rock.mtl").write_text("newmtl a\nmap_Kd maps\\old wood.png\n")
    for name, content in trimesh.creation.box().export(file_type="gltf").items():
        (work / name).write_bytes(content)
    inner = effect([one(), node("sprites", texture=blue), node("meshes", mesh=str(work / "rock.obj"))])
    sl.save(inner, work / "b" / "inner.json")
    return effect(
        [one(burst=5, shape="mesh", mesh=str(work / "model.gltf")), node("sprites", texture=red)],
        [node("effect", file=str(work / "b" / "inner.json"))],
    )


def seen(effect):
    simulation = sl.Simulation(effect, "numpy")
    assert simulation.diagnostics == ()
    frame = simulation.seek(1)
    textures = [layer.params["texture"] for layer in frame.layers if layer.type == "sprites"]
    return bits(frame), [Path(path).read_bytes() for path in textures]


def test_a_bundle_lists_its_files_and_works_without_them(tmp_path, rich):
    before, files = seen(rich), {path for path in (tmp_path / "work").rglob("*") if path.is_file()}
    notes = sl.export(rich, tmp_path / "a.zip").warnings
    assert {Path(note.message.removeprefix("the bundle takes in ")) for note in notes} == files
    assert {note.severity for note in notes} == {"note"}
    shutil.rmtree(tmp_path / "work")
    assert seen(sl.load(tmp_path / "a.zip")) == before
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert "assets/rock/maps/old wood.png" in archive.namelist()
        assert not any(tmp_path.name.encode() in archive.read(name) for name in archive.namelist())


def test_files_inside_groups_come_along(tmp_path):
    chain = [one(), node("sprites", texture=image(tmp_path / "work" / "dot.png", "red"))]
    grouped = group_nodes(effect(chain), ["sprites"], "Look")
    grouped = grouped if isinstance(grouped, sl.Effect) else grouped[0]
    before = seen(grouped)
    sl.export(grouped, tmp_path / "a.zip")
    shutil.rmtree(tmp_path / "work")
    assert seen(sl.load(tmp_path / "a.zip")) == before


def test_a_saved_copy_outlives_the_zip_and_the_cache(tmp_path, rich, cache):
    before = seen(rich)
    sl.export(rich, tmp_path / "a.zip")
    (tmp_path / "mine").mkdir()
    sl.save(sl.load(tmp_path / "a.zip"), tmp_path / "mine" / "a.json")
    for gone in (tmp_path / "work", cache):
        shutil.rmtree(gone)
    (tmp_path / "mine").rename(tmp_path / "moved")
    assert seen(sl.load(tmp_path / "moved" / "a.json")) == before


def test_saving_never_puts_json_over_a_zip(tmp_path):
    path = zipped(tmp_path / "a.zip", {"effect.json": PLAIN})
    before = path.read_bytes()
    with pytest.raises(sl.EffectError, match="export it"):
        sl.save(sl.load(path), path)
    assert path.read_bytes() == before


def test_what_was_not_used_for_a_month_leaves_the_cache(tmp_path, rich, cache):
    for name in ("old", "recent", "reopened"):
        sl.export(rich, tmp_path / f"{name}.zip")
    for name, days in {"recent": 29, "reopened": 29, "old": 31}.items():
        sl.load(tmp_path / f"{name}.zip")
        (folder,) = cache.glob(f"{name}-*")
        os.utime(folder, (time.time() - days * 86_400,) * 2)
    sl.load(tmp_path / "reopened.zip")
    ages = {
        path.name.split("-")[0]: (time.time() - path.stat().st_mtime) // 86_400 for path in cache.iterdir()
    }
    assert ages == {"recent": 29, "reopened": 0}


def test_a_changed_cache_is_put_right(tmp_path, rich):
    sl.export(rich, tmp_path / "a.zip")
    image(Path(sl.load(tmp_path / "a.zip").node("sprites").params["texture"]), "green")
    assert seen(sl.load(tmp_path / "a.zip")) == seen(rich)


def test_only_real_assets_are_taken_in(tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    (tmp_path / "mesh").mkdir()
    image(tmp_path / "photo.png", "red")
    (tmp_path / "mesh" / "a.obj").write_text("mtllib ../photo.png\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    naming = effect(
        [node("sprites", texture=str(tmp_path / "diary.txt"))],
        [node("effect", file=str(tmp_path / "diary.txt") + ".missing")],
        [node("meshes", mesh=str(tmp_path / "mesh" / "a.obj"))],
    )
    notes = sl.export(naming, tmp_path / "a.zip").warnings
    assert [note.node for note in notes if "left out" in note.message] == ["sprites", "effect", "meshes"]
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.namelist() == ["assets/a/a.obj", "effect.json"]


def test_an_effect_that_places_itself_is_bundled_once(tmp_path):
    sl.save(effect([node("effect", file=str(tmp_path / "a.json"))]), tmp_path / "a.json")
    assert len(sl.export(sl.load(tmp_path / "a.json"), tmp_path / "a.zip").warnings) == 1


@pytest.mark.parametrize(
    "name", ["../../out.txt", "a/../../../out.txt", "..\\..\\out.txt", "C:out.txt", None]
)
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    path = zipped(tmp_path / "a.zip", {"effect.json": PLAIN, name or str(tmp_path / "out.txt"): "x"})
    with pytest.raises(sl.EffectError, match="outside its folder"):
        sl.load(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_past_the_limit_is_not_unpacked(tmp_path, monkeypatch, cache):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 10_000)
    with pytest.raises(sl.EffectError, match="at most"):
        sl.load(zipped(tmp_path / "a.zip", {"effect.json": PLAIN, "zeros": bytes(10_000)}))
    assert not cache.exists()


def test_a_folder_zipped_by_hand_opens(tmp_path):
    outer = {
        "format": "sparkloom-effect",
        "nodes": [{"id": "a", "type": "effect", "params": {"file": "b.json"}}],
    }
    members = {"fx/": "", "fx/a.json": json.dumps(outer), "fx\\b.json": PLAIN, "__MACOSX/fx/._a.json": "?"}
    assert list(sl.Simulation(sl.load(zipped(tmp_path / "FX.ZIP", members)), "numpy").seek(0)) == [
        "a/emitter"
    ]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"a.txt": ""}, "no effect file"),
        ({"a.json": PLAIN, "b.json": PLAIN}, r"several effects \(a.json, b.json\)"),
        (
            {"effect.json": PLAIN.replace('"rate": 0', '"rate": -1')},
            r"a.zip: effect.json: node 'emitter'.*rate",
        ),
        ({"effect.json": PLAIN, "effect.json/a": ""}, "cannot be unpacked"),
    ],
)
def test_a_wrong_zip_says_why(tmp_path, members, message):
    with pytest.raises(sl.EffectError, match=message):
        sl.load(zipped(tmp_path / "a.zip", members))


def test_a_damaged_zip_opens_whole_or_is_refused(tmp_path):
    sound, random = zipped(tmp_path / "a.zip", {"effect.json": PLAIN}).read_bytes(), np.random.default_rng(0)
    expected, refused = effect([one()]), 0
    for place in [*range(60), *range(len(sound) - 90, len(sound))]:
        damaged = bytearray(sound)
        damaged[place] ^= int(random.integers(1, 256))
        (tmp_path / "a.zip").write_bytes(damaged)
        try:
            assert sl.load(tmp_path / "a.zip") == expected
        except sl.EffectError:
            refused += 1
    assert refused > 50
