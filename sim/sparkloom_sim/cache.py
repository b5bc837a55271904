"""What is slow to make and the same each time, kept in the user's cache folder. It can be deleted at will."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MOST_ENTRIES = 4000  # of one kind. Past that, the older half goes


def cache_folder(kind: str) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("sparkloom", appauthor=False) / kind


def remembered(kind: str, recipe: bytes, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, which must depend only on `recipe`. A damaged or read-only cache only costs time."""
    if (content := recall(kind, recipe)) is None:
        keep(kind, recipe, content := make())
    return content


def recall(kind: str, recipe: bytes) -> bytes | None:
    with suppress(OSError):
        kept = _entry(kind, recipe).read_bytes()
        if kept[:16] == _digest(content := kept[16:]):
            return content
    return None


def keep(kind: str, recipe: bytes, content: bytes) -> None:
    path = _entry(kind, recipe)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(_digest(content) + content)  # the digest tells if it was cut short
        if path.name.endswith("0"):  # now and then
            _prune(list(path.parent.iterdir()))


def _prune(entries: list[Path]) -> None:
    if len(entries) > MOST_ENTRIES:
        for old in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: len(entries) // 2]:
            old.unlink()


def _entry(kind: str, recipe: bytes) -> Path:
    return cache_folder(kind) / _digest(recipe).hex()


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
