"""The structure of a source of rigid bodies: copies of a solid, or of several that are jointed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.trace import Table
from sparkloom_sim.geometry.joints import JOINT, turned
from sparkloom_sim.geometry.solids import Array, Solid
from sparkloom_sim.geometry.steady import steadied
from sparkloom_sim.geometry.structure import Structure

MOST_SITES, MOST_FACES = 200_000, 2_000_000  # of one source
_NO_JOINTS = np.zeros(0, JOINT)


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
    placed = (sites + shifts[:, None]).reshape(-1, 3)
    sites, pivots = np.split(steadied(np.concatenate([placed, pivot + shifts])), [len(placed)])
    return Rig(
        sites=sites,
        shares=repeated([shares]).astype(np.float32),
        bodies=np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()]).astype(np.int32),
        body_corners=(corners + shifts[:, None]).reshape(-1, 3).astype(np.float32),
        body_faces=np.arange(3 * faces.sum(), dtype=np.int32).reshape(-1, 3),
        corner_bodies=np.arange(len(faces), dtype=np.int32).repeat(3 * faces),
        places=steadied(repeated([part.solid.places for part in parts])),
        radii=repeated([part.solid.radii for part in parts]).astype(np.float32),
        solids=repeated([part.solid.shape for part in parts]),
        field=parts[0].solid.field,
        joints=all_joints,
        site_copies=np.arange(count).repeat(len(shares)),
        pivots=pivots,
    )
