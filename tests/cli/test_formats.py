"""`render` and `export` learn their formats and flags from the registry."""

import json
import sys
from pathlib import Path
from typing import ClassVar

import pytest

import sparkloom_sim as sl
from sparkloom_render import FORMATS
from sparkloom_sim.exchange.format import Format
from sparkloom_sim.exchange.registry import Registry
from sparkloom_sim.params import Choice, Number, Text, Toggle, Vector


class Echo(Format):
    """Writes its options."""

    name, label, suffixes = "echo", "Echo", (".echo",)
    params: ClassVar = {
        "up_axis": Choice("y", "Up, 100% of the time.", options=("y", "z")),
        "scale": Number(1, "A factor."),
        "offset": Vector((0, 0, 0), "A shift."),
        "title": Text("", "A name."),
        "trails": Toggle(True, "Whether to."),
    }

    def losses(self):
        return [sl.Diagnostic("puff", "warning", "is lost.")]

    def write(self, files):
        print("writing", file=sys.stderr)
        files.draft(self.job.path).write_text(
            json.dumps({**self.options, "frames": list(self.job.numbers())})
        )


@pytest.fixture
def echo(monkeypatch):
    monkeypatch.setattr("sparkloom_editor.cli.writing.FORMATS", Registry([Echo]))


def test_a_new_format_has_flags_and_its_losses_come_first(sparkloom, echo):
    flags = "--up-axis z --scale .5 --offset 1,2,3 --title 12 --no-trails --frames 2-3"
    assert sparkloom(f"export puff.json -o a.echo {flags}") == (
        0,
        "Wrote a.echo\n",
        "sparkloom: warning: puff.json: node 'puff': is lost.\nwriting\n",
    )
    assert json.loads(Path("a.echo").read_text()) == {
        "up_axis": "z",
        "scale": 0.5,
        "offset": [1, 2, 3],
        "title": "12",
        "trails": False,
        "frames": [2, 3],
    }
    assert "100% of the time" in sparkloom("export --help").out


def test_a_terminal_gets_a_progress_bar(sparkloom, echo, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/6" in sparkloom("export puff.json -o a.echo").err


@pytest.mark.parametrize("command", ["render", "export"])
def test_help_lists_every_format_and_option(sparkloom, command):
    words = set(sparkloom(f"{command} --help").out.replace(",", " ").split())
    assert FORMATS.of(command)
    for kind in FORMATS.of(command).values():
        assert {kind.name, *kind.suffixes, *(f"--{name.replace('_', '-')}" for name in kind.params)} <= words


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("-o a.doc", 1, ".csv"),
        ("-o a.mp4", 1, "For .mp4, use `sparkloom render`"),
        ("-o a.ply --frames 0-2", 2, "a_####.ply"),
        ("-o a.zip --frames 0-2", 2, "takes no frames"),
    ],
)
def test_export_refusals(sparkloom, arguments, status, words):
    outcome = sparkloom(f"export puff.json {arguments}")
    assert outcome.status == status and words in outcome.err
    assert list(Path().iterdir()) == [Path("puff.json")]


@pytest.mark.parametrize("name", ["a.tscn", "a.exr"])
def test_a_format_that_would_hold_no_particles_says_what_to_use_instead(sparkloom, name):
    status, _, err = sparkloom(f"export flag -o {name}")
    assert status == 1 and "flipbook or OpenUSD" in err
    assert "warning: flag: node '" in err  # and not the path where the preset lies
    assert list(Path().glob("a*")) == []


def test_vertex_animation_says_which_of_its_files_to_open(sparkloom):
    assert sparkloom("export puff.json -o a.exr").out.endswith("In Godot, add a_vat.tscn\n")
    assert Path("a_vat.tscn").exists()


def test_the_files_of_a_bundle_are_no_warning(sparkloom):
    status, _, err = sparkloom("export flag -o a.zip")
    assert status == 0 and err.startswith("sparkloom: note: ") and "warning" not in err
