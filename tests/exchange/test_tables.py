"""CSV, PLY and NPZ, read back by csv, trimesh and numpy; and what every sequence of frames promises."""

import csv

import numpy as np
import pytest
import trimesh

import sparkloom_sim as sl
from building import G, between, effect, node, one, thrown


def named(name, id=None, **value):
    kind = "named_vector" if "vector" in value else "named_number"
    return node("set_attribute", id, attribute=kind, name=name, **value)


TWO = effect(
    [
        node("emitter", "jet", rate=200, speed=between(1, 4), colour=between("#ff0000", "#0080ff40")),
        named("heat", value=between(0, 1e-7)),
        node("sprites"),
    ],
    [one("ball", position=[100.03, 0, 0]), named("wind", "blow", vector=[1, 2, 3]), node("trails")],
    fps=10,
    duration=1,
)


def export(effect, path, **options):
    return sl.export(effect, path, backend="numpy", **options)


def seek(number):
    return sl.Simulation(TWO, "numpy").seek(number)


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def vertices_of(path):
    return trimesh.load(path).metadata["_ply_raw"]["vertex"]["data"]


def test_csv_follows_the_parabola(tmp_path):
    export(effect([thrown([1, 5, 0]), node("gravity")], fps=10, duration=1), tmp_path / "a.csv")
    rows = rows_of(tmp_path / "a.csv")
    assert [int(row["frame"]) for row in rows] == list(range(11))
    time, y, vy = (np.array([row[name] for row in rows], float) for name in ("time", "y", "vy"))
    assert (y, vy) == (
        pytest.approx(5 * time - G / 2 * time**2, abs=1e-4),
        pytest.approx(5 - G * time, abs=1e-4),
    )


def test_csv_gives_back_every_bit(tmp_path, monkeypatch):
    monkeypatch.setattr("sparkloom_sim.exchange.tables.ROWS_AT_ONCE", 7)
    export(TWO, tmp_path / "a.csv", frames=range(5, 6))
    *rows, ball = rows_of(tmp_path / "a.csv")
    jet = seek(5)["jet"]
    expected = np.column_stack([jet.id, jet.position, jet.velocity, jet.colour, jet.attribute("heat")])
    columns = ["id", "x", "y", "z", "vx", "vy", "vz", "red", "green", "blue", "alpha", "heat"]
    assert np.array_equal(np.array([[row[name] for name in columns] for row in rows], np.float32), expected)
    assert [ball[name] for name in ("emitter", "x", "heat", "wind_z")] == ["ball", "100.03", "0", "3"]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=SUM(1,2)", "'=SUM(1,2)"),
        ("+1", "'+1"),
        (" @a", "' @a"),
        ("a;-1", "a;'-1"),
        ('100%d "é"', '100%d "é"'),
    ],
)
def test_a_name_stays_text_in_a_spreadsheet(tmp_path, name, cell):
    export(effect([one(name, burst=2)]), tmp_path / "a.csv", frames=range(1))
    assert [row["emitter"] for row in rows_of(tmp_path / "a.csv")] == [cell, cell]


def test_a_named_attribute_never_takes_another_column(tmp_path):
    first = [one(position=[9, 0, 0]), named("x", "a", value=1), named("emitter", "b", value=2)]
    clashing = effect([*first, named("w", "c", value=3)], [one("other"), named("w", "d", vector=[4, 5, 6])])
    export(clashing, tmp_path / "a.csv", frames=range(1))
    row, other = rows_of(tmp_path / "a.csv")
    assert [row[name] for name in ("x", "x_2", "emitter", "emitter_2", "w")] == [
        "9",
        "1",
        "emitter",
        "2",
        "3",
    ]
    assert (other["w"], other["w_2_y"]) == ("0", "5")


