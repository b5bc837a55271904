"""Meshes, images and their paths, as people bring them."""

import json
import os
import shutil
import socket
import struct
import unicodedata
import zlib

import numpy as np
import pytest
import trimesh
from PIL import Image
from pytest import approx

import sparkloom_sim as sl
from building import effect, node, one, write_obj
from sparkloom_sim.geometry.assets import load_image, load_mask, load_mesh
from sparkloom_sim.locations import located, written
from sparkloom_sim.textures.sheets import image_light

BOX = trimesh.creation.box([1.5, 2.5, 3.5])
CLEAN = {
    "obj": trimesh.exchange.obj.export_obj(BOX),
    "stl": BOX.export(file_type="stl_ascii"),
    "ply": BOX.export(file_type="ply", encoding="ascii").decode(),
}
GLTF = BOX.export(file_type="gltf", embed_buffers=True)["model.gltf"].decode()
UNTIDY = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "indented and spaced out": lambda text: f"\n{text}".replace("\n", " \n\n  ").encode(),
    "decimal commas": lambda text: text.replace(".", ",").encode(),
    "Latin-1": lambda text: text.replace("https", "modèle").encode("cp1252"),
}


@pytest.fixture
def mesh(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_mesh(str(tmp_path / name)).corners

    return read


@pytest.mark.parametrize("suffix", CLEAN)
@pytest.mark.parametrize("way", UNTIDY)
def test_untidy_text_gives_the_same_triangles(mesh, suffix, way):
    assert np.array_equal(mesh(f"box.{suffix}", UNTIDY[way](CLEAN[suffix])), BOX.triangles)


RELATIVE = "".join("v {} {} {}\nv {} {} {}\nv {} {} {}\nf -3 -2 -1\n".format(*t.flat) for t in BOX.triangles)
OTHERS = {
    "relative.obj": RELATIVE,
    "remarks.obj": CLEAN["obj"].replace("\n", " # C:\\models\\\n"),
    "upper.stl": CLEAN["stl"].upper(),
    "solid.stl": b"solid box".ljust(80) + BOX.export(file_type="stl")[80:] + b"\0\0",
    "padded.ply": BOX.export(file_type="ply").replace(b"comment", b"comment \xe8") + b"\n",
    "mark.gltf": GLTF.encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", OTHERS)
def test_each_formats_own_habits_give_the_same_triangles(mesh, name):
    assert np.array_equal(mesh(name, OTHERS[name]), BOX.triangles)


def ply(vertices, faces, order):
    kind = {"<": "binary_little_endian", ">": "binary_big_endian", "": "ascii"}[order]
    header = (
        f"ply\nformat {kind} 1.0\nelement vertex {len(vertices)}\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + f"element face {len(faces)}\nproperty list uchar uint vertex_indices\n"
        + "property short tag\nend_header\n"
    )
    rows = [("3f", vertex) for vertex in vertices] + [(f"B{len(f)}Ih", (len(f), *f, 7)) for f in faces]
    return header.encode() + b"".join(
        struct.pack(order + form, *row) if order else " ".join(map(str, row)).encode() + b"\n"
        for form, row in rows
    )


@pytest.mark.parametrize("form", ["obj", "", "<", ">"])
@pytest.mark.parametrize("turn", range(6))
def test_mixed_and_concave_faces_cover_their_own_area_and_face_one_way(mesh, tmp_path, form, turn):
    letter, dart = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], [(5, 0), (7, 1), (5, 2), (6, 1)]
    vertices = [(0, y, x) for x, y in letter + dart]
    faces = [np.roll(range(6), turn), np.roll(range(6, 10), turn), (0, 1, 2)]
    if form == "obj":
        corners = load_mesh(write_obj(tmp_path / "flat.obj", vertices, faces)).corners
    else:
        corners = mesh("flat.ply", ply(vertices, faces, form))
    areas = -trimesh.triangles.cross(corners)[:, 0] / 2
    assert areas.min() > 0 and areas.sum() == approx(5 + 1 + 1.5)


def with_buffer(uri, folder=None):
    files = BOX.export(file_type="gltf", merge_buffers=True)
    scene = json.loads(files["model.gltf"])
    if folder:
        (folder / "my bäll.bin").write_bytes(files[scene["buffers"][0]["uri"]])
    scene["buffers"][0]["uri"] = uri
    return json.dumps(scene)


@pytest.mark.parametrize(
    "uri", ["my%20b%C3%A4ll.bin", "my bäll.bin", ".\\My Bäll.BIN", "C:\\art\\my bäll.bin"]
)
def test_a_gltf_finds_its_buffer(mesh, tmp_path, uri):
    assert np.array_equal(mesh("box.gltf", with_buffer(uri, tmp_path)), BOX.triangles)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.stl", CLEAN["stl"][:-40], "is cut short"),
        ("cut.stl", BOX.export(file_type="stl")[:-9], "is cut short"),
        ("cut.ply", CLEAN["ply"][:-40], "is cut short"),
        ("cut.ply", BOX.export(file_type="ply")[:-9], "is cut short"),
        ("cut.glb", BOX.export(file_type="glb")[:-9], "is cut short"),
        ("stray.obj", CLEAN["obj"] + "f 1 2 99\n", "a vertex or a part that it does not have"),
        ("stray.obj", CLEAN["obj"] + "f 1 2 -9\n", "a vertex or a part that it does not have"),
        ("alone.gltf", with_buffer("gone.bin"), "needs the file 'gone.bin'"),
        ("draco.gltf", '{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "without compression"),
        ("large.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=range(10),
)
def test_a_mesh_that_cannot_be_read_whole_names_the_cause(mesh, name, content, message):
    with pytest.raises(sl.EffectError, match=message):
        mesh(name, content)


def png(samples):
    """Of 16 bits, which Pillow cannot write in colour."""
    height, width, channels = samples.shape
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 16, (0, 4, 2, 6)[channels - 1], 0, 0, 0),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


def tiff(samples):
    height, width, channels = samples.shape
    tags = {256: width, 257: height, 258: 16, 259: 1, 262: 2, 273: 200, 277: channels, 278: height}
    tags |= {279: samples.size * 2} | ({338: 2} if channels == 4 else {})
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    header = struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + entries
    return header.ljust(200, b"\0") + samples.astype("<u2").tobytes()


@pytest.mark.parametrize(
    ("write", "channels"), [(png, 1), (png, 2), (png, 3), (png, 4), (tiff, 3), (tiff, 4)]
)
def test_a_texture_keeps_all_16_bits(tmp_path, write, channels):
    samples = np.random.default_rng(1).integers(0, 65536, (5, 7, channels))
    (tmp_path / "deep").write_bytes(write(samples))
    light = image_light(load_image(str(tmp_path / "deep")), premultiplied=True, srgb=True) * 65535
    colour, alpha = samples[..., : 3 if channels > 2 else 1], 65535 if channels % 2 else samples[..., -1]
    assert np.abs(light[..., :3] - colour).max() < 0.1 and np.abs(light[..., 3] - alpha).max() < 0.1


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("CMYK", "tif"), ("F", "tif"), ("LA", "png"), ("P", "gif"), ("RGB", "tga"), ("L", "bmp")],
)
def test_each_kind_of_image_gives_the_same_pixels(tmp_path, mode, suffix):
    grey = np.arange(0, 240, 20, np.uint8).reshape(3, 4)
    image = Image.fromarray(grey / np.float32(255)) if mode == "F" else Image.fromarray(grey).convert(mode)
    image.save(tmp_path / f"a.{suffix}")
    misnamed = (tmp_path / f"a.{suffix}").rename(tmp_path / "PHOTO.JPG")
    assert np.array_equal(load_image(str(misnamed)), np.dstack([grey] * 3 + [np.full_like(grey, 255)]))


