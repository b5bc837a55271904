"""Nodes that stand apart from the particle stream."""

from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, load_image
from sparkloom_sim.nodes.declaration import Family
from sparkloom_sim.nodes.materials import Solid, setting, share
from sparkloom_sim.nodes.roles import Presented
from sparkloom_sim.nodes.shapes import SHAPES, Shaped
from sparkloom_sim.params import OVER_TIME, Asset, Choice, Colour, Vector

MOST_LIGHTS = 8


class _Apart(Presented):
    family = Family.SCENE
    inputs = outputs = ()


class Camera(_Apart):
    """The view that rendered files use, and that the viewport opens on."""

    type = "camera"
    synonyms = ("view", "lens", "orthographic", "perspective")

    position = Vector((0, 2, 8), "Where it is.", unit="m", modes=OVER_TIME)
    target = Vector((0, 1, 0), "The point that it looks at.", unit="m", modes=OVER_TIME)
    projection = Choice(
        "perspective",
        "Orthographic keeps sizes the same at any distance.",
        options=("perspective", "orthographic"),
    )
    fov = setting(
        40, "The vertical field of view.", unit="°", low=1, high=170, when={"projection": ("perspective",)}
    )
    height = setting(
        6, "What the picture spans from bottom to top.",
        unit="m", low=1e-3, slider=(0.5, 50), when={"projection": ("orthographic",)},
    )  # fmt: skip


class Picture(_Apart):
    """The background, the sun, and how light becomes a picture: exposure, bloom and tone mapping."""

    type = "picture"
    synonyms = ("background", "bloom", "glow", "exposure", "tone mapping", "sun", "sky", "post", "world")

    background = Colour("#0e0f13", "What lies behind everything.", modes=OVER_TIME, group="Background")
    sky = Colour(
        "#1c2740",
        "The background shades to this at the top.",
        modes=OVER_TIME,
        optional=True,
        group="Background",
    )
    image = Asset(
        "Fills the picture, over the background colour.", suffixes=IMAGE_SUFFIXES, group="Background"
    )
    exposure = setting(
        0, "Each stop doubles the light.", unit="stops", low=-20, high=20, slider=(-4, 4), group="Film"
    )
    tone_mapping = Choice(
        "none",
        "None keeps colours exact. Soft rolls bright light off to white. Filmic adds contrast too.",
        options=("none", "soft", "filmic"),
        group="Film",
    )
    blending = Choice(
        "linear",
        "Linear adds real light. sRGB mixes stored colours, as 2D engines do: hotter cores, tighter edges.",
        options=("linear", "srgb"),
        group="Film",
    )
    anti_aliasing = Choice(
        "edges",
        "Smooths edges; or draws four times the pixels as well, which is slower.",
        options=("edges", "supersample"),
        group="Film",
    )
    bloom = setting(
        0.5,
        "Spreads a glow round bright light.",
        low=0,
        high=100,
        slider=(0, 2),
        optional=True,
        group="Bloom",
    )
    bloom_threshold = setting(
        0.5, "Dimmer light glows less. White is 1.", low=0, slider=(0, 4), group="Bloom"
    )
    bloom_radius = setting(
        0.08,
        "How far the glow reaches.",
        unit="× height",
        low=0.002,
        high=1,
        slider=(0.01, 0.4),
        group="Bloom",
    )
    sun_direction = Vector((-0.6, 0.7, 0.4), "Towards the sun.", modes=OVER_TIME, group="Light")
    sun_colour = Colour("#fff3e2", "The colour of sunlight.", modes=OVER_TIME, group="Light")
    sun_intensity = setting(1, "Multiplies sunlight.", low=0, high=1000, slider=(0, 4), group="Light")
    shadows = share(
        0, "How much sunlight solids, strands, grains and liquids keep off each other.", group="Light"
    )
    ambient = Colour(
        "#626d85", "Light from the sky, which fills the shadows.", modes=OVER_TIME, group="Light"
    )

    def check_files(self) -> None:
        if self.image:
            load_image(self.image)


class Light(_Apart):
    """A lamp that lights solids and lit particles, as a fire lights the ground and its own smoke."""

    type = "light"
    synonyms = ("lamp", "point light", "flash", "glow")

    position = Vector((0, 1, 0), "Where it is.", unit="m", modes=OVER_TIME)
    colour = Colour("#ffa552", "The colour of its light.", modes=OVER_TIME)
    intensity = setting(
        3, "Its brightness close by. Wire Noise here to flicker.", low=0, high=1e4, slider=(0, 20)
    )
    radius = setting(1, "At this distance it is half as bright.", unit="m", low=1e-4, slider=(0.1, 10))


class Backdrop(_Apart, Shaped, Solid):
    """Scenery: a lit shape or mesh that particles pass through. To stop them, use a visible collider."""

    type = "backdrop"
    synonyms = ("scenery", "ground", "prop", "model", "planet", "mesh", "solid")

    shape = Shaped.shape.changed(
        options=tuple(shape for shape in SHAPES if shape not in ("point", "line", "blob", "image")),
        default="plane",
    )
    extent = Shaped.extent.changed(when={"shape": ("rectangle", "box")})
    width = image = None  # type: ignore[assignment]
