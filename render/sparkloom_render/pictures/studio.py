"""Draws an export's frames, as its options ask."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from numpy.typing import NDArray

from sparkloom_render.errors import GraphicsError
from sparkloom_render.framing import fit_view
from sparkloom_render.gl import has_context
from sparkloom_render.gl.headless import headless_context
from sparkloom_render.pictures.extent import enclosing_view
from sparkloom_render.pictures.format import PictureFormat
from sparkloom_render.renderer import Renderer
from sparkloom_render.view import Size, View
from sparkloom_sim import ExportError, Frame


class Studio:
    """Going backwards simulates again."""

    def __init__(self, export: PictureFormat, renderer: Renderer, size: Size) -> None:
        self.renderer, self.size, self.aspect = renderer, size, size[0] / size[1]
        self._export, self._job, self._options = export, export.job, export.options
        self._rehearsal = export.rehearsal
        self._fitted_view: View | None = None

    def moments(self, number: float) -> list[float]:
        """Those that the shutter lets into a picture, which is centred on `number`."""
        if not self._options["motion_blur"]:
            return [number]
        count, settings = self._options["blur_samples"], self._job.effect.settings
        spread = self._options["shutter"] * self._export.step
        moments = [number + spread * ((sample + 0.5) / count - 0.5) for sample in range(count)]
        before_start = (lambda moment: moment % settings.last_frame) if settings.loop else (lambda _: 0)
        return [before_start(moment) if moment < 0 else moment for moment in moments]

    def frame(self, number: float) -> Frame:
        frame = self._rehearsal.frame(number)
        if self._options["scenery"]:
            return frame
        return replace(frame, props=tuple(prop for prop in frame.props if not prop.is_scenery))

    def fit_to_all(self) -> None:
        """Makes the fitted view hold all of the export's pictures."""

        def frames() -> Iterator[Frame]:
            for moments in map(self.moments, self._export.numbers):
                for moment in moments:
                    is_end = moment in (moments[0], moments[-1])
                    if is_end or self._rehearsal.is_costly:
                        frame = self._rehearsal.keep(moment)
                    if is_end:
                        yield frame

        self._fitted_view = enclosing_view(frames(), self.aspect)

    @cached_property
    def is_fitted(self) -> bool:
        return self._options["fit"] or not self._export.props("camera")

    def view(self, frame: Frame) -> View:
        if frame.camera and not self.is_fitted:
            return View.of(frame.camera)
        return self._fitted_view or self._surveyed_view

    def picture(
        self, number: float, *, linear: bool = False, watch: Callable[[Frame, View], object] | None = None
    ) -> NDArray[Any]:
        """RGBA bytes, or floats if `linear`. `watch` is shown each moment that goes into it."""

        def shots() -> Iterator[tuple[Frame, View]]:
            for frame in map(self.frame, self.moments(number)):
                view = self.view(frame)
                if watch:
                    watch(frame, view)
                yield frame, view

        if self.is_fitted and not self._fitted_view:
            self._fitted_view = self._surveyed_view  # before the simulation moves on from the start
        alpha = self._options["alpha"]
        pixels = self.renderer.exposure(
            shots(),
            self.size,
            alpha={"opaque": None, "black": "premultiplied"}.get(alpha, alpha),
            supersample=self._options["supersample"],
            blurred=self._options["motion_blur"],
            linear=linear,
        )
        if alpha == "black":
            pixels[..., 3] = 1 if linear else 255
        return pixels.copy()  # it was read bottom row first, and encoders take no negative stride

    @cached_property
    def _surveyed_view(self) -> View:
        """It does not depend on which frames are asked for, so slices of a sequence agree."""
        frames = self._rehearsal.survey(chain.from_iterable(map(self.moments, self._export.numbers)))
        return fit_view(frames, self.aspect, frames[0].camera and View.of(frames[0].camera))


@contextmanager
def open_studio(export: PictureFormat, size: Size) -> Iterator[Studio]:
    """It draws with the current OpenGL context or, if there is none, with one of its own."""
    try:
        with ExitStack() as cleanup:
            if not has_context():
                cleanup.enter_context(headless_context())
            renderer = Renderer()
            cleanup.callback(renderer.release)
            yield Studio(export, renderer, size)
    except GraphicsError as error:
        raise ExportError(str(error)) from None
