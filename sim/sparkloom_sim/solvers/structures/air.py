"""The push of the air on a surface. It acts along the normal, which gives both drag and lift."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.lanes import WIDTH, load, root
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.triples import cross, dot, gather_points, load_triple, store_triple

AIR_DENSITY = 1.2  # kg/m³
_SKIN_FRICTION = 0.03  # the drag along a surface, against that across it


class Sails(NamedTuple):
    """The patch of surface round each point."""

    corners: Ints  # (4, n): its normal is that of the two lines between opposite corners
    areas: Floats


def sails(structure: Structure, left: Remains, size: int) -> Sails:
    """For `size` points. The corners come from two of a point's faces, which lie opposite if they can."""
    faces, living = left.rows.take(structure.faces.compress(left.faces, 0)), left.rows >= 0
    areas, corners = np.zeros(size, np.float32), np.tile(np.arange(size, dtype=np.int32), (4, 1))
    areas[: np.count_nonzero(living)] = structure.site_shares[living] * structure.area
    _choose_corners(faces, structure.sites.compress(living, 0), corners)
    return Sails(corners, areas)


@native
def _choose_corners(faces: Ints, sites: Floats, corners: Ints) -> None:
    widest = np.zeros(len(sites))
    for face in range(len(faces)):
        for turn in range(3):
            point, one, other = faces[face, turn], faces[face, turn - 2], faces[face, turn - 1]
            if corners[0, point] == point:
                corners[0, point], corners[1, point] = one, other
            width = 0.0
            for axis in range(3):
                here = sites[point, axis]
                width += (here - sites[one, axis]) * (sites[corners[0, point], axis] - here)
                width += (here - sites[other, axis]) * (sites[corners[1, point], axis] - here)
            if width > widest[point]:
                widest[point], corners[2, point], corners[3, point] = width, one, other


@native
def blow(
    points: Floats,
    sails: Sails,
    grip: float,
    duration: float,
    first: int,
    wind: Floats,
    velocity: Floats,
    inverse_mass: Floats,
    acceleration: Floats,
) -> None:
    """`grip` is the pressure of a wind of 1 m/s. In the swarm's arrays, the points start at row `first`."""
    corners, areas = sails
    size = len(areas)
    for at in range(0, size, WIDTH):
        one = gather_points(points, corners, at)[0] - gather_points(points, corners, at + 2 * size)[0]
        other = (
            gather_points(points, corners, at + size)[0] - gather_points(points, corners, at + 3 * size)[0]
        )
        normal, row = cross(one, other), first + at
        flow = load_triple(wind, row) - load_triple(velocity, row)
        across = normal * (dot(flow, normal) / (dot(normal, normal) + 1e-36))
        rate = root(dot(flow, flow)) * load(areas, at) * load(inverse_mass, row) * grip
        rate = rate / (1 + rate * duration)  # implicit, so that no gale can overshoot
        push = (across * (1 - _SKIN_FRICTION) + flow * _SKIN_FRICTION) * rate
        store_triple(acceleration, row, load_triple(acceleration, row) + push)
