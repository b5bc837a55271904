"""`sparkloom render FILE -o OUT`."""

import argparse
import re
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import cast

import sparkloom_sim as sl
from sparkloom_editor.cli.effects import (
    FILE_HELP,
    add_simulation_options,
    counted,
    effect_path,
    load_sound_effect,
    report_diagnostics,
)
from sparkloom_editor.cli.messages import CommandError

SUMMARY = "draw an effect into image files, with no display"
LONGEST_SIDE = 8192
LAST_FRAME = 3_600_000  # the end of the longest timeline at the highest frame rate
FRAME_FIELD = re.compile("##+")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=effect_path, help=FILE_HELP)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        required=True,
        help="the image to write: .png, .tga, .tif, .webp, .jpg or .bmp; #### becomes the frame number",
    )
    when = parser.add_mutually_exclusive_group()
    when.add_argument(
        "--frame",
        metavar="N",
        dest="frames",
        type=_one_frame,
        help="one frame (default: the whole timeline if OUT has ####, else a frame where the effect is busy)",
    )
    when.add_argument("--frames", metavar="A-B", type=_frame_range, help="frames A to B, both included")
    parser.add_argument(
        "--size", metavar="WxH", type=_size, default="1280x720", help="in pixels (default: %(default)s)"
    )
    parser.add_argument(
        "--alpha", choices=("straight", "premultiplied"), help="leave the background transparent"
    )
    add_simulation_options(parser)


def run(options: argparse.Namespace) -> int:
    from sparkloom_render import GraphicsError

    _check_output(options)
    effect = load_sound_effect(options.file, options.parameters)
    try:
        with _context():
            simulation = sl.Simulation(effect, backend=options.backend)
            numbers = _chosen_frames(simulation, options)
            _write_images(simulation, numbers, options)
    except GraphicsError as error:
        raise CommandError(error) from None
    except sl.EffectError as error:
        raise CommandError(error.within(file=str(options.file))) from None
    first, last = (_numbered(options.output, number) for number in (numbers[0], numbers[-1]))
    if len(numbers) == 1:
        print(f"Wrote frame {numbers[0]} to {first}")
    else:
        print(f"Wrote {counted(len(numbers), 'frame')}: {first} to {last}")
    return 0


def _check_output(options: argparse.Namespace) -> None:
    from sparkloom_render.images import IMAGE_FORMATS

    output = options.output
    if options.frames and len(options.frames) > 1 and not FRAME_FIELD.search(output.name):
        options.refuse(f"several frames need #### in the file's name, as in {output.stem}_####.png")
    kind = IMAGE_FORMATS.get(output.suffix.lower())
    if kind is None:
        raise CommandError(f"{output}: the name must end in one of {', '.join(IMAGE_FORMATS)}.")
    if options.alpha and not kind.holds_alpha:
        raise CommandError(f"{output}: {kind.name} holds no alpha. Use .png, or leave out --alpha.")


def _context() -> AbstractContextManager[None]:
    if sys.platform == "linux":
        from sparkloom_render.gl.headless import headless_context

        return headless_context()
    from sparkloom_editor.offscreen import offscreen_context

    return offscreen_context()


def _chosen_frames(simulation: sl.Simulation, options: argparse.Namespace) -> Sequence[int]:
    from sparkloom_render import showcase_frame

    if options.frames:
        return cast(range, options.frames)
    if not FRAME_FIELD.search(options.output.name):
        return [showcase_frame(simulation)]
    settings = simulation.effect.settings
    return range(settings.last_frame + (0 if settings.loop else 1))  # a loop's last frame repeats its first


def _write_images(simulation: sl.Simulation, numbers: Sequence[int], options: argparse.Namespace) -> None:
    from sparkloom_render import Renderer, View, effect_view
    from sparkloom_render.images import save_image

    width, height = options.size
    renderer = Renderer()  # freed along with its context
    fitted_view = cache(lambda: effect_view(simulation, width / height))
    troubled: set[str] = set()  # a problem lasts for many frames, so each node is heard once
    for number in numbers:
        frame = simulation.seek(number)
        report_diagnostics(options.file, [each for each in frame.problems if each.node not in troubled])
        troubled.update(each.node for each in frame.problems)
        view = View.of(frame.camera) if frame.camera else fitted_view()
        pixels = renderer.image(frame, view, options.size, alpha=options.alpha)
        path = _numbered(options.output, number)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            save_image(pixels, path, keep_alpha=options.alpha is not None)
        except OSError as error:
            raise CommandError(f"{path}: cannot be written: {error.strerror or error}.") from None


def _numbered(output: Path, number: int) -> Path:
    return output.with_name(FRAME_FIELD.sub(lambda field: str(number).zfill(len(field[0])), output.name))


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


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch("([0-9]{1,20})[xX×]([0-9]{1,20})", text)):
        raise argparse.ArgumentTypeError(f"expected a width and height, as in 1280x720, not '{text}'")
    width, height = map(int, match.groups())
    if not (1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE):
        raise argparse.ArgumentTypeError(f"each side is from 1 to {LONGEST_SIDE} pixels, not {text}")
    return width, height
