"""What `render` and `export` share. Their formats and flags come from the registry."""

import argparse
import re
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import sparkloom_sim as sl
from sparkloom_editor.cli import interrupts
from sparkloom_editor.cli.effects import (
    FILE_HELP,
    add_simulation_options,
    effect_path,
    load_sound_effect,
    report_diagnostics,
)
from sparkloom_editor.cli.flags import add_flags, flag, given_flags, spelled
from sparkloom_editor.cli.messages import CommandError, report
from sparkloom_render import FORMATS
from sparkloom_sim.exchange.format import Command, Format
from sparkloom_sim.exchange.job import LAST_FRAME, Job, UsageError
from sparkloom_sim.solvers import compiling


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    formats = FORMATS.of(command)
    parser.usage = "%(prog)s FILE -o OUT [--frame N | --frames A-B] [options]"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "formats:\n" + "\n".join(
        f"  {each.name:<10}{each.label}: {' '.join(each.suffixes)}" for each in formats.values()
    )
    parser.add_argument("file", metavar="FILE", type=effect_path, help=FILE_HELP)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        required=True,
        help="the file to write, in the format of its extension; #### becomes the frame number",
    )
    parser.add_argument(
        "--format",
        metavar="NAME",
        choices=list(formats),
        help="one of the formats below, where several share an extension",
    )
    when = parser.add_mutually_exclusive_group()
    when.add_argument("--frame", metavar="N", dest="frames", type=_one_frame, help="one frame")
    lone = "; for a lone image, a frame where the effect is busy" if command == "render" else ""
    when.add_argument(
        "--frames",
        metavar="A-B",
        type=_frame_range,
        help=f"frames A to B, both included (default: the whole timeline{lone})",
    )
    add_simulation_options(parser)
    add_flags(parser, formats)


def run(
    options: argparse.Namespace,
    command: Command,
    surroundings: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> int:
    given = given_flags(options)
    try:
        kind = _choose(command, options, given)
        job = Job(
            load_sound_effect(options.file, options.parameters),
            options.output,
            options.frames,
            options.backend,
            interrupt=interrupts.pressed.is_set,
        )
        export = kind(job, given)
        _refuse_idle_flags(export, given)
        with surroundings(), _reporting(job, options.file), _termination_as_interrupt():
            files = export.run().files
    except UsageError as error:
        options.refuse(str(error))
    except sl.ExportError as error:
        raise CommandError(error) from None
    except sl.EffectError as error:
        raise CommandError(error.within(file=str(options.file))) from None
    print(f"Wrote {export.summary(files)}")
    return 0


def _choose(command: Command, options: argparse.Namespace, given: Mapping[str, Any]) -> type[Format]:
    formats, suffix = FORMATS.of(command), options.output.suffix.lower()
    try:
        kind = formats.choose(options.output, options.format, given, options.frames)
    except sl.ExportError as error:
        others = [each.command for each in FORMATS.values() if suffix in each.suffixes]
        raise CommandError(
            f"{error} For {suffix}, use `sparkloom {others[0]}`." if others else error
        ) from None
    for name in sorted(given.keys() - kind.params.keys()):
        owners = ", ".join(each.name for each in formats.values() if name in each.params)
        raise UsageError(f"{flag(name)} is not for the {kind.name} format, only for: {owners}")
    kind.check_frames(options.output, options.frames)
    return kind


def _refuse_idle_flags(export: Format, given: Mapping[str, Any]) -> None:
    for name in given:
        for other, values in export.params[name].when.items():
            if export.options[other] not in values:
                wanted = "" if True in values else f" {' or '.join(map(spelled, values))}"
                raise UsageError(f"{flag(name)} needs {flag(other)}{wanted}")


@contextmanager
def _reporting(job: Job, file: Path) -> Iterator[None]:
    """Warnings as they come, and a progress bar if standard error is a terminal."""
    from tqdm import tqdm

    with tqdm(desc=job.path.name, unit="frame", leave=False, disable=None, dynamic_ncols=True) as bar:

        def progress(done: int, total: int) -> None:
            if done < bar.n or total != bar.total:
                bar.reset(total)
            bar.update(done - bar.n)

        def warn(warning: sl.Diagnostic) -> None:
            with tqdm.external_write_mode(sys.stderr):
                report_diagnostics(file, [warning])

        @cache  # says it once
        def note_compiling() -> None:
            with tqdm.external_write_mode(sys.stderr):
                report("note", "compiling the solvers that this effect uses. Later runs will start at once.")

        job.progress, job.warn = progress, warn
        with compiling.listening(note_compiling):
            yield


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A farm manager stops a job with SIGTERM, which would otherwise leave its drafts behind."""
    previous = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _frame_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,20}", text) or int(text) > LAST_FRAME:
        raise argparse.ArgumentTypeError(f"a frame is a whole number from 0 to {LAST_FRAME}, not '{text}'")
    return int(text)


def _one_frame(text: str) -> range:
    number = _frame_number(text)
    return range(number, number + 1)


def _frame_range(text: str) -> range:
    if not (match := re.fullmatch("([0-9]+)-([0-9]+)", text)):
        raise argparse.ArgumentTypeError(f"expected the first and last frame, as in 0-59, not '{text}'")
    first, last = map(_frame_number, match.groups())
    if last < first:
        raise argparse.ArgumentTypeError(f"the range {text} ends before it starts")
    return range(first, last + 1)
