"""Which particles pass through which nodes: live counts, and solo."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import sparkloom_sim as sl

Paths = Mapping[str, Sequence[str]]  # for each emitter, the full ids of the nodes on its way


def live_counts(frame: sl.Frame, paths: Paths, shown_as: Callable[[str], str]) -> Counter[str]:
    """Each particle counts once for each node that shows, even where that stands for several."""
    counts: Counter[str] = Counter()
    for emitter, particles in frame.items():
        counts.update(dict.fromkeys(map(shown_as, paths.get(emitter, ())), len(particles)))
    return counts


def soloed(frame: sl.Frame, paths: Paths, solo: frozenset[str]) -> sl.Frame:
    """The frame, drawing only the emitters whose particles pass through a chosen node or its inside."""
    if not solo:
        return frame
    inside = tuple(f"{node_id}/" for node_id in solo)
    kept = {emitter for emitter, path in paths.items() if any(f"{node}/".startswith(inside) for node in path)}
    return replace(frame, layers=tuple(layer for layer in frame.layers if layer.emitter in kept))
