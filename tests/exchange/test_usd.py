"""USD, as the USD library reads it back."""

import numpy as np
import pytest
from pxr import Gf, Usd, UsdGeom, UsdShade

import sparkloom_sim as sl
from building import G, between, effect, node, one, thrown


@pytest.fixture
def staged(tmp_path):
    stages = []  # a prim lasts only as long as its stage

    def export_and_open(effect, suffix=".usdc", **options):
        sl.export(effect, tmp_path / f"a{suffix}", backend="numpy", **options)
        stages.append(Usd.Stage.Open(str(tmp_path / f"a{suffix}")))
        return stages[-1]

    return export_and_open


def each(stage, schema):
    return [schema(prim) for prim in stage.Traverse() if prim.IsA(schema)]


def read(shape, name, time):
    return np.array(shape.GetPrim().GetAttribute(name).Get(time))


@pytest.mark.parametrize(("suffix", "start"), [(".usd", b"PXR-"), (".usda", b"#usd"), (".usdc", b"PXR-")])
def test_points_are_in_metres_and_time_codes_are_frames(staged, tmp_path, monkeypatch, suffix, start):
    monkeypatch.setattr("sparkloom_sim.exchange.usd.scene.MOST_UNSAVED", 200)
    ball = thrown([1, 5, 0], size=0.4, colour="#ff800040")
    heat = node("set_attribute", attribute="named_number", name="heat", value=7)
    chain = [ball, node("gravity"), heat, node("sprites", intensity=3)]
    stage = staged(effect(chain, fps=10), suffix, frames=range(2, 9))
    assert (tmp_path / f"a{suffix}").read_bytes().startswith(start)
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (1, "Y")
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (2, 8, 10)
    (points,) = each(stage, UsdGeom.Points)
    assert UsdShade.MaterialBindingAPI(points).ComputeBoundMaterial()[0]
    for frame in range(2, 9):
        time = frame / 10
        place = np.array([time, 5 * time - G / 2 * time**2, 0])
        expected = {
            "points": [place],
            "velocities": [[1, 5 - G * time, 0]],
            "extent": [place - 0.2, place + 0.2],
            "ids": [0],
            "widths": [0.4],
            "primvars:displayColor": [[1, 0.21586, 0]],
            "primvars:displayOpacity": [64 / 255],
            "primvars:intensity": [3],
            "primvars:heat": [7],
        }
        for name, value in expected.items():
            assert read(points, name, frame) == pytest.approx(np.array(value), abs=1e-4), name


def test_a_trail_lies_on_the_path_behind_its_particle(staged):
    trails = node("trails", length=0.5, points=10, width=[[0, 1], [1, 0]])
    stage = staged(effect([thrown([2, 5, 0], size=0.3), node("gravity"), trails]), frames=range(48))
    (curves,) = each(stage, UsdGeom.BasisCurves)
    for frame in (0, 16, 47):
        times = np.linspace(frame / 60, max(frame / 60 - 0.5, 0), 16)
        path = np.column_stack([2 * times, 5 * times - G / 2 * times**2, 0 * times])
        assert read(curves, "points", frame) == pytest.approx(path, abs=2e-3)
    assert read(curves, "velocities", 47)[:, 1] == pytest.approx(5 - G * times, abs=0.1)
    assert read(curves, "widths", 47) == pytest.approx(np.linspace(0.3, 0, 16), abs=1e-6)
    assert read(curves, "primvars:displayOpacity", 47)[[0, -1]] == pytest.approx([1, 0])


def test_ribbons_are_a_curve_for_each_owner(staged):
    owner = node("set_attribute", attribute="owner")
    chain = [one(burst=5, speed=between(1, 2)), owner, node("ribbons", join="owner")]
    halves = effect(
        chain,
        [node("expression", text="floor(id / 2)")],
        wires=[("expression.value", "set_attribute.value")],
    )
    (curves,) = each(staged(halves, frames=range(9, 10)), UsdGeom.BasisCurves)
    assert read(curves, "curveVertexCounts", 9).tolist() == [2, 2]
    assert np.array_equal(
        read(curves, "points", 9), sl.Simulation(halves, "numpy").seek(9)["emitter"].position[:4]
    )


