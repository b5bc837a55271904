"""The node catalogue, and what a new node type is built from."""

from sparkloom_sim.nodes.catalogue import catalogue
from sparkloom_sim.nodes.declaration import PARTICLES, Family, NodeType, Port, Wire
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.nodes.roles import Force, Killer, Modifier, Push, ValueSource

__all__ = [
    "PARTICLES",
    "Family",
    "Force",
    "Killer",
    "Modifier",
    "NodeType",
    "Particle",
    "Port",
    "Push",
    "ValueSource",
    "Wire",
    "catalogue",
]
