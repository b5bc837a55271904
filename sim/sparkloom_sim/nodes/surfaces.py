"""Nodes that draw many particles as one thing: a sheet, a body, a strand or a liquid."""

from collections.abc import Mapping
from typing import Any

from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, load_image
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes.materials import Emissive, Finish, setting, share
from sparkloom_sim.nodes.roles import Renderer
from sparkloom_sim.params import FIXED, Asset, Choice, Curve, Gradient, Number, Param

PATTERNS = ("plain", "checks", "stripes")


class Surface(Emissive, Finish):
    """Draws cloth and soft bodies as smooth, lit surfaces, and rigid bodies as their meshes."""

    type = "surface"
    synonyms = ("fabric", "sheet", "skin", "faces", "body", "draw", "render")

    texture = Asset(
        "Built in, or an image file. The particles' colours multiply it.",
        suffixes=IMAGE_SUFFIXES,
        built_in=PATTERNS,
        group="Material",
    )
    repeat = setting(
        1, "How many times the texture fits each way.", low=0, high=1e4, slider=(0, 10), group="Material"
    )
    sheen = share(0.4, "The soft light that fibres catch where cloth turns away.", group="Surface")
    translucency = share(0.25, "How much light comes through cloth from behind.", group="Surface")

    @classmethod
    def relevant(cls, params: Mapping[str, Any], wired: frozenset[str]) -> list[Param[Any]]:
        shown = super().relevant(params, wired)
        return [param for param in shown if param.name != "repeat" or params["texture"] != "plain"]

    @classmethod
    def misfit(cls, structure: Structure | None) -> str | None:
        if structure and (len(structure.faces) or len(structure.bodies)):
            return None
        other = "Strands" if structure and len(structure.strands) else "Sprites, Meshes or Liquid"
        return f"it needs cloth or a body. Draw these particles with {other}."

    def check_files(self) -> None:
        if self.texture not in PATTERNS:
            load_image(self.texture)

    def reads(self) -> tuple[str, ...]:
        return "id", "position", "colour"


class Strands(Emissive, Finish):
    """Draws ropes and hair as smooth, lit strands, as wide as their particles' size."""

    type = "strands"
    synonyms = ("curves", "fur", "cable", "chain", "links", "tube", "draw", "render")

    style = Choice(
        "smooth",
        "A round cord; twisted rope; fibres with a band of light across them; or a link between particles.",
        options=("smooth", "twisted", "hair", "chain"),
    )
    width = Curve([[0, 1], [1, 1]], "Multiplies the particles' size, from root to tip.")
    gradient = Gradient(
        [[0, "#ffffffff"], [1, "#ffffffff"]], "Multiplies the particles' colour, from root to tip."
    )
    hairs = Number(
        1, "How many are drawn for each strand. The extra ones follow it, and cost no simulation.",
        low=1, high=64, slider=(1, 16), whole=True, modes=FIXED, when={"style": ("hair",)},
    )  # fmt: skip
    spread = setting(
        0.03, "How far the extra hairs lie from their strand.",
        unit="m", low=0, high=1e3, slider=(0, 0.2), when={"style": ("hair",)},
    )  # fmt: skip
    clump = share(0.4, "How far they draw together towards the tip.", when={"style": ("hair",)})
    gloss = Finish.gloss.changed(default=0.4)
    mottle = mottle_size = None  # type: ignore[assignment]

    @classmethod
    def misfit(cls, structure: Structure | None) -> str | None:
        if structure and len(structure.strands):
            return None
        other = "Trails or Ribbons" if Surface.misfit(structure) else "Surface"
        return f"it needs a rope or hair. Draw these particles with {other}."

    def reads(self) -> tuple[str, ...]:
        return "id", *super().reads()


class Liquid(Renderer):
    """Draws particles as one smooth liquid, which reflects the sky and bends and tints what is behind it."""

    type = "liquid"
    synonyms = ("water surface", "metaballs", "blobs", "goo", "lava", "fluid", "draw", "render")

    swell = setting(
        1.2, "Each drop's width. Wider drops merge sooner.", unit="× size", low=0, high=10, slider=(0.5, 3)
    )
    smoothing = share(0.7, "How far the drops melt into each other.")
    clarity = setting(
        0.4, "Light takes the particles' colour after passing through this much.",
        unit="m", low=1e-4, high=1e6, slider=(0.01, 3), group="Material",
    )  # fmt: skip
    cloudiness = share(0.15, "From clear, like water, to opaque, like paint.", group="Material")
    foam = share(0.3, "Whitens spray and sharp crests.", group="Material")
    refraction = share(0.5, "How much it bends what lies behind it.", group="Material")
    gloss = share(0.85, "How sharply it reflects the sky and the lights.", group="Material")
    glow = Finish.glow.changed(group="Material")
