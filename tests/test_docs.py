"""The manual's examples run, and its generated page is current."""

import json
import os
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import sparkloom_sim as sl
from sparkloom_sim.expr.functions import FUNCTIONS

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(
        f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )


def test_the_node_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "node_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"](), (
        "Run python scripts/node_reference.py"
    )


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in examples("python.md", "python"):
        exec(example, {})
    assert sl.load("moon.json").node("gravity").params["acceleration"] == (0, -3, 0)


def test_the_export_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in examples("export.md", "python"):
        exec(example, {})
    assert len(list(tmp_path.glob("clouds/*.ply"))) == 5


@pytest.mark.parametrize(
    "page",
    [
        "../README.md",
        "pictures.md",
        *sorted(f"interactions/{p.name}" for p in ROOT.glob("docs/interactions/*")),
    ],
)
def test_the_other_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = examples(page, "python")
    assert found
    for example in found:
        exec(example, {})


def test_the_example_file_plays_without_problems():
    simulation = sl.Simulation(sl.from_dict(json.loads(examples("file-format.md", "json")[0])))
    assert simulation.diagnostics == ()
    assert len(simulation.seek(90)["splash"]) > 100


def test_every_expression_function_is_listed():
    listed = set(re.findall(r"\w+", (ROOT / "docs" / "behaviour.md").read_text(encoding="utf-8")))
    assert set(FUNCTIONS) - listed <= {"add", "subtract", "multiply", "divide"}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_package_adds_a_working_node_and_a_broken_package_stops_nothing(tmp_path):
    ((group, points),) = tomllib.loads(examples("extending.md", "toml")[0])["project"]["entry-points"].items()
    (tmp_path / f"{points['magnet']}.py").write_text(examples("extending.md", "python")[0])
    (tmp_path / "example-1.dist-info").mkdir()
    (tmp_path / "example-1.dist-info" / "METADATA").write_text("Name: example\nVersion: 1\n")
    (tmp_path / "example-1.dist-info" / "entry_points.txt").write_text(
        f"[{group}]\nmagnet = {points['magnet']}\nbroken = missing\n"
    )
    program = (
        "import math; from building import *;"
        "print(Run([thrown([1, 0, 0]), node('magnet')], integrator='rk4').at(math.pi).position[0].tolist())"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT / "tests")])}
    result = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True
    )
    assert json.loads(result.stdout) == pytest.approx([0, 0, 2], abs=1e-4)  # half a circle of radius 1
    assert "'broken' cannot load" in result.stderr
