"""Why the viewport shows no particles, and what would put that right."""

import math
from typing import NamedTuple

import numpy as np

import sparkloom_sim as sl
from sparkloom_editor.animation import frame_of
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.spelling import title_of
from sparkloom_editor.viewport.lens import Lens
from sparkloom_render.framing import FAINTEST_ALPHA
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.nodes.sources import Built

SAMPLES = 2000  # of each layer
SMALLEST = 0.05  # pixels across


class Reason(NamedTuple):
    text: str
    remedy: str = ""  # "emitter", "select", "go", "renderer", "unsolo" or "frame"
    node: str = ""
    number: int = 0  # the frame to go to
    renderer: str = ""  # the type to add


def why_blank(result: Result, lens: Lens) -> Reason | None:
    frame, effect = result.frame, result.request.effect
    if frame is None:
        return None
    emitters = {node.id: node.muted for node in effect.nodes if node.emits}
    if not emitters and not len(frame):
        return Reason("Nothing emits: the effect has no emitter.", "emitter")
    if not frame.count and emitters and all(emitters.values()):
        return Reason(f"Nothing emits: {title_of(effect, min(emitters))} is muted.", "select", min(emitters))
    if not frame.count:
        return _problem(result, {*emitters, *frame}) or _when_alive(result, frame)
    layers = [layer for layer in frame.layers if len(layer.particles)]
    if not layers and result.request.solo:
        return Reason("Solo hides every particle that is alive.", "unsolo")
    if not layers:
        emitter = next(name for name, particles in frame.items() if len(particles))
        text = f"{title_of(effect, emitter)} has particles, but no renderer draws them."
        return _offer_renderer(result, text, emitter)
    if all(misfits := [_misfit(layer) for layer in layers]):
        node, emitter = (title_of(effect, name) for name in (layers[0].node, layers[0].emitter))
        return _offer_renderer(result, f"{node} draws nothing of {emitter}: {misfits[0]}", layers[0].emitter)
    reasons = [_why_unseen(layer, lens, title_of(effect, layer.emitter)) for layer in layers]
    return reasons[0] if all(reasons) else None


def _misfit(layer: sl.Layer) -> str | None:
    kind = catalogue()[layer.type]
    return kind.misfit(layer.particles.structure) if issubclass(kind, Renderer) else None


def _offer_renderer(result: Result, text: str, emitter: str) -> Reason:
    nodes = result.request.effect.by_id
    if emitter not in nodes:
        return Reason(text, "select", emitter)
    kind = nodes[emitter].declaration
    if kind and issubclass(kind, Built):
        return Reason(text, "renderer", emitter, renderer=[*kind.followers][-1])
    is_wet = any(node in nodes and nodes[node].type == "fluid" for node in result.paths.get(emitter, ()))
    return Reason(text, "renderer", emitter, renderer="liquid" if is_wet else "sprites")


def _problem(result: Result, emitters: set[str]) -> Reason | None:
    for problem in result.problems:
        if problem.node in emitters and (problem.severity == "error" or "emits nothing" in problem.message):
            return Reason(
                f"{title_of(result.request.effect, problem.node)}: {problem.message}", "select", problem.node
            )
    return None


def _when_alive(result: Result, frame: sl.Frame) -> Reason | None:
    effect, settings = result.request.effect, result.request.effect.settings
    starts = {
        math.ceil(frame_of(settings, node.params["start"])): node.id
        for node in effect.nodes
        if node.emits and not node.muted and "trigger" not in effect.wired_inputs(node.id)
    }
    if later := [number for number in starts if number > frame.number]:
        number, name = min(later), title_of(effect, starts[min(later)])
        text = f"No particles now: {name} starts at {number / settings.fps:.2f} s"
        if number > settings.last_frame:
            return Reason(f"{text}, after the timeline ends.", "select", starts[number])
        return Reason(f"{text}.", "go", number=number + 1)
    alive = [
        int(rows[-1])
        for counts in result.counts.values()
        if len(rows := np.flatnonzero(counts[: int(frame.number)]))
    ]
    if alive:
        return Reason(
            f"Every particle has died, the last at {max(alive) / settings.fps:.2f} s.",
            "go",
            number=max(alive),
        )
    return Reason(
        "No particle is alive yet. Play on, or check the emitter's rate and lifetime.",
        "select",
        next(iter(frame), ""),
    )


def _why_unseen(layer: sl.Layer, lens: Lens, name: str) -> Reason | None:
    particles, rows = layer.particles, slice(None, None, len(layer.particles) // SAMPLES + 1)
    colour, size = particles.colour[rows], np.abs(particles.size[rows])
    x, y, scale, _ = lens.project(particles.position[rows])
    has_size = layer.params.get("pixels") is None and layer.type != "surface"
    reach, (width, height) = size * scale / 2, lens.size
    in_view = (np.abs(x - width / 2) < width / 2 + reach) & (np.abs(y - height / 2) < height / 2 + reach)
    is_lit = colour[:, :3].any(axis=1) | (layer.params.get("blend") != "additive")
    checks = [
        (colour[:, 3] >= FAINTEST_ALPHA, "are fully transparent", "select"),
        (is_lit, "are black, which adds no light: change their colour or the blend", "select"),
        ((size > 0) | (not has_size), "have a size of 0", "select"),
        (in_view, "are all outside the view", "frame"),
        ((2 * reach > SMALLEST) | (not has_size), "are too small to see from here", "frame"),
    ]
    seen = np.ones(len(size), bool)
    for passes, fault, remedy in checks:
        seen &= passes
        if not seen.any():
            return Reason(f"The particles of {name} {fault}.", remedy, layer.emitter)
    return None
