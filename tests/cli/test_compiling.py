import sparkloom_sim as sl
from sparkloom_sim.solvers.native import native


def double(number):
    return 2 * number


def test_it_says_once_that_it_is_compiling_and_not_when_the_cache_serves(sparkloom, monkeypatch, tmp_path):
    seek, said = sl.Simulation.seek, []
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")

    def solve_then_seek(*arguments):
        solver(1), solver(0.5)
        return seek(*arguments)

    monkeypatch.setattr(sl.Simulation, "seek", solve_then_seek)
    for _ in range(2):
        solver = native(double)
        said.append(sparkloom("export puff.json -o puff.npz").err.count("compiling"))
    assert said == [1, 0]
