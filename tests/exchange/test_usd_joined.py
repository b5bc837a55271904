"""Cloth, bodies, strands and liquids in USD, as the USD library and trimesh read them."""

import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdGeom

import sparkloom_sim as sl
from building import effect, node, one
from handmade import boxes, handmade, sheet, strands
from sparkloom_sim.exchange.formats import FORMATS
from sparkloom_sim.runtime.placement import rotation_matrix

LINE = np.linspace((-3, 0, 0), (3, 0, 0), 7)
RISING = {"velocity": [0, 2, 0]}
TRAP = node("kill_zone", shape="sphere", radius=0.3, position=[0, 1, 0])  # met after half a second


@pytest.fixture
def exported(tmp_path):
    """The prims of an effect's first second at 4 fps, by name."""
    stages = []

    def export(*chains, **options):
        sl.export(effect(*chains, fps=4, duration=1), tmp_path / f"{len(stages)}.usdc", **options)
        stages.append(Usd.Stage.Open(str(tmp_path / f"{len(stages)}.usdc")))
        return {prim.GetName(): prim for prim in stages[-1].Traverse()}

    return export


def read(prim, name, frame):
    return np.array(prim.GetAttribute(name).Get(frame))


def mesh(prim, frame):
    assert set(read(prim, "faceVertexCounts", frame)) <= {3}
    points, faces = read(prim, "points", frame), read(prim, "faceVertexIndices", frame)
    placed = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(frame)).T
    return trimesh.Trimesh(points, faces.reshape(-1, 3), process=False).apply_transform(placed)


def test_cloth_is_a_deforming_mesh(exported, monkeypatch):
    cloth = exported([handmade(monkeypatch, sheet(), **RISING), node("surface")])["made"]
    assert mesh(cloth, 4).area == 64 and mesh(cloth, 4).bounds.tolist() == [[-4, -2, 0], [4, 6, 0]]
    assert cloth.GetAttribute("faceVertexIndices").GetNumTimeSamples() == 1
    assert read(cloth, "normals", 4).tolist() == [[0, 0, 1]] * 25
    assert read(cloth, "velocities", 4).tolist() == [[0, 2, 0]] * 25
    assert read(cloth, "primvars:st", 0) == pytest.approx(read(cloth, "points", 0)[:, :2] / 8 + 0.5)


def test_cloth_loses_the_faces_of_a_dead_particle(exported, monkeypatch):
    cloth = exported([handmade(monkeypatch, sheet(), **RISING), TRAP, node("surface")])["made"]
    assert [mesh(cloth, frame).area for frame in (1, 2)] == [64, 64 - 6 * 2]


def test_a_rope_is_a_curve_that_parts_where_it_breaks(exported, monkeypatch):
    drawn = node("strands", width=[[0, 1], [1, 0.5]])
    rope = exported([handmade(monkeypatch, strands(LINE), size=0.2, **RISING), TRAP, drawn])["made"]
    assert rope.IsA(UsdGeom.BasisCurves)
    assert read(rope, "points", 1) == pytest.approx(np.linspace((-3, 0.5, 0), (3, 0.5, 0), 19), abs=1e-6)
    assert read(rope, "widths", 1) == pytest.approx(np.linspace(0.2, 0.1, 19))
    assert read(rope, "curveVertexCounts", 3).tolist() == [7, 7]


def test_a_chain_is_a_closed_ring_for_each_link(exported, monkeypatch):
    chain = exported([handmade(monkeypatch, strands(LINE), size=0.5), node("strands", style="chain")])["made"]
    for triangles in np.split(mesh(chain, 0).triangles.round(4) + 0.0, 6):
        link = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))
        assert link.is_volume and link.euler_number == 0
        assert link.volume == pytest.approx(np.pi * 0.075**2 * (2 * np.pi * 0.175 + 2 * 0.8), rel=0.12)


def test_for_blender_a_rope_is_a_capsule(exported, monkeypatch):
    rope = exported([handmade(monkeypatch, strands(LINE), size=1), node("strands")], for_blender=True)["made"]
    assert mesh(rope, 0).volume == pytest.approx(np.pi * 0.5**2 * (6 + 2 / 3), rel=0.07)


