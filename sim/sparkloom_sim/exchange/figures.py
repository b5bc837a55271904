"""A layer as plain geometry. On the screen the shaders work this out, so the two must change together."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.exchange.rowwise import Gathered, rowwise
from sparkloom_sim.expr.maths import cos_turns, exp, fraction, log, sign, sin_turns
from sparkloom_sim.expr.trace import ONE, ZERO, Expr, choose, maximum, sqrt
from sparkloom_sim.expr.vectors import Vec3, mix, select
from sparkloom_sim.runtime.bands import bands_of, ramps
from sparkloom_sim.runtime.frame import Layer

Floats = NDArray[np.float32]
Turns = NDArray[np.float32]  # unit quaternions, as rows of x, y, z and w
_Turn = tuple[Expr, Expr, Expr, Expr]


def intensities(layer: Layer) -> Floats:
    if "drawn.intensity" in layer.attributes:
        return layer.particles.attribute("drawn.intensity")
    return np.full(len(layer.particles), layer.params.get("intensity", 1), np.float32)


def roughness(params: Mapping[str, Any]) -> float:
    """For other tools' materials."""
    return 1 - 0.8 * float(params["gloss"])


def linear(colours: NDArray[Any]) -> Floats:
    """Rows of sRGB, with or without alpha, as rows of linear light."""
    return rowwise(_linear, *colours.T[:3])


def mesh_stretches(layer: Layer, size: Floats | float = 1) -> Floats:
    """A mesh particle's length along each of its own axes, for that size. See solids.vert."""
    chance = layer.particles.attribute("drawn.chance")
    return rowwise(_stretched, *chance.T, *layer.params["scale"], layer.params["variety"], size)


def mesh_turns(layer: Layer) -> Turns:
    """See solids.vert."""
    particles, facing = layer.particles, layer.params["facing"]
    if facing == "velocity":
        return rowwise(_aimed, particles.rotation, *particles.velocity.T)
    if facing == "tumble":
        return rowwise(_tumbled, particles.rotation, *particles.attribute("drawn.chance").T)
    return rowwise(_spun, particles.rotation)


def sprite_turns(layer: Layer) -> Turns:
    return rowwise(_spun, layer.particles.rotation)[:, [0, 2, 1, 3]]  # about Z


def _linear(*channels: Expr) -> list[Expr]:
    return [
        choose(value <= 0.04045, maximum(value, 0) / 12.92, exp(log((value + 0.055) / 1.055) * 2.4))
        for value in channels
    ]


def _stretched(*given: Expr) -> list[Expr]:
    chance, scale, variety = given[:3], given[3:6], given[6] * math.log(2)
    return [
        given[7] * (side * exp(variety * (2 * fraction(luck * 131) - 1)))
        for luck, side in zip(chance, scale, strict=True)
    ]


def _spun(degrees: Expr) -> _Turn:
    """About Y."""
    return ZERO, sin_turns(degrees / 720), ZERO, cos_turns(degrees / 720)


def _aimed(degrees: Expr, x: Expr, y: Expr, z: Expr) -> _Turn:
    return _after(_taking_y_to(x, y, z), _spun(degrees))


def _tumbled(degrees: Expr, *chance: Expr) -> _Turn:
    return _after(_aimed(degrees, *chance), _taking_y_to(*(fraction(luck * 57) - 0.5 for luck in chance)))


def _taking_y_to(x: Expr, y: Expr, z: Expr) -> _Turn:
    """It keeps X level. A zero direction is up."""
    (sin_yaw, cos_yaw), (sin_tilt, cos_tilt) = _halved(x, z), _halved(sqrt(x * x + z * z), y)
    return cos_yaw * sin_tilt, sin_yaw * cos_tilt, -sin_yaw * sin_tilt, cos_yaw * cos_tilt


def _halved(y: Expr, x: Expr) -> tuple[Expr, Expr]:
    """The sine and cosine of half of atan2(y, x)."""
    wide = sqrt(x * x + y * y) + abs(x)
    tangent = abs(y) / maximum(wide, 1e-30)
    larger = 1 / sqrt(1 + tangent * tangent)
    smaller = tangent * larger
    return choose(x < 0, larger, smaller) * sign(y), choose(x < 0, smaller, larger)


