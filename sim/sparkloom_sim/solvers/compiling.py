"""Tells an interface when solvers are being compiled, which takes seconds. It does not load Numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], object]] = []


@contextmanager
def listening(listener: Callable[[], object]) -> Iterator[None]:
    """Meanwhile, `listener` is called as each function that is not in the cache begins, on any thread."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce() -> None:
    for listener in tuple(_listeners):
        listener()
