"""One frame, held on the graphics card."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sparkloom_render.atlas import Atlas
from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms
from sparkloom_render.gl.table import Table
from sparkloom_render.gl.texture import Texture
from sparkloom_render.liquid import Liquids
from sparkloom_render.motion import Motion
from sparkloom_render.quads import Quads
from sparkloom_render.runs import Column, Run
from sparkloom_render.shadows import Shadows
from sparkloom_render.skins import SKINNED
from sparkloom_render.solids import Solids
from sparkloom_render.stage import Params, Stage, Unit
from sparkloom_render.sunlight import sunlight_through
from sparkloom_sim import Frame, Layer
from sparkloom_sim.nodes.scene import MOST_LIGHTS
from sparkloom_sim.runtime.props import default_params

VELOCITY_LINE = {"blend": "alpha", "texture": "square", "shutter": 0.1, "lead": 1, "fade": 0.5, "pixels": 1.5}


class Scene:
    def __init__(self) -> None:
        self.picture: Params = default_params("picture")
        self.lamps: Sequence[Params] = ()
        self.runs: list[Run] = []  # quads first
        self.solids, self.liquids = Solids(), Liquids()
        self._shadows = Shadows()
        self._liquid_depths: Uniforms = {}
        self._loaded: tuple[Frame | None, float, bool, Motion | None] | None = None
        self._quads, self._table, self._atlas = Quads(), Table(), Atlas()
        self._sunlight, self._world_to_sunlight = Texture(GL.GL_TEXTURE_3D), np.eye(4)

    def load(
        self,
        frame: Frame | None,
        share: float = 1.0,
        *,
        velocities: bool = False,
        motion: Motion | None = None,
    ) -> None:
        """Uploads a frame, unless it is the one already here."""
        if (frame, share, velocities, motion) == self._loaded:
            return
        self._loaded = None
        layers, props = ((), ()) if frame is None else (frame.layers, frame.props)
        self.picture = next(
            (prop.params for prop in props if prop.type == "picture"), default_params("picture")
        )
        self.lamps = [prop.params for prop in props if prop.type == "light"][:MOST_LIGHTS]
        if frame is not None and velocities:
            layers, runs = (), [_velocity_lines(frame, emitter, share) for emitter in frame]
        else:
            runs = [Run(layer, share) for layer in layers if layer.type not in SKINNED]
        quads = [run for run in runs if run.quads_each]
        self.runs = quads + [run for run in runs if not run.quads_each]
        if motion:
            for run in quads:
                run.arrays["motion"] = motion.of(run)
        self._upload(quads)
        meshes, liquids = (
            {number: run for number, run in enumerate(self.runs) if run.layer.type == type}
            for type in ("meshes", "liquid")
        )
        self.liquids.load(liquids)
        self.solids.skins.load([layer for layer in layers if layer.type in SKINNED], share)
        self.solids.load([prop.params for prop in props if prop.is_scenery], meshes)
        if any(run.params["lit"] for run in quads):
            shares, self._world_to_sunlight = sunlight_through(quads, self.picture["sun_direction"])
            self._sunlight.upload_volume(shares)
        self._loaded = frame, share, velocities, motion

    @property
    def uniforms(self) -> Uniforms:
        """Binds what the particles' shaders read."""
        return {
            "table": self._table.bind(Unit.TABLE),
            "atlas": self._atlas.texture.bind(Unit.ATLAS),
            "atlas_size": self._atlas.size,
            "sunlight": self._sunlight.bind(Unit.SUNLIGHT),
            "world_to_sunlight": self._world_to_sunlight,
        }

    @property
    def triangles(self) -> int:
        """How many the particles take."""
        return 2 * sum(run.quads for run in self.runs) + self.solids.triangles + self.liquids.triangles

    def prepare(self, stage: Stage) -> None:
        """Draws all that has targets of its own: shadows, solids and the surfaces of liquids."""
        if stage.purpose != "DRAWING":
            return
        grains = [run for run in self.runs if run.is_grainy] if stage.sun else []
        if stage.sun:
            with self._shadows.casting(stage.sun):
                self.solids.draw(stage.sun, self.uniforms, casting=True)
                self._quads.cast(stage.sun, grains, self.uniforms)
            self._shadows.bind()
        if self.solids:
            self.solids.prepare(stage, self.uniforms, grains)
        self.liquids.prepare(stage, self.uniforms)
        self._liquid_depths = self.liquids.front(stage) if self.liquids and self._quads else {}

    def draw(self, stage: Stage) -> None:
        """Lays the prepared liquids over the backdrop, and the quads before and behind them."""
        if stage.purpose == "OVERDRAW":
            self.solids.skins.draw(stage)
            self.liquids.draw_drops(stage, self.uniforms)
            self.draw_quads(stage)
            return
        solid_depths = self.solids.depths if self.solids else None
        if self._liquid_depths:
            self.draw_quads(stage, solid_depths, **self._liquid_depths, behind_liquid=True)
        if self.liquids:
            self.liquids.shade(stage, solid_depths)
        self.draw_quads(stage, solid_depths, **self._liquid_depths, behind_liquid=False)

    def draw_quads(self, stage: Stage, solid_depths: Uniforms | None = None, **own: ArrayLike) -> None:
        defines = ["SOLIDS"] * bool(solid_depths) + ["LIQUID"] * ("liquid_depths" in own)
        self._quads.draw(stage, *defines, uniforms={**self.uniforms, **(solid_depths or {}), **own})

    def release(self) -> None:
        for owner in (
            self.solids,
            self.liquids,
            self._shadows,
            self._quads,
            self._table,
            self._atlas.texture,
            self._sunlight,
        ):
            owner.release()
        self._loaded, self.runs = None, []

    def _upload(self, quads: Sequence[Run]) -> None:
        placements = self._atlas.load([run.params for run in quads], srgb=self.picture["blending"] == "srgb")
        columns: list[Column] = []
        words = first_quad = 0
        for number, run in enumerate(self.runs):
            own = run.lay_out(words, first_quad, placements[number] if number < len(quads) else None)
            columns += own
            words, first_quad = words + sum(map(len, own)), first_quad + run.quads
        self._table.upload([column for column in columns if len(column)] + [run.settings for run in quads])
        self._quads.load(quads, words)


def _velocity_lines(frame: Frame, emitter: str, share: float) -> Run:
    """A line to where each particle is heading, coloured by its direction."""
    params = {**default_params("streaks"), **VELOCITY_LINE}
    run = Run(Layer("", "streaks", params, emitter, frame[emitter], ("position", "velocity", "age")), share)
    velocity = run.arrays["velocity"].T
    direction = velocity / np.maximum(np.linalg.norm(velocity, axis=0), np.float32(1e-9))
    run.arrays["colour"] = np.ascontiguousarray([*(0.5 + 0.5 * direction), np.ones(run.count)], np.float32).T
    return run
