from typing import NamedTuple

import pytest

import sparkloom_sim as sl
from render.scenes import effect_of, release_qt_context, sprite
from sparkloom_editor.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def sparkloom(capsys):
    """Runs a command line in this process."""

    def run(line):
        release_qt_context()
        try:
            status = main(line.split())
        except SystemExit as exit:
            status = exit.code
        outcome = Outcome(status, *capsys.readouterr())
        assert "a fault in Sparkloom" not in outcome.err
        return outcome

    return run


@pytest.fixture(autouse=True)
def puff(tmp_path, monkeypatch):
    """Works in an empty folder that holds puff.json: six frames of a spreading burst."""
    monkeypatch.chdir(tmp_path)
    effect = effect_of(puff=sprite(burst=30, speed=20, spread=180, size=0.5, colour="#cb70ff"))
    effect = effect.with_name("Puff").with_setting("fps", 10).with_setting("duration", 0.5)
    sl.save(effect, "puff.json")
    return effect
