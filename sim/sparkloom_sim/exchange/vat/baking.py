"""Gives each particle a slot for its life: a piece of the mesh, and a texel on each frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.exchange import figures
from sparkloom_sim.exchange.job import ExportError
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.runtime.frame import Frame, Layer
from sparkloom_sim.textures.sheets import Source

BAKED = ("sprites", "points", "streaks", "meshes")
LONGEST_SIDE, MOST_TEXELS, MOST_VERTICES = 16_384, 2**25, 2**23
_QUAD = np.array(
    [(x / 2, y / 2, 0, 0, 0, 1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1))]
)

Rows = NDArray[np.intp]


class Slots:
    """A slot rests for a frame after a death, so that playback never blends one particle into another."""

    def __init__(self) -> None:
        self.count = 0
        self._ids: NDArray[np.int32] = np.empty(0, np.int32)  # of the last frame, rising
        self._held: Rows = np.empty(0, np.intp)

    def assign(self, ids: NDArray[np.int32]) -> Rows:
        slots = np.full(len(ids), -1)
        if len(self._ids):
            places = np.searchsorted(self._ids, ids).clip(max=len(self._ids) - 1)
            slots = np.where(self._ids[places] == ids, self._held[places], -1)
        born = np.flatnonzero(slots < 0)
        is_free = np.ones(self.count + len(born), bool)
        is_free[self._held] = False
        slots[born] = np.flatnonzero(is_free)[: len(born)]
        self.count = max(self.count, int(slots.max(initial=-1)) + 1)
        order = np.argsort(ids, kind="stable")
        self._ids, self._held = ids[order], slots[order]
        return slots


class Track:
    """One layer through the frames."""

    def __init__(self, layer: Layer, number: int) -> None:
        self.name = f"layer{number}"
        self.node, self.type, self.emitter, self.params = layer.node, layer.type, layer.emitter, layer.params
        model = particle_model(layer.params["mesh"]) if layer.type == "meshes" else _QUAD
        self.vertices, self.corners = np.unique(model.astype(np.float32) + 0, axis=0, return_inverse=True)
        self.source = Source.of(layer.params) if "texture" in layer.params else None
        self.slots = Slots()
        self.frames: list[tuple[Rows, dict[str, NDArray[Any]]]] = []
        self.low, self.high = np.full(3, np.inf), np.full(3, -np.inf)

    def add(self, layer: Layer) -> None:
        particles, params = layer.particles, layer.params
        size = particles.size.clip(1e-20)  # 0 marks an empty slot
        light = figures.linear(particles.colour) * figures.intensities(layer)[:, None]
        texels = {
            "position": _texels(np.float32, *particles.position.T, size),
            "colour": _texels(np.float16, *light.T, particles.colour[:, 3]),
        }
        if layer.type == "meshes":
            stretch = figures.mesh_stretches(layer)
            texels["turn"] = _texels(np.float16, *figures.mesh_turns(layer).T)
            texels["detail"] = _texels(np.float16, *stretch.T.clip(max=6e4), np.zeros_like(size))
            reach = size * stretch.max(initial=0)
        else:
            texels["turn"] = _texels(np.float16, *figures.sprite_turns(layer).T)
            if "drawn.tile" in layer.attributes:
                texels["detail"] = _texels(
                    np.float16, *np.ones((3, len(size))), particles.attribute("drawn.tile")
                )
            pivot = np.hypot(params.get("pivot_x", 0), params.get("pivot_y", 0))
            reach = (
                size
                * max(1, params.get("aspect", 1) * (self.source.aspect if self.source else 1))
                * (1 + pivot)
            )
            if layer.type == "streaks":
                reach = reach + params["shutter"] * np.linalg.norm(particles.velocity, axis=1)
        self.frames.append((self.slots.assign(particles.id), texels))
        if len(particles):
            self.low = np.minimum(self.low, (particles.position.T - reach).min(axis=1))
            self.high = np.maximum(self.high, (particles.position.T + reach).max(axis=1))


def _texels(dtype: type[np.floating], *channels: NDArray[Any]) -> NDArray[Any]:
    """Each texel is one item, which is quicker to move than a row of four."""
    texels = np.stack(channels, axis=1, out=np.empty((len(channels[0]), 4), dtype))
    return texels.view(f"V{4 * texels.itemsize}")[:, 0]


class Baking:
    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._tracks: list[Track] = []

    def add(self, frame: Frame) -> None:
        layers = [layer for layer in frame.layers if layer.type in BAKED]
        self._tracks = self._tracks or [Track(layer, number) for number, layer in enumerate(layers)]
        for track, layer in zip(self._tracks, layers, strict=True):
            track.add(layer)
        vertices = sum(track.slots.count * len(track.vertices) for track in self._tracks)
        if self._slots * self._frames > MOST_TEXELS or self.rows * self._frames > LONGEST_SIDE:
            raise ExportError(
                f"{self._slots:,} particles for {self._frames:,} frames are too many: a texture holds "
                f"{MOST_TEXELS:,} texels. Export fewer frames or particles."
            )
        if vertices > MOST_VERTICES:
            raise ExportError(
                f"the mesh would have more than {MOST_VERTICES:,} vertices. Use fewer particles."
            )

    @property
    def tracks(self) -> list[Track]:
        """Those that ever had a particle. Their slots follow one another."""
        return [track for track in self._tracks if track.slots.count]

    @property
    def _slots(self) -> int:
        return sum(track.slots.count for track in self._tracks)

    @property
    def rows(self) -> int:
        """That one frame takes."""
        return -(-self._slots // LONGEST_SIDE)

    @property
    def width(self) -> int:
        return -(-self._slots // self.rows)

    @property
    def bounds(self) -> list[list[float]]:
        lows, highs = zip(*((track.low, track.high) for track in self.tracks), strict=True)
        return [np.min(lows, axis=0).tolist(), np.max(highs, axis=0).tolist()]

    @property
    def textures(self) -> list[str]:
        return list(dict.fromkeys(name for track in self.tracks for name in track.frames[0][1]))

    def texture(self, name: str) -> NDArray[Any]:
        """RGBA, top row first. A slot with no particle is all zeros. Asking frees what was kept for it."""
        pixels = np.zeros(
            (self._frames, self.rows * self.width, 4), np.float32 if name == "position" else np.float16
        )
        texels = pixels.view(f"V{4 * pixels.itemsize}")[..., 0]
        for track, first in self._with_first_slots():
            for row, (slots, kept) in zip(texels, track.frames, strict=True):
                if name in kept:
                    row[first:][slots] = kept.pop(name)
        return pixels.reshape(-1, self.width, 4)

    def mesh(self) -> bytes:
        """As binary glTF. Each slot has a copy of the model, whose UV points at its texel in a frame."""
        import trimesh

        untyped: Any = trimesh
        scene, visuals = trimesh.Scene(), untyped.visual
        for track, first in self._with_first_slots():
            count, size = track.slots.count, len(track.vertices)
            row, column = np.divmod(first + np.arange(count), self.width)
            v = 1 - (row + 0.5) / self.rows  # trimesh flips it
            uv = np.column_stack([(column + 0.5) / self.width, v])
            vertices = np.tile(track.vertices, (count, 1))
            mesh = trimesh.Trimesh(
                vertices[:, :3],
                (track.corners.ravel() + size * np.arange(count)[:, None]).reshape(-1, 3),
                vertex_normals=vertices[:, 3:],
                visual=visuals.TextureVisuals(
                    uv.repeat(size, axis=0), visuals.material.PBRMaterial(track.name)
                ),
                process=False,
            )
            scene.add_geometry(mesh, track.name, track.name)
        return bytes(untyped.exchange.gltf.export_glb(scene, include_normals=True))

    def _with_first_slots(self) -> list[tuple[Track, int]]:
        firsts = np.cumsum([0, *(track.slots.count for track in self.tracks)]).tolist()
        return list(zip(self.tracks, firsts, strict=False))
