"""Data exports against simulating plus the library's bare write, and their memory against their length.

The bare write is of the very arrays that the export wrote, read back from its files beforehand.
Times are processor time, the least of three runs.
"""

import csv
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import sparkloom_sim as sl
from measuring import header, in_own_process, row, verdict

MOST_RATIO, MOST_GROWTH = 1.5, 32  # MiB, for four times the frames
FIRST = 120


def fountain(count: int, renderer: str = "sprites") -> sl.Effect:
    spray = {"rate": count / 2, "spread": 20, "speed": {"range": [4, 6]}, "lifetime": 2}
    effect = sl.Effect().with_node("jet", "emitter", **spray)
    before = "jet"
    for type in ("gravity", "drag", "plane_collider", "colour_over_life", "size_over_life", renderer):
        effect = effect.with_node(type, type).with_link(sl.Link(before, "particles", type, "particles"))
        before = type
    return effect


def seconds(work) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


def simulate(effect: sl.Effect, frames: range, *, every_attribute: bool) -> None:
    simulation = sl.Simulation(effect, memory_budget=0)
    for number in frames:
        frame = simulation.seek(number)
        frame.prepare()
        for name in frame["jet"].names if every_attribute else ():
            frame["jet"].attribute(name)
        del frame


def bare_usd(files: list[Path], out: Path):
    from pxr import Sdf, Usd

    source = Usd.Stage.Open(str(files[0]))
    samples = {
        (attribute.GetName(), attribute.GetTypeName()): [
            (code, np.array(attribute.Get(code))) for code in attribute.GetTimeSamples()
        ]
        for attribute in source.GetPrimAtPath("/Untitled/jet").GetAuthoredAttributes()
    }

    def write() -> None:
        stage = Usd.Stage.Open(Sdf.Layer.CreateAnonymous())
        for (name, type), values in samples.items():
            attribute = stage.DefinePrim("/jet").CreateAttribute(name, type)
            for code, array in values:
                attribute.Set(type.type.pythonClass.FromNumpy(array), code)
        stage.GetRootLayer().Export(str(out))

    return write


def bare_ply(files: list[Path], out: Path):
    import trimesh

    tables = [trimesh.load(path).metadata["_ply_raw"]["vertex"]["data"] for path in files]
    frames = [[table[name].copy() for name in table.dtype.names] for table in tables]

    def write() -> None:
        for number, columns in enumerate(frames):
            np.rec.fromarrays(columns).tofile(out.with_stem(f"bare{number}"))

    return write


def bare_csv(files: list[Path], out: Path):
    with files[0].open() as stream:
        table = np.array([cells[:2] + cells[3:] for cells in list(csv.reader(stream))[1:]], np.float32)
    return lambda: np.savetxt(out, table, "%.9g", ",")


def bare_npz(files: list[Path], out: Path):
    with np.load(files[0]) as data:
        arrays = dict(data)
    return lambda: np.savez(out, **arrays)


def bare_vat(files: list[Path], out: Path):
    import OpenEXR
    import trimesh

    images = [OpenEXR.File(str(path)).channels()["RGBA"].pixels for path in files if path.suffix == ".exr"]
    (mesh,) = [trimesh.load(path, process=False) for path in files if path.suffix == ".glb"]

    def write() -> None:
        for pixels in images:
            OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"RGBA": pixels}).write(str(out))
        mesh.export(out.with_suffix(".glb"), include_normals=True)

    return write


CASES = {  # the file, its renderer, its bare write, and the particles and frames to time
    "USD points": ("a.usdc", "sprites", bare_usd, 100_000, 30),
    "USD instances": ("a.usdc", "meshes", bare_usd, 50_000, 30),
    "USD trails": ("a.usdc", "trails", bare_usd, 4_000, 30),
    "USD text": ("a.usda", "sprites", bare_usd, 10_000, 10),
    "PLY": ("a_####.ply", "sprites", bare_ply, 100_000, 30),
    "CSV": ("a.csv", "sprites", bare_csv, 10_000, 10),
    "NPZ": ("a.npz", "sprites", bare_npz, 100_000, 30),
    "Vertex animation": ("a.exr", "sprites", bare_vat, 10_000, 60),
}
STREAMED = ("USD points", "PLY", "CSV", "NPZ")


def timed(case: str) -> tuple[float, float, float]:
    name, renderer, bare, count, length = CASES[case]
    effect, frames = fountain(count, renderer), range(FIRST, FIRST + length)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        writing = seconds(bare(sl.export(effect, path, frames=frames).files, path.with_stem("bare")))
        simulating = seconds(
            lambda: simulate(effect, frames, every_attribute=bare in (bare_ply, bare_csv, bare_npz))
        )
        return seconds(lambda: sl.export(effect, path, frames=frames)), simulating, writing


def peak_mebibytes(case: str, length: int) -> float:
    name, renderer, _, count, _ = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        sl.export(
            fountain(min(count, 20_000), renderer), Path(folder, name), frames=range(FIRST, FIRST + length)
        )
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(cases: list[str]) -> bool:
    header("Format", "Particles", "Frames", "Export (s)", "Simulating (s)", "Bare write (s)", "Ratio")
    ratios = {}
    for case in cases:
        export, simulating, writing = in_own_process(timed, case)
        ratios[case] = export / (simulating + writing)
        row(case, *(f"{number:,}" for number in CASES[case][3:]), export, simulating, writing, ratios[case])
    header("Format", "Peak for 50 frames (MiB)", "For 200 frames (MiB)")
    growth = {}
    for case in [case for case in cases if case in (*STREAMED, "Vertex animation")]:
        short, long = (in_own_process(peak_mebibytes, case, length) for length in (50, 200))
        growth[case] = long - short
        row(case, round(short), round(long))
    print()
    met = [
        verdict(f"{case} within {MOST_RATIO}x", f"{x:.2f}x", x <= MOST_RATIO) for case, x in ratios.items()
    ]
    met += [
        verdict(f"{case} streams", f"{more:+.0f} MiB", more <= MOST_GROWTH)
        for case, more in growth.items()
        if case in STREAMED
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or list(CASES)))
