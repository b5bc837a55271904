"""The constraint solver's own copy of its particles: a row for each, of its position and its inverse mass."""

import numpy as np

from sparkloom_sim.solvers.lanes import WIDTH, load
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.triples import gather_points, load_triple, scatter, store_triple


def blank_points(count: int) -> tuple[Floats, Ints]:
    """Rows for a whole number of lanes, and their numbers. After them comes a spare row, for empty lanes."""
    size = -(-count // WIDTH) * WIDTH
    return np.zeros((size + 1, 4), np.float32), np.arange(size, dtype=np.int32)


@native
def read_points(points: Floats, numbers: Ints, first: int, places: Floats, inverse_mass: Floats) -> None:
    """From a swarm's arrays, starting at row `first`."""
    for at in range(0, len(numbers), WIDTH):
        scatter(points, numbers, at, load_triple(places, first + at), load(inverse_mass, first + at))


@native
def write_points(points: Floats, numbers: Ints, first: int, places: Floats) -> None:
    for at in range(0, len(numbers), WIDTH):
        store_triple(places, first + at, gather_points(points, numbers, at)[0])
