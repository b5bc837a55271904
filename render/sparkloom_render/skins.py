"""Draws what clothes joined particles: cloth, bodies, ropes, chains and hair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_render.gl import GL
from sparkloom_render.gl.programs import Uniforms
from sparkloom_render.gl.texture import Texture
from sparkloom_render.gl.vertices import Mesh
from sparkloom_render.patches import Box
from sparkloom_render.stage import Stage, Unit
from sparkloom_sim import Layer
from sparkloom_sim.colour import to_linear
from sparkloom_sim.exchange.figures import intensities
from sparkloom_sim.geometry.cords import Cords
from sparkloom_sim.geometry.skin import Skin, grid_faces
from sparkloom_sim.nodes.surfaces import PATTERNS, Strands
from sparkloom_sim.runtime.joined import bodies_of, clothed, cords_of, is_closed, sheet_of
from sparkloom_sim.textures.sheets import image_light, image_or_placeholder

SKINNED = ("surface", "strands")
FIRST_GARMENT = 1 << 24  # picking numbers them from here, past any run
MOST_HAIR_SEGMENTS = 40_000  # up to this many, hair is cut finer than its particles, to curve smoothly


@dataclass(frozen=True, eq=False)
class Garment:
    layer: Layer
    skin: Skin
    kind: str  # as the shaders know it
    copies: int = 1

    def box(self, stage: Stage) -> Box:
        if self.kind != "HAIR":
            return Box.round(self.skin.points)
        widest = float(self.skin.grain[:, 0].max())
        spread = abs(self.layer.params["spread"]) * max(1, abs(1 - self.layer.params["clump"]))
        return Box.round(self.skin.points, widest + 2 * spread)

    def row_near(self, face: int, stage: Stage, pixel: tuple[float, float]) -> int:
        """The particle of the corner that is nearest to a pixel."""
        corners = self.skin.faces[face]
        seen = [
            stage.view.project(point, stage.size) or (np.inf, np.inf) for point in self.skin.points[corners]
        ]
        return int(self.skin.rows[corners[np.hypot(*np.subtract(seen, pixel).T).argmin()]])


class Skins:
    def __init__(self) -> None:
        self.garments: list[Garment] = []
        self._meshes: list[Mesh] = []  # one for each garment, and spares
        self._images: dict[str, tuple[NDArray[Any], Texture]] = {}

    def load(self, layers: Sequence[Layer], share: float) -> None:
        """A `share` below 1 leaves out some of the extra hairs."""
        self.garments = [each for layer in layers for each in _garments(layer, share) if len(each.skin.faces)]
        self._meshes += [Mesh() for _ in self.garments[len(self._meshes) :]]
        for garment, mesh in zip(self.garments, self._meshes, strict=False):
            layer, skin = garment.layer, garment.skin
            paint = to_linear(skin.colour.clip(0)) * intensities(layer)[skin.rows, None]
            paint[:, 3] = skin.colour[:, 3]
            mesh.upload([skin.points, skin.normals, paint, skin.uv, skin.grain], skin.faces)
        self._load_images({layer.params.get("texture", "plain") for layer in layers}.difference(PATTERNS))

    @property
    def triangles(self) -> int:
        """Of hair that has extra hairs, which is all that a hurried picture can thin."""
        thinnable = [each for each in self.garments if each.kind == "HAIR" and each.layer.params["hairs"] > 1]
        return sum(len(garment.skin.faces) * garment.copies for garment in thinnable)

    def draw(self, stage: Stage) -> None:
        for index, (garment, mesh) in enumerate(zip(self.garments, self._meshes, strict=False)):
            params, defines = garment.layer.params, [garment.kind]
            uniforms: Uniforms = {**params, "run_number": FIRST_GARMENT + index}
            if (texture := params.get("texture", "plain")) in self._images:
                uniforms = {**uniforms, "source": self._images[texture][1].bind(Unit.SOURCE)}
                defines.append("IMAGE")
            elif texture != "plain":
                defines.append(texture.upper())
            if params.get("mottle"):
                defines.append("MOTTLED")
            stage.use("hair" if garment.kind == "HAIR" else "skin", *defines, uniforms=uniforms)
            if garment.kind in ("SMOOTH", "TWISTED", "CHAIN"):
                GL.glCullFace(GL.GL_BACK)
                GL.glEnable(GL.GL_CULL_FACE)
            mesh.draw(garment.copies)
            GL.glDisable(GL.GL_CULL_FACE)

    def release(self) -> None:
        self.load((), 1)
        while self._meshes:
            self._meshes.pop().release()

    def _load_images(self, paths: set[str]) -> None:
        wanted = {path: image_or_placeholder(path) for path in paths}
        for path, (pixels, _) in list(self._images.items()):
            if wanted.get(path) is not pixels:
                self._images.pop(path)[1].release()
        for path in wanted.keys() - self._images.keys():
            self._images[path] = wanted[path], Texture()
            self._images[path][1].upload_image(image_light(wanted[path]))


def _garments(layer: Layer, share: float) -> Iterator[Garment]:
    if layer.type == "surface":
        if sheet := sheet_of(layer.particles):
            yield Garment(layer, sheet, "BODY" if is_closed(layer.particles.structure) else "CLOTH")
        if bodies := bodies_of(layer.particles):
            yield Garment(layer, bodies, "BODY")
    elif not Strands.misfit(layer.particles.structure) and len((cords := cords_of(layer)).rows):
        if layer.params["style"] == "hair":
            hairs = layer.params["hairs"]
            steps = int(np.clip(MOST_HAIR_SEGMENTS / hairs / len(layer.particles), 1, 3))
            yield Garment(layer, _bands(cords.smoothed(steps)), "HAIR", max(1, round(hairs * share)))
        else:
            yield Garment(layer, clothed(layer, cords), layer.params["style"].upper())


def _bands(cords: Cords) -> Skin:
    """Two corners at each place, which hair.vert moves apart across the line of sight."""
    corner, starts = np.arange(len(cords.rows)).repeat(2), np.flatnonzero(cords.joined)
    side = np.tile(np.array([-1, 1], np.float32), len(cords.rows))
    return Skin(
        grid_faces(starts, starts + 1, 1),
        cords.position[corner],
        cords.tangent[corner],
        np.column_stack([side, cords.along[corner]]),
        cords.rows[corner],
        cords.colour[corner],
        np.column_stack([cords.width / 2, cords.strand])[corner],
    )
