"""Times each preset, and each with ten times its particles, through Python, the command line and the editor.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/presets.py [PRESET ...]

Python times every preset. Exports, the command line and the editor are slow to start, so they time only
a few, which change from day to day and share out the formats. Named presets get all three interfaces.
A cold cache holds no kernels or textures, but the solvers stay compiled: joined.py times those.
"""

import argparse
import datetime
import itertools
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import sparkloom_sim as sl
from measuring import header, in_own_process, row
from sparkloom_editor.exporting.request import RANGE, Request
from sparkloom_render import FORMATS, View
from sparkloom_sim.backends.fused import compile_program
from sparkloom_sim.cache import cache_folder
from sparkloom_sim.exchange.format import Format

SCALES = (1, 10)
PICTURE, EXPORTED_PICTURE = (640, 360), "320x180"
PLAYED, EXPORTED = 24, 4  # frames
FEW = 3  # presets that the slow interfaces time
PATIENCE = 4  # seconds for one seek. A case that needs more is reported, and goes no further
# How each number that sets a particle count must change for ten times as many.
BIRTHS = {"rate": 10, "variance": 10, "per_metre": 10, "burst": 10, "cap": 10, "fill": 10 ** (-1 / 3)}
COUNTS = {
    "emitter": BIRTHS,
    "rope": {"segments": 10},
    "hair": {"strands": 10},
    "cloth": {"resolution": 10 ** (1 / 2)},
    "ragdoll": {"rows": 10},
    "fluid": {"spacing": BIRTHS["fill"]},
}

Times = dict[str, float]  # milliseconds, by operation


class Case(NamedTuple):
    preset: str
    scale: int
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / f"{self.preset}_{self.scale}.json"

    def request(self, kind: type[Format]) -> Request:
        request = Request.fresh(kind, Path(tempfile.mkdtemp(dir=self.folder), "out"))
        for name, value in (("frames", RANGE), ("last_frame", EXPORTED - 1)):
            request = request.with_span(name, value)
        for name, value in (("size", EXPORTED_PICTURE), ("flipbook", "2x2")):
            request = request.with_option(name, value) if name in kind.params else request
        return request


def multiplied(value: Any, factor: float, most: float | None) -> Any:
    match value:
        case sl.Range(low, high):
            return sl.Range(multiplied(low, factor, most), multiplied(high, factor, most))
        case sl.Keys(keys):
            return {"keys": [(key.time, multiplied(key.value, factor, most), key.ease) for key in keys]}
        case None:
            return None
    product = min(value * factor, most or math.inf)
    return round(product) if isinstance(value, int) else product


def tenfold(effect: sl.Effect) -> sl.Effect:
    """Triggered emitters are left alone, since their parents multiply them. Lattices get finer particles."""
    for node in effect.nodes:
        factors = COUNTS.get(node.type, {})
        if "trigger" in effect.wired_inputs(node.id):
            factors = {"cap": 10}
        elif node.params.get("fill"):
            factors = {**factors, "size": BIRTHS["fill"]}
        for name, factor in factors.items():
            most = effect.node_types[node.type].params[name].high
            effect = effect.with_param(node.id, name, multiplied(node.params[name], factor, most))
    return effect


def edits(simulation: sl.Simulation) -> dict[str, Callable[[sl.Effect], sl.Effect]]:
    """They all change the path of the emitter with the most particles."""
    frame = simulation.seek(PLAYED)
    layer = max(frame.layers, key=lambda layer: len(layer.particles))
    source = layer.emitter
    link = next(
        link for link in simulation.effect.links if link.source == source and link.output == "particles"
    )

    def rewired(effect: sl.Effect) -> sl.Effect:
        effect = effect.without_link(link).with_node("added", "drag")
        effect = effect.with_link(sl.Link(source, "particles", "added", "particles"))
        return effect.with_link(sl.Link("added", "particles", link.target, link.input))

    look = "intensity" if "intensity" in layer.params else "gloss"
    return {
        "edit a look": lambda effect: effect.with_param(
            layer.node, look, multiplied(effect.node(layer.node).params[look], 0.9, None)
        ),
        "edit motion": lambda effect: effect.with_param(
            source, "position", [x + 0.001 for x in effect.node(source).params["position"]]
        ),
        "rewire": rewired,
    }


def now() -> float:
    if not os.environ.get("BENCHMARK_CPU_TIME"):
        return time.perf_counter()
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(work: Callable[[], object]) -> float:
    start = now()
    work()
    return 1000 * (now() - start)


def empty_cache(case: Case) -> str:
    """A folder for XDG_CACHE_HOME that holds only the solvers, which take minutes to compile."""
    home = tempfile.mkdtemp(dir=case.folder)
    Path(home, "sparkloom").mkdir()
    Path(home, "sparkloom", "solvers").symlink_to(case.folder / "solvers")
    return home


def go_cold(case: Case) -> None:
    os.environ["XDG_CACHE_HOME"] = empty_cache(case)
    compile_program.cache_clear()


