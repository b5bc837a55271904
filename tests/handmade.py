"""A source of any structure, whose particles stay where a test puts them."""

import numpy as np
import trimesh

from building import node
from sparkloom_sim.expr.vectors import Vec3
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.sources import Built
from sparkloom_sim.params import Colour, Number, Vector


def handmade(monkeypatch, structure, id="made", *, turn=None, **params):
    """Its particles are born at their sites, multiplied by the matrix `turn`, plus `shift`."""
    matrix = np.eye(3) if turn is None else np.asarray(turn)

    class Handmade(Built):
        type = f"handmade_{id}"
        size = Number(0.1, "Width.")
        colour = Colour("#ffffff", "Colour.")
        shift = Vector((0, 0, 0), "Added to each site.")
        velocity = Vector((0, 0, 0), "At birth.")

        def structure(self):
            return structure

        def born(self, cause, site, gravity):
            position = Vec3(*(site.dot(Vec3(*row)) for row in matrix.tolist())) + self.shift
            given = {name: getattr(self, name) for name in ("size", "colour", "velocity")}
            return self.particle.replace(position=position, lifetime=self.particle.lifetime * 100, **given)

    monkeypatch.setitem(catalogue(), Handmade.type, Handmade)
    return node(Handmade.type, id, **params)


def sheet(side=5, width=8, bend=None):
    """A square that faces +Z, numbered in reading order. `bend` gives z from x and y."""
    v, u = np.indices((side, side)).reshape(2, -1) / (side - 1)
    x, y = (u - 0.5) * width, (0.5 - v) * width
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    faces = corner + np.array([0, side, side + 1, 0, side + 1, 1])
    return Structure(
        sites=np.float32([x, y, bend(x, y) if bend else 0 * x]).T.copy(),
        faces=np.int32(faces.reshape(-1, 3)),
        uv=np.float32([u, v]).T.copy(),
    )


def strands(*lines):
    ends = np.cumsum([0, *map(len, lines)])
    starts = np.setdiff1d(np.arange(ends[-1]), ends[1:] - 1)
    return Structure(
        links=np.int32([starts, starts + 1]).T.copy(),
        sites=np.float32(np.concatenate(lines)),
        strands=np.int32([ends[:-1], ends[1:]]).T.copy(),
    )


def boxes(*centres, extent=(4, 2, 1), inset=0.5):
    """Each has eight particles, at `inset` of the way to its corners."""
    box, count = trimesh.creation.box(extent), len(centres)
    centres, firsts = np.float32(centres)[:, None], 8 * np.arange(count)
    return Structure(
        sites=np.float32(centres + box.vertices * inset).reshape(-1, 3),
        bodies=np.int32([firsts, firsts + 8]).T.copy(),
        body_corners=np.float32(centres + box.vertices).reshape(-1, 3),
        body_faces=np.int32(firsts[:, None, None] + box.faces).reshape(-1, 3),
        corner_bodies=np.arange(count, dtype=np.int32).repeat(8),
    )
