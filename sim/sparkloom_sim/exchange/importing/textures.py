"""Finds an imported effect's images, and keeps them as a PNG where `save` will pick it up."""

from __future__ import annotations

import base64
import hashlib
import io
import math
import os
import re
import unicodedata
import warnings
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from sparkloom_sim.document.unpacking import cache, keep_fresh
from sparkloom_sim.errors import EffectError
from sparkloom_sim.exchange.importing.section import Section
from sparkloom_sim.files import replacing
from sparkloom_sim.geometry.assets import MOST_IMAGE_PIXELS
from sparkloom_sim.geometry.image_files import IMAGE_FORMATS, as_rgba

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_TILES, MOST_COLUMNS = 256, 64
MOST_BYTES = 80 * 2**20  # an uncompressed TIFF of the largest size fits
MOST_PIXELS = 4 * MOST_IMAGE_PIXELS**2  # of all of one effect's images
ASSUMED_WIDTH = 64


class Texture(NamedTuple):
    path: str = "soft"
    width: float = ASSUMED_WIDTH  # of one tile, in the other tool's pixels
    height: float = ASSUMED_WIDTH
    columns: int = 1
    rows: int = 1


class _Unusable(Exception):
    """The text goes on from the texture's name."""


class Textures:
    def __init__(self, source: Path, chosen: Sequence[Path], warnings: list[str]) -> None:
        """The user's `chosen` images take the place of any that the file names."""
        self._source, self._chosen, self._warnings = source.absolute(), chosen, warnings
        self._pixels = 0
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def named_or_embedded(self, file: Section, name_key: str, data_key: str) -> Texture:
        if self._chosen:
            return self._chosen_texture(self._chosen[:1])
        name, faults = file.text(name_key), []
        if name:
            try:
                return self._keep([self._named(name)], name)
            except _Unusable as fault:
                faults.append(f"the texture {name[:200]!r} {fault}")
        if data_key in file:
            data = file.get(data_key)
            data = data if isinstance(data, bytes) else file.text(data_key)
            try:
                image = self._embedded(data)
            except _Unusable as fault:
                faults.append(f"the texture in '{data_key}' {fault}")
            except EffectError as error:
                raise file.error(data_key, error) from None
            else:
                return self._keep([image], name)
        self._warnings.append(
            f"{', and '.join(faults) or 'the file names no texture'}, so the built-in soft is used."
        )
        return Texture()

    def sheet(self, names: Sequence[str]) -> Texture:
        """Several images become the tiles of one."""
        if self._chosen:
            return self._chosen_texture(self._chosen)
        images, faults = {}, []
        for name in dict.fromkeys(filter(None, names)):
            try:
                images[name] = self._named(name)
            except _Unusable as fault:
                faults.append(f"the texture {name[:60]!r} {fault}")
        faults[3:] = [f"{len(faults) - 3} more cannot be used"] * (len(faults) > 3)
        if not images:
            self._warnings.append(
                f"{', '.join(faults) or 'the file names no texture'}, so the built-in soft is used, as if "
                f"{ASSUMED_WIDTH} pixels wide. Sizes are right only for a texture of that width."
            )
            return Texture()
        if faults:
            self._warnings.append(f"{', '.join(faults)}, so only the others are used.")
        return self._keep([images[name] for name in names if name in images], names[0] * (len(names) == 1))

    def _chosen_texture(self, paths: Sequence[Path]) -> Texture:
        if len(paths) > MOST_TILES:
            raise EffectError(f"an import takes at most {MOST_TILES} textures.")
        images = []
        for path in paths:
            try:
                images.append(self._file(path))
            except _Unusable as fault:
                raise EffectError(f"the texture '{path}' {fault}.") from None
        return self._keep(images, paths[0].name * (len(paths) == 1))

    def _named(self, name: str) -> Image:
        try:
            return (
                self._embedded(name.partition(",")[2])
                if name.startswith("data:")
                else self._file(self._find(name))
            )
        except EffectError as error:
            raise EffectError(f"the texture {name[:60]!r}: {error}") from None

    def _find(self, name: str) -> Path:
        """Only in the file's folder and below it: a stranger's file may name any path, or a server."""
        for spelling in dict.fromkeys((name[:1000], unquote(name[:1000].partition("?")[0]))):
            parts = [part for part in re.split(r"[/\\:]", spelling) if part.strip(". ")][-8:]
            for first in range(len(parts)):
                for suffix in ("", ".png"):  # a frame of an atlas is often named without one
                    if found := self._below([*parts[first:-1], parts[-1] + suffix]):
                        return found
        raise _Unusable("is not in the file's folder")

    def _below(self, parts: Sequence[str]) -> Path | None:
        """In any letter case, as on the systems that these files come from."""
        path = self._source.parent
        for part in parts:
            if path not in self._listings:
                self._listings[path] = {}
                with suppress(OSError):
                    for entry in path.iterdir():
                        self._listings[path].setdefault(_folded(entry.name), []).append(entry.name)
            if not (names := self._listings[path].get(_folded(part))):
                return None
            path /= part if part in names else min(names)
        return path if path.is_file() else None

    def _file(self, path: Path) -> Image:
        try:
            with path.open("rb") as stream:
                return self._decoded(stream.read(MOST_BYTES + 1))
        except OSError as error:
            raise _Unusable(f"cannot be read ({error.strerror})") from None

    def _embedded(self, data: str | bytes) -> Image:
        try:
            content = data if isinstance(data, bytes) else base64.b64decode(data + "==")
            if content.startswith((b"\x1f\x8b", b"\x78")):  # gzip or zlib
                content = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(content, MOST_BYTES + 1)
        except (ValueError, zlib.error):
            raise _Unusable("is damaged") from None
        return self._decoded(content)

    def _decoded(self, content: bytes) -> Image:
        from PIL import Image

        if len(content) > MOST_BYTES:
            raise EffectError(f"a texture is at most {MOST_BYTES // 2**20} MiB once unpacked.")
        too_large = EffectError(
            f"textures are at most {MOST_IMAGE_PIXELS:,} pixels a side, and {MOST_PIXELS:,} pixels in all."
        )
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                Image.open(io.BytesIO(content), formats=IMAGE_FORMATS) as image,
            ):
                self._pixels += image.width * image.height
                if max(image.size) > MOST_IMAGE_PIXELS or self._pixels > MOST_PIXELS:
                    raise too_large
                return as_rgba(image)
        except (EffectError, Image.DecompressionBombError):
            raise too_large from None
        except Exception:  # the decoders raise every kind of error for a damaged file
            raise _Unusable("is damaged or not an image") from None

    def _keep(self, images: Sequence[Image], name: str) -> Texture:
        from PIL import Image

        columns, rows = _grid(len(images))
        if columns * rows != len(images):
            self._warnings.append(f"{len(images)} frames fit no sheet, so the last one is repeated.")
        width, height = (max(image.size[axis] for image in images) for axis in (0, 1))
        shrink = min(1, MOST_IMAGE_PIXELS / (width * columns), MOST_IMAGE_PIXELS / (height * rows))
        across, down = max(1, int(width * shrink)), max(1, int(height * shrink))
        sheet = Image.new("RGBA", (across * columns, down * rows))
        for index in range(columns * rows):
            tile = images[min(index, len(images) - 1)]
            if shrink < 1:
                tile = tile.resize(
                    (max(1, int(tile.width * shrink)), max(1, int(tile.height * shrink))),
                    Image.Resampling.BOX,
                )
            row, column = divmod(index, columns)
            sheet.paste(
                tile, (column * across + (across - tile.width) // 2, row * down + (down - tile.height) // 2)
            )
        stem = "" if name.startswith("data:") else PureWindowsPath(name).stem
        return Texture(self._stored(sheet, stem), width, height, columns, rows)

    def _stored(self, image: Image, stem: str) -> str:
        """Its folder is named after its pixels, so that it can never stand in another image's place."""
        digest = hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest()[:8]
        effect, stem = (re.sub(r"[^\w-]+", "_", each)[:40] for each in (self._source.stem, stem or "texture"))
        path = cache() / f"{effect}-{digest}" / f"{stem}.png"
        keep_fresh(path.parent)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as stream:
                image.save(stream, "PNG", compress_level=3)
        except OSError as error:
            raise EffectError(f"its texture cannot be kept in {path.parent}: {error.strerror}.") from None
        return os.fspath(path)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _grid(count: int) -> tuple[int, int]:
    """Columns and rows, with no tile to spare unless the count is a large prime."""
    rows = max(each for each in range(1, math.isqrt(count) + 1) if count % each == 0)
    return (count // rows, rows) if count // rows <= MOST_COLUMNS else _grid(count + 1)
