"""The steps of an import, in order."""

from collections.abc import Sequence
from pathlib import Path

from sparkloom_sim.document import Effect
from sparkloom_sim.errors import EffectError
from sparkloom_sim.exchange.importing import particle_designer, pixi
from sparkloom_sim.exchange.importing.reading import UNKNOWN, read
from sparkloom_sim.exchange.importing.sketch import Sketch
from sparkloom_sim.exchange.importing.staging import staged
from sparkloom_sim.exchange.importing.textures import Textures


def convert(source: Path, chosen_textures: Sequence[Path]) -> tuple[Effect, list[str]]:
    (file, dialect), sketch = read(source), Sketch()
    textures = Textures(source, chosen_textures, sketch.warnings)
    if "nodes" in file and "format" in file:
        raise EffectError("it is a Sparkloom effect already, and needs no import.")
    if dialect == "pex" or particle_designer.recognises(file):
        particle_designer.ParticleDesigner(file, dialect, sketch, textures).convert()
    elif dialect == "json" and pixi.recognises(file):
        pixi.Pixi(file, sketch, textures).convert()
    else:
        raise EffectError(UNKNOWN)
    warnings = list(dict.fromkeys([*sketch.warnings, *file.misspellings()]))
    return staged(sketch.effect(), sketch.longest_life, warnings), warnings
