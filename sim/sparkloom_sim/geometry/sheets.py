"""The structures of cloth and of soft bodies' skins."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.facets import chequered_faces, welded
from sparkloom_sim.geometry.mesh_limits import check_simulable
from sparkloom_sim.geometry.strands import unevenness
from sparkloom_sim.geometry.structure import Structure, face_areas
from sparkloom_sim.geometry.triangles import Triangles

_STRAIGHT_ENOUGH = -0.5  # the cosine of the angle between two edges that one chain may run along
_Array = NDArray[Any]

GRID_PINS: dict[str, Any] = {
    "none": np.s_[:0],
    "top_edge": np.s_[0],
    "left_edge": np.s_[:, 0],
    "top_corners": np.s_[0, [0, -1]],
    "left_corners": np.s_[[0, -1], 0],
    "corners": np.s_[[0, 0, -1, -1], [0, -1, 0, -1]],
}


@lru_cache(maxsize=8)
def grid(width: float, height: float, resolution: int, pins: str) -> Structure:
    """Upright, facing +Z, with `resolution` sites along its longer side. Each cell has one diagonal."""
    spacing = max(width, height) / (resolution - 1)
    columns, rows = (max(round(side / spacing), 1) + 1 for side in (width, height))
    across, down = width / (columns - 1), height / (rows - 1)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=2).reshape(-1, 2)
    sites = np.column_stack([(uv - 0.5) * (width, -height), np.zeros(len(uv))])
    numbers = np.arange(rows * columns).reshape(rows, columns)

    diagonals = [numbers.diagonal(offset) for offset in range(2 - rows, columns - 1) if offset % 2 == 0]
    diagonals += [
        numbers[:, ::-1].diagonal(offset) for offset in range(2 - rows, columns - 1) if (columns - offset) % 2
    ]
    sheet = _linked(sites, chequered_faces(rows, columns), [*diagonals, *numbers, *numbers.T])

    first, second = sheet.links.T
    shears = (first // columns != second // columns) & (first % columns != second % columns)
    threads = ~shears * sheet.widths  # the area of the faces beside it, over its length
    cubes = np.square(sheet.lengths, dtype=float) * sheet.lengths  # a power's bits depend on the processor
    sites[:, 2] = unevenness(len(sites), spacing)[:, 2]
    return replace(
        sheet,
        sites=sites.astype(np.float32),
        uv=uv.astype(np.float32),
        pinned=numbers[GRID_PINS[pins]].ravel().astype(np.int32),
        shears=shears,
        widths=np.where(shears, cubes.astype(np.float32) / (across * down), threads).astype(np.float32),
        bends=(threads / sheet.lengths / (width * height)).astype(np.float32),
    )


@lru_cache(maxsize=8)
def from_mesh(triangles: Triangles, scale: tuple[float, ...], *, creased: bool) -> Structure:
    """With creases, it bends back to the shape that it has."""
    check_simulable(len(triangles.corners))
    sheet = from_triangles(triangles.corners * scale)
    return _creased(sheet) if creased else sheet


def from_triangles(corners: _Array) -> Structure:
    """Corners that coincide become one site."""
    size = np.ptp(corners, axis=(0, 1))
    sites, faces = welded(corners)
    faces = faces[np.sort(np.unique(np.sort(faces), axis=0, return_index=True)[1])]
    faces = faces[face_areas(sites, faces) > size.max() ** 2 * 1e-12]
    if not len(faces):
        raise EffectError("has no triangles that are large enough to simulate.")
    used, faces = np.unique(faces, return_inverse=True)
    sites, faces = sites[used], faces.reshape(-1, 3)

    sheet = _linked(sites, faces, _paths(sites, faces))
    seen = [axis for axis in (0, 2, 1) if axis != size.argmin()]  # along its thinnest axis
    uv = (sites - sites.min(axis=0))[:, seen] / np.maximum(size[seen], 1e-9)
    if seen[1] == 1:
        uv[:, 1] = 1 - uv[:, 1]
    return replace(sheet, uv=uv.astype(np.float32))


def _edge_keys(first: _Array, second: _Array) -> _Array:
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)  # type: ignore[no-any-return]


def _linked(sites: _Array, faces: _Array, paths: list[Any]) -> Structure:
    """`paths` list sites, and between them run along each edge once."""
    links = np.stack([np.concatenate([path[part] for path in paths]) for part in (np.s_[:-1], np.s_[1:])], 1)
    ends = np.cumsum([0, *(len(path) - 1 for path in paths)])
    keys = _edge_keys(*links.T)
    order = np.argsort(keys)
    face_links = order[np.searchsorted(keys[order], _edge_keys(faces, np.roll(faces, -1, axis=1)))]
    areas = face_areas(sites, faces).repeat(3)
    lengths = np.linalg.norm(sites[links[:, 1]] - sites[links[:, 0]], axis=1)
    return Structure(
        sites.astype(np.float32),
        faces.astype(np.int32),
        shares=_mass_shares(sites, faces).astype(np.float32),
        links=links.astype(np.int32),
        lengths=lengths.astype(np.float32),
        widths=(np.bincount(face_links.ravel(), areas) / lengths).astype(np.float32),
        shears=np.zeros(len(links), bool),
        bends=np.zeros(len(links), np.float32),
        chains=np.stack([ends[:-1], ends[1:]], axis=1).astype(np.int32),
        face_links=face_links.astype(np.int32),
    )


def _mass_shares(sites: _Array, faces: _Array) -> _Array:
    """A face's widest corner counts double, so the two halves of a rectangle give each corner a quarter."""
    corners = sites[faces]
    opposite = np.sum((np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)) ** 2, axis=2)
    is_longest = opposite >= opposite.max(axis=1, keepdims=True) * 0.999
    parts = (1 + is_longest) / (1 + is_longest).sum(axis=1, keepdims=True) * face_areas(sites, faces)[:, None]
    return np.bincount(faces.ravel(), parts.ravel()) / parts.sum()  # type: ignore[no-any-return]


