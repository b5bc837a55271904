"""Single images, and sequences of them."""

from collections.abc import Generator, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from sparkloom_render.framing import busy_frame
from sparkloom_render.pictures.format import Pixels, StillFormat
from sparkloom_render.pictures.image_files import save_image
from sparkloom_render.pictures.options import picture_params
from sparkloom_sim.files import Drafts


class Images(StillFormat):
    """One image, or a numbered sequence. EXR holds linear light, however bright."""

    name = "image"
    label = "Image or sequence"
    numbered = True
    params = picture_params((1280, 720))

    @classmethod
    def is_implied(cls, path: Path, options: Mapping[str, Any]) -> bool:
        return super().is_implied(path, options) and "flipbook" not in options

    @cached_property
    def frames(self) -> range:
        """A lone image with no frame named shows the effect when it is busy."""
        if self.job.asked_frames or self.job.is_numbered:
            return self.job.frames
        number = busy_frame(self.rehearsal.survey())
        return range(number, number + 1)

    @property
    def numbers(self) -> Iterable[float]:
        return self.frames

    def preview(self) -> Generator[Pixels]:
        with self.studio(self.size) as studio:
            yield from map(studio.picture, self.job.numbers(self.frames))

    def write(self, files: Drafts) -> None:
        with self.studio(self.size) as studio:
            for number in self.job.numbers(self.frames):
                pixels = studio.picture(number, linear=self.is_linear)
                save_image(pixels, files.draft(self.job.numbered(number)), keep_alpha=self.alpha is not None)
                files.release()

    def summary(self, files: list[Path]) -> str:
        if len(files) == 1:
            return f"frame {self.frames[0]} to {files[0]}"
        return f"{len(files):,} frames: {files[0]} to {files[-1]}"
