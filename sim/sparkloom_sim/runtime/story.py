"""The whole life of one particle, found by simulating it alone where that is possible."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.backends import Backend, Columns
from sparkloom_sim.compiler import layout
from sparkloom_sim.compiler.probes import Moments
from sparkloom_sim.compiler.system import System
from sparkloom_sim.runtime.timeline import Interrupt, Timeline

MOST_STEPS = 20_000
FOLLOWED_SECONDS = 0.75  # before and after the frame


class Hit(NamedTuple):
    node: str
    time: float
    position: tuple[float, ...]


class Story(NamedTuple):
    """Times are seconds on the timeline, so they are below zero before a prewarmed effect's frame 0."""

    times: NDArray[np.float64]  # (n,): its birth, each step and hit, and its death
    positions: NDArray[np.float32]  # (n, 3)
    hits: tuple[Hit, ...]
    dies: bool  # False if it was still alive where the story was cut off
    is_excerpt: bool = False  # whether it covers only the moments round the frame, and no hits


def follow(
    timeline: Timeline, place: int, particle_id: int, offset: int, interrupt: Interrupt
) -> Story | None:
    """A particle that others act on cannot be simulated alone, so this replays them all, briefly."""
    rate, ids = timeline.clock.steps_per_second, timeline.stepper.members[place].system.columns.index("id")
    wrapped, reach = timeline.wrapped(offset), round(FOLLOWED_SECONDS * rate)
    times, positions, dies = [], [], False
    for state in timeline.replay(max(0, wrapped - reach), wrapped + reach, interrupt):
        rows = state.pools[place].rows
        found = rows[:3, rows[ids] == particle_id]
        if found.size:
            times.append((state.step - timeline.origin + offset - wrapped) / rate)
            positions.append(found[:, 0].view(np.float32))
        elif dies := bool(times):
            break
    return Story(np.array(times), np.array(positions), (), dies, True) if times else None


def tell(
    timeline: Timeline,
    place: int,
    system: System,
    particle_id: int,
    last_offset: int,
    backend: Backend,
    interrupt: Interrupt,
) -> Story | None:
    """None if the particle is not born by `last_offset`, or does not outlive the step of its birth."""
    found = timeline.newborn(place, particle_id, last_offset, interrupt)
    if found is None:
        return None
    step, words = found
    row = Columns(len(words), 1)
    row.words[:, 0] = words
    floats, rate = row.words[:, 0].view(np.float32), timeline.clock.steps_per_second
    advance = backend.load(
        system.probes.narrated_step.rebound(system.rebound), system.columns, system.columns
    )

    def time(lead: float) -> float:
        return (step - timeline.origin) / rate - lead

    lead = float(floats[system.columns.index(layout.BIRTH_LEAD.data)])
    points = [(time(lead), *(floats[:3] - floats[3:6] * lead).tolist()), (time(0), *floats[:3].tolist())]
    hits, dies = [], False
    last = min(timeline.origin + last_offset, step + MOST_STEPS)
    while step < last and not dies:
        step += 1
        records = advance(row, 0, row, 0, 1, step, 0.0)
        for queue, moments in records.items():
            for lead, *position in (
                moments[:, 1:].view(np.float32).tolist() if isinstance(queue, Moments) else ()
            ):
                points.append((time(lead), *position))
                if isinstance(queue, Moments) and queue.port == "on_hit":
                    hits.append(Hit(queue.node, time(lead), tuple(position)))
        if not (dies := layout.DEATHS in records):
            points.append((time(0), *floats[:3].tolist()))
    path = np.array(sorted(points, key=lambda point: point[0]))
    return Story(
        path[:, 0], path[:, 1:].astype(np.float32), tuple(sorted(hits, key=lambda hit: hit.time)), dies
    )
