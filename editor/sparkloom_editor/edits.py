"""Edits that take more than one call on the effect, so that they do what the user meant."""

import sparkloom_sim as sl

USEFUL_BURST = 20


def connected(effect: sl.Effect, link: sl.Link) -> sl.Effect:
    """Adds a wire. A triggered emitter emits its burst for each event, so it gets one if it has none."""
    wired = effect.with_link(link)
    if link.input == "trigger" and effect.node(link.target).params.get("burst") == 0:
        has_burst_parameter = effect.node(link.target).declaration is not None
        if has_burst_parameter and "trigger" not in effect.wired_inputs(link.target):
            return wired.with_param(link.target, "burst", USEFUL_BURST)
    return wired


def disconnected(effect: sl.Effect, links: list[sl.Link]) -> sl.Effect:
    for link in links:
        effect = effect.without_link(link)
    return effect


def links_into(effect: sl.Effect, node_id: str, port: str) -> list[sl.Link]:
    return [link for link in effect.links if (link.target, link.input) == (node_id, port)]
