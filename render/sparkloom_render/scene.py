"""One frame's particles, held on the graphics card."""

from collections import defaultdict
from collections.abc import Hashable

from sparkloom_render.painters import PAINTERS, Painter
from sparkloom_render.stage import Stage
from sparkloom_sim import Frame, Layer


class Scene:
    def __init__(self) -> None:
        self._frame: Frame | None = None
        self._painters: dict[Hashable, Painter] = {}

    def load(self, frame: Frame | None) -> None:
        """Uploads a frame, unless it is the one already here."""
        if frame is self._frame:
            return
        batches: dict[Hashable, list[Layer]] = defaultdict(list)
        for layer in () if frame is None else frame.layers:
            if len(layer.particles):
                batches[layer.type, *layer.params.items()].append(layer)
        spare, self._painters, self._frame = self._painters, {}, None
        try:
            for look, layers in batches.items():
                painter = spare.pop(look) if look in spare else PAINTERS[layers[0].type](layers[0].params)
                self._painters[look] = painter
                painter.load(layers)
        finally:
            for painter in spare.values():
                painter.release()
        self._frame = frame

    def draw(self, stage: Stage) -> list[Painter]:
        """Draws what hides, from far to near, and then what only adds light. Returns that order."""
        for painter in self._painters.values():
            painter.sort(stage.view)
        painters = sorted(self._painters.values(), key=lambda painter: (not painter.hiding, -painter.depth))
        for number, painter in enumerate(painters):
            painter.draw(stage, number)
        return painters

    def release(self) -> None:
        while self._painters:
            self._painters.popitem()[1].release()
        self._frame = None
