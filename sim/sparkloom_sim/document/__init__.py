"""The immutable effect document and its file."""

from sparkloom_sim.document.effect import NAME, Effect
from sparkloom_sim.document.fragments import fragment, paste
from sparkloom_sim.document.graph import Link, Node
from sparkloom_sim.document.grouping import flattened, group_nodes, ungroup
from sparkloom_sim.document.groups import group_of
from sparkloom_sim.document.settings import SETTINGS, Settings
from sparkloom_sim.document.storage import from_dict, load, save, to_dict

__all__ = [
    "NAME",
    "SETTINGS",
    "Effect",
    "Link",
    "Node",
    "Settings",
    "flattened",
    "fragment",
    "from_dict",
    "group_nodes",
    "group_of",
    "load",
    "paste",
    "save",
    "to_dict",
    "ungroup",
]
