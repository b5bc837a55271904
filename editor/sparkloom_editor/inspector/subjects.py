"""What the inspector can show: one node, or the effect's own settings."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sparkloom_sim as sl
from sparkloom_editor.edits import disconnected, links_into
from sparkloom_editor.ui import theme
from sparkloom_sim.document import NAME, SETTINGS
from sparkloom_sim.params import Param


class Heading(NamedTuple):
    badge: theme.Badge
    title: str
    subtitle: str
    help: str


@dataclass(frozen=True)
class NodeSubject:
    id: str
    type: str

    def heading(self, effect: sl.Effect) -> Heading:
        if declaration := effect.node(self.id).declaration:
            return Heading(theme.badge(declaration.family), declaration.label, self.id, declaration.help)
        return Heading(theme.badge(None), self.type, self.id, "Its parameters and wires are saved unchanged.")

    def params(self, effect: sl.Effect) -> list[Param[Any]]:
        """Those that matter now, and those that hold a wire."""
        node, wired = effect.node(self.id), effect.wired_inputs(self.id)
        if node.declaration is None:
            return []
        relevant = {param.name for param in node.declaration.relevant(node.params, wired)} | wired
        return [param for name, param in node.declaration.params.items() if name in relevant]

    def value(self, effect: sl.Effect, name: str) -> Any:
        return effect.node(self.id).params[name]

    def link(self, effect: sl.Effect, name: str) -> sl.Link | None:
        return next(iter(links_into(effect, self.id, name)), None)

    def with_value(self, effect: sl.Effect, name: str, value: Any) -> sl.Effect:
        """A value takes the place of a wire."""
        return disconnected(effect, links_into(effect, self.id, name)).with_param(self.id, name, value)


@dataclass(frozen=True)
class EffectSubject:
    def heading(self, effect: sl.Effect) -> Heading:
        badge = theme.PLAIN_BADGE
        return Heading(badge, "Effect", "Settings", "Select a node to see its parameters.")

    def params(self, effect: sl.Effect) -> list[Param[Any]]:
        return [NAME, *SETTINGS.values()]

    def value(self, effect: sl.Effect, name: str) -> Any:
        return effect.name if name == NAME.name else getattr(effect.settings, name)

    def link(self, effect: sl.Effect, name: str) -> None:
        return None

    def with_value(self, effect: sl.Effect, name: str, value: Any) -> sl.Effect:
        return effect.with_name(value) if name == NAME.name else effect.with_setting(name, value)


Subject = NodeSubject | EffectSubject
