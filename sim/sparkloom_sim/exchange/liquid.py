"""A liquid's surface as a closed mesh. The viewport never makes one: it works in screen space."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.skin import Floats, smooth_normals
from sparkloom_sim.runtime.frame import Layer

FURTHEST = 30_000  # in sizes from the middle. Beyond, float32 could not place a drop on the grid
SMALLEST = -3  # in octaves from the typical size. Smaller drops are left out
SUPPORT = 1.35  # a drop's kernel reaches this many times its drawn width
MOST_SMOOTHING = 12  # passes over the mesh


class LiquidMesh(NamedTuple):
    faces: NDArray[np.int32]
    points: Floats
    normals: Floats
    velocity: Floats
    colour: Floats  # sRGB


def liquid_mesh(layers: Sequence[Layer]) -> LiquidMesh:
    """Of all that one node draws. Drops merge with those within an octave of their size."""
    position, velocity, size, colour = (
        np.concatenate([layer.particles.attribute(name) for layer in layers])
        for name in ("position", "velocity", "size", "colour")
    )
    params = layers[0].params
    size = size * np.cbrt(colour[:, 3].clip(0, 1))  # a drop fades by shrinking, as in drops.vert
    shown = np.flatnonzero(size * params["swell"] > 0)
    faces, points = [np.empty((0, 3), np.int32)], [np.empty((0, 9), np.float32)]
    if len(shown):
        octaves = np.round(np.log2(size[shown] / np.median(size[shown])))
        for octave in np.unique(octaves[octaves >= SMALLEST]):
            rows = shown[octaves == octave]
            width = float(np.median(size[rows])) * params["swell"]
            own = _surface(position[rows], velocity[rows], colour[rows, :3], width, params["smoothing"])
            faces.append(own[0] + sum(map(len, points)))
            points.append(own[1])
    triangles, (places, velocities, colours) = np.concatenate(faces), np.hsplit(np.concatenate(points), 3)
    return LiquidMesh(triangles, places, smooth_normals(places, triangles), velocities, colours)


def _surface(
    position: Floats, velocity: Floats, colour: Floats, width: float, smoothing: float
) -> tuple[NDArray[np.int32], Floats]:
    """Faces, and rows of position, velocity and colour. The grid is sparse, and works in drawn widths."""
    import pysplashsurf

    centre = np.round(np.median(position, axis=0) / width / 64) * 64  # so that the grid does not drift
    places = position.astype(float) / width - centre
    near = np.flatnonzero(np.abs(places).max(axis=1) < FURTHEST)
    # Drops that lie on top of each other add nothing to the shape, and would cost their number squared.
    cells = (places[near] * 4 + 4 * FURTHEST).astype(np.int64)
    kept = near[np.unique(cells @ [1, 8 * FURTHEST, (8 * FURTHEST) ** 2], return_index=True)[1]]
    if not len(kept):
        return np.empty((0, 3), np.int32), np.empty((0, 9), np.float32)

    def given(values: NDArray[Any]) -> Floats:
        return np.ascontiguousarray(values[kept], np.float32)

    surface, _ = pysplashsurf.reconstruction_pipeline(
        given(places),
        attributes_to_interpolate={"velocity": given(velocity), "colour": given(colour)},
        particle_radius=0.25,
        smoothing_length=2 * SUPPORT,
        cube_size=1.5,
        iso_surface_threshold=0.42,  # at which a lone drop keeps its width
        mesh_smoothing_iters=round(MOST_SMOOTHING * smoothing),
        multi_threading=False,  # threads would number the corners differently each time
        subdomain_grid_auto_disable=False,
        subdomain_num_cubes_per_dim=32,
    )
    mesh: Any = surface.mesh
    carried = (np.nan_to_num(surface.point_attributes[name]) for name in ("velocity", "colour"))
    points = np.hstack([(mesh.vertices + centre) * width, *carried]).astype(np.float32)
    return mesh.triangles.astype(np.int32), points
