"""Small files of each format to import, written from plain values."""

import base64
import gzip
import io
import json
import plistlib
import re
from xml.sax.saxutils import quoteattr

from PIL import Image

WHITE = {
    f"{end}Color{channel}": 1 for end in ("start", "finish") for channel in ("Red", "Green", "Blue", "Alpha")
}
DESIGNER = {
    "maxParticles": 200,
    "particleLifespan": 1,
    "emitterType": 0,
    "duration": -1,
    "startParticleSize": 20,
    "finishParticleSize": 20,
    "blendFuncSource": 770,
    "blendFuncDestination": 771,
    "sourcePositionx": 160,
    "sourcePositiony": 240,
    **WHITE,
}
PIXI = {"lifetime": {"min": 1, "max": 1}, "frequency": 0.005, "maxParticles": 1000}


def designer(path, **keys):
    """In the format that the extension stands for. `.bplist` is a binary property list."""
    keys = {key: value for key, value in (DESIGNER | keys).items() if value is not None}
    if path.suffix == ".pex":
        path.write_text(_pex(keys), "utf-8")
    elif path.suffix == ".json":
        path.write_text(json.dumps(keys, indent=1), "utf-8")
    else:
        form = plistlib.FMT_BINARY if path.suffix == ".bplist" else plistlib.FMT_XML
        path.write_bytes(plistlib.dumps(keys, fmt=form))
    return path


def _pex(keys):
    elements = {}
    for key, value in keys.items():
        parts = re.fullmatch("(.*?)(x|y|Red|Green|Blue|Alpha|FileName|ImageData|)", key)
        attribute = {"": "value", "FileName": "name", "ImageData": "data"}.get(parts[2], parts[2].lower())
        elements.setdefault(parts[1], []).append(f"{attribute}={quoteattr(str(value))}")
    lines = [f"<{tag} {' '.join(attributes)}/>" for tag, attributes in elements.items()]
    return "\n".join(['<?xml version="1.0"?>', "<particleEmitterConfig>", *lines, "</particleEmitterConfig>"])


def pixi(path, *behaviours, **keys):
    """Each behaviour is a type and its config. With none, the keys are those of the older schemas."""
    listed = {"behaviors": [{"type": type, "config": config} for type, config in behaviours]}
    path.write_text(json.dumps(PIXI | keys | (listed if behaviours else {}), indent=1), "utf-8")
    return path


def over_life(*points, **more):
    return {"list": [{"time": time, "value": value} for time, value in points], **more}


def picture(colour="red", size=(8, 8), format="PNG"):
    stream = io.BytesIO()
    Image.new("RGBA", size, colour).save(stream, format)
    return stream.getvalue()


def embedded(content):
    return base64.b64encode(gzip.compress(content, 1, mtime=0)).decode()
