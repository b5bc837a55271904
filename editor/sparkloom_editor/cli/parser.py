"""Which command the arguments ask for."""

import argparse
import difflib
import os
from collections.abc import Sequence
from importlib.metadata import version

import sparkloom_sim as sl
from sparkloom_editor.cli import check, edit, export, importing, render
from sparkloom_editor.cli.effects import effect_path

COMMANDS = {"edit": edit, "check": check, "render": render, "export": export, "import": importing}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options, with the command's function as `run` and its parser's `error` as `refuse`."""
    parser = argparse.ArgumentParser(
        prog="sparkloom",
        usage="%(prog)s [FILE] [--set NAME=VALUE] [--backend NAME]\n       %(prog)s COMMAND ...",
        description="A node editor for particle effects. With no command, opens the editor.",
        epilog=f"FILE is an effect file, or the name of a preset: {', '.join(sl.presets())}.",
    )
    parser.add_argument("--version", action="version", version=f"Sparkloom {version('sparkloom')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog=parser.prog)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        command.set_defaults(run=module.run, refuse=command.error)
        module.add_arguments(command)
    if not arguments or arguments[0] not in {*COMMANDS, "-h", "--help", "--version"}:
        if arguments and (meant := _mistyped_command(arguments[0])):
            parser.error(f"'{arguments[0]}' is not a command or a file. Did you mean '{meant}'?")
        arguments = ["edit", *arguments]
    return parser.parse_args(arguments)


def _mistyped_command(word: str) -> str | None:
    if not word.isalpha() or os.path.lexists(effect_path(word)):
        return None
    return next(iter(difflib.get_close_matches(word.lower(), COMMANDS, n=1)), None)
