"""`sparkloom import FILE -o EFFECT.json`."""

import argparse
import os
from pathlib import Path

import sparkloom_sim as sl
from sparkloom_editor.cli.messages import CommandError, report

SUMMARY = "convert an effect from Particle Designer or Pixi"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="Particle Designer's .plist, .pex or .json, or Pixi's .json"
    )
    parser.add_argument(
        "-o", "--output", metavar="EFFECT.json", type=Path, required=True, help="the effect file to write"
    )
    parser.add_argument(
        "--texture",
        metavar="IMAGE",
        dest="textures",
        type=Path,
        action="append",
        default=[],
        help="use this in place of what the file names; for Pixi, it may be repeated",
    )


def run(options: argparse.Namespace) -> int:
    output: Path = options.output
    if output.suffix.lower() != ".json":
        raise CommandError(f"{output}: an effect file's name ends in .json.")
    try:
        effect, warnings = sl.import_effect(options.file, textures=options.textures)
        output.parent.mkdir(parents=True, exist_ok=True)
        sl.save(effect, output)
    except sl.EffectError as error:
        raise CommandError(error) from None
    except OSError as error:
        raise CommandError(f"{output}: cannot be written: {error.strerror}.") from None
    for warning in warnings:
        report("warning", f"{options.file}: {warning}")
    if not effect.files:
        report("note", "to give it a texture, add --texture IMAGE.")
    print(f"Wrote {output}")
    for texture in sl.load(output).files:
        print(f"Wrote {output.parent / os.path.relpath(texture, output.parent)}")
    return 0
