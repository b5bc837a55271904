"""Ctrl+C. Libraries may swallow its exception, or turn it into an error of their own."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

pressed = threading.Event()  # for long work to look at, in case the exception was lost


@contextmanager
def clean_interrupts() -> Iterator[None]:
    """After Ctrl+C, the block ends as KeyboardInterrupt, whatever became of the first one."""

    def interrupt(*_: object) -> None:
        pressed.set()
        sys.unraisablehook = lambda _: None  # it may land in a finaliser or a callback
        raise KeyboardInterrupt

    previous, hook = signal.signal(signal.SIGINT, interrupt), sys.unraisablehook
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if pressed.is_set():
            pressed.clear()
            sys.unraisablehook = hook
            raise KeyboardInterrupt
