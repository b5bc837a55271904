"""Reads the effect files that are placed in an effect."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from sparkloom_sim.document import Effect, Node, flattened, load
from sparkloom_sim.document.groups import MOST_EXPANDED
from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.assets import file_version

MOST_DEPTH = 8


def placements(effect: Effect) -> list[Node]:
    return [node for node in effect.nodes if node.type == "effect" and not node.muted]


def placed_effect(node: Node, budget: int = MOST_EXPANDED) -> tuple[Effect, int]:
    """The effect that a node places, and its number of nodes with those of all that it places in turn."""
    effect = _read(node.params["file"])
    count = _measure(node.params["file"], (), budget)
    return effect if node.params["seed"] is None else effect.with_setting("seed", node.params["seed"]), count


def _measure(path: str, within: tuple[Path, ...], budget: int) -> int:
    if Path(path).resolve() in within:
        raise EffectError(f"the effect '{path}' includes itself.")
    if len(within) >= MOST_DEPTH:
        raise EffectError(f"placed effects nest at most {MOST_DEPTH} deep.")
    try:
        effect = _read(path)
    except EffectError:
        return 0  # the node that places it will say why
    count = len(effect.nodes)
    for node in placements(effect):
        if count <= budget:
            count += _measure(node.params["file"], (*within, Path(path).resolve()), budget - count)
    if count > budget:
        raise EffectError(f"placed effects have at most {MOST_EXPANDED:,} nodes in all.")
    return count


def _read(path: str) -> Effect:
    if not path:
        raise EffectError("choose an effect file.")
    if (version := file_version(path)) is None:
        raise EffectError(f"the effect '{path}' does not exist.")
    return _cached(path, version)


@lru_cache(maxsize=64)
def _cached(path: str, version: object) -> Effect:
    try:
        return flattened(load(path))
    except EffectError as error:
        raise EffectError(str(error)) from None  # keeps the inner file and node in the reason
