"""Which particles a Ribbons node joins, and how a band's look changes along it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.runtime.frame import Layer


class Bands(NamedTuple):
    rows: NDArray[np.intp] | None  # each band's together, oldest first; None if they are so already
    joined: NDArray[np.bool_]  # whether each of those is joined to the next
    along: NDArray[np.float32]  # from 0 at the head to 1 at the tail


def bands_of(layer: Layer) -> Bands:
    particles, rows = layer.particles, None
    names = {"parent": ("parent", "parent_emitter"), "owner": ("owner",), "all": ()}[layer.params["join"]]
    keys = [particles.attribute(name) for name in names if name in particles.names]
    joined = np.ones(len(particles), bool)
    joined[-1:] = False
    if keys:
        rows = np.lexsort(keys)
        joined[:-1] = ~np.any([np.diff(key[rows]) != 0 for key in keys], axis=0)
    if layer.params["along"] == "life":
        life = particles.age / np.maximum(particles.lifetime, 1e-9)
        along = life if rows is None else life[rows]
    else:
        heads = np.flatnonzero(~joined)
        lengths = np.diff(heads, prepend=-1)
        along = (heads.repeat(lengths) - np.arange(len(joined))) / np.maximum(lengths - 1, 1).repeat(lengths)
    return Bands(rows, joined, along.clip(0, 1).astype(np.float32))


def ramps(layer: Layer, along: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """What its `width` and its `gradient` multiply by, at shares of the way along."""
    rows = [*layer.params["width"], *layer.params["gradient"]]
    values = np.array([np.interp(along, np.linspace(0, 1, len(row)), row) for row in rows], np.float32)
    return values[0].clip(0), values[1:].T
