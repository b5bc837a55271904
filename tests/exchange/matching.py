"""Pairs particles that have no ids in common."""

import numpy as np


def gaps(ours, theirs, most=600):
    """For up to `most` of our rows, the largest difference in any column from the nearest of theirs."""
    if not len(ours) or not len(theirs):
        return np.full(max(len(ours), 1), np.inf if len(ours) else 0.0)
    columns = np.ascontiguousarray(np.transpose(theirs))
    return np.array(
        [np.abs(columns - row[:, None]).max(axis=0).min() for row in ours[:: len(ours) // most + 1]]
    )


def shown(particles):
    """A row of x, y, z, size, red, green, blue and alpha for each particle that can be seen."""
    rows = np.column_stack([particles.position, particles.size, particles.colour])
    return rows[rows[:, 7] > 0]


def assert_alike(frame, theirs, *, tolerance=1e-3, strays=0.0):
    """`theirs` has rows like those of `shown`, by the name of each node of a Godot scene."""
    layers = [layer for layer in frame.layers if layer.type != "trails"]
    for layer in layers:
        name = f"{layer.emitter} {layer.node.rpartition('/')[2]}".replace("/", "_")
        found = [
            rows for key, rows in theirs.items() if key.rstrip("0123456789_") == name.rstrip("0123456789_")
        ]
        ours, rows = shown(layer.particles), np.concatenate([np.empty((0, 8)), *found])
        if layer.type == "meshes":  # each is stretched by chance
            ours, rows = np.delete(ours, 3, axis=1), np.delete(rows, 3, axis=1)
        assert abs(len(rows) - len(ours)) <= strays * len(ours), (name, frame.number, len(rows), len(ours))
        assert np.mean(gaps(ours, rows) > tolerance) <= strays, (name, frame.number, gaps(ours, rows).max())
