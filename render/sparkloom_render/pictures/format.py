"""What the picture formats have in common."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.pictures.image_files import EXR, IMAGE_KINDS
from sparkloom_render.pictures.options import ALPHAS
from sparkloom_render.pictures.rehearsal import Rehearsal
from sparkloom_render.view import Size
from sparkloom_sim import Diagnostic, ExportError, Node
from sparkloom_sim.document import flattened
from sparkloom_sim.exchange.drawn import Drawn
from sparkloom_sim.exchange.format import Format
from sparkloom_sim.exchange.job import Job
from sparkloom_sim.files import Drafts
from sparkloom_sim.params import Choice
from sparkloom_sim.runtime.props import default_params

if TYPE_CHECKING:
    from sparkloom_render.picture import Alpha
    from sparkloom_render.pictures.studio import Studio

Pixels = NDArray[np.uint8]
LARGEST_PICTURE = 16384  # pixels along a side: the most that graphics cards commonly hold


class PictureFormat(Format):
    command = "render"

    def __init__(self, job: Job, options: Mapping[str, Any]) -> None:
        alpha, choice = options.get("alpha") or "opaque", self.params["alpha"]
        if isinstance(choice, Choice) and alpha in tuple(ALPHAS) and alpha not in choice.options:
            lacks = f"{alpha} alpha. Use straight" if "straight" in choice.options else "alpha. Use .webm"
            raise ExportError(f"{job.path}: {self.label} holds no {lacks}, or put it on black.")
        super().__init__(job, {**options, "alpha": alpha})

    def check(self) -> None:
        if max(self.size) * self.options["supersample"] > LARGEST_PICTURE:
            raise ExportError(f"the size times supersample must be at most {LARGEST_PICTURE} pixels a side.")
        if self.job.is_numbered and not self.numbered:
            raise ExportError(f"{self.job.path}: the {self.label} is one file, so its name takes no ####.")

    @property
    def size(self) -> Size:
        size: Size = self.options["size"]
        return size

    @property
    def alpha(self) -> Alpha | None:
        """How to composite the frames, or None if they are opaque."""
        chosen = self.options["alpha"]
        return chosen if chosen in ("straight", "premultiplied") else None

    @property
    def blending(self) -> str:
        """The space in which to composite the frames: "linear" or "srgb"."""
        return str([*self.props("picture"), default_params("picture")][0]["blending"])

    def props(self, node_type: str) -> list[Mapping[str, Any]]:
        """The parameters, at the start, of each of the effect's props of one type."""
        return [prop.params for prop in Drawn(self.job.simulation).props if prop.type == node_type]

    @property
    def fps(self) -> float:
        """The rate at which the frames play."""
        return self.job.effect.settings.fps / self.step

    @property
    def span(self) -> int:
        """How many of the effect's frames the export lasts for."""
        return len(self.job.frames) * self.job.frames.step

    @property
    def count(self) -> int:
        return len(self.job.frames)

    @property
    def step(self) -> float:
        """The effect's frames from one picture to the next."""
        return self.span / self.count

    @property
    def is_seamless(self) -> bool:
        settings = self.job.effect.settings
        return settings.loop and self.span % settings.last_frame == 0

    def number(self, index: int) -> float:
        """The effect's frame that a picture shows. It may have a fraction."""
        return self.job.frames.start + round(index * self.step, 9)

    @property
    def numbers(self) -> Iterable[float]:
        return map(self.number, range(self.count))

    @cached_property
    def rehearsal(self) -> Rehearsal:
        return Rehearsal(self.job)

    def preview(self) -> Generator[Pixels]:
        """Each frame as the file would hold it before lossy compression: RGBA bytes, top row first."""
        with self.studio(self.size) as studio:
            for index in self.job.numbers(range(self.count)):
                yield studio.picture(self.number(index))

    def studio(self, size: Size) -> AbstractContextManager[Studio]:
        from sparkloom_render.pictures.studio import open_studio

        return open_studio(self, size)

    def nodes(self) -> list[Node]:
        return list(flattened(self.job.effect).nodes)


class StillFormat(PictureFormat):
    """Writes the kind of image that the extension names."""

    suffixes = tuple(IMAGE_KINDS)

    @property
    def is_linear(self) -> bool:
        return IMAGE_KINDS[self.job.path.suffix.lower()] is EXR

    def check(self) -> None:
        super().check()
        kind = IMAGE_KINDS[self.job.path.suffix.lower()]
        if self.alpha and not kind.holds_alpha:
            raise ExportError(f"{self.job.path}: {kind.name} holds no alpha. Use .png, or make it opaque.")

    def losses(self) -> list[Diagnostic]:
        if not self.is_linear:
            return []
        losses = [
            Diagnostic(node.id, "warning", "EXR holds the light before tone mapping.")
            for node in self.nodes()
            if node.type == "picture" and node.params["tone_mapping"] != "none"
        ]
        if self.alpha == "straight":
            losses.append(
                Diagnostic("", "warning", "programs read EXR as premultiplied unless told otherwise.")
            )
        return losses


class Movie(PictureFormat):
    """Frames in one file, at a rate of its own. It plays at the effect's speed."""

    fastest: ClassVar[float] = 1000  # frames in a second

    def check(self) -> None:
        super().check()
        if (self.options["fps"] or 0) > self.fastest:
            raise ExportError(f"{self.label} plays at most {self.fastest:g} frames in a second.")

    @property
    def fps(self) -> float:
        own = self.job.effect.settings.fps / self.job.frames.step
        return float(self.options["fps"] or min(own, self.fastest))

    @property
    def count(self) -> int:
        return max(1, round(self.span * self.fps / self.job.effect.settings.fps))

    @property
    def step(self) -> float:
        """A loop is stretched by up to half a frame, to end on a whole one."""
        return self.span / self.count if self.is_seamless else self.job.effect.settings.fps / self.fps

    def write(self, files: Drafts) -> None:
        with closing(self.preview()) as frames:
            self.encode(frames, files)

    def encode(self, frames: Iterator[Pixels], files: Drafts) -> None:
        raise NotImplementedError
