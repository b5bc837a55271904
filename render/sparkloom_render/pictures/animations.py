from sparkloom_render.pictures.format import PictureFormat
from sparkloom_render.pictures.options import FPS, QUALITY, picture_params


class Gif(PictureFormat):
    """An animation in 256 colours, at up to 50 frames a second. A pixel is either clear or opaque."""

    name = "gif"
    label = "GIF"
    suffixes = (".gif",)
    params = picture_params((640, 360), "opaque", "straight", "black", fps=FPS)


class Apng(PictureFormat):
    """A lossless animation, which can be transparent."""

    name = "apng"
    label = "Animated PNG"
    suffixes = (".apng", ".png")
    params = picture_params((640, 360), fps=FPS)


class AnimatedWebp(PictureFormat):
    """A compact animation for the web, which can be transparent. At quality 100 it is lossless."""

    name = "webp"
    label = "Animated WebP"
    suffixes = (".webp",)
    params = picture_params((640, 360), "opaque", "straight", "black", fps=FPS, quality=QUALITY)
