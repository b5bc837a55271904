"""Picture exports beside a bare loop that simulates, draws and calls the library; and their peak memory.

Name formats, as in `python benchmarks/pictures.py gif sheet`, to run only those.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np
import OpenEXR
from PIL import Image

import sparkloom_sim as sl
from fountain import fountain
from measuring import header, in_own_process, row, verdict
from sparkloom_render import FORMATS, Renderer, View, effect_view, export
from sparkloom_render.gl.headless import headless_context
from sparkloom_sim.exchange.job import Job

SIZE, TILE, GRID, FRAMES = (640, 360), (256, 256), (8, 8), range(64)
CASES = {
    "png": ("####.png", {}),
    "exr": ("####.exr", {}),
    "sheet": ("a.png", {"flipbook": GRID, "size": TILE, "alpha": "straight", "fit": True}),
    "mp4": ("a.mp4", {}),
    "webm": ("a.webm", {"alpha": "straight"}),
    "gif": ("a.gif", {"fps": 50}),
    "apng": ("a.apng", {}),
    "webp": ("a.webp", {}),
}
EFFECTS = {
    "fountain of 1,000": lambda: fountain(1000).with_setting("fps", 50),
    "campfire": lambda: sl.load(sl.presets()["campfire"]).with_setting("fps", 50),
    "fountain of 100,000": lambda: fountain(100_000).with_setting("fps", 50).with_setting("prewarm", 2),
    "water with no camera": lambda: without_camera(sl.load(sl.presets()["dam_break"])).with_setting(
        "duration", 1.05
    ),
}
MOST_RATIO, MOST_GROWTH = 1.5, 1.1


def without_camera(effect: sl.Effect) -> sl.Effect:
    return effect.with_graph([node for node in effect.nodes if node.type != "camera"], effect.links)


def ours(case: str, effect: sl.Effect, folder: Path, frames: range = FRAMES) -> None:
    name, options = CASES[case]
    export(effect, folder / name, frames=frames, **{"size": SIZE, **options})


def drawn(case: str, effect: sl.Effect, fitted: View) -> Iterator[np.ndarray]:
    options = CASES[case][1]
    with headless_context():
        simulation, renderer = sl.Simulation(effect, memory_budget=0), Renderer()
        for frame in map(simulation.seek, FRAMES):
            view = View.of(frame.camera) if frame.camera and case != "sheet" else fitted
            size, alpha = options.get("size", SIZE), options.get("alpha")
            yield renderer.exposure([(frame, view)], size, alpha=alpha, linear=case == "exr")


def bare(case: str, effect: sl.Effect, folder: Path, fitted: View) -> None:
    """It is given its camera, and does nothing about fringes, clipping or half-written files."""
    path, frames = folder / CASES[case][0], drawn(case, effect, fitted)
    images = (Image.fromarray(pixels).convert("RGB") for pixels in frames)
    if case == "png":
        for number, image in enumerate(images):
            image.save(folder / f"{number}.png")
    elif case == "exr":
        for number, light in enumerate(frames):
            channels = {"RGB": np.ascontiguousarray(light[..., :3])}
            OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(f"{folder}/{number}.exr")
    elif case == "sheet":
        rows = np.reshape(list(frames), (*GRID, *TILE, 4))
        Image.fromarray(np.vstack([np.hstack(tiles) for tiles in rows])).save(path)
    elif case in ("mp4", "webm"):
        video = FORMATS[case](Job(effect, path), {})
        with av.open(path, "w") as container:
            stream = container.add_stream(video.codec, 50, video.codec_options)
            (stream.width, stream.height), stream.pix_fmt = SIZE, "yuv420p" if case == "mp4" else "yuva420p"
            for pixels in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgba")))
            container.mux(stream.encode(None))
    else:
        first, *rest = images
        first.save(path, save_all=True, append_images=rest, duration=20)


def seconds(work: Callable[[Path], None]) -> tuple[float, float]:
    """On the clock, and of processor time."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter(), time.process_time()
        work(Path(folder))
        return time.perf_counter() - start[0], time.process_time() - start[1]


def compare(case: str, effect: sl.Effect, fitted: View) -> np.ndarray:
    """Ours and then the bare loop, each at the better of two turns."""
    works = (lambda folder: ours(case, effect, folder), lambda folder: bare(case, effect, folder, fitted))
    return np.min([[seconds(work) for work in works] for _ in range(2)], axis=0)


def peak_megabytes(case: str, count: int) -> float:
    seconds(lambda folder: ours(case, fountain(100).with_setting("fps", 50), folder, range(count)))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(cases: list[str]) -> bool:
    ratios, growths = {}, {}
    for name, make in EFFECTS.items():
        header(f"{name}, {len(FRAMES)} frames", "export s", "bare s", "ratio", "ratio of processor time")
        effect = make()
        fitted = effect_view(sl.Simulation(effect), 1)
        for case in cases:
            own, plain = compare(case, effect, fitted)
            ratios[f"{case} of the {name}"] = own[0] / plain[0]
            row(case, own[0], plain[0], *(own / plain))

    header("peak MB", "100 frames", "500 frames")
    for case in cases:
        few, many = (in_own_process(peak_megabytes, case, count) for count in (100, 500))
        growths[case] = many / few
        row(case, few, many)

    met = []
    for target, figures, most in [
        ("an export against the bare loop", ratios, MOST_RATIO),
        ("memory for five times the frames", growths, MOST_GROWTH),
    ]:
        worst = max(figures, key=figures.get)
        met.append(
            verdict(
                f"{target}, at most {most}x", f"{figures[worst]:.2f}x for {worst}", figures[worst] <= most
            )
        )
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or list(CASES)))
