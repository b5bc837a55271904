"""OpenUSD. A kind of layer is carried by a writer in `layers.WRITERS`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.exchange.drawn import Drawn, loss
from sparkloom_sim.exchange.job import ExportError
from sparkloom_sim.exchange.sequences import Sequence
from sparkloom_sim.params import Param, Toggle
from sparkloom_sim.runtime.frame import Frame


class Usd(Sequence):
    """Points, meshes, curves and the camera, for Blender, Houdini, Maya and Unreal."""

    name, label, suffixes = "usd", "OpenUSD", (".usd", ".usda", ".usdc")
    params: ClassVar[Mapping[str, Param[Any]]] = {
        "for_blender": Toggle(
            False, "Writes sprites as instanced spheres, because Blender leaves points without a material."
        )
    }

    def losses(self) -> list[Diagnostic]:
        from sparkloom_sim.exchange.usd.layers import WRITERS

        def found(drawn: Drawn) -> Iterator[Diagnostic]:
            for node, type, params in drawn.renderers:
                if message := WRITERS[type].lost(params) if type in WRITERS else "it is left out.":
                    yield loss(node, message)
            if drawn.renderers:
                yield from drawn.undrawn_lost()
            yield from drawn.surroundings_lost()

        return list(found(Drawn(self.job.simulation)))

    def write_file(self, path: Path, numbers: range, frames: Iterable[Frame]) -> None:
        from pxr import Tf

        from sparkloom_sim.exchange.usd.scene import write_scene

        path.touch()  # raises an error that says why, if the folder is not ours to write in
        try:
            write_scene(self.job.effect, path, numbers, frames, self.options["for_blender"])
        except Tf.ErrorException as error:
            raise ExportError(f"{self.job.path}: cannot be written: {error.args[0].commentary}") from None
