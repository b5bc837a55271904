"""Animated images, through Pillow. Its own writers hold every frame at once, so these feed it one by one."""

from __future__ import annotations

import struct
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from fractions import Fraction
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sparkloom_render.pictures.format import Movie, Pixels
from sparkloom_render.pictures.options import FPS, QUALITY, picture_params
from sparkloom_sim.files import Drafts

if TYPE_CHECKING:
    from PIL.Image import Image

FOREVER = 0  # as a count of loops


class Animation(Movie):
    fastest = 90  # browsers take a delay of 10 ms or less to mean 100

    def durations(self, tick: int) -> list[int]:
        """Milliseconds for each frame, in whole ticks, with no drift."""
        ends = (round(index * 1000 / self.fps / tick) * tick for index in range(self.count + 1))
        return [end - start for start, end in pairwise(ends)]

    def image(self, pixels: Pixels) -> Image:
        from PIL import Image

        return Image.fromarray(pixels).convert("RGBA" if self.alpha else "RGB")


class Gif(Animation):
    """An animation in 256 colours, at up to 50 frames a second. A pixel is either clear or opaque."""

    name = "gif"
    label = "GIF"
    suffixes = (".gif",)
    params = picture_params((640, 360), "opaque", "straight", "black", fps=FPS)
    fastest = 50  # its delays are in ticks of 10 ms

    def preview(self) -> Generator[Pixels]:
        with closing(self._indexed()) as images:
            yield from (np.asarray(image.convert("RGBA")) for image in images)

    def write(self, files: Drafts) -> None:
        from PIL.GifImagePlugin import getdata, getheader

        with closing(self._indexed()) as images, files.draft(self.job.path).open("wb") as stream:
            for image, duration in zip(images, self.durations(10), strict=True):
                # Each frame has its own colours, and a transparent one is wiped before the next.
                options: dict[str, Any] = {"duration": duration}
                if self.alpha:
                    options |= {"transparency": image.info["transparency"], "disposal": 2}
                if not stream.tell():
                    stream.writelines(getheader(image.copy(), info={"loop": FOREVER, **options})[0])
                stream.writelines(getdata(image, include_color_table=True, **options))
            stream.write(b";")

    def _indexed(self) -> Generator[Image]:
        from sparkloom_render.pictures.palette import indexed

        with closing(super().preview()) as frames:
            yield from (indexed(pixels, transparent=self.alpha is not None) for pixels in frames)


class Apng(Animation):
    """A lossless animation, which can be transparent."""

    name = "apng"
    label = "Animated PNG"
    suffixes = (".apng", ".png")
    params = picture_params((640, 360), fps=FPS)

    @classmethod
    def is_implied(cls, path: Path, options: Mapping[str, Any]) -> bool:
        return path.suffix.lower() == ".apng"

    def encode(self, frames: Iterator[Pixels], files: Drafts) -> None:
        from PIL.PngImagePlugin import getchunks, putchunk

        delay, sequence = Fraction(1 / self.fps).limit_denominator(0xFFFF).as_integer_ratio(), count()
        with files.draft(self.job.path).open("wb") as stream:
            stream.write(b"\x89PNG\r\n\x1a\n")
            for index, (corner, pixels) in enumerate(_changes(frames)):
                image = self.image(pixels)
                (_, header, _), *chunks = getchunks(image)
                if index == 0:
                    putchunk(stream, b"IHDR", header)
                    putchunk(stream, b"acTL", struct.pack(">2I", self.count, FOREVER))
                # The two zeros at the end: it stays on the canvas, and replaces what it covers.
                control = struct.pack(">5I2H2x", next(sequence), *image.size, *corner, *delay)
                putchunk(stream, b"fcTL", control)
                for data in (data for kind, data, _ in chunks if kind == b"IDAT"):
                    if index == 0:
                        putchunk(stream, b"IDAT", data)
                    else:
                        putchunk(stream, b"fdAT", struct.pack(">I", next(sequence)), data)
            putchunk(stream, b"IEND")


def _changes(frames: Iterator[Pixels]) -> Iterator[tuple[tuple[int, int], Pixels]]:
    """The part of each frame that differs from the one before, after its left and top."""
    from PIL import Image

    before = None
    for pixels in frames:
        words = pixels.view(np.uint32)[..., 0]
        changed = np.ones(words.shape, bool) if before is None else words != before
        left, top, right, bottom = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
        yield (left, top), pixels[top:bottom, left:right]
        before = words


class AnimatedWebp(Animation):
    """A compact animation for the web, which can be transparent. At quality 100 it is lossless."""

    name = "webp"
    label = "Animated WebP"
    suffixes = (".webp",)
    params = picture_params((640, 360), "opaque", "straight", "black", fps=FPS, quality=QUALITY)

    def encode(self, frames: Iterator[Pixels], files: Drafts) -> None:
        from PIL import Image

        images = map(self.image, frames)

        class Reel(Image.Image):
            """Pillow seeks through the frames of an image in order, so each is drawn only then."""

            n_frames = self.count

            def seek(self, frame: int) -> None:
                if frame:
                    self.paste(next(images))

        reel = next(images)
        reel.__class__ = Reel
        quality = self.options["quality"]
        # When it is lossless, `quality` is the effort.
        fidelity = {"lossless": True, "quality": 25} if quality == 100 else {"quality": quality}
        with files.draft(self.job.path).open("wb") as stream:
            reel.save(stream, "WEBP", save_all=True, duration=self.durations(1), loop=FOREVER, **fidelity)
        next(images, None)  # tells that the last frame is done
