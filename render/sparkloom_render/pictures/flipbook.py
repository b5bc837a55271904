"""Sheets of tiles."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.framing import FILL
from sparkloom_render.pictures.edges import bled, fade_border, shows_at_border
from sparkloom_render.pictures.extent import overflows
from sparkloom_render.pictures.format import LARGEST_PICTURE, Pixels, StillFormat
from sparkloom_render.pictures.image_files import save_image
from sparkloom_render.pictures.options import picture_params
from sparkloom_render.pictures.sidecar import sidecar_path, sidecar_text
from sparkloom_render.view import Size, View
from sparkloom_sim import Diagnostic, ExportError, Frame
from sparkloom_sim.exchange.options import Pair
from sparkloom_sim.files import Drafts
from sparkloom_sim.nodes import catalogue
from sparkloom_sim.nodes.materials import Material
from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.params import FIXED, Number, Toggle

if TYPE_CHECKING:
    from sparkloom_render.pictures.studio import Studio

STILL, FULL_SWING = 128, 127  # the byte for no motion, and how far the most motion takes it
FAINTEST_MOVER = 1e-3


class Flipbook(StillFormat):
    """A sheet of tiles for a game engine, with a JSON file that describes them."""

    name = "flipbook"
    label = "Flipbook sheet"
    params = picture_params(
        (256, 256),
        flipbook=Pair((8, 8), "Columns and rows of tiles, which are spread evenly over the frames.", high=64),
        padding=Number(
            2, "An empty border inside each tile.", unit="px", low=0, high=64, whole=True, modes=FIXED
        ),
        motion_vectors=Toggle(False, "Also write a sheet of the motion from each tile to the next."),
    )

    @classmethod
    def is_implied(cls, path: Path, options: Mapping[str, Any]) -> bool:
        return super().is_implied(path, options) and "flipbook" in options

    def check(self) -> None:
        super().check()
        width, height = np.multiply(self.size, self.options["flipbook"])
        largest = LARGEST_PICTURE - (self.job.path.suffix.lower() == ".webp")
        if max(width, height) > largest:
            raise ExportError(
                f"the sheet would be {width}x{height} pixels, and the most is {largest} a side. "
                "The size is that of one tile."
            )
        if min(self._inner_size) < 1:
            raise ExportError(f"padding {self.options['padding']} leaves nothing of a tile this small.")

    def losses(self) -> list[Diagnostic]:
        losses = super().losses()
        for node in self.nodes():
            if self.alpha == "straight" and node.params.get("blend") == "additive":
                message = "straight alpha cannot add light, so its glow will be dull over anything bright. "
                losses.append(Diagnostic(node.id, "warning", message + "Premultiplied keeps it."))
            kind = catalogue().get(node.type, object)
            if (
                self.options["motion_vectors"]
                and issubclass(kind, Renderer)
                and not issubclass(kind, Material)
            ):
                losses.append(Diagnostic(node.id, "warning", "what it draws has no motion vectors."))
        return losses

    @property
    def count(self) -> int:
        columns, rows = self.options["flipbook"]
        return int(columns * rows)

    def preview(self) -> Generator[Pixels]:
        with self.studio(self._inner_size) as studio:
            yield from self._tiles(studio, self.job.numbers(range(self.count)), linear=False)

    def write(self, files: Drafts) -> None:
        path, has_vectors = self.job.path, self.options["motion_vectors"]
        sheet_file, sidecar_file = files.draft(path), files.draft(sidecar_path(path))
        work = self.job.numbers(range(self.count * (1 + has_vectors)))
        indices = (index for index, _ in zip(range(self.count), work, strict=False))
        facts = {
            "fps": self.fps,
            "loop": self.is_seamless,
            "alpha": self.options["alpha"],
            "padding": self.options["padding"],
            "colourSpace": "linear" if self.is_linear else "sRGB",
            "blending": "sRGB" if self.blending == "srgb" and not self.is_linear else "linear",
        }
        with self.studio(self._inner_size) as studio:
            sheet = self._sheet(self._tiles(studio, indices, linear=self.is_linear))
            save_image(sheet, sheet_file, keep_alpha=self.alpha is not None)
            if has_vectors:
                facts["motionVectors"] = self._write_motion(self._sheet(self._motion(studio, work)), files)
        for _ in work:  # tells that the last step is done
            pass
        text = sidecar_text(path, self.size, self.options["flipbook"], facts)
        sidecar_file.write_text(text, encoding="utf-8")

    @property
    def _inner_size(self) -> Size:
        width, height = (side - 2 * self.options["padding"] for side in self.size)
        return width, height

    def _tiles(self, studio: Studio, indices: Iterator[int], *, linear: bool) -> Iterator[NDArray[Any]]:
        is_fitted, alpha = studio.is_fitted, self.options["alpha"]
        glows = any(picture["bloom"] is not None for picture in self.props("picture"))
        if is_fitted:
            studio.fit_to_all()
        clipped: set[int] = set()

        def watch(frame: Frame, view: View) -> None:
            if not is_fitted and index not in clipped and overflows(frame, view, studio.aspect):
                clipped.add(index)

        for index in indices:
            tile = studio.picture(self.number(index), linear=linear, watch=watch)
            if alpha != "opaque":
                shown = tile[..., {"straight": np.s_[3:], "black": np.s_[:3]}.get(alpha, np.s_[:])]
                if is_fitted and glows:  # bloom has no end, and would show the tile as a square
                    fade_border(shown, (1 - FILL) / 2)
                if shows_at_border(shown):
                    clipped.add(index)
            yield self._padded(tile)
        if clipped:
            remedy = (
                "Turn scenery off, or add a Camera."
                if is_fitted
                else "Turn fit on and scenery off, or move the Camera."
            )
            message = f"the edge clips {len(clipped)} of {self.count} tiles, from tile {min(clipped)}."
            self.job.report(Diagnostic("", "warning", f"{message} {remedy}"))

    def _padded(self, tile: NDArray[Any]) -> NDArray[Any]:
        """A background runs on into the padding. Otherwise the padding is empty."""
        padding, alpha = self.options["padding"], self.options["alpha"]
        padded = np.pad(
            tile, [(padding, padding)] * 2 + [(0, 0)], "edge" if alpha == "opaque" else "constant"
        )
        if alpha == "black":
            padded[..., 3] = tile[0, 0, 3]
        return bled(padded) if alpha == "straight" else padded

    def _sheet(self, tiles: Iterator[NDArray[Any]]) -> NDArray[Any]:
        (columns, rows), (width, height) = self.options["flipbook"], self.size
        for index, tile in enumerate(tiles):
            if index == 0:
                sheet = np.empty((rows, height, columns, width, tile.shape[2]), tile.dtype)
            sheet[index // columns, :, index % columns] = tile
        return sheet.reshape(rows * height, columns * width, -1)

    def _motion(self, studio: Studio, work: Iterator[int]) -> Iterator[NDArray[np.float16]]:
        """Where nothing shows, a vector is that of something nearby, so that outlines move too."""
        padding, later = self.options["padding"], studio.frame(self.number(0))
        for index, _ in zip(range(self.count), work, strict=False):
            frame, later = later, studio.frame(self.number(index + 1))
            motion = studio.renderer.motion(frame, studio.view(frame), later, studio.view(later), studio.size)
            tile = np.zeros((*self.size[::-1], 4), np.float16)
            inner = tile[padding : padding + len(motion), padding : padding + motion.shape[1]]
            inner[..., 3] = moves = (motion[..., 2] > FAINTEST_MOVER) & np.isfinite(motion).all(axis=2)
            np.copyto(inner[..., :2], motion[..., :2], where=moves[..., None])
            yield bled(tile)[..., :2]

    def _write_motion(self, vectors: NDArray[np.float16], files: Drafts) -> dict[str, Any]:
        """Returns what the sidecar says of it."""
        path = self.job.path.with_name(f"{self.job.path.stem}_motion.png")
        scale = float(np.abs(vectors).max()) or 1.0
        pixels = np.zeros((*vectors.shape[:2], 4), np.uint8)
        pixels[..., :2] = (
            vectors.astype(np.float32) * np.float32(FULL_SWING / scale) + np.float32(STILL)
        ).round()
        save_image(pixels, files.draft(path), keep_alpha=False)
        return {
            "image": path.name,
            "scale": scale,
            "y": "down",
            "decode": f"pixels to the next tile = (red and green bytes - {STILL}) / {FULL_SWING} * scale",
        }
