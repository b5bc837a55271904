"""Effects whose pictures are known, and readers for the files that hold them."""

import json
from pathlib import Path

import av
import numpy as np
import OpenEXR
from PIL import Image, ImageSequence

import sparkloom_render
from building import between, effect, node, one
from sparkloom_sim.exchange.job import Job

PURPLE = (203, 112, 255)
# In a picture 64 pixels high, a metre is a pixel.
CAMERA = node("camera", position=[0, 0, 100], target=[0, 0, 0], projection="orthographic", height=64)


def square(*others, look=None, fps=10, duration=1, **emitter):
    """One 16 m square. At its default speed it goes right by 2 m in each frame, from x = -16."""
    moving = {"position": [-16, 0, 0], "direction": [1, 0, 0], "speed": 2 * fps, "size": 16}
    drawn = node("sprites", **{"blend": "alpha", "texture": "square", **(look or {})})
    chain = [one(**{**moving, "colour": "#cb70ff", **emitter}), drawn]
    return effect(chain, [CAMERA], *([other] for other in others), fps=fps, duration=duration)


def spray(*others):
    """A loop of 8 frames, with no camera."""
    chain = [node("emitter", rate=20, lifetime=0.6, speed=between(1, 3), size=0.4), node("sprites")]
    return effect(chain, *([other] for other in others), fps=8, duration=1, loop=True)


def export(effect, path, **options):
    return sparkloom_render.export(effect, path, **{"backend": "numpy", "size": (64, 64), **options})


def prepared(effect, path, name, frames=None, **options):
    job = Job(effect, Path(path), frames, "numpy")
    return sparkloom_render.FORMATS[name](job, {"size": (64, 64), **options})


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


def exr(path):
    with OpenEXR.File(str(path)) as file:
        (channel,) = file.channels().values()
        return channel.pixels.copy()


def animation(path):
    """RGBA frames, and their durations in milliseconds."""
    with Image.open(path) as image:
        frames = [
            (np.array(frame.convert("RGBA")), frame.info.get("duration"))
            for frame in ImageSequence.Iterator(image)
        ]
    return tuple(zip(*frames, strict=True))


def video(path):
    """RGBA frames, converted by the file's own tags. Only libvpx's decoder returns alpha."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        is_vp9 = stream.codec_context.name == "vp9"
        decoder = av.CodecContext.create("libvpx-vp9", "r") if is_vp9 else stream.codec_context
        frames = [frame for packet in container.demux(stream) for frame in decoder.decode(packet)]
        return [frame.to_ndarray(format="rgba") for frame in frames], stream.average_rate


def tiles(sidecar, image=None):
    """Cut from the sheet as its sidecar says."""
    said = json.loads(Path(sidecar).read_text())
    sheet = pixels(image or said["meta"]["image"])
    (names,) = said["animations"].values()
    places = [said["frames"][name]["frame"] for name in names]
    return [sheet[at["y"] : at["y"] + at["h"], at["x"] : at["x"] + at["w"]] for at in places], said["meta"]


def centre(weights):
    """Across and down, in pixels."""
    down, across = np.indices(weights.shape) + 0.5
    return np.average(across, weights=weights), np.average(down, weights=weights)
