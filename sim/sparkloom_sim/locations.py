"""Where the files are that an effect names, whichever system wrote their paths."""

import ntpath
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

_SHARE = "file:"  # makes an address of a share's path, so that no system call can follow it


def is_address(path: str) -> bool:
    """Whether it names something on a network. Such a file is never looked for."""
    return re.match(r"(?i)[a-z][a-z0-9+.-]+://", path) is not None


def located(written: str, folder: Path) -> str:
    """The absolute path of a file that an effect in `folder` names, or else its address."""
    path, folder = written.replace("\\", "/"), folder.absolute()
    if is_address(path):
        return path
    if path.startswith("//") and _drive(path) != _drive(folder.as_posix()):
        return _SHARE + path  # on Windows, even looking at it would sign in to its server
    return as_on_disk(os.path.normpath(folder / path))


def written(path: str, folder: Path) -> str:
    """How an effect in `folder` names a located file."""
    if is_address(path):
        return path.removeprefix(_SHARE)
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another Windows drive, it has to stay absolute
        return path


def as_on_disk(path: str) -> str:
    """Windows and macOS overlook case, and macOS splits accents from their letters. This does both."""
    if os.path.lexists(path):
        return path
    found, *names = Path(path).parts
    with suppress(OSError, ValueError):
        for name in names:
            if not os.path.lexists(Path(found, name)):
                (name,) = [
                    entry.name for entry in Path(found).iterdir() if _plain(entry.name) == _plain(name)
                ]
            found = str(Path(found, name))
        return found
    return path


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _drive(path: str) -> str:
    return ntpath.splitdrive(path)[0].casefold()
