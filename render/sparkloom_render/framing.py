"""Choosing a view, and a moment, that show an effect well."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sparkloom_render.survey import survey
from sparkloom_render.view import CLOSEST, Floats, View, as_point
from sparkloom_sim import Frame, Simulation
from sparkloom_sim.geometry.skin import Floats as Column
from sparkloom_sim.runtime.joined import bodies_of

MOST_SAMPLES = 1000  # for each layer of a frame, so that a dense moment does not outvote a sparse one
FAINTEST_ALPHA = 0.004
STRAY_DISTANCE = 5.0  # in radii of the ball that holds nine particles in ten
CROPPED = 0.001  # the share of particles that may lie beyond each edge
FILL = 0.88  # of the picture's width or height


def fit_view(frames: Iterable[Frame], aspect: float, like: View | None = None) -> View:
    """A view that frames the visible particles of all these frames. `aspect` is width over height.

    It has the direction and lens of `like`.
    """
    view = like or View()
    samples = [_sample(*shown) for frame in frames for shown in _shown(frame)]
    balls = np.concatenate([np.empty((0, 4)), *samples])
    if not len(balls):
        return view
    balls = _without_strays(balls)
    edges = np.quantile(edges_touching(balls, view, aspect), 1 - CROPPED, axis=1, method="higher")
    return view_within(edges, float(np.median(balls[:, :3] @ view.axes[2])), view, aspect)


def edges_touching(balls: Floats, view: View, aspect: float, fill: float = FILL) -> Floats:
    """Each edge of the picture is a plane. This is how far out it must slide to clear each ball.

    `balls` are rows of x, y, z and radius. The result has the right and top edges, then the left and bottom.
    """
    across, depth, radius = balls[:, :3] @ view.axes[:2].T, balls[:, :3] @ view.axes[2], balls[:, 3:]
    reach = radius if view.orthographic else radius + depth[:, None] * _slope(view, aspect, fill)
    return np.array([reach + across, reach - across])


def view_within(edges: Floats, depth: float, view: View, aspect: float) -> View:
    """Moves the view until its edges are at least that far out. Its target is `depth` along its last axis."""
    high, low = edges
    distance = np.max((high + low) / (2 * _slope(view, aspect, FILL))) - (0 if view.orthographic else depth)
    distance = max(distance, CLOSEST)
    target = np.append((high - low) / 2, depth) @ view.axes
    return replace(view, position=as_point(target + view.axes[2] * distance), target=as_point(target))


def effect_view(simulation: Simulation, aspect: float) -> View:
    """A view that frames the effect over its timeline."""
    return fit_view(survey(simulation), aspect)


def showcase_frame(simulation: Simulation) -> int:
    """A frame in the middle of the time when the effect is busy."""
    return busy_frame(survey(simulation))


def busy_frame(surveyed: Iterable[Frame]) -> int:
    counts = {round(frame.number): frame.count for frame in surveyed}
    busy = [number for number, count in counts.items() if 2 * count >= max(counts.values())]
    return busy[len(busy) // 2]


def _slope(view: View, aspect: float, fill: float) -> Floats:
    return np.multiply([aspect, 1], view.half_height * fill)


def _shown(frame: Frame) -> Iterator[tuple[Column, Column, Column]]:
    """What is drawn, or what would be if the graph had a renderer: places, widths and colours."""
    for layer in frame.layers:
        particles, params = layer.particles, layer.params
        if layer.type == "surface" and (bodies := bodies_of(particles)):
            yield bodies.points, np.zeros(len(bodies.points), np.float32), bodies.colour
        yield (
            particles.position,
            particles.size * params.get("swell", max(1, params.get("aspect", 1))),
            particles.colour,
        )
    if not frame.layers:
        yield from ((particles.position, particles.size, particles.colour) for particles in frame.values())


def _sample(position: Column, width: Column, colour: Column) -> Floats:
    """Rows of x, y, z and radius."""
    rows = np.linspace(0, len(position) - 1, min(len(position), MOST_SAMPLES)).astype(int)
    balls = np.column_stack([position[rows], np.abs(width[rows]) / 2]).astype(float)
    visible: Floats = balls[np.isfinite(balls).all(axis=1) & (colour[rows, 3] >= FAINTEST_ALPHA)]
    return visible


def _without_strays(balls: Floats) -> Floats:
    distance = np.linalg.norm(balls[:, :3] - np.median(balls[:, :3], axis=0), axis=1)
    core = np.quantile(distance + balls[:, 3], 0.9, method="higher")
    kept: Floats = balls[distance <= STRAY_DISTANCE * core]
    return kept
