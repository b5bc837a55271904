"""Still particles in known places, and the sRGB formulas to judge their pictures by."""

import numpy as np
from PySide6.QtGui import QOpenGLContext

import sparkloom_sim as sl
from building import Run
from sparkloom_render import View

SIZE = (201, 201)
CENTRE = (100, 100)
# With a right angle of view from 10.05 m, one metre in the plane z = 0 is 10 pixels.
FRONT = View((0, 0, 10.05), (0, 0, 0), 90)
BEHIND = View((0, 0, -10.05), (0, 0, 0), 90)
FLAT = View((0, 0, 10.05), (0, 0, 0), 90, orthographic=True)  # 10 pixels at any depth


def sprite(position=(0, 0, 0), *, blend="alpha", texture="square", **emitter):
    defaults = {"rate": 0, "burst": 1, "speed": 0, "lifetime": 10, "size": 4, "colour": "#ffffff"}
    return defaults | emitter | {"position": list(position)}, {"blend": blend, "texture": texture}


def effect_of(**sprites):
    """An emitter for each keyword, with a Sprites node of its own."""
    effect = sl.Effect()
    for name, (emitter, look) in sprites.items():
        effect = effect.with_node(name, "emitter", None, **emitter)
        effect = effect.with_node(f"{name}_look", "sprites", None, **look)
        effect = effect.with_link(sl.Link(name, "particles", f"{name}_look", "particles"))
    return effect


def simulate(effect):
    return sl.Simulation(effect, backend="numpy")


def frame_of(**sprites):
    return simulate(effect_of(**sprites)).seek(0)


def staged(*chains, seconds=0, **options):
    return Run(*chains, backend="numpy", **options).frame(seconds)


def light(renderer, frame, view=FRONT, size=SIZE, channel=0, **options):
    """One channel of what the frame adds to a black background, in linear light."""
    return to_linear(renderer.image(frame, view, size, alpha="premultiplied", **options)[..., channel])


def extent(picture, least=0.5):
    """The first and last columns, then rows, that are lit."""
    rows, columns = np.nonzero(picture > least)
    return columns.min(), columns.max(), rows.min(), rows.max()


def to_linear(srgb_bytes):
    value = np.asarray(srgb_bytes) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def to_bytes(linear):
    value = np.clip(linear, 0, 1)
    return 255 * np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)


def release_qt_context():
    """EGL refuses a thread on which an earlier test's window left its own context current."""
    if context := QOpenGLContext.currentContext():
        context.doneCurrent()
