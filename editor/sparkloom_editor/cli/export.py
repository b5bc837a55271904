"""`sparkloom export FILE -o OUT`."""

import argparse

from sparkloom_editor.cli import writing

SUMMARY = "write an effect's particles, or the effect itself, for another tool"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    writing.add_arguments(parser, "export")


def run(options: argparse.Namespace) -> int:
    return writing.run(options, "export")
