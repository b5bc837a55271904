"""Nodes that stand apart from the particle stream."""

from sparkloom_sim.nodes.declaration import Family, NodeType
from sparkloom_sim.params import OVER_TIME, Number, Vector


class Camera(NodeType):
    """The view that rendered files use, and that the viewport opens on."""

    type = "camera"
    family = Family.SCENE
    synonyms = ("view", "lens")
    inputs = outputs = ()

    position = Vector((0, 2, 8), "Where it is.", unit="m", modes=OVER_TIME)
    target = Vector((0, 1, 0), "The point that it looks at.", unit="m", modes=OVER_TIME)
    fov = Number(40, "The vertical field of view.", unit="°", low=1, high=170, modes=OVER_TIME)
