"""Choosing a view, and a moment, that show an effect well."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sparkloom_render.view import CLOSEST, Floats, View, as_point
from sparkloom_sim import Frame, Particles, Simulation

MOST_SAMPLES = 1000  # for each layer of a frame, so that a dense moment does not outvote a sparse one
FAINTEST_ALPHA = 0.004
STRAY_DISTANCE = 5.0  # in radii of the ball that holds nine particles in ten
CROPPED = 0.001  # the share of particles that may lie beyond each edge
FILL = 0.88  # of the picture's width or height

SHORTEST_GAP = 0.1  # seconds between sampled frames
GAP_GROWTH = 0.08  # later gaps are this fraction of the time so far
WORK_BUDGET = 3e8  # particle steps; counted rather than timed, so that every machine finds the same view
STEP_OVERHEAD = 20_000  # what an empty step costs, in particles


def fit_view(frames: Iterable[Frame], aspect: float) -> View:
    """A view that frames the visible particles of all these frames. `aspect` is width over height."""
    view = View()
    samples = [_sample(particles) for frame in frames for particles in _shown(frame)]
    balls = np.concatenate([np.empty((0, 4)), *samples])
    if not len(balls):
        return view
    balls = _without_strays(balls)
    across, depth, radius = balls[:, :3] @ view.axes[:2].T, balls[:, :3] @ view.axes[2], balls[:, 3:]

    # Each edge of the picture is a plane through the eye. Slide all four in until they touch the particles.
    slope = np.array([aspect, 1]) * view.half_height * FILL
    reach = radius + depth[:, None] * slope
    high = np.quantile(reach + across, 1 - CROPPED, axis=0, method="higher")
    low = np.quantile(reach - across, 1 - CROPPED, axis=0, method="higher")
    middle_depth = np.median(depth)
    distance = max(np.max((high + low) / (2 * slope)) - middle_depth, CLOSEST)
    target = np.append((high - low) / 2, middle_depth) @ view.axes
    return replace(view, position=as_point(target + view.axes[2] * distance), target=as_point(target))


def effect_view(simulation: Simulation, aspect: float) -> View:
    """A view that frames the effect over its timeline."""
    return fit_view(_survey(simulation), aspect)


def showcase_frame(simulation: Simulation) -> int:
    """A frame in the middle of the time when the effect is busy."""
    counts = {round(frame.number): frame.count for frame in _survey(simulation)}
    busy = [number for number, count in counts.items() if 2 * count >= max(counts.values())]
    return busy[len(busy) // 2]


def _survey(simulation: Simulation) -> Iterator[Frame]:
    """Frames along the timeline. A very long or heavy effect is judged by its start."""
    settings = simulation.effect.settings
    number, work = 0, 0
    while True:
        frame = simulation.seek(number)
        yield frame
        gap = max(1, round(SHORTEST_GAP * settings.fps), round(GAP_GROWTH * number))
        if work or frame.count:  # the wait for the first particle is free
            work += (frame.count + STEP_OVERHEAD) * gap * settings.substeps
        if number == settings.last_frame or work > WORK_BUDGET:
            return
        number = min(number + gap, settings.last_frame)


def _shown(frame: Frame) -> list[Particles]:
    """What is drawn, or what would be if the graph had a renderer."""
    return [layer.particles for layer in frame.layers] or list(frame.values())


def _sample(particles: Particles) -> Floats:
    """Rows of x, y, z and radius."""
    rows = np.linspace(0, len(particles) - 1, min(len(particles), MOST_SAMPLES)).astype(int)
    balls = np.column_stack([particles.position[rows], np.abs(particles.size[rows]) / 2]).astype(float)
    visible: Floats = balls[np.isfinite(balls).all(axis=1) & (particles.colour[rows, 3] >= FAINTEST_ALPHA)]
    return visible


def _without_strays(balls: Floats) -> Floats:
    distance = np.linalg.norm(balls[:, :3] - np.median(balls[:, :3], axis=0), axis=1)
    core = np.quantile(distance + balls[:, 3], 0.9, method="higher")
    kept: Floats = balls[distance <= STRAY_DISTANCE * core]
    return kept