def test_an_instance_points_along_its_velocity_and_fits_its_extent(staged):
    meshes = node("meshes", mesh="cone", facing="velocity", variety=0, scale=[1, 3, 1])
    spray = effect([one(burst=20, spread=180, speed=2, size=0.5, spin=between(0, 360)), meshes])
    (instancer,) = each(staged(spray, frames=range(30, 31)), UsdGeom.PointInstancer)
    transforms = np.array(instancer.ComputeInstanceTransformsAtTime(30, 30))
    particles = sl.Simulation(spray, "numpy").seek(30)["emitter"]
    assert transforms[:, 3, :3] == pytest.approx(particles.position)
    assert transforms[:, 1, :3] == pytest.approx(particles.velocity / 2 * 1.5, abs=5e-3)
    model = UsdGeom.Mesh(
        instancer.GetPrim().GetStage().GetPrimAtPath(instancer.GetPrototypesRel().GetTargets()[0])
    )
    corners = read(model, "points", 30) @ transforms[:, :3, :3] + transforms[:, 3:, :3]
    low, high = read(instancer, "extent", 30)
    assert ((low <= corners) & (corners <= high)).all()


def test_each_instance_has_a_prototype_of_nearly_its_colour(staged):
    chain = [one(burst=300, colour=between("#ff0000", "#00ffff")), node("sprites")]
    stage = staged(effect(chain), frames=range(1), for_blender=True)
    (instancer,) = each(stage, UsdGeom.PointInstancer)
    shades = np.vstack([read(mesh, "primvars:displayColor", 0) for mesh in each(stage, UsdGeom.Mesh)])
    assert len(shades) < 100
    chosen, exact = shades[read(instancer, "protoIndices", 0)], read(instancer, "primvars:displayColor", 0)
    assert chosen ** (1 / 2.2) == pytest.approx(exact ** (1 / 2.2), abs=0.06)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_the_camera_sees_what_ours_does(staged, projection):
    camera = node("camera", position=[4, 1, 0], target=[0, 1, 0], fov=90, height=8, projection=projection)
    (shot,) = each(staged(effect([camera]), frames=range(1)), UsdGeom.Camera)
    frustum = shot.GetCamera(0).frustum
    seen = (frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()).Transform(Gf.Vec3d(0, 3, -4))
    assert list(seen)[:2] == pytest.approx([9 / 16, 0.5], abs=1e-5)


def test_any_name_is_a_prim_of_its_own(staged):
    names = ["a b", "a.b", '1 "é"} over', "Materials", ".."]
    named = effect(*[[one(name), node("sprites")] for name in names]).with_name("\n/..")
    prims = [points.GetPrim() for points in each(staged(named, ".usda", frames=range(1)), UsdGeom.Points)]
    assert [prim.GetMetadata("displayName") or prim.GetName() for prim in prims] == names
    assert {prim.GetPath().pathElementCount for prim in prims} == {2}


def test_an_effect_without_renderers_gives_its_emitters(staged):
    (points,) = each(staged(effect([one(burst=3)]), frames=range(1)), UsdGeom.Points)
    assert read(points, "ids", 0).tolist() == [0, 1, 2]


def test_losses_are_named_by_node_inside_placed_effects_too(tmp_path):
    sl.save(effect([one(), node("streaks")], [node("light")], [node("picture")]), tmp_path / "inner.json")
    outer = effect(
        [one(), node("sprites", texture="disc", blend="alpha")],
        [one("hidden")],
        [node("effect", "inner", file=str(tmp_path / "inner.json"))],
    )
    warnings = sl.export(outer, tmp_path / "a.usd", frames=range(1), backend="numpy").warnings
    assert [loss.node for loss in warnings] == ["inner/streaks", "hidden", "inner/light"]
    assert "additive blending" in warnings[0].message


@pytest.mark.parametrize("name", ["a.usdc", "a.exr", "a.tscn"])
def test_blending_in_srgb_is_named_as_lost(tmp_path, name):
    for blending in ("linear", "srgb"):
        look = node("picture", blending=blending)
        done = sl.export(effect([one(), node("sprites")], [look], duration=0.1), tmp_path / name)
        assert any(each.node == "picture" and "sRGB" in each.message for each in done.warnings) == (
            blending == "srgb"
        )
