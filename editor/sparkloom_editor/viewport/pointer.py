"""What the mouse does in the viewport: orbit, pan, pick, drag a box, or drag a handle."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl
from sparkloom_editor.animation import set_at
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Chosen
from sparkloom_editor.ui.spelling import title_of
from sparkloom_editor.viewport.guides import Guides
from sparkloom_editor.viewport.handles import REACH, Handle, Outcome
from sparkloom_editor.viewport.hits import Hit, inside, node_hits, particle_hits, particles_inside
from sparkloom_editor.viewport.lens import Floats
from sparkloom_editor.viewport.navigator import Navigator
from sparkloom_render import Pick
from sparkloom_sim.params import Varying

DEGREES_PER_PIXEL = 0.35
HOVER_MS = 40
JOINED = ("surface", "strands", "liquid")
SAME_PLACE = 4  # pixels
Button, Held = Qt.MouseButton, Qt.KeyboardModifier


@dataclass
class Press:
    gesture: str  # "orbit", "pan", "box" or "handle"
    start: Floats
    handle: Handle | None
    origin: sl.Effect
    has_moved: bool = False
    outcome: Outcome | None = None


class Pointer(QObject):
    changed = Signal()

    def __init__(
        self,
        document: Document,
        player: Player,
        navigator: Navigator,
        guides: Guides,
        drawn_at: Callable[[Floats], Pick | None],
    ) -> None:
        super().__init__(guides)
        self._document, self._player, self._navigator, self._guides = document, player, navigator, guides
        self._drawn_at = drawn_at
        self.pixel: Floats | None = None
        self.press: Press | None = None
        self.hovered: Hit | None = None
        self.hot_handle = ""  # its name, since handles are made anew as things move
        self._last_click: tuple[Floats, str | Pick] | None = None
        self._resting = QTimer(self, singleShot=True, interval=HOVER_MS)
        self._resting.timeout.connect(self._hover)
        for signal in (navigator.moved, player.moved):
            signal.connect(self._drop_particle_hover)

    @property
    def caption(self) -> str:
        if self.press:
            return self.press.outcome.caption if self.press.outcome else ""
        if self.hot_handle or not self.hovered:
            return self.hot_handle
        target, graph = self.hovered.target, self._document.graph
        return (
            f"{title_of(graph, target.emitter)} #{target.id}"
            if isinstance(target, Pick)
            else title_of(graph, target)
        )

    def hits(self, pixel: Floats, *, particles: bool = True) -> list[Hit]:
        """Nearest first."""
        hits, result = node_hits(self._guides.figures, self._guides.lens, pixel), self._player.result
        if particles and result and result.frame is not None:
            hits += particle_hits(result.frame, self._guides.lens, pixel)
        return sorted(hits, key=lambda hit: hit.rank)

    def down(self, event: QMouseEvent) -> None:
        if self.press:  # another button during a drag
            self._cancel()
            return
        self.pixel = pixel = np.array(event.position().toTuple())
        handle, held = self._handle_at(pixel), event.modifiers()
        if event.button() != Button.LeftButton:
            gesture = "pan"
        elif handle:
            gesture = "handle"
        elif held & Held.ControlModifier or (self._guides.tool == "box" and not held & Held.AltModifier):
            gesture = "box"
        else:
            gesture = "pan" if held & Held.ShiftModifier else "orbit"
        self.press = Press(gesture, pixel, handle, self._document.graph)

    def move(self, event: QMouseEvent) -> None:
        pixel, press = np.array(event.position().toTuple()), self.press
        last, self.pixel = self.pixel, pixel
        if press is None:
            handle = self._handle_at(pixel)
            self.hot_handle = handle.name if handle else ""
            self._resting.start()
        elif press.has_moved or np.abs(pixel - press.start).sum() > QApplication.startDragDistance() / 2:
            x, y = (pixel - (last if press.has_moved and last is not None else press.start)).tolist()
            press.has_moved, self.hovered = True, None
            if press.gesture == "orbit":
                self._navigator.orbit(-x * DEGREES_PER_PIXEL, y * DEGREES_PER_PIXEL)
            elif press.gesture == "pan":
                height = self._guides.lens.size[1]
                self._navigator.look(self._navigator.view.pan(x / height, y / height))
            elif press.gesture == "handle" and press.handle:
                snapping = self._guides.snap_action.isChecked() != bool(
                    event.modifiers() & Held.ControlModifier
                )
                press.outcome = press.handle.drag(press.start, pixel, snapping) or press.outcome
                self._apply(press, dragging=True)
        if press or self.hot_handle or self.hovered or last is None or self._handle_at(last):
            self.changed.emit()

    def up(self, event: QMouseEvent) -> None:
        press, self.press = self.press, None
        if press is None or self.pixel is None:
            return
        is_adding = bool(event.modifiers() & Held.ShiftModifier)
        if not press.has_moved and event.button() == Button.LeftButton:
            self._click(press.start, is_adding=is_adding)
        elif press.gesture == "box":
            self._take_box(
                np.minimum(press.start, self.pixel), np.maximum(press.start, self.pixel), is_adding
            )
        elif press.gesture == "handle":
            self._apply(press, dragging=False)
        self.changed.emit()

    def escape(self) -> None:
        """Abandons the drag, or else selects nothing."""
        self._cancel() if self.press else self._deselect()

    def _deselect(self) -> None:
        self._player.set_pick(None)
        self._document.select(())

    def _cancel(self) -> None:
        press, self.press = self.press, None
        if press and press.handle and press.outcome:
            self._document.edit_graph(press.handle.name, lambda _: press.origin)
        self.changed.emit()

    def leave(self) -> None:
        if not self.press:
            self.pixel, self.hovered, self.hot_handle = None, None, ""
            self.changed.emit()

    def _handle_at(self, pixel: Floats) -> Handle | None:
        nearest = min(self._guides.handles, key=lambda handle: handle.miss(pixel), default=None)
        return nearest if nearest and nearest.miss(pixel) <= REACH else None

    def _hover(self) -> None:
        if self.pixel is not None and not self.press:
            hits = [] if self.hot_handle else self.hits(self.pixel, particles=not self._player.is_playing)
            was, self.hovered = self.hovered, next(iter(hits), None)
            if was or self.hovered:
                self.changed.emit()

    def _drop_particle_hover(self) -> None:
        if self.hovered and isinstance(self.hovered.target, Pick):
            self.hovered = None

    def _apply(self, press: Press, *, dragging: bool) -> None:
        if not press.handle or not press.outcome:
            return
        values = press.outcome.values
        if any(isinstance(figure.node.params[name], sl.Keys) for figure, name in values):
            self._player.pause()  # or it would set a key on every frame that passed
        time = self._guides.key_time

        def change(effect: sl.Effect) -> sl.Effect:
            for (figure, name), value in values.items():
                param = figure.params[name]
                assert isinstance(param, Varying)
                value = set_at(param, figure.node.params[name], time, np.ravel(value))
                effect = effect.with_param(figure.node.id, name, value)
            return effect

        self._document.edit_graph(press.handle.name, change, dragging=dragging)

    def _targets(self, pixel: Floats) -> list[str | Pick]:
        """Particles count as discs, unless the picture shows a trail or a surface far from any of them."""
        hits, result = self.hits(pixel), self._player.result
        layers = result.frame.layers if result and result.frame is not None else ()
        joined = {layer.emitter for layer in layers if layer.type in JOINED}
        drawn = self._drawn_at(pixel) if joined or not hits else None
        if drawn is None or (hits and drawn.emitter not in joined):
            return [hit.target for hit in hits]
        outlined = {
            each.node.id for each in self._guides.figures if not (each.is_drawn_solid or each.has_mesh)
        }
        on_top = [hit.target for hit in hits if hit.rank[0] == 0 or hit.target in outlined]
        return list(dict.fromkeys([*on_top, drawn, *(hit.target for hit in hits)]))

    def _click(self, pixel: Floats, *, is_adding: bool) -> None:
        targets = self._targets(pixel)
        last, self._last_click = self._last_click, None
        if not targets:
            if not is_adding:
                self._deselect()
            return
        is_again = last and np.abs(last[0] - pixel).max() <= SAME_PLACE and last[1] in targets
        index = (targets.index(last[1]) + 1) % len(targets) if last and is_again and not is_adding else 0
        target = targets[index]
        self._last_click = pixel, target
        if isinstance(target, Pick):
            own = {target.emitter: np.array([target.id], np.int32)}
            self._player.set_pick(target, self._with_chosen(own) if is_adding else own)
            self._document.select([target.emitter])
        else:
            self._document.select_local({*self._document.selected} ^ {target} if is_adding else [target])
        if len(targets) > 1:
            self._document.told.emit(f"{index + 1} of {len(targets)} here. Click again for the next.")

    def _with_chosen(self, more: Chosen) -> Chosen:
        chosen = dict(self._player.chosen)
        for emitter, ids in more.items():
            chosen[emitter] = (
                np.concatenate([chosen[emitter], ids[~np.isin(ids, chosen[emitter])]])
                if emitter in chosen
                else ids
            )
        return chosen

    def _take_box(self, low: Floats, high: Floats, is_adding: bool) -> None:
        lens, result = self._guides.lens, self._player.result
        nodes = [
            each.node.id for each in self._guides.figures if inside(each.position[None], lens, low, high)[0]
        ]
        self._document.select_local([*nodes, *(self._document.selected if is_adding else ())])
        if result and result.frame is not None:
            chosen = particles_inside(result.frame, lens, low, high)
            self._player.set_pick(None, self._with_chosen(chosen) if is_adding else chosen)
