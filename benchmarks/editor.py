"""How soon the editor shows its first frame, and what an edit costs in a large graph. Needs a display."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from measuring import header, row, time_steps, verdict

STARTS = 7
EMPTY_WINDOW = """
import os
import numpy, OpenGL.GL, PySide6.QtWidgets, NodeGraphQt
from PySide6.QtOpenGLWidgets import QOpenGLWidget

application = PySide6.QtWidgets.QApplication([])
window = QOpenGLWidget()
window.resize(application.primaryScreen().availableSize().boundedTo(PySide6.QtCore.QSize(1600, 960)))
window.frameSwapped.connect(lambda: (print(flush=True), os._exit(0)))
window.show()
application.exec()
"""
EDITOR = """
import os, sys
from sparkloom_editor.cli import main
from PySide6.QtOpenGLWidgets import QOpenGLWidget

def watch(viewport, build=QOpenGLWidget.__init__):
    build(viewport)
    viewport.frameSwapped.connect(lambda: viewport.frame is None or (print(flush=True), os._exit(0)))

QOpenGLWidget.__init__ = watch
main([])
"""
STREAM = ("emitter", "gravity", "drag", "plane_collider", "colour_over_life", "sprites")


def seconds_to_first_frame(program: str) -> float:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        if not process.stdout.readline():
            raise RuntimeError("It ended without showing a frame.")
        return time.perf_counter() - start


def start_up() -> bool:
    pairs = [[seconds_to_first_frame(each) for each in (EMPTY_WINDOW, EDITOR)] for _ in range(STARTS + 1)]
    empty, editor = map(statistics.median, zip(*pairs[1:], strict=True))  # the first pair warms the caches
    header("To the first frame", "Seconds")
    row("numpy, PyOpenGL, PySide6, NodeGraphQt and an empty GL window", empty)
    row("`sparkloom`, with a simulated frame of the fountain", editor)
    print()
    return verdict("first frame within 2x an empty window", f"{editor / empty:.2f}x", editor <= 2 * empty)


def edit_costs(application, nodes: int) -> dict[str, tuple[float, float, int]]:
    """For each edit: the milliseconds to make it, the same with painting, and the items that it touched."""
    import sparkloom_sim as sl
    from sparkloom_editor.graph.node_item import NodeItem
    from sparkloom_editor.window import EditorWindow

    effect = sl.Effect()
    for line in range(nodes // len(STREAM)):
        for kind in STREAM:
            effect = effect.with_node(f"{kind}_{line}", kind)
        for source, target in itertools.pairwise(STREAM):
            effect = effect.with_link(
                sl.Link(f"{source}_{line}", "particles", f"{target}_{line}", "particles")
            )
    window = EditorWindow("fused")
    window.files.adopt(effect, None)
    window.show()
    window.player.pause()
    while window.player.is_waiting:
        application.processEvents()
    window.player.close()  # compiling runs on its own thread, and is not what this measures
    document, mirror, turn = window.document, window.graph.mirror, itertools.count(1)
    link = sl.Link("gravity_0", "particles", "drag_0", "particles")

    def editing(change: Callable[[sl.Effect, int], sl.Effect]) -> Callable[[], object]:
        return lambda: document.edit("Edit", lambda effect: change(effect, next(turn)))

    edits = {
        "Change a number": editing(lambda effect, n: effect.with_param("emitter_0", "rate", n)),
        "Move a node": editing(lambda effect, n: effect.with_positions({"drag_0": (380, n % 2 + 1)})),
        "Cut or join a wire": editing(
            lambda effect, _: effect.without_link(link) if link in effect.links else effect.with_link(link)
        ),
        "Add or delete a node": editing(
            lambda effect, _: (
                effect.without_nodes(["new"])
                if "new" in effect.by_id
                else effect.with_node("new", "drag", (0, 99))
            )
        ),
        "Select an emitter or a force": lambda: document.select(
            ["emitter_0" if next(turn) % 2 else "drag_0"]
        ),
    }
    costs, shown, show_node = {}, [], NodeItem.show_node
    NodeItem.show_node = lambda item, node: (shown.append(item), show_node(item, node))
    document.select(["emitter_0"])
    for name, edit in edits.items():
        unpainted = time_steps(edit, warm_up=4)
        painted = time_steps(lambda edit=edit: (edit(), application.processEvents()), warm_up=4)
        before = {*mirror.nodes.values(), *mirror.wires.values()}
        shown.clear()
        edit()
        costs[name] = (
            unpainted.mean,
            painted.mean,
            len({*shown, *before ^ {*mirror.nodes.values(), *mirror.wires.values()}}),
        )
    NodeItem.show_node = show_node
    document.history.setClean()
    window.close()
    return costs


def large_graph() -> bool:
    from sparkloom_editor.desktop import connect_to_desktop

    application = connect_to_desktop()
    small, large = edit_costs(application, 12), edit_costs(application, 300)
    header("Edit, among 12 / 300 nodes", "ms", "ms with painting", "Graph items touched")
    for name in small:
        row(name, *(f"{few:.3g} / {many:.3g}" for few, many in zip(small[name], large[name], strict=True)))
    print()
    most = max(touched for *_, touched in large.values())  # a wire and its two ends
    return verdict("an edit among 300 nodes touches only what changed", f"at most {most} items", most <= 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        # Both programs start from bytecode, as they do once installed.
        os.environ.update(SPARKLOOM_PROFILE=profile, PYTHONPYCACHEPREFIX=profile, PYTHONDONTWRITEBYTECODE="")
        sys.exit(not all([start_up(), large_graph()]))
