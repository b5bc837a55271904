"""The shapes of particles that a structure joins, for drawing and for export."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.cords import Cords, links, tangents, tubes
from sparkloom_sim.geometry.models import creased
from sparkloom_sim.geometry.skin import Floats, Indices, Skin, lengths, smooth_normals
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.runtime.bands import ramps
from sparkloom_sim.runtime.frame import Layer, Particles

GONE = -1
MOST_TUBE_FACES = 60_000  # past this, tubes and links are made coarser


def sheet_of(particles: Particles) -> Skin | None:
    """The faces that are whole, with a corner for each particle."""
    structure = particles.structure
    if structure is None or not len(structure.faces):
        return None
    faces = structure.whole_faces(particles)
    points, sites = particles.position, particles.id
    uv = structure.uv[sites] if len(structure.uv) else np.zeros((len(sites), 2), np.float32)
    normals, grain = smooth_normals(points, faces), structure.sites[sites] * np.float32(particles.scale)
    return Skin(faces, points, normals, uv, np.arange(len(points)), particles.colour, grain)


@lru_cache(maxsize=16)
def is_closed(structure: Structure) -> bool:
    """Whether its surface has no edge, as on a soft body."""
    ends = np.sort([structure.faces, np.roll(structure.faces, 1, axis=1)], axis=0).astype(np.int64)
    return bool(np.unique(ends[0] << 32 | ends[1], return_counts=True)[1].min(initial=2) > 1)


class Poses(NamedTuple):
    """A point of body `n`, as it was at birth, is now at `turns[n] @ point * scale + shifts[n]`."""

    whole: NDArray[np.bool_]  # whether all of its particles are alive
    turns: NDArray[np.float64]
    shifts: NDArray[np.float64]
    scale: float


def poses_of(particles: Particles, structure: Structure) -> Poses:
    """The rigid motion that best fits each body's particles (Kabsch, 1976)."""
    counts = np.diff(structure.bodies).ravel()
    starts, sites = counts.cumsum() - counts, _members(structure.bodies)
    rows = _rows_of_sites(particles, structure)[sites]
    before = structure.sites[sites].astype(float) * particles.scale
    after = before.copy()
    after[rows != GONE] = particles.position[rows[rows != GONE]]
    origins, centres = (np.add.reduceat(points, starts) / counts[:, None] for points in (before, after))
    before, after = before - origins.repeat(counts, axis=0), after - centres.repeat(counts, axis=0)
    spread = np.add.reduceat(after[:, :, None] * before[:, None], starts)
    # Particles in a line fit any roll about it. This picks the least.
    spread += np.eye(3) * (1e-7 * np.abs(spread).max(axis=(1, 2), keepdims=True) + 1e-30)
    left, _, right = np.linalg.svd(spread)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]  # never a reflection
    turns = left @ right
    whole = np.logical_and.reduceat(rows != GONE, starts)
    return Poses(whole, turns, centres - np.einsum("nij,nj->ni", turns, origins), particles.scale)


class BodyMeshes(NamedTuple):
    """As they are at birth. Each three corners make a triangle."""

    points: Floats
    normals: Floats
    uv: Floats  # of a box round its body
    bodies: Indices
    sites: Indices  # the nearest of its body's


@lru_cache(maxsize=16)
def body_meshes(structure: Structure) -> BodyMeshes:
    bodies = structure.corner_bodies[structure.body_faces].ravel().astype(np.intp)
    points = structure.body_corners[structure.body_faces].reshape(-1, 3)
    uv, sites = np.zeros((len(points), 2), np.float32), np.zeros(len(points), np.intp)
    normals, order = np.zeros_like(points), bodies.argsort(kind="stable")
    members = np.split(order, np.bincount(bodies, minlength=len(structure.bodies)).cumsum())
    for own, (first, last) in zip(members, structure.bodies, strict=False):
        if len(own):
            mesh = points[own]
            normals[own] = creased(mesh.reshape(-1, 3, 3).astype(float))[:, 3:]  # alone: bodies may touch
            facing = np.abs(normals[own].reshape(-1, 3, 3).sum(axis=1)).argmax(axis=1).repeat(3)
            across = np.array([(2, 1), (0, 2), (0, 1)])[facing]
            within = (mesh - mesh.min(axis=0)) / np.maximum(np.ptp(mesh, axis=0), 1e-9)
            uv[own] = np.take_along_axis(within, across, axis=1) * (1, -1) + (0, 1)
            sites[own] = first + lengths(mesh[:, None] - structure.sites[first:last]).argmin(axis=1)
    return BodyMeshes(points, normals, uv, bodies, sites)


