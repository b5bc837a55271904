"""Everything that is drawn over the picture. It is a widget apart, so a hover never redraws the particles."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.spelling import number_text, title_of
from sparkloom_editor.ui.ticks import round_step, ticks
from sparkloom_editor.ui.widgets import smooth_painter
from sparkloom_editor.viewport import ink
from sparkloom_editor.viewport.guides import Guides
from sparkloom_editor.viewport.handles import Handle
from sparkloom_editor.viewport.hits import ICON_RADIUS
from sparkloom_editor.viewport.lens import Floats, Lens
from sparkloom_editor.viewport.outlines import NOTHING, polyline
from sparkloom_editor.viewport.pointer import Pointer
from sparkloom_editor.viewport.survey import Arrows
from sparkloom_editor.why.card import PARENT

LONGEST_FORCE, GRID_SPACING = 64, 36  # pixels
MOST_PATH_POINTS, MOST_HITS = 400, 60
DOT_SPACING = 7  # pixels between the dots of the path to come


class Overlay(QWidget):
    def __init__(
        self, viewport: QWidget, document: Document, player: Player, guides: Guides, pointer: Pointer
    ) -> None:
        super().__init__(viewport)
        self._document, self._player, self._guides, self._pointer = document, player, guides, pointer
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for signal in (guides.changed, pointer.changed, player.story_changed):
            signal.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        guides, lens = self._guides, self._guides.lens
        with smooth_painter(self) as painter:
            if guides.grid_action.isChecked() and lens.view.orthographic and abs(lens.back[1]) < 1e-6:
                self._paint_upright_grid(painter, lens)
            if guides.findings.arrows:
                self._paint_field(painter, lens, guides.findings.arrows)
            self._paint_figures(painter, lens)
            self._paint_particles(painter, lens)
            press = self._pointer.press
            held = press.handle.name if press and press.handle and press.has_moved else ""
            for handle in guides.handles:
                if not held or handle.name == held:
                    _paint_handle(painter, handle, is_hot=handle.name == (held or self._pointer.hot_handle))
            self._paint_pointer(painter)

    def _paint_upright_grid(self, painter: QPainter, lens: Lens) -> None:
        """The ground's grid is edge on in a side view, and so cannot be seen."""
        (left, ground), metres = lens.pixel((0, 0, 0)).tolist(), lens.metres_per_pixel((0, 0, 0))
        step = round_step(metres * GRID_SPACING)
        painter.setPen(theme.faded(ink.BRIGHT, 0.07))
        for x in ticks(-left, self.width() - left, step / metres):
            painter.drawLine(QLineF(left + x, 0, left + x, self.height()))
        for y in ticks(-ground, self.height() - ground, step / metres):
            painter.setPen(theme.faded(ink.BRIGHT, 0.07 if y else 0.35))
            painter.drawLine(QLineF(0, ground + y, self.width(), ground + y))
        ink.tag(painter, QPointF(10, self.height() - 56), f"Grid: {step:g} m")

    def _paint_field(self, painter: QPainter, lens: Lens, field: Arrows) -> None:
        strengths = np.linalg.norm(field.accelerations, axis=1)
        strongest = strengths.max()
        text = (
            f"Longest arrow: {number_text(strongest, 3)} m/s²"
            if strongest
            else "No push on a still particle here"
        )
        if strongest:
            felt = strengths > strongest * 1e-3
            # By the square root, so that a steep field still shows where it is weak.
            run = field.accelerations[felt] / np.sqrt(strengths[felt, None] * strongest) * field.spacing * 0.3
            lines = lens.lines(np.stack([field.points[felt] - run, field.points[felt] + run], axis=1))
            ink.stroke(painter, ink.arrows(lines, 6), ink.FIELD)
        ink.tag(painter, QPointF(160, self.height() - 25), text)

    def _paint_figures(self, painter: QPainter, lens: Lens) -> None:
        """In three batches. Where icons coincide, the first node's is on top, as it is picked first."""
        figures, selected = self._guides.figures[::-1], set(self._guides.selected)
        hovered = self._pointer.hovered and self._pointer.hovered.target
        plain = [each for each in figures if each not in selected and each.node.id != hovered]
        bright = [each for each in figures if each not in selected and each.node.id == hovered]
        batches = [
            (plain, ink.PLAIN, [each.body for each in plain if each.is_always_outlined]),
            (bright, ink.BRIGHT, [each.body for each in bright]),
            (
                [each for each in figures if each in selected],
                ink.SELECTED,
                [part for each in selected for part in (each.body, each.details)],
            ),
        ]
        for batch, colour, outlines in batches:
            if not batch:
                continue
            ink.stroke(painter, lens.lines(np.concatenate([NOTHING, *outlines])), colour)
            pixels = lens.project(np.array([each.position for each in batch]))[:2].T
            for figure, pixel in zip(batch, pixels, strict=True):
                if not (figure.node.declaration and np.abs(pixel).max() < ink.FARTHEST):
                    continue
                if batch is plain:  # icons would hide a small effect
                    ink.dot(painter, ink.point(pixel), figure.node.declaration)
                else:
                    ink.badge(painter, ink.point(pixel), figure.node.declaration, ICON_RADIUS, colour)

    def _paint_particles(self, painter: QPainter, lens: Lens) -> None:
        marked = lens.project(self._guides.marked)[:2].T
        painter.setPen(QPen(ink.PATH, 3))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPoints(ink.polygon(marked[(np.abs(marked) < ink.FARTHEST).all(axis=1)]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        result, story = self._player.result, self._player.story
        if result is None or story is None:
            return
        if parent := result.answers.get(PARENT):
            ink.stroke(painter, _path(lens, parent.positions), ink.BRIGHT)
            if np.isfinite(middle := lens.pixel(parent.positions[len(parent.times) // 2])).all():
                ink.tag(painter, ink.point(middle) + QPointF(6, 0), "parent")
        _paint_story(painter, lens, story, result.request.number / self._player.fps)
        if result.picked and result.request.pick == self._player.pick:
            forces = {title_of(self._document.effect, node): force for node, force in result.forces.items()}
            _paint_forces(painter, lens, np.array(result.picked["position"]), forces)

    def _paint_pointer(self, painter: QPainter) -> None:
        pointer, press, hovered = self._pointer, self._pointer.press, self._pointer.hovered
        if pointer.pixel is None:
            return
        if press and press.gesture == "box" and press.has_moved:
            ink.shape(painter, theme.faded(ink.BRIGHT, 0.08), ink.BRIGHT, 1)
            painter.drawRect(QRectF(ink.point(press.start), ink.point(pointer.pixel)).normalized())
        if hovered and hovered.pixel is not None:
            radius = min(hovered.radius, self.height()) + 4
            ink.shape(painter, None, ink.BRIGHT)
            painter.drawEllipse(ink.point(hovered.pixel), radius, radius)
        if pointer.caption:
            ink.tag(painter, ink.point(pointer.pixel) + QPointF(16, 22), pointer.caption)


def _path(lens: Lens, points: Floats) -> Floats:
    if len(points) > MOST_PATH_POINTS:
        points = points[np.linspace(0, len(points) - 1, MOST_PATH_POINTS).astype(int)]
    return lens.lines(polyline(points[np.isfinite(points).all(axis=1)].astype(float)))


def _paint_story(painter: QPainter, lens: Lens, story: sl.Story, time: float) -> None:
    """The past is a line and the future is dotted. Hits are diamonds, and death is a cross."""
    if story.is_excerpt and not story.times[0] - 1e-3 <= time <= story.times[-1] + 1e-3 and not story.dies:
        return
    now = [np.interp(time, story.times, part) for part in story.positions.T]
    split = story.times.searchsorted(time)
    ink.stroke(painter, _path(lens, np.vstack([story.positions[:split], now])), ink.PATH, 2)
    future = _path(lens, np.vstack([now, story.positions[split:]]))[:, :, :2].clip(
        -ink.FARTHEST, ink.FARTHEST
    )
    if len(future):
        travelled = np.cumsum(np.linalg.norm(future[:, 1] - future[:, 0], axis=1))
        steps = np.arange(0, travelled[-1], max(DOT_SPACING, travelled[-1] / MOST_PATH_POINTS))
        ink.shape(painter, ink.PATH, width=1)
        for x, y in zip(
            *(np.interp(steps, travelled, part).tolist() for part in future[:, 1].T), strict=True
        ):
            painter.drawEllipse(QPointF(x, y), 2, 2)
    diamond = np.array([(-5, 0), (0, -5), (5, 0), (0, 5)])
    for hit in story.hits[:MOST_HITS]:
        if np.isfinite(pixel := lens.pixel(hit.position)).all():
            ink.shape(painter, ink.BRIGHT if hit.time <= time else ink.HALO, ink.BRIGHT)
            painter.drawPolygon(ink.polygon(diamond + pixel))
    if story.dies:
        cross = np.array([[(-4, -4), (4, 4)], [(-4, 4), (4, -4)]]) + lens.pixel(story.positions[-1])
        ink.stroke(painter, cross, ink.PATH, 2)


def _paint_forces(
    painter: QPainter, lens: Lens, position: Floats, forces: dict[str, tuple[float, ...]]
) -> None:
    strengths = {name: float(np.linalg.norm(force)) for name, force in forces.items() if any(force)}
    scale = LONGEST_FORCE * lens.metres_per_pixel(position) / max(strengths.values(), default=1)
    tags: list[QRectF] = []
    for name, strength in strengths.items() if np.isfinite(scale) else ():
        line = lens.lines(np.array([[position, position + np.multiply(forces[name], scale)]]))
        ink.stroke(painter, ink.arrows(line, 8), ink.FORCE, 2)
        for tip in line[:, 1]:
            text = f"{name} {number_text(strength, 3)} N"
            tags.append(ink.tag(painter, ink.point(tip) + QPointF(10, 0), text, ink.FORCE, tags))


def _paint_handle(painter: QPainter, handle: Handle, *, is_hot: bool) -> None:
    colour = ink.BRIGHT if is_hot else ink.SELECTED if handle.axis is None else ink.AXES[handle.axis]
    tip = handle.pixels[-1]
    if handle.form == "patch":
        ink.shape(painter, theme.faded(colour, 0.35), colour, 1)
        painter.drawPolygon(ink.polygon(handle.pixels))
    elif handle.axis is None:
        is_hub, radius = handle.form == "hub", 4 + is_hot
        ink.shape(painter, None if is_hub else colour, colour if is_hub else ink.HALO)
        painter.drawEllipse(ink.point(tip), *[ICON_RADIUS + 2 if is_hub else radius] * 2)
    else:
        ink.stroke(painter, polyline(handle.pixels), colour, 2 + is_hot)
        centre = handle.pixels.mean(axis=0)
        if handle.form == "ring":  # its letter goes where the three rings are furthest apart
            tip = handle.pixels[5 + 10 * handle.axis]
        out = (tip - centre) / max(np.linalg.norm(tip - centre), 1e-6)
        ink.shape(painter, colour)
        if handle.form == "arrow":
            side = out[::-1] * (5, -5)
            painter.drawPolygon(
                ink.polygon(np.array([tip + out * 6, tip - out * 7 + side, tip - out * 7 - side]))
            )
        elif handle.form == "lever":
            painter.drawRect(QRectF(-5, -5, 10, 10).translated(ink.point(tip)))
        ink.tag(painter, ink.point(tip + out * 17) - QPointF(7, 0), "XYZ"[handle.axis], colour)
