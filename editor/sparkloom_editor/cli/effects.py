"""The arguments that commands share: which effect, and how to simulate it."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import sparkloom_sim as sl
from sparkloom_editor.cli.messages import CommandError, report

FILE_HELP = "an effect file, or the name of a preset"


def effect_path(name: str) -> Path:
    """A file of that name wins over a preset."""
    presets = sl.presets()
    return presets[name] if name in presets and not Path(name).is_file() else Path(name)


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=sl.BACKENDS,
        default=sl.BACKENDS[0],
        help="what runs the simulation; the results are identical (default: %(default)s)",
    )


def load_sound_effect(path: Path) -> sl.Effect:
    """Loads an effect and reports its warnings. Raises CommandError if it has errors."""
    try:
        effect = sl.load(path)
        diagnostics = sl.diagnose(effect)
    except sl.EffectError as error:
        raise CommandError(error.within(file=str(path))) from None
    report_diagnostics(path, diagnostics)
    if errors := sum(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise CommandError(f"{path} has {counted(errors, 'error')}.")
    return effect


def report_diagnostics(path: Path, diagnostics: Iterable[sl.Diagnostic]) -> None:
    for diagnostic in diagnostics:
        report(diagnostic.severity, f"{path}: {diagnostic}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
