"""Short ways to build effects and look at frames."""

from itertools import pairwise

import numpy as np

import sparkloom_sim as sl

G = 9.81


def node(type, id=None, **params):
    return id or type, type, params


def one(id="emitter", **params):
    """An emitter of a single, long-lived, still particle, unless told otherwise."""
    return node("emitter", id, **{"rate": 0, "burst": 1, "spread": 0, "speed": 0, "lifetime": 100, **params})


def thrown(velocity, **params):
    return one(direction=velocity, speed=float(np.linalg.norm(velocity)), **params)


def effect(*chains, wires=(), **settings):
    """Each chain is a list of nodes joined by particle wires. `wires` are further ("a.out", "b.in") pairs."""
    nodes = {id: {"id": id, "type": type, "params": params} for chain in chains for id, type, params in chain}
    links = [
        [f"{before[0]}.particles", f"{after[0]}.particles"]
        for chain in chains
        for before, after in pairwise(chain)
    ]
    content = {"settings": settings, "nodes": list(nodes.values()), "links": [*links, *wires]}
    return sl.from_dict({"format": "sparkloom-effect", "version": 1, **content})


class Run:
    """A simulation that is asked for times in seconds, and that must compile without errors."""

    def __init__(self, *chains, backend="fused", **options):
        self.effect = effect(*chains, **options)
        self.simulation = sl.Simulation(self.effect, backend)
        assert [str(found) for found in self.simulation.diagnostics if found.severity == "error"] == []

    def frame(self, seconds):
        return self.simulation.seek(seconds * self.effect.settings.fps)

    def at(self, seconds, emitter="emitter"):
        return self.frame(seconds)[emitter]

    def history(self, seconds, emitter="emitter"):
        """The emitter's particles on every frame up to a time."""
        return [
            self.simulation.seek(n)[emitter] for n in range(round(seconds * self.effect.settings.fps) + 1)
        ]


def bits(frame):
    """Everything that a frame holds, in a form that is equal only if every bit is."""
    views = {**frame, **{(layer.node, layer.emitter): layer.particles for layer in frame.layers}}
    arrays = {
        (key, name): view.attribute(name).tobytes() for key, view in views.items() for name in view.names
    }
    return arrays, frame.problems, frame.camera


def keys(*pairs):
    return {"keys": list(pairs)}


def between(low, high):
    return {"range": [low, high]}


def write_obj(path, vertices, faces):
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [
        "f " + " ".join(str(i + 1) for i in face) for face in faces
    ]
    path.write_text("\n".join(lines) + "\n")
    return str(path)
