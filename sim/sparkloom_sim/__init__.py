"""Sparkloom's simulation: effect files, and the exact frame at any time. It needs neither Qt nor OpenGL."""

from sparkloom_sim.backends import BACKENDS
from sparkloom_sim.compiler import diagnose
from sparkloom_sim.document import Effect, Link, Node, Settings, from_dict, load, save, to_dict
from sparkloom_sim.errors import Diagnostic, EffectError, Interrupted
from sparkloom_sim.exchange.formats import FORMATS, export
from sparkloom_sim.exchange.importing import Imported, import_effect
from sparkloom_sim.exchange.job import ExportError
from sparkloom_sim.params import Key, Keys, Range
from sparkloom_sim.presets import presets
from sparkloom_sim.runtime.frame import Camera, Frame, Layer, Particles
from sparkloom_sim.runtime.simulation import Simulation
from sparkloom_sim.runtime.story import Story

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
