"""Draws an export's frames, as its options ask."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from sparkloom_render.errors import GraphicsError
from sparkloom_render.framing import fit_view
from sparkloom_render.gl import has_context
from sparkloom_render.gl.headless import headless_context
from sparkloom_render.pictures.extent import enclosing_view
from sparkloom_render.renderer import Renderer
from sparkloom_render.survey import survey
from sparkloom_render.view import Size, View
from sparkloom_sim import ExportError, Frame
from sparkloom_sim.exchange.job import Job
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.materials import Solid

MOST_KEPT = 2_000_000  # attributes of particles, in all the frames that are kept from a rehearsal


class Studio:
    """`step` is the effect's frames from one picture to the next. Going backwards simulates again."""

    def __init__(
        self, job: Job, options: Mapping[str, Any], renderer: Renderer, size: Size, step: float
    ) -> None:
        self.renderer, self.size, self.aspect = renderer, size, size[0] / size[1]
        self._job, self._options, self._step = job, options, step
        self._fitted_view: View | None = None
        self._kept: dict[float, Frame] = {}

    def moments(self, number: float) -> list[float]:
        """Those that the shutter lets into a picture, which is centred on `number`."""
        if not self._options["motion_blur"]:
            return [number]
        count, settings = self._options["blur_samples"], self._job.effect.settings
        spread = self._options["shutter"] * self._step
        moments = [number + spread * ((sample + 0.5) / count - 0.5) for sample in range(count)]
        before_start = (lambda moment: moment % settings.last_frame) if settings.loop else (lambda _: 0)
        return [before_start(moment) if moment < 0 else moment for moment in moments]

    def frame(self, number: float) -> Frame:
        frame = self._kept[number] if number in self._kept else self._job.seek(number)
        if self._options["scenery"]:
            return frame
        return replace(
            frame, props=tuple(prop for prop in frame.props if not issubclass(catalogue()[prop.type], Solid))
        )

    def fit_to(self, numbers: Iterable[float]) -> None:
        """Makes the fitted view hold all of these pictures. Small frames are kept, not simulated twice."""

        def rehearsal() -> Iterator[Frame]:
            held = 0
            for moments in map(self.moments, numbers):
                for moment in dict.fromkeys([moments[0], moments[-1]]):
                    frame = self._kept[moment] = self.frame(moment)
                    held += frame.count + sum(
                        len(each.particles) * len(each.attributes) for each in frame.layers
                    )
                    if held > MOST_KEPT:
                        self._kept.clear()
                    yield frame

        self._fitted_view = enclosing_view(rehearsal(), self.aspect)

    def is_fitted(self, frame: Frame) -> bool:
        return self._options["fit"] or frame.camera is None

    def view(self, frame: Frame) -> View:
        if frame.camera and not self.is_fitted(frame):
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
        frames = survey(self._job.simulation)
        return fit_view(frames, self.aspect, frames[0].camera and View.of(frames[0].camera))


@contextmanager
def open_studio(job: Job, options: Mapping[str, Any], size: Size, step: float) -> Iterator[Studio]:
    """It draws with the current OpenGL context or, if there is none, with one of its own."""
    try:
        with ExitStack() as cleanup:
            if not has_context():
                cleanup.enter_context(headless_context())
            renderer = Renderer()
            cleanup.callback(renderer.release)
            yield Studio(job, options, renderer, size, step)
    except GraphicsError as error:
        raise ExportError(str(error)) from None
