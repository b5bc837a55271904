"""Finding a name that is not yet taken."""

import itertools
from collections.abc import Container, Iterator


def numbered(name: str, separator: str = "_", stem: str | None = None) -> Iterator[str]:
    """The name, then its stem (by default, the name itself) with 2, 3 and so on."""
    yield name
    for number in itertools.count(2):
        yield f"{name if stem is None else stem}{separator}{number}"


def unused_name(name: str, taken: Container[str], separator: str = "_") -> str:
    return next(each for each in numbered(name, separator) if each not in taken)
