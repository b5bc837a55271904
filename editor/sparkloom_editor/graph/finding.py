"""Every node of an effect, those inside groups too, as something to search for."""

from collections.abc import Callable
from functools import partial

import sparkloom_sim as sl
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.chooser import Option
from sparkloom_editor.ui.spelling import node_names
from sparkloom_sim.document import group_of
from sparkloom_sim.params import Text


def node_options(effect: sl.Effect, go_to: Callable[[str], object]) -> list[Option]:
    """A group's nodes are listed once, through the first of its instances."""
    options, pending, seen = [], [("", "", effect.nodes)], set()
    for prefix, where, nodes in pending:
        for node in nodes:
            known = node.declaration
            texts = [
                node.params[name]
                for name, param in (known.params if known else {}).items()
                if isinstance(param, Text)
            ]
            icon = theme.family_icon(known.family if known else None)
            title, subtitle = node_names(node)
            run = partial(go_to, prefix + node.id)
            options.append(Option(title, subtitle[:24], run, where, (node.id, node.type, *texts), icon))
            if (name := group_of(node)) and name in effect.groups and name not in seen:
                seen.add(name)
                pending.append((f"{prefix}{node.id}/", f"In the group {name}.", effect.groups[name].nodes))
    return options
