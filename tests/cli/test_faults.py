"""A full disk, a read-only file, a kill and Ctrl+C all leave the earlier files whole."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import sparkloom_sim as sl
from cli.test_command import start
from sparkloom_render import FORMATS
from sparkloom_sim import files

resource = pytest.importorskip("resource")

OUTPUTS = [*((name, kind.suffixes[0]) for name, kind in FORMATS.items()), ("image", ".exr"), ("usd", ".usda")]
KILLED_WHILE_SAVING = """
import os, sparkloom_sim as sl
os.fsync = lambda _: os.kill(os.getpid(), 9)
sl.save(sl.Effect(), "puff.json")
"""


@contextmanager
def room_for(size):
    """No file can grow past this."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(("name", "suffix"), OUTPUTS)
def test_a_disk_that_fills_at_any_point_of_an_export_leaves_the_last_one(sparkloom, name, suffix):
    kind = FORMATS[name]
    line = f"{kind.command} puff.json -o out/a{suffix} --format {name}"
    line += " --size 24x24" * (kind.command == "render") + " --frames 3-3" * kind.takes_frames
    line += " --flipbook 1x1" * (name == "flipbook")
    assert sparkloom(line).status == 0
    before = contents("out")
    largest = max(map(len, before.values()))
    for size in (0, largest // 2, largest - 8):
        with room_for(size):
            status, _, err = sparkloom(line)
        assert contents("out") == before, size
        assert status == 1 and "cannot be written" in err, size


def test_a_full_disk_leaves_the_saved_effect():
    before = contents()
    with room_for(20), pytest.raises(sl.EffectError, match="cannot be written"):
        sl.save(sl.Effect(), "puff.json")
    assert contents() == before


def test_a_read_only_file_is_not_replaced(monkeypatch):
    before = contents()
    Path("puff.json").chmod(0o444)
    if os.getuid() == 0:  # root may write anything
        monkeypatch.setattr(os, "access", lambda path, _: bool(Path(path).stat().st_mode & 0o200))
    with pytest.raises(sl.EffectError, match="is read-only"):
        sl.save(sl.Effect(), "puff.json")
    assert contents() == before


def test_a_kill_while_saving_leaves_the_file_and_a_draft_that_goes_in_time(puff):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING]).returncode == -signal.SIGKILL
    assert sl.load("puff.json") == puff
    (draft,) = Path().glob(".*")
    Path(".mine.part").touch()
    for days, is_kept in ((1, True), (8, False)):
        for path in Path().iterdir():
            os.utime(path, (0, time.time() - days * 86_400))
        files._remove_abandoned.cache_clear()  # as in a new process
        sl.save(puff, "other.json")
        assert draft.exists() == is_kept
    assert sorted(contents()) == [".mine.part", "other.json", "puff.json"]


def test_a_kill_while_exporting_leaves_the_last_export():
    Path("a.csv").write_text("earlier")
    with start("export puff.json -o a.csv --frames 0-999999") as process:
        while process.poll() is None and not list(Path().glob(".*.part*")):
            time.sleep(0.01)
        process.kill()
    assert (process.returncode, Path("a.csv").read_text()) == (-signal.SIGKILL, "earlier")


def test_ctrl_c_that_a_library_swallows_still_stops_an_export(sparkloom, monkeypatch):
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    seek = sl.Simulation.seek
    monkeypatch.setattr(sl.Simulation, "seek", lambda *call: Finalised() and seek(*call))
    assert sparkloom("export puff.json -o a.csv") == (130, "", "Interrupted.\n")
    assert list(contents()) == ["puff.json"]
