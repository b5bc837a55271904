"""A cheap look along an effect's whole timeline, at a copy with fewer particles."""

from collections.abc import Callable, Iterator
from typing import Any

from sparkloom_sim import Effect, Frame, Keys, Range, Simulation
from sparkloom_sim.document import flattened

MOST_PARTICLES = 4000  # in each emitter of the copy
THINNING = 6
MOST_THINNINGS = 6  # they cannot tame a wired rate or a chain reaction, but the cap does
SHORTEST_GAP = 0.1  # seconds between sampled frames
GAP_GROWTH = 0.08  # later gaps are this fraction of the time so far
WORK_BUDGET = 1e8  # particle steps; counted rather than timed, so that every machine sees the same
STEP_OVERHEAD = 20_000  # what an empty step costs, in particles
SOLVING_COST = 50  # what a particle that acts on others costs, in plain ones


def survey(simulation: Simulation, seek: Callable[[int], Frame] | None = None) -> list[Frame]:
    """Each emitter is capped. One that reaches its cap is thinned, and the survey starts again.

    Particles that act on each other are all kept, since fewer would move differently. With `seek`,
    the frames come from that and not from a copy, unless there proves to be something to thin.
    """
    effect, interacting = flattened(simulation.effect), simulation.interacting
    capped = [
        node.id
        for node in effect.nodes
        if node.type == "emitter"
        and node.id not in interacting
        and (node.params["cap"] is None or node.params["cap"] > MOST_PARTICLES)
    ]
    if seek:
        frames, full = _until_full(_samples(simulation, seek), capped)
        if not full:
            return frames
    for emitter in capped:
        effect = effect.with_param(emitter, "cap", MOST_PARTICLES)
    copy = Simulation(effect, simulation.backend, memory_budget=0)
    rounds = dict.fromkeys(capped, MOST_THINNINGS)
    while True:
        frames, full = _until_full(_samples(copy, copy.seek), [name for name in capped if rounds[name]])
        if not full:
            return frames
        for emitter in full:
            rounds[emitter] -= 1
            effect = _thinned(effect, emitter)
        copy.update(effect)


def _until_full(samples: Iterator[Frame], emitters: list[str]) -> tuple[list[Frame], list[str]]:
    """The frames up to the first in which any of these emitters is nearly full, and which those are."""
    frames = []
    for frame in samples:
        frames.append(frame)
        if full := [name for name in emitters if len(frame.get(name, ())) > 0.9 * MOST_PARTICLES]:
            return frames, full
    return frames, []


def _samples(simulation: Simulation, seek: Callable[[int], Frame]) -> Iterator[Frame]:
    """A very long effect is judged by its start."""
    settings = simulation.effect.settings
    number, work, interacting = 0, 0, simulation.interacting
    while True:
        frame = seek(number)
        yield frame
        gap = max(1, round(SHORTEST_GAP * settings.fps), round(GAP_GROWTH * number))
        if work or frame.count:  # the wait for the first particle is free
            solved = SOLVING_COST * sum(len(frame[emitter]) for emitter in interacting)
            work += (frame.count + solved + STEP_OVERHEAD) * gap * settings.substeps
        if number == settings.last_frame or work > WORK_BUDGET:
            return
        number = min(number + gap, settings.last_frame)


def _thinned(effect: Effect, emitter: str) -> Effect:
    params = effect.node(emitter).params
    changes: dict[str, Callable[[float], float]] = {"burst": lambda count: -(-count // THINNING)}
    if "trigger" not in effect.wired_inputs(emitter):
        changes |= dict.fromkeys(("rate", "variance", "per_metre"), lambda rate: rate / THINNING)
        changes["fill"] = lambda spacing: spacing * 2
    elif not isinstance(params["burst"], int) or params["burst"] < 4 * THINNING:
        changes = {"chance": lambda chance: chance / THINNING}
    for name, change in changes.items():
        effect = effect.with_param(emitter, name, _changed(params[name], change))
    return effect


def _changed(value: Any, change: Callable[[float], float]) -> Any:
    match value:
        case Range(low, high):
            return Range(change(low), change(high))
        case Keys(keys):
            return {"keys": [(key.time, change(key.value), key.ease) for key in keys]}
    return None if value is None else change(value)
