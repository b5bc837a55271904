import os
import subprocess
import sys

import sparkloom_sim as sl
from building import effect, node


def test_it_says_once_that_it_is_compiling_and_only_when_it_is(tmp_path):
    sl.save(effect([node("emitter"), node("mutual_gravity"), node("sprites")], duration=0.1), "stars.json")
    line = [sys.executable, "-m", "sparkloom_editor", "export", "stars.json", "-o", "stars.npz"]
    own_cache = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    said = [subprocess.run(line, env=own_cache, capture_output=True, text=True, check=True) for _ in range(2)]
    assert [run.stderr.count("compiling") for run in said] == [1, 0]
