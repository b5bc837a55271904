"""An effect's wires, indexed for following."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from sparkloom_sim.document import Effect, Link
from sparkloom_sim.geometry.assets import file_version
from sparkloom_sim.nodes import Wire
from sparkloom_sim.nodes.particle import Clock
from sparkloom_sim.params import Asset

MOST_USES = 50_000  # of a node by an emitter. Each emitter has its own code for all the nodes that it uses


def _reached(start: str, onward: Mapping[str, Iterable[str]], seen: set[str]) -> Iterator[str]:
    """What `start` leads to and is not yet seen, each after all that it leads to."""
    pending = [] if start in seen else [(start, iter(onward[start]))]
    seen.add(start)
    while pending:
        following = next((each for each in pending[-1][1] if each not in seen), None)
        if following is None:
            yield pending.pop()[0]
        else:
            seen.add(following)
            pending.append((following, iter(onward[following])))


def joined(groups: Iterable[Collection[str]]) -> list[tuple[str, ...]]:
    """The groups, with those that share a member merged."""
    ties: dict[str, list[str]] = defaultdict(list)
    for first, *others in filter(None, groups):
        ties[first] += others
        for other in others:
            ties[other].append(first)
    seen: set[str] = set()
    return sorted(tuple(sorted(_reached(member, ties, seen))) for member in ties if member not in seen)


class Wiring:
    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.entering: dict[str, list[Link]] = defaultdict(list)
        self.leaving: dict[str, list[Link]] = defaultdict(list)
        self.feeding: dict[str, dict[str, Link]] = defaultdict(dict)  # a wire of each input that has any
        self._next: dict[str, str] = {}  # in the stream
        self._triggering: dict[str, list[Link]] = defaultdict(list)
        for link in effect.links:
            self.entering[link.target].append(link)
            self.leaving[link.source].append(link)
            self.feeding[link.target].setdefault(link.input, link)
            if effect.wire(link) is Wire.PARTICLES:
                self._next.setdefault(link.source, link.target)
            elif link.input == "trigger" and effect.by_id[link.target].emits:
                self._triggering[link.source].append(link)
        self.emitters = [node.id for node in effect.nodes if node.emits]
        self.cameras = [node.id for node in effect.nodes if node.type == "camera" and not node.muted]
        self._signatures: dict[str, object] = {}

    @cached_property
    def clock(self) -> Clock:
        settings = self.effect.settings
        loop_steps = settings.last_frame * settings.substeps if settings.loop else None
        return Clock(settings.fps * settings.substeps, settings.seed, loop_steps)

    @cached_property
    def paths(self) -> dict[str, list[str]]:
        return {emitter: self._path(emitter) for emitter in self.emitters}

    def _path(self, emitter: str) -> list[str]:
        path = [emitter]
        while path[-1] in self._next:
            path.append(self._next[path[-1]])
        return path

    @cached_property
    def uses(self) -> int:
        """How much there is to compile, counted only until it passes the limit."""
        values: dict[str, list[str]] = defaultdict(list)
        for target, wires in self.feeding.items():
            values[target] = [link.source for link in wires.values() if self.effect.wire(link) is Wire.VALUES]
        count = 0
        for node in self.effect.nodes:
            if count > MOST_USES:
                break
            if node.emits or (node.declaration and not node.declaration.inputs + node.declaration.outputs):
                path, seen = self._path(node.id), set[str]()
                children = [child for member in path for child in self.listeners(member)]
                count += len(children)
                count += sum(1 for member in path + children for _ in _reached(member, values, seen))
        return count

    def listeners(self, node: str, port: str | None = None) -> list[str]:
        """The emitters that a node's events trigger."""
        return [link.target for link in self._triggering.get(node, ()) if port in (None, link.output)]

    @cached_property
    def children(self) -> dict[str, set[str]]:
        return {
            emitter: {child for node in path for child in self.listeners(node)}
            for emitter, path in self.paths.items()
        }

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        parents: dict[str, list[str]] = {emitter: [] for emitter in self.emitters}
        for parent in sorted(self.emitters):
            for child in self.children[parent]:
                parents[child].append(parent)
        return {emitter: tuple(found) for emitter, found in parents.items()}

    def parents(self, emitter: str) -> tuple[str, ...]:
        return self._parents[emitter]

    @cached_property
    def circular(self) -> set[str]:
        """The emitters whose events lead back to themselves, by Kosaraju's algorithm."""
        seen: set[str] = set()
        order = [found for emitter in self.emitters for found in _reached(emitter, self.children, seen)]
        seen.clear()
        circles = [list(_reached(emitter, self._parents, seen)) for emitter in reversed(order)]
        return {
            each for circle in circles for each in circle if len(circle) > 1 or each in self.children[each]
        }

    def signature(self, node_id: str) -> object:
        """All that a node's maths can depend on, but for the values of its parameters."""
        if node_id not in self._signatures and (node := self.effect.by_id.get(node_id)):
            declared = node.declaration.params if node.declaration else {}
            paths = [node.params[name] for name, param in declared.items() if isinstance(param, Asset)]
            # Who else sends particles through it, or reads its value, is nothing to one emitter.
            entering = [
                link for link in self.entering[node_id] if self.effect.wire(link) is not Wire.PARTICLES
            ]
            wires = entering, self._next.get(node_id), self._triggering.get(node_id)
            self._signatures[node_id] = node.type, node.muted, wires, list(map(file_version, paths))
        return self._signatures.get(node_id)
