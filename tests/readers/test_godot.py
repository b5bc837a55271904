"""Exported scenes, run in Godot 4: its particles and its pixels against ours."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from building import between, keys, node
from exchange.godot_cases import CASES, GRAVITY, PARAMETERS, SPRITES, short, spray
from exchange.matching import assert_alike
from readers.godot_player import play
from sparkloom_render import Renderer, View
from sparkloom_render.gl.headless import headless_context
from sparkloom_sim.exchange.formats import export
from sparkloom_sim.exchange.godot.format import GodotScene
from sparkloom_sim.exchange.job import Job
from sparkloom_sim.presets import presets

SIZE = (640, 360)
BUSY = {"contrail": 150, "explosion": 40, "firework": 170, "fountain": 130, "grass": 100, "volcano": 120}
INTERLEAVED = ("explosion", "tornado")  # their renderers cover each other, which Godot cannot sort


@pytest.fixture
def played(godot, tmp_path):
    def run(effect, frames, **options):
        export(effect, tmp_path / "effect.tscn")
        return play(godot, tmp_path, "effect.tscn", frames, **options)

    return run


def drawn(frame, size=SIZE):
    with headless_context():
        renderer = Renderer()
        picture = renderer.image(frame, View.of(frame.camera), size)[..., :3]
        renderer.release()
    return picture


def difference(ours, theirs, keep=None):
    """The mean, in steps of sRGB. `keep` is where to leave the two side by side."""
    if keep:
        Image.fromarray(np.hstack([ours, theirs])).save(keep / "side_by_side.png")
    return float(np.abs(ours.astype(int) - theirs).mean())


@pytest.mark.parametrize("name", CASES)
def test_particles_are_where_ours_are(name, played):
    frames, simulation = [0, 1, 20, 47, 95], sl.Simulation(CASES[name])
    for number, seen in zip(frames, played(CASES[name], frames), strict=True):
        assert_alike(simulation.seek(number), seen.particles)
    assert simulation.seek(47).count > 10


def as_far_as_godot_goes(effect):
    """Without bloom and shade, which are listed as losses and would hide other differences."""
    for each in effect.nodes:
        for name, value in {"bloom": None, "shadow": 0, "shadows": 0}.items():
            effect = effect.with_param(each.id, name, value) if name in each.params else effect
    return effect


@pytest.mark.parametrize("name", presets())
def test_a_preset_moves_and_looks_as_it_does_here(name, played, tmp_path, record_property):
    effect = as_far_as_godot_goes(sl.load(presets()[name]))
    if any("left out" in loss.message for loss in GodotScene(Job(effect, Path("effect.tscn")), {}).losses()):
        if name in ("chain", "flag", "hair", "ragdoll"):  # structures alone
            with pytest.raises(sl.ExportError, match="would show no particles"):
                played(effect, [1])
        else:
            played(effect, [1], size=SIZE, fps=6)  # what is left of it must still run
        return
    number = BUSY.get(name, 10 if effect.settings.loop else 60)
    frame, (seen,) = sl.Simulation(effect).seek(number), played(effect, [number // 10], size=SIZE, fps=6)
    record_property("pixels", apart := difference(drawn(frame), seen.picture, tmp_path))
    # Each bounce magnifies a rounding error, and a graze on a mesh can go either way by one.
    assert_alike(frame, seen.particles, tolerance=3e-3, strays=0.01)
    assert apart < (4 if name in INTERLEAVED else 2.5)


def looks(folder):
    """A chain for each way to draw."""
    pixels = np.zeros((32, 128, 4), np.uint8)
    for tile, colour in enumerate(
        [(255, 40, 0, 255), (0, 255, 60, 160), (40, 90, 255, 255), (255, 255, 0, 90)]
    ):
        pixels[2 : 16 + 4 * tile, 32 * tile + 3 : 32 * tile + 20] = colour
    Image.fromarray(pixels).save(image := folder / "sheet.png")
    sheet = {"texture": str(image), "columns": 4}
    return {
        **{name: node("sprites", name, texture=name) for name in ("soft", "square", "star", "ring", "flame")},
        "alpha": node("sprites", "alpha", blend="alpha", texture="puff", lit=True, shadow=0),
        "premultiplied": node("sprites", "premultiplied", blend="premultiplied", cover=0.5, texture="disc"),
        "multiply": node("sprites", "multiply", blend="multiply", texture="square"),
        "sheet": node("sprites", "sheet", blend="alpha", **sheet),
        "tall": node("sprites", "tall", texture=str(image), aspect=3, pivot_x=0.4, pivot_y=-0.3, intensity=3),
        **{
            facing: node("sprites", facing, facing=facing, axis=[1, 2, 1], aspect=2, **sheet, play="loop")
            for facing in ("velocity", "axis", "upright")
        },
        "points": node("points", "points", pixels=9, intensity=between(0.5, 3)),
        "streaks": node("streaks", "streaks", shutter=keys([0, 0], [1, 0.5]), lead=0.3, texture="square"),
        "trails": node("trails", "trails"),
        "band": node("trails", "band", facing="axis", axis=[1, 0, 0], repeat=2, texture="disc"),
        **{
            f"{mesh}s": node("meshes", f"{mesh}s", mesh=mesh, facing=facing, gloss=0.6, mottle=0.3)
            for mesh, facing in (("rock", "tumble"), ("cone", "velocity"), ("cube", "upright"))
        },
    }


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_each_way_to_draw_gives_our_pixels(projection, played, tmp_path):
    chains, places = [], {}
    for place, (name, look) in enumerate(looks(tmp_path).items()):
        places[name] = (place % 5 * 3 - 6, place // 5 * 2.5 - 4.5, 0)
        traits = {"speed": 2, "spread": 60, "size": 0.45, "spin": 70, "lifetime": 1.1, "opacity": 1}
        chains.append([spray(f"{name}_source", rate=7, position=list(places[name]), **traits), look])
    camera = node("camera", position=[0, 0, 15], target=[0, 0, 0], projection=projection, height=11)
    effect = short(*chains, [camera], [node("picture", background="#30343c", sky="#504030")], [node("light")])
    frame, size = sl.Simulation(effect).seek(40), (1000, 720)
    (seen,) = played(effect, [4], size=size, fps=6)
    ours, empty = drawn(frame, size), drawn(sl.Simulation(effect).seek(0), size)
    assert difference(ours, seen.picture, tmp_path) < 0.6
    for name, (x, y, z) in places.items():
        column, row = map(round, View.of(frame.camera).project((x, y + 0.8, z), size))
        cell = np.s_[max(row - 75, 0) : row + 75, column - 90 : column + 90]
        drawn_on = np.abs(ours[cell].astype(int) - empty[cell]).max(axis=2) > 4
        error = difference(ours[cell][drawn_on], seen.picture[cell][drawn_on])
        assert error < 0.12 * difference(ours[cell][drawn_on], empty[cell][drawn_on]), name


def test_parameters_are_set_on_the_root_for_that_instance_alone(played):
    setting = """
