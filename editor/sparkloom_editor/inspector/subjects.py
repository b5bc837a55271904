"""What the inspector can show: the selected nodes, or the effect's own settings."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import disconnected, links_into
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import node_names, type_label
from sparkloom_sim.document import NAME, SETTINGS
from sparkloom_sim.params import Param


class Subject(Protocol):
    """What a page of rows edits."""

    @property
    def document(self) -> Document: ...
    def params(self) -> list[Param[Any]]: ...
    def values(self, name: str) -> list[Any]: ...
    def link(self, name: str) -> sl.Link | None: ...
    def set(self, label: str, name: str, value: Any, *, dragging: bool) -> None: ...


class Heading(NamedTuple):
    badge: theme.Badge
    title: str
    subtitle: str
    help: str


@dataclass(frozen=True)
class NodesSubject:
    """One node, or what several have in common. A change goes to all of them."""

    document: Document
    ids: tuple[str, ...]

    @property
    def nodes(self) -> list[sl.Node]:
        return list(map(self.document.graph.node, self.ids))

    def heading(self) -> Heading:
        first, *others = nodes = self.nodes
        known = first.declaration
        badge = theme.badge_of(first)
        if not others:
            help = known.help if known else "Its parameters and wires are saved unchanged."
            return Heading(badge, *node_names(first), help)
        kinds = Counter(map(type_label, nodes))
        listed = ", ".join(f"{count} × {name}" if count > 1 else name for name, count in kinds.items())
        help = "A change goes to all of them." if self.params() else "They have no parameters in common."
        return Heading(badge if len(kinds) == 1 else theme.PLAIN_BADGE, f"{len(nodes)} nodes", listed, help)

    def params(self) -> list[Param[Any]]:
        first, *others = self.nodes
        shared = self._params_of(first)
        for node in others:
            theirs = set(map(_likeness, self._params_of(node) if shared else ()))
            shared = [param for param in shared if _likeness(param) in theirs]
        return sorted(shared, key=lambda param: param.name != "text")  # it is what such a node is about

    def _params_of(self, node: sl.Node) -> list[Param[Any]]:
        """Those that matter now, and those that hold a wire."""
        if node.declaration is None:
            return []
        wired = self.document.graph.wired_inputs(node.id)
        relevant = {param.name for param in node.declaration.relevant(node.params, wired)} | wired
        return [param for name, param in node.declaration.params.items() if name in relevant]

    def values(self, name: str) -> list[Any]:
        return [node.params[name] for node in self.nodes]

    def link(self, name: str) -> sl.Link | None:
        return next(iter(links_into(self.document.graph, self.ids[0], name)), None)

    def set(self, label: str, name: str, value: Any, *, dragging: bool) -> None:
        """A value takes the place of a wire."""

        def change(graph: sl.Effect) -> sl.Effect:
            for node_id in self.ids:
                graph = disconnected(graph, links_into(graph, node_id, name)).with_param(node_id, name, value)
            return graph

        self.document.edit_graph(label, change, dragging=dragging)


def _likeness(param: Param[Any]) -> object:
    return param.name, type(param), param.unit, getattr(param, "options", None)


@dataclass(frozen=True)
class EffectSubject:
    document: Document

    @property
    def nodes(self) -> list[sl.Node]:
        return []

    def heading(self) -> Heading:
        return Heading(theme.PLAIN_BADGE, "Effect", "Settings", "Select a node to see its parameters.")

    def params(self) -> list[Param[Any]]:
        return [NAME, *SETTINGS.values()]

    def values(self, name: str) -> list[Any]:
        effect = self.document.effect
        return [effect.name if name == NAME.name else getattr(effect.settings, name)]

    def link(self, name: str) -> None:
        return None

    def set(self, label: str, name: str, value: Any, *, dragging: bool) -> None:
        def change(effect: sl.Effect) -> sl.Effect:
            return effect.with_name(value) if name == NAME.name else effect.with_setting(name, value)

        self.document.edit(label, change, dragging=dragging)


Selection = NodesSubject | EffectSubject


def subject_of(document: Document) -> Selection:
    selected = tuple(document.selected)
    return NodesSubject(document, selected) if selected else EffectSubject(document)
