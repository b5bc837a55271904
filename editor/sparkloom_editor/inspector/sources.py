"""Wiring a parameter from the inspector."""

from functools import partial
from typing import Any

import sparkloom_sim as sl
from sparkloom_editor.edits import id_for, port_for
from sparkloom_editor.graph.layout import moved_clear, place_beside
from sparkloom_editor.inspector.subjects import NodesSubject
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.chooser import Option
from sparkloom_editor.ui.spelling import node_names, param_label
from sparkloom_sim.document.names import unused_name
from sparkloom_sim.nodes import Wire
from sparkloom_sim.params import Colour, Param, Vector


def source_options(subject: NodesSubject, param: Param[Any]) -> list[Option]:
    """Every value output in the graph, and then every type of node that has one."""
    graph, options = subject.document.graph, []
    for node in graph.nodes:
        if (kind := node.declaration) and node.id not in subject.ids:
            for port in (each for each in kind.outputs if each.wire is Wire.VALUES):
                run = partial(_wire, subject, param, node.id, port.name)
                title, icon = f"{node.name or node.id}.{port.name}", theme.family_icon(kind.family)
                options.append(Option(title, "In the graph", run, port.help, node_names(node), icon))
    for kind in graph.node_types.values():
        if output := port_for(kind, Wire.VALUES, is_input=False):
            run = partial(_wire, subject, param, id_for(graph, kind), output, kind.type)
            options.append(
                Option(kind.label, "New node", run, kind.help, kind.synonyms, theme.family_icon(kind.family))
            )
    return options


def expose(subject: NodesSubject, param: Param[Any], value: Any) -> None:
    """Moves a value into a Parameter node, which an instance of the group, or a script, can set."""
    graph = subject.document.graph
    kind = "vector" if isinstance(param, Vector) else "colour" if isinstance(param, Colour) else "number"
    name = unused_name(param.name, graph.parameters)
    _wire(subject, param, graph.unused_id(name), "value", "parameter", name=name, kind=kind, **{kind: value})


def _wire(
    subject: NodesSubject, param: Param[Any], source: str, output: str, new_type: str = "", /, **values: Any
) -> None:
    def change(graph: sl.Effect) -> sl.Effect:
        if new_type:
            graph = graph.with_node(source, new_type, place_beside(graph, subject.ids[0], -1), **values)
        for target in subject.ids:
            graph = graph.with_link(sl.Link(source, output, target, param.name))
        return moved_clear(graph, source) if new_type else graph

    subject.document.edit_graph(f"Wire {param_label(param)}", change)
