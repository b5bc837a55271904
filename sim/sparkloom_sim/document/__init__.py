"""The immutable effect document and its file."""

from sparkloom_sim.document.effect import NAME, Effect
from sparkloom_sim.document.graph import Link, Node
from sparkloom_sim.document.settings import SETTINGS, Settings
from sparkloom_sim.document.storage import from_dict, load, save, to_dict

__all__ = ["NAME", "SETTINGS", "Effect", "Link", "Node", "Settings", "from_dict", "load", "save", "to_dict"]
