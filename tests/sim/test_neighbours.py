"""The neighbour grid, against a test of every pair."""

import tracemalloc

import numpy as np
import pytest

from sparkloom_sim.solvers.neighbours import find_neighbours


def cloud(kind, random):
    points = random.uniform(-1, 1, (3, 1200))
    if kind == "sheet":
        points *= [[4], [0], [4]]
    elif kind == "line":
        points = points[:1] * [[20], [20], [20]]
    elif kind == "sparse":
        points *= 4
    elif kind == "islands":
        points += random.integers(-1, 2, points.shape) * 300
    elif kind == "strays":
        points[:, :20] *= 10.0 ** random.uniform(0, 18, (3, 20))
    elif kind == "few":
        points = points[:, :5] * 0.1
    return points.astype(np.float32)


def as_set(pairs):
    return set(map(tuple, np.sort(pairs, axis=1).tolist()))


@pytest.mark.parametrize("kind", ["cube", "sheet", "line", "sparse", "islands", "strays", "few"])
@pytest.mark.parametrize("seed", range(3))
def test_it_finds_each_near_pair_once(kind, seed):
    random = np.random.default_rng(seed)
    points, radius = cloud(kind, random), random.uniform(0.15, 0.35)
    found = find_neighbours(points, radius, 128)
    squared = sum((axis[:, None] - axis) ** 2 for axis in points.astype(float))
    surely, maybe = (np.argwhere(np.triu(squared < radius**2 * slack, 1)) for slack in (0.99999, 1.00001))
    pairs = found.pairs().T
    assert len(surely)
    assert as_set(surely) <= as_set(pairs) <= as_set(maybe)
    assert found.counts.sum() == 2 * len(pairs) == 2 * len(as_set(pairs))
    assert (found.places[:, : len(found.order)] == points[:, found.order]).all()


def test_neither_threads_nor_reused_memory_change_the_lists():
    points, other = np.random.default_rng(0).random((2, 3, 9000), np.float32)
    alone = find_neighbours(points, 0.08, 24)
    shared = find_neighbours(points, 0.08, 24, threads=3, reuse=find_neighbours(other, 0.1, 24))
    assert alone.counts.max() == 24
    assert alone.pairs().tolist() == shared.pairs().tolist()


def test_a_pile_stops_at_the_cap_and_never_lists_a_point_as_its_own_neighbour():
    found = find_neighbours(np.ones((3, 200_000), np.float32), 0.1, 10)
    assert (found.counts == 10).all()
    assert (found.lists[:, :10] != np.arange(200_000)[:, None]).all()


@pytest.mark.parametrize("radius", [0, 1e-30, 0.05, 1e30])
def test_far_flung_points_and_extreme_radii_take_no_more_memory(radius):
    points = np.random.default_rng(0).random((3, 20_000), np.float32)
    points[:, :4] = [[3e38, -3e38, np.nan, np.inf]] * 3
    find_neighbours(points[:, :9], 1, 16)
    tracemalloc.start()
    found = find_neighbours(points, radius, 16)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 250 * 20_000
    assert not found.counts[found.order < 4].any()


def test_no_points_have_no_pairs():
    assert find_neighbours(np.empty((3, 0), np.float32), 1, 8).pairs().shape == (2, 0)
