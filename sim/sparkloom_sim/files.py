"""Writing files so that a failure leaves any earlier ones whole."""

import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, Self

ABANDONED_DAYS = 7  # no export that is still running has a draft so old
_DRAFT_NAME = re.compile(r"\.sparkloom-[0-9a-f]{32}\.part.*")


class Drafts:
    """Files that take their places together, and only if the `with` block ends without an error."""

    def __init__(self, before_replacing: Callable[[list[Path]], object] | None = None) -> None:
        """`before_replacing` is told which earlier files are about to go, and may raise to keep them."""
        self._before_replacing = before_replacing
        self._drafts: dict[Path, Path] = {}
        self._replaces = False
        self.written: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                self._commit()
        finally:
            for draft in self._drafts.values():
                draft.unlink(missing_ok=True)

    def draft(self, path: str | os.PathLike[str]) -> Path:
        """Where to write what will become `path`. It has the same extension, which some libraries go by."""
        named = Path(path)
        target = named.resolve()  # writes through a symbolic link instead of replacing it
        if target.is_dir():
            raise IsADirectoryError(None, "it is a folder", os.fspath(named))
        if target.exists():
            if not os.access(target, os.W_OK):  # renaming over it would ask only the folder
                raise PermissionError(errno.EACCES, f"{named.name} is read-only", os.fspath(named))
            self._replaces = True
        _remove_abandoned(target.parent)
        name = f".sparkloom-{uuid.uuid4().hex}.part{named.suffix}"
        return self._drafts.setdefault(named, target.with_name(name))

    def release(self) -> None:
        """Lets a sequence's finished files appear now, unless that would mix them with an earlier one."""
        if not self._replaces:
            self._commit()

    def _commit(self) -> None:
        if self._replaces and self._before_replacing:
            self._before_replacing([named for named in self._drafts if named.exists()])
        for draft in self._drafts.values():
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
        for named, draft in self._drafts.items():
            target = named.resolve()
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
            self.written.append(named)
        self._drafts.clear()


@cache  # once is enough, and a sequence writes thousands of files to one folder
def _remove_abandoned(folder: Path) -> None:
    """A process that is killed leaves its drafts, which are hidden and may be large."""
    with suppress(OSError):
        for path in folder.iterdir():
            if (
                _DRAFT_NAME.fullmatch(path.name)
                and time.time() - path.stat().st_mtime > ABANDONED_DAYS * 86_400
            ):
                path.unlink()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only if the block ends without an error."""
    with Drafts() as files, files.draft(path).open("xb") as stream:
        yield stream
