"""The gizmos, and the handles of shapes: where they are, and what dragging them sets."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sparkloom_editor.ui.spelling import number_text, words
from sparkloom_editor.ui.ticks import round_step
from sparkloom_editor.viewport.figures import Figure, turning_y_to
from sparkloom_editor.viewport.lens import Floats, Lens, distances, surrounds
from sparkloom_editor.viewport.outlines import CIRCLE, polyline
from sparkloom_sim.params import Vector
from sparkloom_sim.runtime.placement import rotation_degrees, rotation_matrix

ARM = 72  # pixels
REACH = 8
SNAP_PIXELS, SNAP_DEGREES, SNAP_FACTOR = 16, 15, 0.1
WORLD = np.eye(3)
# The axis that each size runs along, and the share of it that lies between the centre and its handle.
SIZES = {"radius": (0, 1), "width": (0, 0.5), "height": (1, 0.5), "reach": (1, 1), "thickness": (0, 0.5)}
SPANS = ("extent", "span", "corner_a", "corner_b", "corner_c")  # sizes that are vectors


class Outcome(NamedTuple):
    values: dict[tuple[Figure, str], Any]
    caption: str


Drag = Callable[[Floats, Floats, bool], Outcome | None]  # from one pixel to another, snapping or not


@dataclass(frozen=True, eq=False)
class Handle:
    name: str  # also the undo step's
    form: str  # "arrow", "lever", "ring", "patch", "hub" or "dot"
    axis: int | None
    pixels: Floats  # a line through these, or a lone point
    drag: Drag

    def miss(self, pixel: Floats) -> float:
        if len(self.pixels) == 1:  # a small target wins over the line that it sits on
            return float(np.linalg.norm(self.pixels[0] - pixel)) * 0.7
        if self.form == "patch":
            return REACH / 2 if surrounds(self.pixels, pixel) else math.inf
        return float(distances(polyline(self.pixels), pixel).min()) + 2


def handles_for(tool: str, figures: Sequence[Figure], lens: Lens) -> list[Handle]:
    figures = [figure for figure in figures if np.isfinite(lens.pixel(figure.position)).all()]
    gizmos = {"move": _move_gizmo, "rotate": _rotate_gizmo, "scale": _scale_gizmo}
    handles = list(gizmos[tool](figures, lens)) if figures and tool in gizmos else []
    if len(figures) == 1 and tool == "move":
        handles += _shape_handles(figures[0], lens)
    return [handle for handle in handles if np.isfinite(handle.pixels).all()]


def _rounded(value: Any, step: float) -> Any:
    return np.round(np.divide(value, step)) * step


def _step(lens: Lens, point: Floats, snapping: bool) -> float:
    """The grid to snap to, or else the finest step that a pixel can mean."""
    metres = lens.metres_per_pixel(point)
    return round_step(metres * SNAP_PIXELS) if snapping else 10.0 ** math.floor(math.log10(metres))


def _spelled(name: str, value: Any, unit: str) -> str:
    return f"{words(name)} {', '.join(number_text(part, 4) for part in np.ravel(value).round(6))}{unit}"


def _arms(origin: Floats, axes: Floats, lens: Lens) -> Iterator[tuple[int, Floats]]:
    """Leaves out an axis that points at the eye."""
    for index, axis in enumerate(axes):
        if abs(axis @ lens.towards_eye(origin)) < 0.985:
            reach = axis * ARM * lens.metres_per_pixel(origin)
            yield index, np.array([lens.pixel(origin + reach * share) for share in (0.2, 1)])


def _travel(
    lens: Lens, origin: Floats, free: Floats, start: Floats, now: Floats, snapping: bool
) -> Floats | None:
    """How far the pointer has carried a point along the one or two `free` axes, or across the view."""
    if len(free) == 1:
        first, last = (lens.along(pixel, origin, free[0]) for pixel in (start, now))
        shift = None if first is None or last is None else free[0] * (last - first)
    else:
        normal = np.cross(*free) if len(free) == 2 else lens.back
        before, after = (lens.on_plane(pixel, origin, normal) for pixel in (start, now))
        shift = None if before is None or after is None else after - before
    if shift is None:
        return None
    return np.where(abs(shift) > 1e-9, _rounded(origin + shift, _step(lens, origin, snapping)) - origin, 0)


def _move_gizmo(figures: Sequence[Figure], lens: Lens) -> Iterator[Handle]:
    if not (movable := [figure for figure in figures if figure.can_set(figure.anchor)]):
        return
    origin = np.mean([figure.position for figure in movable], axis=0)

    def drag(free: Floats, start: Floats, now: Floats, snapping: bool) -> Outcome | None:
        if (shift := _travel(lens, origin, free, start, now, snapping)) is None:
            return None
        values = {(figure, figure.anchor): figure.position + shift for figure in movable}
        return Outcome(values, _spelled(movable[0].anchor, origin + shift, " m"))

    for index, pixels in _arms(origin, WORLD, lens):
        yield Handle(f"Move along {'XYZ'[index]}", "arrow", index, pixels, partial(drag, WORLD[[index]]))
    square = np.array([(0.3, 0.3), (0.5, 0.3), (0.5, 0.5), (0.3, 0.5)]) * ARM * lens.metres_per_pixel(origin)
    for index, normal in enumerate(WORLD):
        if abs(normal @ lens.towards_eye(origin)) > 0.2:
            free = np.delete(WORLD, index, axis=0)
            name = f"Move in {'XYZ'.replace('XYZ'[index], '')}"
            yield Handle(
                name, "patch", index, lens.project(origin + square @ free)[:2].T, partial(drag, free)
            )
    yield Handle("Move", "hub", None, lens.pixel(origin)[None], partial(drag, WORLD))


def _rotate_gizmo(figures: Sequence[Figure], lens: Lens) -> Iterator[Handle]:
    """Each figure turns about its own position."""
    turnable = {each: each.turned_by for each in figures if each.turned_by and each.can_set(each.turned_by)}
    if not turnable:
        return
    origin = np.mean([figure.position for figure in turnable], axis=0)

    def drag(axis: Floats, start: Floats, now: Floats, snapping: bool) -> Outcome:
        before, after = (np.degrees(np.arctan2(*(pixel - lens.pixel(origin)))) for pixel in (start, now))
        angle = ((after - before + 180) % 360 - 180) * math.copysign(1, axis @ lens.towards_eye(origin))
        angle = _rounded(angle, SNAP_DEGREES if snapping else 0.5)
        turn = rotation_matrix(tuple(axis * angle))
        values = {(figure, name): _turned(figure, name, turn) for figure, name in turnable.items()}
        return Outcome(values, _spelled("turn", angle, "°"))

    for index, axis in enumerate(WORLD):
        ring = origin + CIRCLE @ turning_y_to(axis).T * ARM * lens.metres_per_pixel(origin)
        yield Handle(
            f"Rotate about {'XYZ'[index]}", "ring", index, lens.project(ring)[:2].T, partial(drag, axis)
        )


def _turned(figure: Figure, name: str, turn: Floats) -> Floats:
    old = figure.values[name]
    if name != "rotation":
        return np.asarray((turn @ old).round(4))
    # Of the angles that give this rotation, the nearest to the old ones, so that keys do not spin round.
    angles = np.array(rotation_degrees(turn @ figure.turn))
    twins = [old + (each - old + 180) % 360 - 180 for each in (angles, angles * (1, -1, 1) + 180)]
    return np.asarray(min(twins, key=lambda each: np.abs(each - old).sum()).round(3))


def _scaled(figure: Figure, factors: Floats) -> dict[tuple[Figure, str], Any]:
    """A node without a `scale` has its sizes multiplied. Round ones follow both X and Z."""
    across = factors[0] if factors[0] != 1 else factors[2]
    upright = factors[1] if "height" not in figure.values and across == 1 else across
    names = ["scale"] if "scale" in figure.values else [*SIZES, *SPANS]

    def factor(name: str) -> Any:
        if isinstance(figure.params[name], Vector):
            return factors
        return factors[1] if name == "height" else upright

    settable = filter(figure.can_set, names)
    return {(figure, name): np.round(figure.values[name] * factor(name), 6) for name in settable}


def _scale_gizmo(figures: Sequence[Figure], lens: Lens) -> Iterator[Handle]:
    if not (scalable := [figure for figure in figures if _scaled(figure, np.ones(3))]):
        return
    origin = np.mean([figure.position for figure in scalable], axis=0)
    centre = lens.pixel(origin)

    def drag(axes: Floats, arm: Floats, start: Floats, now: Floats, snapping: bool) -> Outcome:
        step = SNAP_FACTOR if snapping else 0.01
        factor = max(_rounded(1 + (now - start) @ arm / (arm @ arm), step), step)
        factors = np.where(axes, factor, 1)
        values = {key: value for figure in scalable for key, value in _scaled(figure, factors).items()}
        return Outcome(values, _spelled("scale", factor, "×"))

    for index, pixels in _arms(origin, scalable[0].turn.T, lens):
        yield Handle(
            f"Scale {'XYZ'[index]}", "lever", index, pixels, partial(drag, WORLD[index], pixels[1] - centre)
        )
    yield Handle("Scale", "hub", None, centre[None], partial(drag, np.ones(3), np.array([ARM, -ARM]) / 2))


def _shape_handles(figure: Figure, lens: Lens) -> Iterator[Handle]:
    """They sit on the sides away from the gizmo's arrows."""

    def resize(
        name: str, part: int, axis: Floats, share: float, start: Floats, now: Floats, snapping: bool
    ) -> Outcome | None:
        first, last = (lens.along(pixel, figure.position, axis) for pixel in (start, now))
        if first is None or last is None:
            return None
        sizes = np.array(figure.values[name], ndmin=1)
        sizes[part] = max(
            _rounded(sizes[part] + (last - first) / share, _step(lens, figure.position, snapping)), 0
        )
        return Outcome({(figure, name): sizes}, _spelled(name, sizes[part], " m"))

    def place(
        name: str, point: Floats, turn: Floats, start: Floats, now: Floats, snapping: bool
    ) -> Outcome | None:
        if (shift := _travel(lens, point, WORLD, start, now, snapping)) is None:
            return None
        value = (figure.values[name] + shift @ turn).round(4)
        return Outcome({(figure, name): value}, _spelled(name, value, " m"))

    def dot(name: str, point: Floats, drag: Drag) -> Iterator[Handle]:
        pixel = lens.pixel(point)
        if np.linalg.norm(pixel - lens.pixel(figure.position)) > REACH:
            yield Handle(f"Set {name}", "dot", None, pixel[None], drag)

    for name, value in figure.values.items():
        if name in (figure.anchor, "gap") or figure.params[name].unit != "m" or not figure.can_set(name):
            continue
        if name == "extent":
            for index in (0, 1, 2) if figure.shape == "box" else (0, 2):
                axis = -figure.turn[:, index]
                point = figure.position + axis * value[index] / 2
                yield from dot(f"Extent {'XYZ'[index]}", point, partial(resize, name, index, axis, 0.5))
        elif isinstance(figure.params[name], Vector):
            point, turn = (value, WORLD) if name == "target" else (figure.to_world(value), figure.turn)
            yield from dot(words(name), point, partial(place, name, point, turn))
        elif name in SIZES and "projection" not in figure.params:
            index, share = SIZES[name]
            axis = figure.turn[:, index] * (1 if name == "reach" else -1)
            beyond = figure.values.get("radius", 0) if name == "thickness" else 0
            point = figure.position + axis * (beyond + value * share)
            yield from dot(words(name), point, partial(resize, name, 0, axis, share))
