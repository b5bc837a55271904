"""What the commands say on standard error."""

import re
import sys


class CommandError(Exception):
    """Bad input, or a machine that cannot do the job. Ends the command with status 1."""


def plain(text: object) -> str:
    """With control characters spelled out, since a terminal would obey those in an effect's names."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text))


def report(severity: str, message: object) -> None:
    print(f"sparkloom: {severity}: {plain(message)}", file=sys.stderr)