@pytest.mark.parametrize("load", [load_image, load_mask])
def test_postscript_named_as_an_image_is_not_run(tmp_path, load):
    Image.new("L", (2, 2)).save(tmp_path / "spark.png", "EPS")
    with pytest.raises(sl.EffectError, match=r"is not one of \.png"):
        load(str(tmp_path / "spark.png"))


def test_many_files_are_each_read_once(tmp_path):
    paths = [str(tmp_path / f"{number}.png") for number in range(100)]
    for path in paths:
        Image.new("L", (1, 1)).save(path)
    first = list(map(load_image, paths))
    assert all(load_image(path) is pixels for path, pixels in zip(paths, first, strict=True))


def naming(path, folder):
    """An effect that names one path as a mesh, a mask, a texture and an effect."""
    chain = [one(shape="image", image="x"), node("mesh_collider"), node("sprites")]
    data = sl.to_dict(effect(chain, [node("effect")]))
    for each, param in zip(data["nodes"], ("image", "mesh", "texture", "file"), strict=True):
        each["params"][param] = path
    return sl.from_dict(data, folder)


def test_a_project_from_another_system_can_be_moved_and_saved_elsewhere(tmp_path):
    meshes = tmp_path / "old" / unicodedata.normalize("NFD", "mes modèles")
    meshes.mkdir(parents=True)
    (meshes / "box.obj").write_text(CLEAN["obj"])
    data = sl.to_dict(effect([one(shape="mesh"), node("sprites")]))
    data["nodes"][0]["params"]["mesh"] = "Mes Modèles\\Box.OBJ"
    (tmp_path / "old" / "effect.json").write_text(json.dumps(data))
    shutil.move(tmp_path / "old", tmp_path / "new place")
    sl.save(sl.load(tmp_path / "new place" / "effect.json"), tmp_path / "copy.json")
    assert sl.diagnose(sl.load(tmp_path / "copy.json")) == ()


