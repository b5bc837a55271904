"""`sparkloom render FILE -o OUT`."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext

from sparkloom_editor.cli import writing
from sparkloom_editor.cli.messages import CommandError
from sparkloom_render import GraphicsError

SUMMARY = "draw an effect into images, a flipbook or a video, with no display"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    writing.add_arguments(parser, "render")


def run(options: argparse.Namespace) -> int:
    try:
        return writing.run(options, "render", _context)
    except GraphicsError as error:
        raise CommandError(error) from None


def _context() -> AbstractContextManager[None]:
    if sys.platform == "linux":  # where a format makes its own
        return nullcontext()
    from sparkloom_editor.offscreen import offscreen_context

    return offscreen_context()