def test_ply_holds_the_frame(tmp_path):
    export(TWO, tmp_path / "a_##.ply", frames=range(5, 7))
    cloud, read = trimesh.load(tmp_path / "a_06.ply"), vertices_of(tmp_path / "a_06.ply")
    jet, ball = seek(6).values()
    assert np.array_equal(cloud.vertices, np.vstack([jet.position, ball.position]))
    assert cloud.colors[:-1] == pytest.approx(jet.colour * 255, abs=0.501)
    assert read["emitter"].tolist() == [0] * len(jet) + [1]
    assert np.array_equal(read["heat"][:-1], jet.attribute("heat"))


def test_ply_turns_every_vector_to_z_up(tmp_path):
    export(effect([thrown([0, 3, 4], position=[1, 2, 3])]), tmp_path / "a.ply", frames=range(1), up="z")
    read = vertices_of(tmp_path / "a.ply")[0]
    assert [read[name] for name in ("x", "y", "z", "vy", "vz")] == pytest.approx([1, -3, 2, -4, 3], abs=1e-5)


def test_a_name_cannot_end_a_ply_header(tmp_path):
    chain = [one("end_header é TextureFile a"), named("end_header", "a", value=7), named("größe", value=8)]
    export(effect(chain), tmp_path / "a.ply", frames=range(1))
    read = vertices_of(tmp_path / "a.ply")[0]
    assert (read["%65nd_header"], read["gr%C3%B6%C3%9Fe"]) == (7, 8)
    assert (tmp_path / "a.ply").read_bytes().count(b"end_header") == 1


def test_a_whole_timeline_of_ply_needs_numbers(tmp_path):
    with pytest.raises(sl.ExportError, match=r"a_####\.ply"):
        export(TWO, tmp_path / "a.ply")


def test_npz_holds_every_attribute_exactly(tmp_path):
    export(TWO, tmp_path / "a.npz", frames=range(3, 6))
    with np.load(tmp_path / "a.npz") as data:
        assert (data["frames"].tolist(), data["fps"]) == ([3, 4, 5], 10)
        assert data["emitters"].tolist() == ["jet", "ball"]
        for number, particles in enumerate(seek(4).values()):
            for name in particles.names:
                read = data[f"4/{name}"][data["4/emitter"] == number]
                assert read.tobytes() == particles.attribute(name).tobytes()


def test_a_table_names_the_geometry_that_it_lacks(tmp_path):
    assert [loss.node for loss in export(TWO, tmp_path / "a.npz", frames=range(1)).warnings] == ["trails"]


@pytest.mark.parametrize("suffix", [".csv", ".ply", ".npz", ".usda", ".usdc"])
class TestEverySequence:
    def test_a_slice_has_the_bytes_of_a_whole_run(self, tmp_path, suffix):
        whole = export(TWO, tmp_path / "whole" / f"a_###{suffix}", frames=range(7)).files
        part = export(TWO, tmp_path / "part" / f"a_###{suffix}", frames=range(5, 7)).files
        assert [path.name for path in part] == [f"a_005{suffix}", f"a_006{suffix}"]
        assert [path.read_bytes() for path in part] == [path.read_bytes() for path in whole[5:]]

    def test_an_empty_effect_exports(self, tmp_path, suffix):
        (path,) = export(sl.Effect(), tmp_path / f"a{suffix}", frames=range(1)).files
        assert path.stat().st_size > 0

    def test_cancelling_leaves_the_earlier_file(self, tmp_path, suffix):
        name, done = "a_##" if suffix == ".ply" else "a_00", []
        (earlier := tmp_path / f"a_00{suffix}").write_text("earlier")
        with pytest.raises(sl.Interrupted):
            export(
                TWO,
                tmp_path / f"{name}{suffix}",
                progress=lambda *_: done.append(1),
                interrupt=lambda: len(done) > 3,
            )
        assert (list(tmp_path.iterdir()), earlier.read_text()) == ([earlier], "earlier")


def test_a_node_that_does_not_work_is_not_left_out_in_silence(tmp_path):
    done = sl.export(effect([one()], [node("emitter_of_the_future")]), tmp_path / "a.csv", frames=range(1))
    assert [(each.node, each.severity) for each in done.warnings] == [("emitter_of_the_future", "error")]
