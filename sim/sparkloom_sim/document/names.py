"""Finding a name that is not yet taken."""

import itertools
from collections.abc import Iterator


def numbered(name: str, separator: str = "_", stem: str | None = None) -> Iterator[str]:
    """The name, then its stem (by default, the name itself) with 2, 3 and so on."""
    yield name
    for number in itertools.count(2):
        yield f"{name if stem is None else stem}{separator}{number}"
