"""Drawing and exporting cloth, hair and liquid; with a display, the stalls while solvers compile."""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import sparkloom_sim as sl
from drawing import SIZE, milliseconds
from measuring import header, in_own_process, row, verdict
from sparkloom_render import Renderer, View
from sparkloom_render.gl.headless import headless_context

WATER = {"rate": 0, "fill": 0.04, "size": 0.04, "speed": 0, "lifetime": 99, "colour": "#4fb4e8"}
STREAMS = {
    "liquid": {
        "emitter": WATER | {"shape": "box", "extent": [1, 1.2, 1.08], "position": [-1, 0.6, 0]},
        "gravity": {},
        "fluid": {"spacing": 0.04},
        "shape_collider": {"shape": "box", "extent": [3, 4, 1.1], "position": [0, 2, 0], "container": True},
        "liquid": {},
    },
    "cloth": {"cloth": {"resolution": 128, "height": 2, "position": [0, 1, 0]}, "gravity": {}, "surface": {}},
    "hair": {"hair": {"position": [0, 1, 0]}, "gravity": {}, "strands": {"style": "hair", "hairs": 4}},
    "rope": {"rope": {}, "gravity": {}, "strands": {"style": "twisted"}},
}
VIEW = View((1, 2, 4.5), (0, 0.8, 0))
FIRST_FRAME = 60
LONGEST_STALL = 200  # milliseconds


def effect_of(stream: dict[str, dict]) -> sl.Effect:
    effect = sl.Effect()
    for kind, params in stream.items():
        effect = effect.with_node(kind, kind, **params)
    for source, target in itertools.pairwise(stream):
        effect = effect.with_link(sl.Link(source, "particles", target, "particles"))
    return effect


def drawing_time(renderer: Renderer, simulation: sl.Simulation) -> float:
    frames = [simulation.seek(FIRST_FRAME + later) for later in range(8)]
    for frame in frames:
        frame.prepare()
    return milliseconds(lambda: renderer.image(frames.pop(), VIEW, SIZE))[0]


def export_time(effect: sl.Effect, frames: int = 5) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        sl.export(effect, Path(folder, "out.usdc"), frames=range(frames))
        return 1000 * (time.perf_counter() - start) / frames


def draw_and_export() -> bool:
    header("At 1280x720, in ms", "Particles", "Drawn", "Over a floor, with shadows", "A frame of USD")
    drawn = {}
    with headless_context():
        renderer = Renderer()
        for name, stream in STREAMS.items():
            simulation = sl.Simulation(effect := effect_of(stream))
            drawn[name] = drawing_time(renderer, simulation)
            simulation.update(effect.with_node("floor", "backdrop").with_node("look", "picture", shadows=1))
            row(
                name,
                simulation.seek(0).count,
                drawn[name],
                drawing_time(renderer, simulation),
                export_time(effect),
            )
        renderer.release()
    print()
    return verdict("20,000 drops of liquid in 50 ms", f"{drawn['liquid']:.0f} ms", drawn["liquid"] <= 50)


def stall(name: str, folder: str) -> tuple[float, float]:
    """Seconds to the first frame from an empty cache, and a timer's longest wait meanwhile, in ms."""
    os.environ.update(XDG_CACHE_HOME=folder, SPARKLOOM_PROFILE=folder)
    from PySide6.QtCore import QEventLoop, QTimer

    from sparkloom_editor.app import put_input_first
    from sparkloom_editor.desktop import connect_to_desktop
    from sparkloom_editor.window import EditorWindow

    application = connect_to_desktop()
    window = EditorWindow("fused")
    window.show()
    put_input_first()

    def ticks_until_shown(effect: sl.Effect) -> list[float]:
        window.files.adopt(effect, None)
        window.player.go_to(2)
        ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=5)
        timer.timeout.connect(
            lambda: (ticks.append(time.perf_counter()), window.player.is_waiting or loop.quit())
        )
        timer.start()
        loop.exec()
        timer.stop()
        application.processEvents()
        return ticks

    ticks_until_shown(effect_of({"emitter": {}, "sprites": {}}))
    ticks = ticks_until_shown(effect_of(STREAMS[name]).with_node("eye", "camera"))
    window.close()
    return ticks[-1] - ticks[0], 1000 * max(later - tick for tick, later in itertools.pairwise(ticks))


def first_use() -> bool:
    header("From an empty cache", "Seconds to the first frame", "Longest stall, ms")
    stalls = []
    for name in ("rope", "liquid"):
        with tempfile.TemporaryDirectory() as folder:
            seconds, longest = in_own_process(stall, name, folder)
        row(name, seconds, longest)
        stalls.append(longest)
    print()
    target = f"no stall over {LONGEST_STALL} ms while compiling"
    return verdict(target, f"{max(stalls):.0f} ms", max(stalls) <= LONGEST_STALL)


if __name__ == "__main__":
    results = [draw_and_export(), *([first_use()] if os.environ.get("DISPLAY") else [])]
    sys.exit(not all(results))
