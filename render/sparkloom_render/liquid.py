"""Draws particles as a liquid, in screen space: drops are summed, smoothed, and then shaded as one surface."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms, draw_quad
from sparkloom_render.gl.target import FLOATS, LIGHT, Target
from sparkloom_render.gl.vertices import QuadBatch
from sparkloom_render.runs import Run
from sparkloom_render.stage import Params, Stage, Unit
from sparkloom_render.view import Size
from sparkloom_sim.colour import to_linear

FINEST_RADIUS = 2.5  # in cells. The surface is worked out in cells that are as coarse as this allows
COARSEST = 6  # pixels across a cell
MOST_OCTAVES = 100  # of a drop's weight, either side of 1, that a float can sum
FAR = 1e30  # the depth where there is no liquid
SAMPLED = 2000  # drops, for judging a pool's depth and size


class _Pool(NamedTuple):
    """All that one Liquid node draws."""

    params: Params
    runs: Mapping[int, Run]  # by the number that picking reports
    positions: np.ndarray  # a sample of them
    radius: float  # of a typical drop


class Liquids:
    def __init__(self) -> None:
        self._pools: list[_Pool] = []
        self._drops = Target(FLOATS, FLOATS)
        self._smoothing = Target(FLOATS), Target(FLOATS)
        self._surfaces: list[Target] = []  # one for each pool, and spares
        self._prepared: list[tuple[_Pool, Target, int]] = []  # far to near, with their cells' size
        self._behind, self._front, self._batch = Target(LIGHT, smooth=True), Target(FLOATS), QuadBatch()

    def __bool__(self) -> bool:
        return bool(self._pools)

    def load(self, runs: Mapping[int, Run]) -> None:
        filled = sorted((item for item in runs.items() if item[1].count), key=lambda item: item[1].layer.node)
        self._pools = [_pool(dict(own)) for _, own in groupby(filled, lambda item: item[1].layer.node)]
        self._surfaces += [Target(FLOATS, FLOATS, smooth=True) for _ in self._pools[len(self._surfaces) :]]

    @property
    def triangles(self) -> int:
        return sum(2 * run.count for pool in self._pools for run in pool.runs.values())

    def draw_drops(self, stage: Stage, uniforms: Uniforms) -> None:
        """As balls, for picking and for counting overdraw."""
        for pool in self._pools:
            self._draw_drops(stage, pool, {**uniforms, "cell": 1})

    def prepare(self, stage: Stage, uniforms: Uniforms) -> None:
        """Finds each pool's surface, in targets of its own."""
        view, self._prepared = stage.view, []
        depths = [(view.position - pool.positions) @ view.axes[2] for pool in self._pools]
        for index in np.argsort([-np.median(each) for each in depths]):
            pool, surface = self._pools[index], self._surfaces[index]
            pixels = pool.radius * view.pixels_per_metre(view.target, stage.size)
            cell = int(np.clip(pixels / FINEST_RADIUS, stage.scale, COARSEST * stage.scale))
            size = math.ceil(stage.size[0] / cell), math.ceil(stage.size[1] / cell)
            near, far = np.quantile(depths[index], (0.01, 0.99))
            octave = max(pool.radius / 2, (far - near) / (2 * MOST_OCTAVES), 1e-9)
            own = {**pool.params, "cell": cell, "cells": size, "weighing": ((near + far) / 2, octave)}
            self._sum_drops(stage, pool, size, {**uniforms, **own})
            self._find_surface(stage, surface, size, own)
            self._prepared.append((pool, surface, cell))

    def front(self, stage: Stage) -> Uniforms:
        """What quads need, to tell whether they are behind a liquid."""
        self._front.bind(stage.size)
        GL.glClearBufferfv(GL.GL_COLOR, 0, np.full(4, FAR, np.float32))
        with _blending(GL.GL_MIN, GL.GL_MIN):
            for _, surface, cell in self._prepared:
                stage.use("liquid", "FRONT", uniforms=_surface_uniforms(surface, cell))
                draw_quad()
        return {"liquid_depths": self._front.textures[0].bind(Unit.LIQUID_DEPTHS)}

    def shade(self, stage: Stage, solid_depths: Uniforms | None) -> None:
        """Lays each pool over the picture that is being drawn into."""
        picture = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        background, sky = (
            stage.picture[name] or stage.picture["background"] for name in ("background", "sky")
        )
        shared = {**(solid_depths or {}), "background": to_linear(background[:3]), "sky": to_linear(sky[:3])}
        GL.glDisable(GL.GL_BLEND)
        for pool, surface, cell in self._prepared:
            self._behind.bind(stage.size)
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, picture)
            GL.glBlitFramebuffer(0, 0, *stage.size, 0, 0, *stage.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, picture)
            own = {**pool.params, "behind": self._behind.textures[0].bind(Unit.BEHIND)}
            defines = ["SOLIDS"] if solid_depths else []
            stage.use("liquid", *defines, uniforms={**own, **shared, **_surface_uniforms(surface, cell)})
            draw_quad()
        GL.glEnable(GL.GL_BLEND)

    def release(self) -> None:
        for owner in (self._drops, *self._smoothing, *self._surfaces, self._behind, self._front, self._batch):
            owner.release()
        self._pools, self._surfaces, self._prepared = [], [], []

    def _sum_drops(self, stage: Stage, pool: _Pool, size: Size, uniforms: Uniforms) -> None:
        self._drops.bind(size)
        for index in range(2):
            GL.glClearBufferfv(GL.GL_COLOR, index, np.array([0, 0, 0, FAR], np.float32))
        with _blending(GL.GL_FUNC_ADD, GL.GL_MIN):
            self._draw_drops(stage, pool, uniforms)

    def _draw_drops(self, stage: Stage, pool: _Pool, uniforms: Uniforms) -> None:
        for number, run in pool.runs.items():
            own = {
                "settings": run.settings,
                "run_number": number,
                "growth": _growth(run),
                "swell": run.params["swell"],
            }
            stage.use("drops", uniforms={**uniforms, **own})
            self._batch.draw(run.count)

    def _find_surface(self, stage: Stage, surface: Target, size: Size, uniforms: Uniforms) -> None:
        sums, colours = self._drops.textures
        source, uniforms = sums, {**uniforms, "colours": colours.bind(Unit.BEHIND)}
        for turn, (axis, reach) in enumerate([((1, 0), 1), ((0, 1), 1), ((1, 1), 0.3), ((1, -1), 0.3)]):
            target = self._smoothing[turn % 2]
            target.bind(size)
            own = {**uniforms, "source": source.bind(Unit.SOURCE), "axis": axis, "reach": reach}
            stage.use("smooth", *["FIRST"] * (turn == 0), uniforms=own)
            draw_quad()
            source = target.textures[0]
        surface.bind(size)
        sources = {
            "source": source.bind(Unit.SOURCE),
            "sums": sums.bind(Unit.SECOND_SOURCE),
        }
        stage.use("slopes", uniforms={**uniforms, **sources})
        draw_quad()


