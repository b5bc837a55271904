"""What the effect has in time, found from its nodes' declarations, and the edits to that."""

import math
from collections.abc import Callable, Collection, Iterable
from itertools import groupby
from typing import Any, NamedTuple

import sparkloom_sim as sl
from sparkloom_editor.animation import SAME_TIME, channels_at, constant, relevant, with_key
from sparkloom_editor.ui.spelling import param_label, title_of
from sparkloom_sim.params import Number, Varying

MOST_BURSTS = 400  # that one track shows


class Track(NamedTuple):
    """A node's own track, with its start and stop if it has them, or that of a keyframed parameter."""

    node: str
    param: str = ""


class Mark(NamedTuple):
    """Something on a track that can be dragged."""

    track: Track
    kind: str  # "start", "stop", "span", "burst" or "key"
    time: float
    repeats: int = 0  # the bursts before it


def tracks_of(effect: sl.Effect, selection: Collection[str]) -> list[Track]:
    found = []
    for node in effect.nodes:
        keyed = [name for name, value in node.params.items() if isinstance(value, sl.Keys)]
        if keyed or "start" in node.params or node.id in selection:
            animatable = animatable_params(effect, node.id)
            if animatable or "start" in relevant(effect, node):
                found += [Track(node.id), *(Track(node.id, name) for name in keyed if name in animatable)]
    return found


def animatable_params(effect: sl.Effect, node_id: str) -> dict[str, Varying[Any]]:
    node, wired = effect.node(node_id), effect.wired_inputs(node_id)
    return {
        name: param
        for name, param in relevant(effect, node).items()
        if isinstance(param, Varying) and "keys" in param.modes
        if name not in wired and node.params[name] is not None
    }


def label_of(effect: sl.Effect, track: Track) -> str:
    if track.param:
        return param_label(animatable_params(effect, track.node)[track.param])
    return title_of(effect, track.node) + " (muted)" * effect.node(track.node).muted


def keys_of(effect: sl.Effect, track: Track) -> tuple[sl.Key, ...]:
    keys: tuple[sl.Key, ...] = effect.node(track.node).params[track.param].keys
    return keys


def end_time(effect: sl.Effect) -> float:
    return effect.settings.prewarm + effect.settings.duration


def marks_of(effect: sl.Effect, track: Track) -> list[Mark]:
    """Those that come first are taken first where they overlap."""
    if track.param:
        return [Mark(track, "key", key.time) for key in keys_of(effect, track)]
    node = effect.node(track.node)
    params, values = relevant(effect, node), node.params
    if "start" not in params or params["start"].modes:  # a group's own may be anything
        return []
    start, stop = values["start"], values.get("stop")
    stop = max(end_time(effect), start) if stop is None else stop
    marks = [Mark(track, "start", start)]
    if "stop" in params:
        marks.insert(stop >= end_time(effect), Mark(track, "stop", stop))
    if has_bursts(effect, node):
        repeat = values["repeat"] if "repeat" in params else None
        count = min(math.ceil((stop - start) / repeat - SAME_TIME), MOST_BURSTS) if repeat else 1
        marks += [Mark(track, "burst", start + index * (repeat or 0), index) for index in range(count)]
    return marks


def has_bursts(effect: sl.Effect, node: sl.Node) -> bool:
    """Of its own accord: a triggered emitter bursts whenever an event comes."""
    wired = effect.wired_inputs(node.id)
    amounts = node.params.get("burst") or node.params.get("fill") or "burst" in wired
    return bool(amounts) and "trigger" not in wired


def timings(effect: sl.Effect, node_id: str, time: float) -> list[tuple[str, str, float | None]]:
    """What can be made to happen to a node at a time: a title, a parameter and its new value."""
    node = effect.node(node_id)
    plain = {
        name: node.params[name]
        for name, param in relevant(effect, node).items()
        if isinstance(param, Number) and not isinstance(node.params[name], sl.Keys | sl.Range)
    }
    start, repeats = plain.get("start", 0), has_bursts(effect, node)
    offers: list[tuple[bool, str, str, float | None]] = [
        (time >= 0, "Start Here", "start", time),
        (time > start, "Stop Here", "stop", time),
        (plain.get("stop") is not None, "Never Stop", "stop", None),
        (repeats and time > start, "Burst Again Here", "repeat", round(time - start, 6)),
        (repeats and plain.get("repeat") is not None, "Burst Only Once", "repeat", None),
    ]
    return [(title, name, value) for fits, title, name, value in offers if fits and name in plain]


def moved(effect: sl.Effect, marks: Collection[Mark], seconds: float) -> sl.Effect:
    """Several keys, or one mark of another kind."""
    mark = next(iter(marks))
    if mark.kind == "key":
        return _with_keys_changed(effect, marks, lambda key: key._replace(time=round(key.time + seconds, 6)))
    node, frame = mark.track.node, 1 / effect.settings.fps
    start, stop = effect.node(node).params["start"], effect.node(node).params.get("stop")
    time, changes = mark.time + seconds, dict[str, float | None]()
    if mark.kind == "stop":
        changes["stop"] = None if time > end_time(effect) - frame / 2 else max(time, start + frame)
    elif mark.repeats:
        changes["repeat"] = max((time - start) / mark.repeats, frame)
    elif mark.kind == "span" and stop is not None:
        changes = {"start": max(time, 0), "stop": max(time, 0) + stop - start}
    else:
        changes["start"] = max(0, time if stop is None else min(time, stop - frame))
    for name, value in changes.items():
        effect = effect.with_param(node, name, value and round(value, 6))
    return effect


def keyed(effect: sl.Effect, tracks: Iterable[Track], time: float) -> sl.Effect:
    """With a key on each track that holds what the value is then."""
    for node, name in tracks:
        param, value = animatable_params(effect, node)[name], effect.node(node).params[name]
        held = constant(param, channels_at(value, time))
        effect = effect.with_param(node, name, with_key(value, time, held))
    return effect


def eased(effect: sl.Effect, marks: Collection[Mark], ease: str) -> sl.Effect:
    return _with_keys_changed(effect, marks, lambda key: key._replace(ease=ease))


def without_keys(effect: sl.Effect, marks: Collection[Mark]) -> sl.Effect:
    """A parameter that loses all its keys keeps the first one's value."""
    return _with_keys_changed(effect, marks, lambda key: None)


def _with_keys_changed(
    effect: sl.Effect, marks: Collection[Mark], change: Callable[[sl.Key], sl.Key | None]
) -> sl.Effect:
    """A changed key replaces any other that it lands on."""
    for track, own in groupby(sorted(marks), lambda mark: mark.track):
        times, before = {mark.time for mark in own}, keys_of(effect, track)
        changed = [new for key in before if key.time in times and (new := change(key))]
        taken = times | {key.time for key in changed}
        after = (*changed, *(key for key in before if key.time not in taken))
        effect = effect.with_param(track.node, track.param, sl.Keys(after) if after else before[0].value)
    return effect
