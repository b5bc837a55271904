"""Dragging a wire, from the press to the edit that it makes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import connected
from sparkloom_editor.graph.canvas import Canvas
from sparkloom_editor.graph.node_item import NodeItem
from sparkloom_editor.graph.wire_items import ABOVE_NODES, Socket, WireItem
from sparkloom_editor.ui.chooser import Chooser, Option
from sparkloom_editor.ui.spelling import node_names, param_label, words
from sparkloom_sim.nodes import Wire


class WireDrag:
    """A wire held at `anchor`. `lifted` is the wire whose other end was picked up, if it is not new."""

    def __init__(
        self,
        canvas: Canvas,
        document: Document,
        anchor: Socket,
        lifted: WireItem | None,
        search: Callable[[Socket, QPoint], None],
    ) -> None:
        self._canvas, self._document, self._anchor, self._lifted = canvas, document, anchor, lifted
        self._search = search
        self._item = WireItem(anchor.port.wire)
        self._item.setZValue(ABOVE_NODES)
        canvas.scene().addItem(self._item)
        if lifted:
            lifted.setOpacity(0.15)

    def move(self, point: QPoint) -> None:
        socket = self._socket_at(point)
        self._item.is_wrong = socket is not None and not self._fits(socket)
        self._item.draw_path(
            self._anchor, cursor_pos=socket.centre() if socket else self._canvas.mapToScene(point)
        )
        self._item.update()

    def cancel(self) -> None:
        self._item.delete()
        if self._lifted:
            self._lifted.setOpacity(1)

    def drop(self, point: QPoint) -> None:
        self.cancel()
        socket, node = self._socket_at(point), self._canvas.item_at(point, NodeItem)
        if socket:
            self._document.edit_graph("Connect", partial(self._joined, socket=socket))
        elif self._canvas.item_at(point, Socket) or (node and node.outline.id == self._anchor.node_id):
            return  # back where it started
        elif node:
            self._drop_on_body(node, point)
        elif self._lifted:
            self._document.edit_graph("Disconnect", self._without_lifted)
        else:
            self._search(self._anchor, point)

    def _socket_at(self, point: QPoint) -> Socket | None:
        """The port under the pointer, or else the first that could take the wire on the node under it."""
        if socket := self._canvas.item_at(point, Socket):
            return None if socket is self._anchor else socket
        node, anchor = self._canvas.item_at(point, NodeItem), self._anchor
        if node is None or node.outline.id == anchor.node_id or self._seeks_parameter():
            return None
        facing = node.outputs if anchor.is_input else node.inputs
        return next((socket for socket in facing.values() if socket.port.wire is anchor.port.wire), None)

    def _seeks_parameter(self) -> bool:
        return self._anchor.port.wire is Wire.VALUES and not self._anchor.is_input

    def _fits(self, socket: Socket) -> bool:
        try:
            self._joined(self._document.graph, socket)
        except sl.EffectError:
            return False
        return True

    def _without_lifted(self, effect: sl.Effect) -> sl.Effect:
        return effect.without_link(self._lifted.link) if self._lifted and self._lifted.link else effect

    def _joined(self, effect: sl.Effect, socket: Socket) -> sl.Effect:
        if socket.is_input == self._anchor.is_input:
            both = "inputs" if socket.is_input else "outputs"
            raise sl.EffectError(f"a wire goes from an output to an input, and these are both {both}.")
        return self._ending_at(effect, socket.node_id, socket.port.name)

    def _ending_at(self, effect: sl.Effect, node_id: str, port: str) -> sl.Effect:
        held = self._anchor.node_id, self._anchor.port.name
        link = sl.Link(node_id, port, *held) if self._anchor.is_input else sl.Link(*held, node_id, port)
        return (
            effect
            if self._lifted and link == self._lifted.link
            else connected(self._without_lifted(effect), link)
        )

    def _drop_on_body(self, item: NodeItem, point: QPoint) -> None:
        if self._seeks_parameter() and (options := self._parameter_options(item.outline.id)):
            chooser = Chooser(self._canvas, "Search for the parameter to wire", options)
            chooser.open_at(self._canvas.viewport().mapToGlobal(point))
        else:
            side = "output" if self._anchor.is_input else "input"
            self._document.refused.emit(
                f"{node_names(item.node)[0]} has no {side} for {self._anchor.port.wire}."
            )

    def _parameter_options(self, node_id: str) -> list[Option]:
        """The node's value inputs, and the parameters that take a wire."""
        node = self._document.graph.node(node_id)
        if (known := node.declaration) is None:
            return []

        def join(port: str) -> Callable[[], object]:
            change = partial(self._ending_at, node_id=node_id, port=port)
            return partial(self._document.edit_graph, "Connect", change)

        ports = [port for port in known.inputs if port.wire is Wire.VALUES]
        relevant = known.relevant(node.params, self._document.graph.wired_inputs(node_id))
        return [Option(words(port.name), "", join(port.name), port.help) for port in ports] + [
            Option(param_label(param), param.group, join(param.name), param.help)
            for param in relevant
            if "wire" in param.modes
        ]
