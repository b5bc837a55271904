"""What the commands say on standard error."""

import sys


class CommandError(Exception):
    """Bad input, or a machine that cannot do the job. Ends the command with status 1."""


def report(severity: str, message: object) -> None:
    print(f"sparkloom: {severity}: {message}", file=sys.stderr)
