"""Keeps the items of a scene equal to a graph, touching only what differs."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from PySide6.QtWidgets import QGraphicsScene

import sparkloom_sim as sl
from sparkloom_editor.graph.annotation_items import item_for
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.outline import outlines
from sparkloom_editor.graph.wire_items import WireItem


class Mirror:
    def __init__(self, scene: QGraphicsScene) -> None:
        self._scene = scene
        self._graph = sl.Effect()
        self._problems: defaultdict[str, list[sl.Diagnostic]] = defaultdict(list)
        self.nodes: dict[str, NodeItem] = {}
        self.wires: dict[sl.Link, WireItem] = {}

    def show(self, graph: sl.Effect) -> None:
        before, self._graph = self._graph, graph
        rewired = set() if graph.links == before.links else self.wires.keys() ^ set(graph.links)
        touched = {node.id for node in graph.nodes if before.by_id.get(node.id) is not node}
        touched |= {end for link in rewired for end in (link.source, link.target) if end in graph.by_id}
        wanted = outlines(graph, touched)
        stale = self.nodes.keys() - graph.by_id.keys()
        stale |= {each for each in touched & self.nodes.keys() if self.nodes[each].outline != wanted[each]}
        if rewired or stale:
            for link in [
                each for each in self.wires if each in rewired or stale & {each.source, each.target}
            ]:
                self._remove_wire(link)
        for node_id in stale:
            self._scene.removeItem(self.nodes.pop(node_id))
        for node_id in sorted(touched):
            if node_id in self.nodes:
                self.nodes[node_id].show_node(graph.by_id[node_id])
            else:
                self.nodes[node_id] = item = item_for(wanted[node_id], graph.by_id[node_id])
                item.show_problems(self._problems[node_id])
                self._scene.addItem(item)
        if len(self.wires) != len(graph.links):
            for link in graph.links:
                if link not in self.wires:
                    self._add_wire(link, WireItem(graph.wire(link), link))

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        self._problems.clear()
        for problem in problems:
            self._problems[problem.node].append(problem)
        for node_id, item in self.nodes.items():
            item.show_problems(self._problems[node_id])

    def show_states(self, counts: Mapping[str, int], solo: Collection[str]) -> None:
        for node_id, item in self.nodes.items():
            item.show_state(counts.get(node_id), node_id in solo)

    def _add_wire(self, link: sl.Link, item: WireItem) -> None:
        ends = self.nodes[link.source].outputs[link.output], self.nodes[link.target].inputs[link.input]
        self.wires[link] = item
        self._scene.addItem(item)
        item.set_connections(*ends)
        item.draw_path(*ends)
        for socket in ends:
            socket.update()

    def _remove_wire(self, link: sl.Link) -> None:
        item = self.wires.pop(link)
        item.input_port.update()
        item.output_port.update()
        item.delete()
