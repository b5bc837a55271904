"""Vertex-animation textures, with their mesh, a description, and a Godot 4 scene that plays them."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.exchange.drawn import Drawn, listed, loss
from sparkloom_sim.exchange.format import Format
from sparkloom_sim.exchange.job import ExportError
from sparkloom_sim.exchange.vat import playback
from sparkloom_sim.exchange.vat.baking import BAKED, LONGEST_SIDE, Baking
from sparkloom_sim.files import Drafts


class Vat(Format):
    """Particles baked into textures that a game's vertex shader plays, with the mesh and the shader."""

    name, label, suffixes = "vat", "Vertex-animation textures", (".exr",)

    def check(self) -> None:
        if len(self.job.frames) > LONGEST_SIDE:
            raise ExportError(f"a texture holds at most {LONGEST_SIDE:,} frames. Export fewer.")
        if self.job.is_numbered:
            raise ExportError(f"{self.job.path}: all frames go in one texture, so the name takes no ####.")
        if not {'"', "\\"}.isdisjoint(self.job.path.name):
            raise ExportError(f'{self.job.path}: Godot cannot import a file with " or \\ in its name.')

    def losses(self) -> list[Diagnostic]:
        def found(drawn: Drawn) -> Iterator[Diagnostic]:
            for node, type, params in drawn.renderers:
                if type not in BAKED:
                    yield loss(node, "it is left out: only sprites, points, streaks and meshes are baked.")
                elif lacking := playback.lacking(params):
                    yield loss(node, f"plays without its {listed(lacking)}.")
            yield from drawn.undrawn_lost()
            yield from drawn.surroundings_lost()

        return list(found(Drawn(self.job.simulation)))

    def write(self, files: Drafts) -> None:
        job, baking = self.job, Baking(len(self.job.frames))
        if not any(renderer.type in BAKED for renderer in Drawn(job.simulation).renderers):
            raise ExportError("nothing to bake. Export a flipbook or OpenUSD instead.")
        for number in job.numbers():
            baking.add(job.seek(number))
        if not baking.tracks:
            raise ExportError("nothing to bake: these frames have no sprites, points, streaks or meshes.")

        textures = {name: self._beside(f"_{name}.exr") for name in baking.textures} | {"position": job.path}
        for name, path in textures.items():
            self._write_texture(files, path, baking.texture(name), playback.IMPORT_AS_DATA)
        sources = dict.fromkeys(track.source for track in baking.tracks if track.source)
        sheets = {source: self._beside(f"_sheet{number}.exr") for number, source in enumerate(sources)}
        for source, path in sheets.items():
            light = source.light()[..., [0, 0, 0, 3] if source.has_relief else [0, 1, 2, 3]]
            self._write_texture(files, path, light.astype("float16", order="C"), playback.IMPORT_AS_SHEET)
        mesh = self._beside(".glb")
        _draft_for_import(files, mesh, playback.IMPORT_AS_MESH).write_bytes(baking.mesh())
        description = {
            "fps": job.effect.settings.fps / job.frames.step,
            "first_frame": job.frames[0],
            "frames": len(job.frames),
            "loop": job.effect.settings.loop,
            "width": baking.width,
            "rows_per_frame": baking.rows,
            "bounds": baking.bounds,
            "mesh": mesh.name,
            "textures": {name: path.name for name, path in textures.items()},
            "layers": [
                playback.described(track, sheets[track.source].name if track.source else None)
                for track in baking.tracks
            ],
        }
        texts = {".json": json.dumps(description, indent=2) + "\n"}
        texts |= playback.godot_files(description, self._beside("").name)
        for ending, text in texts.items():
            files.draft(self._beside(ending)).write_text(text, encoding="utf-8", newline="\n")

    def summary(self, files: list[Path]) -> str:
        return f"{self.job.path} and {len(files) - 1} files beside it. In Godot, add {self._beside('.tscn')}"

    def _write_texture(self, files: Drafts, path: Path, pixels: NDArray[Any], settings: str) -> None:
        import OpenEXR

        self.job.check_interrupt()
        header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
        encoded = io.BytesIO()  # given a file, the encoder may miss that the disk is full
        OpenEXR.File(header, {"RGBA": pixels}).write(encoded)
        _draft_for_import(files, path, settings).write_bytes(encoded.getbuffer())

    def _beside(self, ending: str) -> Path:
        """With `_vat`, it cannot replace the effect's own file or mesh."""
        return self.job.path.with_name(f"{self.job.path.stem}_vat{ending}")


def _draft_for_import(files: Drafts, path: Path, settings: str) -> Path:
    """Settings that are there already stay, because Godot keeps the file's id in them."""
    draft, beside = files.draft(path), path.with_name(f"{path.name}.import")
    if not beside.exists():
        files.draft(beside).write_text(settings, encoding="utf-8", newline="\n")
    return draft