def _paths(sites: _Array, faces: _Array) -> list[list[int]]:
    """Covers the edges with paths that run as straight as they can."""
    keys = np.unique(_edge_keys(faces, np.roll(faces, -1, axis=1)))
    # Each edge is two arrows: 2e and 2e + 1.
    tails = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).ravel()
    arrows = np.arange(len(tails))
    heads = tails[arrows ^ 1]
    directions = sites[heads] - sites[tails]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)

    by_site = np.argsort(tails, kind="stable")
    counts = np.bincount(tails)
    firsts, best, least = (counts.cumsum() - counts)[tails], arrows, np.full(len(tails), _STRAIGHT_ENOUGH)
    for turn in range(min(counts.max(), 16)):
        other = by_site[firsts + turn % counts[tails]]
        cosines = np.sum(directions * directions[other], axis=1)
        best, least = np.where(cosines < least, other, best), np.minimum(cosines, least)
    is_paired = (best[best] == arrows) & (best != arrows)

    onward, ends = np.where(is_paired, best, -1)[arrows ^ 1].tolist(), heads.tolist()
    paths, done = [], [False] * len(keys)
    for arrow in np.argsort(is_paired, kind="stable").tolist():  # those that no path can lead into come first
        path = {ends[arrow ^ 1]: None}
        while arrow >= 0 and not done[arrow >> 1] and ends[arrow] not in path:
            done[arrow >> 1], path[ends[arrow]], arrow = True, None, onward[arrow]
        if len(path) > 1:
            paths.append(list(path))
    return paths


def _creased(sheet: Structure) -> Structure:
    """Adds a tie across each edge between two faces. Its length is about the angle of the fold."""
    sites, sides = sheet.sites.astype(float), sheet.face_links.ravel()
    order = np.argsort(sides, kind="stable")
    shared = np.flatnonzero(sides[order][1:] == sides[order][:-1])
    pairs = np.stack([order[shared], order[shared + 1]], axis=1)
    edges, tips = sheet.links[sides[pairs[:, 0]]], sheet.faces[pairs // 3, (pairs + 2) % 3]
    edge, wings = (sites[edges[:, 1]] - sites[edges[:, 0]])[:, None], sites[tips] - sites[edges[:, :1]]
    length = np.linalg.norm(edge, axis=2)
    along = np.sum(wings * edge, axis=2) / length**2
    heights = np.maximum(np.linalg.norm(wings - edge * along[..., None], axis=2), length * 1e-6)
    weights = np.column_stack([((along - 1) / heights).sum(1), (-along / heights).sum(1), 1 / heights])
    ties = np.hstack([edges, tips])
    folds = np.linalg.norm(np.sum(weights[..., None] * sites[ties], axis=1), axis=1)
    gives = heights.sum(axis=1) / (2 * length[:, 0]) * sheet.area
    return replace(
        sheet,
        ties=ties,
        tie_weights=weights.astype(np.float32),
        tie_bounds=np.stack([folds, folds], axis=1).astype(np.float32),
        tie_gives=gives.astype(np.float32),
        tie_faces=(pairs // 3).astype(np.int32),
    )