def _pool(runs: Mapping[int, Run]) -> _Pool:
    every = -(-sum(run.count for run in runs.values()) // SAMPLED)
    positions = np.concatenate([run.arrays["position"][::every] for run in runs.values()])
    sizes = np.concatenate([run.arrays["size"][::every] * _growth(run) for run in runs.values()])
    params = next(iter(runs.values())).params
    return _Pool(params, runs, positions, max(float(np.median(sizes)), 0) * params["swell"] / 2)


def _growth(run: Run) -> float:
    """When only a share of the drops is drawn, they grow to fill the same volume."""
    return math.cbrt(len(run.layer.particles) / run.count)


def _surface_uniforms(surface: Target, cell: int) -> Uniforms:
    slopes, colours = surface.textures
    return {
        "source": slopes.bind(Unit.SOURCE),
        "colours": colours.bind(Unit.SECOND_SOURCE),
        "cell": cell,
        "cells": surface.size,
    }


@contextmanager
def _blending(colour_equation: int, alpha_equation: int) -> Iterator[None]:
    GL.glEnable(GL.GL_BLEND)
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE)
    GL.glBlendEquationSeparate(colour_equation, alpha_equation)
    yield
    GL.glBlendEquation(GL.GL_FUNC_ADD)
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
    GL.glDisable(GL.GL_BLEND)