def never_seen(case: Case) -> AbstractContextManager[object]:
    """Hides the cache on disk for a while, so that a rewire cannot find the kernels of the last case."""
    return patch.dict(os.environ, XDG_CACHE_HOME=empty_cache(case))


def shown(simulation: sl.Simulation, number: int) -> sl.Frame:
    deadline = now() + PATIENCE
    frame = simulation.seek(number, lambda: now() > deadline)
    frame.prepare()
    return frame


def in_python(case: Case, renderer: Any) -> Iterator[tuple[str, float]]:
    opened: list[sl.Simulation] = []

    def open_it() -> None:
        opened[:] = [sl.Simulation(sl.load(case.file))]

    if case.scale == 1:  # the count changes no kernel
        go_cold(case)
        yield "open, cold cache", timed(open_it)
        opened[0].seek(PLAYED).prepare()  # loads the solvers, however long that takes
    compile_program.cache_clear()
    yield "open", timed(open_it)
    (simulation,) = opened
    yield "first frame", timed(partial(shown, simulation, 0))
    shown(simulation, PLAYED - 4)
    numbers = range(PLAYED - 3, PLAYED + 1)
    yield "play a frame", statistics.median(timed(partial(shown, simulation, each)) for each in numbers)
    yield "scrub back", timed(partial(shown, simulation, PLAYED // 3))

    first, second = (shown(simulation, number) for number in (PLAYED - 1, PLAYED))
    view = View.of(first.camera)
    renderer.image(first, view, PICTURE)
    yield "render a frame", timed(lambda: renderer.image(second, view, PICTURE))
    yield "render from a new view", timed(lambda: renderer.image(second, view.orbit(1, 0), PICTURE))
    pick = partial(renderer.pick, second, view, PICTURE, PICTURE[0] / 2, PICTURE[1] / 2)
    pick()
    yield "pick", timed(pick)

    def edited(edit: Callable[[sl.Effect], sl.Effect]) -> None:
        simulation.update(edit(simulation.effect))
        shown(simulation, PLAYED)

    with never_seen(case):
        for name, edit in edits(simulation).items():
            yield name, timed(partial(edited, edit))


def python_exports(case: Case, formats: Sequence[type[Format]]) -> Iterator[tuple[str, float]]:
    effect = sl.load(case.file)
    for kind in formats:
        request = case.request(kind)
        with suppress(sl.ExportError):  # not every format can hold every effect
            yield f"export {kind.name}", timed(request.export(request.job(effect, "fused")).run)


def on_the_command_line(case: Case, formats: Sequence[type[Format]]) -> Iterator[tuple[str, float]]:
    def sparkloom(*arguments: object) -> float:
        command = [sys.executable, "-m", "sparkloom_editor", *map(str, arguments)]
        return timed(partial(subprocess.run, command, check=True, capture_output=True))

    still = "render", case.file, "-o", case.folder / "still.png", "--frame", 0, "--size", EXPORTED_PICTURE
    if case.scale == 1:
        go_cold(case)
        yield "first frame, cold cache", sparkloom(*still)
    yield "first frame", sparkloom(*still)
    yield "check", sparkloom("check", case.file)
    for kind in formats:
        flags = ["--format", kind.name, *["--frames", f"0-{EXPORTED - 1}"] * kind.takes_frames]
        flags += ["--size", EXPORTED_PICTURE] * ("size" in kind.params)
        flags += ["--flipbook", "2x2"] * ("flipbook" in kind.params)
        with suppress(subprocess.CalledProcessError):
            yield (
                f"export {kind.name}",
                sparkloom(kind.command, case.file, "-o", case.request(kind).path, *flags),
            )


def in_the_editor(case: Case, formats: Sequence[type[Format]], window: Any) -> Iterator[tuple[str, float]]:
    """Each time runs until the viewport has been drawn."""
    from PySide6.QtCore import QCoreApplication, Qt
    from PySide6.QtTest import QTest

    from sparkloom_editor.exporting.run import State

    player, viewport = window.player, window.viewport

    def until_shown(action: Callable[[], object], is_done: Callable[[], bool] = lambda: True) -> float:
        def work() -> None:
            action()
            while player.is_waiting or not is_done():
                time.sleep(0.001)
                QCoreApplication.processEvents()
            viewport.repaint()

        return timed(work)

    def open_it() -> None:
        window.files.adopt(sl.load(case.file), None)
        player.go_to(0)

    if case.scale == 1:
        go_cold(case)
        yield "open, cold cache", until_shown(open_it)
    compile_program.cache_clear()
    yield "open", until_shown(open_it)
    until_shown(partial(player.go_to, PLAYED - 5))
    yield "play a frame", statistics.median(until_shown(partial(player.step, 1)) for _ in range(5))
    yield "scrub back", until_shown(partial(player.go_to, PLAYED // 3))
    until_shown(partial(player.go_to, PLAYED))
    middle = viewport.rect().center()
    yield "pick", until_shown(partial(QTest.mouseClick, viewport, Qt.MouseButton.LeftButton, pos=middle))
    until_shown(partial(player.set_pick, None))
    with never_seen(case):
        for name, edit in edits(sl.Simulation(window.document.effect)).items():
            yield name, until_shown(partial(window.document.edit, name, edit))
    window.document.history.setClean()
    for kind in formats:
        spent = until_shown(
            partial(window.exports._start, case.request(kind)), lambda: not window.exports.is_busy
        )
        if window.exports.run.state is State.DONE:
            yield f"export {kind.name}", spent


def editor_times(shares: dict[Case, list[str]]) -> dict[Case, Times]:
    from sparkloom_editor.desktop import connect_to_desktop
    from sparkloom_editor.window import EditorWindow

    connect_to_desktop()
    window = EditorWindow("fused")
    window.setGeometry(0, 0, 1358, 732)
    window.show()
    times = {
        case: dict(in_the_editor(case, [FORMATS[name] for name in names], window))
        for case, names in shares.items()
    }
    window.shut_down()
    return times


def python_times(cases: Sequence[Case], exporting: Sequence[str]) -> tuple[dict[Case, Times], list[Case]]:
    """And the cases that were too slow to finish."""
    from sparkloom_render import Renderer
    from sparkloom_render.gl.headless import headless_context

    times: dict[Case, Times] = {case: {} for case in cases}
    unfinished = []
    with headless_context():
        renderer = Renderer()
        for case in cases:
            formats = list(FORMATS.values()) if case.preset in exporting else []
            try:
                for name, spent in itertools.chain(in_python(case, renderer), python_exports(case, formats)):
                    times[case][name] = spent
            except sl.Interrupted:
                unfinished.append(case)
    return times, unfinished


def table(interface: str, times: dict[Case, Times]) -> None:
    header(f"{interface}, ms", *(f"{scale}x: {title}" for scale in SCALES for title in ("median", "worst")))
    for operation in dict.fromkeys(itertools.chain(*times.values())):
        cells = []
        for scale in SCALES:
            own = {
                case.preset: each[operation]
                for case, each in times.items()
                if case.scale == scale and operation in each
            }
            worst = max(own, key=own.get, default=None)
            cells += (
                [figure(statistics.median(own.values())), f"{figure(own[worst])} {worst}"]
                if own
                else ["", ""]
            )
        row(operation, *cells)


def figure(milliseconds: float) -> str:
    return f"{milliseconds:,.{int(milliseconds < 10)}f}"


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("presets", nargs="*", metavar="PRESET")
    parser.add_argument("--only", choices=("python", "cli", "editor"), help="one interface, with no exports")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    options = parser.parse_args()
    if unknown := set(options.presets) - set(sl.presets()):
        parser.error(f"no preset is called {', '.join(unknown)}")
    names = options.presets or list(sl.presets())
    turns = math.ceil(len(names) / FEW)
    few = options.presets or names[datetime.date.today().toordinal() % turns :: turns]
    # Programs start from bytecode, as they do once installed.
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(folder))
    os.environ.update(
        SPARKLOOM_PROFILE=str(folder), PYTHONDONTWRITEBYTECODE="", BENCHMARK_CPU_TIME="1" * options.cpu
    )

    cache_folder("solvers").mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "solvers").symlink_to(cache_folder("solvers"))

    cases = [Case(name, scale, folder) for name in names for scale in SCALES]
    for case in cases:
        effect = sl.load(sl.presets()[case.preset])
        sl.save(effect if case.scale == 1 else tenfold(effect), case.file)
    print(f"At frame {PLAYED}, drawn at {PICTURE[0]}x{PICTURE[1]} or in the editor's viewport.")
    print(f"Exports are {EXPORTED} frames at {EXPORTED_PICTURE}.")
    print(f"Exports, the command line and the editor time only: {', '.join(few)}.")

    unfinished = []
    if options.only in (None, "python"):
        times, unfinished = in_own_process(python_times, cases, () if options.only else few)
        table("Python", times)
        for case in unfinished:
            print(f"\n{case.preset} at {case.scale}x stopped at a seek of over {PATIENCE} s.", end="")
    shares = {
        case: [] if options.only else list(FORMATS)[few.index(case.preset) :: len(few)]
        for case in cases
        if case.preset in few and case not in unfinished
    }
    if options.only in (None, "cli"):
        subprocess.run(
            [sys.executable, "-c", "import sparkloom_render.pictures.studio, sparkloom_editor.cli.parser"]
        )
        table(
            "Command line",
            {
                case: dict(on_the_command_line(case, [FORMATS[name] for name in formats]))
                for case, formats in shares.items()
            },
        )
    if options.only in (None, "editor") and os.environ.get("DISPLAY"):
        table("Editor", in_own_process(editor_times, shares))
    elif not options.only:
        print("\nThe editor needs a display.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
