"""Turns the effects of Particle Designer and Pixi into ordinary graphs."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sparkloom_sim.document import Effect
from sparkloom_sim.errors import EffectError


class Imported(NamedTuple):
    effect: Effect
    warnings: tuple[str, ...]  # whatever was approximated or left out


def import_effect(
    path: str | os.PathLike[str], *, textures: Iterable[str | os.PathLike[str]] = ()
) -> Imported:
    """Reads another tool's effect. Raises EffectError, naming the file and the key.

    `textures` take the place of any that the file names. The effect's texture lies in a cache until `save`
    copies it beside the effect.
    """
    from sparkloom_sim.exchange.importing.converting import convert

    source = Path(path)
    try:
        effect, warnings = convert(source, list(map(Path, textures)))
    except EffectError as error:
        raise error.within(file=str(path)) from None
    named = effect.with_name(source.stem.encode(errors="replace").decode())
    return Imported(replace(named, folder=source.absolute().parent), tuple(warnings))
