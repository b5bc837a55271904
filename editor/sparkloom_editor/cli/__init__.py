"""The `sparkloom` command. Each command loads Qt or OpenGL only once it needs them."""

import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sparkloom_editor.cli.messages import CommandError, report

INTERRUPTED = 130  # what a shell reports for Ctrl+C


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status. Bad usage raises SystemExit(2), as argparse does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with _clean_interrupts():
            from sparkloom_editor.cli.parser import parse  # slow enough that Ctrl+C may land in it

            options = parse(sys.argv[1:] if arguments is None else arguments)
            return int(options.run(options))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader has gone, as with `| head`; the flush at exit must not complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except CommandError as error:
        report("error", error)
    except MemoryError:
        report("error", "out of memory. Try fewer particles or a smaller picture.")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        report("error", f"a fault in Sparkloom: {error!r}. Set PYTHONDEVMODE=1 to see where.")
    return 1


@contextmanager
def _clean_interrupts() -> Iterator[None]:
    """Ctrl+C ends the block as KeyboardInterrupt, even where ctypes turns that into an error of its own."""
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if pressed:
            raise KeyboardInterrupt
