"""Writing files so that a failure leaves any earlier ones whole."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Self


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
        self._replaces |= target.exists()
        return self._drafts.setdefault(named, target.with_name(f".{uuid.uuid4().hex}.part{named.suffix}"))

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


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only if the block ends without an error."""
    with Drafts() as files, files.draft(path).open("xb") as stream:
        yield stream
