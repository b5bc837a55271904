"""The `sparkloom` command. Each command loads Qt or OpenGL only once it needs them."""

import io
import os
import sys
from collections.abc import Sequence

from sparkloom_editor.cli.interrupts import clean_interrupts
from sparkloom_editor.cli.messages import CommandError, report

INTERRUPTED = 130  # what a shell reports for Ctrl+C


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status. Bad usage raises SystemExit(2), as argparse does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with clean_interrupts():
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
