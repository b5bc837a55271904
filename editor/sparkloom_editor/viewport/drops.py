"""Files dropped on the viewport: a mesh becomes a collider, and an image becomes a texture."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPoint, QThreadPool, Signal
from PySide6.QtWidgets import QWidget

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.edits import stream_from
from sparkloom_editor.graph.layout import inserted, moved_clear, place_beside
from sparkloom_editor.ui.drops import FileDrop
from sparkloom_editor.ui.spelling import title_of
from sparkloom_editor.viewport.guides import Guides
from sparkloom_editor.viewport.lens import Floats
from sparkloom_editor.viewport.outlines import UP
from sparkloom_editor.viewport.pointer import Pointer
from sparkloom_render import Pick
from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, MESH_SUFFIXES, load_image, load_mesh
from sparkloom_sim.geometry.triangles import Triangles
from sparkloom_sim.nodes import Family

SENSIBLE_SIZES = (0.02, 3)  # in heights of the view. Any other mesh is probably in other units.
MOVERS = (Family.EMITTER, Family.FORCE, Family.COLLIDER)


class Drops(QObject):
    _read = Signal(object)  # what to do with a file that has been read, back on the window's thread

    def __init__(self, viewport: QWidget, document: Document, guides: Guides, pointer: Pointer) -> None:
        super().__init__(viewport)
        self._document, self._guides, self._pointer = document, guides, pointer
        self.readers = QThreadPool(self)
        self._read.connect(self._finish)
        FileDrop(viewport, (*MESH_SUFFIXES, *IMAGE_SUFFIXES), self._take)

    def _take(self, path: Path, point: QPoint) -> None:
        pixel = np.array([point.x(), point.y()], float)

        def read() -> None:
            try:
                if path.suffix.lower() in MESH_SUFFIXES:
                    mesh = load_mesh(str(path))
                    self._read.emit(lambda: self._add_collider(path, mesh, pixel))
                else:
                    load_image(str(path))
                    self._read.emit(lambda: self._set_texture(path, pixel))
            except sl.EffectError as error:
                reason = error.reason
                self._read.emit(lambda: self._document.refused.emit(reason))

        self._document.told.emit(f"Reading {path.name}…")
        self.readers.start(read)

    def _finish(self, step: Any) -> None:
        self._document.told.emit("")
        step()

    def _streams(self, *first: str) -> list[list[str]]:
        """Each emitter's, with those that pass through one of these nodes ahead of the others."""
        graph = self._document.graph
        emitters = [node.id for node in graph.nodes if node.emits]
        streams = [
            stream_from(graph, each)
            for each in sorted(emitters, key=lambda each: "trigger" in graph.wired_inputs(each))
        ]
        return sorted(streams, key=lambda stream: [node not in stream for node in first])

    def _add_collider(self, path: Path, mesh: Triangles, pixel: Floats) -> None:
        lens, graph = self._guides.lens, self._document.graph
        target, height = np.array(lens.view.target), 2 * lens.view.distance * lens.view.half_height
        spot = lens.on_plane(pixel, 0 * UP, UP)
        if spot is None or np.linalg.norm(spot - target) > lens.view.distance:
            spot = lens.on_plane(pixel, target, lens.back)
        size = float((mesh.high - mesh.low).max()) / height
        scale = 1 if SENSIBLE_SIZES[0] < size < SENSIBLE_SIZES[1] else 10.0 ** round(math.log10(0.3 / size))
        foot = np.where(UP, mesh.low, (mesh.low + mesh.high) / 2) * scale
        position = ((target if spot is None else spot) - foot).round(2) + 0.0
        node_id, stream = (
            graph.unused_id("mesh_collider"),
            next(iter(self._streams(*self._document.selected)), []),
        )

        def add(effect: sl.Effect) -> sl.Effect:
            movers = [
                each for each in stream if (kind := effect.node(each).declaration) and kind.family in MOVERS
            ]
            at = place_beside(effect, movers[-1], 1) if movers else (0, 0)
            effect = effect.with_node(
                node_id, "mesh_collider", at, mesh=path, position=position, scale=scale, visible=True
            )
            effect = effect.with_node_name(node_id, path.stem)
            for link in effect.links if movers else ():
                if (link.source, link.output) == (movers[-1], "particles"):
                    return inserted(effect, node_id, link)
            if movers:
                effect = effect.with_link(sl.Link(movers[-1], "particles", node_id, "particles"))
            return moved_clear(effect, node_id)

        if self._document.edit_graph("Add Mesh Collider", add):
            self._document.select_local([node_id])
            whom = f" for {title_of(graph, stream[0])}" if stream else ""
            self._document.told.emit(
                f"{path.name} is a collider{whom}{f', at {scale:g}× its size' * (scale != 1)}."
            )

    def _set_texture(self, path: Path, pixel: Floats) -> None:
        """On a selected renderer, or else on that of the particles under the pointer, or of the selection."""
        document, graph = self._document, self._document.graph
        under = [hit.target.emitter for hit in self._pointer.hits(pixel) if isinstance(hit.target, Pick)]
        streams = self._streams(*map(document.local_id, under[:1]), *document.selected)
        nodes = [*document.selected, *(node for stream in streams for node in stream)]
        renderer = next((node for node in nodes if "texture" in graph.node(node).params), None)
        if renderer is None:
            document.refused.emit("no renderer takes a texture: add Sprites first.")
        elif document.edit_graph("Set Texture", lambda effect: effect.with_param(renderer, "texture", path)):
            document.select_local([renderer])
            document.told.emit(f"{path.name} is the texture of {title_of(graph, renderer)}.")
