"""Reads any file that the editor opens. It needs no Qt, so a bad file is refused before a window appears."""

from pathlib import Path
from typing import NamedTuple

import sparkloom_sim as sl
from sparkloom_sim.document.foreign import is_foreign
from sparkloom_sim.document.unpacking import is_bundle


class Opened(NamedTuple):
    effect: sl.Effect
    source: Path
    is_copy: bool  # so it cannot be saved back
    warnings: tuple[str, ...] = ()


def read(path: Path) -> Opened:
    if is_foreign(path):
        effect, warnings = sl.import_effect(path)
        return Opened(effect, path, True, warnings)
    return Opened(sl.load(path), path, is_bundle(path))
