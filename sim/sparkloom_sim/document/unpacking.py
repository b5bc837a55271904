"""Opens a bundle: a zip of an effect with its files. It is unpacked into the user's cache."""

import hashlib
import lzma
import os
import re
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sparkloom_sim.cache import cache_folder
from sparkloom_sim.errors import EffectError
from sparkloom_sim.files import Drafts, replacing

SUFFIX = ".zip"
MOST_BYTES, MOST_FILES = 2 * 2**30, 10_000  # once unpacked
KEPT_DAYS = 30  # since it was last used


def is_bundle(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def cache() -> Path:
    return cache_folder("bundles")


def keep_fresh(folder: Path) -> None:
    """Marks one of the cache's folders as in use, and removes those that nobody has used for long."""
    with suppress(OSError):
        os.utime(folder)
    with suppress(OSError):
        for other in cache().iterdir():
            if other != folder and time.time() - other.stat().st_mtime > KEPT_DAYS * 86_400:
                shutil.rmtree(other, ignore_errors=True)


def check_size(sizes: list[int]) -> None:
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise EffectError(
            f"a bundle holds at most {MOST_FILES:,} files, and {MOST_BYTES // 2**30} GiB in all."
        )


def unpack(path: Path) -> list[Path]:
    """The bundle's files, in a folder that is named after its content. Raises EffectError or OSError."""
    try:
        with path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
            members = {_inner_path(member.filename): member for member in archive.infolist()}
            check_size([member.file_size for member in archive.infolist()])  # zipfile reads no more than this
            stream.seek(0)
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
            folder = cache() / f"{re.sub(r'[^A-Za-z0-9]+', '_', path.stem)[:40]}-{digest}"
            files = {
                folder / inner: member
                for inner, member in members.items()
                if not member.filename.endswith(("/", "\\")) and "__MACOSX" not in inner.parts
            }
            keep_fresh(folder)
            for target, member in files.items():
                if not _matches(target, member):
                    _extract(archive, member, target)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeDecodeError):
        raise EffectError("not a zip file, or a damaged one.") from None
    except RuntimeError:
        raise EffectError("the zip has a password, or a compression that cannot be read.") from None
    return list(files)


def _inner_path(name: str) -> PurePosixPath:
    inner = PurePosixPath(name.replace("\\", "/"))  # as some Windows programs write them
    if inner.is_absolute() or any(
        not part.strip(". ") or re.match("(?i)[a-z]:", part) for part in inner.parts
    ):
        raise EffectError(f"it holds {name[:200]!r}, which would lie outside its folder.")
    return inner


def _matches(target: Path, member: zipfile.ZipInfo) -> bool:
    is_alike = target.is_file() and target.stat().st_size == member.file_size
    return is_alike and zlib.crc32(target.read_bytes()) == member.CRC


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, replacing(target) as copy:
            shutil.copyfileobj(source, copy)
    except OSError as error:
        raise EffectError(f"cannot be unpacked to {target}: {error.strerror or error}.") from None


def copy_out(paths: list[str], folder: Path, files: Drafts) -> dict[str, str]:
    """Copies into `folder` each unpacked bundle that holds any of these, and says where they then are.

    A copy that is there already stays, since the user may have changed it.
    """
    root = cache()
    if not paths or folder.is_relative_to(root):
        return {}
    inner = {path: Path(path).relative_to(root) for path in paths if root in Path(path).parent.parents}
    bundles = {path.parts[0] for path in inner.values()}
    _copy_missing(bundles, root, folder, files)
    for bundle in bundles:
        with suppress(OSError):
            os.utime(root / bundle)
    return {path: os.fspath(folder / place) for path, place in inner.items()}


def copy_back(folder: Path) -> None:
    """Returns to the cache whatever it has lost of what `copy_out` put in a folder of its own."""
    with Drafts() as files:
        _copy_missing([bundle.name for bundle in folder.glob("*")], folder, cache(), files)


def _copy_missing(bundles: Iterable[str], origin: Path, destination: Path, files: Drafts) -> None:
    for bundle in bundles:
        for source in (origin / bundle).rglob("*"):
            target = destination / source.relative_to(origin)
            if source.is_file() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, files.draft(target))
