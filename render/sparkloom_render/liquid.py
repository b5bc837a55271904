"""Draws particles as a liquid, in screen space: drops are summed, smoothed, and shaded as one surface."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby

import numpy as np

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms, draw_quad
from sparkloom_render.gl.target import BYTES, FLOATS, LIGHT, Target
from sparkloom_render.gl.vertices import QuadBatch
from sparkloom_render.runs import Run
from sparkloom_render.stage import Stage, Unit
from sparkloom_render.view import Floats, Size, View
from sparkloom_sim.colour import to_linear

FINEST_RADIUS = 2  # in cells. The surface is worked out in cells that are as coarse as this allows
COARSEST = 6  # pixels across a cell
TILE = 8  # cells across a tile
MOST_OCTAVES = 100  # of a drop's weight, either side of 1, that a float can sum
SAMPLED = 2000  # drops, for judging a pool's depth and size
SMOOTHING = ((1, 0), 1), ((0, 1), 1), ((1, 1), 0.3), ((1, -1), 0.3)  # each pass's axis and share of the reach
DRY = np.array([0, 0, 0, 1e30], np.float32)  # sums, and a depth


class _Pool:
    """All that one Liquid node draws."""

    def __init__(self, runs: Mapping[int, Run]) -> None:
        self.runs = runs  # by the number that picking reports
        self.params = next(iter(runs.values())).params
        every = -(-sum(run.count for run in runs.values()) // SAMPLED)
        self._positions = np.concatenate([run.arrays["position"][::every] for run in runs.values()])
        sizes = np.concatenate([run.arrays["size"][::every] * _growth(run) for run in runs.values()])
        self.radius = max(float(np.median(sizes)), 0) * self.params["swell"] / 2  # of a typical drop

    def depths(self, view: View) -> Floats:
        """Those of its front, its middle and its back, leaving out strays."""
        return np.quantile((view.position - self._positions) @ view.axes[2], (0.01, 0.5, 0.99))

    def draw_drops(self, stage: Stage, batch: QuadBatch, uniforms: Uniforms) -> None:
        for number, run in self.runs.items():
            own: Uniforms = {"settings": run.settings, "run_number": number, "growth": _growth(run)}
            stage.use("drops", uniforms={**self.params, **uniforms, **own})
            batch.draw(run.count)


class _Surface:
    """A pool as the eye sees it: its normals, depth, colour, thickness and foam, and its wet tiles."""

    def __init__(self) -> None:
        self.cell = 1
        self.target, self.tiles = Target(FLOATS, FLOATS, BYTES, smooth=True), Target(BYTES)

    def cover(self, stage: Stage, name: str, *defines: str, uniforms: Uniforms) -> None:
        """Runs a program on the wet tiles of the picture, with this surface to read."""
        shape, body, crests = self.target.textures
        sources = {"source": shape.bind(Unit.SOURCE), "colours": body.bind(Unit.SECOND_SOURCE)}
        sources["crests"] = crests.bind(Unit.CRESTS)
        own: Uniforms = {**uniforms, **sources, "cell": self.cell, "cells": self.target.size}
        self._draw_tiles(stage, name, defines, own, stage.size, self.cell)

    def fill(self, stage: Stage, target: Target, name: str, *defines: str, uniforms: Uniforms) -> None:
        """Runs a program on the wet tiles of a target of cells."""
        self._draw_tiles(stage, name, defines, uniforms, target.size, 1)

    def release(self) -> None:
        self.target.release()
        self.tiles.release()

    def _draw_tiles(
        self, stage: Stage, name: str, defines: tuple[str, ...], uniforms: Uniforms, size: Size, cell: int
    ) -> None:
        own: Uniforms = {
            "tiles": self.tiles.textures[0].bind(Unit.TILES),
            "target_size": size,
            "tile_side": TILE * cell,
        }
        stage.use(name, *defines, uniforms={**uniforms, **own})
        GL.glEnable(GL.GL_PROGRAM_POINT_SIZE)
        GL.glDrawArrays(GL.GL_POINTS, 0, math.prod(self.tiles.size))
        GL.glDisable(GL.GL_PROGRAM_POINT_SIZE)


class Liquids:
    def __init__(self) -> None:
        self._pools: list[_Pool] = []
        self._surfaces: list[_Surface] = []  # one for each pool, and spares
        self._drops, self._smoothing = Target(FLOATS, FLOATS), (Target(FLOATS), Target(FLOATS))
        self._behind, self._front, self._batch = Target(LIGHT, smooth=True), Target(FLOATS), QuadBatch()

    def __bool__(self) -> bool:
        return bool(self._pools)

    def load(self, runs: Mapping[int, Run]) -> None:
        filled = sorted((item for item in runs.items() if item[1].count), key=lambda item: item[1].layer.node)
        self._pools = [_Pool(dict(own)) for _, own in groupby(filled, lambda item: item[1].layer.node)]
        self._surfaces += [_Surface() for _ in self._pools[len(self._surfaces) :]]

    @property
    def triangles(self) -> int:
        return sum(2 * run.count for pool in self._pools for run in pool.runs.values() if run.can_thin)

    def draw_drops(self, stage: Stage, uniforms: Uniforms) -> None:
        """One by one, for picking and for counting overdraw."""
        for pool in self._pools:
            pool.draw_drops(stage, self._batch, {**uniforms, "cell": 1})

    def prepare(self, stage: Stage, uniforms: Uniforms) -> None:
        """Finds each pool's surface, in targets of its own."""
        view = stage.view
        self._pools.sort(key=lambda pool: (-pool.depths(view)[1], min(pool.runs)))
        for pool, surface in zip(self._pools, self._surfaces, strict=False):
            pixels = pool.radius * view.pixels_per_metre(view.target, stage.size)
            surface.cell = int(np.clip(pixels / FINEST_RADIUS, stage.scale, COARSEST))
            size = _shrunk(stage.size, surface.cell)
            near, _, far = pool.depths(view)
            octave = max(pool.radius / 2, (far - near) / (2 * MOST_OCTAVES), 1e-9)
            own = {**pool.params, "cell": surface.cell, "cells": size, "weighing": ((near + far) / 2, octave)}
            _clear(self._drops, size, DRY)
            with _blending(GL.GL_FUNC_ADD, GL.GL_MIN):
                pool.draw_drops(stage, self._batch, {**uniforms, **own})
            self._find_surface(stage, surface, own)

    def front(self, stage: Stage) -> Uniforms:
        """What quads need, to tell whether they are behind a liquid."""
        _clear(self._front, stage.size, DRY[::-1].copy())
        with _blending(GL.GL_MIN, GL.GL_MIN):
            for surface in self._surfaces[: len(self._pools)]:
                surface.cover(stage, "liquid", "FRONT", uniforms={})
        return {"liquid_depths": self._front.textures[0].bind(Unit.LIQUID_DEPTHS)}

    def shade(self, stage: Stage, solid_depths: Uniforms | None) -> None:
        """Lays each pool over the picture that is being drawn into, furthest first."""
        picture, params = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING)), stage.picture
        shared = {
            name: to_linear((params[name] or params["background"])[:3]) for name in ("background", "sky")
        }
        GL.glDisable(GL.GL_BLEND)
        for pool, surface in zip(self._pools, self._surfaces, strict=False):
            self._behind.bind(stage.size)
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, picture)
            GL.glBlitFramebuffer(0, 0, *stage.size, 0, 0, *stage.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, picture)
            own = {
                **pool.params,
                **(solid_depths or {}),
                "behind": self._behind.textures[0].bind(Unit.BEHIND),
            }
            surface.cover(stage, "liquid", *["SOLIDS"] * bool(solid_depths), uniforms={**shared, **own})
        GL.glEnable(GL.GL_BLEND)

    def release(self) -> None:
        for owner in (self._drops, *self._smoothing, self._behind, self._front, self._batch):
            owner.release()
        while self._surfaces:
            self._surfaces.pop().release()
        self._pools = []

    def _find_surface(self, stage: Stage, surface: _Surface, uniforms: Uniforms) -> None:
        (source, colours), size = self._drops.textures, self._drops.size
        drops = {"sums": source.bind(Unit.SECOND_SOURCE), "colours": colours.bind(Unit.BEHIND)}
        uniforms = {**uniforms, **drops}
        surface.tiles.bind(_shrunk(size, TILE))
        stage.use("wet", f"TILE {TILE}", uniforms=uniforms)
        draw_quad()
        for target in self._smoothing:
            _clear(target, size, DRY)
        for turn, (axis, reach) in enumerate(SMOOTHING):
            target = self._smoothing[turn % 2]
            target.bind(size)
            own = {**uniforms, "source": source.bind(Unit.SOURCE), "axis": axis, "reach": reach}
            surface.fill(stage, target, "smooth", *["FIRST"] * (turn == 0), uniforms=own)
            source = target.textures[0]
        _clear(surface.target, size, np.zeros(4, np.float32))
        surface.fill(
            stage, surface.target, "slopes", uniforms={**uniforms, "source": source.bind(Unit.SOURCE)}
        )


def _growth(run: Run) -> float:
    """When only a share of the drops is drawn, they grow to fill the same volume."""
    return math.cbrt(len(run.layer.particles) / run.count)


def _shrunk(size: Size, factor: int) -> Size:
    return math.ceil(size[0] / factor), math.ceil(size[1] / factor)


def _clear(target: Target, size: Size, value: np.ndarray) -> None:
    target.bind(size)
    for index in range(len(target.textures)):
        GL.glClearBufferfv(GL.GL_COLOR, index, value)


@contextmanager
def _blending(colour_equation: int, alpha_equation: int) -> Iterator[None]:
    GL.glEnable(GL.GL_BLEND)
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE)
    GL.glBlendEquationSeparate(colour_equation, alpha_equation)
    yield
    GL.glBlendEquation(GL.GL_FUNC_ADD)
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
    GL.glDisable(GL.GL_BLEND)
