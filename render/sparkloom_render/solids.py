"""Draws what is opaque: scenery, visible colliders, mesh particles and skins."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms, draw_quad
from sparkloom_render.gl.target import DEPTH, FLOATS, LIGHT, Target
from sparkloom_render.gl.vertices import Model
from sparkloom_render.patches import Box, Patch
from sparkloom_render.runs import Run
from sparkloom_render.skins import Garment, Skins
from sparkloom_render.stage import Params, Stage, Unit
from sparkloom_render.view import Floats, View, axes_along
from sparkloom_sim import EffectError
from sparkloom_sim.colour import to_linear
from sparkloom_sim.geometry import models
from sparkloom_sim.nodes.renderers import MODELS
from sparkloom_sim.runtime.placement import rotation_matrix

SAMPLES = 4  # as resolve.frag reads them
HORIZON = 2.5  # where an endless plane has faded away, in distances from the eye to its target
SHADOW_BLUR = 5  # texels of the sun's map, over which a lookup in lights.glsl can reach
CLOSED = ("box", "sphere", "capsule", "torus", "cylinder", "cone")


class _Piece(NamedTuple):
    params: Params
    model: Model
    scale: tuple[float, ...]

    @property
    def is_endless(self) -> bool:
        return "normal" in self.params or self.params.get("shape") == "plane"

    def placed(self, view: View) -> tuple[Floats, Floats, tuple[float, ...]]:
        """Its position, axes and scale. Of an endless plane it is a part, under what the eye looks at."""
        params, position = self.params, np.array(self.params["position"], float)
        axes = (
            axes_along(params["normal"])[[1, 2, 0]].T
            if "normal" in params
            else rotation_matrix(params["rotation"])
        )
        if not self.is_endless:
            return position, axes, self.scale
        above = axes[:, 1] @ (view.target - position)
        width = 2 * HORIZON * (view.distance * max(1, 2 * view.half_height) + abs(above))
        return view.target - axes[:, 1] * above, axes, (width, 1, width)

    def box(self, stage: Stage) -> Box:
        position, axes, scale = self.placed(stage.view)
        ends = np.array([self.model.low, self.model.high], float) * scale
        return Box(ends.min(axis=0), ends.max(axis=0), position, axes).grown(stage.shadow_texel)


@dataclass(frozen=True, eq=False)
class _Meshes:
    number: int  # as picking should report it
    run: Run
    model: Model

    def __eq__(self, other: object) -> bool:
        """Whether they look the same, as stones that lie still do from frame to frame."""
        if not (isinstance(other, _Meshes) and self.model is other.model):
            return False
        own, others = self.run.arrays, other.run.arrays
        return self.run is other.run or (
            self.run.params == other.run.params
            and own.keys() == others.keys()
            and all(np.array_equal(own[name], others[name]) for name in own)
        )

    def box(self, stage: Stage) -> Box:
        arrays, params = self.run.arrays, self.run.params
        furthest = (
            np.maximum(-self.model.low, self.model.high) * params["scale"] * 2 ** abs(params["variety"])
        )
        return Box.round(arrays["position"], float(np.linalg.norm(furthest) * max(arrays["size"].max(), 0)))


_Thing = _Piece | _Meshes | Garment


class Solids:
    def __init__(self) -> None:
        self._models: dict[int, Model] = {}  # by the identity of their vertices
        self._scenery: list[_Piece] = []
        self._meshes: list[_Meshes] = []
        self.skins = Skins()
        # What the resolved picture holds: its stage and other casters of shadows, and the things in it.
        self._setting: object = None
        self._drawn: list[_Thing] = []
        self._changes = Patch()
        self._samples = Target(LIGHT, DEPTH, samples=SAMPLES)
        self._resolved = Target(LIGHT, FLOATS)

    def __bool__(self) -> bool:
        return bool(self._scenery or self._meshes or self.skins.garments)

    def load(self, scenery: Sequence[Params], meshes: dict[int, Run]) -> None:
        """`meshes` are numbered as picking should report them."""
        spare, self._models = self._models, {}

        def model(vertices: models.Vertices) -> Model:
            if id(vertices) not in self._models:
                self._models[id(vertices)] = (
                    spare.pop(id(vertices)) if id(vertices) in spare else Model(vertices)
                )
            return self._models[id(vertices)]

        pieces = [
            _Piece(params, model(found[0]), _floats(found[1]))
            for params in scenery
            if (found := _shape(params))
        ]
        self._scenery = sorted(pieces, key=lambda piece: piece.is_endless)  # those fade, so they go last
        self._meshes = [
            _Meshes(number, run, model(models.particle_model(run.params["mesh"])))
            for number, run in meshes.items()
        ]
        for unused in spare.values():
            unused.release()

    @property
    def triangles(self) -> int:
        """Of the particles."""
        return self.skins.triangles + sum(
            each.run.count * len(each.model.vertices) // 3 for each in self._meshes
        )

    def prepare(self, stage: Stage, uniforms: Uniforms, casters: Sequence[Run] = ()) -> None:
        """Brings targets of its own up to date, by drawing the patch in which anything has changed.

        `casters` are what else throws shadows on them.
        """
        things: list[_Thing] = [*self._scenery, *self._filled_meshes, *self.skins.garments]
        setting = stage, casters
        patch = _changed(self._drawn, things, stage) if setting == self._setting else Patch.whole(stage.size)
        self._setting, self._changes = None, self._changes | patch
        if patch:
            self._samples.bind(stage.size)  # clearing all of it is quicker than clearing a part
            GL.glClearBufferfv(GL.GL_COLOR, 0, np.zeros(4, np.float32))
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            with patch.only():
                self._draw_and_resolve(stage, uniforms)
        self._setting, self._drawn = setting, things

    def take_changes(self) -> Patch:
        """Where `prepare` has drawn since this was last asked."""
        changes, self._changes = self._changes, Patch()
        return changes

    def overlay(self, stage: Stage) -> None:
        """Lays what was prepared over the picture."""
        stage.use("overlay", "FROM_LIGHT", uniforms={"source": self._resolved.textures[0].bind(Unit.SOURCE)})
        draw_quad()

    @property
    def depths(self) -> Uniforms:
        """Binds what particles need to fade into what was prepared."""
        return {"solid_depths": self._resolved.textures[1].bind(Unit.SOLID_DEPTHS)}

    def draw(self, stage: Stage, uniforms: Uniforms, *, casting: bool = False) -> None:
        """A floor or a container casts no shadow: the sun shines into it, as the eye sees into it."""
        fading = (GL.GL_SAMPLE_ALPHA_TO_COVERAGE, GL.GL_SAMPLE_ALPHA_TO_ONE)
        for switch in fading:
            GL.glEnable(switch)
        for meshes in self._filled_meshes:
            run = meshes.run
            own = {**uniforms, **run.params, "settings": run.settings, "run_number": meshes.number}
            stage.use("solids", "PARTICLES", *_finish(run.params), *_intensity(run), uniforms=own)
            if run.params["mesh"] in MODELS:  # a file may be open, or wound either way
                GL.glCullFace(GL.GL_BACK)
                GL.glEnable(GL.GL_CULL_FACE)
            meshes.model.draw(run.count)
            GL.glDisable(GL.GL_CULL_FACE)
        self.skins.draw(stage)
        for switch in fading:
            GL.glDisable(switch)
        for piece in self._scenery:
            if not (casting and (piece.is_endless or piece.params.get("container"))):
                _draw_piece(stage, piece)

    def release(self) -> None:
        self.load((), {})
        self.skins.release()
        self._samples.release()
        self._resolved.release()
        self._setting, self._drawn = None, []

    @property
    def _filled_meshes(self) -> list[_Meshes]:
        return [each for each in self._meshes if each.run.count]

    def _draw_and_resolve(self, stage: Stage, uniforms: Uniforms) -> None:
        GL.glEnable(GL.GL_DEPTH_TEST)
        self.draw(stage, uniforms)
        GL.glDisable(GL.GL_DEPTH_TEST)

        self._resolved.bind(stage.size)
        light, depths = self._samples.textures
        sources: Uniforms = {
            "source": light.bind(Unit.SOURCE),
            "source_depths": depths.bind(Unit.SECOND_SOURCE),
            "depth_to_metres": stage.view.depth_to_metres,
        }
        stage.use("resolve", uniforms=sources)
        draw_quad()


def _changed(before: Sequence[_Thing], now: Sequence[_Thing], stage: Stage) -> Patch:
    """Where the things that differ were or are, and where their shadows fall on those that stay."""
    moved, still, patch = [], [], Patch()
    with np.errstate(all="ignore"):  # what is not finite takes the whole picture
        for old, new in zip_longest(before, now):
            if old == new:
                still.append(new)
            else:
                moved += [thing.box(stage) for thing in (old, new) if thing]
        for box in moved:
            patch |= Patch.round(box.corners, stage)
        if stage.sun and moved:
            caster = Box.round(np.vstack([box.corners for box in moved]), SHADOW_BLUR * stage.shadow_texel)
            for thing in still:
                box = thing.box(stage)
                is_piece = isinstance(thing, _Piece)  # only those keep their lookups within their box
                away = -stage.sun.view.axes[2]
                patch |= caster.shadow_on(box, away, stage) if is_piece else Patch.round(box.corners, stage)
    return patch


def _shape(params: Params) -> tuple[models.Vertices, ArrayLike] | None:
    try:
        return models.scenery(params)
    except EffectError:  # its file has gone since the frame was made; the next one will mark the node
        return None


def _floats(values: ArrayLike) -> tuple[float, ...]:
    return tuple(np.asarray(values, float).tolist())


def _finish(params: Params) -> list[str]:
    return ["MOTTLED"] if params["mottle"] > 0 else []


def _intensity(run: Run) -> list[str]:
    return ["OWN_INTENSITY"] if "intensity" in run.arrays else []


def _draw_piece(stage: Stage, piece: _Piece) -> None:
    params, box, defines = piece.params, piece.box(stage), _finish(piece.params)
    if piece.is_endless:
        defines.append("ENDLESS")
        GL.glEnable(GL.GL_BLEND)
    is_container = params.get("container") and not piece.is_endless
    hides_its_back = params.get("shape") in CLOSED and box.is_clear_of(stage.near_corners)
    if piece.is_endless or is_container or hides_its_back:
        # The eye sees into a container, and up through a floor.
        GL.glCullFace(GL.GL_FRONT if is_container else GL.GL_BACK)
        GL.glEnable(GL.GL_CULL_FACE)
    placed = {**box._asdict(), "scale": piece.placed(stage.view)[2], "grain_origin": params["position"]}
    stage.use("solids", *defines, uniforms={**params, **placed, "colour": to_linear(params["colour"][:3])})
    piece.model.draw()
    GL.glDisable(GL.GL_CULL_FACE)
    GL.glDisable(GL.GL_BLEND)
