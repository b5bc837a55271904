"""Files that a release saved give the frames that it gave. Never record them again: add new ones."""

import json
from pathlib import Path

import pytest

import sparkloom_sim as sl
from frozen_frames import arrays, recorded
from sparkloom_sim.document.storage import VERSION

FROZEN = Path(__file__).parents[1] / "frozen"
each_file = pytest.mark.parametrize(
    "path", sorted(FROZEN.glob("*/*.json")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)


def test_each_format_version_has_frozen_files():
    versions = {json.loads(path.read_bytes())["version"] for path in FROZEN.glob("*/*.json")}
    assert versions == set(range(1, VERSION + 1))


@each_file
def test_a_frozen_effect_gives_the_same_bits(path):
    now = {name: array.tobytes() for name, array in arrays(path, "fused").items()}
    assert [name for name, bits in recorded(path).items() if now.get(name) != bits] == []


def holds(now, then):
    """Whether all that was in a file is still there. Later releases may add parameters."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@each_file
def test_a_frozen_effect_opens_whole(path):
    then = json.loads(path.read_bytes())
    assert holds(sl.to_dict(sl.load(path), path.parent), then | {"version": VERSION})