@lru_cache(maxsize=16)
def _welded(structure: Structure) -> tuple[BodyMeshes, Indices]:
    """The corners that differ, which are all that a frame has to pose, and the triangles between them."""
    meshes = body_meshes(structure)
    table = np.column_stack(meshes)
    _, kept, faces = np.unique(table.view(f"V{table[0].nbytes}").ravel(), True, True)
    return BodyMeshes._make(part[kept] for part in meshes), faces.reshape(-1, 3)


def bodies_of(particles: Particles) -> Skin | None:
    """The mesh of each rigid body that has lost no particle."""
    structure = particles.structure
    if structure is None or not len(structure.body_faces):
        return None
    poses, (meshes, faces) = poses_of(particles, structure), _welded(structure)
    if not poses.whole.all():
        kept = poses.whole[meshes.bodies]
        meshes, faces = BodyMeshes._make(part[kept] for part in meshes), faces[kept[faces[:, 0]]]
        faces = (kept.cumsum() - 1)[faces]
    turns, grain = poses.turns.astype(np.float32)[meshes.bodies], meshes.points * np.float32(poses.scale)
    points, normals = (np.einsum("nij,nj->ni", turns, each) for each in (grain, meshes.normals))
    points += poses.shifts[meshes.bodies]
    rows = _rows_of_sites(particles, structure)[meshes.sites]
    return Skin(faces, points, normals, meshes.uv, rows, particles.colour[rows], grain)


def cords_of(layer: Layer) -> Cords:
    """A corner for each particle that is still joined to another. The layer must have a structure."""
    particles, structure = layer.particles, layer.particles.structure
    assert structure is not None
    sites, strand, along, distance = _strand_layout(structure)
    starts = np.zeros(len(structure.sites), bool)
    starts[particles.id[structure.whole_segments(particles).min(axis=1)]] = True
    rows, joined = _rows_of_sites(particles, structure)[sites], starts[sites]
    kept = np.flatnonzero(joined | np.roll(joined, 1))
    rows, joined, along = rows[kept], joined[kept], along[kept]
    position, (width, colour) = particles.position[rows], ramps(layer, along)
    return Cords(
        joined,
        rows,
        strand[kept],
        position,
        tangents(position, joined),
        particles.size[rows].clip(0) * width,
        particles.colour[rows] * colour,
        along,
        distance[kept] * np.float32(particles.scale),
    )


def clothed(layer: Layer, cords: Cords) -> Skin:
    """Tubes or chain links. How fine they are depends on the structure alone, so it never jumps."""
    assert layer.particles.structure is not None
    faces_each = MOST_TUBE_FACES / len(layer.particles.structure.sites)
    if layer.params["style"] == "chain":
        return links(cords, int(np.clip(np.sqrt(faces_each / 4) - 1, 3, 8)))
    steps = int(np.clip(np.sqrt(faces_each / 6), 1, 4))
    return tubes(cords.smoothed(steps), int(np.clip(faces_each / steps / 2, 3, 12)))


@lru_cache(maxsize=16)
def _strand_layout(structure: Structure) -> tuple[Indices, Indices, Floats, Floats]:
    """The sites of all strands, with each one's strand, share of the way along, and metres from the root."""
    sites, counts = _members(structure.strands), np.diff(structure.strands).ravel()
    strand, roots = np.arange(len(counts)).repeat(counts), (counts.cumsum() - counts).repeat(counts)
    along = np.where(counts[strand] > 1, (np.arange(len(sites)) - roots) / (counts[strand] - 1).clip(1), 1)
    places = structure.sites[sites].astype(float)
    travelled = lengths(np.diff(places, axis=0, prepend=places[:1])).cumsum()
    return sites, strand, along.astype(np.float32), (travelled - travelled[roots]).astype(np.float32)


def _members(spans: NDArray[np.int32]) -> Indices:
    counts = np.diff(spans).ravel()
    members: Indices = np.arange(counts.sum()) + (spans[:, 1] - counts.cumsum()).repeat(counts)
    return members


def _rows_of_sites(particles: Particles, structure: Structure) -> Indices:
    rows = np.full(len(structure.sites), GONE, np.intp)
    rows[particles.id] = np.arange(len(particles))
    return rows
