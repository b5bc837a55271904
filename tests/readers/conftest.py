"""The real programs that read our files. `scripts/readers` installs them and runs these tests."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest


def named_by(variable):
    """A missing reader fails: a skipped test would pass for a checked format."""
    if not os.environ.get(variable) or not Path(os.environ[variable]).exists():
        pytest.fail(f"{variable} names nothing. Run these tests with scripts/readers.", pytrace=False)
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """`blender(program, **given)` runs it in an empty scene, with `bpy`, `np` and `given` as variables.

    It returns what the program leaves in `result`, by way of JSON.
    """
    python = named_by("SPARKLOOM_BLENDER")

    def run(program, **given):
        folder = tmp_path_factory.mktemp("blender")
        lines = [
            "import json, pathlib, bpy, numpy as np",
            "bpy.ops.wm.read_factory_settings(use_empty=True)",
            f"globals().update(json.loads({json.dumps(given, default=os.fspath)!r}), result=None)",
            textwrap.dedent(program),
            "text = json.dumps(result, default=lambda array: np.array(array).tolist())",
            "pathlib.Path('result.json').write_text(text)",
        ]
        (folder / "program.py").write_text("\n".join(lines), encoding="utf-8")
        done = subprocess.run(
            [python, "program.py"], cwd=folder, capture_output=True, text=True, timeout=600, check=False
        )
        assert (folder / "result.json").exists(), done.stdout + done.stderr
        return json.loads((folder / "result.json").read_text())

    return run


@pytest.fixture(scope="session")
def godot():
    """The executable."""
    return named_by("SPARKLOOM_GODOT")


@pytest.fixture(scope="session")
def node_modules():
    """The folder to give node as NODE_PATH."""
    return named_by("SPARKLOOM_NODE_MODULES")


@pytest.fixture(scope="session")
def love():
    """The executable."""
    return shutil.which("love") or pytest.fail("love is not on the PATH. Run scripts/readers.", pytrace=False)
