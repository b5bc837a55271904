"""An effect's wires, indexed for following."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from sparkloom_sim.document import Effect, Link
from sparkloom_sim.geometry.assets import file_version
from sparkloom_sim.nodes import Wire
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.params import Asset


def joined(groups: Iterable[Collection[str]]) -> list[tuple[str, ...]]:
    """The groups, with those that share a member merged."""
    group_of: dict[str, set[str]] = {}
    for group in groups:
        merged = set(group).union(*[group_of.get(member, ()) for member in group])
        group_of.update(dict.fromkeys(merged, merged))
    return sorted({tuple(sorted(group)) for group in group_of.values()})


class Wiring:
    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.entering: dict[str, list[Link]] = defaultdict(list)
        self.leaving: dict[str, list[Link]] = defaultdict(list)
        for link in effect.links:
            self.entering[link.target].append(link)
            self.leaving[link.source].append(link)
        self.emitters = [node.id for node in effect.nodes if node.emits]
        self.cameras = [node.id for node in effect.nodes if node.type == "camera" and not node.muted]
        self.paths = {emitter: self._path(emitter) for emitter in self.emitters}
        self._signatures: dict[str, object] = {}

    @cached_property
    def clock(self) -> Clock:
        settings = self.effect.settings
        loop_steps = settings.last_frame * settings.substeps if settings.loop else None
        return Clock(settings.fps * settings.substeps, settings.seed, loop_steps)

    def _path(self, emitter: str) -> list[str]:
        path = [emitter]
        while onward := [link for link in self.leaving[path[-1]] if self.effect.wire(link) is Wire.PARTICLES]:
            path.append(onward[0].target)
        return path

    def listeners(self, node: str, port: str | None = None) -> list[str]:
        """The emitters that a node's events trigger."""
        links = [link for link in self.leaving[node] if port in (None, link.output)]
        return [link.target for link in links if link.input == "trigger" and link.target in self.paths]

    @cached_property
    def children(self) -> dict[str, set[str]]:
        return {
            emitter: {child for node in path for child in self.listeners(node)}
            for emitter, path in self.paths.items()
        }

    def parents(self, emitter: str) -> tuple[str, ...]:
        return tuple(sorted(parent for parent, children in self.children.items() if emitter in children))

    def descendants(self, emitter: str) -> set[str]:
        found: set[str] = set()
        pending = [emitter]
        while pending:
            new = self.children[pending.pop()] - found
            found |= new
            pending += new
        return found

    def signature(self, node_id: str) -> object:
        """All that a node's maths can depend on, but for the values of its parameters."""
        if node_id not in self._signatures and (node := self.effect.by_id.get(node_id)):
            declared = node.declaration.params if node.declaration else {}
            paths = [node.params[name] for name, param in declared.items() if isinstance(param, Asset)]
            wires = self.entering[node_id], self.leaving[node_id]
            self._signatures[node_id] = node.type, node.muted, wires, list(map(file_version, paths))
        return self._signatures.get(node_id)
