"""Rigid bodies: the particles that stand for a solid, and the joints between solids."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.trace import Table
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.geometry.structure import Structure

Array: TypeAlias = NDArray[Any]

THINNEST = 1e-3  # m
MOST_SITES, MOST_FACES = 200_000, 2_000_000  # of one source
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

# Places and frames are in each body's own coordinates. A frame's first column is the axis.
JOINT = np.dtype(
    [
        ("one", "i8"),
        ("other", "i8"),
        ("place", "f8", 3),
        ("other_place", "f8", 3),
        ("frame", "f8", 9),
        ("other_frame", "f8", 9),  # in the middle of the limits
        ("swing", "f8", 2),  # the cosine and sine of half the limit. With none, zeros
        ("twist", "f8", 2),
        ("friction", "f8"),
        ("loads", "f8", 9),
        ("is_hinge", "?"),
        ("collides", "?"),
    ],
    align=True,
)
_NO_JOINTS = np.zeros(0, JOINT)


class Solid(NamedTuple):
    """One body, in its own coordinates."""

    shape: Array  # one SOLID
    places: Array  # of its sites. The first three are far from a line
    radii: Array  # of the ball round each. Zero for one that only carries mass
    shares: Array
    corners: Array  # (triangles, 3, 3)
    field: Array = np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rig(Structure):
    """Copies of one or more rigid bodies. The shares of each copy add up to 1."""

    places: Array  # of each site, in its body's coordinates
    radii: Array
    solids: Array  # a SOLID for each body
    field: Array
    joints: Array
    site_copies: Array  # the copy that each site belongs to
    pivots: Array  # (copies, 3): their centres of mass

    @cached_property
    def site_bodies(self) -> Array:
        return np.arange(len(self.bodies)).repeat(np.diff(self.bodies).ravel())

    @cached_property
    def site_table(self) -> Table:
        """For each site: its radius, its body's reach, its copy, and that copy's pivot."""
        reach = self.solids["reach"][self.site_bodies]
        return Table(np.column_stack([self.radii, reach, self.site_copies, self.pivots[self.site_copies]]))


class Part(NamedTuple):
    solid: Solid
    origin: Array = np.zeros(3)
    axes: Array = np.eye(3)
    share: float = 1


class Copies(NamedTuple):
    counts: tuple[int, int, int] = (1, 1, 1)
    gap: tuple[float, ...] = (0, 0, 0)
    jumble: float = 0  # degrees


def rigged(parts: Sequence[Part], copies: Copies, joints: Array = _NO_JOINTS) -> Rig:
    sites = np.concatenate([part.solid.places @ part.axes.T + part.origin for part in parts])
    corners = np.concatenate([part.solid.corners @ part.axes.T + part.origin for part in parts])
    shares = np.concatenate([part.solid.shares * part.share for part in parts])
    count, pivot = int(np.prod(copies.counts)), shares @ sites
    if count > (most := min(MOST_SITES // len(sites), MOST_FACES // len(corners))):
        raise EffectError(f"can make at most {most:,} copies of this shape, not {count:,}.")

    chance = np.random.default_rng(0)
    turns = np.array([turned(chance.normal(size=3), chance.uniform(0, copies.jumble)) for _ in range(count)])
    corners, sites = (
        (each.reshape(-1, 3) - pivot) @ turns.transpose(0, 2, 1) + pivot for each in (corners, sites)
    )
    cells = np.indices(copies.counts).reshape(3, -1).T - (np.array(copies.counts) - 1) * (0.5, 0, 0.5)
    shifts = cells * (np.ptp(corners, axis=(0, 1)) + np.maximum(copies.gap, 0))

    def repeated(values: Sequence[Array]) -> Array:
        return np.concatenate([np.concatenate(values)] * count)

    sizes = np.tile([len(part.solid.places) for part in parts], count)
    faces = np.tile([len(part.solid.corners) for part in parts], count)
    all_joints = np.zeros(count * len(joints), JOINT)
    for name in JOINT.names or ():  # by field, so that padding stays zero for the digest
        all_joints[name] = repeated([joints[name]])
    for end in ("one", "other"):
        all_joints[end] += np.arange(count).repeat(len(joints)) * len(parts)
    return Rig(
        sites=(sites + shifts[:, None]).reshape(-1, 3).astype(np.float32),
        shares=repeated([shares]).astype(np.float32),
        bodies=np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()]).astype(np.int32),
        body_corners=(corners + shifts[:, None]).reshape(-1, 3).astype(np.float32),
        body_faces=np.arange(3 * faces.sum(), dtype=np.int32).reshape(-1, 3),
        corner_bodies=np.arange(len(faces), dtype=np.int32).repeat(3 * faces),
        places=repeated([part.solid.places for part in parts]).astype(np.float32),
        radii=repeated([part.solid.radii for part in parts]).astype(np.float32),
        solids=repeated([part.solid.shape for part in parts]),
        field=parts[0].solid.field,
        joints=all_joints,
        site_copies=np.arange(count).repeat(len(shares)),
        pivots=(pivot + shifts).astype(np.float32),
    )


def turned(axis: ArrayLike, degrees: float) -> Array:
    skew, angle = np.cross(np.eye(3), np.divide(axis, np.linalg.norm(axis))), np.radians(degrees)
    return np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew  # type: ignore[no-any-return]


class Joining(NamedTuple):
    """A joint as a user gives it. Angles are in degrees, from the pose that its bodies have."""

    position: tuple[float, ...]
    axis: tuple[float, ...]
    is_hinge: bool
    swing: float | None = None
    twist: tuple[float, float] | None = None
    lean: tuple[float, ...] | None = None  # the middle of the swing, if not the axis
    collides: bool = False
    to_world: bool = False
    reach: float = 0


def joint(joining: Joining, ends: ArrayLike, origins: Array, axes: Array) -> Array:
    """One JOINT, between two bodies that have these poses."""
    made = np.zeros(1, JOINT)
    frame, middle, made["swing"], made["twist"] = _frames(joining)
    made["one"], made["other"] = np.asarray(ends)
    made["place"], made["other_place"] = ((joining.position - origins)[:, :, None] * axes).sum(axis=1)
    made["frame"], made["other_frame"] = (frame.T @ axes[0]).ravel(), (middle.T @ axes[1]).ravel()
    made["is_hinge"], made["collides"] = joining.is_hinge, joining.collides
    return made


@lru_cache(maxsize=256)
def _frames(joining: Joining) -> tuple[Array, Array, ArrayLike, ArrayLike]:
    def limit(degrees: float | None) -> ArrayLike:
        is_free = degrees is None or degrees >= 180
        return (0, 0) if is_free else (np.cos(half := np.radians(degrees or 0) / 2), np.sin(half))

    axis = np.divide(joining.axis, np.linalg.norm(joining.axis))
    mark = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    mark /= np.linalg.norm(mark)
    frame, (low, high) = np.column_stack([axis, mark, np.cross(axis, mark)]), joining.twist or (-180, 180)
    middle = turned(axis, (low + high) / 2) @ frame
    if joining.lean:
        about = np.cross(axis, joining.lean)
        angle = np.arctan2(np.linalg.norm(about), axis @ joining.lean)
        middle = turned(about, float(np.degrees(angle))) @ middle
    return frame, middle, limit(joining.swing), limit((high - low) / 2)


def solid(shape: dict[str, Any], balls: Array, radii: ArrayLike, inner: Array, corners: Array) -> Solid:
    """`inner` sites only carry mass. Until it is `balanced`, all carry the same."""
    places = np.concatenate([balls, inner])
    sizes = np.concatenate([np.broadcast_to(radii, len(balls)), np.zeros(len(inner))])
    first = np.linalg.norm(places - places.mean(axis=0), axis=1).argmax()
    second = np.linalg.norm(places - places[first], axis=1).argmax()
    third = np.linalg.norm(np.cross(places - places[first], places[second] - places[first]), axis=1).argmax()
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
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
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
