"""What an imported emitter needs round it: a timeline, a camera, its blending, and a note of what changed."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.document import Effect
from sparkloom_sim.exchange.importing.sketch import COLUMN
from sparkloom_sim.geometry.assets import load_image
from sparkloom_sim.runtime.frame import Particles
from sparkloom_sim.runtime.simulation import Simulation

USUAL_SECONDS, MOST_SECONDS = 5, 60
PROBES, MOMENTS = 1500, 24
CROPPED = 0.0005  # the share of what is drawn that may lie beyond each edge
FILL = 0.9  # of the picture's height


def staged(effect: Effect, longest_life: float, warnings: Sequence[str]) -> Effect:
    stop = effect.node("emitter").params["stop"]
    seconds = max(USUAL_SECONDS, 2 * longest_life) if stop is None else stop + longest_life
    duration = min(max(math.ceil(seconds * 10 - 1e-6) / 10, 0.1), MOST_SECONDS)
    effect = effect.with_setting("duration", duration)
    (x, y), height = _bounds(effect, min(longest_life, duration))
    right = max(node.at[0] for node in effect.nodes if node.at)
    effect = effect.with_node(
        "camera", "camera", (right + COLUMN, 0),
        projection="orthographic", position=(x, y, max(10, height)), target=(x, y, 0), height=height,
    )  # fmt: skip
    effect = effect.with_node("picture", "picture", (right + 2 * COLUMN, 0), blending="srgb")
    if not warnings:
        return effect
    text = "\n\n".join(["Changed on import:", *(warning[0].upper() + warning[1:] for warning in warnings)])
    lines = sum(len(line) // 80 + 1 for line in text[:4000].split("\n"))
    tall = 44 + 16 * lines
    return effect.with_node(
        "import_notes", "note", (0, -tall - 24), text=text[:4000], width=3 * COLUMN - 32, height=tall
    )


def _bounds(effect: Effect, seconds: float) -> tuple[list[float], float]:
    """The centre and side of a square that holds the particles. One burst shows all that they can do."""
    for name, value in {"rate": 0, "burst": PROBES, "repeat": None, "stop": None, "cap": None}.items():
        effect = effect.with_param("emitter", name, value)
    fps = min(max(MOMENTS / max(seconds, 1e-3), 4), 1000)
    simulation = Simulation(effect.with_setting("fps", fps), "numpy", memory_budget=0)
    numbers = np.unique(np.linspace(0, seconds * fps, MOMENTS).round())
    discs = np.concatenate([_discs(simulation.seek(int(number))["emitter"]) for number in numbers])
    discs = discs[np.isfinite(discs).all(axis=1) & (discs[:, 3] > 0)]
    if not len(discs):
        return [0, 0], 4
    places, radii, weights = discs[:, :2], discs[:, 2:3] * _stretch(effect), discs[:, 3]
    low, high = (
        np.quantile(edges, share, axis=0, weights=weights, method="inverted_cdf").clip(-1e8, 1e8)
        for edges, share in ((places - radii, CROPPED), (places + radii, 1 - CROPPED))
    )
    side = max(math.ceil((high - low).max() / FILL * 10) / 10, 0.1)
    return [round(float(part), 2) + 0.0 for part in (low + high) / 2], side


def _discs(particles: Particles) -> NDArray[np.float64]:
    """Rows of x, y, radius, and how much each shows."""
    size = particles.size.astype(float)
    return np.column_stack([particles.position[:, :2], size / 2, size * particles.colour[:, 3]])


def _stretch(effect: Effect) -> float:
    """How many widths tall a sprite is, if more than one."""
    params = effect.node("draw").params
    if params["texture"] == "soft":
        return 1
    height, width, _ = load_image(params["texture"]).shape
    return float(max(1, params["aspect"] * (height / params["rows"]) / (width / params["columns"])))
