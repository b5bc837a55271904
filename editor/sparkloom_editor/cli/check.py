"""`sparkloom check FILE...`."""

import argparse
import json

import sparkloom_sim as sl
from sparkloom_editor.cli.effects import FILE_HELP, counted, effect_path, load_sound_effect
from sparkloom_editor.cli.messages import CommandError, plain, report
from sparkloom_sim.params import to_json

SUMMARY = "validate effects and print a summary of each"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", type=effect_path, help=FILE_HELP)


def run(options: argparse.Namespace) -> int:
    status = 0
    for path in options.files:
        try:
            effect = load_sound_effect(path)
            print(plain(f"{path}: ok: {_summary(effect)}"))
            for name, value in effect.parameters.items():
                spelled = (
                    value if isinstance(value, str) else json.dumps(to_json(value), separators=(",", ":"))
                )
                print(plain(f"  {name}={spelled}"))
        except CommandError as error:
            report("error", error)
            status = 1
    return status


def _summary(effect: sl.Effect) -> str:
    settings = effect.settings
    emitters = sum(node.emits for node in effect.nodes)
    return (
        f'"{effect.name}", {counted(len(effect.nodes), "node")} ({counted(emitters, "emitter")}), '
        f"{counted(len(effect.links), 'wire')}, {settings.duration:g} s at {settings.fps:g} fps"
        f"{', looping' if settings.loop else ''}"
    )
