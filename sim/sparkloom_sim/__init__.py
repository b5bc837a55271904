"""Sparkloom's simulation: effect files, and the exact frame at any time. It needs neither Qt nor OpenGL."""

from importlib import import_module
from typing import TYPE_CHECKING

from sparkloom_sim.backends import BACKENDS
from sparkloom_sim.compiler import diagnose
from sparkloom_sim.document import Effect, Link, Node, Settings, from_dict, load, save, to_dict
from sparkloom_sim.errors import Diagnostic, EffectError, Interrupted
from sparkloom_sim.exchange.job import ExportError
from sparkloom_sim.params import Key, Keys, Range
from sparkloom_sim.presets import presets
from sparkloom_sim.runtime.frame import Camera, Frame, Layer, Particles
from sparkloom_sim.runtime.simulation import Simulation
from sparkloom_sim.runtime.story import Story

if TYPE_CHECKING:
    from sparkloom_sim.exchange.formats import FORMATS, export
    from sparkloom_sim.exchange.importing import Imported, import_effect
else:
    _ON_USE = {
        "FORMATS": "formats",
        "export": "formats",
        "Imported": "importing",
        "import_effect": "importing",
    }

    def __getattr__(name: str) -> object:
        """Loading every format would add a third to the start of a script that needs none."""
        if name not in _ON_USE:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f"{__name__}.exchange.{_ON_USE[name]}"), name)


__all__ = [
    "BACKENDS",
    "FORMATS",
    "Camera",
    "Diagnostic",
    "Effect",
    "EffectError",
    "ExportError",
    "Frame",
    "Imported",
    "Interrupted",
    "Key",
    "Keys",
    "Layer",
    "Link",
    "Node",
    "Particles",
    "Range",
    "Settings",
    "Simulation",
    "Story",
    "diagnose",
    "export",
    "from_dict",
    "import_effect",
    "load",
    "presets",
    "save",
    "to_dict",
]
