"""Keeps the items of a scene equal to an effect, touching only what differs."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsScene

import sparkloom_sim as sl
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.outline import outlines
from sparkloom_editor.graph.wire_items import WireItem


class Mirror:
    def __init__(self, scene: QGraphicsScene) -> None:
        self._scene = scene
        self._effect = sl.Effect()
        self._problems: Sequence[sl.Diagnostic] = ()
        self.nodes: dict[str, NodeItem] = {}
        self.wires: dict[sl.Link, WireItem] = {}

    def show(self, effect: sl.Effect) -> None:
        before, self._effect = self._effect, effect
        if _structure(effect) != _structure(before):
            self._restructure(effect)
            self.show_problems(self._problems)
        for node in effect.nodes:
            self.nodes[node.id].setPos(QPointF(*node.at or (0, 0)))

    def show_problems(self, problems: Sequence[sl.Diagnostic]) -> None:
        self._problems = problems
        by_node = defaultdict(list)
        for problem in problems:
            by_node[problem.node].append(problem)
        for node_id, item in self.nodes.items():
            item.show_problems(by_node[node_id])

    def _restructure(self, effect: sl.Effect) -> None:
        wanted, links = outlines(effect), set(effect.links)
        stale = {node_id for node_id, item in self.nodes.items() if item.outline != wanted.get(node_id)}
        for link in list(self.wires):
            if link not in links or not stale.isdisjoint((link.source, link.target)):
                self._remove_wire(link)
        for node_id in stale:
            self._scene.removeItem(self.nodes.pop(node_id))
        for node in effect.nodes:
            if node.id not in self.nodes:
                self.nodes[node.id] = item = NodeItem(wanted[node.id])
                item.setPos(QPointF(*node.at or (0, 0)))
                self._scene.addItem(item)
        for link in effect.links:
            if link not in self.wires:
                self._add_wire(link, WireItem(effect.wire(link), link))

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


def _structure(effect: sl.Effect) -> object:
    return effect.links, [(node.id, node.type) for node in effect.nodes]
