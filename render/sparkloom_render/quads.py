"""Draws the see-through renderers: sprites, points, streaks, trails and ribbons."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms
from sparkloom_render.gl.table import Table
from sparkloom_render.gl.vertices import QuadBatch
from sparkloom_render.runs import SHADER_CONSTANTS, Column, Run, Style
from sparkloom_render.stage import Stage, Unit

_OUTLINE = Style.SPRITES | Style.ORIENTED


class Quads:
    """Light adds up in any order, so additive runs need no sorting, and take one call each.

    As soon as any run hides what is behind it, all are merged into one call, from back to front.
    """

    def __init__(self) -> None:
        self._runs: Sequence[Run] = ()
        self._first_settings = 0
        self._sorted_along: bytes | None = None
        self._order, self._batch = Table(), QuadBatch()

    def __bool__(self) -> bool:
        return any(run.quads for run in self._runs)

    def load(self, runs: Sequence[Run], first_settings: int) -> None:
        """The runs' settings follow one another in the table, from `first_settings`."""
        self._runs, self._first_settings, self._sorted_along = runs, first_settings, None

    def draw(self, stage: Stage, *defines: str, uniforms: Uniforms) -> None:
        if not self:
            return
        if any(run.params["blend"] != "additive" for run in self._runs):
            self._sort(stage.view.axes[2].astype(np.float32))
            merged = {
                "order": self._order.bind(Unit.ORDER),
                "first_settings": self._first_settings,
                "run_count": len(self._runs),
            }
            self._call(stage, self._runs, ("MERGED", *defines), {**uniforms, **merged})
            return
        for number, run in enumerate(self._runs):
            if run.quads:
                self._call(
                    stage, [run], defines, {**uniforms, "settings": run.settings, "run_number": number}
                )

    def cast(self, sun: Stage, runs: Sequence[Run], uniforms: Uniforms) -> None:
        """Draws grains as plain discs, for their shadows."""
        for run in runs:
            own = {**uniforms, "settings": run.settings, "quad_count": run.quads}
            shape = Style(int(run.settings[SHADER_CONSTANTS["STYLE"]])) & _OUTLINE
            sun.use("quads", "GRAINS", *(str(flag.name) for flag in shape), uniforms=own)
            self._batch.draw(run.quads)

    def release(self) -> None:
        self._order.release()
        self._batch.release()

    def _call(self, stage: Stage, runs: Sequence[Run], defines: Sequence[str], uniforms: Uniforms) -> None:
        style = Style(int(np.bitwise_or.reduce([run.settings[SHADER_CONSTANTS["STYLE"]] for run in runs])))
        if stage.purpose != "DRAWING":
            style &= ~(Style.MULTIPLY | Style.LIT)
        quads = sum(run.quads for run in runs)
        stage.use(
            "quads", *defines, *(str(flag.name) for flag in style), uniforms={**uniforms, "quad_count": quads}
        )
        if Style.MULTIPLY in style:
            GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC1_COLOR)
        self._batch.draw(quads)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)

    def _sort(self, back: NDArray[np.float32]) -> None:
        if back.tobytes() != self._sorted_along:
            nearness = np.concatenate([run.nearness(back) for run in self._runs if run.quads])
            self._order.upload([ascending_rows(nearness)])
            self._sorted_along = back.tobytes()


def ascending_rows(values: Column) -> NDArray[np.int32]:
    """A stable argsort, so that particles at one depth keep their birth order and do not flicker.

    Sorting integers that hold the value above the row is several times quicker than numpy's own.
    """
    bits = values.view(np.int32)
    keys = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits).astype(np.int64) << 32
    keys |= np.arange(len(values))
    keys.sort()
    return keys.astype(np.int32)
