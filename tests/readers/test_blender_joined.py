"""Blender imports cloth, ropes, bodies and liquids from USD, and follows them from frame to frame."""

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import effect, node, one
from handmade import boxes, handmade
from sparkloom_render import Renderer, View
from sparkloom_render.gl.headless import headless_context
from sparkloom_sim.runtime.placement import rotation_matrix

SIZE = (480, 270)
RENDER = """
bpy.ops.wm.usd_import(filepath=path, import_all_materials=True)
scene = bpy.context.scene
scene.camera = bpy.data.objects["Camera"]
scene.world = bpy.data.worlds.new("white")
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
scene.render.engine, scene.render.film_transparent = "CYCLES", True
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 16, False, 1
scene.render.resolution_x, scene.render.resolution_y = size
scene.view_settings.view_transform = "Standard"
for frame in frames:
    scene.frame_set(frame)
    scene.render.filepath = f"{folder}/{frame}.png"
    bpy.ops.render.render(write_still=True)
"""
RED = {"colour": "#e02010"}
FALL = node("gravity")


def chain_of(kind, monkeypatch):
    if kind == "body":
        turn = rotation_matrix((20, 40, 60))
        made = boxes((0, 0, 0), (0, 1, 0), extent=(1, 0.5, 0.3))
        return [
            handmade(monkeypatch, made, turn=turn, shift=[0, 1, 0], velocity=[1, 0, 0], **RED),
            node("surface"),
        ]
    pour = one(
        rate=3000,
        shape="sphere",
        radius=0.2,
        position=[-1, 1, 0],
        direction=[1, 2, 0],
        speed=4,
        size=0.05,
        **RED,
    )
    return {
        "cloth": [node("cloth", rotation=[-60, 0, 0], resolution=16, **RED), FALL, node("surface")],
        "torn": [
            node("cloth", rotation=[-60, 0, 0], resolution=16, strength=4, **RED),
            FALL,
            node("surface"),
        ],
        "rope": [node("rope", size=0.15, **RED), FALL, node("strands")],
        "tube": [node("rope", size=0.15, **RED), FALL, node("strands")],
        "chain": [node("rope", size=0.4, segments=4, **RED), FALL, node("strands", style="chain")],
        "liquid": [pour, FALL, node("liquid", cloudiness=1)],
    }[kind]


@pytest.mark.parametrize("kind", ["cloth", "torn", "rope", "tube", "chain", "body", "liquid"])
def test_blender_renders_what_we_draw(blender, monkeypatch, tmp_path, kind):
    camera, frames = node("camera", position=[1, 2, 5], target=[0, 1, 0]), [18, 9]
    staged = effect(chain_of(kind, monkeypatch), [camera], fps=30, duration=0.6)
    sl.export(staged, tmp_path / "scene.usdc", for_blender=kind == "tube")
    blender(RENDER, path=tmp_path / "scene.usdc", folder=tmp_path, size=SIZE, frames=frames)
    for number in frames:
        with Image.open(tmp_path / f"{number}.png") as image:
            theirs = np.asarray(image, float)
        with headless_context():
            renderer, frame = Renderer(), sl.Simulation(staged).seek(number)
            ours = renderer.image(frame, View.of(frame.camera), SIZE, alpha="straight")
            renderer.release()
        shapes = ours[..., 3] > 127, theirs[..., 3] > 127
        assert np.logical_and(*shapes).sum() / np.logical_or(*shapes).sum() > (
            0.8 if kind == "liquid" else 0.9
        )
        red, green, _, _ = np.median(theirs[shapes[1]], axis=0)
        assert red > 2 * green or kind == "rope"  # Blender gives curves no material
