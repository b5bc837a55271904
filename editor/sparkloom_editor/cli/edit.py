"""`sparkloom [FILE]`."""

import argparse

from sparkloom_editor.cli.effects import FILE_HELP, add_simulation_options, effect_path, with_parameters

SUMMARY = "open the editor (the default)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=effect_path, help=FILE_HELP)
    add_simulation_options(parser)


def run(options: argparse.Namespace) -> int:
    from sparkloom_editor import app

    return app.run(options.file, options.backend, lambda effect: with_parameters(effect, options.parameters))
