"""Vertex-animation textures, read as a vertex shader would. tests/readers plays them in Godot."""

import json

import numpy as np
import OpenEXR
import pytest
import trimesh

import sparkloom_sim as sl
from building import between, effect, node, one
from sparkloom_sim.exchange.vat.baking import Slots

JET = node("emitter", rate=90, position=[100.03, 0, 0], lifetime=between(0.1, 0.5), size=between(0.1, 0.2))
TWO = effect(
    [JET, node("sprites")], [one("rock", burst=3, speed=1, spread=90), node("meshes")], fps=20, duration=1
)


def test_the_mesh_reads_each_frame_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr("sparkloom_sim.exchange.vat.baking.LONGEST_SIDE", 24)
    sl.export(TWO, tmp_path / "a.exr", frames=range(8, 20), backend="numpy")
    told = json.loads((tmp_path / "a_vat.json").read_text())
    pixels = OpenEXR.File(str(tmp_path / told["textures"]["position"])).channels()["RGBA"].pixels
    meshes, simulation = (
        trimesh.load(tmp_path / told["mesh"], process=False).geometry,
        sl.Simulation(TWO, "numpy"),
    )
    assert (told["first_frame"], told["frames"], told["rows_per_frame"]) == (8, 12, 2)
    for layer in told["layers"]:
        u, v = np.unique(meshes[layer["name"]].visual.uv, axis=0).T
        columns, rows = (u * told["width"]).astype(int), ((1 - v) * 2).astype(int)  # trimesh flips V
        for frame in range(12):
            texels, particles = (
                pixels[2 * frame + rows, columns],
                simulation.seek(8 + frame)[layer["emitter"]],
            )
            expected = np.column_stack([particles.position, particles.size])
            assert sorted(texels[texels[:, 3] > 0].tolist()) == sorted(expected.tolist())
            assert ((told["bounds"][0] < particles.position) & (particles.position < told["bounds"][1])).all()


def test_a_particle_keeps_its_slot_and_a_freed_slot_rests():
    random, slots, before, alive = np.random.default_rng(1), Slots(), {}, np.empty(0, np.int32)
    for frame in range(60):
        alive = random.permutation(
            [*alive[random.random(len(alive)) > 0.3], *range(frame * 6, frame * 6 + 6)]
        )
        now = dict(zip(alive.tolist(), slots.assign(alive).tolist(), strict=True))
        assert len(set(now.values())) == len(now)
        assert all(
            slot == before[id] if id in before else slot not in before.values() for id, slot in now.items()
        )
        before = now
    assert slots.count < 40


def test_the_effect_beside_it_is_not_replaced(tmp_path):
    sl.save(TWO, tmp_path / "a.json")
    sl.export(TWO, tmp_path / "a.exr", frames=range(2), backend="numpy")
    assert sl.load(tmp_path / "a.json") == TWO


@pytest.mark.parametrize(
    ("chain", "name", "frames", "message"),
    [
        ([one(burst=9000), node("sprites")], "a.exr", 16_000, "too many"),
        ([one(), node("sprites")], "a.exr", 20_000, "at most 16,384 frames"),
        ([one(), node("trails")], "a.exr", 2, "nothing to bake"),
        ([one(), node("sprites")], 'a".exr', 2, "Godot cannot import"),
    ],
)
def test_what_cannot_be_baked_is_refused_at_once(tmp_path, chain, name, frames, message):
    with pytest.raises(sl.ExportError, match=message):
        sl.export(effect(chain), tmp_path / name, frames=range(frames), backend="numpy")
    assert list(tmp_path.iterdir()) == []
