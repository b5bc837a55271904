"""Imports against Pixi's own particle-emitter: count, spread, size, rotation and colour over time."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sparkloom_sim as sl
from exchange.importing.sources import over_life, picture, pixi

RUNS = 20
COLUMNS = ("x", "y", "width", "cosine", "sine", "red", "green", "blue", "alpha")
LIVES = {"lifetime": {"min": 0.4, "max": 0.9}}
CASES = {
    "capped": {
        "maxParticles": 60, "speed": {"start": 300, "end": 20}, "startRotation": {"min": 0, "max": 90},
    },
    "rectangle": {
        "spawnType": "rect", "spawnRect": {"x": -40, "y": 10, "w": 200, "h": 30}, "pos": {"x": 30, "y": -50},
        "speed": {"start": 200, "end": 200, "minimumSpeedMultiplier": 0.3}, "noRotation": True,
        "startRotation": {"min": 60, "max": 80}, "rotationSpeed": {"min": 10, "max": 90},
        "scale": {"start": 1, "end": 0.2, "minimumScaleMultiplier": 0.4}, "rotationAcceleration": 200,
    },
    "top speed": {
        "speed": {"start": 100, "end": 0}, "acceleration": {"x": 300, "y": 900}, "maxSpeed": 350,
        "startRotation": {"min": 200, "max": 300}, "spawnChance": 0.5,
    },
    "waves": {
        "spawnType": "burst", "particlesPerWave": 5, "particleSpacing": 25, "angleStart": 200,
        "frequency": 0.13, "emitterLifetime": 0.7, "speed": {"start": 150, "end": 400},
    },
    "scattered waves": {
        "spawnType": "burst", "particlesPerWave": 20, "particleSpacing": 0, "frequency": 0.13,
        "speed": {"start": 150, "end": 150}, "maxParticles": 70,
    },
    "lists": {
        "alpha": over_life((0, 0), (0.2, 1), (1, 0.1)), "speed": over_life((0, 400), (0.3, 50), (1, 200)),
        "color": over_life((0, "ff0000"), (0.4, "00ff80"), (0.7, "0000ff"), (1, "ffffff"), isStepped=True),
        "scale": over_life((0, 0.1), (0.5, 2), (1, 1)), "minimumScaleMultiplier": 0.5,
        "ease": [{"s": 0, "cp": 0.6, "e": 0.8}, {"s": 0.8, "cp": 0.9, "e": 1}],
        "spawnType": "ring", "spawnCircle": {"x": 20, "y": 0, "r": 90, "minR": 30},
        "startRotation": {"min": 70, "max": 110},
    },
    "path": {
        "extraData": {"path": "cos(x / 30) * 40 + pow(x, 2) / 400"}, "speed": {"start": 300, "end": 100},
        "startRotation": {"min": 10, "max": 40},
    },
}  # fmt: skip
SAMPLES = [
    path
    for folder in filter(None, [os.environ.get("SPARKLOOM_SAMPLES")])
    for path in sorted(Path(folder, "pixi").rglob("*.json"))
]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


def texture_widths(source):
    """By name, in the file's order."""
    widths = {}
    for behaviour in json.loads(source.read_text()).get("behaviors", []):
        for name in behaviour["config"].get("textures", []):
            with Image.open(source.parent / name) as image:
                widths[name] = image.width
    return widths or {"art": 40}


def in_pixi(node_modules, source, frames):
    given = {"config": json.loads(source.read_text()), "art": ["art"], "widths": texture_widths(source)}
    done = subprocess.run(
        ["node", Path(__file__).with_name("pixi_player.js")],
        input=json.dumps(given | {"frames": frames, "runs": RUNS}),
        env=os.environ | {"NODE_PATH": str(node_modules)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return [np.reshape(rows, (-1, len(COLUMNS))) for rows in json.loads(done.stdout)]


def as_pixi_has_it(effect, particles, widths):
    draw, turn = effect.node("draw").params, np.radians(particles.rotation)
    if draw["facing"] == "velocity":
        turn = turn + np.arctan2(particles.velocity[:, 1], particles.velocity[:, 0]) - np.pi / 2
    width = particles.size * 100
    if draw["columns"] > 1:  # each tile has its image in the middle, with clear sides
        width = width * (widths / widths.max())[particles.attribute("drawn.tile").astype(int)]
    x, y, _ = particles.position.T * 100
    return np.column_stack([x, -y, width, np.cos(turn), -np.sin(turn), particles.colour])


def compare(node_modules, source, tmp_path):
    (tmp_path / "art.png").write_bytes(picture(size=(40, 40)))
    textures = [] if "behaviors" in json.loads(source.read_text()) else [tmp_path / "art.png"]
    effect, _ = sl.import_effect(source, textures=textures)
    last = min(effect.settings.last_frame, 240)
    frames = [round(last * share) + 1 for share in (0.05, 0.13, 0.3, 0.55)]
    ours = [[] for _ in frames]
    simulation, widths = sl.Simulation(effect, threads=1), np.array([*texture_widths(source).values()])
    for seed in range(RUNS):
        simulation.update(effect.with_setting("seed", seed))
        for rows, frame in zip(ours, frames, strict=True):
            rows.append(as_pixi_has_it(effect, simulation.seek(frame).layers[0].particles, widths))
    for frame, rows, theirs in zip(frames, ours, in_pixi(node_modules, source, frames), strict=True):
        mine = np.concatenate(rows)
        noise = 4 * np.std(list(map(len, rows))) * np.sqrt(2 / RUNS)
        count = pytest.approx(len(theirs) / RUNS, rel=0.03, abs=max(1, noise))
        assert len(mine) / RUNS == count, f"count at frame {frame}"
        assert len(theirs)
        # Pixi moves a particle at the speed that it has at the end of each step, and so is a little off.
        reach = np.hypot(*theirs[:, :2].T).mean()
        slack = np.array([0.04 * reach, 0.04 * reach, 0.01 * theirs[:, 2].mean(), *[0.02] * 6])
        allowed = slack + 5 * theirs.std(axis=0) / np.sqrt(len(theirs))
        for measure in (np.mean, np.std):
            found, wanted = measure(mine, axis=0), measure(theirs, axis=0)
            wrong = {
                COLUMNS[at]: (found[at], wanted[at]) for at in np.flatnonzero(abs(found - wanted) > allowed)
            }
            assert not wrong, f"{measure.__name__} at frame {frame}"


@pytest.mark.parametrize("name", CASES)
def test_each_feature_plays_as_in_pixi(node_modules, tmp_path, name):
    compare(node_modules, pixi(tmp_path / "it.json", **LIVES | CASES[name]), tmp_path)


@pytest.mark.parametrize("source", SAMPLES, ids=lambda path: path.stem)
def test_a_real_file_plays_as_in_pixi(node_modules, tmp_path, source):
    compare(node_modules, source, tmp_path)
