"""Runs scenes in Godot, and brings back its pictures and its particles."""

import base64
import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image


class Played(NamedTuple):
    picture: np.ndarray
    particles: dict  # by node: a row of x, y, z, size, red, green, blue and alpha for each that shows


def play(godot, folder, scene, frames, *, size=(320, 180), fps=60, each_frame="", method="forward_plus"):
    """`each_frame` is GDScript, with `effect` and `frame`. Frame −1 comes before the first that shows."""
    case = {
        "name": "seen",
        "scene": f"res://{scene}",
        "frames": list(frames),
        "size": size,
        "fps": fps,
        "each_frame": each_frame,
        "probes": method == "forward_plus",
    }
    # Godot would otherwise bend the length of frames towards its physics ticks.
    (folder / "project.godot").write_text("config_version=5\n[physics]\ncommon/physics_jitter_fix=0.0\n")
    (folder / "cases.json").write_text(json.dumps([case]))
    shutil.copy(Path(__file__).with_suffix(".gd"), folder / "player.gd")
    options = f"--audio-driver Dummy --fixed-fps {fps} --rendering-method {method} --resolution 64x64"
    done = subprocess.run(
        ["xvfb-run", "-a", "timeout", "500", godot, *options.split(), "--script", "player.gd"],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    said = done.stdout + done.stderr
    assert done.returncode == 0, said[-4000:]
    assert "ERROR" not in said, said[max(said.index("ERROR") - 1000, 0) :][:4000]
    return [_read(folder / f"seen_{frame}") for frame in frames]


def _read(stem):
    probes = stem.with_suffix(".json")
    encoded = json.loads(probes.read_text()) if probes.exists() else {}
    with Image.open(stem.with_suffix(".png")) as image:
        return Played(np.array(image.convert("RGB")), {name: _rows(text) for name, text in encoded.items()})


def _rows(text):
    parts = np.round(np.frombuffer(base64.b64decode(text), np.float32) * 2048).astype(np.uint32)
    low, middle, high = parts.reshape(-1, 3).T
    rows = (low | middle << 11 | high << 22).view(np.float32).reshape(-1, 8)
    return rows[rows[:, 7] > 0]
