"""Blender imports USD, PLY and EXR, and what it holds or renders is compared with the simulation."""

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import between, effect, node
from render.scenes import to_linear
from sparkloom_render import Renderer, View
from sparkloom_render.gl.headless import headless_context

SIZE = (480, 270)
SPRAY = {"speed": between(3, 5), "spread": 30, "lifetime": between(0.7, 2)}
JET = [
    node("emitter", "jet", rate=60, size=between(0.1, 0.25), colour=between("#ff2000", "#20a0ff"), **SPRAY),
    node("gravity"),
    node("set_attribute", attribute="named_number", name="heat", value=between(2, 3)),
    node("sprites", texture="disc", blend="alpha"),
]
ROCKS = {"position": [2, 0, 0], "rate": 10, "size": 0.6, "spin": 100, "colour": between("#00ff00", "#ff00ff")}
COMETS = [
    node("emitter", "comets", position=[-2, 0, 0], rate=8, size=0.15, colour="#ffcc00", **SPRAY),
    node("gravity", "pull"),
    node("trails", texture="square", blend="alpha", gradient=[[0, "#ffffff"]]),
]
UNLIT = [node("picture", background="#000000", sun_intensity=0, ambient="#000000")]

READ = """
def attributes(name):
    data = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    key = {"FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color", "FLOAT": "value", "INT": "value"}
    return {
        each.name: [np.array(getattr(item, key[each.data_type])) for item in each.data]
        for each in data.attributes if each.data_type in key
    }
"""


def z_up(vectors):
    return np.asarray(vectors)[:, [0, 2, 1]] * (1, -1, 1)


@pytest.mark.parametrize("suffix", [".usd", ".usda", ".usdc"])
def test_usd_points_have_their_places_sizes_and_colours(blender, tmp_path, suffix):
    fading = effect([*JET[:-1], node("colour_over_life"), JET[-1]], fps=30, duration=2)
    sl.export(fading, tmp_path / f"jet{suffix}")
    program = """
bpy.ops.wm.usd_import(filepath=path)
scene = bpy.context.scene
result = {"range": [scene.frame_start, scene.frame_end]}
for frame in (50, 20):
    scene.frame_set(frame)
    result[frame] = attributes("jet")
result["matrix"] = bpy.data.objects["jet"].matrix_world.to_3x3()
"""
    seen = blender(READ + program, path=tmp_path / f"jet{suffix}")
    assert seen["range"] == [0, 60]
    for number in (50, 20):
        jet, read = sl.Simulation(fading).seek(number)["jet"], seen[str(number)]
        assert read["id"] == jet.id.tolist()
        for name in ("position", "velocity"):
            in_world = read[name] @ np.transpose(seen["matrix"])
            assert in_world == pytest.approx(z_up(jet.attribute(name)), abs=1e-5)
        assert read["radius"] == pytest.approx(jet.size / 2)
        assert np.array(read["displayColor"])[:, :3] == pytest.approx(
            to_linear(jet.colour[:, :3] * 255), abs=1e-5
        )
        assert read["displayOpacity"] == pytest.approx(jet.colour[:, 3])
        assert read["heat"] == pytest.approx(jet.attribute("heat"))


RENDER = """
bpy.ops.wm.usd_import(filepath=path, import_all_materials=True)
scene = bpy.context.scene
scene.frame_set(30)
scene.camera = bpy.data.objects["Camera"]
for curves in bpy.data.hair_curves:
    curves.materials.append(bpy.data.materials["Glowing"])
scene.world = bpy.data.worlds.new("white")
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
scene.render.engine, scene.render.film_transparent = "CYCLES", True
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 32, False, 1
scene.render.resolution_x, scene.render.resolution_y = size
scene.view_settings.view_transform = "Standard"
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)
"""


def rocks(facing):
    drawn = node("meshes", mesh="cone", facing=facing, scale=[1, 2, 0.6], glow=1, gloss=0)
    return [node("emitter", "rocks", **SPRAY, **ROCKS), node("gravity"), drawn]


@pytest.mark.parametrize(
    ("chain", "projection", "for_blender"),
    [
        (JET, "perspective", True),
        (JET, "orthographic", True),
        (COMETS, "perspective", True),
        *((rocks(facing), "perspective", False) for facing in ("tumble", "velocity", "upright")),
    ],
)
def test_a_render_through_the_usd_camera_looks_like_ours(blender, tmp_path, chain, projection, for_blender):
    camera = node("camera", position=[1, 2, 7], target=[0, 0.3, 0], projection=projection, height=4)
    staged = effect(chain, [camera], UNLIT, fps=30, duration=1)
    sl.export(staged, tmp_path / "scene.usdc", for_blender=for_blender)
    blender(RENDER, path=tmp_path / "scene.usdc", picture=tmp_path / "seen.png", size=SIZE)
    with Image.open(tmp_path / "seen.png") as image:
        theirs = np.asarray(image, float)
    with headless_context():
        renderer, frame = Renderer(), sl.Simulation(staged).seek(30)
        ours = renderer.image(frame, View.of(frame.camera), SIZE, alpha="straight").astype(float)
        renderer.release()
    shapes = ours[..., 3] > 127, theirs[..., 3] > 127
    assert np.logical_and(*shapes).sum() / np.logical_or(*shapes).sum() > (0.8 if chain is COMETS else 0.9)
    inside = (ours[..., 3] == 255) & (theirs[..., 3] == 255)
    # Blender shades solids, and we showed only their colour.
    assert np.median(np.abs(ours - theirs)[inside][:, :3].max(axis=1)) < (8 if for_blender else 40)


def test_ply_stands_upright_with_its_colours(blender, tmp_path):
    sl.export(effect(JET), tmp_path / "jet_####.ply", frames=range(40, 41), up="z")
    program = "bpy.ops.wm.ply_import(filepath=path)\nresult = attributes(bpy.context.object.name)"
    read = blender(READ + program, path=tmp_path / "jet_0040.ply")
    jet = sl.Simulation(effect(JET)).seek(40)["jet"]
    assert read["position"] == pytest.approx(z_up(jet.position))
    assert np.transpose([read["vx"], read["vy"], read["vz"]]) == pytest.approx(z_up(jet.velocity))
    assert np.array(read["Col"])[:, :3] == pytest.approx(to_linear(jet.colour[:, :3] * 255), abs=0.005)
    assert (read["id"], read["size"]) == (jet.id.tolist(), jet.size.tolist())
    assert read["heat"] == jet.attribute("heat").tolist()
