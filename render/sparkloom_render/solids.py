"""Draws what is opaque: scenery, visible colliders, mesh particles and skins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms, draw_quad
from sparkloom_render.gl.target import DEPTH, FLOATS, LIGHT, Target
from sparkloom_render.gl.vertices import Model
from sparkloom_render.runs import Run
from sparkloom_render.skins import Skins
from sparkloom_render.stage import Params, Stage, Unit
from sparkloom_render.view import axes_along
from sparkloom_sim import EffectError
from sparkloom_sim.colour import to_linear
from sparkloom_sim.geometry import models
from sparkloom_sim.nodes.renderers import MODELS
from sparkloom_sim.runtime.placement import rotation_matrix

SAMPLES = 4  # as resolve.frag reads them
HORIZON = 2.5  # where an endless plane has faded away, in distances from the eye to its target


class _Piece(NamedTuple):
    params: Params
    model: Model
    scale: tuple[float, ...]

    @property
    def is_endless(self) -> bool:
        return "normal" in self.params or self.params.get("shape") == "plane"


class Solids:
    def __init__(self) -> None:
        self._models: dict[int, Model] = {}  # by the identity of their vertices
        self._scenery: list[_Piece] = []
        self._meshes: list[tuple[int, Run, Model]] = []
        self.skins = Skins()
        self._drawn: object = None  # all that the resolved picture depends on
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
            (number, run, model(models.particle_model(run.params["mesh"]))) for number, run in meshes.items()
        ]
        for unused in spare.values():
            unused.release()

    @property
    def triangles(self) -> int:
        """Of the particles."""
        return self.skins.triangles + sum(
            run.count * len(model.vertices) // 3 for _, run, model in self._meshes
        )

    def prepare(self, stage: Stage, uniforms: Uniforms, casters: Sequence[Run] = ()) -> None:
        """Draws into targets of its own, unless they hold this already, as they do for still scenery.

        `casters` are what else throws shadows on them.
        """
        meshes = [mesh for mesh in self._meshes if mesh[1].count]
        wanted = stage, self._scenery, meshes, self.skins.garments, casters
        if wanted == self._drawn:
            return
        self._drawn = None
        self._samples.bind(stage.size)
        GL.glClearBufferfv(GL.GL_COLOR, 0, np.zeros(4, np.float32))
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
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
        self._drawn = wanted

    def overlay(self, stage: Stage) -> Uniforms:
        """Lays what was prepared over the picture. Returns what particles need to fade into it."""
        light, depths = self._resolved.textures
        stage.use("overlay", "FROM_LIGHT", uniforms={"source": light.bind(Unit.SOURCE)})
        draw_quad()
        return {"solid_depths": depths.bind(Unit.SOLID_DEPTHS)}

    def draw(self, stage: Stage, uniforms: Uniforms, *, casting: bool = False) -> None:
        """A floor or a container casts no shadow: the sun shines into it, as the eye sees into it."""
        fading = (GL.GL_SAMPLE_ALPHA_TO_COVERAGE, GL.GL_SAMPLE_ALPHA_TO_ONE)
        for switch in fading:
            GL.glEnable(switch)
        for number, run, model in self._meshes:
            if run.count:
                own = {**uniforms, **run.params, "settings": run.settings, "run_number": number}
                stage.use("solids", "PARTICLES", *_finish(run.params), *_intensity(run), uniforms=own)
                if run.params["mesh"] in MODELS:  # a file may be open, or wound either way
                    GL.glCullFace(GL.GL_BACK)
                    GL.glEnable(GL.GL_CULL_FACE)
                model.draw(run.count)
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
    params, view = piece.params, stage.view
    axes = (
        axes_along(params["normal"])[[1, 2, 0]].T
        if "normal" in params
        else rotation_matrix(params["rotation"])
    )
    position, scale, defines = np.array(params["position"]), piece.scale, _finish(params)
    if piece.is_endless:  # a patch of it, under what the eye looks at
        above = axes[:, 1] @ (view.target - position)
        width = 2 * HORIZON * (view.distance * max(1, 2 * view.half_height) + abs(above))
        position, scale = view.target - axes[:, 1] * above, (width, 1, width)
        defines.append("ENDLESS")
        GL.glEnable(GL.GL_BLEND)
    if piece.is_endless or params.get("container"):  # the eye sees into a container, and up through a floor
        GL.glCullFace(GL.GL_BACK if piece.is_endless else GL.GL_FRONT)
        GL.glEnable(GL.GL_CULL_FACE)
    placed = {"position": position, "axes": axes, "scale": scale, "grain_origin": params["position"]}
    stage.use("solids", *defines, uniforms={**params, **placed, "colour": to_linear(params["colour"][:3])})
    piece.model.draw()
    GL.glDisable(GL.GL_CULL_FACE)
    GL.glDisable(GL.GL_BLEND)
