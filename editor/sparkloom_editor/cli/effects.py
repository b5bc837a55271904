"""The arguments that commands share: which effect, and how to simulate it."""

import argparse
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sparkloom_sim as sl
from sparkloom_editor.cli.messages import CommandError, report

FILE_HELP = "an effect file, or the name of a preset"


def effect_path(name: str) -> Path:
    """A file of that name wins over a preset."""
    presets = sl.presets()
    return presets[name] if name in presets and not Path(name).is_file() else Path(name)


def add_simulation_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        dest="parameters",
        type=_assignment,
        action="append",
        default=[],
        help="set an exposed parameter to a number, #rrggbb, x,y,z or any JSON value; may be repeated",
    )
    parser.add_argument(
        "--backend",
        choices=sl.BACKENDS,
        default=sl.BACKENDS[0],
        help="what runs the simulation; the results are identical (default: %(default)s)",
    )


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected a name and a value, as in speed=4, not '{text}'")
    if value.startswith("#"):
        return name, value
    spelled = re.sub(r"(?<![0-9])\.(?=[0-9])", "0.", value)  # JSON has no .5
    try:
        items = json.loads(f"[{spelled}]")
    except (ValueError, RecursionError):
        items = []
    if not items:
        raise argparse.ArgumentTypeError(f"'{value}' is not a number, #rrggbb, x,y,z or JSON")
    return name, items if len(items) > 1 else items[0]


def with_parameters(effect: sl.Effect, parameters: Iterable[tuple[str, Any]]) -> sl.Effect:
    for name, value in parameters:
        effect = effect.with_parameter(name, value)
    return effect


def load_sound_effect(path: Path, parameters: Iterable[tuple[str, Any]] = ()) -> sl.Effect:
    """Loads an effect and reports its warnings. Raises CommandError if it has errors."""
    try:
        effect = with_parameters(sl.load(path), parameters)
        diagnostics = sl.diagnose(effect)
    except sl.EffectError as error:
        raise CommandError(error.within(file=str(path))) from None
    report_diagnostics(path, diagnostics)
    if errors := sum(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise CommandError(f"{path} has {counted(errors, 'error')}.")
    return effect


def report_diagnostics(path: Path, diagnostics: Iterable[sl.Diagnostic]) -> None:
    name = path.stem if sl.presets().get(path.stem) == path else path  # as it was typed
    for diagnostic in diagnostics:
        report(diagnostic.severity, f"{name}: {diagnostic}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
