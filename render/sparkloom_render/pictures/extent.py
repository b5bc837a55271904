"""How far what is drawn reaches, with every particle counted, so that a flipbook can hold all of it."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.framing import FAINTEST_ALPHA, FILL, edges_touching, view_within
from sparkloom_render.view import Floats, View
from sparkloom_sim import Frame, Layer
from sparkloom_sim.runtime.joined import bodies_of
from sparkloom_sim.textures.sheets import Source

DROP_RIM = 0.6  # as in cells.glsl


def enclosing_view(frames: Iterable[Frame], aspect: float) -> View:
    """It has the direction and lens of the first frame's camera, if there is one."""
    like, edges, nearest, furthest = None, np.full((2, 2), -np.inf), -math.inf, math.inf
    for frame in frames:
        like = like or (View.of(frame.camera) if frame.camera else View())
        for balls in _balls(frame):
            edges = np.maximum(edges, edges_touching(balls, like, aspect, FILL).max(axis=1))
            depths = balls[:, :3] @ like.axes[2]
            nearest, furthest = max(nearest, depths.max()), min(furthest, depths.min())
    like = like or View()
    return view_within(edges, (nearest + furthest) / 2, like, aspect) if np.isfinite(edges).all() else like


def overflows(frame: Frame, view: View, aspect: float) -> bool:
    """Whether any visible particle reaches past an edge of the picture."""
    # The edges pass through the eye or, with no perspective, a fixed way from it.
    own = edges_touching(np.array([[*view.position, 0]]), view, aspect, 1)
    if view.orthographic:
        own += np.array([aspect, 1]) * view.half_height * view.distance
    return any((edges_touching(balls, view, aspect, 1) > own).any() for balls in _balls(frame))


def _balls(frame: Frame) -> Iterator[Floats]:
    """Batches of x, y, z and radius."""
    for layer in frame.layers:
        particles = layer.particles
        radii = np.abs(particles.size) * _reach(layer)
        if layer.params.get("style") == "hair" and layer.params["hairs"] > 1:
            radii += math.sqrt(3) * layer.params["spread"]
        if layer.type == "surface" and (bodies := bodies_of(particles)) and len(bodies.points):
            yield np.column_stack([bodies.points, np.zeros(len(bodies.points))])
        visible = np.flatnonzero((particles.colour[:, 3] >= FAINTEST_ALPHA) & np.isfinite(radii))
        for places in _places(layer) if len(visible) else ():
            balls = np.column_stack([places, radii])
            yield balls if len(visible) == len(balls) else balls[visible]


def _places(layer: Layer) -> Iterator[NDArray[Any]]:
    particles, params = layer.particles, layer.params
    yield particles.position
    if layer.type == "streaks":
        ahead = params["shutter"] * params["lead"]
        behind = np.minimum(params["shutter"] - ahead, particles.age)[:, None]
        yield particles.position + particles.velocity * ahead
        yield particles.position - particles.velocity * behind
    elif layer.type == "trails":
        yield from (particles.attribute(f"drawn.history.{place}") for place in range(params["points"]))


def _reach(layer: Layer) -> float:
    """In sizes, from a particle to the furthest part of what is drawn for it."""
    params = layer.params
    if params.get("pixels") is not None:
        return 0
    if layer.type == "sprites":
        source = Source.of(params)
        height = params["aspect"] * (source.aspect if source else 1)
        is_round = params["texture"] != "square" and (source is None or source.pixels is None)
        is_turned = params["facing"] != "camera" or layer.particles.rotation.any()
        half = math.hypot(1, height) / 2 if is_turned and not is_round else max(1, height) / 2
        return float(half + math.hypot(params["pivot_x"], params["pivot_y"] * height))
    if layer.type == "liquid":  # where drops crowd, the surface swells to their fields' whole reach
        return float(params["swell"] / 2 / DROP_RIM)
    if layer.type == "meshes":
        return float(math.hypot(*params["scale"]) / 2 * 2 ** params["variety"])
    return float(np.max(params["width"])) / 2 if "width" in params else 0.5
