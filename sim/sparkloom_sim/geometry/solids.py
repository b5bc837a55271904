"""One rigid body: its shape, and the particles that stand for it."""

from __future__ import annotations

from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim.geometry.facets import ring_triangles
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.geometry.steady import first_greatest

Array: TypeAlias = NDArray[Any]

THINNEST = 1e-3  # m
BOX, CYLINDER, FIELD = range(3)  # a box with no width is a capsule, and one with no size a sphere
CELLS = 24  # along each side of a field of distances
RIM_SITES = 12
_ROUNDING = 0.025  # of a body's middle side: how round its edges feel
_MOST_ALONG = 9  # sites

# A shape, for its distances: a core, and all that is within `rounding` of it.
SOLID = np.dtype(
    [
        ("kind", "i8"),
        ("half", "f8", 3),  # the size of its core, or of its field
        ("rounding", "f8"),
        ("taper", "f8"),  # what each metre up the core adds to that
        ("field", "i8"),  # where its distances begin
        ("bound", "f8"),  # a radius that holds it
        ("reach", "f8"),  # how far from the nearest ball something can touch it
    ]
)


class Solid(NamedTuple):
    """One body, in its own coordinates."""

    shape: Array  # one SOLID
    places: Array  # of its sites. The first three are far from a line
    radii: Array  # of the ball round each. Zero for one that only carries mass
    shares: Array
    corners: Array  # (triangles, 3, 3)
    field: Array = np.zeros(0, np.float32)


def solid(shape: dict[str, Any], balls: Array, radii: ArrayLike, inner: Array, corners: Array) -> Solid:
    """`inner` sites only carry mass. Until it is `balanced`, all carry the same."""
    places = np.concatenate([balls, inner])
    sizes = np.concatenate([np.broadcast_to(radii, len(balls)), np.zeros(len(inner))])
    first = first_greatest(np.linalg.norm(places - places.mean(axis=0), axis=1))
    second = first_greatest(np.linalg.norm(places - places[first], axis=1))
    third = first_greatest(
        np.linalg.norm(np.cross(places - places[first], places[second] - places[first]), axis=1)
    )
    order = list(dict.fromkeys([first, second, third, *range(len(places))]))
    record = np.zeros(1, SOLID)
    bound = max(np.linalg.norm(corners, axis=2).max(), (np.linalg.norm(places, axis=1) + sizes).max())
    for name, value in (shape | {"bound": bound}).items():
        record[name] = np.float32(value)
    return Solid(record, places[order], sizes[order], np.full(len(places), 1 / len(places)), corners)


def balanced(body: Solid, centre: Array, spread: Array) -> Solid:
    """With the evenest shares that give its mass this centre and covariance, or the nearest that it can."""
    sizes, axes = np.linalg.eigh(spread)
    points = (body.places - centre) @ axes / np.sqrt(np.maximum(sizes, sizes[2] * 1e-12))
    products = (points[:, :, None] * points[:, None] - np.eye(3))[:, *np.triu_indices(3)]
    errors, pulls = np.column_stack([points, products]), np.zeros(9)
    for _ in range(60):
        shares = np.exp((logs := errors @ pulls) - logs.max())
        shares /= shares.sum()
        mean = shares @ errors
        curvature = (errors.T * shares) @ errors - np.outer(mean, mean) + np.eye(9) * 1e-4
        step = np.linalg.solve(curvature, mean + pulls * 1e-4)
        pulls -= step / max(np.ptp(errors @ step) / 2, 1)
    shares = np.maximum(shares, 1e-4 / len(shares))
    return body._replace(shares=shares / shares.sum())


def moments(corners: Array) -> tuple[float, Array, Array]:
    """The volume inside closed triangles, its centre, and its covariance."""
    volumes, sums = np.linalg.det(corners) / 6, corners.sum(axis=1)
    volume, points = volumes.sum(), np.concatenate([corners, sums[:, None]], axis=1)
    centre = volumes @ sums / 4 / volume
    second = np.einsum("n,nki,nkj->ij", volumes, points, points) / 20 / volume
    return float(volume), centre, second - np.outer(centre, centre)


def filled(shape: dict[str, Any], balls: Array, radii: ArrayLike, corners: Array) -> Solid:
    """A convex solid, of even density."""
    _, centre, spread = moments(corners)
    signs = np.array([(0, 0, 0), (1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
    inner = centre + signs * np.sqrt(spread.diagonal()) * 1.15
    return balanced(solid(shape, balls, radii, inner, corners), centre, spread)


def rounded_box(half: ArrayLike, rounding: float, corners: Array, taper: float = 0) -> Solid:
    """`half` is the size of its core."""
    sides = 2 * np.asarray(half, float)
    spacing = max(np.median(sides) / 2, sides.max() / (_MOST_ALONG - 1), 2 * rounding)
    counts = np.ceil(sides / spacing - 1e-3).astype(int) + 1
    cells = np.array(list(product(*map(range, counts))))
    cells = cells[((cells == 0) | (cells == counts - 1)).any(axis=1)]
    steps = sides / np.maximum(counts - 1, 1)
    balls = (cells - (counts - 1) / 2) * steps
    shape = {"kind": BOX, "half": half, "rounding": rounding, "taper": taper, "reach": 0.75 * steps.max()}
    return filled(shape, balls, rounding + taper * balls[:, 1], corners)


def lathed(radii: Array, heights: Array, sides: int) -> Array:
    """Triangles round Y, from a profile that runs upwards."""
    angles = np.arange(sides + 1) % sides * (2 * np.pi / sides)
    out, up = np.round(radii, 12)[:, None], heights[:, None]
    grid = np.stack(np.broadcast_arrays(out * np.sin(angles), up, out * np.cos(angles)), axis=2)
    corners = ring_triangles(grid)
    return corners[(corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)]  # type: ignore[no-any-return]


def capsule(radius: float, height: float, sides: int) -> Array:
    angles = np.linspace(0, np.pi / 2, sides // 4 + 1)
    out, up = radius * np.cos(angles), radius * np.sin(angles) + height / 2
    return lathed(np.r_[out[::-1], out], np.r_[-up[::-1], up], sides)


@lru_cache(maxsize=8)
def primitive(shape: str, radius: float, height: float, extent: tuple[float, ...]) -> Solid:
    if shape == "box":
        sides = np.maximum(np.abs(extent), THINNEST)
        rounding = min(float(np.median(sides)) * _ROUNDING, sides.min() / 4)
        return rounded_box(
            sides / 2 - rounding, rounding, particle_model("cube")[:, :3].reshape(-1, 3, 3) * sides
        )
    if shape != "cylinder":
        straight = height if shape == "capsule" else 0
        return rounded_box((0, straight / 2, 0), radius, capsule(radius, straight, 32))
    rounding = min(2 * radius * _ROUNDING, height / 4)
    out, top = radius - rounding, height / 2 - rounding
    levels = np.linspace(-top, top, min(int(np.ceil(top / radius)) + 1, _MOST_ALONG))
    angles = np.arange(RIM_SITES) * (2 * np.pi / RIM_SITES)
    rims = [(out * np.sin(angle), level, out * np.cos(angle)) for level in levels for angle in angles]
    reach = 0.75 * max(levels[1] - levels[0], out)
    core = {"kind": CYLINDER, "half": (out, top, out), "rounding": rounding, "reach": reach}
    corners = lathed(np.array([0, radius, radius, 0]), np.array([-1, -1, 1, 1]) * height / 2, 48)
    return filled(core, np.array([*rims, (0, -top, 0), (0, top, 0)]), rounding, corners)
