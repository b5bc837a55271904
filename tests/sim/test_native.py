"""The solvers' machine code is cached, but never outlives the source that it came from."""

import subprocess
import sys

from sparkloom_sim.solvers.native import native

KERNEL = """
from helper import factor
from sparkloom_sim.solvers.native import native

@native
def answer():
    return factor()
"""
HELPER = """
from sparkloom_sim.solvers.native import inline

@inline
def factor():
    return {}
"""
ASKING = "from kernel import answer; print(answer(), len(answer.stats.cache_hits))"


def test_a_change_to_a_helper_in_another_file_compiles_its_callers_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def answer_and_hits(factor):
        (tmp_path / "helper.py").write_text(HELPER.format(factor))
        return subprocess.check_output([sys.executable, "-Bc", ASKING], cwd=tmp_path, text=True).split()

    (tmp_path / "kernel.py").write_text(KERNEL)
    assert [answer_and_hits(factor) for factor in (2, 3, 3)] == [["2", "0"], ["3", "0"], ["3", "1"]]


def test_a_solver_runs_where_nothing_can_be_cached(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "wall")
    (tmp_path / "wall").touch()
    assert native(lambda: 7)() == 7
