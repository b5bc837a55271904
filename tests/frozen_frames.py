"""What is kept of a frozen effect. `python tests/frozen_frames.py EFFECT.json...` records it, once."""

import sys
from pathlib import Path

import numpy as np

import sparkloom_sim as sl

NUMBERS = (0, 13, 27.5, 40)


def arrays(path, backend):
    """Each attribute of each emitter and layer, and each parameter that is drawn, by a name of its own."""
    simulation, found = sl.Simulation(sl.load(path), backend), {}
    for number in NUMBERS:
        frame = simulation.seek(number)
        for emitter, particles in frame.items():
            for name in particles.names:
                found[f"{number} {emitter} {name}"] = particles.attribute(name).copy()
        for layer in frame.layers:
            for name in layer.attributes:
                found[f"{number} {layer.node} {layer.emitter} {name}"] = layer.particles.attribute(
                    name
                ).copy()
        for shown in (*frame.layers, *frame.props) if number == NUMBERS[-1] else ():
            for name, value in shown.params.items():
                if value is not None and not (isinstance(value, str) and Path(value).is_absolute()):
                    found[f"{number} {shown.node}.{name}"] = np.asarray(value)
    return found


def recorded(path):
    with np.load(Path(path).with_suffix(".npz")) as kept:
        pieces = np.split(kept["bytes"], kept["ends"][:-1])
        return {str(name): piece.tobytes() for name, piece in zip(kept["names"], pieces, strict=True)}


def record(path):
    pieces = {name: np.frombuffer(array.tobytes(), np.uint8) for name, array in arrays(path, "numpy").items()}
    with Path(path).with_suffix(".npz").open("xb") as stream:
        np.savez_compressed(
            stream,
            names=list(pieces),
            ends=np.cumsum([len(piece) for piece in pieces.values()]),
            bytes=np.concatenate(list(pieces.values())),
        )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(argument)
