"""Particles that are made together, and how they are joined for solving and for drawing."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.expr.trace import Table
from sparkloom_sim.geometry.facets import area_vectors

TORN = "torn"  # the attribute of a structure that can tear: a bit for each link that starts at the particle
_TORN_BITS = 24  # that a float32 holds. Further links from one site never tear


def _none(dtype: type[np.generic], *shape: int) -> Callable[[], Any]:
    return lambda: np.empty((0, *shape), dtype)


def face_areas(sites: NDArray[Any], faces: NDArray[Any]) -> NDArray[Any]:
    return np.linalg.norm(area_vectors(sites.take(faces, 0)), axis=1) / 2  # type: ignore[no-any-return]


class Living(Protocol):
    """A frame's `Particles`."""

    @property
    def names(self) -> tuple[str, ...]: ...
    def attribute(self, name: str) -> NDArray[Any]: ...


class Remains(NamedTuple):
    """What deaths and tears have left of a structure."""

    rows: NDArray[np.int32]  # of each site among the living, or -1
    links: NDArray[np.bool_]  # whether each is whole
    faces: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Structure:
    """Every field is an array. A site's number is its particle's id."""

    sites: NDArray[np.float32]  # (n, 3), at rest, in the coordinates of its source
    # The sites of each triangle of its surface.
    faces: NDArray[np.int32] = field(default_factory=_none(np.int32, 3))
    # Of each site, if it has faces. (0, 0) is the top left.
    uv: NDArray[np.float32] = field(default_factory=_none(np.float32, 2))
    # The first site of each, and the one past its last. Links join its sites in turn, and nothing else.
    strands: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))

    # Rigid bodies. Each is drawn as part of one mesh, posed to fit its particles.
    # The first site of each, and the one past its last.
    bodies: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))
    # In the same coordinates as the sites.
    body_corners: NDArray[np.float32] = field(default_factory=_none(np.float32, 3))
    # Of corners.
    body_faces: NDArray[np.int32] = field(default_factory=_none(np.int32, 3))
    # The body that each corner belongs to.
    corner_bodies: NDArray[np.int32] = field(default_factory=_none(np.int32))

    # Each site's part of the whole mass. With none, the parts are equal.
    shares: NDArray[np.float32] = field(default_factory=_none(np.float32))
    # The sites that its source holds.
    pinned: NDArray[np.int32] = field(default_factory=_none(np.int32))

    # Links keep two sites a distance apart.
    links: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))
    lengths: NDArray[np.float32] = field(default_factory=_none(np.float32))
    # How much of the material each stands for: 1 along a strand, and metres across a surface.
    widths: NDArray[np.float32] = field(default_factory=_none(np.float32))
    # Whether it resists shear instead of stretch.
    shears: NDArray[np.bool_] = field(default_factory=_none(np.bool_))
    # Its resistance to bending away from the link before it in its chain, for a rigidity of 1.
    bends: NDArray[np.float32] = field(default_factory=_none(np.float32))
    # The first link of each, and the one past its last. They run end to end, and visit no site twice.
    chains: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))
    # The three links of each face.
    face_links: NDArray[np.int32] = field(default_factory=_none(np.int32, 3))

    # Ties bound the length of a weighted sum of four sites. The weights add up to 0.
    ties: NDArray[np.int32] = field(default_factory=_none(np.int32, 4))
    tie_weights: NDArray[np.float32] = field(default_factory=_none(np.float32, 4))
    # The shortest and the longest.
    tie_bounds: NDArray[np.float32] = field(default_factory=_none(np.float32, 2))
    # Its compliance for a rigidity of 1. At 0 it never gives.
    tie_gives: NDArray[np.float32] = field(default_factory=_none(np.float32))
    # The two faces that each needs, if they are the creases of a surface.
    tie_faces: NDArray[np.int32] = field(default_factory=_none(np.int32, 2))

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.blake2b()
        for each in fields(self):
            array = getattr(self, each.name)
            digest.update(repr(array.shape).encode() + array.tobytes())
        return digest.digest()

    def whole_faces(self, particles: Living) -> NDArray[np.int32]:
        """(m, 3): the triangles that have neither torn nor lost a corner, as rows of the particles."""
        left = self._left_of(particles)
        return self.faces if left is None else left.rows.take(self.faces.compress(left.faces, 0))

    def whole_segments(self, particles: Living) -> NDArray[np.int32]:
        """(m, 2): the same for the segments of strands, in order from root to tip."""
        if not len(self.strands):
            return self.links[:0]
        left = self._left_of(particles)
        return self.links if left is None else left.rows[self.links[left.links]]

    def _left_of(self, particles: Living) -> Remains | None:
        ids = particles.attribute("id")
        torn = particles.attribute(TORN) if TORN in particles.names else ids[:0]
        return None if len(ids) == len(self.sites) and not torn.any() else self.remains(ids, torn)

    def remains(self, ids: NDArray[np.int32], torn: NDArray[np.float32]) -> Remains:
        rows = np.full(len(self.sites), -1, np.int32)
        rows[ids] = np.arange(len(ids))
        first, second = rows.take(self.links).T
        links = (first >= 0) & (second >= 0)
        if torn.any():
            links &= torn.astype(np.int32).take(first) & self.torn_bits == 0
        a, b, c = links.take(self.face_links).T if len(self.face_links) else rows.take(self.faces).T >= 0
        faces = a & b & c
        if len(self.face_links):  # no thread that cannot be seen may hold pieces together
            links = np.zeros_like(links)
            links.put(self.face_links.compress(faces, 0), True)
        return Remains(rows, links, faces)

    @cached_property
    def torn_bits(self) -> NDArray[np.int32]:
        """What each link adds to its first site's `torn` when it tears."""
        order = np.argsort(self.links[:, 0], kind="stable")
        owners, turns = self.links[order, 0], np.empty(len(order), np.int32)
        turns[order] = np.arange(len(order)) - np.searchsorted(owners, owners)
        return np.where(turns < _TORN_BITS, 1 << np.minimum(turns, _TORN_BITS), 0).astype(np.int32)

    @cached_property
    def site_shares(self) -> NDArray[np.float32]:
        return self.shares if len(self.shares) else np.full(len(self.sites), 1 / len(self.sites), np.float32)

    @cached_property
    def table(self) -> Table:
        """For each site, its share of the mass, and 1 if it is pinned."""
        return Table(np.column_stack([self.site_shares, np.isin(np.arange(len(self.sites)), self.pinned)]))

    @cached_property
    def area(self) -> float:
        return float(face_areas(self.sites, self.faces).sum())

    @cached_property
    def spacing(self) -> float:
        """The typical distance between neighbours."""
        return float(np.median(self.lengths[~self.shears]))

    @cached_property
    def reach(self) -> float:
        """About the longest length of it that can hang from one place."""
        if len(self.strands):
            return float(np.add.reduceat(self.lengths, self.chains[:, 0]).max())
        return float(np.ptp(self.sites, axis=0).max())
