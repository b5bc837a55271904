"""What the picture formats have in common."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.framing import effect_view
from sparkloom_render.view import View
from sparkloom_sim.exchange.format import Format

if TYPE_CHECKING:
    from sparkloom_render.picture import Alpha

Pixels = NDArray[np.uint8]


class PictureFormat(Format):
    command = "render"

    @property
    def alpha(self) -> "Alpha | None":
        """How to composite the frames, or None if they are opaque."""
        chosen = self.options["alpha"]
        return chosen if chosen in ("straight", "premultiplied") else None

    @property
    def fps(self) -> float:
        """The rate at which the frames play."""
        return self.job.effect.settings.fps

    def preview(self) -> Iterator[Pixels]:
        """Each frame as RGBA bytes, top row first."""
        from sparkloom_render.renderer import Renderer

        renderer, size = Renderer(), self.options["size"]
        fitted = effect_view(self.job.simulation, size[0] / size[1])
        try:
            for frame in map(self.job.seek, self.job.numbers()):
                yield renderer.image(
                    frame, View.of(frame.camera) if frame.camera else fitted, size, alpha=self.alpha
                )
        finally:
            renderer.release()