@pytest.mark.parametrize("style", ["smooth", "chain"])
def test_strands_that_have_not_appeared_are_empty(exported, monkeypatch, style):
    late = exported([handmade(monkeypatch, strands(LINE), start=0.6), node("strands", style=style)])["made"]
    assert len(read(late, "points", 0)) == 0 < len(read(late, "points", 4))


def test_bodies_are_still_meshes_with_transforms(exported, monkeypatch):
    turn, structure = rotation_matrix((20, 40, 60)), boxes((0, 0, 0), (6, 0, 0))
    prims = exported([handmade(monkeypatch, structure, turn=turn, start=0.25, **RISING), node("surface")])
    body = prims["body_1"]
    corners = np.unique(structure.body_corners[8:], axis=0) @ turn.T + (0, 1.5, 0)
    assert mesh(body, 4).vertices == pytest.approx(corners, abs=1e-5)
    assert mesh(body, 4).volume == pytest.approx(8) and not body.GetAttribute("points").GetNumTimeSamples()
    assert [body.GetAttribute("visibility").Get(frame) for frame in (0, 2)] == ["invisible", "inherited"]


def block(id="emitter", **params):
    filled = {"burst": 0, "shape": "box", "extent": [1, 1, 1], "fill": 0.1, "size": 0.1}
    return one(id, **filled | params)


def test_a_liquid_is_one_closed_mesh_round_all_its_streams(exported):
    water = node("liquid")
    red, blue = block("red", colour="#ff0000"), block("blue", position=[1, 0, 0], colour="#0000ff", speed=0)
    liquid = exported([red, water], [blue, water])["liquid"]
    surface = mesh(liquid, 0)
    assert surface.is_volume and surface.euler_number == 2
    assert surface.bounds == pytest.approx(np.array([[-0.5, -0.5, -0.5], [1.5, 0.5, 0.5]]), abs=0.04)
    colour, x = read(liquid, "primvars:displayColor", 0), surface.vertices[:, 0]
    assert np.abs(colour[x < 0.2] - (1, 0, 0)).max() < 1e-4 > np.abs(colour[x > 0.8] - (0, 0, 1)).max()
    assert (np.sum(read(liquid, "normals", 0) * (surface.vertices - (0.5, 0, 0)), axis=1) > 0).all()


@pytest.mark.parametrize(("size", "burst"), [(0.1, 1), (0.4, 1), (0.1, 5000)])
def test_a_far_flung_drop_is_as_wide_as_it_is_drawn(exported, size, burst):
    water = node("liquid", swell=2)
    drop = one("drop", position=[300, 200, 100], size=size, speed=3, burst=burst)
    liquid = exported([block(fill=0.2), water], [drop, water])["liquid"]
    points = read(liquid, "points", 4)
    far = points[:, 0] > 100
    assert np.linalg.norm(points[far] - (300, 203, 100), axis=1).mean() == pytest.approx(size, rel=0.2)
    assert np.abs(read(liquid, "velocities", 4)[far] - (0, 3, 0)).max() < 1e-4


def test_a_liquid_with_nothing_to_show_is_empty_and_strays_do_not_spoil_one(exported):
    water = node("liquid")
    unseen = [one("clear", opacity=0), water], [one("late", start=0.6, burst=3), water]
    liquid = exported(*unseen, [one("lost", start=0.6, position=[1e9, 0, 0]), water])["liquid"]
    assert len(read(liquid, "points", 0)) == 0 and mesh(liquid, 4).is_volume


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_every_format_carries_these_layers_or_names_them(monkeypatch, tmp_path, format):
    joined = effect(
        [handmade(monkeypatch, sheet(), "cloth"), node("surface")],
        [handmade(monkeypatch, strands(LINE), "rope"), node("strands")],
        [one(), node("liquid"), node("surface", "misfit"), node("sprites")],
        fps=4,
        duration=0.5,
    )
    path = tmp_path / ("out_##.ply" if format.name == "ply" else f"out{format.suffixes[0]}")
    losses = []
    sl.export(joined, path, format=format.name, warn=losses.append)
    named = {loss.node for loss in losses if "draws nothing" not in loss.message}
    if format.name not in ("usd", "bundle"):
        assert all(named & both for both in ({"cloth", "surface"}, {"rope", "strands"}, {"liquid"}))