def _after(second: _Turn, first: _Turn) -> _Turn:
    (a, b, c, d), (x, y, z, w) = second, first
    return (
        d * x + a * w + b * z - c * y,
        d * y + b * w + c * x - a * z,
        d * z + c * w + a * y - b * x,
        d * w - a * x - b * y - c * z,
    )


class Strips(NamedTuple):
    """Lines through space. All but `counts` have a row for each corner."""

    counts: NDArray[np.intp]  # of corners in each line
    rows: NDArray[np.intp]  # the particle that a corner belongs to
    position: Floats
    velocity: Floats
    width: Floats
    colour: Floats  # sRGB with straight alpha


def trail_strips(layer: Layer) -> Strips:
    """Head first. Corners lie evenly in time on a cubic through the remembered places. See strips.glsl."""
    particles, params, count = layer.particles, layer.params, len(layer.particles)
    history = [particles.attribute(f"drawn.history.{index}") for index in range(params["points"] + 2)]
    padded = (particles.position, particles.position, *history, history[-1], history[-1])
    places = np.stack([each.T for each in padded], axis=1).reshape(3, -1)
    along = np.linspace(0, 1, params["points"] * 3 // 2 + 1, dtype=np.float32)
    age, ticks = particles.age[:, None], particles.attribute("drawn.ticks")[:, None]
    since = (age / params["interval"] - ticks).clip(0, 1)  # times are in intervals
    back = along * (np.minimum(params["length"], age) / params["interval"]) - since
    place = np.floor(back)
    place[:, 0] = -1  # the particle itself; 0 is the newest place that it remembers
    rows = np.arange(count)
    newest = (place.astype(np.intp) * count + (rows + count)[:, None]).ravel()
    nearby = [Gathered(axis[step * count :], newest) for step in range(4) for axis in places]
    timing = place.ravel(), back.ravel(), since.repeat(len(along)), ticks.repeat(len(along))
    corners = rowwise(_on_trail, *timing, params["interval"], *nearby)
    corners[:: len(along), 3:] = particles.velocity
    width, colour = ramps(layer, along)
    return Strips(
        np.full(count, len(along)),
        rows.repeat(len(along)),
        corners[:, :3],
        corners[:, 3:],
        (particles.size.clip(0)[:, None] * width).ravel(),
        (particles.colour.T[:, :, None] * colour.T[:, None]).reshape(4, -1).T,
    )


def _on_trail(place: Expr, back: Expr, since: Expr, ticks: Expr, interval: Expr, *nearby: Expr) -> list[Expr]:
    """A corner's position and velocity, from the four places round it."""
    newer, start, end, older = (Vec3(*nearby[first : first + 3]) for first in range(0, 12, 3))
    is_head, chord = place < 0, end - start
    span = choose(is_head, since, ONE)
    part = choose(is_head, (back + since) / maximum(since, 1e-6), back - place)
    onwards = select(
        place + 1 >= ticks, chord * (1 / maximum(span, 1e-6)), older - end
    )  # none before its birth
    start_slope = select(
        is_head, chord + onwards * (1 - since), (end - newer) * (1 / (1 + choose(place < 1, since, ONE)))
    )
    end_slope = (chord + onwards) * (1 / (span + 1))
    lean = mix(start_slope * span - chord, chord - end_slope * span, part)
    return [
        *(start + (chord + lean * (1 - part)) * part),
        *(mix(start_slope, end_slope, part) * (-1 / interval)),
    ]


def ribbon_strips(layer: Layer) -> Strips:
    """Oldest first. A particle that is joined to no other is left out."""
    particles, bands = layer.particles, bands_of(layer)
    counts = np.diff(np.flatnonzero(~bands.joined), prepend=-1)
    kept = np.flatnonzero((counts > 1).repeat(counts))
    rows = kept if bands.rows is None else bands.rows[kept]
    width, colour = ramps(layer, bands.along[kept])
    return Strips(
        counts[counts > 1],
        rows,
        particles.position[rows],
        particles.velocity[rows],
        particles.size[rows].clip(0) * width,
        particles.colour[rows] * colour,
    )