@pytest.mark.parametrize("path", ["\\\\host\\share\\a.png", "//host/share/a.png", "\\\\.\\pipe\\a.png"])
def test_a_share_is_never_looked_at_and_is_saved_as_it_was(tmp_path, monkeypatch, path):
    asked = []
    for name, real in {name: getattr(os, name) for name in ("stat", "lstat")}.items():
        monkeypatch.setattr(os, name, lambda at, real=real, **rest: asked.append(str(at)) or real(at, **rest))
    loaded = naming(path, tmp_path)
    assert ["on a network" in found.message for found in sl.diagnose(loaded)] == [True] * 4
    assert asked and not any(each.startswith(("//", "\\\\")) for each in asked)
    assert sl.to_dict(loaded, tmp_path / "a")["nodes"][1]["params"]["mesh"] == path.replace("\\", "/")


def test_an_effect_on_a_share_may_use_that_share(tmp_path):
    folder = type(tmp_path)("/" + str(tmp_path))  # two slashes, which POSIX takes for one
    assert written(located(f"{folder}/art/a.png", folder), folder) == "art/a.png"


def test_nothing_that_an_effect_or_its_mesh_names_is_fetched(tmp_path, mesh):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.png"
        assert ["on a network" in found.message for found in sl.diagnose(naming(address, tmp_path))] == [
            True
        ] * 4
        assert len(mesh("a.obj", f"mtllib {address}\nusemtl a\n{CLEAN['obj']}")) == 12
        assert len(mesh("a.gltf", json.dumps(json.loads(GLTF) | {"images": [{"uri": address}]}))) == 12
        with pytest.raises(sl.EffectError, match="not in its folder"):
            mesh("b.gltf", with_buffer(address))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_gltf_reads_nothing_outside_its_folder(tmp_path, mesh):
    (tmp_path / "inner").mkdir()
    with pytest.raises(sl.EffectError, match="not in its folder"):
        mesh("inner/box.gltf", with_buffer("../my bäll.bin", tmp_path))
