"""Godot imports the vertex-animation textures as it would in a project, and plays them."""

import subprocess
from functools import cache

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import between, effect, node
from sparkloom_render import Renderer, View
from sparkloom_render.gl.headless import headless_context

SIZE = (480, 270)
EYE = View((100, 2, 6), (100, 1, 0), 40)  # so far out, half floats would be 3 pixels apart
PLAYER = """
extends SceneTree

func _initialize() -> void:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(480, 270)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)
	var camera := Camera3D.new()
	camera.fov = 40
	camera.transform = Transform3D(Basis(), Vector3(100, 2, 6)).looking_at(Vector3(100, 1, 0))
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	viewport.add_child(camera)
	for file in DirAccess.get_files_at("res://"):
		if file.ends_with(".tscn"):
			var effect: Node = load("res://" + file).instantiate()
			viewport.add_child(effect)
			for frame in [45.0, 45.5, -1.0]:
				for layer in effect.get_children():
					layer.material_override.set_shader_parameter("playing", frame < 0)
					layer.material_override.set_shader_parameter("frame", frame if frame >= 0 else 10.0)
				await process_frame
				await RenderingServer.frame_post_draw
				viewport.get_texture().get_image().save_png("res://%s%s.png" % [file, frame])
			effect.free()
	quit()
"""


def fountain(renderer, **emitter):
    jet = {
        "rate": 40,
        "position": [100, 0, 0],
        "speed": between(3, 6),
        "spread": 30,
        "size": between(0.2, 0.4),
    }
    jet |= {"lifetime": between(0.5, 1.2), "colour": between("#ff4010", "#20a0ff"), "spin": 90}
    return [node("emitter", **jet | emitter), node("gravity"), renderer]


UNLIT = [node("picture", background="#000000", sun_intensity=0, ambient="#000000")]
CASES = {
    "soft": [fountain(node("sprites"))],
    "it's [square] é": [fountain(node("sprites", texture="square", aspect=0.4, pivot_x=0.3))],
    "flames": [fountain(node("sprites", texture="flame", facing="upright"), size=0.8)],
    "streaks": [fountain(node("streaks", shutter=0.1), size=0.15)],
    "points": [fountain(node("points", pixels=9))],
    "cones": [fountain(node("meshes", mesh="cone", glow=1, gloss=0, scale=[1, 2, 1]))],
    "several rows": [
        [node("emitter", "dust", rate=0, burst=17_000, position=[100, 0, 50]), node("sprites", "behind")],
        fountain(node("sprites", texture="star"), size=0.7),
    ],
}


def effect_of(name):
    return effect(*CASES[name], UNLIT, fps=30, duration=2)


@pytest.fixture(scope="module")
def played(godot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vat")
    for name in CASES:
        sl.export(effect_of(name), folder / f"{name}.exr")
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "player.gd").write_text(PLAYER)
    playing = ["--audio-driver", "Dummy", "--fixed-fps", "30", "--quit-after", "200", "--script", "player.gd"]
    for command in ([godot, "--headless", "--import"], ["xvfb-run", "-a", "timeout", "400", godot, *playing]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=500, check=True)
    assert "ERROR" not in done.stdout + done.stderr, (done.stdout + done.stderr)[:3000]

    def picture(name, frame):
        with Image.open(folder / f"{name}_vat.tscn{frame:.1f}.png") as image:
            return np.asarray(image.convert("RGB"), float)

    return picture


@pytest.fixture(scope="module")
def ours():
    simulation = cache(lambda name: sl.Simulation(effect_of(name)))
    with headless_context():
        renderer = Renderer()
        yield lambda name, frame: renderer.image(simulation(name).seek(frame), EYE, SIZE)[..., :3].astype(
            float
        )
        renderer.release()


def mismatch(theirs, expected):
    return np.abs(theirs - expected).sum() / expected.sum()


@pytest.mark.parametrize("name", CASES)
def test_a_frame_looks_as_it_does_here(played, ours, name):
    assert mismatch(played(name, 45), ours(name, 45)) < 0.15
    assert mismatch(played(name, 45), ours(name, 44)) > 0.3  # so the measure does tell frames apart


def test_it_moves_between_frames(played, ours):
    halfway = played("soft", 45.5)
    assert mismatch(halfway, ours("soft", 45.5)) < 0.15 < mismatch(halfway, ours("soft", 45))


def test_it_plays_by_itself(played, ours):
    errors = [mismatch(played("soft", -1), ours("soft", frame)) for frame in np.arange(10, 40, 0.25)]
    assert min(errors) < 0.15 < errors[0]
