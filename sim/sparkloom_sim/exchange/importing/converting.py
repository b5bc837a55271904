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

LINEAR_LIGHT = (
    "light adds up linearly here, not in sRGB, so dense parts burn out less and faint edges show more. "
    "For a hotter core, raise the intensity of 'draw'."
)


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
    effect = sketch.effect()
    if effect.node("draw").params["blend"] == "additive":
        sketch.warnings.append(LINEAR_LIGHT)
    warnings = list(dict.fromkeys([*sketch.warnings, *file.misspellings()]))
    return staged(effect, sketch.longest_life, warnings), warnings