if frame == -1:
	effect.set("parameters/flow rate", 171.0)
	effect.set("parameters/pull", Vector3(3, 0, 1))
	effect.set('parameters/"tint"; /* é', Color("#00ff33"))
	var twin = load("res://effect.tscn").instantiate()
	twin.set("parameters/flow rate", 5.0)
	twin.hide()
	effect.get_tree().root.add_child(twin)
	assert(effect.get("parameters/flow rate") == 171.0 and twin.get("parameters/pull") == Vector3(0, -5, 0))
"""
    changed = PARAMETERS.with_parameter("flow rate", 171).with_parameter("pull", [3, 0, 1])
    (seen,) = played(PARAMETERS, [70], each_frame=setting)
    assert_alike(sl.Simulation(changed.with_parameter('"tint"; /* é', "#00ff33")).seek(70), seen.particles)


def test_it_restarts_and_stops_emitting(played):
    effect = short([spray(), GRAVITY, SPRITES])
    script = "if frame == 30: effect.restart()\nif frame == 61: effect.emitting = false"
    restarted, stopped = played(effect, [50, 80], each_frame=script)
    assert_alike(sl.Simulation(effect).seek(20), restarted.particles)
    assert_alike(sl.Simulation(effect.with_param("emitter", "stop", 0.5)).seek(50), stopped.particles)


def test_a_faster_display_shows_the_same_frames(played):
    (seen,) = played(CASES["children"], [120], fps=144)
    assert_alike(sl.Simulation(CASES["children"]).seek(50), seen.particles)


def moving_stage():
    camera = node("camera", position=keys([0, [0, 2, 6]], [1, [4, 3, 4]]), fov=keys([0, 30], [1, 50]))
    return [
        [spray(size=0.4), GRAVITY, node("plane_collider", visible=True), node("meshes", mesh="cone")],
        [
            spray("smoke", size=1, rate=20),
            node("sprites", blend="alpha", texture="smoke", lit=True, shadow=0),
        ],
        [
            node(
                "backdrop",
                shape="box",
                position=keys([0, [-2, 0.5, 0]], [1, [-1, 1, -2]]),
                rotation=[10, 30, 0],
            )
        ],
        [node("light", position=[1, 1, 1], intensity=keys([0, 0], [1, 9]))],
        [camera],
        [node("picture", tone_mapping="filmic", exposure=keys([0, 0], [1, 1]))],
    ]


def test_keyframed_cameras_lights_and_scenery_play(played, tmp_path):
    effect = short(*moving_stage())
    for number, seen in zip([15, 50], played(effect, [3, 10], size=SIZE, fps=12), strict=True):
        assert difference(drawn(sl.Simulation(effect).seek(number)), seen.picture, tmp_path) < 1.5


def test_a_moved_scene_looks_the_same_from_its_own_camera(played, tmp_path):
    effect = short(*moving_stage())
    basis = "Basis.from_euler(Vector3(1, 2, 3)).scaled(Vector3.ONE * 3)"
    moving = f"effect.transform = Transform3D({basis}, Vector3(9, -4, 2))"
    (seen,) = played(effect, [4], size=SIZE, fps=6, each_frame=f"if frame == -1: {moving}")
    assert difference(drawn(sl.Simulation(effect).seek(40)), seen.picture, tmp_path) < 1.5


def test_a_placed_effect_is_moved_and_delayed(played, tmp_path):
    sl.save(CASES["children"], inner := tmp_path / "inner.json")
    placing = {"position": keys([0, [0, 0, 0]], [1, [2, 1, 0]]), "rotation": [20, 0, 70], "scale": 1.5}
    effect = short([node("effect", "copy", file=str(inner), start=0.2, **placing)])
    (seen,) = played(effect, [11], fps=12)
    assert_alike(sl.Simulation(effect).seek(55), seen.particles)


def test_it_works_in_a_folder_of_a_game_and_leaves_its_camera_in_charge(godot, tmp_path):
    effect = short([spray(), SPRITES], [node("camera")])
    export(effect, tmp_path / "some folder" / "fire.tscn")
    (tmp_path / "game.tscn").write_text(
        '[gd_scene format=3]\n[ext_resource type="PackedScene" path="res://some folder/fire.tscn" id="1"]\n'
        '[node name="Game" type="Node3D"]\n[node name="Fire" parent="." instance=ExtResource("1")]\n'
        '[node name="Eye" type="Camera3D" parent="."]\nposition = Vector3(0, 1, 5)\n'
    )
    check = 'if frame == 20: assert(effect.get_viewport().get_camera_3d().name == "Eye")'
    (seen,) = play(godot, tmp_path, "game.tscn", [30], each_frame=check)
    assert_alike(sl.Simulation(effect).seek(30), seen.particles)


@pytest.mark.parametrize("method", ["mobile", "gl_compatibility"])
def test_the_other_renderers_draw_the_same_particles(method, played, tmp_path):
    """Compatibility blends in sRGB, so only what is opaque can be expected to match."""
    solid = {"blend": "alpha", "texture": "square"}
    effect = CASES["children"].with_node("camera", "camera").with_param("streaks", "texture", "square")
    for name, value in solid.items():
        effect = effect.with_param("sprites", name, value)
    effect = effect.with_param("streaks", "intensity", 0)
    effect = effect.with_node("picture", "picture", background="#000")  # Mobile has few bits for dark greys
    (seen,) = played(effect, [25], size=SIZE, fps=30, method=method)
    number = 44 if method == "gl_compatibility" else 50  # it starts its particles three frames later
    ours, empty = (drawn(sl.Simulation(effect).seek(each)) for each in (number, 0))
    assert difference(ours, seen.picture, tmp_path) < 0.25 * difference(ours, empty)
