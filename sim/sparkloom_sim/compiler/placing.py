"""Reads the effect files that are placed in an effect."""

from __future__ import annotations

from pathlib import Path

from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.document import Effect, Node, flattened, load
from sparkloom_sim.document.groups import MOST_EXPANDED
from sparkloom_sim.errors import EffectError
from sparkloom_sim.geometry.assets import load_file

MOST_DEPTH = 8


def placements(effect: Effect) -> list[Node]:
    return [node for node in effect.nodes if node.type == "effect" and not node.muted]


def placed_effect(node: Node, budget: int = MOST_EXPANDED) -> tuple[Effect, int]:
    """The effect that a node places, and its number of nodes with those of all that it places in turn."""
    effect, _ = load_file(_read, "effect", node.params["file"])
    count = _measure(node.params["file"], (), budget)
    return effect if node.params["seed"] is None else effect.with_setting("seed", node.params["seed"]), count


def _measure(path: str, within: tuple[Path, ...], budget: int) -> int:
    try:
        effect, count = load_file(_read, "effect", path)
    except EffectError:
        return 0  # the node that places it will say why
    if (real := Path(path).resolve()) in within:
        raise EffectError(f"the effect '{path}' includes itself.")
    if len(within) >= MOST_DEPTH:
        raise EffectError(f"placed effects nest at most {MOST_DEPTH} deep.")
    for node in placements(effect):
        if count <= budget:
            count += _measure(node.params["file"], (*within, real), budget - count)
    if count > budget:
        raise EffectError(f"placed effects have at most {MOST_EXPANDED:,} nodes in all.")
    return count


def _read(path: Path) -> tuple[Effect, int]:
    """With its size, in which a node that emitters share counts once for each."""
    try:
        effect = flattened(load(path))
    except EffectError as error:
        inner = EffectError(error.reason, node=error.node, param=error.param)
        raise EffectError(f"is refused: {inner}") from None
    return effect, max(len(effect.nodes), Wiring(effect).uses)
