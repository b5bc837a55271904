"""`sparkloom [FILE]`."""

import argparse

from sparkloom_editor.cli.effects import FILE_HELP, add_backend, effect_path

SUMMARY = "open the editor (the default)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=effect_path, help=FILE_HELP)
    add_backend(parser)


def run(options: argparse.Namespace) -> int:
    from sparkloom_editor import app

    return app.run(options.file, options.backend)
