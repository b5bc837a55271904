"""Nodes that draw the stream. The drawing itself is in `sparkloom_render`."""

from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.params import Choice


class Sprites(Renderer):
    """Draws each particle as a picture that faces the camera."""

    type = "sprites"
    synonyms = ("billboard", "draw", "render", "quad")

    blend = Choice(
        "additive", "Additive glows, like fire. Alpha covers, like smoke.", options=("additive", "alpha")
    )
    texture = Choice("soft", "A soft dot, or a square that fills its quad.", options=("soft", "square"))
